"""A file -> its runs, with each skill under the name that the config knows it by."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from skillverdict import formats, loads
from skillverdict.config.cases import Pick
from skillverdict.config.suite import Suite
from skillverdict.evidence.stamp import Stamp, parse_stamp, read_stamp
from skillverdict.evidence.trial import Missing
from skillverdict.model.cause import EvidenceCause
from skillverdict.model.errors import UsageError
from skillverdict.model.run import Run
from skillverdict.model.trajectory import SAVED_SUFFIX, Trajectory
from skillverdict.safety.text import safe_line

# Keys of the index that no attribute has.
_SESSION, _PROMPT = "\0session", "\0prompt"


def needs_spans(suite: Suite) -> bool:
    return any(surface.needs_spans for surface in suite.settings.surfaces.values())


def interpret(suite: Suite, trajectory: Trajectory) -> Run:
    """The run, with each skill under the name that the config knows it by."""
    return loads.interpret(trajectory, suite.hints, suite.catalog)


class Recording:
    """The runs of one file, indexed so that thousands of cases can each pick theirs."""

    def __init__(self, source: str, runs: Sequence[Run], stamp: Stamp | None = None) -> None:
        self.stamp = stamp
        sessions = Counter(run.trajectory.session for run in runs)
        self.runs: dict[str, Run] = {}
        for number, run in enumerate(runs, 1):
            session = run.trajectory.session
            suffix = safe_line(session, 100) if session and sessions[session] == 1 else number
            label = f"{source}#{suffix}" if len(runs) > 1 else source
            self.runs[f"{label}#{number}" if label in self.runs else label] = run

    def pick(self, pick: Pick | None) -> dict[str, Run]:
        if pick is None:
            return self.runs
        choices = [self._index.get(pair, set()) for pair in pick.attributes.items()]
        if pick.session:
            choices.append(
                {x for each in pick.session for x in self._index.get((_SESSION, each), ())}
            )
        if pick.prompt:
            choices.append(self._index.get((_PROMPT, " ".join(pick.prompt.split())), set()))
        labels = set.intersection(*sorted(choices, key=len)) if choices else self.runs
        return {label: self.runs[label] for label in sorted(labels)}

    @cached_property
    def _index(self) -> dict[tuple[str, str | None], set[str]]:
        index: dict[tuple[str, str | None], set[str]] = {}
        for label, (trajectory, *_) in self.runs.items():
            request = " ".join((trajectory.request or "").split())
            for key in (
                (_SESSION, trajectory.session),
                (_PROMPT, request),
                *trajectory.attributes.items(),
            ):
                index.setdefault(key, set()).add(label)
        return index


def _instructions(suite: Suite, name: str) -> str | None:
    """Those of a removed skill are needed by no check."""
    if skill := suite.catalog.get(name):
        return skill.body
    return None if name in suite.settings.external_skills else ""


def read_recording(suite: Suite, path: Path) -> Recording | Missing:
    source = suite.checkout.relative(path)
    try:
        if path.suffix == SAVED_SUFFIX:
            from skillverdict.formats.saved import unpack

            trajectory, head = unpack(path, source, partial(_instructions, suite))
            return Recording(source, [interpret(suite, trajectory)], parse_stamp(head, "its stamp"))
        trajectories = formats.read(path, source, keep_spans=needs_spans(suite))
        runs = [interpret(suite, trajectory) for trajectory in trajectories]
        return Recording(source, runs, read_stamp(path))
    except UsageError as error:
        reason = f"{source} cannot be read: {safe_line(str(error), 400)}"
        fix = "Record it again, in a format that is supported."
        return Missing(EvidenceCause.UNREADABLE, reason, fix)
