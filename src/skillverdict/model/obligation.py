"""One thing that must be checked. It gets exactly one result."""

from typing import Any, NamedTuple

from skillverdict.model.result import Outcome, Result


class Obligation(NamedTuple):
    case: str
    run: str | None
    check: str
    skill: str | None = None
    surface: str | None = None
    item: str | None = None

    def passed(self, reason: str, score: float = 1.0, **details: Any) -> Result:
        return self._result("pass", score, reason, **details)

    def failed(self, cause: str, reason: str, score: float = 0.0, **details: Any) -> Result:
        return self._result("fail", score, reason, cause=cause, **details)

    def undecided(self, cause: str, reason: str, **details: Any) -> Result:
        return self._result("undecided", None, reason, cause=cause, **details)

    def not_applicable(self, reason: str, **details: Any) -> Result:
        return self._result("not_applicable", None, reason, **details)

    def about(self, skill: str | None) -> "Obligation":
        """Lays an `item` obligation, such as "no skill may load", at one skill's door."""
        return self._replace(skill=skill)

    def _result(self, outcome: Outcome, score: float | None, reason: str, **details: Any) -> Result:
        case, run, check, skill, surface, item = self
        return Result(case, skill, check, surface, outcome, score, reason, run, item, **details)


def identity(of: Obligation | Result) -> tuple[str | None, ...]:
    """Equal for an obligation and its result."""
    return (of.case, of.run, of.check, of.surface, of.item or of.skill)
