"""The file in which a team says which runs were good."""

from pathlib import Path
from typing import Literal

from skillverdict.config.fields import Text
from skillverdict.config.problems import Strict, read_yaml, validate


class Label(Strict):
    run: Text
    """A path from the config's folder, with `#session` if the file holds several runs."""
    skill: Text | None = None
    check: Text = "following"
    good: bool | None = None
    case: Text | None = None
    hash: Text | None = None
    """Of the file. A label says nothing about a later recording under the same name."""
    evidence: str | None = None

    @property
    def subject(self) -> tuple[str, str | None, str]:
        return (self.run, self.skill, self.check)


class Labels(Strict):
    version: Literal[1, "1"]
    labels: tuple[Label, ...] = ()


def labels_path(config: Path) -> Path:
    return config.with_name(f"{config.stem}.labels.yaml")


def read_labels(path: Path) -> tuple[Label, ...]:
    return validate(Labels, read_yaml(path), path).labels if path.exists() else ()
