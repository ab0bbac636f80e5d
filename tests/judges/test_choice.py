import pytest

from fakes.scripted_judge import fair, kind_of, section
from project import ANSWER, FIND, GOOD, NO_SKILL, REQUEST, WRONG_SKILL, call, load, run


def judged(project, recording, evaluators, surface=None, sections=None, **case):
    surfaces = {"ci": {"judge": "bedrock", "evaluators": evaluators, **(surface or {})}}
    return project.check_one(recording, sections={"surfaces": surfaces, **(sections or {})}, **case)


def test_selection_sees_the_catalog_and_only_what_came_before(project, bedrock):
    outcome = judged(project, run(FIND, load("refund"), call("later_call")), "selection")
    assert (outcome.status, outcome.one("selection")["score"]) == (0, 1.0)
    (asked,) = bedrock.asked
    assert "shipping: Track a parcel" in section(asked, "catalog")
    assert REQUEST in asked.prompt
    assert "find_order" in asked.prompt
    assert "later_call" not in asked.prompt
    assert ANSWER not in asked.prompt


def test_a_wrong_pick_points_at_the_overlap(project, bedrock):
    bedrock.reply = lambda asked: fair(asked) | {"right_choice": False, "better_skill": "refund"}
    result = judged(project, WRONG_SKILL, "selection").one("selection")
    assert (result["outcome"], result["score"], result["line"]) == ("fail", 0.0, 3)
    assert "overlaps that of refund" in result["fix"]


def test_a_choice_that_the_case_names_costs_no_call_unless_asked_for(project, bedrock):
    result = judged(project, GOOD, "selection", expect="refund").one("selection")
    assert (result["reason"], bedrock.asked) == ("the case names this skill as right", [])
    outcome = judged(project, GOOD, "selection", {"judge_expected": True}, expect="refund")
    assert outcome.one("selection")["outcome"] == "pass"


@pytest.mark.parametrize(
    "evidence", [[], [{"event": 1, "quote": "never said this"}], [{"event": 6, "quote": ANSWER}]]
)
def test_a_yes_without_evidence_is_undecided(project, bedrock, evidence):
    bedrock.reply = lambda asked: fair(asked) | {"evidence": evidence}
    assert judged(project, GOOD, "selection").one("selection")["cause"] == "unverified"
    assert len(bedrock.asked) == 2


@pytest.mark.parametrize(
    ("missed", "status", "skill"), [("", 0, None), ("refund", 1, "refund"), ("invented", 3, None)]
)
def test_abstention_names_the_missed_skill(project, bedrock, missed, status, skill):
    bedrock.reply = lambda asked: fair(asked) | {"missed_skill": missed}
    outcome = judged(project, NO_SKILL, "abstention")
    assert (outcome.status, outcome.one("abstention")["skill"]) == (status, skill)


def test_abstention_is_not_judged_where_the_case_wants_no_skill(project, bedrock):
    outcome = judged(project, NO_SKILL, "abstention", expect=[])
    assert (outcome.one("abstention")["outcome"], bedrock.asked) == ("not_applicable", [])


def custom(project, template, recording=GOOD, **limits):
    scale = [
        {"label": label, "value": value, "definition": label}
        for label, value in (("Good", 1), ("Fair", 0.5), ("Poor", 0))
    ]
    evaluators = {"tone": {"template": template, "scale": scale, **limits}}
    return judged(project, recording, "tone", sections={"evaluators": evaluators})


def test_invoked_skill_limits_an_evaluator_to_loads_and_what_came_before(project, bedrock):
    outcome = custom(project, "{invoked_skill} {available_skills} {user_message} {context}")
    assert (outcome.one("tone")["skill"], outcome.status) == ("refund", 0)
    (asked,) = bedrock.asked
    assert asked.prompt.startswith("refund (not recorded by this harness)")
    assert REQUEST in asked.prompt
    assert "find_order" not in asked.prompt


def test_skill_content_widens_the_context_and_values_stay_text(project, bedrock):
    custom(project, "{skill_content} {context}", run(load("refund"), call("echoed", "{context}")))
    (asked,) = bedrock.asked
    assert "# Refunds" in asked.prompt
    assert asked.prompt.count(ANSWER) == 1


def test_any_other_template_rates_each_call_and_keeps_the_worst(project, bedrock):
    bedrock.reply = lambda a: {"note": "", "label": "fair" if "get_policy" in a.prompt else "Good"}
    result = custom(project, "{tool_turn}").one("tone")
    assert (result["outcome"], result["score"], result["evidence"][0]["event"]) == ("fail", 0.5, 4)
    assert [kind_of(asked) for asked in bedrock.asked] == ["custom"] * 4
    assert custom(project, "{tool_turn}", pass_at=0.5).status == 0


def test_a_label_off_the_scale_is_undecided(project, bedrock):
    bedrock.reply = lambda _: {"note": "", "label": "Excellent"}
    assert custom(project, "{invoked_skill}").status == 3
