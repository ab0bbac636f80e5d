"""Plays a scripted agent into spans, and writes spans in each wire form."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, NamedTuple

from formats import samples
from skillverdict import formats
from skillverdict.model.trajectory import Call

SYSTEM = "You look after releases."


class Use(NamedTuple):
    name: str
    input: dict
    output: Any = "done"
    failed: bool = False
    id: str | None = None
    delegate: tuple = ()
    """A sub-agent's name, prompt and rounds of calls. Its answer is the output."""

    @property
    def status(self):
        return "error" if self.failed else "success"


LOAD = Use("load_skill", {"skill_name": samples.SKILL}, samples.BODY)
LIST = Use("list_changes", {"version": "2.4"}, "Faster café search 🚀")
PUBLISH = Use("publish_notes", {"version": "2.4"}, "Error: the site is read-only", failed=True)


@dataclass
class Span:
    trace: str
    id: str
    parent: str | None
    name: str
    scope: str
    start: int
    end: int = 0
    attributes: dict = field(default_factory=dict)
    events: list = field(default_factory=list)
    failed: bool = False


class Recorder:
    """Spans are listed as they end. Times are in microseconds."""

    def __init__(self, dialect, session="session-1"):
        self.dialect = dialect()
        self.session = session
        self.spans = []
        self.history = []
        self._next = count(1).__next__

    def open(self, name, parent=None):
        trace = parent.trace if parent else f"{self._next():032x}"
        id = f"{0xAB00 + self._next():016x}"
        return Span(trace, id, parent and parent.id, name, self.dialect.scope, self._next())

    def close(self, span, attributes=(), events=()):
        span.attributes, span.events, span.end = dict(attributes), list(events), self._next()
        if self.session:
            span.attributes[self.dialect.session_key] = self.session
        self.spans.append(span)
        return span

    def turn(self, prompt, *rounds, answer=samples.ANSWER, parent=None, name="releases"):
        """Each round is one call, or a list of parallel ones. Returns the agent's span."""
        agent = self.open(name, parent)
        self.history.append(("user", prompt))
        for uses in rounds:
            uses = uses if isinstance(uses, list) else [uses]
            uses = [use._replace(id=use.id or f"call-{self._next()}") for use in uses]
            self._model(agent, ("calls", uses))
            for use in uses:
                self._tool(agent, use)
            self.history.append(("results", uses))
        self._model(agent, ("assistant", answer))
        return self.close(agent, *self.dialect.agent(name, prompt, answer))

    def named(self, name):
        return [span for span in self.spans if span.name == name]

    def _model(self, agent, reply):
        self.close(self.open("chat", agent), *self.dialect.model(SYSTEM, self.history, reply))
        self.history.append(reply)

    def _tool(self, agent, use):
        span = self.open(use.name, agent)
        if use.delegate:
            name, prompt, *rounds = use.delegate
            outer = self.history, self.session
            self.history, self.session = [], self.session and f"{name}-session"
            self.turn(prompt, *rounds, answer=use.output, parent=span, name=name)
            self.history, self.session = outer
        span.failed = use.failed and self.dialect.failure_is_span_status
        self.close(span, *self.dialect.tool(use))


def sample(dialect, load=LOAD):
    """The scenario that every format's sample tells."""
    recorder = Recorder(dialect)
    recorder.turn(samples.REQUEST, load, [LIST, PUBLISH])
    return recorder


RESOURCE = {"service.name": "release-bot"}


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": key_values(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(each) for each in value]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def key_values(attributes):
    return [{"key": key, "value": any_value(value)} for key, value in attributes.items()]


def _record(span, encode, number):
    events = [{"name": name, "attributes": encode(fields)} for name, fields in span.events]
    return {
        "traceId": span.trace,
        "spanId": span.id,
        **({"parentSpanId": span.parent} if span.parent else {}),
        "name": span.name,
        "startTimeUnixNano": number(span.start * 1000),
        "endTimeUnixNano": number(span.end * 1000),
        "attributes": encode(span.attributes),
        **({"events": events} if events else {}),
    }


def otlp(spans):
    """An envelope for each span."""
    return [
        {"resourceSpans": [{
            "resource": {"attributes": key_values(RESOURCE)},
            "scopeSpans": [{"scope": {"name": span.scope}, "spans": [
                {**_record(span, key_values, str), "status": {"code": 2} if span.failed else {}}
            ]}],
        }]}
        for span in spans
    ]  # fmt: skip


def otlp_with_logs(spans):
    """Events travel as log records."""
    logs = [
        {"traceId": span.trace, "spanId": span.id, "timeUnixNano": str(span.start * 1000 + n),
         "eventName": name, "body": any_value(fields)}
        for span in spans
        for n, (name, fields) in enumerate(span.events)
    ]  # fmt: skip
    bare = [Span(**{**vars(span), "events": []}) for span in spans]
    return [{"resourceLogs": [{"scopeLogs": [{"logRecords": logs}]}]}, *otlp(bare)]


def console(spans):
    def moment(time):
        when = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=time)
        return when.strftime("%Y-%m-%dT%H:%M:%S.%fZ")

    return [
        {
            "name": span.name,
            "context": {"trace_id": f"0x{span.trace}", "span_id": f"0x{span.id}"},
            "kind": "SpanKind.INTERNAL",
            "parent_id": span.parent and f"0x{span.parent}",
            "start_time": moment(span.start),
            "end_time": moment(span.end),
            "status": {"status_code": "ERROR" if span.failed else "OK"},
            "attributes": span.attributes,
            "events": [{"name": name, "attributes": fields} for name, fields in span.events],
            "resource": {"attributes": RESOURCE},
        }
        for span in spans
    ]


def _origin(span):
    return {"resource": {"attributes": RESOURCE}, "scope": {"name": span.scope}}


def unified(spans):
    status = {False: {"code": "OK"}, True: {"code": "ERROR"}}
    return [{**_origin(s), **_record(s, dict, int), "status": status[s.failed]} for s in spans]


_MOVED = {
    "gen_ai.system.message": "system",
    "gen_ai.system_instructions": "system",
    "gen_ai.user.message": "user",
    "gen_ai.input.messages": "user",
    "input.value": "user",
    "traceloop.entity.input": "user",
    "gen_ai.tool.message": "tool",
    "gen_ai.assistant.message": "assistant",
    "gen_ai.choice": "assistant",
    "gen_ai.output.messages": "assistant",
    "output.value": "assistant",
    "traceloop.entity.output": "assistant",
}


def split(spans):
    """As AWS's distro does: the last event of each name, filed by role in a content record."""
    records = []
    for span in spans:
        content = {**span.attributes, **dict(span.events)}
        content |= content.get("gen_ai.client.inference.operation.details", {})
        body = {}
        for key in filter(_MOVED.__contains__, content):
            side = "output" if _MOVED[key] == "assistant" else "input"
            messages = body.setdefault(side, {"messages": []})["messages"]
            messages.append({"role": _MOVED[key], "content": content[key]})
        kept = {key: value for key, value in span.attributes.items() if key not in _MOVED}
        records += unified([Span(**{**vars(span), "attributes": kept, "events": []})])
        if body:
            ids = {"traceId": span.trace, "spanId": span.id, "timeUnixNano": span.end * 1000}
            session = {key: kept[key] for key in kept.keys() & {"session.id"}}
            records.append({**_origin(span), **ids, "attributes": session, "body": body})
    return records


FORMS = [otlp, otlp_with_logs, console, unified, split]


def read_all(records, **options):
    return formats.read_values(records, "sample", **options)


def read(recorder, form=otlp):
    return samples.read_one(form(recorder.spans))


def outline(run):
    """Each event, without where it was found."""
    return [
        (event.agent, *event[:4]) if isinstance(event, Call) else (event.agent, *event[:2])
        for event in run.events
    ]


def called(use, agent=None):
    return agent, use.name, use.input, use.output, "failed" if use.failed else "ok"
