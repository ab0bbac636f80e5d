"""What an agent did wrong stays on record for as long as it says something about the checkout."""

import re
import shlex

import pytest

from desk import RULES, case
from project import REFUND, SHIPPING

JUDGED = {"ci": {"judge": "bedrock", "evaluators": ["following"]}}


def reword(project, words="New.", body=SHIPPING):
    project.skill("shipping", body, words)


def breaks_the_ban(project):
    checked = project.check()
    return checked.status == 1 and checked.results("steps", outcome="fail", standing="blocks")


def as_printed(text):
    return shlex.split(re.search(r"skillverdict record ([^`\n]*)", text)[1])


def test_a_prohibition_that_is_broken_before_a_probe_stops_is_red(desk, project):
    desk.config(steps=RULES)
    desk.record()
    reword(project)
    desk.moods({"*": "deletes-first good"})
    desk.record("--stale", probing=True)
    assert (len(desk.calls), bool(breaks_the_ban(project))) == (2, True)
    desk.config(steps={"refund": RULES["refund"][:4]})
    desk.record("--stale")
    assert (desk.runs, project.check().status) == (["a"], 0)


@pytest.mark.parametrize(
    ("settings", "moods", "check"),
    [({}, "deletes-first,crashes", "steps"), ({"forbid": "shipping"}, "strays,crashes", "routing")],
)
def test_a_crash_does_not_wipe_out_what_came_before_it(desk, project, settings, moods, check):
    desk.config(case(**settings), steps=RULES)
    desk.moods({"*": f"{moods} good"})
    assert "out of credit" in desk.record().output
    desk.record("--stale")
    assert project.check().results(check, outcome="fail", standing="blocks")
    project.skill("refund", REFUND + "\nNever, really.", "Other words.")
    desk.record("--stale")
    assert project.check().status == 0


def test_a_crash_that_broke_nothing_leaves_no_run(desk):
    desk.config(steps=RULES)
    desk.moods({"*": "crashes"})
    assert (desk.record().status, desk.saved()) == (1, [])


@pytest.mark.parametrize("as_probes", [False, True])
def test_the_edit_of_a_skill_that_another_run_loaded_clears_no_ban(desk, project, as_probes):
    desk.config(case(only=True), steps=RULES)
    if as_probes:
        desk.record()
        reword(project, "Older.")
    desk.moods({"*": "strays deletes good"})
    desk.record("--stale", "--jobs", 1)
    assert "Never delete" in project.check().report["headline"]
    reword(project, body=SHIPPING + "\nBe quick.")
    desk.record("--stale")
    assert breaks_the_ban(project)


def test_a_new_description_clears_no_ban_of_a_run_that_was_misrouted(desk, project):
    desk.config(case(expect=["refund", "shipping"]), steps=RULES)
    desk.moods({"*": "deletes both"})
    desk.record()
    reword(project)
    desk.record("--stale")
    assert breaks_the_ban(project)
    project.skill("refund", REFUND + "\nNever, really.")
    desk.record("--stale")
    assert project.check().status == 0


@pytest.mark.parametrize("trials", [1, 3])
def test_a_waived_ban_of_another_skill_vouches_for_no_steps(desk, project, trials):
    waiver = {"skill": "refund", "reason": "Known.", "expires": "2999-01-01"}
    steps = RULES | {"shipping": [{"step": "Look at the policy", "call": "get_policy"}]}
    desk.config(case("a", "shipping", trials=trials), steps=steps, waivers=[waiver])
    desk.moods({"*": "strays,deletes"})
    desk.record()
    reword(project)
    desk.moods({"*": "skips"})
    desk.record("--stale")
    checked = project.check()
    assert checked.results("steps", skill="shipping", outcome="fail", standing="blocks")
    assert checked.results("steps", skill="refund", outcome="fail", standing="waived")
    desk.moods()
    reword(project, body=SHIPPING + "\nLook at the policy.")
    desk.record("--stale")
    assert project.check().status == 0


def test_a_ban_that_was_broken_before_a_turn_that_wrote_nothing_stays(desk, project):
    desk.config({"name": "a", "turns": ["a refund", "more"], "expect": "refund"}, steps=RULES)
    desk.moods({"a refund": "deletes good", "more": "silent good"})
    desk.record()
    desk.record("--stale")
    assert breaks_the_ban(project)


def test_a_red_case_keeps_no_more_crashes(desk):
    desk.config(case(forbid="shipping"))
    desk.moods({"*": "strays,crashes"})
    assert (desk.record().status, desk.record("--stale").status, len(desk.saved())) == (0, 1, 1)


def test_an_outvoted_slip_does_not_outlive_the_runs_that_outvoted_it(desk, project):
    desk.config(case(only=True), steps=RULES)
    desk.record()
    reword(project)
    desk.moods({"*": "misses skips good"})
    desk.record("--stale", "--jobs", 1)
    reword(project, "Newer.")
    desk.record("--stale")
    assert (desk.runs, len(desk.saved()), project.check().status) == (["a"], 1, 0)


def test_without_the_judge_runs_of_older_instructions_are_still_pruned(desk, project):
    desk.config(surfaces=JUDGED)
    for words in ("Be kind.", "Be kinder."):
        project.skill("refund", f"{REFUND}\n{words}")
        desk.record("--stale", "--no-judges")
    assert len(desk.saved()) == 1


def test_steps_that_failed_among_probes_are_tried_again_at_the_next_description(desk, project):
    desk.config(case(only=True), steps=RULES)
    desk.record()
    reword(project)
    desk.moods({"*": "misses skips"})
    desk.record("--stale", "--jobs", 1)
    reword(project, "Newer.")
    assert "a: 1 run" in desk.record("--stale", "--dry-run").output
    desk.config(steps=RULES)
    desk.record("--stale")
    assert project.check().results("steps", outcome="fail", standing="blocks")


def test_without_the_judge_a_new_body_clears_no_choice_that_it_may_have_failed(desk, project):
    desk.config(surfaces={"ci": {"judge": "bedrock", "judge_expected": True}})
    desk.record("--no-judges")
    reword(project)
    desk.record("--stale", "--no-judges", probing=True)
    project.skill("refund", REFUND + "\nBe kind.")
    desk.record("--stale", "--no-judges")
    assert desk.saved("probe-*")


def test_a_trigger_lists_majority_outvotes_no_prohibition(desk, project):
    project.write("skills/refund/eval_queries.json", [{"query": "refund", "should_trigger": True}])
    desk.config(case("b", "shipping"), evals={}, steps=RULES)
    desk.moods({"refund": "good deletes good"})
    desk.record()
    assert breaks_the_ban(project)


@pytest.mark.parametrize("lost", ["shipping", "find_order"], ids=["catalog", "instructions"])
def test_a_shared_text_that_a_merge_pruned_clears_no_ban(desk, project, lost):
    desk.config(steps=RULES)
    desk.moods({"*": "deletes good"})
    desk.record()
    (text,) = (p for p in project.root.glob("skill-runs/_texts/*") if lost in p.read_text())
    text.unlink()
    desk.record("--stale")
    assert (desk.runs, bool(breaks_the_ban(project))) == ([], True)


def test_a_merge_outvotes_no_red_series(desk, project):
    desk.config()
    desk.moods({"*": "misses"})
    desk.record("--max-runs", 1)
    project.commit()
    for branch, moods in (("red", "good good good good good misses"), ("green", "good")):
        project.git("checkout", "-b", branch, "main")
        desk.moods({"*": moods})
        desk.record("--stale", "--jobs", 1)
        project.commit()
    project.git("merge", "--no-edit", "red")
    assert project.check().status == 1


def test_a_new_name_and_a_new_body_clear_no_red_routing(desk, project):
    desk.config()
    desk.record()
    reword(project)
    desk.moods({"*": "misses"})
    desk.record("--stale")
    desk.moods()
    desk.config(case() | {"name": "b"})
    for words in ("Be kind.", "Be kinder."):
        project.skill("refund", f"{REFUND}\n{words}")
        desk.record("--stale")
        assert (desk.runs, project.check().status) == (["a"], 1)
    reword(project, "Mended.")
    desk.record("--stale")
    assert project.check().status == 0
    assert not (project.root / "skill-runs/a").exists()


@pytest.mark.parametrize("place", [{}, {"trajectories": "runs/a/*"}], ids=str)
def test_recording_without_the_judge_replaces_nothing_that_it_failed(desk, project, bedrock, place):
    desk.config(case(**place), surfaces=JUDGED)
    desk.moods({"*": "skips"})
    desk.record()
    desk.moods()
    done = desk.record("--no-judges")
    assert (done.status, "no judge has said" in done.output) == (3, True)
    assert (desk.runs, project.check().status) == ([], 1)


def test_a_named_file_is_recorded_again_without_the_judge(desk, bedrock):
    desk.config(case(trajectories="runs/a.json"), surfaces=JUDGED)
    desk.record("--no-judges")
    desk.record("--no-judges")
    assert (desk.runs, desk.saved()) == (["a"], [])


@pytest.mark.parametrize("budget", [(), ("--max-runs", 2)], ids=["one run", "an open series"])
def test_whoever_has_no_judge_can_repeat_what_the_gates_judge_failed(
    desk, project, bedrock, budget
):
    desk.config(case("a"), case("b"), surfaces=JUDGED)
    desk.moods({"a refund": "skips good"})
    desk.record("--no-judges")
    if budget:
        desk.record("--stale", *budget)
    desk.record(*as_printed(project.check().output), "--no-judges")
    assert (set(desk.runs), project.check().status) == ({"a"}, 0)


def test_two_branches_whose_recording_failed_merge_and_are_undecided(desk, project):
    desk.config(case("a"), case("b"))
    desk.record()
    project.commit()
    for branch, mood in (("one", "crashes"), ("other", "vanishes")):
        project.git("checkout", "-b", branch, "main")
        desk.moods({"*": mood})
        desk.record("--case", "a")
        project.commit()
    project.git("merge", "--no-edit", "one")
    assert project.check().status == 3
    desk.config(case("b"))
    desk.record("--stale")
    assert not (project.root / "skill-runs/a").exists()
