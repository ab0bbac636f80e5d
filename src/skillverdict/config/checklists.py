"""Committed checklists: a derived list of steps that its author has reviewed."""

from pathlib import Path
from typing import Literal

from skillverdict.config.problems import Strict
from skillverdict.config.steps import Steps

FOLDER = "skill-checklists"


class ChecklistFile(Strict):
    version: Literal[1, "1"]
    skill_hash: str
    """The instructions that it was written for."""
    steps: Steps


def checklist_path(config_folder: Path, skill: str) -> Path:
    return config_folder / FOLDER / f"{skill.replace('/', '-')}.yaml"
