"""Search by meaning, with the caller's embeddings."""

import heapq
import math
import operator
import threading
from array import array
from collections.abc import Callable, Iterable, Sequence

from ._groups import Group, split

Embed = Callable[[list[str]], Iterable[Iterable[float]]]
_PASSAGE = 500  # characters: small embedding models ignore what comes after a few hundred tokens
_BATCH = 64


class Vectors:
    """Embeds the document at the first search, so one that is never searched costs nothing."""

    def __init__(self, groups: Sequence[Group], embed: Embed) -> None:
        self._groups, self._embed = groups, embed
        self._lock = threading.Lock()
        self._passages: list[tuple[int, str, Sequence[float]]] | None = None

    def _unit_vectors(self, texts: list[str]) -> list[Sequence[float]]:
        vectors = [array("f", vector) for vector in self._embed(texts)]
        if len(vectors) != len(texts):
            raise TypeError(f"embed returned {len(vectors)} vectors for {len(texts)} texts")
        lengths = (math.hypot(*vector) or 1.0 for vector in vectors)
        return [array("f", (x / size for x in v)) for v, size in zip(vectors, lengths, strict=True)]

    def _embed_passages(self) -> list[tuple[int, str, Sequence[float]]]:
        parts = [(n, p.text) for n, g in enumerate(self._groups) for p in split(g.text, _PASSAGE)]
        texts, vectors = [text for _, text in parts], []
        for start in range(0, len(texts), _BATCH):
            vectors += self._unit_vectors(texts[start : start + _BATCH])
        return [(*part, vector) for part, vector in zip(parts, vectors, strict=True)]

    def nearest(self, query: str, limit: int) -> list[tuple[int, str]]:
        """The places of the nearest groups, each with its nearest passage."""
        with self._lock:
            if self._passages is None:
                self._passages = self._embed_passages()
            wanted = self._unit_vectors([query])[0]
        best: dict[int, tuple[float, str]] = {}
        for place, text, vector in self._passages:
            if len(vector) != len(wanted):
                raise TypeError(
                    f"embed returned vectors of {len(vector)} and of {len(wanted)} numbers"
                )
            scored = sum(map(operator.mul, vector, wanted)), text
            best[place] = max(best.get(place, scored), scored)
        places = heapq.nlargest(limit, best, key=lambda place: best[place][0])
        return [(place, best[place][1]) for place in places]
