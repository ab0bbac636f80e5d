"""The workflow of `init --record-in-ci`, job after job, with nothing but the cache between them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from desk import RULES, case
from fakes.workflow import MAIN, Workflow
from project import GOOD, REFUND

CASES = [case("a"), case("b", "shipping")]
FORK = {"source": "outsider/shop"}


class Repository:
    def __init__(self, desk, github, folder):
        self.desk, self.project, self.github = desk, desk.project, github
        desk.config(*CASES, steps=RULES)
        self.project.commit()
        assert self.project.command("init", "--record-in-ci").status == 0
        text = Path(".github/workflows/skills.yml").read_text()
        self.workflow = Workflow(text, github, self.project.root, folder)

    def job(self, *arguments, **payload):
        (self.desk.folder / "calls.log").write_text("")
        return self.workflow.run(*arguments, **payload)

    def push(self):
        self.base = self.project.commit()
        return self.job("push", MAIN, self.base)

    def pull(self, number=7, cancel_at=None, **source):
        self.head = self.project.commit()
        pull = self.github.open_pull(number, self.head, self.base, **source)
        ref = f"refs/pull/{number}/merge"
        return self.job("pull_request", ref, self.head, cancel_at, pull_request=pull)

    def edit_refund(self):
        self.project.skill("refund", REFUND + "\n\nIt takes a day.")


@pytest.fixture
def repository(desk, github, tmp_path):
    return Repository(desk, github, tmp_path / "jobs")


@pytest.fixture
def adopted(repository, desk):
    assert (repository.push().status, desk.runs) == ("success", ["a", "b"])
    return repository


def test_each_change_pays_only_for_what_it_made_stale(adopted, desk, project):
    project.write("README.md", "A shop.")
    assert (adopted.pull().status, desk.runs) == ("success", [])
    adopted.edit_refund()
    assert (adopted.pull().status, desk.runs) == ("success", ["a"])
    project.skill("shipping", description="Find a parcel.")
    (desk.folder / "probing").touch()
    assert (adopted.pull().status, [call[3] for call in desk.calls]) == ("success", ["Skill"] * 2)
    assert (adopted.pull().status, desk.runs) == ("success", [])
    assert "skill-runs" not in project.git("ls-files")


def test_the_queue_and_main_take_no_pull_requests_word(adopted, desk):
    adopted.edit_refund()
    adopted.pull()
    group = {"head_sha": adopted.head, "base_sha": adopted.base}
    queue = "refs/heads/gh-readonly-queue/main/pr-7"
    queued = adopted.job("merge_group", queue, adopted.head, merge_group=group)
    assert (queued.status, desk.runs) == ("success", ["a"])
    assert (adopted.push().status, desk.runs) == ("success", ["a"])
    assert (adopted.pull(8).status, desk.runs) == ("success", [])


def test_a_pull_request_has_its_own_runs_and_mains_newer_ones(adopted, desk, project):
    adopted.edit_refund()
    adopted.pull()
    project.skill("refund")
    project.skill("shipping", "Track it.")
    assert (adopted.push().status, desk.runs) == ("success", ["b"])
    adopted.edit_refund()
    assert (adopted.pull().status, desk.runs) == ("success", [])


@pytest.mark.parametrize("cancel_at", [None, "record"])
def test_running_again_cannot_fish_for_a_pass(adopted, desk, cancel_at):
    adopted.edit_refund()
    desk.moods({"a refund": "skips"})
    adopted.pull(cancel_at=cancel_at)
    assert desk.runs == ["a"] * 4
    desk.moods()
    assert (adopted.pull().gate.status, desk.runs) == (1, [])


def test_committed_runs_neither_count_nor_reach_the_cache(adopted, desk, project):
    adopted.edit_refund()
    desk.record("--stale")
    project.git("add", "--force", "skill-runs")
    assert adopted.pull(**FORK).gate.status == 3
    adopted.pull(8, cancel_at="actions/checkout")
    desk.moods({"a refund": "skips"})
    assert adopted.pull(8).gate.status == 1


def test_a_case_cannot_name_committed_runs_instead(adopted, desk, project):
    desk.config(project.case("a", GOOD, prompt="a refund", expect="refund"), CASES[1])
    job = adopted.pull(**FORK)
    assert job.gate.status == 2 and "remove `trajectories` from: a" in job.gate.summary
    desk.config(project.case("a", GOOD, expect="refund"), CASES[1])
    assert "read files instead: a." in adopted.pull(**FORK).gate.report["notes"][-1]


def test_a_failed_recording_ends_in_a_comment_and_is_taken_up_again(adopted, desk, github):
    adopted.edit_refund()
    desk.moods({"a refund": "crashes"})
    job = adopted.pull()
    assert job.gate.status == 3 and "out of credit" in job.log
    assert "run the job again" in github.comments[0]["body"]
    desk.moods()
    assert (adopted.pull().status, desk.runs) == ("success", ["a"])


def test_no_judge_answer_is_paid_twice(repository, desk, bedrock):
    desk.config(*CASES, surfaces={"ci": {"judge": "bedrock"}})
    first = repository.push()
    asked = len(bedrock.requests)
    assert asked and first.gate.report["spend"]["calls"] == 0
    assert repository.pull(**FORK).gate.status == first.gate.status
    assert len(bedrock.requests) == asked


@pytest.mark.parametrize("origin", [FORK, {"branch": "dependabot/uv/boto3"}])
def test_outside_code_never_runs(adopted, desk, project, origin):
    project.write("README.md", "A shop.")
    assert adopted.pull(**origin).status == "success"
    adopted.edit_refund()
    rules = {"refund": [*RULES["refund"], {"step": "It takes a day", "call": "wait"}]}
    desk.config(*CASES, steps=rules)
    job = adopted.pull(**origin)
    assert (job.gate.status, desk.runs, job.log) == (3, [], "")
    assert "A maintainer" in job.gate.summary and "skillverdict record" not in job.gate.summary
    assert {entry[0] for entry in adopted.workflow.cache.entries} == {MAIN}


def test_the_fix_for_a_fork_runs_the_commit_that_was_read(adopted, desk, project, tmp_path):
    adopted.edit_refund()
    (fix,) = {r["fix"] for r in adopted.pull(**FORK).gate.report["results"] if r["standing"]}
    project.write("later.txt", "Pushed after the review.")
    project.git("update-ref", "refs/pull/7/head", project.commit())
    project.git("clone", "-q", ".", tmp_path / "maintainer")
    script = f'gh() {{ echo "$@"; }}; {re.search("`(.*)`", fix)[1]}'
    command = [shutil.which("bash"), "-ec", script]
    done = subprocess.run(command, cwd=tmp_path / "maintainer", capture_output=True, text=True)
    branch = re.search(r"pr create --head (\S+)", done.stdout)[1]
    assert project.git("rev-parse", branch) == adopted.head
    assert (adopted.pull(8, branch=branch).status, desk.runs) == ("success", ["a"])


def test_an_old_job_that_is_run_again_leaves_the_newer_runs_in_the_cache(adopted, desk, project):
    old = adopted.base
    adopted.edit_refund()
    adopted.push()
    assert (adopted.job("push", MAIN, old, attempt=2).status, desk.runs) == ("success", ["a"])
    assert adopted.pull(**FORK).status == "success"


def test_the_latest_job_that_is_run_again_goes_on_and_saves(repository, desk):
    desk.moods({"a refund": "crashes good"})
    assert repository.push().status == "failure"
    assert repository.job("push", MAIN, repository.base, attempt=2).status == "success"
    assert repository.pull(**FORK).status == "success"


def test_what_installing_the_agent_leaves_behind_makes_no_run_stale(repository, desk, project):
    project.write(".gitignore", "skill-runs/\nCLAUDE.md\n*.log\n")
    project.write("agent/kept.log", "Tracked, although it is ignored.")
    project.git("add", "--force", "agent/kept.log")
    desk.config(*CASES, record={"depends_on": "agent"})
    (npm := repository.workflow.folder / "bin/npm").unlink()
    npm.write_text("#!/bin/sh\ndate +%N | tee CLAUDE.md agent/install.log")
    npm.chmod(0o755)
    for step in repository.workflow.job["steps"]:
        if step.get("name") == "Install the agent":
            step["run"] = "npm"
    assert repository.push().status == repository.pull(**FORK).status == "success"
    assert (repository.pull(8).status, desk.runs) == ("success", [])
    project.write("agent/kept.log", "Edited.")
    assert repository.pull(**FORK).gate.status == 3


def test_runs_that_a_new_test_replaced_do_not_come_back_from_main(adopted, desk):
    desk.config(case("a", outcome=[{"run": "test -f receipt.txt"}]), CASES[1], steps=RULES)
    assert (adopted.pull().status, desk.runs) == ("success", ["a"])
    assert (adopted.pull().status, desk.runs) == ("success", [])
