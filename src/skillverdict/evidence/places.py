"""Where `record` keeps the runs of a case that names no files."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from skillverdict.config.cases import Case
from skillverdict.config.checkout import DEFAULT_CONFIG
from skillverdict.config.skill_file import digest
from skillverdict.model.trajectory import SAVED_SUFFIX

RUNS_FOLDER = "skill-runs"
FAILURE_NOTE = "failed-{}.txt"
"""Says why the last attempt to record the case did not succeed. Named by its content."""


def record_command(config: str, *options: str) -> str:
    """From the repository's root."""
    flag = () if config == DEFAULT_CONFIG else ("--config", config)
    return shlex.join(("skillverdict", "record", "--stale", *flag, *options))


def runs_folder(config: Path) -> Path:
    """Configs that lie side by side keep their runs apart."""
    own = "" if config.name == DEFAULT_CONFIG else f"@{config.stem}"
    return config.parent / RUNS_FOLDER / own


def case_folder(config: Path, case: Case) -> Path:
    return runs_folder(config).joinpath(*folder_names(case))


def folder_names(case: Case) -> tuple[str, ...]:
    return tuple(map(_folder_name, filter(None, case.key)))


def saved_folders(config: Path) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """Each folder of a case or its agent, with its runs. None is another config's, or a link."""
    root = str(runs_folder(config))
    for folder, subfolders, files in os.walk(root):
        names = tuple(folder[len(root) :].split(os.sep)[1:])  # noqa: PTH206
        subfolders[:] = sorted(n for n in subfolders if n[0] != "@" and len(names) < 2)
        if names and (runs := sorted(name for name in files if name.endswith(SAVED_SUFFIX))):
            yield names, runs


def saved_runs(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob(f"*{SAVED_SUFFIX}") if not path.is_dir())


def failure_notes(folder: Path, below: str = "") -> list[Path]:
    notes = folder.glob(below + FAILURE_NOTE.format("?" * 8))
    return sorted(path for path in notes if path.is_file() and not path.is_symlink())


def _folder_name(name: str) -> str:
    """One that every file system takes, and that no other name shares, whatever its case."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60]
    is_reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", plain)
    return plain if plain == name and not is_reserved else f"{plain or 'case'}.{digest(name)[:6]}"
