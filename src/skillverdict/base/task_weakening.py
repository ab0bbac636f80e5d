"""The ways in which a case's task, or what it must come to, got easier."""

from collections.abc import Iterator, Sequence
from math import inf

from skillverdict.config.cases import Case
from skillverdict.config.outcomes import OutcomeTest
from skillverdict.config.turns import Turn
from skillverdict.safety.text import safe_line


def task_weakenings(old: Case, new: Case, absence_horizon: int | None = None) -> Iterator[str]:
    """Each continues the words "case NAME"."""
    yield from _outcomes(old.outcome, new.outcome)
    for grader in old.unhonoured:
        if grader not in new.unhonoured:
            yield f"no longer has the grader {safe_line(grader, 80)}"
    if old.files != new.files:
        yield "has other `files`"
    if old.setup != new.setup:
        yield "has another `setup`"
    if old.turns and old.prompts != new.prompts:
        yield "has other turns"
    for number, turn in enumerate(old.turns, 1):
        now = new.turns[number - 1] if number <= len(new.turns) else Turn(prompt=turn.prompt)
        yield from (f"{change} in turn {number}" for change in _turn(turn, now))
    yield from _horizon(old, new, absence_horizon or inf)


def _outcomes(old: Sequence[OutcomeTest], new: Sequence[OutcomeTest]) -> Iterator[str]:
    kept = {test.name for test in new}
    yield from (f"no longer has the outcome {test.name}" for test in old if test.name not in kept)


def _turn(old: Turn, new: Turn) -> Iterator[str]:
    for skill in old.expect or ():
        if skill not in (new.expect or ()):
            yield f"no longer expects {skill}"
    if new.expect != ():
        yield from (f"no longer forbids {skill}" for skill in old.forbid if skill not in new.forbid)
        if old.expect == ():
            yield "no longer requires that no skill loads"
    for skill, steps in old.follows.items():
        now = new.follows.get(skill)
        if now is None or (now and not (steps and {*steps} <= {*now})):
            yield f"checks fewer steps of {skill}"
    yield from _outcomes(old.outcome, new.outcome)


def _horizon(old: Case, new: Case, of_the_suite: float) -> Iterator[str]:
    """A nearer one asks less of an absence, and a farther one less of a load."""
    now = new.horizon or of_the_suite
    if now < (old.horizon or of_the_suite) and old.asserts_an_absence:
        yield f"looks for unwanted skills in only the first {now} calls"
    if (new.horizon or inf) > (old.horizon or inf) and (old.expect or old.expect_any):
        yield f"no longer needs its skill within the first {old.horizon} calls"
