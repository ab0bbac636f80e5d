"""A commit of the local repository."""

import os
import subprocess
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from skillverdict.model.errors import UsageError
from skillverdict.safety.text import clip


class GitCommit:
    def __init__(self, root: Path, ref: str) -> None:
        self.root = root
        self.ref = ref

    def files(self) -> Mapping[str, str]:
        return self._files

    def read(self, path: str) -> bytes:
        return self._git("cat-file", "blob", self._files[path])

    @cached_property
    def _files(self) -> dict[str, str]:
        # Asked first, because a shallow clone would otherwise make the files look merely absent.
        try:
            commit = self._git(
                "rev-parse", "--verify", "--end-of-options", f"{self.ref}^{{commit}}"
            )
        except UsageError as error:
            raise UsageError(
                f"the commit {self.ref} is not in this clone; fetch it ({error})"
            ) from None
        listing = os.fsdecode(self._git("ls-tree", "-r", "-z", commit.decode().strip()))
        rows = (row.split("\t", 1) for row in listing.split("\0") if row)
        return {path: meta.split()[2] for meta, path in rows if meta.split()[1] == "blob"}

    def _git(self, *arguments: str) -> bytes:
        command = ["git", "-c", f"safe.directory={self.root}", "-C", str(self.root), *arguments]
        try:
            done = subprocess.run(command, capture_output=True, check=False)
        except OSError as error:
            raise UsageError("git is not installed") from error
        if done.returncode:
            raise UsageError(clip(os.fsdecode(done.stderr)))
        return done.stdout
