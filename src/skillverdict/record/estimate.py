"""What recording would take, going by the runs that are already kept."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from skillverdict.evidence.trial import Trial
from skillverdict.model.grouping import grouped
from skillverdict.model.run import Run
from skillverdict.model.trajectory import Call
from skillverdict.record.job import Job
from skillverdict.record.needs import Need


class Price(NamedTuple):
    """None where no earlier run says."""

    seconds: float | None
    cost: float | None


class Planned(NamedTuple):
    job: Job
    need: Need
    runs: int
    """If each of them passes."""
    stops_early: bool
    price: Price


def estimate(jobs: Sequence[Job]) -> list[Planned]:
    """A case's own runs price it best. Failing those, the mean of its agent's others does."""
    by_agent = grouped(jobs, lambda job: job.case.agent)
    usual = {
        (agent, early): _mean([price for job in own for price in _prices(job, early)])
        for agent, own in by_agent.items()
        for early in (False, True)
    }
    planned = []
    for job in jobs:
        for need in job.needs():
            early = need.kind == "probe" and job.suite.stops_early(job.case)
            own, others = _mean(list(_prices(job, early))), usual[job.case.agent, early]
            runs = need.runs_if_all_pass
            each = (b if a is None else a for a, b in zip(own, others, strict=True))
            price = Price(*(None if value is None else value * runs for value in each))
            planned.append(Planned(job, need, runs, early, price))
    return planned


def _prices(job: Job, early: bool) -> Iterator[Price]:
    for each in job.kept:
        if (usage := each.record.usage) and (early or not each.record.probe):
            share = _share_up_to_the_load(each) if early and not each.record.probe else 1
            yield Price(*(value and value * share for value in (usage.seconds, usage.cost)))


def _share_up_to_the_load(trial: Trial) -> float:
    if not isinstance(trial.run, Run) or not (loads := trial.run.loaded()):
        return 1
    calls = [n for n, event in enumerate(trial.run.trajectory.events, 1) if isinstance(event, Call)]
    return max(1, sum(n <= loads[0].events[0] for n in calls)) / (len(calls) + 1)


def _mean(prices: Sequence[Price]) -> Price:
    seconds, cost = ([each[n] for each in prices if each[n] is not None] for n in (0, 1))
    return Price(
        *(fmean(filter(None, values)) if any(values) else None for values in (seconds, cost))
    )
