"""HTML in which text stays text. It needs no template to be compiled at each start."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from skillverdict.render.markdown import source_url
from skillverdict.render.plain import printable
from skillverdict.render.table import LABELS, SYMBOLS, Mark
from skillverdict.render.wording import place


class Html(str):
    """Already escaped."""


def html(template: str, *values: object) -> Html:
    """Puts each value, escaped, in a `{}` of the template, which is never recorded text."""
    return Html(template.format(*[v if type(v) is Html else _text(str(v)) for v in values]))


def optional(template: str, value: object) -> Html:
    return html(template, value) if value else Html()


def join(parts: Iterable[Html]) -> Html:
    return Html("".join(parts))


def each(template: str, values: Iterable[object]) -> Html:
    return join(html(template, value) for value in values)


def prose(text: str) -> Html:
    """Backticked words become code."""
    return Html(re.sub("`([^`]+)`", r"<code>\1</code>", _text(text)))


def source(blob_url: str | None, path: str | None, line: int | None) -> Html:
    if not path:
        return Html()
    return link(place(path.rpartition("/")[2], line), blob_url, path, line)


def link(text: str, blob_url: str | None, path: str | None, line: int | None = None) -> Html:
    if url := source_url(blob_url, path, line):
        return html('<a href="{}" rel="noreferrer">{}</a>', url, text)
    return html('<span title="{}">{}</span>', path or "", text)


@lru_cache
def badge(mark: Mark | None) -> Html:
    if mark is None:
        return Html()
    template = '<b class="mark {}" role="img" aria-label="{}">{}</b>'
    return html(template, mark, LABELS[mark], SYMBOLS[mark])


@lru_cache(4096)
def _text(text: str) -> str:
    return escape(printable(text))
