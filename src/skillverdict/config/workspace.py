"""Where a config's paths start, and where they may lead."""

import glob
import os
from pathlib import Path
from typing import NamedTuple


class Workspace(NamedTuple):
    folder: Path
    """The config's folder. Paths in the config are relative to it."""
    root: Path
    """The repository's root. Paths in the report are relative to it."""
    confined_to: tuple[Path, ...] = ()
    """When set, no path or link may lead outside these folders."""

    @classmethod
    def around(cls, config: Path) -> "Workspace":
        folder = config.parent.resolve()
        root = next((f for f in (folder, *folder.parents) if (f / ".git").exists()), folder)
        return cls(folder, root)

    def allows(self, path: Path) -> bool:
        if not self.confined_to:
            return True
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(folder.resolve()) for folder in self.confined_to)

    def glob(self, pattern: str) -> list[Path]:
        """A path that exists as written wins, so brackets in a file's name need no escaping."""
        pattern = os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111
        if os.path.lexists(literal := self.folder / pattern):
            return [literal]
        found = glob.iglob(pattern, root_dir=self.folder, recursive=True)  # noqa: PTH207
        return [self.folder / name for name in sorted(found)]

    def relative(self, path: Path | str) -> str:
        text, prefix = os.path.normpath(path), f"{self.root}{os.sep}"
        inside = (
            text[len(prefix) :] if text.startswith(prefix) else os.path.relpath(text, self.root)
        )
        return inside.replace(os.sep, "/")
