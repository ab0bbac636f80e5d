"""The one way in which git is run on the user's repository."""

import os
import shutil
import subprocess
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from skillverdict.model.errors import UsageError
from skillverdict.safety.text import safe_line


def run_git(root: Path, *arguments: str, timeout: int | None = None) -> bytes:
    """Its output. Raises UsageError. With a `timeout`, it never stops to ask for a password."""
    # A container runs as another user than the one that owns the checkout.
    command = ["git", "-c", f"safe.directory={root}", "-C", str(root), *arguments]
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"} if timeout else None
    try:
        return subprocess.run(
            command, env=environment, timeout=timeout, capture_output=True, check=True
        ).stdout
    except subprocess.CalledProcessError as error:
        raise UsageError(safe_line(os.fsdecode(error.stderr))) from error
    except subprocess.TimeoutExpired as error:
        raise UsageError(f"no answer in {timeout} seconds") from error
    except OSError as error:
        raise UsageError("git is not installed") from error


class Ignored:
    """What git ignores and does not track, which is therefore missing wherever the gate runs."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def hides(self, path: Path, beside: Path) -> bool:
        """Nothing counts as hidden beside a file that is itself ignored: all of it is local."""
        return self.holds(path) and not self.holds(beside)

    def without_litter(self, files: list[Path]) -> list[Path]:
        """Of those that a config names at once. If git ignores them all, they are meant."""
        return [path for path in files if not self.holds(path)] or files

    @cached_property
    def holds(self) -> Callable[[Path], bool]:
        if not (self._root / ".git").exists():
            return lambda _: False
        if not shutil.which("git"):
            return _by_the_files(self._root)
        options = ("-c", "core.fsmonitor=", "ls-files", "-zoi", "--directory", "--exclude-standard")
        try:
            listing = os.fsdecode(run_git(self._root, *options))
        except UsageError:
            return lambda _: False
        paths = {self._root / name for name in listing.split("\0") if name}
        return lambda path: not paths.isdisjoint((path, *path.parents))


def _by_the_files(root: Path) -> Callable[[Path], bool]:
    """The Action's image has no git, and must agree with the `record` that ran before it."""
    from dulwich.ignore import IgnoreFilterManager
    from dulwich.repo import Repo

    try:
        with Repo(root) as repository:
            rules, tracked = IgnoreFilterManager.from_repo(repository), set(repository.open_index())
    except Exception:  # Such as a sparse or split index. Every file then counts.
        return lambda _: False

    def holds(path: Path) -> bool:
        if not (path.is_relative_to(root) and path.is_file()):
            return False
        name = path.relative_to(root)
        # A folder that is itself tracked is a submodule or a link.
        is_tracked = any(os.fsencode(each.as_posix()) in tracked for each in (name, *name.parents))
        return not is_tracked and bool(rules.is_ignored(name.as_posix()))

    return holds
