"""Everything that a run ran, for step rules."""

from skillverdict.loads import tools
from skillverdict.model.run import Invocation, Run
from skillverdict.model.trajectory import Call


def invocations(run: Run) -> list[Invocation]:
    """Each tool call in order, and after a shell call each program in its command."""
    found = []
    for position, call in enumerate(run.trajectory.events, 1):
        if isinstance(call, Call):
            names = tools.tool_names(call.name, run.trajectory)
            status = "unknown" if call.status == "unanswered" else call.status
            found.append(Invocation(position, names, call.input, None, status))
    return found
