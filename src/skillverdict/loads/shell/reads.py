"""The SKILL.md files that a shell command showed to the agent, or tried to."""

import re
from collections.abc import Iterator

from skillverdict.loads.pages import Read, is_cut, lines_of, pages_of, unnumbered
from skillverdict.loads.shell import sharing
from skillverdict.loads.shell.outcomes import Outcome
from skillverdict.loads.shell.pagers import UNKNOWN_SIZE, Size
from skillverdict.loads.shell.printing import Piece, Printing, Repeat, View, has_open_folder
from skillverdict.loads.shell.sharing import Share
from skillverdict.loads.shell.tree import Node, Program
from skillverdict.model.trajectory import Call

_ERROR_LINE = (
    r"(?:\S*(?:sh|cat|sed|head|tail|nl|awk|less|more|grep|rg|Error|Content|type)|\[bat error\])"
    r" ?:|\S+: No such file"
)
_MARKDOWN = r"(?:#{1,6}|[-*]|\d+\.) \S"
_UNTOLD = "the output does not show what was read"
_NOTHING_PRINTED = "the command printed nothing of the file"


def reads(script: Node, outcomes: dict[Program, Outcome], call: Call) -> list[Read]:
    output = call.output or ""
    lines = lines_of(output)
    whole = call.output is not None and not is_cut(output)
    size = Size(len(lines), len(output.encode(errors="replace"))) if whole else UNKNOWN_SIZE
    printing = Printing(outcomes, size)
    pieces = printing.of(script)
    if not any(_views(pieces)):
        pieces = printing.passed_on(script)
    views = list(_views(pieces))
    if not views:
        return []
    if call.output is None or call.status == "unanswered":
        return [_unseen(view, call) for view in views if not view.guessed]
    complaints = list(_complaints(lines, {view.operand for view in views if view.operand}))
    errors, said = dict(complaints), {line for _, line in complaints}
    lines = sharing.unglued([line for line in lines if line not in said])
    starts = sharing.starts_in(lines)
    pieces = sharing.unrolled(pieces, lines, starts)
    errored = {i for i, p in enumerate(pieces) if isinstance(p, View) and p.operand in errors}
    anchored = sharing.anchors(pieces, starts, errored)

    kept: list[Piece] = []
    places: dict[int, int] = {}
    missed: list[View] = []
    for index, piece in enumerate(pieces):
        if index in anchored:
            places[len(kept)] = anchored[index]
        elif isinstance(piece, View) and (index in errored or _printed_nothing(piece, starts)):
            missed.append(piece)
            continue
        kept.append(piece)
    trimmed = not output.endswith("\n")
    shares = list(sharing.shares(kept, lines, places))
    tangled = _is_tangled(views, shares, starts)
    found = [(share.view, _read(share, trimmed, tangled)) for share in shares]
    found += [(view, Read(view.path, "failed")) for view in missed if not view.guessed]
    order = {id(piece): index for index, piece in enumerate(pieces)}
    found.sort(key=lambda pair: order[id(pair[0])])
    result = _attempted([(view, read) for view, read in found if read], errors, call)
    globs = (v for v in views if has_open_folder(v) and not (v.guessed or v.window.by_pattern))
    if not whole and any(globs):  # the part that was cut may have named further skills
        result.append(Read("*/SKILL.md", "loaded"))
    return result


def _views(pieces: list[Piece]) -> Iterator[View]:
    for piece in pieces:
        if isinstance(piece, Repeat):
            yield from _views(piece.pieces)
        elif isinstance(piece, View):
            yield piece


def _is_tangled(views: list[View], shares: list[Share], starts: list[sharing.Start]) -> bool:
    """Whether some of the text may have gone to the wrong file."""
    globs = sum(has_open_folder(view) and not view.guessed for view in views)
    astray = len(starts) > sum(share.anchored for share in shares)
    unsure = any(view.window.first != 1 or view.window.open_ended for view in views)
    return globs > 1 or (len(views) > 1 and (astray or (globs > 0 and unsure)))


def _unseen(view: View, call: Call) -> Read:
    """The recording does not hold the output."""
    window, status = view.window, view.outcome.status
    if status == "failed":
        return Read(view.path, "failed")
    if status == "ok" and not (view.quiet or window.by_pattern or window.limit):
        return Read(view.path, "loaded")
    answered = call.status != "unanswered"
    return Read(
        view.path,
        "unresolved",
        detail=f"the read has no recorded {'output' if answered else 'result'}",
    )


def _complaints(lines: list[str], operands: set[str]) -> Iterator[tuple[str, str]]:
    """Each file that could not be read, with the line that says so."""
    for line in lines:
        if ":" in line and len(line) < 1000 and re.match(_ERROR_LINE, line):
            quoted = re.findall(r"['\"\u2018`]([^'\"\u2019`]+)", line)
            clauses = line.replace("can't read ", "").split(": ")
            for word in (*quoted, *clauses, *line.split()):
                named = next(filter(None, (ways & operands for ways in _spellings(word))), set())
                yield from ((operand, line) for operand in named)


def _spellings(word: str) -> Iterator[set[str]]:
    """Closest first: an absolute path in a message may be a relative one in the command."""
    parts = word.replace("\\", "/").split("/")
    absolute = parts[0][-1:] in ("", ":")
    for start in range(len(parts) if absolute else 1):
        path = "/".join(parts[start:])
        yield {path, f"./{path}", f"~/{path}"}


def _printed_nothing(view: View, starts: list[sharing.Start]) -> bool:
    """For a view that no frontmatter in the output belongs to."""
    if view.guessed or view.outcome.status == "failed":
        return True
    return bool(starts) and view.window.first == 1 and (view.quiet or not view.outcome.ran)


def _read(share: Share, trimmed: bool, tangled: bool) -> Read | None:
    view, lines = share.view, share.lines
    window, sure = view.window, view.outcome.status == "ok" and not view.quiet
    if lines is None:
        if sure and not (window.by_pattern or window.limit):
            return Read(view.path, "loaded")
        return Read(view.path, "unresolved", detail=_UNTOLD)
    if window.numbered:
        lines = [text for _, text in unnumbered(lines)]
    like_a_skill = any(re.match(_MARKDOWN, line) for line in lines)
    if window.by_pattern and not like_a_skill:
        return None
    first = 1 if share.anchored else window.first
    if not any(line.strip() for line in lines) and first in (1, None):
        return Read(view.path, "failed")
    if share.mixed and not share.anchored and not (like_a_skill and sure):
        if first == 1 and window.limit != 1:
            return Read(view.path, "failed")
        return Read(view.path, "unresolved", detail=_UNTOLD) if like_a_skill else None
    if window.ragged:
        lines = lines[1 if first is None else 0 : -1 if window.open_ended else None]
    text = "\n".join(lines) + ("" if (trimmed and share.last) or not lines else "\n")
    pages = pages_of(text, first, window.limit, share.mixed)
    if share.mixed:
        pages = pages[:1]  # what follows a cut may be another command's
    altered = window.altered or tangled
    pages = [
        page._replace(to_end=page.to_end and not window.open_ended, altered=altered)
        for page in pages
    ]
    return Read(view.path, "loaded", tuple(pages))


def _attempted(found: list[tuple[View, Read]], errors: dict[str, str], call: Call) -> list[Read]:
    """Without the fallbacks that were never tried, as in `cat a/SKILL.md || cat b/SKILL.md`."""
    result: list[Read] = []
    for view, read in found:
        if read.status != "failed":
            result.append(read)
        elif view.outcome.ran or view.operand in errors or not result:
            words = call.output if call.status == "failed" else None
            result.append(
                read._replace(detail=errors.get(view.operand) or words or _NOTHING_PRINTED)
            )
    return result
