"""A case's `files`: what its workspace holds before the agent starts."""

import os
import posixpath
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from skillverdict.config.checkout import Checkout
from skillverdict.config.fields import Text
from skillverdict.config.named_files import INSTALLED, named_paths
from skillverdict.config.problems import Strict
from skillverdict.model.errors import UsageError

if TYPE_CHECKING:
    from skillverdict.config.cases import Case

Keep = Callable[[list[Path]], list[Path]]
"""Chooses among the files that one entry of the config names."""
_NOT_COPIED = frozenset({".git", "__pycache__", ".DS_Store"})


def _stays_inside(written: str) -> str:
    path = written.replace("\\", "/")
    if path.startswith(("/", "~/")) or ".." in path.split("/") or "\0" in path:
        raise ValueError(f"`{written}` must be a path within the workspace, without `..`")
    return path


WorkspacePath = Annotated[Text, AfterValidator(_stays_inside)]


class Fixture(Strict):
    source: Text | None = Field(None, description="A file, or a folder whose contents are copied.")
    content: str | None = Field(None, description="The text of the file, in place of a `source`.")
    to: WorkspacePath | None = Field(None, description="Its path in the workspace.")

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.source is None) == (self.content is None) or not (self.source or self._is_renamed):
            raise ValueError("a fixture needs a `source`, or `content` and a file's path in `to`")
        return self

    @property
    def _is_renamed(self) -> bool:
        return posixpath.basename(self.to or "") not in ("", ".")

    def origin(self, checkout: Checkout) -> Path | None:
        source = self.source and self.source.replace("\\", "/")
        return Path(os.path.normpath(checkout.folder / source)) if source else None

    def files(self, checkout: Checkout) -> dict[str, Path | str]:
        """Each file's source or text, by its path in the workspace. Raises UsageError."""
        to, origin = self.to or ".", self.origin(checkout)
        if origin is None:
            return {posixpath.normpath(to): self.content or ""}
        if os.path.isfile(origin) and not self._is_renamed:  # noqa: PTH113
            to = f"{to}/{origin.name}"
        return {
            posixpath.normpath(f"{to}/{path.relative_to(origin).as_posix()}"): path
            for path in _files_under(origin, checkout, _NOT_COPIED)
        }


def _as_fixtures(value: Any) -> Any:
    listed = value if isinstance(value, list | tuple) else [value]
    return [{"source": each} if isinstance(each, str) else each for each in listed]


Fixtures = Annotated[
    tuple[Fixture, ...],
    BeforeValidator(_as_fixtures, json_schema_input_type=str | Fixture | list[str | Fixture]),
]


def project_top(checkout: Checkout, skills: Iterable[str] | None) -> Path:
    """The checkout's root or, where `skills: ../skills` leads above it, what holds both."""
    written = (name.replace("\\", "/") for name in skills or ())
    folders = (os.path.normpath(checkout.folder / n) for n in written if not n.startswith("/"))
    return Path(os.path.commonpath([checkout.root, *folders]))


def fixture_files(case: "Case", checkout: Checkout) -> dict[str, Path | str]:
    """By their paths in the workspace. A later fixture replaces an earlier one's file."""
    return {to: each for fixture in case.files for to, each in fixture.files(checkout).items()}


def setting_files(case: "Case", checkout: Checkout, keep: Keep = list) -> list[Path]:
    """Every file of the checkout that the case's `files` and `setup` use."""
    of_each = [fixture.files(checkout) for fixture in case.files]
    used = set(ChainMap(*reversed(of_each)).values())
    sources = (
        keep([f for f in files.values() if isinstance(f, Path) and f in used]) for files in of_each
    )
    return sorted(set(command_files(case.setup, case, checkout, keep)).union(*sources))


def outcome_files(case: "Case", checkout: Checkout) -> list[Path]:
    """Every file of the checkout that the case's `run` outcomes name."""
    return sorted(set(command_files(outcome_commands(case), case, checkout)))


def outcome_commands(case: "Case") -> list[str]:
    return list(dict.fromkeys(test.subject.run for test in case.outcome if test.subject.run))


def command_files(
    lines: Iterable[str], case: "Case", checkout: Checkout, keep: Keep = list
) -> Iterator[Path]:
    named = named_paths(lines, checkout.folder)
    replaced = {checkout.folder / to for to in fixture_files(case, checkout)} if named else set()
    for path in named:
        is_local = path.name == ".env" or INSTALLED.intersection(checkout.relative(path).split("/"))
        if path not in replaced and not is_local:
            yield from keep(list(_files_under(path, checkout, INSTALLED, strict=False)))


def _is_inside(path: Path, checkout: Checkout) -> bool:
    real = Path(os.path.realpath(path))
    return (real == path or real.is_relative_to(checkout.root)) and checkout.allows(path)


def _files_under(
    path: Path,
    checkout: Checkout,
    skipped: frozenset[str],
    strict: bool = True,
    above: tuple[Path, ...] = (),
) -> Iterator[Path]:
    """Follows links within the checkout. Nothing, for a path that does not exist."""
    if not os.path.lexists(path):
        return
    fault = None
    if not _is_inside(path, checkout):
        fault = "is a link that leads out of the checkout"
    elif path.is_file():
        yield path
    elif not path.is_dir():
        fault = "is a broken link, or not a regular file"
    elif any(each.is_relative_to(path.resolve()) for each in above):
        fault = "is a link to a folder that holds it"
    else:
        for inner in sorted(path.iterdir()):
            if inner.name not in skipped:
                yield from _files_under(inner, checkout, skipped, strict, (*above, path.resolve()))
    if fault and strict:
        raise UsageError(
            f"the fixture {checkout.from_config(path)} {fault}; replace it with a copy"
        )
