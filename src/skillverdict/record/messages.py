"""What `record` tells its user: the price before, the progress meanwhile, the bill after."""

from collections.abc import Iterator, Sequence

from skillverdict.config.cases import Case
from skillverdict.model.grouping import grouped
from skillverdict.record.budget import Budget
from skillverdict.record.estimate import Planned
from skillverdict.record.job import Job
from skillverdict.record.recorder import Recorded
from skillverdict.record.review import awaits_a_judge
from skillverdict.render.plain import listing
from skillverdict.safety.text import count, safe_line


def dry_run(due: Sequence[Planned], jobs: int) -> Iterator[str]:
    for why, own in grouped(due, lambda each: each.need.why).items():
        yield f"Because {safe_line(why, 300)}:"
        for each in own:
            kind = "run" if each.need.kind == "probe" and not each.stops_early else each.need.kind
            yield f"  {_name(each.job.case)}: {count(each.runs, kind)}"
    yield f"Would record {price(due, jobs)}" if due else "Nothing to record."
    if endless := sum(map(_runs_on_for_an_absence, due)):
        yield (
            f"{count(endless, 'case')} must run to the end to show an absence. "
            "`absence_horizon: N` in the config stops such a run after N calls."
        )
    if due:
        yield "A case that fails is repeated until its verdict is known. Nothing was run."


def _runs_on_for_an_absence(each: Planned) -> bool:
    suite, case = each.job.suite, each.job.case
    if each.need.kind != "probe" or case.turns or suite.may_judge_abstention(case):
        return False
    return case.asserts_an_absence and not suite.absence_horizon(case)


def price(due: Sequence[Planned], jobs: int) -> str:
    runs = sum(each.runs for each in due)
    text = count(runs, "run")
    if probes := sum(each.runs for each in due if each.stops_early):
        text += f" ({probes:,} stopped at the load)"
    seconds, cost = zip(*(each.price for each in due), strict=True)
    known = []
    if None not in seconds:
        known.append(f"{duration(sum(seconds) / min(jobs, runs))}")
    if None not in cost:
        known.append(f"${sum(cost):,.2f}")
    estimate = f"about {' and '.join(known)}" if known else "no earlier run gives a price"
    return f"{text}, up to {jobs} at a time: {estimate}."


def progress(recorded: Recorded, budget: Budget, ahead: int) -> str:
    done, run = budget.saved + budget.failed, recorded.run
    position = f"[{done}/{done + ahead}{f' ${budget.cost:,.2f}' if budget.cost else ''}]"
    if run is None:
        return f"{position} {_name(recorded.case)}: FAILED: {recorded.failure}"
    flaw = recorded.failure or (run.gaps and not run.probe and run.gaps[0])
    gaps = f", but {flaw}" if flaw else ""
    kind = f"without {run.without}, " if run.without else "probe " * run.probe
    loaded = ", ".join(run.loaded) or "no skill"
    faults = f"; fails {', '.join(recorded.failed_checks)}" if recorded.failed_checks else ""
    return f"{position} {safe_line(run.id)}: {kind}loaded {loaded}{gaps}{faults}"


def unjudged(jobs: Sequence[Job]) -> Iterator[str]:
    results = (result for job in jobs for result in job.review.results)
    if outage := next(filter(awaits_a_judge, results), None):
        yield f"A judge gave no answer, so no case was repeated for it: {outage.reason}"
    if waiting := {job.case.name: None for job in jobs if job.waits_for_a_judge}:
        yield (
            f"Not run again, as no judge has said that their runs passed: {listing(waiting)}. "
            "Record with the judge, or delete their runs."
        )


def ending(budget: Budget, undone: int, seconds: float, resume: str) -> Iterator[str]:
    made = budget.saved + budget.failed
    if budget.saved:
        probes = f" ({count(budget.probes, 'probe')})" if budget.probes else ""
        spent = f": {budget.spent}" if budget.spent else ""
        yield f"Recorded {count(budget.saved, 'run')}{probes} in {duration(seconds)}{spent}."
    if budget.cases_red:
        yield f"{count(budget.cases_red, 'case')} came out red. `skillverdict check` says why."
    if undone:
        why = budget.futile or budget.exhausted
        yield f"Stopped with {count(undone, 'case')} to go: {why}. Go on with: {resume}"
    if budget.failed:
        yield f"{budget.failed} of {count(made, 'run')} failed. Retry: {resume}"
    if not (made or undone):
        yield "Nothing to record."


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _name(case: Case) -> str:
    return safe_line(f"{case.name} on {case.agent}" if case.agent else case.name)
