"""What `skillverdict record` notes about a run: what it was made with, and what it left.

The stamp is the head of a run that is saved in our own form, and otherwise a file beside it.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from skillverdict.config.problems import Strict
from skillverdict.formats.scan import NotJson, scan
from skillverdict.model.errors import UnreadableRecording
from skillverdict.model.leavings import Leavings
from skillverdict.model.trajectory import STAMP_SUFFIX
from skillverdict.safety import limits
from skillverdict.safety.files import read_bytes, read_text, write_whole


class Stamp(Strict):
    """Version 1 has the keys down to `failed`, and vouches for those alone."""

    version: Literal[1, 2] = 1
    recording: str | None = None
    """The hash of the file that it describes. A stamp says nothing about any other content."""
    prompt: str | None = None
    catalog: str | None = None
    """A hash of every description."""
    skills: dict[str, str] = {}
    """Hashes of instructions. From version 2, only of the skills that the run loaded."""
    descriptions: dict[str, str] = {}
    """In version 1, what `catalog` is made of."""
    side_files: tuple[str, ...] = ()
    """The names of the sub-agent files that were saved with it."""
    failed: str | None = None
    """Why the last attempt to record it again did not succeed."""

    agent: str | None = None
    series: str | None = None
    """Shared by the runs that were made, one after another, to reach one verdict."""
    number: int = Field(1, ge=1, le=100_000)
    """Its place in the series."""
    made: str = ""
    seconds: float | None = None
    stopped: bool = False
    """A probe: it was ended once its routing was decided, or is kept for its routing alone."""
    without: str | None = None
    """For a control run: the skill that was switched off."""
    with_spans: bool = False
    """Whether the agent's spans, if it wrote any, were kept."""
    stands_for: dict[str, str] = {}
    """Hashes of the case's unreadable files, in whose place it was recorded."""
    beside: tuple[str, ...] = ()
    """The series that it left standing in the folder of the case's old name."""

    setting: dict[str, str] = {}
    """Hashes of the case's and the agent's inputs."""
    offers: str | None = None
    """A hash of every offered skill's frontmatter and place."""
    sketch: str | None = Field(None, pattern="^[0-9a-f]{68}$")
    frontmatter: dict[str, dict[str, str]] = {}
    """Key by key, for the skills that the case names or the run loaded."""
    bundled: dict[str, dict[str, str]] = {}
    """For each skill, the files that the run used."""
    listings: dict[str, str] = {}
    """A hash of each such skill's file names, since the run would have used some new files too."""
    tests: dict[str, str] = {}
    """The scripts that its outcome commands ran."""
    left: Leavings | None = None

    def written(self) -> dict[str, Any]:
        return {"version": self.version} | self.model_dump(mode="json", exclude_defaults=True)


def stamp_path(recording: Path) -> Path:
    return recording.with_name(recording.name + STAMP_SUFFIX)


def recording_digest(content: bytes) -> str:
    """Blind to the line ends that git may change at checkout."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n").strip()).hexdigest()[:16]


def content_digest(recording: Path) -> str:
    """Of what the file says, so that a formatter changes nothing."""
    hashed = hashlib.sha256()
    for _, piece in scan(recording):
        value = piece.text.split() if isinstance(piece, NotJson) else piece
        hashed.update(json.dumps(value, sort_keys=True).encode() if value else b"")
    return hashed.hexdigest()[:16]


def parse_stamp(data: Any, name: str) -> Stamp:
    try:
        return Stamp.model_validate(data)
    except ValidationError as error:
        raise UnreadableRecording(f"{name} is damaged or from a newer release") from error


def stored_stamp(recording: Path) -> Stamp | None:
    """Whether or not it still describes the recording."""
    # Most recordings have none, and making a Path to learn that costs more than asking.
    if not os.path.exists(f"{recording}{STAMP_SUFFIX}"):  # noqa: PTH110
        return None
    if (path := stamp_path(recording)).is_symlink():
        return None
    try:
        return parse_stamp(json.loads(read_text(path, limits.STAMP_BYTES)), path.name)
    except (ValueError, RecursionError) as error:
        raise UnreadableRecording(f"{path.name} is damaged") from error


def read_stamp(recording: Path) -> Stamp | None:
    stamp = stored_stamp(recording)
    if stamp and stamp.recording and not _describes(stamp, recording):
        name = stamp_path(recording).name
        raise UnreadableRecording(f"it changed after it was recorded; restore it, or delete {name}")
    return stamp


def _describes(stamp: Stamp, recording: Path) -> bool:
    if stamp.version > 1:
        return stamp.recording == content_digest(recording)
    content = read_bytes(recording, limits.RECORDING_BYTES)
    return stamp.recording == recording_digest(content) or any(
        stamp.recording == recording_digest(each) for each in _as_first_written(recording)
    )


def _as_first_written(recording: Path) -> list[bytes]:
    """Version 1 hashed bytes. These are the ways in which programs usually write the values."""
    values = [piece for _, piece in scan(recording) if not isinstance(piece, NotJson)]
    styles: tuple[dict[str, Any], ...] = ({}, {"separators": (",", ":")}, {"indent": 2})
    texts = (
        "\n".join(json.dumps(value, ensure_ascii=escaped, **style) for value in values)
        for style in styles
        for escaped in (False, True)
    )
    return [text.encode(errors="replace") for text in texts]


def write_stamp(recording: Path, stamp: Stamp) -> None:
    write_whole(stamp_path(recording), json.dumps(stamp.written(), indent=1) + "\n")
