"""What a lint rule finds, before it is made safe to show."""

from typing import Literal, NamedTuple

from skillverdict.model.skill import Skill

Severity = Literal["error", "warning", "hint"]
"""`error`: a client skips or mangles the skill. `warning`: clients cope. `hint`: a guess."""


class Fault(NamedTuple):
    skill: Skill
    line: int
    severity: Severity
    rule: str
    message: str
