"""What the backslashes in a string mean, when the model may not have escaped them."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from ..results.repairs import Repairs
from ..text.patterns import around, lazy

_LETTER_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_UNICODE = r"u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}"
_IN_JSON = rf"""{_UNICODE}|[\\"/bfnrt]"""
_IN_PYTHON = (
    rf"""{_UNICODE}|[\\"'abfnrtv\n]|x[0-9a-fA-F]{{2}}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{{4}}"""
    r"|[0-3][0-7]{2}|[0-7]{1,2}|N\{[A-Za-z0-9 -]{1,90}\}"
)
_VALID_ESCAPE = {False: lazy(rf"\\(?:{_IN_JSON}|')"), True: lazy(rf"\\(?:{_IN_PYTHON})")}
_INVALID_ESCAPE = {False: lazy(rf"\\(?!{_IN_JSON}|')"), True: lazy(rf"\\(?!{_IN_PYTHON})")}

# LaTeX commands whose first letter is an escape. The short ones are also the start of a line.
_LONG_COMMAND = (
    r"(?:times|theta|tilde|triangle|text[a-z]{0,4}(?=\{)|tfrac|nabla|notin|neq|right(?:arrow)?"
    r"|rangle|rfloor|rceil)(?![a-z_])"
)
_NO_COMMAND = lazy(
    rf"\\(?!{_LONG_COMMAND}|(?:t(?:o|an|anh|au|op)|n(?:e|u|eg|ot)|r(?:ho|m))\b)[nrt]"
)
_A_COMMAND = lazy(r"\\[A-Za-z]{2}")
_MARKDOWN_NAME = lazy(r"[\w./-]{0,99}(?:\\_[\w./-]{0,99}){1,20}")
_SEGMENTS = r"(?:\\\\?[\w .()$&'#@,*~%-]{1,255}){1,64}\\{0,2}"
_WHOLE_PATH = lazy(rf"(?:(?P<root>[A-Za-z]:|\.\.?|%\w+%|~|\\\\?[\w.$-]+)|[\w.-]+){_SEGMENTS}")
# Valid escapes that are more often a regex, a formula or a path that was not escaped.
_SELDOM_MEANT = rf"[abfv]|[1-9](?![0-9])|{_LONG_COMMAND}"
_SUSPECT = lazy(rf"\\(?:{_SELDOM_MEANT})")
_IN_A_PATH = (
    r"""(?:(?<=["'][C-HW-Z]:\\)|(?<= [C-H]:\\)|(?<=["']\.\\)|(?<=["']\.\.\\))[nrt][a-z]"""
    r"""|(?<=[\w.]\\)(?<!\\[nrt]\\)[nrt][a-z][\w-]{0,40}\.[a-z]{1,4}(?:["']|\Z)"""
)
_DOUBTFUL_ESCAPE = lazy(rf"\\(?:{_SELDOM_MEANT}|{_IN_A_PATH})")
_CONTROL = lazy(r"[\x00-\x1f]")
_LENIENT = json.JSONDecoder(strict=False)


def has_doubtful_escape(written: str) -> bool:
    """Whether valid JSON has an escape that may as well have been meant as it stands."""
    return _DOUBTFUL_ESCAPE.search(written.replace("\\\\", "\0")) is not None


def may_be_escaped_lines(body: str) -> bool:
    """Whether text on one line could be a literal of several, rather than a path."""
    if "\\n" not in body or "\n" in body or _WHOLE_PATH.fullmatch(body):
        return False
    return not _INVALID_ESCAPE[True].search(body.replace("\\\\", "\0"))


def unescape(body: str, python: bool, repairs: Repairs) -> str:
    """Decode each valid escape, as JSON or as Python does, and leave each invalid one.

    An invalid one shows that the model did not escape. A string that is, as a whole, a path or
    a formula then keeps its backslashes; in any other, `\\b` and `\\times` stay too.
    """
    if _CONTROL.search(body):
        repairs.add("raw_newline")
    if "\\" not in body:
        return body
    single = body.replace("\\\\", "\0")
    invalid = _INVALID_ESCAPE[python].search(single)
    quotes_bare = not python and "\\'" in single and "'" in single.replace("\\'", "")
    if invalid or (not python and "\\'" in single):
        repairs.add("bad_escape")
    if invalid and _MARKDOWN_NAME.fullmatch(body):
        repairs.add("markdown_escape", body)
        return body.replace("\\_", "_")
    if invalid and (path := _WHOLE_PATH.fullmatch(body)):
        if not path["root"] and _VALID_ESCAPE[python].search(single):
            repairs.add("mixed_escapes", body)
        return body if body.count("\\\\") == body.startswith("\\\\") else body.replace("\\\\", "\\")
    if invalid and _A_COMMAND.search(single) and not _NO_COMMAND.search(single):
        return _decoded(body, python, lambda at: body[at + 1] not in "\\\"'/u")
    two_readings = "\n" in body or invalid or quotes_bare
    if quotes_bare or (two_readings and _NO_COMMAND.search(single)):
        repairs.add("mixed_escapes", around(body, body.index("\\")))
    elif doubt := _DOUBTFUL_ESCAPE.search('"' + body.replace("\\\\", "\0\0")):
        repairs.add("mixed_escapes" if invalid else "doubtful_escape", around(body, doubt.start()))
    if not (invalid or python or "\\'" in single):
        with suppress(ValueError):  # at a bare quote
            return str(_LENIENT.decode(f'"{body}"'))
    return _decoded(
        body,
        python,
        lambda at: quotes_bare if body[at + 1] == "'" else invalid and _SUSPECT.match(body, at),
    )


def _decoded(body: str, python: bool, stays: Callable[[int], object]) -> str:
    """A piece at a time, so that a million escapes are never a million objects at once."""
    done, pieces, pos = [], [], 0
    for found in _VALID_ESCAPE[python].finditer(body):
        if not stays(found.start()):
            pieces += [body[pos : found.start()], _meaning(found)]
            pos = found.end()
            if len(pieces) > 256:
                done.append("".join(pieces))
                pieces.clear()
    return "".join([*done, *pieces, body[pos:]])


def _meaning(escape: re.Match[str]) -> str:
    written, letter = escape[0], escape[0][1]
    if letter == "u":
        return str(_LENIENT.decode(f'"{written}"'))
    if letter in "\\\"'/" or letter in _LETTER_ESCAPES:
        return _LETTER_ESCAPES.get(letter, letter)
    try:
        return written.encode("ascii").decode("unicode_escape")
    except UnicodeError:  # \N{…} with a name that Unicode lacks
        return written
