"""Decides what of a run is kept, and what of that it shares with other runs."""

from bisect import bisect_left
from typing import Any

from skillverdict.config.suite import Suite
from skillverdict.formats.saved import Shared
from skillverdict.model.run import Run
from skillverdict.model.trajectory import Call, Event, Message, Trajectory, is_said_by

_START = 60
_FOR_A_JUDGE = 200
_WORTH_SHARING = 400
"""Characters. A reference to a shared text takes about 50."""


def compacted(trajectory: Trajectory, run: Run) -> Trajectory:
    """Without system prompts and skill listings, of which only the catalog is ever read.

    Their events stay, empty, so that the others keep their numbers.
    """
    of_loads = {position for load in run.loads for position in load.events}
    offers = run.trajectory.catalog or ()
    events = list(trajectory.events)
    for position, event in enumerate(run.trajectory.events, 1):
        if not isinstance(event, Message) or position in of_loads:
            continue
        is_listing = len(offers) > 1 and all(offer.name in event.text for offer in offers)
        if event.role == "system" or (event.role == "harness" and is_listing):
            events[position - 1] = event._replace(role="system", text="")
    return trajectory._replace(events=tuple(events), catalog=run.trajectory.catalog)


def abridged(trajectory: Trajectory, run: Run, *, for_a_judge: bool) -> Trajectory:
    """For a probe: its loads whole, and of the agent's other events only how they start.

    A judge of the agent's choice also needs what the agent had seen when it chose.
    """
    of_loads = {position for load in run.loads for position in load.events}
    chosen_at = max(of_loads, default=0) if for_a_judge else 0
    said, seen = (_FOR_A_JUDGE, _FOR_A_JUDGE) if for_a_judge else (_START, 0)
    has_sub_agents = any(event.agent for event in trajectory.events)
    kept: dict[int, Event] = {}
    for position, event in enumerate(trajectory.events, 1):
        if position in of_loads:
            kept[position] = event
        elif is_said_by(run.trajectory.events[position - 1], "system", "harness"):
            continue
        elif position < chosen_at or not (
            isinstance(event, Call) or is_said_by(event, "assistant")
        ):
            kept[position] = event
        elif isinstance(event, Call):
            id, output = event.id if has_sub_agents else None, _cut(event.output, seen)
            kept[position] = event._replace(
                input=_cut(event.input, said), output=output, id=id, cwd=None
            )
        elif isinstance(event, Message):
            kept[position] = event._replace(text=_cut(event.text, said))
    positions = list(kept)
    return trajectory._replace(
        events=tuple(kept.values()),
        answer=_cut(trajectory.answer, said),
        abandoned=frozenset(n for n, old in enumerate(kept, 1) if old in trajectory.abandoned),
        turns=tuple(bisect_left(positions, start) + 1 for start in trajectory.turns),
    )


def _cut(value: Any, most: int) -> Any:
    if isinstance(value, dict):
        return {key: _cut(each, most) for key, each in value.items()}
    if isinstance(value, list):
        return [_cut(each, most) for each in value]
    is_long = isinstance(value, str) and len(value) > most
    return f"{value[:most]}…" if is_long else value


def shared_texts(suite: Suite, trajectory: Trajectory, run: Run) -> dict[int, Shared]:
    """By position: skills' instructions, and the long notes that a harness adds to every run."""
    skills = {position: load.skill for load in run.loaded() for position in load.events}
    shared = {}
    for position, event in enumerate(trajectory.events, 1):
        text, name = _text_of(event), skills.get(position)
        bodies = (skill.body.strip() for skill in suite.catalog.copies(name or ""))
        if body := next((each for each in bodies if each and each in text), None):
            shared[position] = Shared(body, name)
        elif len(text) >= _WORTH_SHARING and (
            name or is_said_by(run.trajectory.events[position - 1], "system", "harness")
        ):
            shared[position] = Shared(text, name)
    return shared


def _text_of(event: Event) -> str:
    if isinstance(event, Message):
        return event.text
    return (event.output if isinstance(event, Call) else event.body) or ""
