"""A run's steps -> its events, each once and in order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from skillverdict.formats.otel import gaps
from skillverdict.formats.otel.calls import Calls, Key, Sightings
from skillverdict.formats.otel.content import Content, History, Item, Reply, reply_of, side_of
from skillverdict.formats.otel.ending import Ending
from skillverdict.formats.otel.messages import WITHHELD
from skillverdict.formats.otel.step import Step
from skillverdict.formats.otel.tools import execution_of
from skillverdict.formats.timeline import NO_START
from skillverdict.model.trajectory import UNFINISHED, Call, Event, Message, SkillNotice, SpanRef

# These name each load in attributes and cannot inject a skill, so messages would show no more.
_NAMES_LOADS = ("google-adk",)
_KNOWN_LOADERS = ("load_skill", "skills")
"""Their result says whether the skill loaded. Of any other tool, only its span can tell."""


@dataclass(slots=True)
class _Thread:
    """The conversation of the main agent, or of one sub-agent."""

    agent: str | None
    calls: Calls
    history: History = field(default_factory=History)
    told: Counter[str] = field(default_factory=Counter)
    retold: Counter[str] = field(default_factory=Counter)
    """How often each prompt has been an event, and has come up in the current history."""
    prompts: list[Message] = field(default_factory=list)
    """From the agent's span, held back in case a model call shows them in their place."""
    spoke: bool = False
    busy_in: str | None = None
    """The trace in which the model last asked for a tool, until it gives an answer."""


class Story:
    """Is given each step in the order that they started, and then finished."""

    def __init__(self, session: str | None, harness: str, steps: list[Step]) -> None:
        self.gaps: dict[str, str] = {}
        self.offers: list[tuple[object, object]] = []
        self.request: str | None = None
        self.answer: str | None = None
        self._session = session
        self._has_models = any(step.kind == "model" for step in steps)
        self._content_optional = harness in _NAMES_LOADS and not any(map(_has_content, steps))
        self._found: list[Message | Sightings] = []
        self._threads: dict[str | None, _Thread] = {}
        self._agents: Counter[str] = Counter()
        self._by_id: dict[Key, Sightings] = {}
        self._system_prompts: set[str] = set()
        self._ending = Ending()

    def add(self, step: Step) -> None:
        thread = self._thread_of(step)
        if step.dropped_content:
            self._gap(gaps.dropped_content(step))
        if step.kind == "agent":
            self._agent(thread, step)
        elif step.kind == "model":
            self._model(thread, step)
        else:
            self._tool(thread, step)

    def finish(self) -> tuple[Event, ...]:
        for thread in self._threads.values():
            self._release_prompts(thread)
        ending = self._ending
        if (agent := ending.conclude()) and ending.answer:
            span = self._reference(agent)
            self._found.append(Message("assistant", ending.answer, agent.place, None, span))
        if ending.reached:
            self.answer = ending.answer
        else:
            self._gap(UNFINISHED)
        return tuple(self._events())

    def _thread_of(self, step: Step) -> _Thread:
        if step.thread not in self._threads:
            name = step.agent
            if name is not None:
                self._agents[name] += 1
                name += f" ({self._agents[name]})" if self._agents[name] > 1 else ""
            self._threads[step.thread] = _Thread(name, Calls(name, self._found, self._by_id))
        return self._threads[step.thread]

    def _agent(self, thread: _Thread, step: Step) -> None:
        content = self._checked(History().news(step)[0])
        if not (self._has_models or content.items or self._content_optional):
            self._gap(gaps.no_content(step))
        for message in content.messages("system") if not self._has_models else ():
            self._system(message, thread, step)
        prompts = [self._located(message, thread, step) for message in content.messages("user")]
        if prompts and not thread.prompts:  # a workflow passes its prompt on to its first agent
            thread.prompts = prompts
        if step.thread is None:
            if not self._found and thread.prompts:
                self.request = thread.prompts[0].text
            self._ending.agent(step)

    def _model(self, thread: _Thread, step: Step) -> None:
        echo = step.echo
        if echo and not step.pieces:
            step, echo = echo, None
        sent, continues = thread.history.news(step)
        reply = reply_of(step)
        for message in sent.messages("system") + reply.content.messages("system"):
            self._system(message, thread, step)
        if not continues:
            thread.calls.restart_history()
            thread.retold.clear()
        if echo and step.split:  # AWS's record keeps only the last message of each role
            self._replay_calls(thread, echo)
        for item in self._checked(sent, first=not thread.spoke).items:
            self._replay(thread, step, item)
        self._release_prompts(thread)
        asked = [seen for item in reply.content.items if (seen := self._reply(thread, step, item))]
        self._checked(reply.content)
        self.offers += reply.offers()
        if not self._content_optional and _lacks_content(step, sent, reply):
            self._gap(gaps.no_content(step))
        thread.spoke = thread.spoke or bool(reply.content.items)
        thread.busy_in = step.trace if asked else None
        if step.thread is None:
            self._ending.model(step, reply, asked)

    def _replay_calls(self, thread: _Thread, step: Step) -> None:
        for item in History().news(step)[0].items:
            if not isinstance(item, Message):
                self._replay(thread, step, item)
        thread.calls.restart_history()

    def _replay(self, thread: _Thread, step: Step, item: Item) -> None:
        if isinstance(item, Call):
            thread.calls.replayed(item)
        elif not isinstance(item, Message):
            if not thread.calls.returned(item):
                self._gap(gaps.result_without_call(step))
        elif item.role == "assistant":
            if not thread.spoke:  # later replies are taken from the calls that gave them
                self._found.append(self._located(item, thread, step))
        elif item.role != "system":
            thread.retold[item.text] += 1
            if thread.retold[item.text] > thread.told[item.text]:
                thread.told[item.text] += 1
                if item.role == "user":
                    thread.prompts.clear()
                if thread.busy_in == step.trace:
                    item = item._replace(role="harness")
                self._found.append(self._located(item, thread, step))

    def _reply(self, thread: _Thread, step: Step, item: Item) -> Sightings | None:
        if isinstance(item, Call):
            return thread.calls.requested(item)
        if isinstance(item, Message) and item.role == "assistant":
            self._found.append(self._located(item, thread, step))
        else:
            self._replay(thread, step, item)
        return None

    def _tool(self, thread: _Thread, step: Step) -> None:
        self._release_prompts(thread)
        call, result, problems = execution_of(step)
        seen = thread.calls.executed(call._replace(span=self._reference(step)), result)
        seen.loads = step.skill
        for problem in problems:
            self._gap(problem)
        if step.thread is None:
            self._ending.tool(step)

    def _release_prompts(self, thread: _Thread) -> None:
        self._found += thread.prompts
        thread.told.update(prompt.text for prompt in thread.prompts)
        thread.prompts.clear()

    def _system(self, message: Message, thread: _Thread, step: Step) -> None:
        if message.text not in self._system_prompts:
            self._system_prompts.add(message.text)
            self._found.append(self._located(message, thread, step))

    def _located(self, message: Message, thread: _Thread, step: Step) -> Message:
        role = "harness" if message.role == "user" and thread.agent else message.role
        return Message(role, message.text, step.place, thread.agent, self._reference(step))

    def _reference(self, step: Step) -> SpanRef:
        return SpanRef(self._session, step.trace, step.id)

    def _checked(self, content: Content, *, first: bool = False) -> Content:
        for problem in content.problems:
            if first or problem != NO_START:  # what a later summary replaces is already told
                self._gap(problem)
        return content

    def _gap(self, reason: str) -> None:
        self.gaps.setdefault(gaps.kind_of(reason), reason)

    def _events(self) -> Iterator[Event]:
        for entry in self._found:
            if isinstance(entry, Message):
                yield entry
                continue
            call = entry.call
            yield call
            speaks_for_itself = call.output is not None and call.name.endswith(_KNOWN_LOADERS)
            if entry.loads and call.status == "ok" and not speaks_for_itself:
                yield SkillNotice(entry.loads, None, call.place, call.agent, call.span, call.id)


def _has_content(step: Step) -> bool:
    return any(all(mark not in piece.text for mark in WITHHELD) for piece in step.pieces)


def _lacks_content(step: Step, sent: Content, reply: Reply) -> bool:
    if step.failure is not None:
        return False
    recorded = any(piece.role != "system" for piece in side_of(step, "input"))
    return not (recorded and reply.documents) or sent.withheld or reply.content.withheld
