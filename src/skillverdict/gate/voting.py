"""Tells noise from fault: which of a case's failed trials its passing ones outvote."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from skillverdict.checks import recording, vets_evidence
from skillverdict.checks.routing_rules import Forbid, rule_of
from skillverdict.config.cases import Case
from skillverdict.config.suite import Quorum, Suite
from skillverdict.gate.entry import Entry
from skillverdict.harnesses import PRESETS
from skillverdict.model.cause import EvidenceCause
from skillverdict.model.grouping import grouped
from skillverdict.model.obligation import Aspect, Obligation
from skillverdict.model.report import RunRecord
from skillverdict.model.result import Result
from skillverdict.safety.text import count


class Vote(NamedTuple):
    """Where one series stands, by the check that is doing worst."""

    runs: int
    failed: int
    red: bool
    required: int
    """How many of its runs must pass."""
    to_go: int
    """How many more runs it will take at the least; 0 once the verdict is known."""

    @property
    def passes_to_go(self) -> int:
        return self.to_go and self.required - (self.runs - self.failed)


def ballots(runs: Sequence[RunRecord]) -> dict[Hashable, list[RunRecord]]:
    """The runs that vote together: a series, or else all that one harness made."""
    # A message list does not name its harness, which is then guessed from the tools that it uses.
    named = {run.harness for run in runs if run.harness in PRESETS and not run.series}
    usual = next((run.harness for run in runs if run.harness and not run.series), None)
    return grouped(
        runs, lambda run: run.series or (h if (h := run.harness or usual) in named else None)
    )


def vote(
    suite: Suite, case: Case, runs: Sequence[RunRecord], entries: list[Entry]
) -> dict[str, Vote]:
    """Marks the failures that are outvoted, and adds an entry for each series that is open."""
    votes = {}
    by_run = grouped(entries, lambda entry: entry.result.run)
    for ballot in ballots(runs).values():
        own = [entry for run in ballot for entry in by_run[run.id]]
        # A stale recording is no noise, so freshness never gains from other trials.
        noisy = [entry for entry in own if not vets_evidence(entry.result.check)]
        if series := ballot[0].series:
            numbers = [run.number for run in ballot if run.harness is not None]
            made = len(numbers)
            votes[series] = standing = _of_series(suite, case, numbers, noisy)
            is_stale = any(entry.result.cause == EvidenceCause.STALE for entry in own)
            # Runs that are kept only for a prohibition answer nothing else, and wait for no more.
            answers = (e.result for e in own if not e.result.breaks_a_prohibition)
            is_open = standing.to_go and any(r.outcome != "not_applicable" for r in answers)
            if is_open and not is_stale and (made > 1 or not standing.failed or case.trials):
                entries.append(_hold_open(case, series, standing, noisy))
        else:
            _of_found_runs(suite, case, len(ballot), noisy)
    return votes


def _of_found_runs(suite: Suite, case: Case, found: int, entries: Sequence[Entry]) -> None:
    spare = found - suite.required_passes(case, found)
    for group, failing in _questions(entries) if spare else ():
        passing = {e.result.run for e in group if e.result.outcome == "pass"} - failing
        if passing and len(failing) <= spare:
            _outvote(case, group)


def _of_series(suite: Suite, case: Case, numbers: Sequence[int], entries: Sequence[Entry]) -> Vote:
    rule, made = suite.series_rule(case), len(numbers)
    # Two branches that each went on with the series earn it no more failures than one.
    length = max(rule.total, len(set(numbers)))
    spare = length - rule.of(length)
    worst, red = 0, False
    for group, failing in _questions(entries):
        if len(failing) <= spare and made - len(failing) >= rule.required:
            _outvote(case, group)
        surface = group[0].result.surface
        if not surface or suite.settings.surfaces[surface].blocking:
            worst = max(worst, len(failing))
            red |= any(e.blocking_failure and is_final(case, e.result) for e in group)
    return _standing(rule, made, worst, spare, red or worst > spare)


def _standing(rule: Quorum, made: int, failed: int, spare: int, red: bool) -> Vote:
    required = rule.required if failed else rule.runs_if_all_pass
    to_go = min(required - (made - failed), spare + 1 - failed)
    return Vote(made, failed, red, required, 0 if red else max(0, to_go))


def _questions(entries: Sequence[Entry]) -> Iterator[tuple[list[Entry], set[str | None]]]:
    """Each with the runs that fail it.

    A trial must pass the deterministic checks together, and each judged check is counted by itself.
    A trial that failed one of the former reached no judge, and so counts against the latter too.
    """
    unjudged = {e.result.run for e in entries if e.blocking_failure and not e.result.surface}
    for group in grouped(entries, _question).values():
        yield group, unjudged | {entry.result.run for entry in group if entry.blocking_failure}


def _question(entry: Entry) -> Hashable:
    return entry.result.surface and entry.result.key.of_obligation().across_trials()


def _outvote(case: Case, group: Sequence[Entry]) -> None:
    for entry in group:
        if entry.blocking_failure and not is_final(case, entry.result):
            entry.standing, entry.counts_as = "tolerated", "pass"


def is_final(case: Case, failure: Result) -> bool:
    """To do a forbidden thing once in ten runs is a fault, unless the author set `min_pass`."""
    if failure.breaks_a_prohibition:
        return not case.min_pass or case.is_a_trigger
    return not case.min_pass and isinstance(rule_of(case, failure), Forbid)


def _hold_open(case: Case, series: str, standing: Vote, entries: Sequence[Entry]) -> Entry:
    """Its failures may yet be outvoted, so it is undecided and not red."""
    for entry in entries:
        if entry.blocking_failure:
            entry.standing, entry.counts_as = "tolerated", "undecided"
    skill, rule = next(iter(case.wanted), None), Aspect(f"series {series}")
    owed = Obligation(case.name, None, recording.NAME, skill, None, rule, case.agent)
    passed = standing.runs - standing.failed
    reason = f"{passed} of {count(standing.runs, 'run')} passed, and {standing.required} must"
    result = owed.undecided(EvidenceCause.TOO_FEW_TRIALS, reason, fix="Record the missing trials.")
    return Entry(result, (case.name, None), "blocks")
