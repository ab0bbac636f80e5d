"""Trajectory -> Run: which skills the agent received, and what it ran."""

from skillverdict.loads.interpreter import Interpreter
from skillverdict.loads.invoked import invocations
from skillverdict.model.run import Run, ToolHints
from skillverdict.model.trajectory import Trajectory

__all__ = ["interpret", "invocations"]


def interpret(trajectory: Trajectory, hints: ToolHints) -> Run:
    """Finds the loads and completes the trajectory, keeping the number and order of its events."""
    return Interpreter(trajectory, hints).run()
