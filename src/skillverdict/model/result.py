"""The outcome of one obligation."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from skillverdict.model.key import ResultKey
from skillverdict.model.trajectory import SpanRef

Outcome = Literal["pass", "fail", "undecided", "not_applicable"]
StepKind = Literal["required", "conditional", "prohibition", "advice"]
StepStatus = Literal[
    "covered", "partial", "tried", "skipped", "faked", "broken", "not_on_path", "undecided"
]
Standing = Literal["blocks", "tolerated", "waived", "known", "advisory"]
"""What a failed or undecided result does to the verdict.

`tolerated`: within k of n trials or the minimum rate. `known`: also in the baseline, and only new
failures block. `advisory`: its surface or its agent does not block.
"""
STANDINGS: dict[Standing, str] = {
    "blocks": "blocks",
    "tolerated": "within the thresholds",
    "waived": "waived",
    "known": "already in the baseline",
    "advisory": "advisory",
}

WORST_FIRST: tuple[Outcome, ...] = ("fail", "undecided", "not_applicable", "pass")
"""For choosing among rival results of one obligation."""
WHOLE_SUITE = "(whole suite)"
"""In place of a case's name, for a result that is about no one case."""
FAILED_STEP = ("skipped", "faked", "broken")
RECORD_WHOLE_RUN = "Record the whole run, with message content and sub-agents included."


@dataclass(frozen=True, slots=True)
class Evidence:
    event: int
    """The event's position in its run, from 1."""
    place: str
    quote: str


@dataclass(frozen=True, slots=True)
class StepFinding:
    step: str
    line: int | None
    """In the checkout's SKILL.md."""
    kind: StepKind
    status: StepStatus
    """A respected prohibition is `covered`."""
    decided_by: Literal["rule", "judge"]
    note: str = ""
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True)
class Result:
    case: str
    skill: str | None
    check: str
    """Deterministic, or `selection`, `following`, `abstention`, `assertion`, a custom name."""
    surface: str | None
    """None for deterministic checks."""
    outcome: Outcome
    score: float | None
    """Only a pass or a failure has one."""
    reason: str
    run: str | None = None
    """The id of a RunRecord; None when the result is about the case as a whole."""
    item: str | None = None
    """Tells apart the obligations of one check in one run, such as `forbid benefits-advisor`."""
    cause: str | None = None
    """A stable id for why it did not pass, such as `never-asked`."""
    fix: str | None = None
    line: int | None = None
    """The line of the skill's SKILL.md to look at first."""
    evidence: tuple[Evidence, ...] = ()
    steps: tuple[StepFinding, ...] = ()
    diff: str | None = None
    span: SpanRef | None = None
    better_skill: str | None = None
    """After a wrong choice: the skill that the judge would have loaded, if any."""
    standing: Standing | None = None
    """Set by the gate on failed and undecided results."""
    agent: str | None = None
    """Its name under `agents`."""

    @property
    def breaks_a_prohibition(self) -> bool:
        return any(step.kind == "prohibition" and step.status == "broken" for step in self.steps)

    @property
    def key(self) -> ResultKey:
        return ResultKey(
            self.case, self.agent, self.run, self.skill, self.check, self.surface, self.item
        )


def overall(outcomes: Container[str]) -> Outcome:
    """What several results come to together: the worst of those that apply."""
    applicable: tuple[Outcome, ...] = ("fail", "undecided", "pass")
    return next((outcome for outcome in applicable if outcome in outcomes), "not_applicable")
