"""What a SKILL.md visibly lists, as a check on a judge's reading of it."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

_STEP_HEADING = r"(?i)(step|phase|stage)\s*\d|\d+[.)]\s"
_PROCEDURE_HEADING = r"(?i)\b(steps|workflow|procedure|process|instructions|checklist)\b"
_ORDER = (
    r"(?i)\W*(\[[ x]\]|(always|never|do not|don't|must|first|then|finally|run|call|ask|check|read"
    r"|write|create|collect|compare|verify|confirm|submit|send|fetch|find|look up|open|reply)\b)"
)


class Item(NamedTuple):
    lines: range
    """Counted from 1 within the body."""
    text: str


class Outline(NamedTuple):
    numbered: tuple[Item, ...]
    """Top-level numbered items and step headings. A checklist must account for each."""
    lists_steps: bool


@cache
def outline(body: str) -> Outline:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().disable("inline").parse(body)
    last_line = body.count("\n") + 1
    headings = [t.map[0] for t in tokens if t.type == "heading_open" and t.map] + [last_line]
    next_heading = dict(pairwise(headings))
    lines, numbered, orders, section = body.split("\n"), [], False, ""
    for token, content in pairwise(tokens):
        if token.type == "heading_open" and token.map:
            section, start = content.content, token.map[0]
            if re.match(_STEP_HEADING, section):
                numbered.append(Item(range(start + 1, next_heading[start] + 1), section))
        elif token.type == "list_item_open" and token.level == 1 and token.map:
            start, end = token.map
            text = " ".join(" ".join(lines[start:end]).split()[1:])
            if token.info:
                numbered.append(Item(range(start + 1, end + 1), text))
            orders |= bool(re.match(_ORDER, text) or re.search(_PROCEDURE_HEADING, section))
    return Outline(tuple(numbered), bool(numbered) or orders)
