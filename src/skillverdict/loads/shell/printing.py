"""Predicts what a command prints, piece by piece, so that its output can be shared out."""

import re
from fnmatch import fnmatch
from typing import NamedTuple

from skillverdict.loads.file_tools import patched
from skillverdict.loads.names import SKILL_FILE, folder_of, is_open, is_skill_file, resolved
from skillverdict.loads.shell import tree
from skillverdict.loads.shell.outcomes import Outcome
from skillverdict.loads.shell.pagers import (
    UNKNOWN_SIZE,
    WHOLE,
    Paging,
    Size,
    Window,
    edits_in_place,
    paging,
)
from skillverdict.loads.shell.tree import Node, Program
from skillverdict.loads.shell.words import unescaped


class View(NamedTuple):
    """Lines of a SKILL.md."""

    path: str
    operand: str
    """The path as typed, which is how an error names it. For a guess, the command."""
    outcome: Outcome
    quiet: bool
    window: Window = WHOLE
    guessed: bool = False
    """The command only hints at a read, so it takes a frontmatter in the output to make it one."""


class Line(NamedTuple):
    """A line that the command spells out, or the start of one."""

    text: str
    whole: bool = True
    certain: bool = True


class Repeat(NamedTuple):
    """Printed once for each of the skills that a glob or a search found."""

    pieces: list["Piece"]


class Other(NamedTuple):
    """Any text, or none."""


Piece = View | Line | Repeat | Other

_SILENT = frozenset({
    "cd", "pushd", "popd", "set-location", "set", "true", "false", ":", "test", "[", "mkdir",
    "touch", "cp", "mv", "rm", "chmod", "sleep", "read", *tree.LEAVES,
})  # fmt: skip
_NEVER_PRINT_A_FILE = frozenset({"ls", "find", "wc", "stat", "file", "tree", "du", "diff", "tee"})
_SEARCHES = frozenset({"grep", "egrep", "rg", "sed", "awk"})
_SUBSTITUTED_FILE = r"\$\((?:cat |< ?)[\"']?([^\s\"'|;&<>()]+)[\"']?\)\n?"
_MAY_SUBSTITUTE_A_FILE = r"\$\((?!basename|dirname|pwd|date|find|ls|wc)"
_EXPANSION = r"\$|(?<=/)[*?[]"
_GUESS = Window(open_ended=True, by_pattern=True)


def written_by(program: Program) -> list[str]:
    """The SKILL.md files that a program writes."""
    name, arguments = program.name, program.words[1:]
    paths = [program.streams.target or ""]
    if name in ("tee", "set-content", "out-file") or (
        name in ("sed", "perl") and edits_in_place(arguments)
    ):
        paths += arguments
    elif name == "apply_patch":
        paths += patched("\n".join((*arguments, program.streams.fed or "")))
    return [path for word in paths if is_skill_file(path := resolved(word, program.folder))]


def has_open_folder(view: View) -> bool:
    return not is_skill_file(view.path) or (folder_of(view.path) is None and is_open(view.path))


class Printing:
    def __init__(self, outcomes: dict[Program, Outcome], size: Size) -> None:
        self._outcomes = outcomes
        self._size = size
        self._written: set[str] = set()

    def of(self, node: Node, given: list[Piece] | None = None) -> list[Piece]:
        """`given` is what comes through the pipe."""
        if isinstance(node, Program):
            pieces = self._program(node, given)
            self._written.update(written_by(node))
            return pieces
        if isinstance(node, tree.Pipeline):
            for part in node.parts:
                given = self.of(part, given)
            return given or []
        pieces = [piece for part in node.parts for piece in self.of(part, given)]
        if isinstance(node, tree.Loop) and sum(isinstance(p, Repeat) for p in pieces) == 1:
            turn: list[Piece] = []
            for piece in pieces:
                turn += piece.pieces if isinstance(piece, Repeat) else [piece]
            return [Repeat(turn)]
        if isinstance(node, tree.Loop) and not any(isinstance(p, View | Repeat) for p in pieces):
            return [Other()] if pieces else []
        return pieces

    def _program(self, program: Program, given: list[Piece] | None) -> list[Piece]:
        name, streams = program.name, program.streams
        edits = name == "sed" and edits_in_place(program.words[1:])
        if edits or streams.target is not None:
            return []
        if name in _SILENT:
            return [Other()] if _reports_what_it_does(program) else []
        if program.launched:
            pieces = self.of(program.launched, None if name == "xargs" else given)
            return [Other(), *pieces] if name == "find" and "-print" in program.words else pieces
        if name in ("echo", "printf", "write-output", "write-host"):
            return self._spelled(program)
        arguments = program.words[1:]
        if name in ("python", "node") and streams.fed and arguments in ((), ("-",)):
            arguments = (streams.fed,)
        if pager := paging(name, arguments, UNKNOWN_SIZE if streams.piped else self._size):
            return self._paged(program, pager, given)
        if name in _NEVER_PRINT_A_FILE or "skill" not in _hint(program):
            return [Other()]
        return self._guess(program, _GUESS._replace(altered=name in _SEARCHES or given is not None))

    def passed_on(self, script: Node) -> list[Piece]:
        """A SKILL.md that is copied, or read into a variable, may be printed from there."""
        for program in tree.programs(script):
            if (
                program.name in ("cp", "read")
                and SKILL_FILE in _hint(program)
                and not self._written
            ):
                return self._guess(program)
        return []

    def _guess(self, program: Program, window: Window = _GUESS) -> list[Piece]:
        view = View("*", _hint(program), self._outcomes[program], True, window, guessed=True)
        return [Other(), Repeat([view, Other()])]

    def _spelled(self, program: Program) -> list[Piece]:
        outcome = self._outcomes[program]
        text = _spelling(program)
        if outcome.ran is False:
            return []
        if read := re.fullmatch(_SUBSTITUTED_FILE, text):
            return self._file(program, read[1], WHOLE)
        if re.search(_MAY_SUBSTITUTE_A_FILE, text):
            return self._guess(program) if SKILL_FILE in text.lower() else [Other()]
        lines = [(re.split(_EXPANSION, line)[0], line) for line in text.split("\n") if line.strip()]
        return [Line(start, start == line, bool(outcome.ran)) for start, line in lines]

    def _paged(self, program: Program, pager: Paging, given: list[Piece] | None) -> list[Piece]:
        source = program.streams.source
        files = pager.files or ([source] if source else [])
        if not files:
            return _through(given or [Other()], pager.windows)
        if not pager.each_file:
            whole = [piece for file in files for piece in self._file(program, file, WHOLE)]
            return _through(whole, pager.windows)
        pieces: list[Piece] = []
        for file in files:
            if len(pager.windows) == 1:
                shown = self._file(program, file, pager.windows[0])
            else:
                shown = _through(self._file(program, file, WHOLE), pager.windows)
            if pager.headers and (len(files) > 1 or is_open(file)):
                header = Line("==> ", whole=False, certain=False)
                inner = shown[0].pieces if isinstance(shown[0], Repeat) else shown
                inner.insert(0, header)
            pieces += shown
        return pieces

    def _file(self, program: Program, operand: str, window: Window) -> list[Piece]:
        path = resolved(operand, program.folder)
        view = View(path, operand, self._outcomes[program], program.streams.quiet, window)
        if is_skill_file(path) or (operand.startswith("$(") and SKILL_FILE in operand.lower()):
            if path in self._written:
                return [Other()]
            return [Repeat([view])] if has_open_folder(view) else [view]
        name = path.rpartition("/")[2].lower()
        if (
            is_open(name)
            and "skill" in path.lower()
            and ("$" in name or fnmatch(SKILL_FILE, name[:99]))
        ):
            return self._guess(program, window._replace(by_pattern=True))
        return [Other()]


def _reports_what_it_does(program: Program) -> bool:
    verbose = any(re.fullmatch(r"-[a-zA-Z]*v[a-zA-Z]*|--verbose", w) for w in program.words[1:])
    return verbose or program.name in ("pushd", "popd") or program.words == ("cd", "-")


def _hint(program: Program) -> str:
    streams = program.streams
    return " ".join((*program.words, streams.source or "", streams.fed or "")).lower()


def _spelling(program: Program) -> str:
    """What `echo` or `printf` prints."""
    words = list(program.words[1:])
    if program.name != "printf":
        flags = words.pop(0) if words and re.fullmatch(r"-[neE]+", words[0]) else ""
        return unescaped(" ".join(words)) if "e" in flags else " ".join(words)
    template, *values = (words[1:] if words[:1] == ["--"] else words) or [""]
    parts = re.split(r"%[-\d.]*[sdb]", unescaped(template))
    slots = len(parts) - 1
    values += [""] * (-len(values) % slots if values and slots else slots)
    rounds = (
        [values[start : start + slots] for start in range(0, len(values), slots)] if slots else [[]]
    )
    return "".join(a + b for each in rounds[:100] for a, b in zip(parts, [*each, ""], strict=True))


def _through(pieces: list[Piece], windows: list[Window]) -> list[Piece]:
    """What is left of the pieces after a pager."""
    if len(pieces) == 1 and isinstance(view := pieces[0], View):
        return [view._replace(window=_within(view.window, window)) for window in windows]
    window = windows[0] if len(windows) == 1 else Window(None, open_ended=True)
    if window == WHOLE:
        return pieces
    # It is not known in which piece the window starts or ends.
    blurred = window._replace(
        first=1 if window.first == 1 else None,
        limit=None,
        altered=window.altered or window.first != 1,
        open_ended=window.open_ended or window.limit is not None,
    )
    return [_blurred(piece, blurred) for piece in pieces]


def _blurred(piece: Piece, window: Window) -> Piece:
    match piece:
        case View():
            unsure = Outcome(piece.outcome.ran and None, None)
            outcome = unsure if window.open_ended or window.first != 1 else piece.outcome
            return piece._replace(window=_within(piece.window, window), outcome=outcome)
        case Repeat():
            return Repeat([_blurred(each, window) for each in piece.pieces])
        case Line() if not (window.numbered or window.altered):
            return piece._replace(certain=False)
    return Other()


def _within(outer: Window, inner: Window) -> Window:
    first = outer.first and inner.first and outer.first + inner.first - 1
    left = outer.limit - inner.first + 1 if outer.limit and inner.first else None
    limits = [limit for limit in (left, inner.limit) if limit is not None]
    return Window(
        first,
        max(min(limits), 0) if limits else None,
        outer.open_ended or inner.open_ended or bool(outer.limit and not inner.first),
        outer.ragged or inner.ragged,
        outer.numbered or inner.numbered,
        outer.by_pattern or inner.by_pattern,
        outer.altered or inner.altered,
    )
