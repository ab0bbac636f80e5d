"""A new description costs only the start of each run, and two branches' runs merge."""

import subprocess

import pytest

from desk import RULES, case
from project import DESCRIPTIONS, REFUND, SHIPPING

CHAT = {"name": "chat", "prompt": "chat", "expect": []}


def reword(project, skill="shipping", words="Now with more words."):
    project.skill(skill, description=f"{DESCRIPTIONS[skill]} {words}")


@pytest.mark.parametrize("place", [{}, {"trajectories": "runs/a/*"}], ids=str)
def test_a_probe_answers_for_routing_and_the_older_run_for_the_rest(desk, project, place):
    desk.config(case(**place, outcome=[{"answer": "40 euros"}]), steps=RULES)
    desk.record()
    reword(project)
    stale = project.check()
    assert (stale.status, stale.one("freshness", cause="stale")["skill"]) == (1, "shipping")
    assert "1 run, stopped at the load" in stale.output
    desk.record("--stale", probing=True)
    checked = project.check()
    assert (len(desk.calls), checked.status) == (1, 0)
    assert "probe" in checked.one("routing")["run"]
    assert "probe" not in checked.one("steps")["run"] + checked.one("outcome")["run"]


def test_a_description_that_steals_another_skills_case_is_caught(desk, project):
    desk.config(case("a"), case("b", "shipping"))
    desk.record()
    reword(project)
    desk.moods({"a refund": "strays"})
    desk.record("--stale")
    assert [each["outcome"] for each in project.check().report["cases"]] == ["fail", "pass"]
    reword(project, words="")
    assert project.check("--case", "a").status == 0


def test_an_absence_runs_to_its_end_unless_it_has_a_horizon(desk, project):
    desk.config(case("a", forbid="shipping"), CHAT)
    desk.record()
    whole = len(desk.calls)
    reword(project)
    desk.record("--stale")
    assert (len(desk.calls), project.check().status, len(desk.saved())) == (whole, 0, 4)
    desk.config(case("a", forbid="shipping", horizon=1))
    reword(project, words="Other words.")
    desk.record("--stale", probing=True)
    assert (len(desk.calls), project.check().status) == (1, 0)
    desk.config(case("a", forbid="shipping"))
    assert project.check().status == 3
    desk.record("--stale")
    assert project.check().status == 0


def test_one_horizon_shortens_every_absence_and_holds_no_load_against_it(desk, project):
    project.write("skills/refund/eval_queries.json", [{"query": "no", "should_trigger": False}])
    late = case("late", forbid="billing") | {"prompt": "late refund shipping", "expect": "shipping"}
    project.skill("billing", "1. Bill.")
    desk.config(late, evals={"trials": 1})
    desk.record()
    reword(project)
    assert "absence_horizon" in desk.record("--stale", "--dry-run").output
    project.commit()
    desk.config(late, evals={"trials": 1}, absence_horizon=1)
    assert "2 runs (2 stopped" in desk.record("--stale", "--dry-run").output
    desk.record("--stale", probing=True)
    assert [call[-1] for call in desk.calls if "late" in call[1]] == ["Skill", "Skill"]
    checked = project.check("--base", "HEAD")
    assert checked.status == 0
    assert "looked for in only the first 1 call" in checked.output
    assert checked.one("routing", item="forbid refund")["reason"].startswith("in the first 1 call")


def test_a_probe_stops_once_its_skill_is_too_late_for_the_horizon(desk, project):
    desk.config(case(horizon=1, trials=1))
    desk.record()
    reword(project)
    desk.moods({"*": "strays"})
    desk.record("--stale", probing=True)
    assert (len(desk.calls), project.check().status) == (1, 1)


@pytest.mark.parametrize(("judge", "calls"), [("abstention", 4), ("selection", 2)])
def test_only_a_whole_run_shows_a_judge_that_nothing_loaded(desk, project, bedrock, judge, calls):
    plain = {"name": "a", "prompt": "plain\nls\nls -l\nwait", "forbid": "refund"}
    surfaces = {"ci": {"judge": "bedrock", "evaluators": [judge]}}
    desk.config(plain, absence_horizon=2, surfaces=surfaces)
    desk.record()
    reword(project)
    desk.record("--stale", "--no-judges", probing=calls == 2)
    assert (len(desk.calls), project.check().status) == (calls, 0)
    desk.config(plain, absence_horizon=2, surfaces={"ci": {"judge": "bedrock"}})
    desk.record("--stale")
    assert project.check().one("abstention")["outcome"] == "pass"


def test_a_case_whose_choice_only_a_judge_rates_is_probed_too(desk, project, bedrock):
    surfaces = {"ci": {"judge": "bedrock", "evaluators": ["selection"]}}
    desk.config({"name": "a", "prompt": "a refund"}, surfaces=surfaces)
    desk.record()
    reword(project)
    assert project.check().one("freshness", cause="stale")["skill"] == "shipping"
    desk.moods({"*": "strays"})
    desk.record("--stale", "--no-judges")
    assert project.check().one("selection")["skill"] == "shipping"


def test_a_probe_that_loads_one_more_skill_calls_for_a_whole_run(desk, project):
    desk.config(case("a", "shipping"), steps=RULES)
    desk.record()
    reword(project)
    desk.moods({"*": "both,deletes"})
    desk.record("--stale", "--max-runs", 1, probing=True)
    assert "no whole run" in project.check().report["headline"]
    desk.record("--stale")
    assert project.check().one("steps", outcome="fail")["skill"] == "refund"


def test_a_later_probe_that_loads_one_more_skill_does_too(desk, project):
    desk.config(case("a", "shipping", trials=2), steps=RULES)
    desk.record()
    reword(project)
    desk.moods({"*": "good both"})
    desk.record("--stale", "--max-runs", 2, "--jobs", 1, probing=True)
    assert "no whole run" in project.check().output


def test_a_forbidden_load_calls_for_no_whole_run(desk, project):
    desk.config(case("a", "shipping", forbid="refund"), steps=RULES)
    desk.record()
    reword(project)
    desk.moods({"*": "both"})
    desk.record("--stale", probing=True)
    assert (desk.runs, project.check().status) == (["a"], 1)


def test_a_judge_of_the_choice_sees_what_led_to_it(desk, project, bedrock):
    project.write("ticket.txt", f"{'Some words first. ' * 30}The customer wants the money back.")
    unnamed = {"name": "a", "prompt": "a refund\nfirst cat ticket.txt", "forbid": "shipping"}
    desk.config(unnamed, surfaces={"ci": {"judge": "bedrock", "evaluators": ["selection"]}})
    desk.record()
    reword(project)
    desk.record("--stale")
    assert "probe" in project.check().one("selection", outcome="pass")["run"]
    assert "wants the money back" in bedrock.asked[-1].prompt


def test_a_probe_that_runs_to_its_end_is_kept_whole_only_if_it_breaks_a_rule(desk, project):
    desk.config(case("a", forbid="shipping"), steps=RULES)
    desk.record()
    (whole,) = desk.saved()
    reword(project)
    desk.record("--stale")
    (probe,) = desk.saved("probe*")
    assert probe.stat().st_size < whole.stat().st_size
    reword(project, words="Other words.")
    desk.moods({"*": "deletes"})
    desk.record("--stale")
    assert project.check().one("steps", outcome="fail")["standing"] == "blocks"


def test_runs_that_never_loaded_the_skill_do_not_vouch_for_its_steps(desk, project):
    desk.config(steps=RULES)
    desk.moods({"*": "misses"})
    desk.record()
    reword(project, "refund")
    desk.moods({"*": "skips"})
    desk.record("--stale")
    assert project.check().results("steps", outcome="fail", standing="blocks")


def test_a_probe_that_chooses_another_allowed_skill_calls_for_a_whole_run(desk, project):
    desk.config(
        {"name": "a", "prompt": "a shipping", "expect_any": ["refund", "shipping"]}, steps=RULES
    )
    desk.record()
    reword(project)
    desk.moods({"*": "strays"})
    desk.record("--stale", "--max-runs", 1, probing=True)
    assert project.check().status == 3
    desk.record("--stale")
    assert project.check().one("steps")["outcome"] == "pass"


def test_superseded_runs_and_texts_are_pruned(desk, project):
    desk.config(case("a"), case("b"), case("c", "shipping"))
    desk.record()
    for edit in ("one", "two", "three"):
        reword(project, words=edit)
        desk.record("--stale", probing=True)
        project.skill("refund", f"{REFUND}\nEdit {edit}.")
        desk.record("--stale")
    assert [path.name.partition("-")[0] for path in desk.saved()] == ["run", "run", "probe", "run"]
    everything = "".join(p.read_text() for p in project.root.glob("skill-runs/**/*.*"))
    assert everything.count("`find_order`") == 1
    desk.config(case("c", "shipping"))
    notes = project.write("skill-runs/a/notes.md", "Mine.")
    desk.record("--stale")
    assert (len(desk.saved()), notes.exists(), project.check().status) == (2, True, 0)


EDITS = {
    "refund's description": (lambda project: reword(project, "refund"), True),
    "shipping's description": (reword, True),
    "a new skill": (lambda project: project.skill("billing", "1. Bill."), True),
    "refund's body": (lambda project: project.skill("refund", REFUND + "\nBe kind."), False),
    "shipping's body": (lambda project: project.skill("shipping", SHIPPING + "\nBe quick."), False),
}


@pytest.mark.parametrize(
    ("one", "other", "status"),
    [
        ("refund's description", "shipping's description", 1),
        ("a new skill", "shipping's description", 1),
        ("refund's body", "shipping's body", 0),
        ("refund's body", "shipping's description", 0),
    ],
)
def test_two_branches_merge_without_a_conflict(desk, project, one, other, status):
    desk.config(case("a"), case("b"), case("c", "shipping"), CHAT)
    desk.record()
    project.skill("billing", "1. Bill.", description="To be reworded.")
    desk.record("--stale", probing=True)
    project.commit()
    for branch, name in (("one", one), ("other", other)):
        project.git("checkout", "-b", branch, "main")
        edit, probing = EDITS[name]
        edit(project)
        desk.record("--stale", probing=probing)
        project.commit()
        changes = project.git("diff", "--name-status", "--find-renames=30%", "main")
        assert "\nR" not in changes
    project.git("merge", "--no-edit", "one")
    assert project.check().status == status
    desk.record("--stale", probing=True)
    assert project.check().status == 0


def test_a_checkout_with_windows_line_ends_is_as_fresh(desk, project, tmp_path, monkeypatch):
    project.write("CLAUDE.md", "Be brief.\nBe kind.\n")
    desk.config()
    desk.record()
    project.commit()
    clone = ["git", "clone", "-q", "-c", "core.autocrlf=true", project.root, tmp_path / "clone"]
    subprocess.run(clone, check=True)
    assert b"\r\n" in next((tmp_path / "clone/skill-runs/a").iterdir()).read_bytes()
    assert project.check("--config", tmp_path / "clone/skills-eval.yaml").status == 0
