"""The committed file in which `skillverdict calibrate` leaves its thresholds."""

from pathlib import Path
from typing import Any, Literal

from skillverdict.config.cases import Trials
from skillverdict.config.problems import Strict
from skillverdict.config.surfaces import Limits


class CalibratedLimits(Limits):
    basis: dict[str, Any] = {}
    """The counts and rates behind the limits, for whoever reviews the file."""


class CalibratedSurface(Strict):
    judge: str
    model: str | None = None
    prompts: str
    """The version of our prompts that it was measured under."""
    evaluators: dict[str, CalibratedLimits]


class CalibratedTrials(Strict):
    trials: Trials
    min_pass: Trials
    basis: dict[str, Any] = {}


class Calibration(Strict):
    version: Literal[1, "1"]
    trials: CalibratedTrials | None = None
    surfaces: dict[str, CalibratedSurface] = {}


def calibration_path(config: Path) -> Path:
    return config.with_name(f"{config.stem}.calibration.yaml")
