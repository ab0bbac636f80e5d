"""Of all the runs that are kept for a case, the ones that count now, and for what.

`record` makes runs in series. After a new description, a series of probes answers for routing
while an older series of whole runs still answers for conduct.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skillverdict.config.cases import Case
from skillverdict.evidence.trial import Missing, Trial, trial
from skillverdict.model.cause import EvidenceCause
from skillverdict.model.grouping import grouped
from skillverdict.model.scope import BOTH, CONDUCT, ROUTING, Scope


class Series(NamedTuple):
    id: str
    trials: list[Trial]
    """By number."""
    serves: tuple[Scope, ...]
    """What it is still evidence for."""
    suffices: bool = True
    """False if later probes call for a new whole run all the same."""

    @property
    def numbers(self) -> list[int]:
        return sorted({each.stamp.number for each in self.trials if each.stamp})

    @property
    def made(self) -> str:
        return max(each.stamp.made for each in self.trials if each.stamp)


def series_of(case: Case, trials: Sequence[Trial]) -> list[Series]:
    """The oldest first. A copy counts once, but two branches may each have made a run 2."""
    found = []
    for id, own in grouped(trials, lambda each: each.record.series).items():
        if id:
            distinct = {(t.stamp.number, t.stamp.made): t for t in reversed(own) if t.stamp}
            kept = [each for _, each in sorted(distinct.items())]
            found.append(Series(id, kept, _scopes(kept)))
    routing = (t for each in found if "routing" in each.serves for t in each.trials)
    chosen = {skill for each in routing if _is_allowed(case, each) for skill in each.record.loaded}
    doubted_until = max((each.made for each in found if _casts_doubt(each)), default="")
    checked = (_for_conduct(case, each, chosen, doubted_until) for each in found)
    return sorted(checked, key=lambda each: each.made)


def _scopes(trials: Sequence[Trial]) -> tuple[Scope, ...]:
    """Its runs voted together, so what is stale in one is stale in all."""
    stale = {scope for each in trials for scope in each.record.stale}
    if _has_probes(trials):
        stale.add("conduct")
    return tuple(scope for scope in BOTH if scope not in stale)


def _casts_doubt(series: Series) -> bool:
    """Stale probes, of which one was kept whole for what it did under today's instructions."""
    whole = (each.record for each in series.trials if not each.record.probe)
    return (
        not series.serves and _has_probes(series.trials) and any(r.stale == ROUTING for r in whole)
    )


def _for_conduct(case: Case, series: Series, chosen: set[str], doubted_until: str) -> Series:
    """Runs that never loaded a skill which the agent now chooses say nothing of its steps."""
    if series.serves != CONDUCT:
        return series
    on_task = [each for each in series.trials if is_on_task(case, each)]
    loaded = {skill for each in on_task for skill in each.record.loaded}
    alternatives = chosen.intersection(case.expect_any)
    if not on_task or (alternatives and alternatives.isdisjoint(loaded)):
        return series._replace(serves=())
    return series._replace(suffices=chosen <= loaded and series.made >= doubted_until)


def _is_allowed(case: Case, each: Trial) -> bool:
    loaded = set(each.record.loaded)
    strays = loaded.intersection(case.forbid) or (case.only and loaded.difference(case.wanted))
    return is_on_task(case, each) and not strays


def is_on_task(case: Case, each: Trial) -> bool:
    """Whether it loaded what the case wants."""
    loaded = set(each.record.loaded)
    return (
        loaded.issuperset(case.required)
        and not (case.expect_any and loaded.isdisjoint(case.expect_any))
        and not (case.wants_no_skill and loaded)
    )


def current(case: Case, trials: Sequence[Trial], counts_holes: bool) -> list[Trial]:
    """The trials to check. Stale ones are among them only where nothing has replaced them."""
    loose = [each for each in trials if not each.record.series]
    if len(loose) == len(trials):
        return loose
    series = series_of(case, trials)
    shown = {each.id: each.serves for each in series}
    missing = []
    for scope in uncovered(series):
        stale = [each for each in series if any(scope in t.record.stale for t in each.trials)]
        if stale := [s for s in stale if scope == "routing" or not _has_probes(s.trials)]:
            shown[stale[-1].id] = tuple(s for s in BOTH if s in (scope, *shown[stale[-1].id]))
        else:
            missing.append(_no_whole_run(case))
    checked = [t for each in series for t in serving(case, each, shown[each.id])]
    holes = [_hole(case, s) for s in series if s.serves and counts_holes and has_hole(s)]
    return [*loose, *checked, *missing, *holes]


def uncovered(series: Sequence[Series]) -> list[Scope]:
    covered = {scope for each in series if each.suffices for scope in each.serves}
    return [scope for scope in BOTH if scope not in covered]


def serving(case: Case, series: Series, scopes: tuple[Scope, ...]) -> list[Trial]:
    def served(each: Trial) -> tuple[Scope, ...]:
        if each.record.probe:
            return ROUTING
        # Among probes, such a run was kept whole for what it did wrong.
        return BOTH if series.serves == ROUTING and not each.record.stale else scopes

    if not scopes:
        return []
    only_conduct = scopes == series.serves == CONDUCT
    trials = (each for each in series.trials if not only_conduct or is_on_task(case, each))
    return [each.serving(served(each)) for each in trials]


def has_hole(series: Series) -> bool:
    return series.numbers[-1] > len(series.numbers)


def _has_probes(trials: Sequence[Trial]) -> bool:
    return any(each.record.probe for each in trials)


def _no_whole_run(case: Case) -> Trial:
    reason = "no whole run shows what the agent does once it has chosen its skill"
    missing = trial(case, "a whole run", Missing(EvidenceCause.NO_RECORDING, reason))
    return missing.serving(CONDUCT)


def _hole(case: Case, series: Series) -> Trial:
    number = min(set(range(1, len(series.numbers) + 2)) - set(series.numbers))
    reason = f"run {number} of a series of {series.numbers[-1]} is missing or cannot be read"
    fix = "Restore it, as a failed run is never dropped. Or delete all of the case's runs."
    missing = Missing(EvidenceCause.RUN_TAKEN_OUT, reason, fix)
    gone = trial(case, f"run {number} of series {series.id}", missing)
    return gone._replace(record=replace(gone.record, series=series.id, serves=series.serves))
