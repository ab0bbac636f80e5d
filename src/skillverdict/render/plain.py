"""What every output does to text first, and all that a terminal or a CI log needs."""

import re
from collections.abc import Collection
from itertools import islice

from skillverdict.safety.text import as_line

_COLOUR = r"\x1b\[[0-9;]*m"
# Controls other than tab and newline, invisible spaces, direction overrides, and what XML refuses.
_UNPRINTABLE = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069"
    r"\ufeff\ufffe\uffff]"
)


def printable(text: str) -> str:
    if text.isprintable():
        return text
    text = re.sub(_COLOUR, "", text.encode(errors="replace").decode().replace("\r\n", "\n"))
    return re.sub(_UNPRINTABLE, "\ufffd", text)


def one_line(text: str, limit: int = 600) -> str:
    return as_line(printable(text), limit)


def for_log(text: str) -> str:
    """GitHub's runner obeys `::` at the start of a line, however indented, and `##[` anywhere."""
    text = printable(text).replace("##[", "## [")
    return re.sub(r"(?m)^([^\S\n]*+):(?=:)", r"\1: ", text) if "::" in text else text


def listing(names: Collection[str], most: int = 5) -> str:
    shown = ", ".join(one_line(name, 100) for name in islice(names, most))
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
