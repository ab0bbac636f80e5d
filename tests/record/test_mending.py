"""`record --stale` gets out of every state, and buys no more than that takes."""

import json
import shlex

import pytest

from desk import AGENT, RULES, case
from project import REFUND

OUTCOME = [{"answer": "40 euros"}]


def reword(project, words="New."):
    project.skill("shipping", description=words)


def cut(path):
    path.write_text(path.read_text()[:-40])


def mends(desk, project, runs, *options, probing=False):
    assert desk.record("--stale", *options, probing=probing).status == 0
    assert (len(desk.runs), project.check().status) == (runs, 0)
    desk.record("--stale", *options)
    assert desk.runs == []


def test_a_damaged_probe_takes_one_probe(desk, project):
    desk.config()
    desk.record()
    reword(project)
    desk.record("--stale", probing=True)
    cut(*desk.saved("probe-*"))
    assert all("record --stale" in r["fix"] for r in project.check().results(cause="unreadable"))
    mends(desk, project, 1, probing=True)
    assert len(desk.saved()) == 2


def test_a_damaged_control_is_only_a_missing_control(desk, project):
    desk.config(case(outcome=OUTCOME))
    desk.record("--control")
    cut(*desk.saved("control-*"))
    assert project.check().status == 0
    mends(desk, project, 1, "--control")
    assert len(desk.saved()) == 2


@pytest.mark.parametrize("trajectories", ["runs/1.json", "runs/*"])
@pytest.mark.parametrize("harm", ["stamp", "edit", "empty"])
def test_a_run_stands_in_for_an_unreadable_file_as_it_was(desk, project, trajectories, harm):
    desk.config(case(trajectories=trajectories))
    path = project.root / "runs/1.json"
    if harm == "empty":
        project.write("runs/1.json", "")
    else:
        desk.record()
        edited = path.read_text().replace("40 euros", "50 euros")
        project.write(*(("runs/1.json", edited) if harm == "edit" else ("runs/1.json.stamp", "{")))
    before = path.read_text()
    assert project.check().status == 3
    mends(desk, project, 1)
    project.skill("refund", REFUND + "\nBe kind.")
    mends(desk, project, 1)
    assert path.read_text() == before
    path.write_text("Something else that cannot be read.")
    assert project.check().status == 3


def test_a_replaced_file_of_the_users_does_not_come_back(desk, project):
    desk.config(case(trajectories="runs/a.json"))
    desk.record()
    (project.root / "runs/a.json.stamp").unlink()
    project.skill("refund", REFUND + "\nBe kind.")
    mends(desk, project, 1)
    reword(project)
    assert {r["run"].split("/")[0] for r in project.check().results(cause="stale")} == {
        "skill-runs"
    }
    assert "a: 1 probe" in desk.record("--stale", "--dry-run").output


def test_two_branches_that_went_on_with_one_series_hide_no_failure(desk, project):
    desk.config()
    desk.moods({"*": "misses"})
    desk.record("--max-runs", 1)
    project.commit()
    for branch, mood in (("red", "misses"), ("green", "good")):
        project.git("checkout", "-b", branch, "main")
        desk.moods({"*": mood})
        desk.record("--stale")
        project.commit()
    project.git("merge", "--no-edit", "red")
    checked = project.check()
    assert (checked.status, len(checked.report["runs"])) == (1, 11)


def test_a_run_whose_catalog_another_branch_pruned_needs_only_a_probe(desk, project):
    desk.config()
    desk.record()
    reword(project)
    (catalog,) = (
        p for p in project.root.glob("skill-runs/_texts/*") if "shipping" in p.read_text()
    )
    catalog.unlink()
    assert "a: 1 probe" in desk.record("--stale", "--dry-run").output
    mends(desk, project, 1, probing=True)


@pytest.mark.parametrize(("settings", "runs"), [({}, 0), ({"forbid": "shipping"}, 1)])
def test_only_an_absence_needs_the_catalog_of_todays_descriptions(desk, project, settings, runs):
    desk.config(case(**settings))
    desk.record()
    (catalog,) = (
        p for p in project.root.glob("skill-runs/_texts/*") if "shipping" in p.read_text()
    )
    catalog.unlink()
    assert project.check().status == 3 * runs
    mends(desk, project, runs)


@pytest.mark.parametrize("moods", ["good", "skips good"])
@pytest.mark.parametrize("probed", [True, False])
def test_a_new_test_after_a_new_description_takes_one_whole_run(desk, project, moods, probed):
    desk.config(steps=RULES)
    desk.moods({"*": moods})
    desk.record()
    reword(project)
    if probed:
        desk.record("--stale", probing=True)
    desk.config(case(outcome=[{"run": "true"}]), steps=RULES)
    assert "(1 run)" in project.check().output
    mends(desk, project, 1)


def test_a_series_that_is_not_kept_cannot_be_made_whole(desk):
    desk.config()
    assert (desk.record("--whole-series", "abcd1234").status, desk.runs) == (2, [])


def test_going_on_with_a_whole_recording_makes_the_runs_that_were_left(desk):
    desk.config(*map(case, "abc"))
    desk.record("--jobs", 1)
    said = desk.record("--max-runs", 1).output
    assert desk.record(*shlex.split(said.partition("with: skillverdict record")[2])).status == 0
    assert desk.runs == ["b", "c"]


def test_the_fix_counts_the_repeats_of_a_run_that_failed(desk, project):
    desk.config(case("a"), case("b"))
    desk.moods({"a refund": "misses good"})
    desk.record("--max-runs", 1, "--jobs", 1)
    assert "(8 runs)" in project.check().output
    assert "Would record 8 runs" in desk.record("--stale", "--dry-run").output
    mends(desk, project, 8)


def test_a_new_test_does_not_clear_a_red_case(desk, project):
    desk.config(steps=RULES)
    desk.moods({"*": "deletes good"})
    desk.record()
    desk.config(case(outcome=[{"run": "true"}]), steps=RULES)
    assert "a is red" in desk.record("--stale").output
    assert (desk.runs, project.check().status) == ([], 1)


@pytest.mark.parametrize(
    ("settings", "moods"),
    [
        ({"trials": 3}, "good deletes good"),
        ({"trials": 4, "min_pass": 3}, "skips"),
        ({}, "misses good deletes good"),
    ],
)
def test_what_a_probe_did_wrong_on_its_way_to_the_end_counts(desk, project, settings, moods):
    desk.config(case(forbid="shipping", **settings), steps=RULES)
    desk.record()
    reword(project)
    desk.moods({"*": moods})
    desk.record("--stale")
    assert project.check().results("steps", outcome="fail", standing="blocks")


@pytest.mark.parametrize("mood", ["misses", "crashes"])
def test_a_broken_advisory_agent_stops_no_other(desk, project, mood):
    cases = [case(f"c{n}") for n in range(8)]
    agents = {
        "next": {"command": AGENT, "model": "next", "advisory": True},
        "main": {"command": AGENT},
    }
    desk.config(*cases, agents=agents)
    desk.moods({f"next: {each['prompt']}": mood for each in cases})
    assert "Gave up on the advisory agent next" in desk.record("--jobs", 1).output
    assert len({prompt for model, prompt, *_ in desk.calls if model == "next"}) == 5
    assert project.check().status == 0


def test_going_on_keeps_to_what_was_chosen(desk):
    desk.config(*map(case, ("a", "b c", "d")))
    said = desk.record("--case", "a", "--case", "b c", "--max-runs", 1).output
    desk.record(*shlex.split(said.partition("Go on with: skillverdict record")[2]))
    assert desk.runs == ["b"]


def test_recording_again_under_a_budget_gets_round_the_suite(desk):
    desk.config(*map(case, "abc"))
    desk.record("--jobs", 1)
    for name in "abc":
        desk.record("--max-runs", 1)
        assert desk.runs == [name]


def test_the_fix_for_a_missing_control_names_the_config(desk, project):
    config = {"record": {"command": AGENT}, "cases": [case()], "min_gain": {"refund": "10%"}}
    project.write("other.yaml", json.dumps(config))
    fix = project.check("--config", "other.yaml").one("gain")["fix"]
    assert "`skillverdict record --stale --config other.yaml --control`" in fix


def test_no_run_is_bought_that_could_not_be_saved(desk, project):
    desk.config()
    file = project.write("skill-runs", "")
    assert (desk.record().status, desk.runs) == (2, [])
    file.unlink()
    (project.root / "elsewhere").mkdir()
    (project.root / "skill-runs").symlink_to("elsewhere")
    done = desk.record()
    assert (done.status, desk.runs, "symbolic link" in done.output) == (2, [], True)


def test_runs_that_a_case_names_are_not_pruned(desk, project):
    desk.config()
    desk.record()
    desk.config(case(trajectories="skill-runs/a/*.run") | {"name": "b"})
    mends(desk, project, 0)


def test_a_run_that_cannot_settle_its_case_is_said_to_be(desk):
    desk.config(case(setup="echo 'Then do one more thing.' >> skills/refund/SKILL.md"))
    assert "a: the new run does not settle it" in desk.record().output


def test_a_renamed_case_keeps_its_runs_until_they_are_replaced(desk, project):
    other = case("b", "shipping")
    desk.config(case(), other)
    desk.record()
    project.commit()
    desk.config(case() | {"name": "Renamed"}, other)
    assert project.check("--case", "Renamed").status == 0
    assert project.check("--base", "HEAD").report["base"]["weakenings"] == []
    mends(desk, project, 0)
    reword(project)
    mends(desk, project, 2, probing=True)
    project.skill("refund", REFUND + "\nBe kind.")
    mends(desk, project, 1)
    assert not (project.root / "skill-runs/a").exists()


def test_a_new_name_does_not_clear_a_red_case(desk, project):
    desk.config(steps=RULES)
    desk.moods({"*": "deletes good"})
    desk.record()
    desk.config(case() | {"name": "b"}, steps=RULES)
    desk.record()
    assert (desk.runs, project.check().status) == ([], 1)


def test_trying_a_second_agent_costs_only_its_own_runs(desk, project):
    desk.config(case("a"), case("a") | {"name": "twin"})
    desk.moods({"*": "misses good"})
    desk.record()
    project.commit()
    agents = {"next": {"command": AGENT, "model": "next"}, "main": {"command": AGENT}}
    desk.config(case("a"), case("a") | {"name": "twin"}, agents=agents)
    desk.record("--stale")
    assert ({model for model, *_ in desk.calls}, len(desk.runs)) == ({"next"}, 2)
    checked = project.check("--base", "HEAD")
    assert (checked.status, checked.report["base"]["weakenings"]) == (0, [])


def test_a_case_takes_no_runs_of_a_twin_that_a_filter_hides(desk, project):
    desk.config()
    desk.record()
    desk.config(case(), case() | {"name": "twin"})
    assert project.check("--case", "twin").status == 3


def test_the_fix_counts_the_trials_of_every_open_series(desk, project):
    desk.config()
    desk.record()
    reword(project)
    desk.record("--stale", probing=True)
    desk.config(case(trials=3))
    assert all(
        "(4 runs, 2 stopped at the load)" in r["fix"]
        for r in project.check().results(cause="too-few-trials")
    )
    mends(desk, project, 4, probing=True)


@pytest.mark.parametrize(
    ("addition", "status"),
    [
        ("5. Clear the cart with `delete_order`.", 3),
        ("- You must write to the bank.", 3),
        ("**Important:** never round up.", 3),
        ("Do not use `delete_order` on an order.", 0),
        ("The ledger always balances.", 0),
        ("```\n# You must be root\n```", 0),
    ],
)
def test_a_new_order_needs_a_step_of_its_own(desk, project, addition, status):
    rules = {"refund": [*RULES["refund"][:4], {"step": "Keep orders", "never": "delete_order"}]}
    body = REFUND.partition("amount.")[0] + "amount.\n"
    project.skill("refund", body)
    desk.config(steps=rules)
    project.commit()
    project.skill("refund", f"{body}\n{addition}")
    desk.record()
    assert project.check("--base", "HEAD").status == status
