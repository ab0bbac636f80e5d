"""The month's benchmark, small. It fails if a change starts to cost what it should not."""

import contextlib
import os
import random
from unittest import mock

import pytest

import month
import month_rates
import workload
from month_agents import StandIn
from month_repository import Repository
from project import Project


class InProcess(Repository):
    def skillverdict(self, *arguments, statuses=(0,), environment=None):
        with mock.patch.dict(os.environ, environment or {}), contextlib.chdir(self.root):
            outcome = self.command(*arguments)
        assert outcome.status in statuses, outcome.output
        return outcome.status


def test_a_small_month_pays_only_for_what_changed(tmp_path, monkeypatch):
    monkeypatch.setattr("month_repository.SLIP", 0)
    repository = InProcess(
        tmp_path / "repository", StandIn(has_hook=True), skills=2, cases=4, seed=1, jobs=4
    )
    changes = {change.kind: change for change in month.replay(repository, edits=1)}
    runs = {kind: change.bill.runs for kind, change in changes.items()}
    assert (runs["Adopt"], runs["Edit a script"], runs["Edit a description"]) == (4, 2, 4)
    assert runs["Edit a file that no run used"] == runs["Set a threshold"] == 0
    assert changes["Edit a description"].bill.calls < changes["Adopt"].bill.calls
    assert {change.conflicts for change in changes.values()} == {None, 0}
    assert {c.bill.after for kind, c in changes.items() if "Halve" not in kind} == {"pass"}
    assert "| Adopt | 4 | 0 |" in month.row("Adopt", [changes["Adopt"]])


def test_the_planner_and_the_gate_are_red_as_often_as_the_arithmetic_says(tmp_path):
    gate = month_rates.Gate(tmp_path)

    for _, simulated, exact, _ in month_rates.rates(gate, random.Random(1), 8, skills=2, cases=10):
        assert simulated == pytest.approx(exact, abs=0.3)
    failed = ("skips",) * 3
    assert gate.after("expects", ("follows",)) == "pass"
    assert gate.after("expects", (*failed, *["follows"] * 6)) is None
    assert gate.after("expects", (*failed, *["follows"] * 7)) == "pass"
    assert gate.after("expects", (*failed, *["follows"] * 6, "skips")) == "fail"


def test_the_speed_benchmarks_suite_passes(tmp_path, monkeypatch):
    workload.generate(tmp_path, cases=5, seed=1)
    monkeypatch.chdir(tmp_path)
    assert Project(tmp_path).check().status == 0
