"""The framing of server-sent events."""

import re
from collections.abc import Iterable

_LINE_END = re.compile(rb"\r\n|\r|\n")


class EventReader:
    """Gives the data of each event. Comments, names and ids mean nothing to a chat completion."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._data: list[str] = []
        self._after_return = False  # "\r\n" may come in two reads

    def feed(self, data: bytes) -> list[str]:
        if self._after_return:
            data = data.removeprefix(b"\n")
        self._after_return = data.endswith(b"\r")
        *lines, rest = _LINE_END.split(data)
        if lines:
            lines[0] = bytes(self._line) + lines[0]
            self._line.clear()
        self._line += rest
        events = []
        for line in lines:
            field, _, value = line.decode(errors="replace").partition(":")
            if field.lstrip("\ufeff") == "data":
                self._data.append(value.removeprefix(" "))
            elif not line and self._data:
                events.append("\n".join(self._data))
                self._data = []
        return events


def encoded(events: Iterable[str]) -> bytes:
    return "".join(["data: " + data.replace("\n", "\ndata: ") + "\n\n" for data in events]).encode()
