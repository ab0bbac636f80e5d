"""Finds the files in which harnesses keep a sub-agent's events.

A file is found by listing folders and comparing ids. No path is built from a recorded id unless
that is a plain word, and no symbolic link is followed.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from skillverdict.formats import folders
from skillverdict.formats.records import Records
from skillverdict.formats.scan import opened
from skillverdict.formats.source import Source, string
from skillverdict.formats.timeline import Timeline
from skillverdict.model.errors import UnreadableRecording
from skillverdict.safety.text import clip

_HEAD_CHARS = 2_000
_OWN_ID = r'"(?:agentId|sessionId|id)"\s*:\s*"([\w-]+)"'
_PARENT_ID = r'"(?:parent_thread_id|parentID)"\s*:\s*"(?!msg_)([\w-]+)"'
_SIDE_MARK = r'"kind"\s*:\s*"subagent"|"isSidechain"\s*:\s*true'
_CLAUDE_FOLDERS = ("subagents", "tool-results")
_LARGE_FOLDER = 50

_large_folders: dict[tuple[Path, int], dict[str, Path]] = {}


class _Head(NamedTuple):
    """What the first lines of a file say about it."""

    id: str | None = None
    parent: str | None = None
    is_side: bool = False


def _head(path: Path) -> _Head:
    try:
        with opened(path) as (file, _):
            text = file.read(_HEAD_CHARS)
    except UnreadableRecording:
        return _Head()
    own, parent = re.search(_OWN_ID, text), re.search(_PARENT_ID, text)
    is_side = bool(parent or re.search(_SIDE_MARK, text))
    if is_side and (named := re.match(r"agent-([\w-]+)\.", path.name)):
        return _Head(named[1], own[1] if own else None, is_side)
    return _Head(own[1] if own else None, parent[1] if parent else None, is_side)


def _companion(path: Path) -> Path:
    """The folder `NAME` beside `NAME.jsonl` or `NAME.jsonl.gz`."""
    return path.parent / Path(path.name.removesuffix(".gz")).stem


def without_side_files(paths: list[Path]) -> list[Path]:
    """Drops the files that are read as a part of another in the list."""
    heads = {path: _head(path) for path in paths}
    homes: dict[Path, Path] = {}
    for path, head in heads.items():
        homes[_companion(path)] = path
        if head.id:
            homes[path.parent / head.id] = path

    def belongs_to_another(path: Path) -> bool:
        head, above = heads[path], path.parents[:4]
        if head.parent and homes.get(path.parent / head.parent, path) != path:
            return True
        return any(
            folder in homes and (head.is_side or below.name in _CLAUDE_FOLDERS)
            for below, folder in zip((path, *above), above, strict=False)
        )

    return [path for path in paths if not belongs_to_another(path)] or paths


def own_side_files(timeline: Timeline) -> dict[str, Path]:
    """By agent id, those in the folder that is named after the recording or after its session."""
    root = timeline.source.root or timeline.source.path
    if root is None:
        return {}
    if timeline.side_files is None:
        homes = {_companion(root)}
        if re.fullmatch(r"[\w-]{1,200}", timeline.session or ""):
            homes.add(root.parent / string(timeline.session))
        found = [home for home in sorted(homes) if home.is_dir() and not home.is_symlink()]
        timeline.side_files = _by_id([path for home in found for path in folders.expand(home)])
    return timeline.side_files


def _by_id(paths: list[Path]) -> dict[str, Path]:
    heads = ((_head(path), path) for path in paths if not path.is_symlink())
    return {head.id: path for head, path in heads if head.id and head.is_side}


def _neighbours(folder: Path) -> dict[str, Path]:
    """A large folder is looked through once, not once for each recording in it."""
    key = (folder.absolute(), folder.stat().st_mtime_ns)
    if key in _large_folders:
        return _large_folders[key]
    paths = folders.visible(folder)
    found = _by_id(paths)
    if len(paths) > _LARGE_FOLDER:
        _large_folders[key] = found
    return found


def join(timeline: Timeline, call_id: Any, agent_id: Any) -> bool:
    """Adds a sub-agent's events behind the call. Says whether its file was found."""
    source = timeline.source
    path = own_side_files(timeline).get(string(agent_id))
    if path is None and source.path:
        with suppress(OSError):
            path = _neighbours(source.path.parent).get(agent_id)
    if path is None:
        timeline.gap(f"the side file of sub-agent {clip(agent_id, 60)} is missing")
        return False
    if path not in source.joined and path != source.path:
        source.joined.add(path)
        side = Source(source.name, path, source.root or source.path, joined=source.joined)
        try:
            for child in Records(side).read():
                timeline.join(call_id, agent_id, child, path.name)
        except UnreadableRecording as error:
            timeline.gap(f"the side file {clip(path.name)} is unreadable: {error}")
    return True
