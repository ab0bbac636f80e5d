"""Programs that print a file, and which of its lines each one prints."""

import re
from collections.abc import Callable
from typing import NamedTuple


class Window(NamedTuple):
    first: int | None = 1
    limit: int | None = None
    open_ended: bool = False
    """It may stop short of the end, at a line that the command does not give."""
    ragged: bool = False
    """It counts bytes, so a line may be cut in two."""
    numbered: bool = False
    by_pattern: bool = False
    """It picks lines by their content, and may print anything or nothing."""
    altered: bool = False
    """What it prints need not be the file's own lines."""


class Paging(NamedTuple):
    windows: list[Window]
    files: list[str]
    each_file: bool = False
    """The windows apply to each file, not to all of them joined."""
    headers: bool = False


class Size(NamedTuple):
    """Of the command's whole output. A limit above it cut nothing."""

    lines: int
    bytes: int


UNKNOWN_SIZE = Size(10**9, 10**9)
WHOLE = Window()
_SOME = Window(None, open_ended=True, by_pattern=True)
_NUMBER = r"(\d{1,9})"
_EVERY_LINE = ("", "^", "$", ".*", "^.*$", ".")
_READS_A_FILE = (
    r"(?:import \w+(?:, ?\w+)*[;\n] ?|from pathlib import Path[;\n] ?)?"
    r"(?:print|sys\.stdout\.write|console\.log|process\.stdout\.write)\("
    r"(?:open|(?:pathlib\.)?Path|(?:require\(['\"](?:node:)?fs['\"]\)|fs)\.readFileSync)"
    r"\(r?['\"]([^'\"\n]+)['\"][^()]*\)(?:\.(?:read|read_text|toString)\([^()]*\))?"
    r"(?:, ?end=['\"]{2})?\);?"
)


def paging(name: str, arguments: tuple[str, ...], size: Size) -> Paging | None:
    """None for a program that does not pass a file's lines on."""
    pager = _PAGERS.get(name)
    return pager(arguments, size) if pager else None


def _parsed(arguments: tuple[str, ...], valued: str = "") -> tuple[dict[str, str], list[str]]:
    """Options and operands. The values of a repeated option are joined by `;`."""
    options: dict[str, str] = {}
    operands, takes_value, words = [], valued.split(), iter(arguments)
    for word in words:
        if not word.startswith("-") or word == "-":
            operands.append(word)
            continue
        option, _, value = word.partition("=")
        if word in takes_value:
            value = next(words, "")
        elif re.fullmatch(r"-[a-z]{2,3}", word) and f"-{word[-1]}" in takes_value:
            options[word[:-1]] = ""
            option, value = f"-{word[-1]}", next(words, "")
        elif word[:2] in takes_value:
            option, value = word[:2], word[2:]
        options[option] = f"{options[option]};{value}" if option in options else value
    return options, operands


def _has(options: dict[str, str], letters: str) -> bool:
    return any(option[1:2] != "-" and set(option) & set(letters) for option in options)


def _value(options: dict[str, str], *names: str) -> str | None:
    return next((options[name] for name in names if name in options), None)


def _cat(arguments: tuple[str, ...], _: Size) -> Paging:
    options, files = _parsed(arguments)
    numbered = _has(options, "nbN") or "--number" in options
    return Paging([Window(numbered=numbered, altered=_has(options, "AeEtTv"))], files)


def _nl(arguments: tuple[str, ...], _: Size) -> Paging:
    return Paging([Window(numbered=True)], _parsed(arguments, "-b -w -s -n -v")[1])


def _bat(arguments: tuple[str, ...], _: Size) -> Paging:
    options, files = _parsed(arguments, "-r --line-range -l --language --style --paging --color")
    first, _colon, last = (_value(options, "-r", "--line-range") or "").partition(":")
    numbered = "-n" in options or "numbers" in options.get("--style", "")
    return Paging([_between(first or "1", last)._replace(numbered=numbered)], files, True)


def _between(first: str, last: str) -> Window:
    """From line numbers as typed; an empty `last` or `$` is the end."""
    if not re.fullmatch(_NUMBER, first):
        return _SOME
    start = max(int(first), 1)
    if re.fullmatch(rf"\+?{_NUMBER}", last):
        return Window(start, int(last) + 1 if last[0] == "+" else max(int(last) - start + 1, 1))
    return Window(start) if last in ("", "$") else _SOME._replace(first=start)


def _end(from_top: bool, count: str, in_bytes: bool, size: Size) -> Window:
    """What `head` or `tail` prints."""
    if not (typed := re.fullmatch(rf"([+-]?){_NUMBER}", count)):
        return Window(1 if from_top else None, open_ended=from_top, ragged=in_bytes)
    sign, number = typed[1], int(typed[2])
    if sign == "+" and not from_top:
        return Window(None, ragged=True) if in_bytes and number > 1 else Window(max(number, 1))
    if sign == "-" and from_top:
        return Window(open_ended=True, ragged=in_bytes)
    if number > (size.bytes if in_bytes else size.lines) + 2:
        return WHOLE
    if in_bytes:
        return Window(1 if from_top else None, open_ended=from_top, ragged=True)
    return Window(1, number) if from_top else Window(None)


def _head_or_tail(from_top: bool) -> Callable[[tuple[str, ...], Size], Paging]:
    def pager(arguments: tuple[str, ...], size: Size) -> Paging:
        options, files = _parsed(arguments, "-n -c --lines --bytes")
        in_bytes = _value(options, "-c", "--bytes")
        bare = next((option[1:] for option in options if option[1:].isdigit()), "10")
        if files and re.fullmatch(r"\+\d+", files[0]):
            bare = files.pop(0)
        count = in_bytes or _value(options, "-n", "--lines") or bare
        window = _end(from_top, count, bool(in_bytes), size)
        return Paging([window], files, each_file=True, headers=not _has(options, "q"))

    return pager


def _powershell(arguments: tuple[str, ...], size: Size) -> Paging:
    """`Get-Content` and `Select-Object`."""
    lowered = tuple(word.lower() if word.startswith("-") else word for word in arguments)
    options, files = _parsed(lowered, "-totalcount -head -first -tail -last -skip -encoding")
    top, bottom = (
        _value(options, "-totalcount", "-head", "-first"),
        _value(options, "-tail", "-last"),
    )
    window = _end(bool(top), top or bottom or "+1", False, size)
    if re.fullmatch(_NUMBER, skip := options.get("-skip", "")):
        window = window._replace(first=window.first and int(skip) + 1)
    return Paging([window], [file for word in files for file in word.split(",") if file], True)


def _sed(arguments: tuple[str, ...], _: Size) -> Paging | None:
    options, files = _parsed(arguments, "-e --expression")
    script = _value(options, "-e", "--expression")
    if script is None:
        script = files.pop(0) if files else ""
    commands = [command.strip() for command in re.split(r"[;\n]", script) if command.strip()]
    if _has(options, "n") or "--quiet" in options:
        if re.fullmatch(r"/[^/]*/I?p", script):
            return None
        windows = [_sed_range(each) for each in commands if not re.fullmatch(r"\d+q", each)]
        return Paging([_SOME] if _SOME in windows else windows, files, _has(options, "s"))
    if not commands or script == r"s/\r$//":
        window = WHOLE
    elif quit_at := re.fullmatch(rf"{_NUMBER}q", script):
        window = Window(1, int(quit_at[1]))
    elif dropped := re.fullmatch(rf"1(?:,{_NUMBER})?d", script):
        window = Window(int(dropped[1] or 1) + 1)
    elif "---" in script and script.rstrip(";} ").endswith("d"):
        window = _SOME._replace(open_ended=False)
    else:
        window = _SOME._replace(altered=True)
    return Paging([window], files, _has(options, "s"))


def _sed_range(command: str) -> Window:
    if not (match := re.fullmatch(r"([^,]*?)(?:, ?([^,]+?))? ?p", command[:200])):
        return _SOME._replace(altered=True)
    first, last = match[1] or "1", match[2] or match[1]
    if last == "$" and not first.isdigit():
        return _SOME._replace(open_ended=False)
    return _between(first, last)


def edits_in_place(arguments: tuple[str, ...]) -> bool:
    return any(re.match(r"-[a-zE]{0,3}i|--in-place", word) for word in arguments)


def _awk(arguments: tuple[str, ...], _: Size) -> Paging | None:
    _options, operands = _parsed(arguments, "-v -F")
    program = re.sub(r"\s", "", operands[0])[:300] if operands else ""
    if re.fullmatch(r"/[^/]*/(?:\{[^}]*\})?", program):
        return None
    bounds = r"(?:F?NR(>=?|==)(\d{1,9})(?:&&|,)?)?(?:F?NR(<=?|==)(\d{1,9}))?|1"
    match = re.fullmatch(
        rf"(?:{bounds})(\{{print(?:\$0)?;?\}}|\{{print[^{{}}]*NR[^{{}}]*\$0\)?\}})?", program
    )
    if match is None:
        return Paging(
            [_SOME._replace(altered=bool(re.search(r"\$[1-9]|sub\(|printf", program)))],
            operands[1:],
        )
    after, low, before, high, action = match.groups()
    first = int(low or 1) + (after == ">")
    last = str(int(high) - (before == "<")) if high else low if after == "==" else ""
    window = _between(str(first), last)._replace(numbered="NR" in (action or ""))
    return Paging([window], operands[1:], "FNR" in program)


def _grep(arguments: tuple[str, ...], _: Size) -> Paging | None:
    """A search is no read, unless its pattern matches every line."""
    options, operands = _parsed(arguments)
    plain = set(options) <= {"-n", "-N", "-h", "--line-number", "--no-heading"}
    if not (plain and len(operands) in (1, 2) and operands[0] in _EVERY_LINE):
        return None
    return Paging([Window(numbered="-n" in options or "--line-number" in options)], operands[1:])


def _one_liner(arguments: tuple[str, ...], _: Size) -> Paging | None:
    match = re.fullmatch(_READS_A_FILE, arguments[-1].strip()) if arguments else None
    return Paging([WHOLE], [match[1]]) if match else None


def _pass_through(arguments: tuple[str, ...], _: Size) -> Paging:
    return Paging([WHOLE], [])


def _tr(arguments: tuple[str, ...], _: Size) -> Paging | None:
    return Paging([WHOLE], []) if arguments in (("-d", "\r"), ("-d", r"\r")) else None


def _reflow(arguments: tuple[str, ...], _: Size) -> Paging:
    files = _parsed(arguments, "-w -c -b -f -d")[1]
    return Paging([_SOME._replace(altered=True)], files)


_PAGERS: dict[str, Callable[[tuple[str, ...], Size], Paging | None]] = {
    "head": _head_or_tail(from_top=True),
    "tail": _head_or_tail(from_top=False),
    "nl": _nl,
    "tr": _tr,
    **dict.fromkeys(("cat", "less", "more"), _cat),
    **dict.fromkeys(("bat", "batcat"), _bat),
    **dict.fromkeys(("sed", "gsed"), _sed),
    **dict.fromkeys(("awk", "gawk", "mawk"), _awk),
    **dict.fromkeys(("grep", "rg"), _grep),
    **dict.fromkeys(("get-content", "gc", "type", "select-object"), _powershell),
    **dict.fromkeys(("python", "node"), _one_liner),
    **dict.fromkeys(("tee", "out-string", "out-host"), _pass_through),
    **dict.fromkeys(("cut", "fold", "fmt"), _reflow),
}
