"""Which spans make up a run."""

from formats.otel.dialects import Adk, DeepAgents, GenAI, OpenAIAgents, OpenInference, Strands
from formats.otel.telemetry import (
    LIST,
    LOAD,
    Recorder,
    Use,
    console,
    otlp,
    read,
    read_all,
    sample,
    split,
)
from formats.samples import ANSWER, REQUEST, calls, gaps


def names(runs):
    return [[call.name for call in calls(run)] for run in runs]


def test_interleaved_sessions_are_runs_of_their_own():
    recorder = Recorder(Strands)
    for session, use in [("a", LOAD), ("b", LIST), ("a", LIST)]:
        recorder.session, recorder.history = session, []
        recorder.turn(REQUEST, use)
    runs = read_all(split(recorder.spans))
    assert [run.session for run in runs] == ["a", "b"]
    assert names(runs) == [["load_skill", "list_changes"], ["list_changes"]]


def test_one_trace_can_hold_several_sessions():
    recorder = Recorder(GenAI)
    suite = recorder.open("suite")
    for session, use in [("a", LOAD), ("b", LIST)]:
        recorder.session, recorder.history = session, []
        recorder.turn(REQUEST, use, parent=suite)
    recorder.session = None
    recorder.close(suite, {"suite.name": "nightly"})
    runs = read_all(otlp(recorder.spans))
    assert names(runs) == [["load_skill"], ["list_changes"]]
    assert [run.attributes["suite.name"] for run in runs] == ["nightly", "nightly"]


def test_trials_without_a_session_id_stay_apart_though_they_are_alike():
    recorder = Recorder(OpenAIAgents, session=None)
    for _ in range(2):
        recorder.history = []
        recorder.turn(REQUEST, LOAD, answer="Ready.")
        recorder.turn("Go on.", LIST)
    assert names(read_all(otlp(recorder.spans))) == [["load_skill", "list_changes"]] * 2


def test_a_turn_joins_the_response_that_it_names():
    recorder = Recorder(OpenAIAgents, session=None)
    recorder.turn(REQUEST, LOAD)
    recorder.history = []
    recorder.turn("Thanks.")
    assert len(read_all(otlp(recorder.spans))) == 2
    attributes = recorder.named("chat")[-1].attributes
    attributes["output.value"] = (
        attributes["output.value"][:-1] + ', "previous_response_id": "resp_1"}'
    )
    assert len(read_all(otlp(recorder.spans))) == 1


def test_a_judges_agent_and_a_health_check_are_not_part_of_the_run():
    recorder = Recorder(Strands)
    case = recorder.open("case")
    recorder.turn(REQUEST, LIST, parent=case)
    evaluator = recorder.open("evaluator", case)
    recorder.history = []
    recorder.turn("Grade this run.", LOAD, answer="Good.", parent=evaluator)
    recorder.close(evaluator, {"gen_ai.evaluation.name": "Helpful"})
    recorder.close(case, {"gen_ai.evaluation.case.name": "notes", "case.input": REQUEST})
    recorder.session = None
    recorder.close(recorder.open("GET /ping"))
    (run,) = read_all(console(recorder.spans), keep_spans=True)
    assert (names([run]), run.request, run.answer) == ([["list_changes"]], REQUEST, ANSWER)
    assert run.attributes["gen_ai.evaluation.case.name"] == "notes"
    assert REQUEST not in run.attributes.values()
    assert "Grade this" not in str(run.spans)


def test_an_agent_that_takes_over_is_not_a_sub_agent():
    recorder = Recorder(OpenInference)
    workflow = recorder.open("workflow")
    triage = recorder.turn(REQUEST, answer="Passing you on.", parent=workflow, name="triage")
    recorder.close(recorder.open("handoff to editor", triage), {"openinference.span.kind": "TOOL"})
    recorder.turn("Over to you.", LOAD, parent=workflow, name="editor")
    recorder.close(workflow, {"openinference.span.kind": "AGENT"})
    run = read(recorder)
    assert {event.agent for event in run.events} == {None}
    assert (names([run]), run.answer, run.gaps) == ([["load_skill"]], ANSWER, ())


def test_two_uses_of_one_sub_agent_can_be_told_apart():
    ask = Use("task", {"description": "Draft"}, delegate=("editor", "Draft", LOAD))
    recorder = Recorder(DeepAgents)
    recorder.turn(REQUEST, [ask, ask])
    assert [call.agent for call in calls(read(recorder))] == [None, None, "editor", "editor (2)"]


def test_a_run_killed_inside_a_sub_agent_is_still_one_run():
    recorder = Recorder(Adk)
    recorder.turn(REQUEST, Use("editor", {}, delegate=("editor", "Draft", LOAD)))
    del recorder.spans[3:]
    run = read(recorder)
    assert (run.session, names([run])) == ("session-1", [["editor", "load_skill"]])
    assert "parent" in gaps(run)


def test_a_whole_run_may_hang_from_a_callers_span():
    recorder = Recorder(Strands)
    recorder.turn(REQUEST, LOAD, parent=recorder.open("never exported"))
    assert read(recorder).gaps == ()


def test_a_turn_whose_spans_have_not_arrived_is_a_gap():
    recorder = Recorder(Strands)
    recorder.turn("Hello")
    late = recorder.turn(REQUEST, LOAD).trace
    (run,) = read_all([r for r in split(recorder.spans) if r["traceId"] != late or "body" in r])
    assert "though its content is there" in gaps(run)


def test_spans_that_are_their_own_ancestors_are_a_gap():
    recorder = sample(GenAI)
    (tool,) = recorder.named("load_skill")
    tool.parent = tool.id
    assert "own ancestors" in gaps(read(recorder))


def test_a_clock_too_coarse_to_order_the_spans():
    recorder = sample(GenAI)
    expected = read(recorder).events
    for span in recorder.spans:
        span.start, span.end = span.start // 4, span.end // 4
    assert read(recorder).events == expected
