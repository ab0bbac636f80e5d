"""OpenTelemetry -> Trajectory.

shapes.py        whether a record is telemetry, and in which form
wire.py          OTLP, console and CloudWatch records -> spans and logs
step.py          what is kept of a span
conventions/     a span -> the step that it stands for: an agent, a model call or a tool call
export.py        holds the steps of a whole file in little memory
traces.py        a trace's tree -> who did each step, and for which session
sessions.py      turns -> runs
messages.py      recorded text -> the shapes that formats/messages.py reads
content.py       a step's recorded content -> messages, calls and results
tools.py         the same for a tool span's arguments and result
story.py         a run's steps -> events, each once, with calls.py and ending.py
gaps.py          what the telemetry shows to be missing
flat.py          spans and logs -> the records that AgentCore's Evaluate takes
"""

from collections.abc import Iterable
from typing import Any

from skillverdict.formats.otel.shapes import recognises
from skillverdict.model.trajectory import Trajectory

__all__ = ["read", "recognises"]


def read(values: Iterable[Any], source: str, keep_spans: bool) -> list[Trajectory]:
    """One trajectory for each session, the earliest first. Raises UnreadableRecording."""
    from skillverdict.formats.otel.sessions import read_sessions

    return read_sessions(values, source, keep_spans)
