"""Whether the main agent got as far as its answer, and what the answer was."""

from skillverdict.formats.otel.calls import Sightings
from skillverdict.formats.otel.content import Reply, reply_of
from skillverdict.formats.otel.step import Step

_STOPPED = ("cancelled", "interrupt")
_NOT_AN_ANSWER = (
    *_STOPPED, "length", "max_tokens", "content_filter", "content_filtered", "incomplete",
    "error", "failed", "tool_use", "tool_call", "tool_calls", "function_call",
)  # fmt: skip


class Ending:
    """Is told of each of the main agent's steps, in order."""

    def __init__(self) -> None:
        self.reached = False
        self.answer: str | None = None
        self._outermost: Step | None = None
        self._asked: list[Sightings] = []

    def agent(self, step: Step) -> None:
        self._move_on(step)
        if self._outermost is None:
            self._outermost, self.reached, self.answer = step, False, None

    def model(self, step: Step, reply: Reply, asked: list[Sightings]) -> None:
        self._move_on(step)
        self._asked, self.answer = asked, reply.text
        finish = step.finish or reply.finish
        returned = step.failure is None and bool(finish or reply.documents)
        self.reached = returned and not self._waits() and str(finish).lower() not in _NOT_AN_ANSWER

    def tool(self, step: Step) -> None:
        self._move_on(step)
        self.reached, self.answer = False, None

    def conclude(self) -> Step | None:
        """Returns the agent's span if it alone holds the answer, as with structured output."""
        if (agent := self._outermost) is None:
            return None
        reply = reply_of(agent)
        if agent.failure is not None or self._waits() or reply.finish in _STOPPED:
            self.reached = False
        elif reply.text and self.answer is None:
            self.reached, self.answer = True, reply.text
            return agent
        return None

    def _move_on(self, step: Step) -> None:
        if self._outermost and step.start > self._outermost.end:
            self._outermost = None

    def _waits(self) -> bool:
        return any(seen.call.status == "unanswered" for seen in self._asked)
