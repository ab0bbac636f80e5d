"""A run as a judge reads it: redacted, numbered, and without the skills' own text."""

from functools import cached_property
from typing import Literal, NamedTuple

from skillverdict.judges.prompts import block
from skillverdict.model.run import Run, SkillLoad
from skillverdict.model.trajectory import Call, Event, Message
from skillverdict.safety.quotes import WITHHELD, event_text
from skillverdict.safety.text import redact, shorten

RESULT_LIMITS = (1500, 200)
"""Characters of each result in a first look; the second applies when the first does not fit."""

_OUTCOMES = {"ok": "result", "failed": "FAILED", "unanswered": "NO RESULT"}


class Entry(NamedTuple):
    kind: Literal["user", "assistant", "harness", "call"]
    text: str
    output: str = ""
    event: Event | None = None
    """None for event 0: the request, where the recording has no message that holds it."""
    load: SkillLoad | None = None


class Timeline:
    def __init__(self, run: Run, prompt: str | None) -> None:
        self.run = run
        self.request = run.trajectory.request or prompt

    @cached_property
    def entries(self) -> dict[int, Entry]:
        loads = {position: load for load in self.run.loaded() for position in load.events}
        entries = {
            position: _entry(event, loads.get(position))
            for position, event in enumerate(self.run.trajectory.events, 1)
            if not (isinstance(event, Message) and event.role == "system")
        }
        request = redact(self.request or "")
        if request and not any(e.kind == "user" and request in e.text for e in entries.values()):
            entries = {0: Entry("user", request), **entries}
        answer = redact(self.run.trajectory.answer or "")
        if answer and not any(e.kind == "assistant" and answer in e.text for e in entries.values()):
            entries[len(self.run.trajectory.events) + 1] = Entry("assistant", answer)
        return entries

    def text(self, result_limit: int | None = None, before: int | None = None) -> str:
        """Calls and messages are always whole. Only results are shortened, and that is marked."""
        return "\n".join(
            line(position, entry, result_limit)
            for position, entry in self.entries.items()
            if before is None or position < before
        )

    def block(self, result_limit: int | None = None, before: int | None = None) -> str:
        return block("run", self.text(result_limit, before))

    def place(self, position: int) -> str:
        event = self.entries[position].event
        return event.place if event else "the answer" if position else "the request"


def line(position: int, entry: Entry, result_limit: int | None = None) -> str:
    def bounded(text: str) -> str:
        return shorten(text, result_limit) if result_limit else text

    agent = f" (sub-agent {redact(entry.event.agent)})" if entry.event and entry.event.agent else ""
    text = f"[E{position}] {entry.kind}{agent}: "
    text += bounded(entry.text) if entry.kind == "harness" else entry.text
    if isinstance(entry.event, Call):
        text += f"\n{_OUTCOMES[entry.event.status]}: {bounded(entry.output)}"
    # Indented, so that recorded text cannot pass for an event of its own.
    return "\n ".join(text.splitlines())


def _entry(event: Event, load: SkillLoad | None) -> Entry:
    instructions = f"(the instructions of the skill {redact(load.skill)})" if load else ""
    if isinstance(event, Call):
        unseen = WITHHELD if event.status != "unanswered" else ""
        output = unseen if event.output is None else event.output
        only_instructions = load and not any(excerpt.mixed for excerpt in load.excerpts)
        shown = instructions if only_instructions else redact(output)
        return Entry("call", redact(event_text(event)), shown, event, load)
    if load or not isinstance(event, Message) or event.role == "system":
        return Entry("harness", instructions or redact(event_text(event)), event=event, load=load)
    return Entry(event.role, redact(event.text), event=event)
