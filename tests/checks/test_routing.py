import json

import pytest

from project import GOOD, NO_SKILL, WRONG_SKILL, call, load, refused, run

BOTH = run(load("refund"), load("shipping"))
STOPPED = run(call("find_order"), answer=None)
DELEGATED = run(call("helper", "All done."))
WITH_SUBAGENT = {"tools": {"subagents": ["helper"]}}
STATUS = {"pass": 0, "fail": 1, "undecided": 3}


@pytest.mark.parametrize(
    ("recording", "case", "verdict", "cause"),
    [
        (GOOD, {"expect": ["refund"]}, "pass", None),
        (NO_SKILL, {"expect": ["refund"]}, "fail", "never-asked"),
        (WRONG_SKILL, {"expect": ["refund"]}, "fail", "loaded-another"),
        (run(refused("refund")), {"expect": ["refund"]}, "fail", "refused"),
        (run(refused("refnd")), {"expect": ["refund"]}, "fail", "refused"),
        (run(refused("refnd"), load("refund")), {"expect": "refund", "only": True}, "pass", None),
        (
            run(call("skills", None, skill_name="refund"), answer=None),
            {"expect": ["refund"]},
            "fail",
            "no-outcome",
        ),
        (GOOD, {"forbid": ["shipping"]}, "pass", None),
        (BOTH, {"forbid": ["shipping"]}, "fail", "unwanted-load"),
        (run(refused("shipping")), {"forbid": ["shipping"]}, "fail", "unwanted-load"),
        (NO_SKILL, {"expect": []}, "pass", None),
        (GOOD, {"expect": []}, "fail", "unwanted-load"),
        (run(refused("anything")), {"expect": []}, "fail", "unwanted-load"),
        (WRONG_SKILL, {"expect_any": ["refund", "shipping"]}, "pass", None),
        (NO_SKILL, {"expect_any": ["refund", "shipping"]}, "fail", "never-asked"),
        (BOTH, {"expect": ["refund", "shipping"], "ordered": True}, "pass", None),
        (BOTH, {"expect": ["shipping", "refund"], "ordered": True}, "fail", "wrong-order"),
        (BOTH, {"expect": ["refund"]}, "pass", None),
        (BOTH, {"expect": ["refund"], "only": True}, "fail", "unwanted-load"),
        (STOPPED, {"expect": ["refund"]}, "undecided", "gap"),
        (STOPPED, {"expect": []}, "undecided", "gap"),
        (DELEGATED, {"forbid": ["refund"]}, "undecided", "gap"),
        (run(load("refund"), call("helper")), {"expect": ["refund"]}, "pass", None),
        (run(load("refund"), call("helper")), {"forbid": ["refund"]}, "fail", "unwanted-load"),
    ],
)
def test_routing(project, recording, case, verdict, cause):
    outcome = project.check_one(recording, sections=WITH_SUBAGENT, **case)
    assert (outcome.report["verdict"], outcome.status) == (verdict, STATUS[verdict])
    assert {r["cause"] for r in outcome.results("routing")} - {None} == {cause} - {None}


def test_a_refusal_quotes_the_harness(project):
    result = project.check_one(run(refused("refnd")), expect=["refund"]).one("routing")
    assert "Skill 'refnd' not found" in result["reason"]
    assert result["evidence"][0]["quote"] == 'skills {"skill_name": "refnd"}'


def stream(skills):
    answer = {"role": "assistant", "content": [{"type": "text", "text": "Done."}]}
    records = [
        {"type": "system", "subtype": "init", "session_id": "s", "skills": skills},
        {"type": "assistant", "message": answer, "session_id": "s"},
        {"type": "result", "subtype": "success", "result": "Done.", "session_id": "s"},
    ]
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("case", [{"expect": "refund"}, {"forbid": "refund"}, {"expect": []}])
def test_a_slash_prompt_in_a_format_that_hides_it_is_undecided(project, case):
    result = project.check_one(stream(["refund"]), prompt="/refund 7731", **case).one("routing")
    assert (result["outcome"], result["cause"]) == ("undecided", "format-cannot-show")
    assert "transcript" in result["fix"]


def test_avoiding_a_skill_that_was_never_offered_proves_nothing(project):
    assert project.check_one(stream(["refund", "shipping"]), forbid="shipping").status == 0
    assert project.check_one(stream(["bundled"]), expect=[]).status == 3
    outcome = project.check_one(stream(["refund"]), forbid="shipping")
    assert outcome.one("routing")["cause"] == "not-offered"
