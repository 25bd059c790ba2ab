"""llguidance and xgrammar behind one face, with a vocabulary of the 256 bytes and an end."""

import json
import sys
from functools import cache
from importlib import import_module
from unittest.mock import MagicMock

import llguidance
import llguidance.numpy
import numpy
import tvm_ffi  # noqa: F401 (it must not see the stand-in for torch)

# xgrammar imports these for its helpers around models. Its matcher needs neither, and they are huge.
sys.modules.update(torch=MagicMock(), transformers=MagicMock(LogitsProcessor=object))
xgrammar = import_module("xgrammar")

END = 256
VOCABULARY = [*(bytes([byte]) for byte in range(256)), b"\xff<end>"]


class Bytes:
    eos_token_id, bos_token_id, tokens, special_token_ids = END, None, VOCABULARY, (END,)

    def __call__(self, text):
        return list(text if isinstance(text, bytes) else text.encode())


class Engine:
    @classmethod
    @cache
    def of(cls, grammar):
        return cls(grammar)

    def allows(self, text):
        self.matcher.reset()
        return all(self.take(byte) for byte in text.encode()) and END in self.next_tokens()

    def next_tokens(self):
        mask = numpy.zeros((1, 9), numpy.int32)
        self.fill(mask)
        bits = numpy.unpackbits(mask.view(numpy.uint8), bitorder="little")
        return numpy.flatnonzero(bits[: END + 1]).tolist()

    def sample(self, random, pieces, format, limit=600):
        """A reply of a model that writes these pieces wherever it may; None if it runs too long."""
        self.matcher.reset()
        marked = (format.reasoning, format.thought, format.answer) if format else ()
        closers = [
            *'"}]\n',
            "</think>",
            *filter(None, (one.partition("$text")[2] for one in marked)),
        ]
        written, wanted, length = bytearray(), b"", random.choice((5, 40, 100, 200))
        while len(written) < limit:
            allowed = self.next_tokens()
            assert allowed, f"the grammar has a dead end after {bytes(written)!r}"
            is_late = len(written) > length
            if END in allowed and (len(allowed) == 1 or (is_late and not wanted)):
                return written.decode(errors="replace")
            if not wanted or wanted[0] not in allowed:
                wanted = self._next_piece(random, closers if is_late else pieces, allowed)
            assert self.take(wanted[0])
            written.append(wanted[0])
            wanted = wanted[1:]
        return None

    def _next_piece(self, random, pieces, allowed):
        if len(allowed) > 1 + (END in allowed):
            for _ in range(8):
                piece = random.choice(pieces).encode()
                if piece[0] in allowed:
                    return piece
        return bytes([random.choice([token for token in allowed if token != END])])


class LLGuidance(Engine):
    tokenizer = llguidance.LLTokenizer(llguidance.TokenizerWrapper(Bytes()))

    def __init__(self, grammar):
        if isinstance(grammar, str):
            compiled = llguidance.grammar_from("gbnf", grammar)
        else:
            compiled = llguidance.grammar_from("json_schema", json.dumps(grammar))
        self.matcher = llguidance.LLMatcher(self.tokenizer, compiled, log_level=0)
        assert not self.matcher.is_error(), self.matcher.get_error()

    def take(self, token):
        return self.matcher.try_consume_tokens([token]) == 1

    def fill(self, mask):
        llguidance.numpy.fill_next_token_bitmask(self.matcher, mask)
        assert not self.matcher.is_error(), self.matcher.get_error()


class XGrammar(Engine):
    compiler = xgrammar.GrammarCompiler(
        xgrammar.TokenizerInfo(VOCABULARY, stop_token_ids=[END]), max_threads=1
    )

    def __init__(self, grammar):
        if isinstance(grammar, str):
            compiled = self.compiler.compile_grammar(grammar)
        else:
            compiled = self.compiler.compile_json_schema(json.dumps(grammar))
        self.matcher = xgrammar.GrammarMatcher(compiled)
        self.take, self.fill = self.matcher.accept_token, self.matcher.fill_next_token_bitmask
