"""The month's repository of skills, and what one pull request to it costs."""

import random
import resource
import subprocess
import sys
from typing import NamedTuple

from harness import SKILLVERDICT

# isort: split
from inputs import TOPICS, configure, prose
from month_task import LEDGER, LONGEST_RESULT, TESTS
from project import Project

SLIP = 0.01
ABSENCES = 10
STEPS = {
    "Prepare the data with `scripts/prepare.py`": "prepare.py",
    "Run the tests with `pytest`": "pytest",
    "Commit with `git commit`": "git commit",
}
RULES = [{"step": step, "call": call} for step, call in STEPS.items()]
_VERDICTS = {0: "pass", 1: "fail", 3: "undecided"}


class Bill(NamedTuple):
    before: str
    """The verdict of `check --base` before recording."""
    after: str
    runs: int
    stopped: int
    calls: int
    diff_bytes: int
    record_seconds: float | None
    """Of the processor, without the agent's. None for a real harness."""
    check_seconds: float


def cases_for(names, number, absences=ABSENCES):
    """`absences` of every hundred assert one: half forbid a skill, and half expect none."""
    cases, owners = [], 0
    for n in range(number):
        case = {"name": f"case-{n}", "prompt": f"Please deal with request {n}.", "expect": []}
        before, after = n * absences // 100, (n + 1) * absences // 100
        if after == before or after % 2:
            case["expect"] = [names[owners % len(names)]]
            owners += 1
        if after > before and after % 2:
            case["forbid"] = [names[owners % len(names)]]
        cases.append(case)
    return cases


class Repository(Project):
    def __init__(self, root, agent, skills, cases, seed, jobs, absences=ABSENCES):
        super().__init__(root)
        self.agent, self.seed, self.jobs, self.rng = agent, seed, jobs, random.Random(seed)
        self.names, self.halved, self.sections, self.recordings = [], None, {}, 0
        for _ in range(skills):
            self._write_skill()
        self.cases = cases_for(self.names, cases, absences)
        self.write(LEDGER, prose(self.rng, LONGEST_RESULT))
        self.write(TESTS, "#!/bin/sh\necho 12 passed\n").chmod(0o755)
        self.write(".gitignore", "skillverdict-report/\n")
        self.git("init", "-b", "main")
        self.git("config", "gc.auto", "0")
        self.commit()

    def _write_skill(self):
        self.names.append(name := TOPICS[len(self.names)])
        steps = "\n".join(f"{n}. {step}." for n, step in enumerate(STEPS, 1))
        description = f"Handle {name}. Use when {' '.join(self.rng.sample(TOPICS, 25))}."
        self.skill(name, f"# {name}\n\n{steps}\n\n{prose(self.rng, 4000)}\n", description)
        self.write(f"skills/{name}/scripts/prepare.py", f"print('{name}')\n")
        self.write(f"skills/{name}/references/history.md", prose(self.rng, 2000))
        return name

    def configure(self):
        steps = dict.fromkeys(self.names, RULES)
        configure(self, self.cases, record=self.agent.settings, steps=steps, **self.sections)

    def append(self, path):
        with (self.root / path).open("a") as file:
            file.write(f"\n{'#' * path.endswith('.py')}{prose(self.rng, 60)}\n")

    def reword(self, name):
        path = self.root / f"skills/{name}/SKILL.md"
        path.write_text(path.read_text().replace(" Use when ", " Use when asked, or when ", 1))

    def add_skill(self):
        """With as many cases as the others have."""
        share, name = self.cases_of(self.names[-1]), self._write_skill()
        self.cases += [
            {"name": f"{name}-{n}", "prompt": f"Please do {name} {n}.", "expect": [name]}
            for n in range(share)
        ]
        self.configure()

    def cases_of(self, name):
        return sum(name in case["expect"] for case in self.cases)

    def verdict(self):
        return _VERDICTS[self.skillverdict("check", "--base", "main", statuses=_VERDICTS)]

    def bill(self, probing=False):
        """Checks what has been edited, records what is due, commits it and checks again."""
        self.commit()
        before, start = self.verdict(), self.git("rev-parse", "HEAD")
        tally, recording = _timed(self.record, probing)
        if self.git("status", "--porcelain"):
            self.commit()
        after, checking = _timed(self.verdict)
        return Bill(
            before,
            after,
            runs=tally.runs,
            stopped=tally.stopped,
            calls=tally.calls,
            diff_bytes=len(self.git("diff", start, "HEAD").encode()),
            record_seconds=None if tally.seconds is None else recording - tally.seconds,
            check_seconds=checking,
        )

    def branch(self, name):
        self.git("checkout", "-B", name, "main")

    def land(self):
        self.git("checkout", "-B", "main")
        self.branch("work")

    def merge(self, branch):
        """Returns the number of files in conflict."""
        try:
            self.git("merge", "--no-edit", branch)
        except subprocess.CalledProcessError:
            if conflicts := self.git("diff", "--name-only", "--diff-filter=U").splitlines():
                return len(conflicts)
            raise
        return 0

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change")

    def saved_bytes(self, pattern):
        return [p.stat().st_size for p in (self.root / "skill-runs").rglob(pattern) if p.is_file()]

    def record(self, probing=False):
        self.recordings += 1
        tasks = {
            case["prompt"]: {
                "case": case["name"],
                "skill": next(iter(case["expect"]), None),
                "forbidden": next(iter(case.get("forbid", ())), None),
                "horizon": (case.get("forbid") or not case["expect"])
                and self.sections.get("absence_horizon"),
            }
            for case in self.cases
        }
        world = {
            "seed": f"{self.seed} {self.recordings}",
            "skills": self.names,
            "tasks": tasks,
            "slip": SLIP,
            "halved": self.halved,
            "probing": probing,
        }
        command = "record", "--stale", "--jobs", str(self.jobs)
        return self.agent.counted(world, lambda env: self.skillverdict(*command, environment=env))

    def skillverdict(self, *arguments, statuses=(0,), environment=None):
        done = subprocess.run(
            [SKILLVERDICT, *arguments],
            cwd=self.root,
            env=environment,
            capture_output=True,
            text=True,
        )
        if done.returncode not in statuses:
            sys.exit(f"{arguments} exited with {done.returncode}:\n{done.stderr[-2000:]}")
        return done.returncode


def _timed(work, *arguments):
    """Its result, and the processor time of the programs that it ran."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result = work(*arguments)
    return result, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
