"""One run of a case, with its stamp and with what has changed since it was made."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from skillverdict.config.cases import Case
from skillverdict.evidence import by_text
from skillverdict.evidence.change import Change
from skillverdict.evidence.inputs import Inputs
from skillverdict.evidence.stamp import Stamp
from skillverdict.model.cause import Cause, EvidenceCause
from skillverdict.model.measures import RunUsage
from skillverdict.model.report import RunRecord
from skillverdict.model.run import Run
from skillverdict.model.scope import BOTH, CONDUCT, Scope
from skillverdict.model.trajectory import SAVED_SUFFIX, Usage
from skillverdict.safety.text import safe_line


class Missing(NamedTuple):
    """Why a run that should be there is not."""

    cause: Cause
    reason: str
    fix: str | None = None


class Trial(NamedTuple):
    record: RunRecord
    run: Run | Missing
    stamp: Stamp | None = None
    changes: tuple[Change, ...] = ()
    only_for_its_ban: bool = False
    """It broke a prohibition, and is evidence of nothing else."""

    def serving(self, scopes: tuple[Scope, ...]) -> "Trial":
        same = scopes == self.record.serves
        return self if same else self._replace(record=replace(self.record, serves=scopes))

    @property
    def is_in_our_form(self) -> bool:
        return self.record.source.endswith(SAVED_SUFFIX)

    @property
    def is_unreadable(self) -> bool:
        return isinstance(self.run, Missing) and self.run.cause == EvidenceCause.UNREADABLE

    @property
    def is_control(self) -> bool:
        """Of one that cannot be read, only the name says so."""
        if self.is_unreadable:
            return PurePosixPath(self.record.source).match(f"control-*{SAVED_SUFFIX}")
        return bool(self.record.without)


def trial(
    case: Case,
    label: str,
    run: Run | Missing,
    stamp: Stamp | None = None,
    inputs: Inputs | None = None,
) -> Trial:
    """Without `inputs`, only the skills' own text can show that it is stale."""
    if isinstance(run, Missing):
        return Trial(RunRecord(label, case.name, label, None, agent=case.agent), run)
    trajectory = run.trajectory
    changes = (
        tuple(_relevant(inputs, case, stamp, _changes(inputs, case, run, stamp))) if inputs else ()
    )
    usage = trajectory.usage
    if stamp and stamp.seconds and not (usage and usage.seconds):
        usage = (usage or Usage())._replace(seconds=stamp.seconds)
    record = RunRecord(
        id=label,
        case=case.name,
        agent=case.agent,
        source=trajectory.source,
        harness=trajectory.harness,
        session=trajectory.session and safe_line(trajectory.session),
        loaded=tuple(dict.fromkeys(load.skill for load in run.loaded())),
        gaps=tuple(safe_line(gap, 300) for gap in trajectory.gaps[:10]),
        described=any(offer.description for offer in trajectory.catalog or ()),
        stamped=stamp is not None,
        stale=tuple(s for s in BOTH if any(s in c.scopes for c in changes)) if changes else (),
        series=stamp.series if stamp else None,
        number=stamp.number if stamp else 1,
        probe=bool(stamp and stamp.stopped),
        without=stamp.without if stamp else None,
        usage=RunUsage(*usage) if usage else None,
    )
    return Trial(record, run._replace(left=stamp.left) if stamp else run, stamp, changes)


def _changes(inputs: Inputs, case: Case, run: Run, stamp: Stamp | None) -> Iterator[Change]:
    if stamp:
        from skillverdict.evidence import by_stamp

        yield from by_stamp.changes(inputs, case, run, stamp)
    if stamp and stamp.version > 1:
        return
    yield from by_text.changes(inputs, case, run, bool(stamp and stamp.prompt))
    if inputs.suite.base and not case.is_production:
        from skillverdict.evidence import by_base

        yield from by_base.changes(inputs, inputs.suite.base, case, run, stamp)


def _relevant(
    inputs: Inputs, case: Case, stamp: Stamp | None, changes: Iterator[Change]
) -> Iterator[Change]:
    # A judge of the choice has always taken other recordings with the catalog that they show.
    routes = inputs.suite.tests_routing(case) if stamp and stamp.series else case.routes
    off = stamp and stamp.without
    for change in changes:
        if off and change.skill == off:
            continue
        if "conduct" not in change.scopes and (off or not routes):
            continue
        # A conversation cannot be probed, nor can its turns' questions be answered apart.
        if case.turns:
            yield change._replace(scopes=BOTH)
        elif not (stamp and stamp.stopped and change.scopes == CONDUCT):
            yield change
