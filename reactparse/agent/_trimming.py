"""Shortening and dropping the pieces of a prompt until they fit the budget."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._budget import TokenBudget, share_out
from ._messages import Content, media_of, text_of

_FRAMING = 4  # the tokens that a chat template adds to each message
_MEDIA = 1_000  # the tokens assumed for an image, or another part that is not text


@dataclass(slots=True)
class Piece:
    content: Content
    tokens: int
    role: str = "user"
    parts: Sequence[str] = ()  # the results of parallel calls, which are shortened each alone

    @property
    def text(self) -> str:
        return text_of(self.content)

    @property
    def is_standing(self) -> bool:
        """Whether it gives orders, which hold however old they are."""
        return self.role in ("system", "developer")


def size_of(budget: TokenBudget, content: Content) -> int:
    return budget.count(text_of(content)) + _MEDIA * len(media_of(content)) + _FRAMING


def measured(
    budget: TokenBudget, content: Content, role: str = "user", parts: Sequence[str] = ()
) -> Piece:
    return Piece(content, size_of(budget, content) if content else 0, role, parts)


@dataclass(slots=True)
class Trimmer:
    """All the pieces share `spare` tokens. The history and the steps get `cap` of them at most."""

    budget: TokenBudget
    spare: int
    cap: int
    context: Piece
    history: list[Piece]
    steps: list[Piece]
    results: list[Piece]  # one for each step
    dropped: int = 0

    def trim(self, observation_label: str) -> None:
        """Old observations give way first, then old messages, then all that is left."""
        for place, result in enumerate(self.results[:-1]):
            self.results[place] = self._cut(result, self._excess())
        # What was said keeps at least half of the room when a long text competes for it.
        self.cap = min(self.cap, max(self.spare // 2, self._said() - max(self._excess(), 0)))
        for place, piece in enumerate(self.history):
            if isinstance(piece.content, str) and piece.content.startswith(observation_label):
                self.history[place] = self._cut(piece, self._said() - self.cap)
        self._drop_the_oldest()
        if self.steps:
            self._cut_the_latest()
        self.context = self._cut(self.context, self._excess())

    def _drop_the_oldest(self) -> None:
        while self._said() > self.cap and (self.history or len(self.steps) > 1):
            self.dropped += 1
            if self.history:
                del self.history[0]
            else:
                del self.steps[0], self.results[0]
        while self.dropped and self.history and self.history[0].role == "assistant":
            self.dropped += 1  # an answer goes with its question
            del self.history[0]

    def _cut_the_latest(self) -> None:
        """Its result and the context share what is left."""
        self.steps[-1] = self._cut(self.steps[-1], self._said() - self.cap)
        result, excess = self.results[-1], self._excess()
        share = (self.context.tokens + result.tokens - excess) // 2
        self.results[-1] = self._cut(result, min(excess, result.tokens - share))

    def _said(self) -> int:
        return sum(piece.tokens for piece in (*self.history, *self.steps))

    def _excess(self) -> int:
        """The tokens that the context and the results must lose."""
        held = sum(piece.tokens for piece in (self.context, *self.results))
        return held - min(self.budget.context, self.spare - min(self._said(), self.cap))

    def _cut(self, piece: Piece, tokens: int) -> Piece:
        if tokens <= 0 or not piece.text:
            return piece
        room = piece.tokens - _FRAMING - tokens
        short = share_out(piece.parts or [piece.text], room, self.budget.count)
        return measured(self.budget, short, piece.role)
