"""Fits the rule by which `record` repeats a failed case to one agent's noise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod
from statistics import median_low
from typing import NamedTuple

from skillverdict.calibration import noise
from skillverdict.calibration.failures import Failures, Units, failures
from skillverdict.calibration.series_rules import RULES, chance_of_red, mean_runs
from skillverdict.config.calibration import CalibratedSeries
from skillverdict.config.cases import Case
from skillverdict.config.suite import SEQUENTIAL, Quorum, Suite
from skillverdict.gate.statistics import at_most
from skillverdict.model.report import RunRecord
from skillverdict.model.result import Result
from skillverdict.render.plain import listing
from skillverdict.safety.text import count

_BY_CHANCE = 0.01


class Slips(NamedTuple):
    """How often one check fails a good run."""

    failed: int
    firsts: int
    """Only first runs are a fair sample, since the others exist because one failed."""
    failed_again: int
    repeats: int
    questions: int
    """How many times the whole suite asks it, cases without a fresh run included."""

    @property
    def rate(self) -> float:
        return self.failed / self.firsts

    def again(self, rate: float) -> float:
        """Where the failures gather in a few cases, a repeat fails more often than a first run."""
        usual = (self.failed + 1) / (self.firsts + 2)
        gathers = 1 - at_most(self.failed_again - 1, self.repeats, usual) < _BY_CHANCE
        return max(rate, self.failed_again / self.repeats) if gathers else rate

    def red(self, rule: Quorum, rate: float) -> float:
        return 1 - (1 - chance_of_red(rule, rate, self.again(rate))) ** self.questions

    def false_red(self, rule: Quorum) -> float:
        likely = noise.likely_rates(self.failed, self.firsts)
        return sum(weight * self.red(rule, rate) for rate, weight in likely)


class Fit(NamedTuple):
    agent: str | None
    slips: dict[str, Slips]
    failures: Failures
    typical: int
    """How many cases a typical skill has."""
    bound: float
    until_now: Quorum = SEQUENTIAL

    @property
    def rule(self) -> Quorum | None:
        """The cheapest within the bound. Doubt alone is no reason to forgive more than usual."""
        fitting = (rule for rule in RULES if self.false_red(rule) <= self.bound)
        rule = next(fitting, None) if self.slips else None
        is_laxer = rule and rule.total > SEQUENTIAL.total
        return None if is_laxer and self._default_may_do else rule

    @property
    def _default_may_do(self) -> bool:
        return 1 - prod(1 - x.red(SEQUENTIAL, x.rate) for x in self.slips.values()) <= self.bound

    def false_red(self, rule: Quorum) -> float:
        return 1 - prod(1 - each.false_red(rule) for each in self.slips.values())

    def runs_a_case(self, rule: Quorum) -> float:
        return max(mean_runs(rule, x.rate, x.again(x.rate)) for x in self.slips.values())

    def catches(self, rule: Quorum, pass_rate: float) -> float:
        return 1 - (1 - chance_of_red(rule, 1 - pass_rate, 1 - pass_rate)) ** self.typical

    def stored(self) -> CalibratedSeries | None:
        if not (rule := self.rule):
            return None
        worst = max(self.slips.values(), key=lambda each: each.rate)
        basis = {
            "first_runs": worst.firsts,
            "failed": worst.failed,
            "false_red": round(self.false_red(rule), 4),
            "runs_a_case": round(self.runs_a_case(rule), 2),
            "catches_a_halved_skill": round(self.catches(rule, 0.5), 4),
        }
        return CalibratedSeries(
            agent=self.agent, red_at=rule.red_at, within=rule.total, basis=basis
        )

    def lines(self) -> Iterator[str]:
        rule, whose = self.rule, f" on {self.agent}" if self.agent else ""
        yield f"series{whose}: {rule.in_words if rule else 'not calibrated'}"
        for name, each in self.slips.items():
            line = f"  {name}: failed {each.failed:,} of {count(each.firsts, 'first run')}"
            again = f", and {each.failed_again:,} of {count(each.repeats, 'repeat')}"
            yield line + again * bool(each.repeats)
        if rule:
            yield f"  It takes {self.runs_a_case(rule):.2f} runs a case."
            yield f"  The chance of a falsely red suite is {self.false_red(rule):.2%}."
            yield (
                f"  A skill with {count(self.typical, 'case')} is caught "
                f"{self.catches(rule, 0.5):.1%} of the time if its success falls to 50%, "
                f"and {self.catches(rule, 0.75):.1%} at 75%."
            )
            if rule.required > self.until_now.required and (flaky := self.failures.flakiest()):
                yield (
                    f"  {count(len(flaky), 'case')} that slipped will take up to "
                    f"{rule.required - self.until_now.required} more runs each: `record --stale`."
                )
        elif not self.slips:
            yield "  No case has a fresh, decided run. Record them first."
        elif self._default_may_do:
            yield "  The runs are too few to show that the default needs changing. Add cases."
        else:
            most = RULES[-1].total
            yield f"  No rule of up to {most} runs keeps false reds under {self.bound:.1%}."
            yield f"  Fix the flakiest cases: {listing(self.failures.flakiest())}."
        yield from self.failures.lines()


def fit(
    suite: Suite,
    cases: Sequence[Case],
    runs: Sequence[RunRecord],
    results: Sequence[Result],
    bound: float,
) -> Fit:
    """`cases` are of one agent. `record` repeats nothing for an advisory surface."""
    surfaces = suite.settings.surfaces
    blocking = [r for r in results if not r.surface or surfaces[r.surface].blocking]
    found = failures(suite, cases, runs, blocking)
    measured = {case for units in found.by_check.values() for case, _ in units}
    unseen = len(cases) - len(measured | found.too_flaky | found.forbidden)
    slips = {name: _slips(units, unseen) for name, units in found.by_check.items()}
    sizes = Counter(skill for case in cases for skill in case.wanted).values()
    return Fit(
        cases[0].agent,
        {name: each for name, each in slips.items() if each.firsts},
        found,
        median_low(sizes or [1]),
        bound,
        suite.series_rule(cases[0]),
    )


def _slips(units: Units, unseen: int) -> Slips:
    firsts = [trials[0] for trials in units.values() if 0 in trials]
    repeats = [failed for t in units.values() if t.get(0) for place, failed in t.items() if place]
    return Slips(sum(firsts), len(firsts), sum(repeats), len(repeats), len(units) + unseen)
