"""One trial's results: the deterministic checks at once, then the judges."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from skillverdict.checks import registry
from skillverdict.checks.check import Check, Context
from skillverdict.checks.steps import StepRules
from skillverdict.checks.turns import with_missing_turns
from skillverdict.config.cases import Case
from skillverdict.config.suite import Suite
from skillverdict.evidence.trial import Missing, Trial
from skillverdict.gate.obligations import obligations
from skillverdict.gate.voting import is_final
from skillverdict.judges.registry import judged_check
from skillverdict.judges.timeline import Timeline
from skillverdict.model.cause import EvidenceCause
from skillverdict.model.judge import JudgeCause, JudgeError
from skillverdict.model.obligation import Obligation
from skillverdict.model.report import RunRecord
from skillverdict.model.result import RECORD_WHOLE_RUN, Result
from skillverdict.model.run import Run
from skillverdict.model.trajectory import UNFINISHED
from skillverdict.pipeline.timeline_excerpt import timeline_excerpt
from skillverdict.safety.text import safe_line

if TYPE_CHECKING:
    from skillverdict.judges.judged_run import Judge, JudgedRun


class Evaluation:
    def __init__(self, suite: Suite, case: Case, trial: Trial) -> None:
        self.suite = suite
        self.case = case
        self.trial = trial
        self.results: list[Result] = []
        self.for_judges: list[Obligation] = []
        owed = list(obligations(suite, case, trial.record))
        if isinstance(trial.run, Missing):
            cause, reason, fix = trial.run
            self.results = [each.undecided(cause, reason, fix=fix) for each in owed]
        else:
            self.run: Run = with_missing_turns(trial.run, case)
            self._check(owed)

    def _check(self, owed: list[Obligation]) -> None:
        context = Context(self.suite, self.case, self.run, self.trial)
        checks = {name: check(context) for name, check in registry().items()}
        self.rules = next(check for check in checks.values() if isinstance(check, StepRules))
        self.results = [self._decide(checks[o.check], o) for o in owed if o.surface is None]
        for each in owed:
            if not each.surface:
                continue
            if settled := self._without_a_judge(each, each.surface):
                self.results.append(settled)
            else:
                self.for_judges.append(each)

    def _decide(self, check: Check, owed: Obligation) -> Result:
        result = self._if_stopped(check.decide(owed))
        if self.trial.only_for_its_ban and not result.breaks_a_prohibition:
            return owed.not_applicable("the run is kept only for the prohibition that it broke")
        return result

    def _if_stopped(self, result: Result) -> Result:
        """`record` stopped it for what its case asked then. What it asks now may need more."""
        if result.cause != EvidenceCause.GAP:
            return result
        record = self.trial.record
        if not (record.probe or (record.series and UNFINISHED in self.run.trajectory.gaps)):
            return result
        reason = f"the run was stopped before it could show `{result.item or result.check}`"
        return replace(result, cause=EvidenceCause.NOT_KEPT, reason=reason)

    @property
    def _lost_its_spans(self) -> bool:
        stamp = self.trial.stamp
        were_kept = self.run.trajectory.spans or (stamp and stamp.with_spans)
        return self.trial.is_in_our_form and not were_kept

    def _without_a_judge(self, owed: Obligation, surface: str) -> Result | None:
        own = [result for result in self.results if result.surface is None]
        if failed := next((result for result in own if result.outcome == "fail"), None):
            return owed.not_applicable(f"the run already failed {failed.check}")
        check = judged_check(owed.check)
        if settled := check.settled_by_the_case(owed, self.case):
            return settled
        if stored := self.suite.calibrated_for_another(surface):
            return owed.undecided(
                JudgeCause.NOT_CALIBRATED,
                f"{surface} was calibrated for {stored.judge} {stored.model or ''}".rstrip(),
                fix="Thresholds belong to one judge. Run `skillverdict calibrate` for the new one.",
            )
        if self.suite.settings.surfaces[surface].needs_spans and self._lost_its_spans:
            reason = f"it was saved without the spans that {surface} needs"
            return owed.undecided(EvidenceCause.NOT_KEPT, reason, fix="Record the case again.")
        if owed.rule or owed.skill is None:
            return None
        if not self.run.loaded(owed.skill):
            return owed.undecided(
                EvidenceCause.GAP,
                f"the recording cannot show whether {owed.skill} loaded",
                fix=RECORD_WHOLE_RUN,
            )
        doubts = (
            (EvidenceCause.UNKNOWN_VERSION, EvidenceCause.OUTDATED_CHECKLIST)
            if check.rests_on_instructions
            else ()
        )
        doubt = next((r for r in own if r.skill == owed.skill and r.cause in doubts), None)
        return (
            owed.undecided(EvidenceCause(doubt.cause or ""), doubt.reason, fix=doubt.fix)
            if doubt
            else None
        )

    def ask(self, judge: "Judge", owed: Obligation) -> Result:
        try:
            return self._if_stopped(judge.judge(owed, self.judged_run))
        except JudgeError as error:
            return owed.undecided(error.cause, safe_line(error.reason, 400), fix=error.fix)

    @cached_property
    def judged_run(self) -> "JudgedRun":
        from skillverdict.judges.judged_run import JudgedRun

        stale = {
            r.skill
            for r in self.results
            if r.skill and r.cause == EvidenceCause.STALE and r.evidence
        }
        return JudgedRun(self.suite, self.case, self.run, self.rules.findings, frozenset(stale))

    @property
    def final_failures(self) -> list[Result]:
        """Those that no other run can outvote."""
        return [r for r in self.results if r.outcome == "fail" and is_final(self.case, r)]

    @property
    def is_troubled(self) -> bool:
        return any(result.outcome in ("fail", "undecided") for result in self.results)

    def record(self, with_timeline: bool) -> RunRecord:
        """With the timeline, if somebody will want to see what went wrong."""
        if not (with_timeline or self.is_troubled) or isinstance(self.trial.run, Missing):
            return self.trial.record
        timeline = timeline_excerpt(Timeline(self.run, self.case.prompt), self.results)
        return replace(self.trial.record, timeline=timeline)
