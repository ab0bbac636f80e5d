"""Text that stays text in GitHub's Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from skillverdict.render.plain import one_line, printable

# GitHub looks for mentions, references, addresses, emoji and maths after it has undone escapes.
# Only a code span stops it.
_ACTED_ON = re.compile(
    r"[@`]|#\d|://|www|gh-\d|:[\w+-]+:|\$(?!\d)|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b", re.IGNORECASE
)
_SYNTAX = re.compile(r"[\\*\[\]<>&|~#$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=:]))")
_BLOB_URL = r"(?a)https?://[\w.:-]+/[\w.-]+/[\w.-]+/blob/[\w.-]+"


class Markdown(str):
    """Already escaped."""


def prose(value: object) -> Markdown:
    """One line. Backticked words become code, and so does any word that GitHub would act on."""
    if isinstance(value, Markdown):
        return value
    parts = []
    for is_code, pieces in groupby(_pieces(one_line(str(value), 1000)), lambda piece: piece[0]):
        text = "".join(text for _, text in pieces)
        parts.append(code(text) if is_code else _SYNTAX.sub(r"\\\g<0>", text))
    return Markdown(_BLOCK_START.sub(r"\1\\", "".join(parts)))


def _pieces(line: str) -> Iterator[tuple[bool, str]]:
    if not _ACTED_ON.search(line):
        yield False, line
        return
    for position, part in enumerate(re.split(r"`([^` ](?:[^`]*[^` ])?)`", line)):
        if position % 2:
            yield True, part
        else:
            yield from (
                (bool(_ACTED_ON.search(word)), word) for word in re.findall(r" |[^ ]+", part)
            )


def code(text: str) -> Markdown:
    text, fence = _fenced(one_line(text).strip() or " ", 1)
    padding = " " if "`" in text else ""
    return Markdown(f"{fence}{padding}{text}{padding}{fence}")


def diff(text: str) -> Markdown:
    text, fence = _fenced(printable(text), 3)
    return Markdown(f"{fence}diff\n{text}\n{fence}")


def _fenced(text: str, shortest: int) -> tuple[str, str]:
    """GitHub's parser loses count of very long fences, so long runs of backticks are cut."""
    text = re.sub("`{9,}", "````````…", text)
    longest = max(map(len, re.findall("`+", text)), default=0)
    return text, "`" * max(shortest, longest + 1)


def paragraph(escaped: str) -> Markdown:
    """With hard breaks, which show alike in a comment and in a job summary."""
    return Markdown("  \n".join(filter(None, escaped.split("\n"))) + "\n\n")


def cell(text: str) -> Markdown:
    """In a table, a bar ends the cell even inside a code span."""
    return Markdown(re.sub(r"(?<!\\)\|", r"\\|", prose(text)))


def source_url(blob_url: str | None, path: str | None, line: int | None = None) -> str | None:
    if not (blob_url and path and re.fullmatch(_BLOB_URL, blob_url)) or ".." in path.split("/"):
        return None
    # GitHub shows Markdown rendered, without line anchors, unless it is asked for the plain file.
    return f"{blob_url}/{quote(path, errors='replace')}" + (f"?plain=1#L{line}" if line else "")


def link(
    label: Markdown, blob_url: str | None, path: str | None, line: int | None = None
) -> Markdown:
    url = source_url(blob_url, path, line)
    return Markdown(f"[{label}]({url})") if url else label
