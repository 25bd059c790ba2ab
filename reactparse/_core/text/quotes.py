"""Where a quote in prose or code ends. (JSON has its own grammar to tell by.)"""

from .patterns import LOOK_BACK, lazy

QUOTE_PAIRS = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」", "«": "»"}
# Inches (5"), apostrophes (it's, dogs', '90s), escaped quotes and fences open nothing.
_QUOTE_OPENER = lazy(
    r""""(?<![\d\\]")(?:"")?"""
    r"""|'(?:(?<![\w\\.)\]]')|(?<=\b[rbf]'))(?!\d\d[s ])(?:'')?"""
    r"|`(?<![`\\]`)`?(?!`)|“|‘|「|«"
)
_PLAIN_OPENER = lazy(r"""["'`“‘「«](?:(?<=[\s(\[{=].)(?![\s,:])|(?<!["'`]))""")
# A glob has a word before it or an option after it, and the shell's $$ follows no keyword.
_COMMENT_OPENER = lazy(r"(?<![^\s;{}])/\*(?:\*| ?\n| \w)|(?<![^\n])/\*")
_DOLLAR_QUOTE = lazy(r"(?i)\b(?:as|do)\s\$\$")
_QUOTE_CLOSERS = {
    **{left: lazy(right) for left, right in QUOTE_PAIRS.items()},
    **{run: lazy(rf"(?s)\\.|{run}") for run in ('"', '"""', "'''")},
    "'": lazy(r"(?s)\\.|'(?!(?<=[^\W\d]')[^\W\d])"),
    "“": lazy('[”"]'),
    "``": lazy("``"),
}


def quote_end(text: str, pos: int, stop: int) -> int:
    """The end of the quote that opens at `pos`, or -1 if it is still open at `stop`."""
    opener = text[pos : pos + 3]
    while opener not in _QUOTE_CLOSERS:
        opener = opener[:-1]
    for found in _QUOTE_CLOSERS[opener].finditer(text, pos + len(opener), stop):
        if found[0][0] != "\\":
            return found.end()
    return stop if text.endswith("\\" + opener, pos, stop) else -1  # as in "C:\dir\"


def open_quote(text: str, pos: int, stop: int) -> int:
    """Where the quote starts that is open at `stop`, or -1 if none is."""
    while found := _QUOTE_OPENER.search(text, pos, stop):
        pos = quote_end(text, found.start(), stop)
        if pos < 0:
            return found.start()
    return -1


def has_odd_quotes(raw: str) -> bool:
    """A quick test, without which no quote is taken to be left open at the end of a text."""
    if not raw.isascii() and any(raw.count(a) > raw.count(b) for a, b in QUOTE_PAIRS.items()):
        return True
    if '"' in raw:
        count, escaped = raw.count('"'), raw.count('\\"') if "\\" in raw else 0
        if (count - escaped) % 2 or (count > 2 and raw.count('"""') % 2):
            return True
    if "'" in raw and (raw.count("'") % 2 or ("'''" in raw and raw.count("'''") % 2)):
        return True
    return "`" in raw and raw.count("`") % 2 == 1


def ends_in_block_quote(raw: str) -> bool:
    """Whether code stops inside `/* … */`, or between SQL's `$$` and `$$`."""
    if "/*" in raw and (start := raw.rfind("/*")) > raw.rfind("*/"):
        return _COMMENT_OPENER.match(raw, start) is not None
    return "$$" in raw and raw.count("$$") % 2 == 1 and _DOLLAR_QUOTE.search(raw) is not None


def opens_quote(text: str, pos: int) -> bool:
    return _QUOTE_OPENER.match(text, pos) is not None


def is_quoted(text: str, pos: int, floor: int) -> bool:
    """Whether `pos` is inside a quote that opened on its line, at or after `floor`."""
    line = text[floor if pos - floor < LOOK_BACK else pos - LOOK_BACK : pos].rpartition("\n")[2]
    start = 0
    if len(line) == LOOK_BACK:  # its start is out of sight, so the first quote may be a closer
        if not (opener := _PLAIN_OPENER.search(line)):
            return False
        start = opener.start()
    return open_quote(line, start, len(line)) >= 0


def unquote(raw: str) -> str | None:
    """The inside of the one pair of quotes or backticks around all of `raw`, if there is one."""
    if raw[:1] + raw[-1:] in ('"”', '“"') and sum(map(raw.count, '"“”')) == 2:
        return raw[1:-1]
    if len(raw) < 2 or QUOTE_PAIRS.get(raw[0]) != raw[-1]:
        return None
    for run in ('"""', "'''", "``", "`"):
        if raw.startswith(run) and raw.endswith(run) and len(raw) >= 2 * len(run):
            inner = raw[len(run) : -len(run)]
            return None if run in inner else _without_frame(inner)
    inner, end = raw[1:-1], quote_end(raw, 0, len(raw))
    if end in (len(raw), -1):
        return inner
    if raw[0] != raw[-1]:
        return inner if raw[0] in raw[1:end] or raw[end - 1] != raw[-1] else None
    # The first quote inside tells `"print("hi")"`, one string, from `"a" = "b"`, two.
    return inner if end > 2 and raw[end - 2] in " ([{=,:" and raw[end] not in " +," else None


def _without_frame(inner: str) -> str:
    """Several lines that start on a line of their own keep their indentation."""
    first, _, rest = inner.partition("\n")
    return rest.rstrip() if not first.strip() and "\n" in rest.strip() else inner.strip()
