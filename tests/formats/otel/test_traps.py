"""What real instrumentation does that could pass for something else."""

import json

import pytest

from formats.otel import dialects
from formats.otel.dialects import Adk, AdkLegacy, DeepAgents, GenAI, OpenAIAgents, Strands
from formats.otel.telemetry import (
    LIST,
    LOAD,
    PUBLISH,
    Recorder,
    Use,
    called,
    otlp,
    otlp_with_logs,
    outline,
    read,
    sample,
    split,
    unified,
)
from formats.samples import ANSWER, REQUEST, SKILL, calls, gaps, read_one, said
from skillverdict import loads
from skillverdict.model.run import ToolHints
from skillverdict.model.trajectory import Offer


def outcomes(run):
    return [(load.skill, load.status) for load in loads.interpret(run, ToolHints()).loads]


def without_content(recorder):
    for span in recorder.spans:
        for key, value in list(span.attributes.items()):
            if key.startswith("gcp.") and value.startswith("{"):
                span.attributes[key] = "{}"
            elif key.endswith(("messages", "instructions", "arguments", "result")):
                del span.attributes[key]
        span.attributes["gen_ai.response.finish_reasons"] = ["stop"]
    return recorder


@pytest.mark.parametrize("dialect", [Adk, AdkLegacy])
@pytest.mark.parametrize(
    ("use", "more", "expected"),
    [
        (LOAD, {}, [(SKILL, "loaded")]),
        (LOAD._replace(failed=True), {}, [(SKILL, "failed")]),
        (Use("open_playbook", {}), {}, [(SKILL, "loaded")]),
        (Use("fetch", {}), {"gen_ai.skill.resource.name": "style.md"}, []),
        (Use("launch", {}), {"process.exit.code": 0}, []),
        (Use("load_skill_resource", {}), {}, []),
    ],
)
def test_a_skills_name_on_a_span_is_not_always_a_load(dialect, use, more, expected):
    recorder = Recorder(dialect)
    recorder.turn(REQUEST, use)
    without_content(recorder).named(use.name)[0].attributes |= {"gen_ai.skill.name": SKILL, **more}
    run = read(recorder)
    assert (outcomes(run), run.gaps) == (expected, ())
    assert use.failed or calls(run)[0].output is None


@pytest.mark.parametrize("elided", [False, True])
def test_adk_logs_whole_messages_or_a_mark_in_their_place(elided):
    recorder = Recorder(Adk)
    recorder.turn(REQUEST)
    prompt, answer = (
        "<elided>" if elided else AdkLegacy().content(*message) for message in recorder.history
    )
    without_content(recorder).named("chat")[0].events = [
        ("gen_ai.user.message", {"content": prompt}),
        ("gen_ai.choice", {"content": answer, "finish_reason": "STOP"}),
    ]
    run = read(recorder, otlp_with_logs)
    assert (said(run), run.gaps) == ([] if elided else recorder.history, ())


def test_spans_without_their_content_records():
    run = read_one([each for each in split(sample(Strands).spans) if "body" not in each])
    assert [call[1:4] for call in calls(run)] == [(None, None, s) for s in ("ok", "ok", "failed")]
    assert "has no messages" in gaps(run)


@pytest.mark.parametrize("form", [otlp, split])
def test_redacted_content_is_withheld_not_quoted(form):
    recorder = sample(Strands)
    for span in recorder.spans:
        for _, fields in span.events:
            fields |= dict.fromkeys(fields.keys() & {"content", "message"}, "[REDACTED]")
    run = read(recorder, form)
    assert "REDACTED" not in repr(run)
    assert [call[:3] for call in calls(run)] == [
        (u.name, None, None) for u in (LOAD, LIST, PUBLISH)
    ]
    assert "content capture is off" in gaps(run)


@pytest.mark.parametrize("dialect", [Strands, GenAI, Adk, AdkLegacy, DeepAgents, OpenAIAgents])
def test_content_cut_by_a_length_limit_is_a_gap(dialect):
    recorder = sample(dialect)
    for span in recorder.spans:
        for fields in (span.attributes, *(fields for _, fields in span.events)):
            fields |= {key: value[:150] for key, value in fields.items()}
    run = read(recorder)
    assert len(calls(run)) == 3
    assert "cut short" in gaps(run) or "has no messages" in gaps(run)


def test_a_tool_may_print_half_a_json_file():
    recorder = Recorder(OpenAIAgents)
    recorder.turn(REQUEST, half := Use("head", {"bytes": 14}, '[{"text": "ab'))
    run = read(recorder)
    assert (outline(run)[2], run.gaps) == (called(half), ())


def test_dropped_events_are_a_gap():
    records = unified(sample(Strands).spans)
    records[0]["droppedEventsCount"] = 2
    assert "lost events" in gaps(read_one(records))


@pytest.mark.parametrize("form", [otlp, split])
def test_the_result_is_what_the_model_received_not_what_the_tool_returned(form):
    recorder = sample(Strands, load=LOAD._replace(output="[moved to a file]"))
    recorder.named("load_skill")[0].events[1][1]["message"] = json.dumps([{"text": LOAD.output}])
    assert calls(read(recorder, form))[0].output == "[moved to a file]"


def test_a_result_trimmed_from_later_history_is_kept():
    recorder = Recorder(Strands)
    recorder.turn(REQUEST, LOAD)
    (load,) = recorder.history[2][1]
    recorder.history[2] = ("results", [load._replace(output="[trimmed]")])
    recorder.turn("Go on.")
    assert outline(read(recorder)).count(called(LOAD)) == 1


@pytest.mark.parametrize("dialect", dialects.ALL)
def test_a_sliding_window_or_a_summary_loses_and_repeats_nothing(dialect):
    recorder = Recorder(dialect)
    recorder.turn(REQUEST, LOAD, LIST)
    recorder.history[:3] = [("user", "## Conversation Summary\nA skill was loaded.")]
    recorder.turn("Go on.", PUBLISH)
    run = read(recorder)
    assert [call.name for call in calls(run)] == [LOAD.name, LIST.name, PUBLISH.name]
    assert run.gaps == ()


@pytest.mark.parametrize("dialect", dialects.ALL)
def test_a_model_that_gives_every_call_the_same_id(dialect):
    uses = [LIST._replace(input={"version": v}, output=v, id="call-0") for v in ("a", "b", "a")]
    recorder = Recorder(dialect)
    recorder.turn(REQUEST, *uses)
    assert outline(read(recorder))[2:-1] == [called(use) for use in uses]


def test_parallel_calls_without_ids_are_paired_by_their_arguments():
    uses = [LIST._replace(input={"version": v}, failed=v == "a") for v in "ab"]
    recorder = Recorder(OpenAIAgents)
    recorder.turn(REQUEST, uses)
    first, second = recorder.named("list_changes")
    first.start, second.start = second.start, first.start
    found = [(call.span.span_id, call.status) for call in calls(read(recorder))]
    assert found == [(first.id, "failed"), (second.id, "ok")]


def test_a_call_that_waits_for_approval_is_unanswered():
    recorder = Recorder(OpenAIAgents)
    recorder.turn(REQUEST, LOAD)
    recorder.spans.remove(recorder.named("chat")[-1])
    del recorder.named("load_skill")[0].attributes["output.value"]
    run = read(recorder)
    assert [call.status for call in calls(run)] == ["unanswered"]
    assert run.gaps == ("the run ends before its final answer",)


@pytest.mark.parametrize("how", ["token limit", "error", "no reply to a result"])
def test_a_run_that_stops_early_has_no_answer(how):
    recorder = sample(GenAI)
    last = recorder.named("chat")[-1]
    if how == "token limit":
        last.attributes["gen_ai.response.finish_reasons"] = ["length"]
    elif how == "error":
        recorder.spans[-1].failed = True
    else:
        recorder.spans.remove(last)
    run = read(recorder)
    assert (run.answer, run.gaps) == (None, ("the run ends before its final answer",))


def test_an_agent_and_its_tools_need_no_model_spans():
    recorder = sample(Strands)
    recorder.spans = [span for span in recorder.spans if span.name != "chat"]
    run = read(recorder)
    assert said(run) == [("user", REQUEST), ("assistant", ANSWER)]
    assert (outline(run)[1], run.request, run.gaps) == (called(LOAD), REQUEST, ())


def test_a_client_librarys_span_repeats_nothing_and_restores_what_aws_drops():
    recorder = Recorder(Strands)
    direct = [LOAD._replace(id="direct")]
    recorder.history += [("calls", direct), ("results", direct), ("assistant", "Called.")]
    recorder.turn(REQUEST)
    assert "result whose call is missing" in gaps(read(recorder, split))

    (chat,) = recorder.named("chat")
    inner = recorder.close(recorder.open("chat model", chat), dialects.operation("chat"))
    bodies = [{"content": dialects.converse(*each)} for each in recorder.history[:-1]]
    bodies.append({"finish_reason": "end_turn", "message": {"content": [{"text": ANSWER}]}})
    ids = {"traceId": inner.trace, "spanId": inner.id, "attributes": {"gen_ai.system": "aws"}}
    logs = [{**ids, "observedTimeUnixNano": n, "body": body} for n, body in enumerate(bodies)]
    run = read_one(logs + split(recorder.spans))
    assert (outline(run).count(called(LOAD)), run.gaps) == (1, ())
    assert said(run).count(("assistant", ANSWER)) == 1


def test_a_span_that_repeats_tool_calls_adds_none():
    recorder = sample(AdkLegacy)
    (listed,) = recorder.named("list_changes")
    merged = {**listed.attributes, "gen_ai.tool.name": "(merged tools)"}
    recorder.close(recorder.open("execute_tool (merged)", recorder.spans[-1]), merged)
    recorder.close(recorder.open("MCP client", listed), listed.attributes)
    assert len(calls(read(recorder))) == 3


def test_one_shell_span_serves_each_command_of_its_call():
    recorder = Recorder(OpenAIAgents)
    recorder.turn(REQUEST, Use("shell", {"commands": ["ls", "cat x"]}, "$ ls ... $ cat x ..."))
    asked = {"type": "shell_call", "call_id": "c", "action": {"commands": ["ls", "cat x"]}}
    outputs = [{"stdout": "y", "outcome": {"exit_code": code}} for code in (0, 1)]
    answered = {"type": "shell_call_output", "call_id": "c", "output": outputs}
    tools = [{"environment": {"skills": [{"name": SKILL, "description": "Notes."}]}}]
    first, last = (span.attributes for span in recorder.named("chat"))
    first["output.value"] = json.dumps({"object": "response", "output": [asked], "tools": tools})
    last["input.value"] = json.dumps([*json.loads(first["input.value"]), asked, answered])
    run = read(recorder)
    (span,) = recorder.named("shell")
    assert [
        (call.input, call.output, call.exit_code, call.span.span_id) for call in calls(run)
    ] == [
        ({"commands": ["ls"]}, "y", 0, span.id),
        ({"commands": ["cat x"]}, "y", 1, span.id),
    ]
    assert run.catalog == (Offer(SKILL, "Notes."),)


def test_middleware_is_no_agent_but_lists_the_catalog():
    recorder = sample(DeepAgents)
    name = "SkillsMiddleware.before_agent"
    listed = json.dumps({"skills_metadata": [{"name": SKILL, "description": "Notes."}]})
    attributes = {**recorder.dialect.kind("AGENT", langgraph_node=name), "output.value": listed}
    recorder.close(recorder.open(name, recorder.spans[-1]), attributes)
    run = read(recorder)
    assert (run.catalog, run.answer, run.gaps) == ((Offer(SKILL, "Notes."),), ANSWER, ())
