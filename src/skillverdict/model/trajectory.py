"""One recorded run, in terms that no longer depend on the file format."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Self

STAMP_SUFFIX = ".stamp"
"""Of the file that `record` leaves beside a recording."""
SAVED_SUFFIX = ".run"
"""Of a run that `record` saved in our own form."""
TEXTS_FOLDER = "_texts"
"""Holds, once, the texts that such runs share."""


class GapKind(Enum):
    UNFINISHED = auto()
    """The one kind that hides nothing in the part that was recorded."""
    CUT_OFF = auto()
    """The file ends within a record."""
    NO_START = auto()
    """The history before the first recorded event is missing."""
    ONLY_A_PART = auto()
    """The file holds one sub-agent's events, not the run that started it."""
    LOST = auto()
    """Events anywhere in the run could be missing."""


class Gap(str):
    """Why a load or call could be missing, in words. Code goes by its `kind`."""

    kind: GapKind

    def __new__(cls, words: str, kind: GapKind = GapKind.LOST) -> Self:
        gap = super().__new__(cls, words)
        gap.kind = kind
        return gap

    @classmethod
    def of(cls, reason: str) -> Self:
        """Mere words are of the kind that proves least."""
        return reason if isinstance(reason, cls) else cls(reason)


UNFINISHED = Gap("the run ends before its final answer", GapKind.UNFINISHED)

Role = Literal["user", "assistant", "system", "harness"]
"""`harness` is text in the user's role that no user typed, such as an injected skill."""
CallStatus = Literal["ok", "failed", "unanswered"]


@dataclass(frozen=True, slots=True)
class SpanRef:
    """Where an event sits in an OpenTelemetry trace. Ids are lower-case hex without `0x`."""

    session_id: str | None
    trace_id: str
    span_id: str


class Message(NamedTuple):
    role: Role
    text: str
    place: str
    """Where a person finds it in the recording: `line 12`, `message 4`, `span 9fdc…`."""
    agent: str | None = None
    """The sub-agent that it belongs to; None for the main agent."""
    span: SpanRef | None = None


class Call(NamedTuple):
    """A tool call together with its result."""

    name: str
    input: Any
    """Decoded JSON, usually a mapping. None when the recording withholds the arguments."""
    output: str | None
    """What the model received. None when there was no result or the recording withholds it."""
    status: CallStatus
    place: str
    agent: str | None = None
    span: SpanRef | None = None
    id: str | None = None
    exit_code: int | None = None
    cwd: str | None = None
    task: str | None = None
    """Set if the command went on after the call returned: its id, or empty if it has none."""
    replacement: Mapping[str, Any] | None = None
    """The input that a hook put in place of the agent's; empty if it is not recorded."""


class SkillNotice(NamedTuple):
    """The harness's own structured statement that it gave the agent a skill."""

    skill: str
    body: str | None
    place: str
    agent: str | None = None
    span: SpanRef | None = None
    call_id: str | None = None
    """The call that it belongs to, so that the two count as one load."""


Event = Message | Call | SkillNotice


def is_said_by(event: Event, *roles: str) -> bool:
    return isinstance(event, Message) and event.role in roles


class Offer(NamedTuple):
    """A skill as the harness listed it to the agent."""

    name: str
    description: str | None = None
    """Empty when it was listed by name alone; None when the recording does not say."""


class StoredScore(NamedTuple):
    """One row that another evaluation tool saved beside the trajectory, as it wrote it."""

    evaluator: str
    score: float | None
    label: str | None
    reason: str


class Usage(NamedTuple):
    """What a run spent, sub-agents included, as far as its recording says."""

    model: str | None = None
    model_calls: int | None = None
    input_tokens: int | None = None
    """All input, cached or not."""
    output_tokens: int | None = None
    cost: float | None = None
    """In US dollars."""
    seconds: float | None = None


class Trajectory(NamedTuple):
    source: str
    harness: str
    format: str
    events: tuple[Event, ...]
    """In the order they happened, each once. Results cite an event by its position from 1."""
    session: str | None = None
    request: str | None = None
    answer: str | None = None
    catalog: tuple[Offer, ...] | None = None
    gaps: tuple[Gap, ...] = ()
    """Why a load or call could be missing, for reasons that the file itself shows."""
    shows_invoked_skills_in: str | None = None
    """Set when this format leaves no trace of a `/skill` prompt: the format to record instead."""
    attributes: Mapping[str, str] = MappingProxyType({})
    """What a case can pick this run by, such as span attributes or a case name."""
    spans: tuple[Mapping[str, Any], ...] = ()
    """The session's telemetry in CloudWatch's flat form, kept only when a reader is asked to."""
    scores: tuple[StoredScore, ...] = ()
    abandoned: frozenset[int] = frozenset()
    """The positions, from 1, of events on a branch that was rewound."""
    usage: Usage | None = None
    turns: tuple[int, ...] = ()
    """The position, from 1, of each turn's first event, where `record` knows it."""
    catalog_is_lost: bool = False
    """It was saved with one, in a shared file that is gone."""

    @property
    def may_lack_earlier_events(self) -> bool:
        return any(gap.kind is not GapKind.UNFINISHED for gap in self.gaps)

    def has_gap(self, kind: GapKind) -> bool:
        return any(gap.kind is kind for gap in self.gaps)
