"""The form in which `record` saves a run: its stamp, then one record for each event.

Text that many runs hold, such as a skill's instructions or a catalog, lies once in `_texts`.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from skillverdict.formats.building.source import Source, refusing_damage
from skillverdict.formats.folding import folded, unfolded
from skillverdict.model.errors import UnreadableRecording, UsageError
from skillverdict.model.trajectory import (
    TEXTS_FOLDER,
    Call,
    Event,
    Gap,
    GapKind,
    Message,
    Offer,
    SkillNotice,
    Trajectory,
)
from skillverdict.safety import limits
from skillverdict.safety.files import read_bytes

VERSION = 1
_EVENTS: dict[str, tuple[type, str]] = {
    "message": (Message, "text"),
    "call": (Call, "output"),
    "notice": (SkillNotice, "body"),
}
"""Each kind's type, and the field that may hold shared text."""


class Shared(NamedTuple):
    """A stretch of an event's text that other runs hold too."""

    text: str
    skill: str | None = None
    """The skill whose instructions it is."""


class Packed(NamedTuple):
    tag: str
    content: bytes
    texts: dict[str, bytes]
    """The shared files that it needs, by name."""


class MissingText(UnreadableRecording):
    """The run is whole, but a text that it shares with others is gone."""


def pack(trajectory: Trajectory, stamp: Any, shared: Mapping[int, Shared]) -> Packed:
    """`shared` is by the position of the event."""
    texts: dict[str, bytes] = {}

    def put(*records: Any) -> str:
        tag, content = folded(records)
        texts[f"{tag}.txt"] = content
        return tag

    events = []
    for position, event in enumerate(trajectory.events, 1):
        kind, field = next((k, f) for k, (cls, f) in _EVENTS.items() if isinstance(event, cls))
        record = {"is": kind, **_fields(event, "place")}
        if part := shared.get(position):
            before, _, after = record[field].partition(part.text)
            record[field] = [before, {"text": put(part.text), "skill": part.skill}, after]
        events.append(record)
    run = _fields(trajectory, "source", "events", "catalog", "gaps", "usage")
    if trajectory.catalog is not None:
        run["catalog"] = put(*map(_fields, trajectory.catalog), None)
    if trajectory.gaps:
        run["gaps"] = [[gap.kind.name.lower(), gap] for gap in trajectory.gaps]
    if trajectory.usage:
        run["usage"] = _fields(trajectory.usage)
    head = {"skillverdict-run": VERSION, "texts": sorted(texts)}
    return Packed(*folded([head, stamp, run, *events]), texts)


def texts_of(path: Path) -> list[str]:
    """The names of the shared files that a saved run needs."""
    with refusing_damage(Source(path.name)):
        return list(next(_records(path))[1]["texts"])


def stamp_of(path: Path) -> Any:
    with refusing_damage(Source(path.name)):
        return next(islice(_records(path), 1, None))[1]


def unpack(
    path: Path, source: str, current_text: Callable[[str], str | None] = lambda skill: None
) -> tuple[Trajectory, Any]:
    """The run and its stamp. Raises UnreadableRecording.

    A merge can bring a run whose shared texts the other branch has pruned, and its calls must
    still count. The stamp shows an edit of a skill, so `current_text` can stand in for the old
    one. It always does for a probe, which holds however the skill is rewritten.
    """

    def joined(before: str, reference: dict[str, Any], after: str) -> str:
        text = current_text(reference["skill"]) if reference["skill"] else ""
        try:
            if not (text and stamp.get("stopped")):
                (text,) = _shared(path, reference["text"])
        except MissingText:
            if text is None:
                raise
        return f"{before}{text}{after}"

    with refusing_damage(Source(source)):
        records = _records(path)
        (_, head), (_, stamp), (_, run) = next(records), next(records), next(records)
        if head["skillverdict-run"] != VERSION:
            raise UnreadableRecording("it was saved by a newer skillverdict; upgrade")
        events: list[Event] = []
        for number, record in records:
            cls, field = _EVENTS[record.pop("is")]
            if isinstance(record.get(field), list):
                record[field] = joined(*record[field])
            events.append(_adapter(cls).validate_python({**record, "place": f"line {number}"}))
        gaps = tuple(Gap(words, GapKind[kind.upper()]) for kind, words in run.pop("gaps", ()))
        try:
            catalog = _catalog(_shared_path(path, run.pop("catalog"))) if "catalog" in run else None
        except MissingText:
            catalog, run["catalog_is_lost"] = None, True
        # pydantic would copy the default `attributes`, which cannot be copied.
        fields = {"attributes": {}, **run, "source": source, "events": ()}
        trajectory = _adapter(Trajectory).validate_python(fields)
    return trajectory._replace(events=tuple(events), catalog=catalog, gaps=gaps), stamp


def _fields(record: Any, *left_out: str) -> dict[str, Any]:
    defaults = record._field_defaults
    return {
        name: to_jsonable_python(_plain(value), serialize_unknown=True, inf_nan_mode="null")
        for name, value in record._asdict().items()
        if name not in left_out and (name not in defaults or value != defaults[name])
    }


def _plain(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(value)
    return dict(value) if isinstance(value, Mapping) else value


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    if path.is_symlink():
        raise UnreadableRecording(f"{path.name} is a symbolic link, which is not followed")
    try:
        return unfolded(read_bytes(path, limits.RECORDING_BYTES))
    except UsageError as error:
        raise UnreadableRecording(str(error)) from error


def _shared_path(run: Path, tag: str) -> Path:
    for folder in run.absolute().parents[1:3] if tag.isalnum() else ():
        path = folder / TEXTS_FOLDER / f"{tag}.txt"
        if path.is_file() and not path.parent.is_symlink():
            return path
    raise MissingText(f"its shared text {TEXTS_FOLDER}/{tag[:20]}.txt is missing")


def _shared(run: Path, tag: str) -> list[Any]:
    return _read_shared(path := _shared_path(run, tag), path.stat().st_mtime_ns)


def _catalog(path: Path) -> tuple[Offer, ...]:
    return _read_catalog(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=256)
def _read_shared(path: Path, modified: int) -> list[Any]:
    try:
        values = [value for _, value in _records(path)]
    except UnreadableRecording as error:
        raise MissingText(f"{TEXTS_FOLDER}/{path.name} cannot be read: {error}") from error
    if folded(values)[0] != path.stem:
        raise MissingText(f"{TEXTS_FOLDER}/{path.name} holds another text")
    return values


@lru_cache(maxsize=16)
def _read_catalog(path: Path, modified: int) -> tuple[Offer, ...]:
    return tuple(map(_adapter(Offer).validate_python, filter(None, _read_shared(path, modified))))


@cache
def _adapter(cls: type) -> TypeAdapter[Any]:
    return TypeAdapter(cls, config={"arbitrary_types_allowed": True})
