"""Shares a command's output out among the pieces that printed it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from skillverdict.loads.names import SKILL_FILE, folder_of, resolved, skill_named
from skillverdict.loads.pages import FRONTMATTER_KEY, declared_name, unnumbered
from skillverdict.loads.shell.printing import Line, Piece, Repeat, View


class Start(NamedTuple):
    """Where a SKILL.md begins in the output."""

    line: int
    name: str | None


class Share(NamedTuple):
    view: View
    lines: list[str] | None
    """None when they cannot be told from those of another SKILL.md."""
    anchored: bool = False
    """They begin with a frontmatter."""
    mixed: bool = False
    last: bool = False
    """They run to the end of the output."""


_LINE_NUMBER = r"(?: *\d{1,9}(?:\t|:|\| | │) ?)?"
_HEADER = r"==> (.*(?i:skill\.md)) <=="
_LONGEST_FRONTMATTER = 200
_MOST_MARKERS = 50


def unglued(lines: list[str]) -> list[str]:
    """A file without a final newline runs into the `---` of the next."""
    result: list[str] = []
    for line, following in pairwise([*lines, ""]):
        opening = line.endswith("---") and re.match(rf"({_LINE_NUMBER})name:", following)
        if opening and not re.fullmatch(rf"{_LINE_NUMBER}\ufeff?-+", line):
            result += [line[:-3], f"{opening[1]}---"]
        else:
            result.append(line)
    return result


def starts_in(lines: list[str]) -> list[Start]:
    """Every frontmatter, but for an example that opens a code block."""
    starts, fenced, previous, resume = [], False, "", 0
    for index, line in enumerate(lines):
        if index >= resume and "---" in line and re.fullmatch(rf"{_LINE_NUMBER}\ufeff?--- *", line):
            block = lines[index : index + _LONGEST_FRONTMATTER]
            if not (fenced and _is_fence(previous)) and (size := _frontmatter_size(block)):
                starts.append(Start(index, declared_name(_plain(block[:size]))))
                fenced, resume = False, index + size
        fenced ^= _is_fence(line)
        previous = line if line.strip() else previous
    return starts


def _plain(lines: list[str]) -> list[str]:
    numbered = not lines[0].startswith(("-", "\ufeff"))
    texts = [text for _, text in unnumbered(lines)] if numbered else lines
    return [texts[0].removeprefix("\ufeff"), *texts[1:]]


def _frontmatter_size(block: list[str]) -> int:
    """In lines; 0 when this `---` is only a rule."""
    if len(block) < 2 or not re.match(r"[\w-]+:", _plain(block[:2])[1]):
        return 0
    size, known = 1, False
    for line in _plain(block)[1:]:
        if line.rstrip() == "---":
            # The next file's opening, if this one was cut short before its closing.
            following = "".join(_plain([block[0], *block[size + 1 : size + 2]])[1:])
            if not following.startswith("name:"):
                size += 1
            break
        if not re.match(r"[\w-]+:|\s|#|- |$", line):
            break
        size, known = size + 1, known or bool(re.match(FRONTMATTER_KEY, line))
    return size if known else 0


def _is_fence(line: str) -> bool:
    return ("```" in line or "~~~" in line) and bool(
        re.match(rf"{_LINE_NUMBER} *(?:```|~~~)", line)
    )


def unrolled(pieces: list[Piece], lines: list[str], starts: list[Start]) -> list[Piece]:
    """With each repeat spelled out for the skills that the output shows."""
    repeats = {i: _view_in(piece) for i, piece in enumerate(pieces) if isinstance(piece, Repeat)}
    if not repeats:
        return pieces
    # The first that surely reads takes them all.
    chosen = min(repeats, key=lambda index: repeats[index].guessed)
    window = repeats[chosen].window
    if window.first == 1:
        free = _unclaimed(_unclaimed(starts, pieces[:chosen])[::-1], pieces[chosen:])[::-1]
        if repeats[chosen].guessed:
            hints = " ".join(view.operand for view in repeats.values())
            any_skill = SKILL_FILE in hints or "*" in hints
            free = [each for each in free if each.name and (any_skill or each.name in hints)]
        paths = [_path_of(start, lines) for start in free]
    else:
        headers = (re.fullmatch(_HEADER, line) for line in lines)
        paths = [header[1] for header in headers if header and not window.altered]
    result: list[Piece] = []
    for index, piece in enumerate(pieces):
        if not isinstance(piece, Repeat):
            result.append(piece)
        elif index == chosen and paths:
            result += [_for(each, path) for path in paths for each in piece.pieces]
        elif not (repeats[index].guessed or (starts and repeats[index].window.first == 1)):
            result += piece.pieces
    return result


def _view_in(repeat: Repeat) -> View:
    return next(piece for piece in repeat.pieces if isinstance(piece, View))


def _unclaimed(starts: list[Start], pieces: list[Piece]) -> list[Start]:
    """Without the first start of each file that a piece names."""
    views = [piece for piece in pieces if isinstance(piece, View) and piece.outcome.ran]
    named = Counter(folder_of(view.path) for view in views if view.window.first == 1)
    free = []
    for start in starts:
        named[start.name] -= 1
        if named[start.name] < 0:
            free.append(start)
    return free


def _path_of(start: Start, lines: list[str]) -> str:
    """From the header above it, or else from its frontmatter."""
    if start.line and (header := re.fullmatch(_HEADER, lines[start.line - 1])):
        return header[1]
    return f"{skill_named(start.name)}/SKILL.md" if start.name else "*/SKILL.md"


def _for(piece: Piece, path: str) -> Piece:
    if not isinstance(piece, View):
        return piece
    return piece._replace(path=resolved(path), outcome=piece.outcome._replace(ran=True))


def anchors(pieces: list[Piece], starts: list[Start], errored: set[int]) -> dict[int, int]:
    """The line at which each piece starts, for the pieces that a frontmatter gives away."""
    views = {
        index: piece
        for index, piece in enumerate(pieces)
        if isinstance(piece, View) and piece.window.first in (1, None)
    }
    waiting = Counter(folder_of(view.path) for i, view in views.items() if i not in errored)
    places: dict[str | None, list[int]] = {}
    for order, start in reversed(list(enumerate(starts))):
        places.setdefault(start.name, []).append(order)
    found, cursor = {}, 0
    for index, view in views.items():
        folder = folder_of(view.path)
        own = places.get(folder, [])
        while own and own[-1] < cursor:
            own.pop()
        if index in errored:
            number = own[-1] if own and not waiting[folder] else None
        else:
            waiting[folder] -= 1
            if view.window.first is None and len(own) <= waiting[folder]:
                continue  # a tail reaches the frontmatter only if there is one to spare
            spare = cursor < len(starts) and not waiting[starts[cursor].name]
            fallback = cursor if spare and view.outcome.ran is not False else None
            number = own[-1] if own else fallback
        if number is not None:
            found[index], cursor = starts[number].line, number + 1
    return found


def shares(pieces: list[Piece], lines: list[str], anchored: dict[int, int]) -> Iterator[Share]:
    for index, group, text in _split(pieces, lines, anchored):
        for inner, part, part_text in _split(group, text, _markers(group, text)):
            at_start = index in anchored and inner == 0 and bool(part)
            last = index + inner + len(part) == len(pieces)
            yield from _shared(part, part_text, at_start, last)


def _split(
    pieces: list[Piece], lines: list[str], places: dict[int, int]
) -> Iterator[tuple[int, list[Piece], list[str]]]:
    cuts = [(0, 0), *places.items(), (len(pieces), len(lines))]
    for (first, top), (end, bottom) in pairwise(cuts):
        if end > first:
            yield first, pieces[first:end], lines[top:bottom]


def _markers(pieces: list[Piece], lines: list[str]) -> dict[int, int]:
    """Where the spelled-out lines stand that a skill is unlikely to hold, unlike `---`."""
    found, cursor = {}, 0
    for index, piece in enumerate(pieces[:_MOST_MARKERS]):
        if isinstance(piece, Line) and piece.text.strip("-#*_` "):
            hits = (n for n in range(cursor, len(lines)) if _is(piece, lines[n]))
            if (place := next(hits, None)) is not None:
                found[index], cursor = place, place + 1
    return found


def _is(line: Line, text: str) -> bool:
    return text.strip() == line.text.strip() if line.whole else text.startswith(line.text)


def _glued_to(line: Line, text: str) -> str:
    """The last line of a file without a final newline, if `line` was printed straight after it."""
    before, _, after = text.rpartition(line.text) if line.text else ("", "", "")
    return before if not after or (line.certain and not line.whole) else ""


def _peeled(pieces: list[Piece], lines: list[str], end: int) -> None:
    """Takes spelled-out lines off one end of both lists: the front (0) or the back (-1)."""
    while pieces and isinstance(piece := pieces[end], Line):
        order = range(len(lines))[:: -1 if end else 1]
        place = next((index for index in order if lines[index].strip()), None)
        if place is not None and _is(piece, lines[place]):
            del lines[slice(place, None) if end else slice(place + 1)]
        elif place is not None and end and (before := _glued_to(piece, lines[place])):
            lines[place] = before
        elif piece.certain and place is not None:
            return
        del pieces[end]


def _shared(pieces: list[Piece], lines: list[str], anchored: bool, last: bool) -> Iterator[Share]:
    count = len(pieces)
    _peeled(pieces, lines, -1)
    last = last and len(pieces) == count
    _peeled(pieces, lines, 0)
    views = [piece for piece in pieces if isinstance(piece, View)]
    # The pages of one file follow each other by count: a short one leaves nothing for the next.
    while len(pieces) > 1 and _is_paged(pieces[0], pieces[1]) and (limit := views[0].window.limit):
        yield Share(views.pop(0), lines[:limit], anchored)
        pieces, lines, anchored = pieces[1:], lines[limit:], False
    for view in views:
        first = view is pieces[0]
        mixed = len(pieces) > 1
        if first and mixed and view.window.limit is not None:
            yield Share(view, lines[: view.window.limit], anchored, mixed)
        elif first or len(views) == 1:
            yield Share(view, lines, anchored and first, mixed, last)
        else:
            yield Share(view, None if any(lines) else [], mixed=True)


def _is_paged(piece: Piece, following: Piece) -> bool:
    if not (isinstance(piece, View) and isinstance(following, View)):
        return False
    first, limit = piece.window.first, piece.window.limit
    in_turn = first and limit and (following.window.first or 0) >= first + limit
    return bool(in_turn) and piece.path == following.path
