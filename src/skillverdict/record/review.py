"""What the gate makes of one case's kept runs, which is all that decides what is recorded next."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from skillverdict.checks import faults_the_agent
from skillverdict.config.cases import Case
from skillverdict.evidence.series import Series, series_of
from skillverdict.evidence.trial import Trial
from skillverdict.gate.completeness import complete
from skillverdict.gate.obligations import scope_of
from skillverdict.gate.standing import weigh
from skillverdict.gate.voting import Vote
from skillverdict.model.cause import EvidenceCause
from skillverdict.model.judge import NoAnswer
from skillverdict.model.report import RunRecord
from skillverdict.model.result import Result
from skillverdict.model.scope import BOTH, Scope
from skillverdict.pipeline.case_runs import TrialReader
from skillverdict.pipeline.evaluation import Evaluation
from skillverdict.pipeline.fixes import is_due
from skillverdict.pipeline.options import Services


def awaits_a_judge(result: Result) -> bool:
    return bool(result.surface) and result.cause in tuple(NoAnswer)


class Review(NamedTuple):
    series: list[Series]
    """All that are kept, with what each is still evidence for."""
    runs: dict[str | None, RunRecord]
    """Those that were checked, by id."""
    results: list[Result]
    votes: dict[str, Vote]

    @property
    def due(self) -> list[Result]:
        """The results that call for a new series. A new test does not reopen a red one."""
        red = {t.record.id for series in self.series if self.is_red(series) for t in series.trials}
        due = filter(is_due, self.results)
        return [r for r in due if not (r.cause == EvidenceCause.NOT_KEPT and r.run in red)]

    def is_red(self, series: Series) -> bool:
        return self.counts(series) and series.id in self.votes and self.votes[series.id].red

    def counts(self, series: Series) -> bool:
        """Whether it is still evidence, if only of a broken prohibition."""
        return bool(series.serves) or any(f.breaks_a_prohibition for f in self.failures_of(series))

    def replaced_already(self) -> list[Trial]:
        """A cache that is restored over another can bring spoilt runs back."""
        series = self.series
        if len(series) < 2 or not any(s.serves == BOTH and not self.is_spoilt(s) for s in series):
            return []
        return [each for old in series if self.is_spoilt(old) for each in old.trials]

    def is_spoilt(self, series: Series) -> bool:
        """Its hashes fit, and yet it received other text, or lacks what a new test needs."""
        stale = {each.record.id: each.record.stale for each in series.trials}
        return any(
            not stale[r.run]
            or (r.cause == EvidenceCause.NOT_KEPT and scope_of(r.check) not in stale[r.run])
            for r in self.due
            if r.run in stale
        )

    def results_of(self, series: Series) -> list[Result]:
        ids = {each.record.id for each in series.trials}
        return [result for result in self.results if result.run in ids]

    def failures_of(self, series: Series) -> list[Result]:
        """Not those that a later edit may have mended."""
        failed = filter(faults_the_agent, self.results_of(series))
        return [each for each in failed if scope_of(each.check) not in self.runs[each.run].stale]

    def checks_failed_by(self, run: RunRecord) -> tuple[str, ...]:
        failed = (r.check for r in self.results if r.run == run.id and r.outcome == "fail")
        return tuple(dict.fromkeys(failed))

    def has(self, cause: EvidenceCause) -> bool:
        return any(result.cause == cause for result in self.results)


class Reviewer:
    """Reviews one case again after each run, and checks no run twice."""

    def __init__(self, reader: TrialReader, case: Case, services: Services | None) -> None:
        self._reader = reader
        self._suite = reader.suite
        self._case = case
        self._services = services
        self._results: dict[tuple[str, str | None, tuple[Scope, ...]], list[Result]] = {}

    def review(self, kept: list[Trial]) -> Review:
        case, alone = self._case, replace(self._suite, cases=(self._case,))
        trials = self._reader.counting(case, kept)
        found = [result for each in trials for result in self._checked(each)]
        runs, results = complete(alone, [each.record for each in trials], found)
        weighed = weigh(alone, runs, results, lambda _: False, datetime.now(UTC).date())
        own = [each for each in kept if not each.is_control]
        by_id: dict[str | None, RunRecord] = {run.id: run for run in runs}
        return Review(series_of(case, own), by_id, results, weighed.votes.get(case.name, {}))

    def _checked(self, trial: Trial) -> list[Result]:
        record = trial.record
        if (key := (record.id, record.series, record.serves)) not in self._results:
            evaluation = Evaluation(self._suite, self._case, trial)
            # A judge's answers are stored, so `check` does not pay for them again.
            if self._services and record.series:
                for owed in evaluation.for_judges:
                    judge = self._services.judges[owed.surface or ""]
                    evaluation.results.append(evaluation.ask(judge, owed))
            self._results[key] = evaluation.results
        return self._results[key]
