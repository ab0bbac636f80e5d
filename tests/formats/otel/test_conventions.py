"""Every convention, in every wire form, tells the same story."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formats.otel import dialects, telemetry
from formats.otel.telemetry import (
    LIST,
    LOAD,
    PUBLISH,
    SYSTEM,
    Recorder,
    Use,
    called,
    outline,
    read,
    read_all,
    sample,
)
from formats.samples import ANSWER, REQUEST, calls, gaps
from skillverdict.model.trajectory import SpanRef


@pytest.fixture(params=dialects.ALL)
def dialect(request):
    return request.param


@pytest.fixture(params=telemetry.FORMS)
def form(request):
    return request.param


def test_each_event_appears_once_and_in_order(dialect, form):
    recorder = sample(dialect)
    run = read(recorder, form)
    assert outline(run) == [
        (None, "system", SYSTEM),
        (None, "user", REQUEST),
        called(LOAD),
        called(LIST),
        called(PUBLISH),
        (None, "assistant", ANSWER),
    ]
    assert (run.session, run.answer, run.gaps) == ("session-1", ANSWER, ())
    assert run.attributes["service.name"] == "release-bot"
    (span,) = recorder.named("load_skill")
    assert calls(run)[0].span == SpanRef("session-1", span.trace, span.id)
    assert calls(run)[0].place == f"span {span.id}"


def test_the_harness_is_named(dialect):
    assert read(sample(dialect)).harness == dialect.harness


@pytest.mark.parametrize("session", ["session-1", None])
def test_turns_join_and_a_repeated_prompt_or_call_counts_again(dialect, form, session):
    recorder = Recorder(dialect, session)
    recorder.turn("Go on.", LOAD, answer="Ready.")
    recorder.turn("Go on.", LOAD, LIST, LIST)
    run = read(recorder, form)
    assert outline(run)[1:] == [
        (None, "user", "Go on."),
        called(LOAD),
        (None, "assistant", "Ready."),
        (None, "user", "Go on."),
        called(LOAD),
        called(LIST),
        called(LIST),
        (None, "assistant", ANSWER),
    ]
    assert (run.answer, run.gaps) == (ANSWER, ())


def test_a_sub_agent_with_its_own_session_id_belongs_to_its_parent(dialect, form):
    ask = Use("ask_editor", {"task": "Draft"}, "Drafted.", delegate=("editor", "Draft", LOAD))
    recorder = Recorder(dialect)
    recorder.turn(REQUEST, ask)
    run = read(recorder, form)
    assert outline(run)[2:] == [
        called(ask),
        ("editor", "harness", "Draft"),
        called(LOAD, "editor"),
        ("editor", "assistant", "Drafted."),
        (None, "assistant", ANSWER),
    ]
    assert (run.session, run.answer, run.gaps) == ("session-1", ANSWER, ())
    assert calls(run)[1].span.session_id == "session-1"


def test_a_killed_run_keeps_the_call_that_it_asked_for(dialect, form):
    recorder = sample(dialect)
    del recorder.spans[1:]
    run = read(recorder, form)
    assert [(call.name, call.input, call.status, call.span) for call in calls(run)] == [
        ("load_skill", LOAD.input, "unanswered", None)
    ]
    assert run.answer is None
    assert "parent" in gaps(run)
    assert "before its final answer" in gaps(run)


def test_a_call_with_no_span_is_taken_from_the_history(dialect):
    recorder = Recorder(dialect)
    direct = [LOAD._replace(id="direct")]
    recorder.history += [("user", "Get ready."), ("calls", direct), ("results", direct)]
    recorder.turn(REQUEST, LIST, PUBLISH)
    run = read(recorder)
    assert [call.name for call in calls(run)] == ["load_skill", "list_changes", "publish_notes"]
    assert (calls(run)[0].output, run.gaps) == (LOAD.output, ())


def test_no_lost_record_hides_a_call_without_a_gap(dialect, form):
    records = form(sample(dialect).spans)
    for lost in range(len(records)):
        (run,) = read_all(records[:lost] + records[lost + 1 :])
        names = sorted(call.name for call in calls(run))
        assert names == ["list_changes", "load_skill", "publish_notes"]
        assert run.gaps or (calls(run)[0].input, run.answer) == (LOAD.input, ANSWER)


def test_the_flat_form_tells_the_same_story(dialect, form):
    (run,) = read_all(form(sample(dialect).spans), keep_spans=True)
    (again,) = read_all([{"evaluationInput": {"sessionSpans": list(run.spans)}}])
    assert (again.events, again.gaps) == (run.events, ())


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(dialects.ALL), st.sampled_from(telemetry.FORMS), st.randoms())
def test_neither_order_nor_repeats_of_records_matter(dialect, form, random):
    recorder = sample(dialect)
    recorder.turn("And again.", Use("ask", {"q": "?"}, "Yes.", delegate=("editor", "?", LOAD)))
    recorder.session, recorder.history = None, []
    recorder.turn("Something else.", LIST)
    records = form(recorder.spans)
    expected = read_all(records, keep_spans=True)
    assert len(expected) == 2
    records += random.sample(records, 3)
    random.shuffle(records)
    assert read_all(records, keep_spans=True) == expected
