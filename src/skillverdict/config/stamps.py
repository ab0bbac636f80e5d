"""The note that `skillverdict record` leaves beside a recording: what it was made with."""

import hashlib
import os
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from skillverdict.config.problems import Strict
from skillverdict.model.errors import UnreadableRecording
from skillverdict.model.trajectory import STAMP_SUFFIX
from skillverdict.safety import limits
from skillverdict.safety.files import read_bytes, read_text, write_whole


class Stamp(Strict):
    version: Literal[1] = 1
    recording: str | None = None
    """The hash of the file that it describes. A stamp says nothing about any other content."""
    prompt: str | None = None
    catalog: str | None = None
    skills: dict[str, str] = {}
    descriptions: dict[str, str] = {}
    """What `catalog` is made of, so that a change can be laid at one skill's door."""
    side_files: tuple[str, ...] = ()
    """The names of the sub-agent files that were saved with it."""
    failed: str | None = None
    """Why the last attempt to record it again did not succeed."""


def stamp_path(recording: Path) -> Path:
    return recording.with_name(recording.name + STAMP_SUFFIX)


def recording_digest(content: bytes) -> str:
    """Blind to the line ends that git may change at checkout."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n").strip()).hexdigest()[:16]


def stored_stamp(recording: Path) -> Stamp | None:
    """Whether or not it still describes the recording."""
    # Most recordings have none, and making a Path to learn that costs more than asking.
    if not os.path.exists(f"{recording}{STAMP_SUFFIX}"):  # noqa: PTH110
        return None
    if (path := stamp_path(recording)).is_symlink():
        return None
    try:
        return Stamp.model_validate_json(read_text(path, limits.SKILL_BYTES))
    except ValidationError as error:
        raise UnreadableRecording(f"{path.name} is damaged or from a newer release") from error


def read_stamp(recording: Path) -> Stamp | None:
    stamp = stored_stamp(recording)
    if stamp is None or stamp.recording is None:
        return stamp
    if stamp.recording != recording_digest(read_bytes(recording, limits.RECORDING_BYTES)):
        name = stamp_path(recording).name
        raise UnreadableRecording(
            f"it changed after it was recorded; record it again, or delete {name}"
        )
    return stamp


def write_stamp(recording: Path, stamp: Stamp) -> None:
    write_whole(stamp_path(recording), stamp.model_dump_json(indent=1, exclude_none=True) + "\n")
