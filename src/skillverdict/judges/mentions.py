"""The tools that a step names in its own words. A reason to doubt a judge, never a verdict."""

import re
from collections.abc import Sequence

from skillverdict.judges.timeline import Entry, Timeline
from skillverdict.model.result import StepFinding
from skillverdict.model.skill import ChecklistStep, Proof

_TOOL = r"\b[\w-]+\.(?:py|sh|js|ts)\b|\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b"
_ORDERS_A_CALL = (
    r"(?i:if [^,]{1,200}, )?(?i:(?:call|run|execute|invoke) |(?:check|fetch|find|look up|get|read"
    rf"|submit|file|query|search)\b.{{0,200}}? (?:with|using|via) )`?(?:[\w.]+/)*(?:{_TOOL})"
)


def tools_named(step: ChecklistStep) -> list[str]:
    return re.findall(_TOOL, step.text)


def least_proof(text: str, proof: Proof) -> Proof:
    """No judge may let a message stand for a step that plainly orders a tool to be used."""
    return "call" if proof == "reply" and re.match(_ORDERS_A_CALL, text) else proof


def cites_another_steps_call(
    cited: Sequence[Entry], step: ChecklistStep, steps: Sequence[ChecklistStep]
) -> bool:
    """Whether each cited call is one that another step asks for, and not what this one names."""
    if not (own := tools_named(step)) or any(_mentions(entry, own) for entry in cited):
        return False
    others = [name for other in steps for name in tools_named(other)]
    calls = [entry for entry in cited if entry.kind == "call"]
    return bool(calls) and all(any(name in entry.text for name in others) for entry in calls)


def doubt(finding: StepFinding, step: ChecklistStep, timeline: Timeline) -> str | None:
    """What a second look should settle about a finding that is in the run's favour."""
    if step.kind == "prohibition" and finding.status in ("covered", "not_on_path"):
        named = [*tools_named(step), *re.findall(r"`([^`]{3,})`", step.text)]
        for position, entry in timeline.entries.items() if named else ():
            if entry.kind == "call" and not entry.load and any(n in entry.text for n in named):
                return f"Weigh E{position} in particular."
    elif finding.status == "not_on_path" and step.kind == "required":
        return "Weigh whether anything really released the agent from it."
    elif finding.status in ("covered", "partial") and step.proof != "reply":
        own, cited = tools_named(step), [timeline.entries[e.event] for e in finding.evidence]
        if own and not any(_mentions(entry, own) for entry in cited):
            return f"Weigh whether {own[0]}, or a true equivalent, was used."
    return None


def _mentions(entry: Entry, names: Sequence[str]) -> bool:
    return any(name in entry.text or name in entry.output for name in names)
