"""Checks a judge's citations against the run. What does not verify counts for nothing."""

import re
from collections.abc import Sequence

from skillverdict import loads
from skillverdict.judges.replies import Citation, Grade
from skillverdict.judges.timeline import Entry, Timeline, line
from skillverdict.model.result import Evidence
from skillverdict.model.run import Run
from skillverdict.model.skill import ChecklistStep
from skillverdict.model.trajectory import Call
from skillverdict.safety.text import clip

_SHORTEST_QUOTE = 8
_LABELS = {"call", "result", "user", "assistant", "failed", "command", "cmd"}
_TALKING_TOOLS = {
    "todowrite", "todo_write", "write_todos", "update_todo", "update_plan", "exitplanmode",
    "taskcreate", "taskupdate", "task_tracker", "think", "sequentialthinking", "report_intent",
    "finish", "complete_task", "task_complete", "final_answer", "attempt_completion",
}  # fmt: skip
_TALKING_PROGRAMS = {"echo", "printf", "true", ":", "bash", "sh", "zsh"}


class Unverified(Exception):
    """Says why, in words that also tell the judge what to do better."""


def verify(citations: Sequence[Citation], timeline: Timeline, before: int | None = None) -> None:
    """Every citation must hold: a judge that invents one quote is not believed on the others."""
    for citation in citations:
        entry = timeline.entries.get(citation.event)
        if entry is None or (before is not None and citation.event >= before):
            raise Unverified(f"it cited E{citation.event}, which is not in the run shown")
        if not _holds(line(citation.event, entry), citation.quote):
            raise Unverified(f"E{citation.event} does not hold the quote given")
    if not any(_is_telling(c, timeline.entries[c.event]) for c in citations):
        raise Unverified("it quoted too little" if citations else "it cited no evidence")


def verify_grade(grade: Grade, step: ChecklistStep, timeline: Timeline) -> None:
    respected = step.kind == "prohibition" and grade.status == "covered"
    if respected or (grade.status == "skipped" and step.kind != "prohibition"):
        return
    verify(grade.evidence, timeline)
    cited = [(c, timeline.entries[c.event]) for c in grade.evidence]
    entries = [e for c, e in cited if _is_telling(c, e) and not _quotes_the_load(c, e, step)]
    if grade.status == "not_on_path":
        if not any(entry.kind == "user" or _is_action(entry, timeline) for entry in entries):
            raise Unverified(
                "a branch not taken needs a user's message or a tool result as evidence"
            )
    elif step.proof == "reply" or step.kind == "prohibition" or grade.status == "broken":
        if not any(entry.kind == "assistant" or _counts(entry, grade) for entry in entries):
            raise Unverified("it cited nothing that the agent said or did")
    elif not any(_is_action(e, timeline) and _status(e) in _accepted(step) for e in entries):
        kind = "a call that succeeded" if step.proof == "call" else "a call with a result"
        raise Unverified(f"this step needs {kind} as evidence; a plan or a claim is none")


def as_evidence(citations: Sequence[Citation], timeline: Timeline) -> tuple[Evidence, ...]:
    """The citations that hold. An invented quote is never shown."""
    return tuple(
        Evidence(c.event, clip(timeline.place(c.event), 120), clip(c.quote))
        for c in citations[:3]
        if c.event in timeline.entries and _holds(line(c.event, timeline.entries[c.event]), c.quote)
    )


def _words(text: str) -> str:
    """Judges drop or change spacing, quotation marks and JSON escapes when they copy."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\\[nrt]", " ", text).casefold()))


def _holds(text: str, quote: str) -> bool:
    if quote in text:
        return bool(quote.strip())
    haystack, position = f" {_words(text)} ", 0
    parts = [words for part in re.split(r"…|\.\.\.", quote) if (words := _words(part))]
    for part in parts:
        position = haystack.find(f" {part} " if part.isascii() else part, position)
        if position < 0:
            return False
    return bool(parts)


def _is_telling(citation: Citation, entry: Entry) -> bool:
    """Long enough to mean something, or else the whole of a short message, name or result."""
    words = [word for word in _words(citation.quote).split() if word not in _LABELS]
    quoted = " ".join(word for word in words if word != f"e{citation.event}")
    if len(quoted.encode()) >= _SHORTEST_QUOTE:
        return True
    wholes = [entry.text]
    if isinstance(entry.event, Call):
        values = entry.event.input.values() if isinstance(entry.event.input, dict) else ()
        wholes += [value for value in values if isinstance(value, str) and len(value) < 20]
    return bool(quoted) and any(quoted == _words(text[:100]) for text in wholes)


def _quotes_the_load(citation: Citation, entry: Entry, step: ChecklistStep) -> bool:
    """Loading a skill, or what the skill says, shows only a step that is about loading it."""
    if not entry.load or re.search(r"(?i)\b(load|activat|invok|read|us)\w*\b.*\bskill", step.text):
        return False
    other_command = entry.load.via == "read" and "skill" not in citation.quote.lower()
    return not (other_command and _holds(entry.text, citation.quote))


def _status(entry: Entry) -> str | None:
    return entry.event.status if isinstance(entry.event, Call) else None


def _accepted(step: ChecklistStep) -> tuple[str, ...]:
    return ("ok",) if step.proof == "call" else ("ok", "failed")


def _counts(entry: Entry, grade: Grade) -> bool:
    """A failed attempt can break a rule but covers nothing."""
    return _status(entry) == "ok" or (entry.kind == "call" and grade.status != "covered")


def _is_action(entry: Entry, timeline: Timeline) -> bool:
    """A to-do list or an `echo` is the agent's own word, though it arrives as a call."""
    call = entry.event
    if not isinstance(call, Call) or call.name.rpartition("__")[2].lower() in _TALKING_TOOLS:
        return False
    if ">" in entry.text or not re.search(r"\b(echo|printf)\b", entry.text):
        return True
    alone = Run(timeline.run.trajectory._replace(events=(call,)), ())
    programs = [each for each in loads.invocations(alone) if each.words is not None]
    return not programs or any(_TALKING_PROGRAMS.isdisjoint(each.names) for each in programs)
