"""File -> Trajectory. Readers translate a wire format into events and decide nothing.

Start at records.py, then read a short reader such as codex_exec.py.

scan.py        a file -> JSON values
detect.py      a record -> the module that reads it
records.py     hands a recording's records to that reader
source.py      where the record in hand is, for events and refusals
timeline.py    what every reader builds a run with
content.py     content blocks, which many formats share
messages.py    message lists, with responses.py
folders.py     folders of recordings, and folders that are one
sidefiles.py   the files of sub-agents
otel/          OpenTelemetry

Every other module reads the harness or format that it is named after.
"""

import os
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from skillverdict.formats import folders
from skillverdict.formats.records import Records, refusing_damage
from skillverdict.formats.source import Source
from skillverdict.model.trajectory import STAMP_SUFFIX, Trajectory

__all__ = ["read", "read_values", "recordings"]


def read(path: Path, source: str, *, keep_spans: bool = False) -> list[Trajectory]:
    """The runs in a file, or in a folder that is one recording. Raises UnreadableRecording."""
    origin = Source(source, path)
    if not _is_folder(path):
        return Records(origin).read(keep_spans=keep_spans)
    with refusing_damage(origin):
        if (found := folders.single_recording(path)) is None:
            raise folders.refusal(path)
        reader, folder = found
        return [import_module(f"{__name__}.{reader}").read_folder(folder, origin)]


def read_values(
    values: Sequence[Any], source: str, *, keep_spans: bool = False
) -> list[Trajectory]:
    """The same for JSON documents or records that are already parsed."""
    return Records(Source(source), values).read(keep_spans=keep_spans)


def recordings(paths: Iterable[Path]) -> list[Path]:
    """Expands folders, and drops stamps and side files. The rest is for `read` to refuse."""
    found: list[Path] = []
    for path in paths:
        found += folders.expand(path) if _is_folder(path) else [path]
    found = [path for path in found if path.suffix != STAMP_SUFFIX]
    if len(found) < 2:
        return found
    from skillverdict.formats.sidefiles import without_side_files

    return without_side_files(list(dict.fromkeys(found)))


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises for a name that is too long
