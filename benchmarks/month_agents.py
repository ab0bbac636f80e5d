"""The agents that the month can be replayed with, and how each one's model calls are counted."""

import json
import os
import re
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import harness  # noqa: F401  It puts the tests' fakes on the path.

# isort: split
from fakes.agent_model import AgentModel, call_id
from month_task import steps_of
from record.real_harnesses import PROGRAMS, User, agent

_STAND_IN = [sys.executable, str(Path(__file__).with_name("month_stand_in.py"))]
_ANY_COMMAND = {
    "claude-code": ["claude", "--allowedTools", "Bash"],
    "codex": ["codex", "--sandbox", "danger-full-access"],
}
KINDS = ("stand-in", "command", *_ANY_COMMAND)


class Tally(NamedTuple):
    runs: int
    stopped: int
    calls: int
    seconds: float | None = None
    """Of the processor, for the runs that reached their end."""


@contextmanager
def agent_of(kind):
    if kind not in _ANY_COMMAND:
        yield StandIn(has_hook=kind == "stand-in")
        return
    if not PROGRAMS:
        sys.exit("Set SKILLVERDICT_TEST_HARNESSES: see Trying the presets in docs/agents.md.")
    with tempfile.TemporaryDirectory() as home, MonthModel() as model:
        yield RealHarness(kind, User(Path(home), model))


class StandIn:
    def __init__(self, has_hook):
        self.settings = {"command": _STAND_IN} | ({"harness": "claude-code"} if has_hook else {})

    def counted(self, world, record):
        """`record` takes the environment to run in."""
        with tempfile.TemporaryDirectory() as desk:
            Path(desk, "world.json").write_text(json.dumps(world))
            record(os.environ | {"MONTH": desk, "HOME": desk})
            tallies = [path.read_text() for path in Path(desk).glob("*.calls")]
        ends = [int(end) / 1e9 for tally in tallies if (end := tally.partition("\n")[2])]
        calls = sum(tally.count(".") for tally in tallies)
        return Tally(len(tallies), len(tallies) - len(ends), calls, sum(ends))


class RealHarness:
    def __init__(self, name, user):
        self.settings = agent(name, command=_ANY_COMMAND[name], timeout=300)
        self.user = user

    def counted(self, world, record):
        model = self.user.model
        model.begin(world)
        record(self.user.environment)
        runs = model.attempts.total()
        return Tally(runs, runs - len(model.answered), len(model.calls))


class MonthModel(AgentModel):
    """Draws a plan at a conversation's first request, and knows it again by that call's id."""

    def begin(self, world):
        self.world, self.plans = world, {}
        self.attempts, self.calls, self.answered = Counter(), [], []

    def plan(self, request):
        self.requests.clear()
        text = request.body.decode()
        if first := re.search(r"call_\d+_0_", text):
            plan = self.plans[first[0]]
        else:
            prompt = next(each for each in self.world["tasks"] if each in text)
            plan = "; ".join(steps_of(self.world, prompt, self.attempts[prompt]))
            self.attempts[prompt] += 1
            self.plans[call_id(plan, 0)] = plan
        self.calls.append(plan)
        if call_id(plan, plan.count("; ")) in text:
            self.answered.append(plan)
        return plan
