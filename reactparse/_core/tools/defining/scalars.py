"""The standard library's classes that JSON writes as a string, such as dates and addresses.

They are known by their names, so that none of their modules is imported for this.
"""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ...results.hints import shorten
from ...text.patterns import lazy
from .builders import Described

_SECOND_FRACTION = lazy(r"(?<=:\d\d\.)\d+")
_AMOUNT = r"[0-9]+(?:\.[0-9]+)?"
_DURATION = lazy(
    rf"-?P(?=.)(?:(?P<weeks>{_AMOUNT})W)?(?:(?P<days>{_AMOUNT})D)?(?:T(?=.)"
    rf"(?:(?P<hours>{_AMOUNT})H)?(?:(?P<minutes>{_AMOUNT})M)?(?:(?P<seconds>{_AMOUNT})S)?)?"
)


def _from_text(kind: Any, text: str) -> Any:
    return kind(text)


def _moment(kind: Any, text: str) -> Any:
    """A date, a time or both."""
    if sys.version_info < (3, 11):  # it reads only what isoformat() writes
        text = _SECOND_FRACTION.sub(lambda digits: digits[0][:6].ljust(6, "0"), text)
        text = text[:-1] + "+00:00" if ":" in text and text.endswith("Z") else text
    return kind.fromisoformat(text)


def _duration(kind: Any, given: str | float) -> Any:
    """Seconds, or ISO 8601 without years and months, whose length varies."""
    written = _DURATION.fullmatch(given) if isinstance(given, str) else None
    if not written:
        return kind(seconds=float(given))
    length = kind(**{unit: float(amount) for unit, amount in written.groupdict("0").items()})
    return -length if written[0].startswith("-") else length


def _finite_decimal(kind: Any, text: str) -> Any:
    number = kind(text)
    if not number.is_finite():
        raise ValueError(text)
    return number


# class: (its schema's format, how it is made, what the model is told to write)
_SCALARS: dict[str, tuple[str, Callable[[Any, Any], Any], str]] = {
    "datetime.date": ("date", _moment, "a real date such as 2024-01-31"),
    "datetime.time": ("time", _moment, "a time such as 14:30:00"),
    "datetime.datetime": ("date-time", _moment, "a real date and time such as 2024-01-31T14:30:00"),
    "datetime.timedelta": ("duration", _duration, "seconds, or a duration such as PT1H30M"),
    "decimal.Decimal": ("", _finite_decimal, "a number such as 12.50"),
    "uuid.UUID": ("", _from_text, "a UUID, which has 32 hexadecimal digits"),
    "zoneinfo.ZoneInfo": ("", _from_text, "a time zone such as Europe/Oslo"),
    "ipaddress.IPv4Address": ("ipv4", _from_text, "an address such as 192.0.2.1"),
    "ipaddress.IPv6Address": ("ipv6", _from_text, "an address such as 2001:db8::1"),
    "ipaddress.IPv4Network": ("", _from_text, "a network such as 192.0.2.0/24"),
    "ipaddress.IPv6Network": ("", _from_text, "a network such as 2001:db8::/32"),
    "ipaddress.IPv4Interface": ("", _from_text, "an interface such as 192.0.2.1/24"),
    "ipaddress.IPv6Interface": ("", _from_text, "an interface such as 2001:db8::1/32"),
}


def describe_scalar(kind: type) -> Described | None:
    """None for a class that is none of these, and no path."""
    if hasattr(kind, "__fspath__"):
        return {"type": "string"}, Path if inspect.isabstract(kind) else kind
    names = (f"{base.__module__}.{base.__name__}" for base in kind.__mro__)
    known = next(filter(None, map(_SCALARS.get, names)), None)
    if not known:
        return None
    form, make, wanted = known
    schema: dict[str, Any] = {"type": ["number", "string"] if make is _duration else "string"}
    if form:
        schema["format"] = form
    return schema, partial(_build_scalar, partial(make, kind), wanted)


def _build_scalar(make: Callable[[Any], Any], wanted: str, given: Any) -> Any:
    try:
        return make(given)
    except Exception as error:  # their own messages do not say what to write
        raise ValueError(f"write {wanted}, not {shorten(given)!r}") from error
