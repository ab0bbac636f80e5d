"""Which trials of the suite's own, known-good runs failed each check."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from skillverdict.calibration import noise
from skillverdict.checks import vets_evidence
from skillverdict.config.cases import Case
from skillverdict.config.suite import Suite
from skillverdict.gate.voting import is_final
from skillverdict.judges.registry import counted_skill
from skillverdict.model.grouping import grouped
from skillverdict.model.report import RunRecord
from skillverdict.model.result import Result
from skillverdict.model.scope import BOTH

DETERMINISTIC = "routing and steps"
Units = dict[tuple[str, str | None], dict[int, bool]]
"""For each case, with its skill if judged: whether each trial failed, counted from 0."""


class Failures(NamedTuple):
    """Of one agent."""

    by_check: dict[str, Units]
    """By `surface check`, or DETERMINISTIC."""
    too_flaky: set[str]
    forbidden: set[str]
    """Cases that broke a prohibition, which no number of passes outvotes."""

    def flakiest(self) -> list[str]:
        slips: Counter[str] = Counter()
        for units in self.by_check.values():
            for (case, _), trials in units.items():
                slips[case] += sum(trials.values())
        return [case for case, number in slips.most_common() if number]

    def lines(self) -> Iterator[str]:
        for why, cases in (
            ("fail too often to be noise", self.too_flaky),
            ("broke a prohibition, which is never outvoted", self.forbidden),
        ):
            if cases:
                yield f"  Left out, as they {why}: {', '.join(sorted(cases))}"


def failures(
    suite: Suite, cases: Sequence[Case], runs: Sequence[RunRecord], results: Sequence[Result]
) -> Failures:
    """`cases` are of one agent. Stale and undecided runs say nothing about noise."""
    chosen = {case.key: case for case in cases}
    results = [result for result in results if (result.case, result.agent) in chosen]
    stale = {(r.case, r.run) for r in results if vets_evidence(r.check) and r.outcome == "fail"}
    fresh = [r for r in runs if (r.case, r.agent) in chosen and (r.case, r.id) not in stale]
    places = dict(_places(fresh))
    by_check: dict[str, Units] = defaultdict(dict)
    forbidden = set()
    for result in results:
        place = places.get((result.case, result.run))
        if result.score is None or vets_evidence(result.check) or place is None:
            continue
        name = f"{result.surface} {result.check}" if result.surface else DETERMINISTIC
        skill = counted_skill(result) if result.surface else None
        failed = (
            result.score < suite.pass_at(result) if result.surface else result.outcome == "fail"
        )
        if failed and is_final(chosen[result.case, result.agent], result):
            forbidden.add(result.case)
        trials = by_check[name].setdefault((result.case, skill), {})
        trials[place] = trials.get(place, False) or failed
    # As in the gate, a trial that failed before any judge saw it counts against the judged checks.
    for units in (units for name, units in by_check.items() if name != DETERMINISTIC):
        for (case, _), trials in units.items():
            earlier = by_check.get(DETERMINISTIC, {}).get((case, None), {})
            trials.update((place, True) for place, failed in earlier.items() if failed)
    by_check = _without(by_check, forbidden)
    too_flaky = {
        case
        for units in by_check.values()
        for case, _ in noise.outliers({u: (sum(t.values()), len(t)) for u, t in units.items()})
    }
    return Failures(_without(by_check, too_flaky), too_flaky, forbidden)


def _places(runs: Sequence[RunRecord]) -> Iterator[tuple[tuple[str, str | None], int]]:
    """A probe shares its place with the run that answers for conduct: together they are a trial.

    Half a trial could fail only half the checks, and would make the agent look steadier.
    """
    for case, own in grouped(runs, lambda run: run.case).items():
        if {scope for run in own for scope in run.serves} == set(BOTH):
            seen: Counter[str | None] = Counter()
            for run in sorted(own, key=lambda run: run.number):
                yield (case, run.id), seen[run.series]
                seen[run.series] += 1


def _without(by_check: Mapping[str, Units], cases: set[str]) -> dict[str, Units]:
    kept = {
        name: {unit: trials for unit, trials in units.items() if unit[0] not in cases}
        for name, units in sorted(by_check.items())
    }
    return {name: units for name, units in kept.items() if units}
