"""Programs that run another program, and how to find it among their arguments."""

import re
from typing import NamedTuple

from skillverdict.loads.shell.tree import UNKNOWN_INPUT, program_name


class Launcher(NamedTuple):
    valued: str = ""
    """Options that take the next word."""
    inert: str = ""
    """Options with which it launches nothing."""
    skip: int = 0
    """Arguments that come before the program."""
    assigns: bool = False
    """Whether `NAME=value` may come before the program."""


class Launch(NamedTuple):
    words: tuple[str, ...] = ()
    script: str | None = None
    """Shell code, to which `words` are the arguments from `$0` on."""
    repeats: bool = False
    certain: bool = True


_NPX = Launcher("-p --package --prefix -w --workspace")
_UV = Launcher(
    "--with --with-requirements --from --python -p --project --directory --extra --group"
    " --package --env-file --index"
)
_SHELL = Launcher("-o -O +o --rcfile", "-n")
_DOCKER = Launcher(
    "-e --env --env-file -u --user -w --workdir -v --volume -p --name --network --platform", skip=1
)
_LAUNCHERS = {
    "env": Launcher("-u --unset -C --chdir", assigns=True),
    "sudo": Launcher("-u --user -g --group -h -p -D", "-l -v", assigns=True),
    "doas": Launcher("-u"),
    "command": Launcher(inert="-v -V"),
    "exec": Launcher("-a"),
    "time": Launcher("-f -o", assigns=True),
    "timeout": Launcher("-s --signal -k --kill-after", skip=1),
    "nice": Launcher("-n"),
    "stdbuf": Launcher("-i -o -e"),
    "flock": Launcher("-w", skip=1),
    "watch": Launcher("-n"),
    "xargs": Launcher("-I -n -P -L -d -a -s -E"),
    "python": Launcher("-W -X", "-c -"),
    "node": Launcher("-r --require --import --loader", "-e --eval -p --print -c --check -"),
    "ruby": Launcher("-I -r", "-e -c -ne -pe"),
    "perl": Launcher("-I", "-e -E -c -ne -pe -pi"),
    "conda run": Launcher("-n --name -p --prefix"),
    "docker exec": _DOCKER,
    "docker run": _DOCKER,
    **dict.fromkeys(("bash", "sh", "zsh", "dash", "ksh"), _SHELL),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "yarn dlx"), _NPX),
    **dict.fromkeys(("uv run", "uvx"), _UV),
    **dict.fromkeys(("builtin", "nohup", "setsid", "source", ".", "tsx", "ts-node"), Launcher()),
    **dict.fromkeys(("poetry run", "pipenv run", "pipx run", "pdm run", "hatch run"), Launcher()),
    **dict.fromkeys(("bun run", "deno run", "bundle exec"), Launcher()),
}
_LOOKED_UP = r"(?:\$\(|`)(?:which|command -v) ([\w.+-]+)[)`]"
_STRING = r"""(?:"[^"\n]{0,2000}"|'[^'\n]{0,2000}')"""
_SPAWN = (
    r"\b(?:subprocess\.\w{1,20}|os\.system|os\.popen|(?:exec|execFile|spawn)Sync)"
    rf"\(\s*+\[?\s*+f?(?P<first>{_STRING})(?P<rest>(?:,\s*+\[?{_STRING})*+)"
)
WINDOWS_SHELLS = {"powershell": ("-command", "-c"), "pwsh": ("-command", "-c"), "cmd": ("/c", "/k")}


def launches(words: tuple[str, ...], fed: str | None) -> list[Launch]:
    """`fed` is what is known of the program's input."""
    name, arguments = program_name(words[0]), words[1:]
    if name == "eval":
        return [Launch(script=" ".join(arguments))]
    if found := re.fullmatch(_LOOKED_UP, words[0]):
        return [Launch((found[1], *arguments))]
    if name == "env" and arguments[:1] == ("-S",):
        return [Launch(script=" ".join(arguments[1:]))]
    if name in ("python", "node") and (spawned := _spawned_by(" ".join((*arguments, fed or "")))):
        return spawned
    if name == "trap":
        return [Launch(script=script, certain=False) for script in arguments[:1]]
    if name == "find":
        return _of_find(words)
    if name in WINDOWS_SHELLS:
        return _of_windows_shell(arguments, WINDOWS_SHELLS[name])
    if arguments and f"{name} {arguments[0]}" in _LAUNCHERS:
        name, arguments = f"{name} {arguments[0]}", arguments[1:]
    if (launcher := _LAUNCHERS.get(name)) is None:
        return []
    options, rest = _options(arguments, launcher)
    if not set(options).isdisjoint(launcher.inert.split()):
        return []
    if launcher is _SHELL:
        if rest and any(re.fullmatch(r"-[abd-z]*c[a-z]*", option) for option in options):
            return [Launch(rest[1:], script=rest[0])]
        if fed and (not rest or "-s" in options):
            return [Launch(script=fed)]
    if name == "xargs" and rest:
        return [Launch(_with_input(rest, options, fed or UNKNOWN_INPUT), repeats=True)]
    return [Launch(rest)] if rest else []


def _options(words: tuple[str, ...], launcher: Launcher) -> tuple[list[str], tuple[str, ...]]:
    """A launcher's own words, and those of the program."""
    index, skip, valued = 0, launcher.skip, launcher.valued.split()
    while index < len(words):
        word = words[index]
        if word in valued or (launcher is _SHELL and re.fullmatch(r"-[a-z]+o", word)):
            index += 1
        elif not word.startswith("-") and not (launcher.assigns and re.match(r"\w+=", word)):
            if not skip:
                break
            skip -= 1
        index += 1
    return list(words[:index]), words[index:]


def _spawned_by(code: str) -> list[Launch]:
    """The commands that inline Python or JavaScript spells out. It may or may not reach them."""
    return [
        Launch(
            script=" ".join((found["first"][1:-1], *re.findall(_STRING, found["rest"]))),
            certain=False,
        )
        for found in re.finditer(_SPAWN, code)
    ]


def _with_input(words: tuple[str, ...], options: list[str], fed: str) -> tuple[str, ...]:
    placeholder = re.search(r"(?:^| )-I ?(\S+)", " ".join(options))
    if placeholder is None:
        return (*words, fed)
    return tuple(word.replace(placeholder[1], fed, 5) for word in words)


def _of_find(words: tuple[str, ...]) -> list[Launch]:
    search, *actions = re.split(r"\0-(?:exec|execdir|ok)\0", "\0".join(words))
    found = "$(" + " ".join(word for word in search.split("\0") if word not in "()") + ")"
    commands = (re.split(r"\0[;+](?:\0|\Z)", action)[0] for action in actions)
    return [
        Launch(tuple(command.replace("{}", found, 5).split("\0")), repeats=True, certain=False)
        for command in commands
    ]


def _of_windows_shell(arguments: tuple[str, ...], flags: tuple[str, ...]) -> list[Launch]:
    for index, word in enumerate(arguments[:-1]):
        if word.lower() in flags:
            return [Launch(script=" ".join(arguments[index + 1 :]))]
        if word.lower() == "-file":
            return [Launch(arguments[index + 1 :])]
    return []
