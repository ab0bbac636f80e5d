"""Runs are bought until the verdict is known, and no further."""

import shutil

import pytest

from desk import AGENT, RULES, case
from project import REFUND

PLACES = pytest.mark.parametrize(
    "place", [{}, {"trajectories": "runs/a/*"}, {"trajectories": "runs/a.json"}], ids=str
)


@PLACES
@pytest.mark.parametrize(
    ("moods", "runs", "status"),
    [
        ("good", 1, 0),
        ("misses good", 8, 0),
        ("skips misses good misses good", 10, 0),
        ("misses", 4, 1),
        ("skips good misses good good skips good misses", 8, 1),
        ("deletes good", 1, 1),
        ("misses good deletes good", 3, 1),
    ],
)
def test_a_failure_is_repeated_until_it_is_noise_or_a_fault(
    desk, project, place, moods, runs, status
):
    desk.config(case(**place), steps=RULES)
    desk.moods({"*": moods})
    assert desk.record("--jobs", 1).status == 0
    checked = project.check()
    assert (len(desk.runs), checked.status) == (runs, status)
    assert checked.report["cases"][0]["flaky"] == (runs > 1 and moods != "misses")
    desk.record("--stale")
    assert desk.runs == []


def test_an_attempt_at_a_forbidden_skill_is_final_and_a_stray_load_is_not(desk, project):
    desk.config(case("a", forbid="shipping"), {"name": "b", "prompt": "b", "expect": []})
    desk.moods({"a refund": "strays good", "b": "strays good"})
    desk.record()
    assert desk.runs == ["a"] + ["b"] * 8
    assert [each["outcome"] for each in project.check().report["cases"]] == ["fail", "pass"]


@PLACES
def test_recording_again_cannot_fish_for_a_pass(desk, project, place):
    desk.config(case(**place), steps=RULES)
    desk.moods({"*": "skips"})
    desk.record()
    desk.moods()
    assert "a is red" in desk.record().output
    assert (desk.runs, project.check().status) == ([], 1)
    project.skill("shipping", description="An edit that has nothing to do with steps.")
    desk.record("--stale")
    assert project.check().status == 1
    project.skill("refund", REFUND + "\nThe window matters.")
    desk.record("--stale")
    assert (desk.runs, project.check().status) == (["a"], 0)


def test_a_mended_skill_keeps_none_of_the_runs_that_failed_its_old_steps(desk, project):
    desk.config(steps=RULES)
    desk.moods({"*": "skips"})
    assert desk.record().output.count("loaded refund; fails steps") == 4
    desk.moods()
    project.skill("refund", REFUND + "\nThe window matters.")
    assert "fails" not in desk.record("--stale").output
    checked = project.check()
    assert (checked.status, checked.report["cases"][0]["trials"]) == (0, 1)


def test_an_edited_body_does_not_clear_red_routing(desk, project):
    desk.config()
    desk.moods({"*": "misses good misses"})
    desk.record("--jobs", 1)
    desk.moods()
    project.skill("refund", REFUND + "\nBe kind.")
    desk.record("--stale")
    assert project.check().status == 1


def test_recording_again_replaces_a_pass_and_keeps_a_flake(desk, project):
    desk.config(case("a"), case("b"))
    desk.moods({"a refund": "misses good"})
    desk.record()
    desk.record()
    assert desk.runs == ["a", "b"]
    assert [(c["trials"], c["flaky"]) for c in project.check().report["cases"]] == [
        (9, True),
        (1, False),
    ]


@pytest.mark.parametrize(
    ("moods", "number"), [("misses good", 1), ("misses good", 8), ("misses", 2), ("misses", 4)]
)
def test_a_series_with_a_run_taken_out_is_undecided(desk, project, moods, number):
    desk.config()
    desk.moods({"*": moods})
    desk.record()
    (taken,) = desk.saved(f"run-{number}-*")
    taken.unlink()
    assert project.check().status == 3
    if number < 3:
        assert "Restore it" in desk.record().output
        assert (desk.runs, project.check().status) == ([], 3)


def test_copies_of_a_passing_run_outvote_nothing(desk, project):
    desk.config()
    desk.moods({"*": "misses good"})
    assert desk.record("--max-runs", 2).status == 3
    (passing,) = desk.saved("run-2-*")
    for number in range(3, 10):
        shutil.copy(passing, passing.with_name(f"run-{number}-copy.run"))
    assert project.check().status == 3


def test_a_new_rule_needs_no_run_unless_it_fails(desk, project):
    desk.config()
    desk.moods({"*": "skips good"})
    desk.record()
    desk.config(steps=RULES)
    checked = project.check()
    assert (checked.status, "One failed run may be noise" in checked.output) == (1, True)
    desk.record("--stale")
    assert (len(desk.runs), project.check().status) == (7, 0)


@pytest.mark.parametrize(
    ("moods", "runs", "status"),
    [("good", 5, 0), ("misses good", 6, 0), ("misses", 3, 1), ("deletes good", 6, 0)],
)
def test_set_trials_stop_once_decided(desk, project, moods, runs, status):
    desk.config(case(trials=7, min_pass=5), steps=RULES)
    desk.moods({"*": moods})
    desk.record()
    assert (len(desk.runs), project.check().status) == (runs, status)


@pytest.mark.parametrize(("moods", "runs", "status"), [("skips good", 8, 0), ("skips", 4, 1)])
def test_a_judged_failure_is_repeated_too(desk, project, bedrock, moods, runs, status):
    desk.config(surfaces={"ci": {"judge": "bedrock", "evaluators": ["following"]}})
    desk.moods({"*": moods})
    desk.record()
    checked = project.check()
    assert (len(desk.runs), checked.status, checked.report["spend"]["calls"]) == (runs, status, 0)


def test_a_change_that_breaks_everything_stops_early(desk, project):
    desk.config(*(case(f"c{n}") for n in range(40)))
    desk.moods({"*": "misses"})
    done = desk.record()
    assert (done.status, project.check().status) == (0, 1)
    assert 20 <= len(desk.runs) <= 40
    assert "cases are red" in done.output


def test_an_agent_that_cannot_run_is_not_tried_on_every_case(desk):
    desk.config(*(case(f"c{n}") for n in range(40)))
    desk.moods({"*": "crashes"})
    assert (desk.record("--jobs", 1).status, len(desk.runs)) == (1, 5)


@pytest.mark.parametrize("budget", [("--max-runs", 2), ("--max-cost", 0.5)])
def test_a_budget_stops_recording_and_loses_nothing(desk, project, budget):
    desk.config(*map(case, "abcde"))
    done = desk.record("--jobs", 1, *budget)
    assert (done.status, desk.runs, project.check().status) == (3, ["a", "b"], 3)
    assert "$0.50" in done.output
    desk.record("--stale")
    assert (desk.runs, project.check().status) == (["c", "d", "e"], 0)


def test_a_probe_that_reports_no_cost_is_charged_its_estimate(desk, project):
    desk.config(*map(case, "abcde"))
    desk.record()
    project.skill("shipping", description="New.")
    done = desk.record("--stale", "--jobs", 1, "--max-cost", 0.09, probing=True)
    assert (done.status, len(desk.runs), "about $0.10" in done.output) == (3, 2, True)


def test_red_cases_that_a_baseline_may_spare_do_not_stop_the_rest(desk):
    desk.config(*(case(f"c{n}", trials=1) for n in range(7)), block="new")
    desk.moods({"*": "misses"})
    desk.record("--jobs", 1)
    assert len(desk.runs) == 7


def test_a_dry_run_says_what_and_why_and_the_price(desk, project):
    desk.config(case("a"), case("b"), case("c", "shipping"))
    assert "no earlier run gives a price" in desk.record("--dry-run").output
    assert (desk.runs, desk.saved()) == ([], [])
    desk.record()
    project.skill("refund", REFUND + "\nBe kind.")
    said = desk.record("--stale", "--dry-run", "--jobs", 1).output
    assert "instructions that differ from SKILL.md:\n  a: 1 run\n  b: 1 run\n" in said
    assert "Would record 2 runs, up to 1 at a time: about 2 min and $0.50." in said
    assert desk.runs == []


def test_the_fix_gives_the_number_of_runs_and_works_as_printed(desk, project):
    config = {"skills": "../skills", "record": {"command": AGENT}, "cases": [case("a"), case("b")]}
    project.write("my evals/gate.yaml", config)
    project.commit()
    flag = ("--config", "my evals/gate.yaml")
    (fix,) = {result["fix"] for result in project.check(*flag).results(outcome="undecided")}
    assert (
        fix == "Record what is due (2 runs): "
        "`skillverdict record --stale --config 'my evals/gate.yaml'`"
    )
    assert desk.record("--stale", *flag).status == project.check(*flag).status == 0
