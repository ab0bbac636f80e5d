"""One case's recording: which run it needs next, and which runs a new one replaces."""

import secrets
from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname

from skillverdict.config.cases import Case
from skillverdict.evidence import places
from skillverdict.evidence.series import Series, has_hole, is_on_task, uncovered
from skillverdict.evidence.trial import Missing, Trial
from skillverdict.model.cause import EvidenceCause
from skillverdict.model.scope import BOTH, ROUTING
from skillverdict.pipeline.case_runs import TrialReader
from skillverdict.pipeline.controls import controls
from skillverdict.pipeline.fixes import needs_only_probes
from skillverdict.pipeline.options import Services
from skillverdict.record import store
from skillverdict.record.launching.process import RunFailed
from skillverdict.record.needs import Kind, Need, Wishes
from skillverdict.record.review import Reviewer, awaits_a_judge
from skillverdict.safety.text import safe_line

_MOST_RUNS_A_SERIES = 3
"""Times the rule's total. Runs that load the wrong skill do not advance a vote on its steps."""


class Job:
    """Not thread-safe."""

    def __init__(
        self,
        reader: TrialReader,
        case: Case,
        kept: list[Trial],
        services: Services | None,
        wishes: Wishes,
    ) -> None:
        self.suite = reader.suite
        self.case = case
        self.kept = kept
        self.notes: list[str] = []
        self._reader = reader
        self._reviewer = Reviewer(reader, case, services)
        self._wishes = wishes
        self._begun: dict[Kind, str] = {}
        self._controlled: set[str | None] = set()
        self.review = self._reviewer.review(self.kept)

    @property
    def is_red(self) -> bool:
        return any(map(self.review.is_red, self.review.series))

    @property
    def last_made(self) -> str:
        return max((series.made for series in self.review.series), default="")

    @property
    def waits_for_a_judge(self) -> bool:
        """Whether it is not run again, although that was asked for."""
        return self._is_wanted_again() and not self.is_red and self._may_be_red()

    def need(self) -> Need | None:
        return next(self.needs(), None)

    def needs(self) -> Iterator[Need]:
        """In the order that they are met."""
        rule = self.suite.series_rule(self.case)
        first = 1 if rule.one_pass_decides else min(rule.required, rule.red_at)
        if (opening := self._new_series()) and opening[0] not in self._begun:
            kind, why = opening
            # A first probe that is kept whole replaces the older runs, and so must the rest be.
            at_once = 1 if kind == "probe" else first
            yield Need(kind, secrets.token_hex(4), at_once, rule.runs_if_all_pass, why)
        else:
            yield from self._repeats()
        yield from self._controls() if self._wishes.control else ()

    def _new_series(self) -> tuple[Kind, str] | None:
        review = self.review
        replaced = {each.record.id for each in self.review.replaced_already()}
        if due := [result for result in review.due if result.run not in replaced]:
            probes = needs_only_probes(due, review.runs)
            keeps_conduct = "conduct" not in uncovered(review.series)
            return "probe" if probes and keeps_conduct else "run", due[0].reason
        if review.has(EvidenceCause.RUN_TAKEN_OUT):
            return None
        if review.has(EvidenceCause.UNREADABLE) and not any(self._repeats()):
            return "run", "its recording cannot be read"
        if self._is_wanted_again() and not (
            self.is_red or self._may_be_red() or any(self._repeats())
        ):
            return "run", "it was asked for, without --stale"
        return None

    def _is_wanted_again(self) -> bool:
        return not self._begun and self.last_made < self._wishes.again_before

    def _may_be_red(self) -> bool:
        return any(map(self._may_have_failed, self.review.series))

    def _may_have_failed(self, series: Series) -> bool:
        """For all that we know without a judge's answer. A new run would be a second chance."""
        results = self.review.results_of(series)
        is_unjudged = self._wishes.without_judges or any(map(awaits_a_judge, results))
        # The files that a case names have always been replaced, judge or none.
        is_named = not series.trials[0].is_in_our_form
        is_plain = len(series.trials) == self.suite.series_rule(self.case).runs_if_all_pass
        choices = (self.case.names_the_choice(each.record.loaded) for each in series.trials)
        is_choice_judged = self.suite.judges_expected or not all(choices)
        is_for_a_judge = "conduct" in series.serves or (bool(series.serves) and is_choice_judged)
        return is_for_a_judge and is_unjudged and not (is_named and is_plain)

    def _repeats(self) -> Iterator[Need]:
        total = self.suite.series_rule(self.case).total
        is_damaged = self.review.has(EvidenceCause.RUN_TAKEN_OUT)
        for series in reversed(self.review.series):
            vote = self.review.votes.get(series.id)
            if not (series.serves and vote) or len(series.trials) >= total * _MOST_RUNS_A_SERIES:
                continue
            if vote.red or (is_damaged and has_hole(series)) or self.review.is_spoilt(series):
                continue
            kind: Kind = "probe" if self._only_routes(series) else "run"
            if series.id in self._wishes.whole_series and (rest := total - vote.runs) > 0:
                yield Need(kind, series.id, rest, rest, "its whole series was asked for")
            elif vote.to_go:
                why = (
                    f"{vote.failed} of {vote.runs} failed" if vote.failed else "trials are missing"
                )
                yield Need(kind, series.id, vote.to_go, vote.passes_to_go, why)

    def _only_routes(self, series: Series) -> bool:
        """Whether another series shows conduct, and this one's runs fail on nothing but routing."""
        others = [each for each in self.review.series if each is not series]
        working = {each.record.id for each in series.trials if is_on_task(self.case, each)}
        at_fault = any(failure.run in working for failure in self.review.failures_of(series))
        is_whole = series.serves == BOTH and (at_fault or self._begun.get("run") == series.id)
        return "routing" in series.serves and "conduct" not in uncovered(others) and not is_whole

    def _controls(self) -> Iterator[Need]:
        for control in controls(self.suite, self.case, self.kept):
            if control.run is None and control.skill not in self._controlled:
                why = "there is no fresh control"
                yield Need("control", secrets.token_hex(4), 1, 1, why, control.skill)

    def next_number(self, need: Need) -> int:
        own = (each.stamp for each in self.kept if each.record.series == need.series)
        return max((stamp.number for stamp in own if stamp), default=0) + 1

    def make_room(self, need: Need, new: Trial) -> None:
        """Removes what a series' first run replaces. Failed runs stay while they are fresh."""
        if not self.review.has(EvidenceCause.RUN_TAKEN_OUT):
            self._retire(
                [t for t in self.kept if t.is_unreadable and t.is_control == new.is_control]
            )
        if need.without:
            self._controlled.add(need.without)
            self._retire([each for each in self.kept if each.record.without == need.without])
        elif self.next_number(need) == 1:
            self._begun[need.kind] = need.series
            is_whole = not new.record.probe and (need.kind == "run" or is_on_task(self.case, new))
            for old in self.review.series:
                is_replaced = set(old.serves) <= set(BOTH if is_whole else ROUTING)
                has_failed = self.review.counts(old) and (
                    self.review.failures_of(old) or self._may_have_failed(old)
                )
                if (is_replaced and not has_failed) or (is_whole and self.review.is_spoilt(old)):
                    self._retire([each for each in self.kept if each.record.series == old.id])
            if is_whole:
                older = (t for t in self.kept if not (t.record.series or t.is_control))
                self._retire([t for t in older if not self._outlasts_a_description(t)])

    def _outlasts_a_description(self, older: Trial) -> bool:
        return older.record.stale == ROUTING and self._reader.breaks_a_ban(self.case, older)

    def unreadable(self) -> dict[str, str]:
        return self._reader.unreadable(self.kept)

    def series_under_an_old_name(self) -> tuple[str, ...]:
        home = self.suite.checkout.relative(places.case_folder(self.suite.path, self.case))
        saved = (t.record for t in self.kept if t.is_in_our_form)
        return tuple({r.series: None for r in saved if r.series and dirname(r.source) != home})

    def add(self, path: Path) -> None:
        (saved,) = self._reader.read(self.case, path)
        # Otherwise the series would never grow, and runs would be bought for ever.
        if isinstance(saved.run, Missing):
            raise RunFailed(saved.run.reason)
        self.kept.append(saved)
        self.review = self._reviewer.review(self.kept)

    def failed(self, need: Need, reason: str) -> None:
        """Runs that look fresh must not stand for the one that was asked for and did not come."""
        if need.kind == "run" and not self.review.due and self.next_number(need) == 1:
            store.note_failure(self.suite, self.case, reason)

    def finish(self) -> None:
        """Removes what nothing needs any more, and says what only the user can mend."""
        review = self.review
        if not uncovered(review.series):
            unused = {series.id for series in review.series if not review.counts(series)}
            self._retire([each for each in self.kept if each.record.series in unused])
        self._retire(self.review.replaced_already())
        name = self.case.name
        if review.has(EvidenceCause.RUN_TAKEN_OUT):
            self.notes.append(f"{name}: a run of its series is missing. Restore it, or delete all.")
        elif review.due and self._begun and not self.is_red:
            why = safe_line(review.due[0].reason, 300)
            self.notes.append(f"{name}: the new run does not settle it, nor will another: {why}.")
        elif self.is_red and (
            self._is_wanted_again() or (not self._begun and review.has(EvidenceCause.NOT_KEPT))
        ):
            self.notes.append(f"{name} is red, and stays so until something that it uses changes.")
        for each in self.kept if self._begun else ():
            if not (each.record.series or each.is_control or self._outlasts_a_description(each)):
                flaw = "cannot be read" if each.is_unreadable else "is stale"
                counts = "still counts as a trial" if each.record.id in review.runs else flaw
                self.notes.append(
                    f"{each.record.id} {counts}. `record` did not write it, so it stays."
                )

    def _retire(self, trials: list[Trial]) -> None:
        gone = set()
        for each in trials:
            if isinstance(each.run, Missing) and each.run.cause == EvidenceCause.RECORDING_FAILED:
                store.note_failure(self.suite, self.case, None)
                gone.add(each.record.id)
            elif store.retire(self.suite, path := self.suite.checkout.root / each.record.source):
                gone.add(each.record.id)
            elif each.stamp and each.stamp.failed:
                self.kept = [k for k in self.kept if k is not each] + self._reader.read(
                    self.case, path
                )
        self.kept = [each for each in self.kept if each.record.id not in gone]
