"""Makes runs in parallel for as long as some case's verdict is not known."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from skillverdict.config.cases import Case
from skillverdict.gate.voting import is_final
from skillverdict.model.errors import UsageError
from skillverdict.model.report import RunRecord
from skillverdict.pipeline.case_runs import TrialReader
from skillverdict.pipeline.options import Options
from skillverdict.pipeline.trials import needs_spans
from skillverdict.record import store
from skillverdict.record.budget import Budget, Outlook
from skillverdict.record.committing import make_committable
from skillverdict.record.estimate import estimate
from skillverdict.record.job import Job
from skillverdict.record.launching.process import RunFailed
from skillverdict.record.needs import Need, Wishes
from skillverdict.record.plan import Plan
from skillverdict.record.reading import OutputReader, Read
from skillverdict.record.runner import Order, Runner
from skillverdict.record.saving import Saver
from skillverdict.safety.text import count, safe_line


class Recorded(NamedTuple):
    case: Case
    need: Need
    run: RunRecord | None
    failure: str | None = None
    """Why there is no run, or why it was cut short."""
    failed_checks: tuple[str, ...] = ()


@dataclass(eq=False)
class _Task:
    """A job, with the runs of its present need that are not yet started or not yet back."""

    job: Job
    need: Need
    to_start: int
    under_way: int = 0
    has_failed: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)


class Recorder:
    def __init__(self, plan: Plan, options: Options, wishes: Wishes) -> None:
        self.plan = plan
        suite = plan.suite
        self.notes: list[str] = []
        self._started = time.time()
        self._trials = TrialReader(suite, {})
        self._trials.inputs.freeze()
        self._reader = OutputReader(suite, needs_spans(plan.whole))
        self._saver = Saver(plan, self._trials.inputs, self._reader)
        self.services = options.connect(suite, options) if suite.settings.surfaces else None
        kept = [self._trials.kept(case) for case in suite.cases]
        with ThreadPoolExecutor(options.concurrency if self.services else 1) as pool:
            job = partial(Job, self._trials, services=self.services, wishes=wishes)
            self.jobs = list(pool.map(job, suite.cases, kept))
        known = {series.id for job in self.jobs for series in job.review.series}
        if unknown := [id for id in wishes.whole_series if id not in known]:
            raise UsageError(f"no kept run is of the series `{safe_line(unknown[0])}`")
        # Under a budget, one `record` after another then gets round the whole suite.
        if wishes.again_before:
            self.jobs.sort(key=lambda job: job.last_made)
        self.due = estimate(self.jobs)
        self._prices = {p.job.case.key: p.price.cost and p.price.cost / p.runs for p in self.due}

    def run(self, workers: int, budget: Budget, tell: Callable[[Recorded, int], None]) -> int:
        """Returns how many cases it left undone. `tell` also gets the runs known to be ahead.

        On KeyboardInterrupt, runs under way are ended and leave every file as it was.
        """
        waiting = deque(task for job in self.jobs if (task := self._next_task(job)))
        for task in waiting:
            store.require_a_place(self.plan.suite, task.job.case)
        runners = self._runners([task.job.case for task in waiting])
        self.notes += dict.fromkeys(note for each in runners.values() for note in each.notes)
        under_way: dict[Future[Recorded], _Task] = {}
        given_up: dict[str | None, str] = {}
        pool = ThreadPoolExecutor(workers)
        try:
            while True:
                while (
                    waiting and len(under_way) < workers and not (budget.exhausted or budget.futile)
                ):
                    task = waiting[0]
                    if why := self._outlook(task, budget).futile:
                        given_up.setdefault(task.job.case.agent, why)
                        waiting.popleft().to_start = 0
                        continue
                    task.to_start, task.under_way = task.to_start - 1, task.under_way + 1
                    budget.started += 1
                    under_way[pool.submit(self._record, runners[task.job.case.agent], task)] = task
                    if not task.to_start:
                        waiting.popleft()
                if not under_way:
                    break
                for future in wait(under_way, return_when=FIRST_COMPLETED).done:
                    recorded = future.result()
                    self._settle(under_way.pop(future), recorded, budget, waiting)
                    tell(recorded, len(under_way) + sum(task.to_start for task in waiting))
        finally:
            for runner in runners.values():
                runner.cancel()
            if self.services:
                self.services.meter.max_calls = 0
            pool.shutdown(cancel_futures=True)
        self.notes += (f"Gave up on the advisory agent {a}: {why}." for a, why in given_up.items())
        if removed := store.prune(self.plan.whole, self._started):
            self.notes.append(f"Removed {count(removed, 'run')} of cases or agents that are gone.")
        self.notes += make_committable(self.plan.suite, self._trials.inputs)
        return len(waiting)

    def _runners(self, cases: list[Case]) -> dict[str | None, Runner]:
        settings = {case.agent: self.plan.suite.agent_of(case) for case in cases}
        return {name: Runner(self.plan.whole, each) for name, each in settings.items() if each}

    def _next_task(self, job: Job) -> _Task | None:
        if need := job.need():
            return _Task(job, need, need.runs)
        job.finish()
        self.notes += job.notes
        return None

    def _outlook(self, task: _Task, budget: Budget) -> Outlook:
        agent = self.plan.suite.agent_of(task.job.case)
        return budget.outlooks[task.job.case.agent if agent and agent.advisory else None]

    def _settle(
        self, task: _Task, recorded: Recorded, budget: Budget, waiting: deque[_Task]
    ) -> None:
        task.under_way -= 1
        outlook = self._outlook(task, budget)
        outlook.failed_in_a_row = 0 if recorded.run else outlook.failed_in_a_row + 1
        if recorded.run:
            budget.count_run(recorded.run, self._prices.get(task.job.case.key))
        else:
            budget.failed += 1
            task.has_failed = True
        if task.to_start and (task.has_failed or task.job.is_red):
            waiting.remove(task)
            task.to_start = 0
        if task.under_way or task.to_start or task.has_failed:
            return
        # A case that has failed once goes first, so that a change which breaks all shows early.
        if following := self._next_task(task.job):
            waiting.appendleft(following)
        else:
            outlook.cases_done += 1
            outlook.cases_red += task.job.is_red
            # Under `block: new` the baseline may spare them, and the other cases then decide.
            outlook.cases_blocking += task.job.is_red and self.plan.suite.settings.block == "all"

    def _adds_nothing(self, job: Job, crash: Read) -> bool:
        """One more attempt at a forbidden skill, in a case that is red for an earlier one."""
        failures = (f for series in job.review.series for f in job.review.failures_of(series))
        is_red = any(is_final(job.case, failure) for failure in failures)
        return is_red and not self._reader.breaks_a_ban(job.case, crash.run)

    def _record(self, runner: Runner, task: _Task) -> Recorded:
        job, need = task.job, task.need
        is_decided = partial(self._reader.is_decided, job.case) if need.kind == "probe" else None
        order = Order(job.case, need.without, is_decided)
        try:
            made, read = self._reader.read(job.case, runner.make(order))
            if made.fault and (order.without or self._adds_nothing(job, read)):
                raise RunFailed(made.fault)
            if not made.fault:
                runner.require_offer(order, read.run)
            with task.lock:
                self._saver.save(job, need, made, read)
                run = job.kept[-1].record
                return Recorded(job.case, need, run, made.fault, job.review.checks_failed_by(run))
        except (RunFailed, UsageError, OSError) as error:
            unreadable = "its output cannot be read: " if isinstance(error, UsageError) else ""
            failure = safe_line(f"{unreadable}{error}", 500)
            with task.lock:
                job.failed(need, failure)
            return Recorded(job.case, need, None, failure)
