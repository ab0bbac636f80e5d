"""How often the month's suite is falsely red, and how often a halved skill is caught.

The real planner says whether a case needs another run, and the real gate gives its verdict. Runs
of one kind are alike, so each is asked once for each order of passes and slips that comes up.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import date
from functools import cache
from math import comb
from pathlib import Path

from month_repository import RULES, SLIP, STEPS, cases_for

# isort: split
from project import Project, load, run, shell
from skillverdict import formats
from skillverdict.config.loader import load_suite
from skillverdict.config.suite import SEQUENTIAL
from skillverdict.evidence.stamping import stamp_for
from skillverdict.evidence.trial import trial
from skillverdict.gate.verdict import decide
from skillverdict.pipeline.case_runs import TrialReader
from skillverdict.pipeline.evaluation import Evaluation
from skillverdict.pipeline.trials import interpret
from skillverdict.record.job import Job
from skillverdict.record.needs import Wishes

BODY = "\n".join(f"{n}. {step}." for n, step in enumerate(STEPS, 1))
KINDS = {
    "expects": {"expect": ["wanted"]},
    "forbids": {"expect": ["wanted"], "forbid": ["forbidden"]},
    "expects-none": {"expect": []},
}
_WORK = [shell(line) for line in ("python scripts/prepare.py", "pytest", "git commit -am x")]
RUNS = {
    "follows": run(load("wanted", BODY), *_WORK),
    "skips": run(load("wanted", BODY), *_WORK[::2]),
    "loads-none": run(*_WORK),
    "strays": run(load("other", BODY), *_WORK),
    "breaks": run(load("forbidden", BODY), *_WORK),
}


class Gate:
    def __init__(self, folder):
        project, names = Project(folder), ("wanted", "forbidden", "other")
        for name in names:
            project.skill(name, BODY)
        cases = ({"name": name, "prompt": "Go.", **keys} for name, keys in KINDS.items())
        project.config(*cases, record={"command": "true"}, steps=dict.fromkeys(names, RULES))
        self.suite = load_suite(folder / "skills-eval.yaml")
        self.reader = TrialReader(self.suite, {})
        self.runs = {}
        for name, messages in RUNS.items():
            (trajectory,) = formats.read(project.write("run.json", json.dumps(messages)), name)
            self.runs[name] = interpret(self.suite, trajectory)
        self.after = cache(self._after)

    def _after(self, kind, history):
        """The verdict, or None if the planner wants another run."""
        case, kept = next(each for each in self.suite.cases if each.name == kind), []
        inputs = self.reader.inputs
        for number, name in enumerate(history, 1):
            stamp = stamp_for(inputs, case, self.runs[name], series="one", number=number)
            kept.append(trial(case, str(number), self.runs[name], stamp, inputs))
        if Job(self.reader, case, kept, services=None, wishes=Wishes()).need():
            return None
        trials = self.reader.counting(case, kept)
        results = [r for each in trials for r in Evaluation(self.suite, case, each).results]
        alone = replace(self.suite, cases=(case,))
        return decide(alone, [each.record for each in trials], results, date.today()).verdict

    def record(self, rng, kind, slip, stray="strays"):
        """Whether the case blocks, and how many runs that took."""
        good, bad = ("follows", ("skips", stray)) if KINDS[kind]["expect"] else _ABSENT
        history = ()
        while not (verdict := self.after(kind, history)):
            history += (bad[rng.random() < 0.5] if rng.random() < slip else good,)
        return verdict != "pass", len(history)


_ABSENT = "loads-none", ("strays", "strays")


def exactly_red(slip, rule=SEQUENTIAL):
    """The first run fails, and so do enough of those that could follow it."""
    rest, more = rule.total - 1, rule.total - rule.required
    return slip * sum(
        comb(rest, k) * slip**k * (1 - slip) ** (rest - k) for k in range(more, rest + 1)
    )


def rates(gate, rng, suites, skills=40, cases=300):
    """Yields a situation, the simulated and the exact share of red suites, and runs a case."""
    listed = cases_for(range(skills), cases)
    kinds = [
        "forbids" if "forbid" in case else "expects" if case["expect"] else "expects-none"
        for case in listed
    ]
    sizes = Counter(skill for case in listed for skill in case["expect"])

    def simulate(kinds_of, slip, stray="strays"):
        red = runs = recorded = 0
        for _ in range(suites):
            outcomes = [gate.record(rng, kind, slip, stray) for kind in kinds_of()]
            red += any(blocks for blocks, _ in outcomes)
            runs, recorded = runs + sum(made for _, made in outcomes), recorded + len(outcomes)
        return red / suites, runs / recorded

    for slip in (SLIP, 2 * SLIP):
        red, runs = simulate(lambda: kinds, slip)
        yield f"Nothing is wrong, {slip:.0%} slips", red, 1 - (1 - exactly_red(slip)) ** cases, runs
    halved = 1 - (1 - SLIP) / 2
    caught = {size: 1 - (1 - exactly_red(halved)) ** size for size in (*sizes.values(), 3)}
    red, runs = simulate(lambda: ["expects"] * sizes[rng.randrange(skills)], halved)
    yield "One skill's success halves", red, sum(map(caught.get, sizes.values())) / skills, runs
    for size in sorted(caught, reverse=True):
        red, runs = simulate(lambda size=size: ["expects"] * size, halved)
        yield f"The same, for a skill with {size} cases", red, caught[size], runs
    forbidding = [kind for kind in kinds if kind == "forbids"]
    red, runs = simulate(lambda: forbidding, SLIP, "breaks")
    # A first run breaks it, or skips a step and leads to about seven more that may.
    once = SLIP / 2 * (2 - (1 - SLIP / 2) ** SEQUENTIAL.required)
    exact = 1 - (1 - once) ** len(forbidding)
    yield "Half of the slips in `forbid` cases load the forbidden skill", red, exact, runs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--suites", type=int, default=10_000)
    options = parser.parse_args()
    print("| Situation | Red, simulated | By arithmetic | Runs a case |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        found = rates(Gate(Path(scratch)), random.Random(options.seed), options.suites)
        for situation, red, exact, runs in found:
            print(f"| {situation} | {red:.2%} | {exact:.2%} | {runs:.2f} |", flush=True)
