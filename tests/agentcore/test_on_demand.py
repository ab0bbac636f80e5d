import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcore.telemetry import REFUND, TEMPLATE, load, recording, span_id, surface, tool
from fakes.agentcore import FOLLOWING, SELECTION
from project import GOOD
from skillverdict.agentcore import on_demand
from skillverdict.safety.masking import Masker

THROTTLED = {"errorCode": "ThrottlingException", "errorMessage": "Rate exceeded"}
UNMAPPED = {"errorCode": "ToolSpanMappingException", "errorMessage": "Failed to parse the tool"}


def check(project, *calls, sections=None, **settings):
    sections = {"surfaces": surface(**settings), **(sections or {})}
    return project.check_one(recording("s1", *(calls or REFUND)), sections=sections)


def in_turn(*answers):
    remaining = list(answers)
    return lambda evaluator, session, skill: remaining.pop(0)


def foreign(aws, scale, level="TOOL_CALL"):
    judge = {"instructions": "Rate {invoked_skill}.", "ratingScale": scale}
    made = aws.CreateEvaluator("tone", level=level, evaluatorConfig={"llmAsAJudge": judge})
    made["status"] = "ACTIVE"
    return made


def numbers(*values):
    return {"numerical": [{"value": v, "label": f"L{v}", "definition": "d"} for v in values]}


def test_scores_reach_their_skills_from_one_call_an_evaluator(project, aws):
    aws.score = lambda evaluator, _, skill: (
        0.5 if (evaluator, skill) == (FOLLOWING, "shipping") else 1
    )
    checked = check(project, *REFUND, load("shipping"))
    assert checked.status == 1
    failure = checked.one("following", skill="shipping")
    assert (failure["score"], failure["reason"]) == (0.5, "Partially Followed: as scripted")
    assert failure["span"]["span_id"] == span_id("s1", 4)
    assert [r["outcome"] for r in checked.results(surface="aws")].count("pass") == 3
    loads = {"spanIds": [span_id("s1", 1), span_id("s1", 4)]}
    calls = sorted((c["evaluatorId"], c["evaluationTarget"]) for c in aws.received("Evaluate"))
    assert calls == [(FOLLOWING, loads), (SELECTION, loads)]
    spend = {"calls": 2, "stored": 0, "input_tokens": 3600, "output_tokens": 400}
    assert checked.report["spend"] == spend


def test_the_first_of_twelve_loads_is_not_lost(project, aws):
    aws.score = in_turn(0.25, *[1.0] * 11)
    checked = check(project, *[load("refund"), tool("find_order")] * 12, evaluators="following")
    assert [len(c["evaluationTarget"]["spanIds"]) for c in aws.received("Evaluate")] == [10, 2]
    assert (checked.status, checked.one("following")["score"]) == (1, 0.25)


@pytest.mark.parametrize(
    ("answers", "outcome"),
    [
        ((1.0, 0.75), "pass"),
        ((1.0, None), "undecided"),
        ((UNMAPPED, 1.0), "undecided"),
        ((None, 0.25), "fail"),
        ((None, None), "undecided"),
        ((1.0, {"label": "Mostly Followed"}), "pass"),
        ((1.0, {"label": "Splendid"}), "undecided"),
        ((1.0, {"value": 3.0}), "undecided"),
    ],
)
def test_a_skill_that_loaded_twice_needs_both_scores(project, aws, answers, outcome):
    aws.score = in_turn(*answers)
    checked = check(project, *REFUND, load("refund"), evaluators="following")
    assert checked.one("following")["outcome"] == checked.report["verdict"] == outcome
    assert len(aws.received("Evaluate")) == 1


def test_throttling_is_outlasted_inside_and_outside_a_200(project, aws):
    aws.refusals["Evaluate"] = ["Throttling"] * 3
    aws.score = in_turn(1.0, THROTTLED, THROTTLED, 1.0)
    assert check(project, *REFUND, load("shipping"), evaluators="following").status == 0
    assert aws.received("Evaluate")[-1]["evaluationTarget"] == {"spanIds": [span_id("s1", 4)]}


def test_failing_scores_are_stored_and_errors_are_not(project, aws):
    aws.score = lambda evaluator, session, skill: 0.0 if skill == "refund" else THROTTLED
    first = check(project, *REFUND, load("shipping"), evaluators="following")
    assert "Rate exceeded" in first.one("following", skill="shipping")["reason"]
    aws.score = lambda *_: 1.0
    second = project.check()
    assert [r["outcome"] for r in second.results("following")] == ["fail", "pass"]
    aws.calls.clear()
    assert (project.check().report["results"], aws.calls) == (second.report["results"], [])


def test_another_session_gets_no_stored_answer(project, aws):
    assert check(project).status == 0
    aws.score = lambda *_: 0.0
    assert check(project, *REFUND[:2]).status == 1


def test_a_recording_without_spans_is_undecided(project, aws):
    checked = project.check_one(GOOD, sections={"surfaces": surface()})
    assert (checked.status, aws.calls) == (3, [])
    assert "needs OpenTelemetry spans" in checked.one("following")["reason"]


def test_a_session_over_the_limit_is_not_sent(project, aws, monkeypatch):
    monkeypatch.setattr(on_demand, "MOST_RECORDS", 7)
    checked = check(project)
    assert (checked.status, aws.calls) == (3, [])
    assert "8 records, and AgentCore takes 7" in checked.one("following")["reason"]


def test_a_recording_with_a_gap_cannot_prove_following(project, aws):
    cut = recording("s1", *REFUND) + '{"resource": {"attri'
    checked = project.check_one(cut, sections={"surfaces": surface()})
    assert (checked.one("selection")["outcome"], checked.one("following")["cause"]) == (
        "pass",
        "gap",
    )


def test_secrets_stay_behind(project, aws):
    nested = json.dumps({"body": json.dumps({"password": "correct horse"})})
    checked = check(
        project, *REFUND, tool("login", nested, api_key="opensesame", note="ghp_" + "a" * 30)
    )
    sent = b"".join(request.body for request in aws.requests).decode()
    assert checked.status == 0
    assert "[secret]" in sent
    assert not any(secret in sent for secret in ("correct horse", "opensesame", "ghp_a"))


@given(
    st.recursive(
        st.none() | st.integers() | st.text('ab {}[]":\\\n'),
        lambda inner: (
            st.lists(inner) | st.dictionaries(st.text("ab"), inner) | inner.map(json.dumps)
        ),
        max_leaves=8,
    )
)
def test_redaction_changes_nothing_else(value):
    assert Masker().value([{"body": value}]) == [{"body": value}]


def test_no_call_follows_a_denial(project, aws):
    aws.refusals["Evaluate"] = ["AccessDenied"]
    runs = (recording(f"s{n}", *REFUND) for n in range(5))
    project.config(project.case("many", *runs), surfaces=surface())
    checked = project.check("--concurrency", 1)
    assert (checked.status, len(aws.calls), checked.report["spend"]["calls"]) == (3, 1, 0)
    assert all("bedrock-agentcore:Evaluate" in r["fix"] for r in checked.results(surface="aws"))


def test_a_budget_and_a_dry_run_stop_calls(project, aws):
    project.config(project.case("one", recording("s1", *REFUND)), surfaces=surface())
    assert "2 judge calls" in project.check("--dry-run").output
    assert aws.calls == []
    checked = project.check("--max-calls", 1)
    assert (len(checked.results(cause="judge-budget")), len(aws.calls)) == (1, 1)


def test_an_unknown_evaluator_does_not_stop_the_others(project, aws):
    names = ["gone-0123456789", "nameless", "Builtin.Nothing", "following"]
    checked = check(project, evaluators=names)
    assert [r["outcome"] for r in checked.results(surface="aws")] == ["undecided"] * 3 + ["pass"]


@pytest.mark.parametrize(
    ("scale", "level", "answer", "score"),
    [
        (numbers(1, 2, 3, 4, 5), "TOOL_CALL", 1.0, 0.0),
        (numbers(1, 2, 3, 4, 5), "TOOL_CALL", 5.0, 1.0),
        (numbers(0, 0.5, 1), "TOOL_CALL", 0.5, 0.5),
        (numbers(0, 1), "SESSION", 1.0, None),
        (
            {"categorical": [{"label": "Good", "definition": "d"}]},
            "TOOL_CALL",
            {"label": "Good"},
            None,
        ),
    ],
)
def test_a_foreign_evaluator_is_read_on_its_own_scale(project, aws, scale, level, answer, score):
    id = foreign(aws, scale, level)["evaluatorId"]
    aws.score = lambda *_: answer
    checked = check(project, evaluators=[id, "tone"])
    assert checked.one(id)["score"] == checked.one("tone")["score"] == score


def test_an_edited_foreign_evaluator_is_asked_again(project, aws):
    made = foreign(aws, numbers(0, 1))
    assert check(project, evaluators="tone").status == 0
    made["evaluatorConfig"]["llmAsAJudge"]["instructions"] += " Be strict."
    aws.score = lambda *_: 0.0
    assert project.check().status == 1


def test_a_template_must_be_deployed_as_it_is_written(project, aws):
    def reason(template):
        checked = check(project, sections={"evaluators": {"be-polite": template}})
        result = checked.one("be-polite")
        assert result["outcome"] == "pass" or "skillverdict deploy" in result["fix"]
        return result["reason"]

    assert "is not deployed" in reason(TEMPLATE)
    project.command("deploy")
    assert reason(TEMPLATE) == "Rated: as scripted"
    assert "differs" in reason(TEMPLATE | {"template": "Was {invoked_skill} rude?"})


def test_a_template_about_calls_gets_the_worst_call(project, aws):
    template = TEMPLATE | {"template": "Was this polite? {tool_turn}"}
    check(project, sections={"evaluators": {"polite": template}}, evaluators="polite")
    project.command("deploy")
    aws.score = in_turn(1.0, 0.0, 1.0)
    result = project.check().one("polite")
    assert (result["outcome"], result["span"]["span_id"]) == ("fail", span_id("s1", 2))


def test_other_checks_import_none_of_this(project):
    project.config(project.case("one", GOOD, expect="refund"))
    script = (
        "import sys\nfrom skillverdict.cli.main import main\n"
        "try:\n    main(['check'])\nfinally:\n    print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "pipeline.collect" in done.stdout
    assert not any(name in done.stdout for name in ("agentcore", "strands_report", "report_cases"))


@pytest.mark.parametrize(("surface_at_first", "runs"), [(False, 2), (True, 1)])
def test_record_keeps_spans_for_the_surface_whether_or_not_it_asks(
    project, aws, surface_at_first, runs
):
    export, log = project.write("spans.json", recording("s1", *REFUND)), project.root.parent / "log"
    agent = {"command": ["sh", "-c", f"echo run >> {log}; cat {export}"]}
    case = {"name": "a", "prompt": "Pay it back.", "expect": "refund"}
    project.config(case, record=agent, **({"surfaces": surface()} if surface_at_first else {}))
    assert project.command("record", "--no-judges").status == 0
    project.config(case, record=agent, surfaces=surface())
    assert ("record --stale" in project.check().output) != surface_at_first
    project.command("record", "--stale")
    assert (project.check().status, log.read_text().count("run")) == (0, runs)
