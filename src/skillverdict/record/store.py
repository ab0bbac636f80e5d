"""Puts runs in place and takes them away. It never touches a file that `record` did not write."""

import gzip
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from skillverdict import formats
from skillverdict.config.cases import Case
from skillverdict.config.suite import Suite
from skillverdict.evidence import places
from skillverdict.evidence.renamed import inherited_runs
from skillverdict.evidence.stamp import (
    Stamp,
    content_digest,
    read_stamp,
    stamp_path,
    stored_stamp,
    write_stamp,
)
from skillverdict.formats.folders import companion
from skillverdict.formats.folding import folded
from skillverdict.formats.saved import Packed, texts_of
from skillverdict.model.errors import UsageError
from skillverdict.model.trajectory import SAVED_SUFFIX, TEXTS_FOLDER
from skillverdict.record.output import AgentOutput
from skillverdict.safety.files import write_whole


def write_output(path: Path, output: AgentOutput) -> None:
    for name, text in output.side_files.items():
        write_whole(_side_folder(path) / name, text)
    content = output.text.encode(errors="replace")
    write_whole(path, gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def save_as_written(path: Path, output: AgentOutput, stamp: Stamp) -> None:
    """The stamp goes first, so that no kill leaves a run of ours that looks like the user's."""
    with TemporaryDirectory(prefix="skillverdict-") as folder:
        write_output(draft := Path(folder, path.name), output._replace(side_files={}))
        described = {"recording": content_digest(draft), "side_files": tuple(output.side_files)}
    write_stamp(path, stamp.model_copy(update=described))
    write_output(path, output)


def require_a_place(suite: Suite, case: Case) -> None:
    """Raises OSError, before a run is paid for that could not be saved."""
    texts = places.runs_folder(suite.path) / TEXTS_FOLDER
    folder = places.case_folder(suite.path, case)
    _refuse_links(suite, folder, texts)
    if file := next(filter(Path.is_file, (texts, folder, *folder.parents)), None):
        raise OSError(f"{suite.checkout.relative(file)} is a file, and runs need a folder there")


def save_packed(suite: Suite, case: Case, packed: Packed, stamp: Stamp) -> Path:
    """Named by its content, so that no two branches write different runs to one file."""
    folder = places.case_folder(suite.path, case)
    texts = places.runs_folder(suite.path) / TEXTS_FOLDER
    require_a_place(suite, case)
    for name, content in packed.texts.items():
        write_whole(texts / name, content)
    kind = "control" if stamp.without else "probe" if stamp.stopped else "run"
    path = folder / f"{kind}-{stamp.number}-{packed.tag}{SAVED_SUFFIX}"
    write_whole(path, packed.content)
    return path


def free_name(names: Sequence[Path]) -> Path | None:
    return next((path for path in names if not os.path.lexists(path)), None)


def note_failure(suite: Suite, case: Case, reason: str | None) -> None:
    """The earlier runs stay, but `check` does not take them for the latest. None ends that."""
    _refuse_links(suite, folder := places.case_folder(suite.path, case))
    for note in places.failure_notes(folder):
        note.unlink()
        _remove_empty(folder, suite.path.parent)
    if reason:
        tag, content = folded([reason])
        write_whole(folder / places.FAILURE_NOTE.format(tag), content)


def retire(suite: Suite, path: Path) -> bool:
    """Deletes a run, but only if it is `record`'s own. Says whether it did."""
    if path.suffix == SAVED_SUFFIX and path.is_relative_to(places.runs_folder(suite.path)):
        _refuse_links(suite, path.parent)
        path.unlink(missing_ok=True)
        _remove_empty(path.parent, places.runs_folder(suite.path))
        return True
    if (stamp := _own_stamp(path)) is None:
        return False
    if stamp.recording:
        path.unlink()
        _remove_side_files(path, stamp.side_files)
    if stamp.recording or stamp == Stamp(failed=stamp.failed):
        stamp_path(path).unlink()
    with suppress(OSError):
        path.parent.rmdir()
    return bool(stamp.recording)


def prune(whole: Suite, started: float) -> int:
    """Removes the runs of cases that are gone, and texts that no run needs. Counts the runs."""
    root = places.runs_folder(whole.path)
    if not root.is_dir() or not _is_plain(whole, root):
        return 0
    homes = {places.case_folder(whole.path, case) for case in whole.cases}
    patterns = {p for case in whole.cases for p in case.trajectories if places.RUNS_FOLDER in p}
    named = {path for each in patterns for path in formats.recordings(whole.checkout.glob(each))}
    named.update(*inherited_runs(whole).values())
    needed: set[str] | None = set()
    removed = 0
    saved = places.saved_folders(whole.path)
    for path in [root.joinpath(*names, file) for names, files in saved for file in files]:
        try:
            texts = texts_of(path)
        except UsageError:
            needed = None  # Until that file is restored or gone, any text could be its own.
            continue
        if path.parent not in homes and path not in named:
            removed += retire(whole, path)
        elif needed is not None:
            needed.update(texts)
    for note in (*places.failure_notes(root, "[!@]*/"), *places.failure_notes(root, "[!@]*/*/")):
        if note.parent not in homes and _is_plain(whole, note.parent):
            note.unlink()
            _remove_empty(note.parent, root)
    if needed is not None and _is_plain(whole, root / TEXTS_FOLDER):
        for text in (root / TEXTS_FOLDER).glob("????????.txt"):
            # Another shard may have written it for a run that it is about to save.
            if text.name not in needed and text.stat().st_mtime < started and _is_folded(text):
                text.unlink()
    return removed


def _is_folded(text: Path) -> bool:
    with text.open("rb") as file:
        return file.read(9) == f"{text.stem} ".encode()


def _own_stamp(path: Path) -> Stamp | None:
    """A file that differs from its stamp is the user's, unless it is no recording at all."""
    with suppress(UsageError):
        return read_stamp(path)
    with suppress(UsageError):
        formats.read(path, path.name)
        return None
    with suppress(UsageError):
        return stored_stamp(path)
    return None


def _is_plain(suite: Suite, folder: Path) -> bool:
    return folder.resolve() == suite.path.parent / folder.relative_to(suite.path.parent)


def _refuse_links(suite: Suite, *folders: Path) -> None:
    for folder in folders:
        if not _is_plain(suite, folder):
            raise OSError(f"{suite.checkout.relative(folder)} lies behind a symbolic link")


def _remove_empty(folder: Path, top: Path) -> None:
    with suppress(OSError):
        while folder != top:
            folder.rmdir()
            folder = folder.parent


def _side_folder(path: Path) -> Path:
    return companion(path) / "subagents"


def _remove_side_files(path: Path, names: Iterable[str]) -> None:
    """A stamp can come from anyone's commit, so its names are only compared with a listing."""
    folder, names = _side_folder(path), set(names)
    if not names or not folder.is_dir() or folder.is_symlink() or folder.parent.is_symlink():
        return
    for file in folder.iterdir():
        if file.name in names:
            file.unlink()
    with suppress(OSError):  # `check` refuses an empty folder that a glob matches
        folder.rmdir()
        folder.parent.rmdir()
