"""Narrows a run to one turn of its conversation, or to its first calls.

Events keep their positions, so that a check of the part cites the whole.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from skillverdict.checks.check import Context
from skillverdict.config.cases import Case
from skillverdict.model.cause import Cause, EvidenceCause
from skillverdict.model.obligation import Obligation
from skillverdict.model.result import Result
from skillverdict.model.run import Run
from skillverdict.model.trajectory import UNFINISHED, Call, Gap, GapKind, Message, is_said_by
from skillverdict.safety.text import count

_ELSEWHERE = Message("system", "", "another turn")


class TurnCause(Cause):
    UNCLEAR = "turns-unclear"


@dataclass(frozen=True, slots=True)
class Follows:
    skill: str
    turn: int
    steps: tuple[str, ...]
    """The text of each rule that must hold. Empty for all of them."""

    @property
    def item(self) -> str:
        return f"follows {self.skill} in turn {self.turn}"


Decide = Callable[[Context], Result]


def followed_in_turns(case: Case) -> Iterator[tuple[str, Follows]]:
    for number, turn in enumerate(case.turns, 1):
        yield from ((skill, Follows(skill, number, steps)) for skill, steps in turn.follows.items())


def decide_within(context: Context, calls: int, decide: Decide) -> Result:
    result = decide(context._replace(run=within_calls(context.run, calls)))
    return replace(result, reason=f"in the first {count(calls, 'call')}, {result.reason}")


def decide_in_turn(context: Context, owed: Obligation, turn: int, decide: Decide) -> Result:
    """As if the turn were a case of its own."""
    case, run = context.case, context.run
    if (part := in_turn(run, case, turn)) is None:
        return turn_not_shown(owed, run, case, turn)
    own = case.turns[turn - 1]
    alone = {"turns": (), "prompt": own.prompt, "expect": own.expect, "expect_any": ()}
    result = decide(context._replace(case=case.model_copy(update=alone), run=part))
    return replace(result, reason=f"in turn {turn}, {result.reason}")


def decide_follows(context: Context, owed: Obligation, rule: Follows, decide: Decide) -> Result:
    """On the calls of that turn, whenever the skill was loaded."""
    suite = context.suite
    if rule.steps:
        chosen = tuple(step for step in suite.steps.get(rule.skill, ()) if step.step in rule.steps)
        suite = replace(suite, steps={rule.skill: chosen})

    def with_all_loads(part: Context) -> Result:
        return decide(part._replace(suite=suite, run=part.run._replace(loads=context.run.loads)))

    return decide_in_turn(context, owed, rule.turn, with_all_loads)


def with_missing_turns(run: Run, case: Case) -> Run:
    """A conversation that was broken off is unfinished, although its last turn has an answer."""
    if len(case.turns) < 2 or not 0 < (shown := len(_starts(run, case))) < len(case.turns):
        return run
    gap = Gap(f"the recording ends in turn {shown} of {len(case.turns)}", GapKind.UNFINISHED)
    return run._replace(trajectory=run.trajectory._replace(gaps=(*run.trajectory.gaps, gap)))


def in_turn(run: Run, case: Case, number: int) -> Run | None:
    """None where the recording does not show that turn. Turns count from 1."""
    trajectory, starts = run.trajectory, _starts(run, case)
    if number > len(starts):
        return None
    start = starts[number - 1] if number > 1 else 1
    is_last = number == len(starts)
    end = len(trajectory.events) + 1 if is_last else starts[number]
    events = trajectory.events[start - 1 : end - 1]
    answer, gaps = trajectory.answer, trajectory.gaps
    if not is_last:
        own = [
            e for e in events if not e.agent and (isinstance(e, Call) or is_said_by(e, "assistant"))
        ]
        answer = own[-1].text if own and isinstance(own[-1], Message) else None
        gaps = (*_earlier(gaps), *([UNFINISHED] if answer is None else ()))
    part = trajectory._replace(
        events=(_ELSEWHERE,) * (start - 1) + events,
        request=case.prompts[number - 1],
        answer=answer,
        gaps=gaps,
    )
    loads = tuple(load for load in run.loads if any(start <= at < end for at in load.events))
    return run._replace(trajectory=part, loads=loads)


def turn_not_shown(owed: Obligation, run: Run, case: Case, number: int) -> Result:
    if starts := _starts(run, case):
        reason = f"the recording ends in turn {len(starts)}, before turn {number}"
    else:
        reason = f"the recording does not show where each of the {len(case.turns)} turns starts"
    if case.is_recordable and run.left is None:
        return owed.undecided(EvidenceCause.NOT_KEPT, reason, fix="Record the case again.")
    fix = "Use a recording with one message of the user for each of the case's turns."
    return owed.undecided(TurnCause.UNCLEAR, reason, fix=fix)


def within_calls(run: Run, calls: int) -> Run:
    """What happened before call number `calls` + 1. A run that got so far needs no ending."""
    trajectory = run.trajectory
    made = [(n, e) for n, e in enumerate(trajectory.events, 1) if isinstance(e, Call)]
    if len(made) < calls:
        return run
    last, call = made[calls - 1]
    loads = tuple(load for load in run.loads if load.events[0] <= last)
    # The answer to a request for a skill may have been on its way when the run was stopped.
    is_awaited = call.status == "unanswered" or any(x.status == "unresolved" for x in loads)
    gaps = trajectory.gaps if is_awaited and len(made) == calls else _earlier(trajectory.gaps)
    return run._replace(trajectory=trajectory._replace(gaps=gaps), loads=loads)


def _earlier(gaps: Sequence[Gap]) -> tuple[Gap, ...]:
    return tuple(gap for gap in gaps if gap.kind is not GapKind.UNFINISHED)


def _starts(run: Run, case: Case) -> Sequence[int]:
    """The position of each recorded turn's first event. None of them, if any is in doubt."""
    trajectory, prompts = run.trajectory, case.prompts
    if trajectory.turns:
        return trajectory.turns if len(trajectory.turns) <= len(prompts) else ()
    injected = {position for load in run.loads for position in load.events[1:]}
    typed = {
        position: " ".join(event.text.split())
        for position, event in enumerate(trajectory.events, 1)
        if isinstance(event, Message) and event.role == "user" and not event.agent
        if position not in injected and position not in trajectory.abandoned
    }
    if len(typed) == len(prompts) and not trajectory.may_lack_earlier_events:
        return list(typed)
    pairs = zip(prompts, typed.values(), strict=False)
    agree = all(" ".join(prompt.split()) in text for prompt, text in pairs)
    return list(typed) if agree and len(typed) <= len(prompts) else ()
