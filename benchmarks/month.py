"""A month of ordinary changes, through the real `record --stale`, `check --base` and git.

The model is scripted, so this measures what is bought and stored, and nothing about a real model.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from itertools import cycle
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from month_agents import KINDS, agent_of
from month_repository import ABSENCES, Bill, Repository
from month_task import CALLS

TRIALS = 7
"""What it takes to be as seldom falsely red with a fixed number of whole runs."""
HORIZON = 5


class Change(NamedTuple):
    kind: str
    bill: Bill
    cases: int
    """How many a gate without probes would record again."""
    conflicts: int | None = None


def replay(repo, edits, only_descriptions=False):
    """Each change is a branch, which is merged once it is recorded."""
    names = cycle(repo.rng.sample(repo.names, len(repo.names)))
    repo.branch("work")
    repo.configure()
    yield landed(repo, "Adopt", len(repo.cases))
    if only_descriptions:
        yield reworded(repo, "Edit a description", next(names))
    else:
        yield from small_changes(repo, names, edits)
        yield from merges(repo, names)
        yield from regression(repo, next(names))
    yield reworded(repo, "Edit another description", next(names))
    repo.sections["absence_horizon"] = HORIZON
    repo.configure()
    repo.commit()
    repo.land()
    yield reworded(repo, f"The same, with `absence_horizon: {HORIZON}`", next(names))


def landed(repo, kind, cases, conflicts=None, probing=False):
    change = Change(kind, repo.bill(probing), cases, conflicts)
    repo.land()
    return change


def reworded(repo, kind, name):
    repo.reword(name)
    return landed(repo, kind, len(repo.cases), probing=True)


def edited(repo, kind, name, file="SKILL.md"):
    repo.append(f"skills/{name}/{file}")
    return landed(repo, kind, repo.cases_of(name))


def small_changes(repo, names, edits):
    for _ in range(edits):
        yield edited(repo, "Edit a body", next(names))
        yield edited(repo, "Edit a script", next(names), "scripts/prepare.py")
    repo.append(f"skills/{next(names)}/references/history.md")
    yield landed(repo, "Edit a file that no run used", 0)
    repo.sections["budgets"] = {next(names): {"tokens": 1_000_000}}
    repo.configure()
    yield landed(repo, "Set a threshold", 0)


def merges(repo, names):
    """Two branches leave the same commit, and each records what it needs."""
    repo.branch("reworded")
    repo.reword(next(names))
    yield Change("Edit a description", repo.bill(probing=True), len(repo.cases))
    repo.branch("work")
    repo.add_skill()
    yield landed(repo, "Add a skill, with its cases", len(repo.cases), probing=True)
    yield landed(repo, "Merge those two", len(repo.cases), repo.merge("reworded"), probing=True)

    repo.branch("edited")
    repo.append(f"skills/{(name := next(names))}/SKILL.md")
    yield Change("Edit a body", repo.bill(), repo.cases_of(name))
    repo.branch("work")
    yield edited(repo, "Edit a body", next(names))
    yield landed(repo, "Merge two edits of bodies", 0, repo.merge("edited"))


def regression(repo, name):
    repo.halved = name
    yield edited(repo, "Halve a skill's success", name)
    repo.halved = None
    yield edited(repo, "Mend it", name)


def row(kind, changes):
    def average(field):
        return mean(getattr(change.bill, field) for change in changes)

    fixed = mean(change.cases for change in changes) * TRIALS * mean(CALLS)
    share = f"1/{fixed / average('calls'):.1f}" if fixed and average("calls") else ""
    verdicts = sorted({f"{change.bill.before}, {change.bill.after}" for change in changes})
    conflicts = [
        f"{change.conflicts} conflicts" for change in changes if change.conflicts is not None
    ]
    cells = [
        "; ".join([kind + f" (mean of {len(changes)})" * (len(changes) > 1), *conflicts]),
        f"{average('runs'):,.{len(changes) > 1:d}f}",
        f"{average('stopped'):,.0f}",
        f"{average('calls'):,.0f}",
        f"{fixed:,.0f}",
        share,
        f"{average('diff_bytes') / 1e6:.2f} MB",
        "; ".join(verdicts),
    ]
    return f"| {' | '.join(cells)} |"


def report(repo, changes):
    by_kind = defaultdict(list)
    for change in changes:
        by_kind[change.kind].append(change)
        print(f"{change.kind}: {change.bill.runs} runs", file=sys.stderr, flush=True)
        if change.kind == "Adopt":
            adopted, runs = sum(repo.saved_bytes("*")), repo.saved_bytes("*.run")
    print(
        f"| Change | Runs | Stopped early | Model calls | With {TRIALS} whole runs a case | Share "
        "| Diff | Verdict before, after |\n|---|---|---|---|---|---|---|---|"
    )
    print(*(row(kind, changes) for kind, changes in by_kind.items()), sep="\n")
    changes = [change for own in by_kind.values() for change in own][1:]
    calls = sum(change.bill.calls for change in changes)
    fixed = sum(change.cases for change in changes) * TRIALS * mean(CALLS)
    print(f"\nThe {len(changes)} changes: {calls:,} model calls, against {fixed:,.0f}.")
    print(
        f"Adopted: {adopted / 1e6:.2f} MB, or {adopted / len(runs) / 1e3:.1f} KB a run; "
        f"the largest is {max(runs) / 1e3:.1f} KB. At the end: "
        f"{sum(repo.saved_bytes('*')) / 1e6:.2f} MB, "
        f"a probe {mean(repo.saved_bytes('probe-*') or [0]) / 1e3:.1f} KB."
    )
    if (bill := by_kind["Adopt"][0].bill).record_seconds is None:
        return
    print(
        f"Processor time on adoption: `record` {bill.record_seconds / bill.runs * 1e3:.0f} ms a "
        f"run, `check --base` {bill.check_seconds:.2f} s; "
        f"at the end {changes[-1].bill.check_seconds:.2f} s."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", choices=KINDS, default=KINDS[0])
    parser.add_argument("--skills", type=int, default=40)
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--edits", type=int, default=5, help="of bodies, and as many of scripts")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--absences", type=int, default=ABSENCES, help="of every hundred cases")
    parser.add_argument("--only-descriptions", action="store_true")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the repository")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, agent_of(options.agent) as agent:
        root = (options.keep or Path(scratch, "repository")).absolute()
        sizes = options.skills, options.cases, options.seed, options.jobs, options.absences
        repository = Repository(root, agent, *sizes)
        report(repository, replay(repository, options.edits, options.only_descriptions))
