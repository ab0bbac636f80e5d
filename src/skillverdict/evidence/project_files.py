"""The checkout's files that shape every run of an agent: instructions, settings and its code."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from skillverdict.config.agents import AgentSettings
from skillverdict.config.base import Base
from skillverdict.config.checkout import Checkout
from skillverdict.config.fixtures import Keep
from skillverdict.harnesses import every, profile_of
from skillverdict.safety import limits

_SCRIPTS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".go")
_FILE_OPTIONS = r"--?[\w-]*(settings|config|prompt|instructions)[\w-]*"
_IMPORT = r"(?<!\S)@([\w./-]{1,200}\w)"


def project_files(
    agent: AgentSettings | None, harness: str, checkout: Checkout, base: Base | None
) -> list[Path]:
    """Whether or not they exist. `harness` is the one that a recording names."""
    names = profile_of((agent and agent.harness) or harness).project_files
    # Nothing says what a command of the user's own reads, unless the user does.
    if not names and agent and not agent.depends_on:
        names = every(lambda profile: profile.project_files)
    folders = [f for f in (checkout.folder, *checkout.folder.parents) if _is_in(checkout, f)]
    paths: list[Path] = []
    for path in (folder / name for folder in folders for name in names):
        paths += (path, *_under(path), *(base.files_under(path) if base else ()))
    return _with_imports(list(dict.fromkeys(paths)), checkout)


def agent_code(agent: AgentSettings, checkout: Checkout, keep: Keep) -> Iterator[Path]:
    """The scripts and settings that its command names, and what it says that it depends on."""
    for option, word in pairwise(("", *_words(agent.command))):
        if word.startswith("-"):
            option, _, word = word.partition("=")
        if option == "-m":
            module = word.replace(".", "/")
            is_a_package = os.path.isdir(checkout.folder / module)  # noqa: PTH112
            word = f"{module}/__main__.py" if is_a_package else f"{module}.py"
        is_program = not option and "/" in word and not re.search(r"(^|/)\.\w", word)
        if word.endswith(_SCRIPTS) or is_program or re.fullmatch(_FILE_OPTIONS, option):
            path = Path(os.path.normpath(checkout.folder / word))
            is_installed = "node_modules" in path.parts or "venv" in path.parts
            if _is_in(checkout, path) and os.path.isfile(path) and not is_installed:  # noqa: PTH113
                yield path
    for pattern in agent.depends_on:
        found = (each for path in checkout.glob(pattern) for each in (path, *_under(path)))
        yield from keep([path for path in found if path.is_file()])


def _words(command: Sequence[str]) -> Iterator[str]:
    """With those of a line that it gives to a shell."""
    for option, word in pairwise(("", *command)):
        yield from (
            re.findall(r"[^\s;&|()'\"]+", word) if re.fullmatch("-[a-z]*c", option) else [word]
        )


def _is_in(checkout: Checkout, path: Path) -> bool:
    return path.is_relative_to(checkout.root)


def _under(folder: Path) -> Iterator[Path]:
    for inner, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(n for n in subfolders if n not in ("__pycache__", "node_modules"))
        yield from (Path(inner, name) for name in sorted(names) if not name.startswith("."))


def _with_imports(paths: list[Path], checkout: Checkout) -> list[Path]:
    """An instruction file pulls in others with `@path`."""
    for path in paths:  # It grows as we go.
        if path.suffix != ".md" or not path.is_file() or not checkout.allows(path):
            continue
        with path.open(encoding="utf-8", errors="replace") as file:
            names = re.findall(_IMPORT, file.read(limits.SKILL_BYTES))
        for imported in (Path(os.path.normpath(path.parent / name)) for name in names):
            if _is_in(checkout, imported) and imported.is_file() and imported not in paths:
                paths.append(imported)
    return paths
