"""Every command as a whole process, at a quarter of full size and at full size."""

import argparse
import compileall
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

from harness import SKILLVERDICT, SlowJudge, timed

# isort: split
import inputs
import skillverdict
from fakes.github import FakeGitHub
from fakes.runner import Runner
from formats import samples
from formats.otel import telemetry
from month_agents import StandIn
from month_repository import Repository

API = "import skillverdict; assert skillverdict.check().verdict == 'pass'"
TRANSCRIPT = "claude-code.transcript.jsonl"
NOT_CONVERSATIONS = (
    "agentcore.evaluate.json",
    "deepagents.cloudwatch.json",
    "google-adk.otlp.json",
)
SCRATCH = tempfile.TemporaryDirectory()


@cache
def made(make, *arguments, **options):
    return make(Path(tempfile.mkdtemp(dir=SCRATCH.name)), *arguments, **options)


def cost(project, *arguments, program=SKILLVERDICT, status=0, environment=None):
    """Processor seconds, which other work on the machine disturbs least, and peak megabytes."""
    spent = timed([program, *arguments], project.root, environment, [status])
    return spent.processor_seconds, spent.megabytes


@cache
def changed(cases):
    """The suite in git, with a file added to a skill since the base. Returns both commits."""
    project = made(inputs.suite, cases)
    project.git("init", "-b", "main")
    project.git("config", "gc.auto", "0")
    project.write(".gitignore", "skillverdict-report/\nshards/\nbaseline/\n")
    base = project.commit()
    project.write(f"skills/{inputs.TOPICS[0]}/history.md", "No run reads this.")
    return project, base, project.commit()


def with_base(cases):
    project, base, _ = changed(cases)
    return cost(project, "check", "--base", base)


def with_baseline(cases):
    project = made(inputs.suite, cases)
    cost(project, "check", "--out", "baseline")
    return cost(project, "check", "--baseline", "baseline/report.json")


def action(cases):
    project, base, head = changed(cases)
    with FakeGitHub(project.root) as github:
        runner = Runner(github, project.root, Path(tempfile.mkdtemp(dir=SCRATCH.name)))
        runner.on("pull_request", head, pull_request=github.open_pull(7, head, base))
        figures = cost(project, "action", environment=runner.environment())
    assert github.comments
    return figures


def merge(cases):
    project = made(inputs.suite, cases)
    for shard in (1, 2):
        cost(project, "check", "--shard", f"{shard}/2", "--out", f"shards/{shard}")
    return cost(project, "merge", "shards")


def init(skills):
    project = made(inputs.suite, skills, skills)
    return cost(project, "init", "--config", "first.yaml")


def calibrate(cases):
    project = made(inputs.suite, cases, judged=True)
    with SlowJudge(seconds=0) as judge:
        return cost(project, "calibrate", environment=judge.environment)


def saved(folder, cases):
    """The month's suite, recorded by the real `record`."""
    repository = Repository(folder, StandIn(has_hook=False), skills=40, cases=cases, seed=1, jobs=4)
    repository.configure()
    repository.record()
    return repository


def running(make, *arguments, status=0, **options):
    return lambda size: cost(made(make, size, **options), *arguments, status=status)


def api(cases):
    return cost(made(inputs.suite, cases), "-c", API, program=sys.executable)


check = running(inputs.suite, "check")
ROWS = {
    "small": ("`check`, {} cases", 4, check),
    "small-api": ("Python API, {} cases", 4, api),
    "small-action": ("`action`, {} cases", 4, action),
    "passing": ("`check`, {:,} cases", 20_000, check),
    "failing": (
        "`check`, {:,} cases, two thirds failing",
        20_000,
        running(inputs.suite, "check", status=1, failing=True),
    ),
    "saved": ("`check`, step rules, {:,} cases with saved runs", 2000, running(saved, "check")),
    "base": ("`check --base`, {:,} cases", 20_000, with_base),
    "baseline": ("`check --baseline`, {:,} cases", 20_000, with_baseline),
    "api": ("Python API, {:,} cases", 20_000, api),
    "action": ("`action` on a pull request, {:,} cases", 20_000, action),
    "skills": ("`check`, {:,} skills", 1000, running(inputs.offering_every_skill, "check")),
    "shell": (
        "`check`, step rules, {:,} runs of 40 shell commands",
        500,
        running(inputs.suite, "check", commands=40),
    ),
    "transcript": (
        "`check`, a {} MB transcript",
        200,
        running(inputs.long_run, "check", name=TRANSCRIPT),
    ),
    "failing-transcript": (
        "`check`, a {} MB transcript that fails",
        200,
        running(inputs.long_run, "check", status=1, name=TRANSCRIPT, failing=True),
    ),
    "export": ("`check`, {:,} spans, 5 sessions a case", 100_000, running(inputs.export, "check")),
    "inspect": ("`inspect`, {:,} recordings", 4000, running(inputs.suite, "inspect", "runs")),
    "inspect-json": (
        "`inspect --json`, a {} MB transcript",
        200,
        running(inputs.long_run, "inspect", "--json", "runs", name=TRANSCRIPT),
    ),
    "lint": ("`lint`, {:,} skills", 1000, running(inputs.offering_every_skill, "lint")),
    "init": ("`init`, {:,} skills and as many recordings", 1000, init),
    "merge": ("`merge`, {:,} cases", 20_000, merge),
    "calibrate": ("`calibrate`, {:,} judged cases of 5 trials", 200, calibrate),
    "record": (
        "`record --stale`, {:,} fresh cases",
        20_000,
        running(inputs.suite, "record", "--stale"),
    ),
}


def commands(names):
    print("| Work, at full size | A quarter | Full | Time grows | Memory grows |")
    print("|---|---|---|---|---|")
    for title, size, measure in map(ROWS.get, names):
        quarter, full = measure(size // 4), measure(size)
        cells = [f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in (quarter, full)]
        cells += [f"{large / small:.1f} times" for small, large in zip(quarter, full, strict=True)]
        print(f"| {title.format(size)} | {' | '.join(cells)} |", flush=True)


def each_format():
    print("\n| Format | File | `check` | MB a second |\n|---|---|---|---|")
    conversations = (name for name in samples.FILES if name not in NOT_CONVERSATIONS)
    for title, make, size, options in (
        *((name, inputs.long_run, 20, {"name": name}) for name in conversations),
        *((f"spans: {f.__name__}", inputs.export, 10_000, {"form": f}) for f in telemetry.FORMS),
    ):
        project = made(make, size, **options)
        megabytes = sum(path.stat().st_size for path in project.root.glob("runs/*")) / 1e6
        seconds, peak = cost(project, "check")
        figures = f"{megabytes:.0f} MB | {seconds:.2f} s, {peak:.0f} MB | {megabytes / seconds:.0f}"
        print(f"| {title} | {figures} |", flush=True)
        shutil.rmtree(project.root)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*ROWS, "formats"], default=[*ROWS, "formats"])
    chosen = parser.parse_args().only
    compileall.compile_dir(Path(skillverdict.__file__).parent, quiet=1)
    with SCRATCH:
        if rows := [name for name in chosen if name in ROWS]:
            commands(rows)
        if "formats" in chosen:
            each_format()
