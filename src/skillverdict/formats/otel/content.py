"""A step's recorded content -> what was said, called and returned."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from skillverdict.formats.messages import add_message
from skillverdict.formats.otel import gaps
from skillverdict.formats.otel.messages import (
    WITHHELD,
    CutShort,
    document_of,
    messages_in,
    standard,
    with_documents,
)
from skillverdict.formats.otel.step import UNKNOWN_ROLE, Piece, Side, Step
from skillverdict.formats.otel.wire import Fields
from skillverdict.formats.source import Source, array
from skillverdict.formats.timeline import Timeline
from skillverdict.model.trajectory import Call, Message, Role


class Result(NamedTuple):
    key: str | None
    """The call's id, or else its name."""
    output: str | None
    failed: bool = False
    exit_code: int | None = None


Item = Message | Call | Result


class Content(Timeline):
    """One side of one step. Listens to the message readers, but leaves calls and results apart."""

    def __init__(self, step: Step) -> None:
        super().__init__(Source("", place=step.place), "", "")
        self.items: list[Item] = []
        self.withheld = False
        self.problems: list[str] = []
        self._step = step
        self._knows_speaker = True

    def decode(self, piece: Piece) -> Any:
        try:
            return document_of(piece)
        except CutShort:
            self.gap(gaps.cut_content(self._step))
            return []

    def add(self, messages: Iterable[Fields]) -> "Content":
        for message in messages:
            self._knows_speaker = message.get("role") != UNKNOWN_ROLE
            try:
                known = message if self._knows_speaker else {**message, "role": "user"}
                add_message(self, standard(known))
            except CutShort:
                self.gap(gaps.cut_content(self._step))
        return self

    def messages(self, role: Role) -> list[Message]:
        return [each for each in self.items if isinstance(each, Message) and each.role == role]

    def say(self, role: Role, text: Any) -> None:
        if text in WITHHELD:
            self.withheld = True
        elif self._knows_speaker:
            before = len(self.events)
            super().say(role, text)
            self._take(before)

    def call(self, name: Any, arguments: Any, id: Any = None) -> None:
        before = len(self.events)
        super().call(name, None if arguments in WITHHELD else arguments, id)
        self._take(before)

    def result(
        self, key: Any, output: str | None, *, failed: object = False, exit_code: Any = None
    ) -> None:
        if self.awaits(key):
            super().result(key, output)
        if output in WITHHELD:
            self.withheld, output = True, None
        code = exit_code if type(exit_code) is int else None
        self.items.append(Result(key or None, output, bool(failed or code), code))

    def gap(self, reason: str) -> None:
        self.problems.append(reason)

    def _take(self, before: int) -> None:
        self.items += (each for each in self.events[before:] if isinstance(each, Message | Call))


def side_of(step: Step, side: Side) -> list[Piece]:
    if step.kind == "agent" and any(map(_is_state, step.pieces)):
        return []
    pieces = with_documents(step.pieces) if step.split else step.pieces
    return [piece for piece in pieces if piece.side == side]


def _is_state(piece: Piece) -> bool:
    """A graph's state is neither prompt nor answer, and its model calls show what it holds."""
    return piece.role == "user" and piece.chunks[0].startswith("{")


class Reply(NamedTuple):
    """What a model or an agent gave back."""

    content: Content
    documents: list[Any]

    @property
    def text(self) -> str | None:
        said = self.content.messages("assistant")
        return said[-1].text.strip() if said else None

    @property
    def finish(self) -> Any:
        reasons = (each.get("finish_reason") for each in messages_in(self.documents))
        return self.field("status") or self.field("finish_reason") or next(reasons, None)

    def field(self, name: str) -> Any:
        """Of a whole response, where one was recorded."""
        return next((each.get(name) for each in self.documents if isinstance(each, dict)), None)

    def offers(self) -> Iterator[tuple[Any, Any]]:
        """The Responses API echoes the skills that its shell tool was given."""
        for tool in array(self.field("tools")):
            for skill in array((tool.get("environment") or {}).get("skills")):
                if "name" in skill:
                    yield skill["name"], skill.get("description")


def reply_of(step: Step) -> Reply:
    content = Content(step)
    documents = [content.decode(piece) for piece in side_of(step, "output")]
    return Reply(content.add(each for doc in documents for each in messages_in(doc)), documents)


class History:
    """One agent's conversation, which each model call sends again from the start."""

    def __init__(self) -> None:
        self._decoded: dict[Piece, list[Fields]] = {}
        self._messages: list[Fields] = []

    def news(self, step: Step) -> tuple[Content, bool]:
        """What this call adds to the last, or else all that it sent; and which of the two."""
        content, earlier, before = Content(step), self._decoded, self._messages
        self._decoded, self._messages = {}, []
        for piece in side_of(step, "input"):
            found = earlier.get(piece) or list(messages_in(content.decode(piece)))
            self._decoded[piece] = found
            self._messages += found
        continues = 0 < len(before) < len(self._messages)
        continues = continues and self._messages[: len(before)] == before
        return content.add(self._messages[len(before) if continues else 0 :]), continues
