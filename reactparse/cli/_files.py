"""Reading a user's file, however it was saved."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, TextIO, cast


class UsageError(Exception):
    """Printed as one line, with exit status 2."""


_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Bytes that do not decode become a lone surrogate, which no decoder gives otherwise.
codecs.register_error(
    "reactparse-mark", lambda error: ("\udcff", cast(UnicodeDecodeError, error).end)
)
UNDECODED = re.compile("[\udcff\0]")
ENCODING_CURE = "name its encoding, as in --encoding gb18030 or --encoding cp1251"


def _detect(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if start.count(0) > max(1, len(start) // 16):  # UTF-16's ASCII characters have a zero byte
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    return "utf-8"


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def open_text(path: str, encoding: str | None) -> Iterator[TextIO]:
    """The file, or standard input for "-", with every line break read as a newline."""
    with ExitStack() as stack:
        try:
            source: BinaryIO = (
                sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            )
            buffered = io.BufferedReader(cast(io.RawIOBase, source))
            stack.callback(buffered.detach)
            encoding = encoding or _detect(buffered.peek(4096))
            text = io.TextIOWrapper(buffered, encoding, errors="reactparse-mark")
        except OSError as error:
            cure = "give the path of a text file, or - for standard input"
            raise UsageError(f"cannot read {path}: {error.strerror}; {cure}") from None
        except LookupError:
            raise UsageError(f"there is no text encoding {encoding!r}: try gb18030") from None
        stack.callback(text.detach)
        try:
            yield text
        except UnicodeError as error:  # some decoders raise whatever the error handler
            raise UsageError(
                f"{name_of(path)} is not {encoding} ({error}): {ENCODING_CURE}"
            ) from None


def read_text(path: str, encoding: str | None) -> str:
    with open_text(path, encoding) as file:
        text = file.read().removeprefix("\ufeff")
        if bad := UNDECODED.search(text):
            line = text.count("\n", 0, bad.start()) + 1
            raise UsageError(
                f"{name_of(path)} is not {file.encoding} text (line {line}): {ENCODING_CURE}"
            )
    return text
