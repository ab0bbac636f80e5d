"""Message lists, and the documents that Strands builds from them."""

import json

import pytest

from formats import samples
from formats.samples import RUNS, calls, gaps, read_one, said
from skillverdict import formats
from skillverdict.model.trajectory import SpanRef, StoredScore

ASK = {"role": "user", "content": "Go."}
DONE = {"role": "assistant", "content": "Done."}


def asks(name, id, arguments="{}"):
    call = {"id": id, "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]}


def answers(id, content):
    return {"role": "tool", "tool_call_id": id, "content": content}


def test_an_id_that_is_used_again_is_another_call():
    turn = [asks("poll", "call_0"), answers("call_0", "busy")]
    run = read_one([[ASK, *turn, *turn, asks("stop", "call_0"), answers("call_0", "ok"), DONE]])
    assert [(call.name, call.output) for call in calls(run)] == [
        ("poll", "busy"),
        ("poll", "busy"),
        ("stop", "ok"),
    ]


def test_results_may_come_in_any_order():
    run = read_one([[ASK, asks("a", "1"), asks("b", "2"), answers("2", "B"), answers("1", "A")]])
    assert [(call.name, call.output) for call in calls(run)] == [("a", "A"), ("b", "B")]


def test_a_call_repeated_as_a_content_block_counts_once():
    block = {"type": "function_call", "call_id": "1", "id": "fc", "name": "a", "arguments": "{}"}
    run = read_one([[ASK, {**asks("a", "1"), "content": [block]}, answers("1", "A"), DONE]])
    assert (len(calls(run)), run.gaps) == (1, ())


def test_malformed_arguments_stay_text():
    assert calls(read_one([[ASK, asks("a", "1", '{"x": ')]]))[0].input == '{"x": '


@pytest.mark.parametrize(
    ("messages", "gap"),
    [
        ([ASK, answers("lost", "A"), DONE], "message 2 holds a result whose call is missing"),
        ([asks("a", "1"), answers("1", "A"), DONE], "start of the run is missing"),
        ([{"role": "user", "content": "## Conversation Summary\n- x"}, ASK, DONE], "start of the"),
        ([DONE], "start of the run is missing"),
        ([ASK, DONE, ASK], "before its final answer"),
        ([ASK, {**DONE, "finish_reason": "length"}], "before its final answer"),
        ([ASK, {"role": "assistant", "content": [{"type": "run_it"}]}, DONE], "(run_it)"),
        ([ASK, {**DONE, "toolInvocations": [{"toolName": "a"}]}], "(toolInvocations)"),
        ([ASK, {"type": "new_item"}, DONE], "(new_item)"),
    ],
)
def test_what_could_hide_a_call_is_a_gap(messages, gap):
    assert gap in gaps(read_one([messages]))


def test_text_after_a_pending_call_is_no_answer():
    content = [{"toolUse": {"toolUseId": "1", "name": "a", "input": {}}}, {"text": "One moment."}]
    run = read_one([[ASK, {"role": "assistant", "content": content}]])
    assert (run.answer, calls(run)[0].status) == (None, "unanswered")


def test_each_list_is_a_run_and_bare_messages_are_one():
    assert len(formats.read_values([[ASK, DONE], [ASK, DONE]], "")) == 2
    assert len(formats.read_values([{"messages": [ASK, DONE]}] * 2, "")) == 2
    assert len(formats.read_values([ASK, DONE, ASK, DONE], "")) == 1


def test_each_command_of_a_shell_call_has_its_own_outcome():
    call = {"type": "shell_call", "call_id": "1", "action": {"commands": ["ls", "cat x"]}}
    outputs = [
        {"stdout": "y\n", "stderr": "", "outcome": {"type": "exit", "exit_code": 0}},
        {"stdout": "", "stderr": "no x", "outcome": {"type": "exit", "exit_code": 1}},
    ]
    result = {"type": "shell_call_output", "call_id": "1", "output": outputs}
    assert [call[1:4] for call in calls(read_one([[ASK, call, result, DONE]]))] == [
        ({"commands": ["ls"]}, "y\n", "ok"),
        ({"commands": ["cat x"]}, "no x", "failed"),
    ]


def test_langchain_marks_pinned_skills_and_exit_codes():
    (messages,) = samples.values("deepagents.messages.json")
    messages[4]["data"]["artifact"] = {"exit_code": 2}
    pinned = {"content": "<skill>…</skill>", "additional_kwargs": {"lc_source": "pinned_skill"}}
    run = read_one([[messages[0], {"type": "human", "data": pinned}, *messages[1:]]])
    assert said(run)[1] == ("harness", "<skill>…</skill>")
    assert (calls(run)[1].status, calls(run)[1].exit_code) == ("failed", 2)


def test_a_snapshot_that_lost_messages_has_a_gap():
    (snapshot,) = samples.values("strands.snapshot.json")
    snapshot["data"]["conversation_manager_state"]["removed_message_count"] = 4
    assert "trimmed" in gaps(read_one([snapshot]))


def test_a_sessions_calls_point_at_their_tool_spans():
    load = calls(read_one(RUNS / "strands.session.json"))[0]
    assert load.span == SpanRef("s1", "ab" * 16, "00000000000000a2")


def test_a_session_keeps_what_a_sliding_window_dropped():
    (session,) = samples.values("strands.session.json")
    for span in session["traces"][0]["spans"]:
        if "messages" in span:
            span["messages"] = span["messages"][-3:]
    assert read_one([session]) == read_one(RUNS / "strands.session.json")


def test_a_killed_session_shows_its_pending_call():
    (session,) = samples.values("strands.session.json")
    del session["traces"][0]["spans"][1:]
    run = read_one([session])
    assert [(call.name, call.status) for call in calls(run)] == [("skills", "unanswered")]
    assert run.gaps


def test_a_nested_agent_is_a_sub_agent():
    (session,) = samples.values("strands.session.json")
    spans = session["traces"][0]["spans"]
    tool = spans[3]
    agent = {**spans[-1], "agent_response": "Listed."}
    parent = tool["span_info"]["span_id"]
    agent["span_info"] = {**tool["span_info"], "span_id": "b0", "parent_span_id": parent}
    inner = json.loads(json.dumps(tool).replace("c2", "d1").replace("list_changes", "git_log"))
    inner["span_info"] |= {"span_id": "b1", "parent_span_id": "b0"}
    spans += [inner, agent]
    run = read_one([session])
    assert [call.agent for call in calls(run)] == [None, None, "b0", None]
    assert run.answer == samples.ANSWER


def test_a_report_gives_each_case_once_with_every_evaluators_rows():
    (report,) = samples.values("strands.report.json")
    report["cases"].append({"name": "crashed", "input": "Go.", "evaluator": "Custom"})
    report["scores"].append(0)
    report["reasons"].append("An error occurred: no model")
    report["detailed_results"].append([])
    published, crashed = formats.read_values([report], "")
    assert published.attributes == {"case": "publish"}
    assert published.scores == (
        StoredScore("SkillSelectionAccuracyEvaluator", 1.0, "Yes", "release-notes: it fits"),
        StoredScore("SkillInstructionFollowingEvaluator", None, None, "Evaluator error: throttled"),
    )
    assert crashed.scores == (StoredScore("Custom", None, None, "An error occurred: no model"),)
    assert "neither a Session" in gaps(crashed)
