"""Another commit's files, whether git or GitHub's API supplies them."""

from collections.abc import Mapping
from typing import Protocol


class Commit(Protocol):
    """Both methods raise UsageError when the commit cannot be read."""

    @property
    def ref(self) -> str: ...

    def files(self) -> Mapping[str, str]:
        """Every file's path from the repository's root, with its git blob id."""

    def read(self, path: str) -> bytes: ...
