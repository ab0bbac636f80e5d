"""The `cases:` section."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from skillverdict.config.fields import AgentNames, Known, SkillNames, Text, Texts
from skillverdict.config.fixtures import Fixtures
from skillverdict.config.outcomes import Outcomes
from skillverdict.config.problems import Strict
from skillverdict.config.turns import Turns

Trials = Annotated[int, Field(ge=1, le=1000)]
SESSION_ID = r"[A-Za-z0-9_][A-Za-z0-9_.:@/=+#-]{0,255}"
"""Ids go into the text of CloudWatch queries, so none may hold a quote or a backslash."""
AWS_NAME = r"[a-zA-Z][a-zA-Z0-9_]{0,47}"


class Pick(Strict):
    session: Texts = Field((), description="Session ids. Each must be found.")
    attributes: dict[str, str] = Field({}, description="Span or resource attributes.")
    prompt: Text | None = Field(None, description="The run's first request.")


class CloudWatchSource(Strict):
    runtime: Text = Field(description="The AgentCore runtime's id or ARN.")
    endpoint: Text = "DEFAULT"
    sessions: Texts = Field((), description="Session ids. Each must be found.")
    last_hours: float | None = Field(None, gt=0, le=24 * 366, description="A window that ends now.")
    since: datetime | None = None
    until: datetime | None = None

    @property
    def service(self) -> str:
        """The name that its telemetry goes by."""
        return f"{self.runtime.rpartition('-')[0]}.{self.endpoint}"

    @field_validator("runtime")
    @classmethod
    def _is_a_runtime(cls, runtime: str) -> str:
        if match := re.fullmatch(
            rf"(?:arn:[\w:-]+:runtime/)?({AWS_NAME}-[a-zA-Z0-9]{{10}})", runtime
        ):
            return match[1]
        raise ValueError(f"`{runtime}` is not a runtime's ARN or id, such as `support-a1B2c3D4e5`")

    @field_validator("endpoint")
    @classmethod
    def _is_an_endpoint(cls, endpoint: str) -> str:
        if not re.fullmatch(AWS_NAME, endpoint):
            raise ValueError(f"`{endpoint}` is not an endpoint's name, such as `DEFAULT`")
        return endpoint

    @field_validator("sessions")
    @classmethod
    def _are_session_ids(cls, sessions: tuple[str, ...]) -> tuple[str, ...]:
        if odd := [id for id in sessions if not re.fullmatch(SESSION_ID, id)]:
            raise ValueError(f"`{odd[0]}` is not a session id: use letters, digits and _.:@/=+#-")
        return sessions

    @field_validator("since", "until")
    @classmethod
    def _has_a_zone(cls, moment: datetime | None) -> datetime | None:
        return moment and moment.replace(tzinfo=moment.tzinfo or UTC)

    @model_validator(mode="after")
    def _names_sessions_or_a_window(self) -> Self:
        if not (self.sessions or self.last_hours or self.since):
            raise ValueError("`cloudwatch` needs `sessions`, `last_hours` or `since`")
        if self.last_hours and (self.since or self.until):
            raise ValueError("give `last_hours`, or `since` and `until`, not both")
        if self.since and self.until and self.until <= self.since:
            raise ValueError("`until` must be later than `since`")
        return self


class Case(Strict):
    name: Text
    prompt: Text | None = Field(None, description="What `record` sends to the agent.")
    turns: Turns = Field((), description="The messages of a conversation, in place of `prompt`.")
    files: Fixtures = Field((), description="What the run's workspace holds at the start.")
    setup: Texts = Field((), description="Commands that prepare the workspace.")
    agents: AgentNames = Field((), description="The agents that it runs on. Default: all.")
    trajectories: Texts = Field((), description="Paths or globs. Default: `record` chooses.")
    pick: Pick | None = Field(None, description="Which runs of those files are this case's.")
    cloudwatch: CloudWatchSource | None = Field(None, description="Live traces instead of files.")
    production: bool = Field(False, description="The runs cannot be recorded again.")
    expect: SkillNames | None = Field(None, description="Each must load. [] means that none may.")
    expect_any: SkillNames = Field((), description="At least one must load.")
    forbid: SkillNames = Field((), description="None may be attempted.")
    ordered: bool = Field(False, description="The `expect` skills must load in that order.")
    only: bool = Field(False, description="No other skill may load.")
    horizon: int | None = Field(None, ge=1, description="Routing goes by this many first calls.")
    outcome: Outcomes = Field((), description="Tests of the answer and the files.")
    unhonoured: SkipJsonSchema[tuple[str, ...]] = ()
    """The graders of another tool's case file that we cannot apply."""
    assertions: Texts = Field(
        (), validate_default=True, description="Statements about the run, for a judge to check."
    )
    trials: Trials | None = Field(None, description="Fewer runs than this is undecided.")
    min_pass: Trials | None = Field(None, description="How many of the trials must pass.")
    is_a_trigger: SkipJsonSchema[bool] = False
    """Its `min_pass` is a trigger list's convention for routing, and not its author's word."""

    @property
    def agent(self) -> str | None:
        """A loaded suite holds a copy of the case for each of its agents."""
        return self.agents[0] if self.agents else None

    @property
    def key(self) -> tuple[str, str | None]:
        return self.name, self.agent

    @property
    def prompts(self) -> tuple[str, ...]:
        return (self.prompt,) if self.prompt else tuple(turn.prompt for turn in self.turns)

    @property
    def wanted(self) -> tuple[str, ...]:
        """The skills that the case names as right."""
        return (*self.required, *self.expect_any)

    @property
    def required(self) -> tuple[str, ...]:
        """Those that must load, in some turn."""
        if not self.turns:
            return self.expect or ()
        later = (skill for turn in self.turns for skill in turn.expect or ())
        return tuple(dict.fromkeys((*(self.expect or ()), *later)))

    @property
    def forbidden(self) -> tuple[str, ...]:
        """Those that may not be attempted, in some turn."""
        return (*self.forbid, *(skill for turn in self.turns for skill in turn.forbid))

    @property
    def wants_no_skill(self) -> bool:
        return self.expect == ()

    @property
    def asserts_an_absence(self) -> bool:
        return bool(self.forbid or self.only or self.wants_no_skill)

    @property
    def routes(self) -> bool:
        own = self.expect is not None or bool(self.expect_any or self.forbid)
        return own or any(turn.routes for turn in self.turns)

    @property
    def has_outcomes(self) -> bool:
        return bool(self.outcome) or any(turn.outcome for turn in self.turns)

    @property
    def is_recordable(self) -> bool:
        return not self.why_not_recordable

    @property
    def is_production(self) -> bool:
        return self.production or self.cloudwatch is not None

    @property
    def why_not_recordable(self) -> str | None:
        if self.is_production:
            return "from production"
        if self.pick:
            return "with `pick`"
        return None if self.prompts else "with no `prompt`"

    def names_the_choice(self, loaded: Collection[str]) -> bool:
        """Whether the case itself says if that was right. Otherwise it is for a judge."""
        return {*loaded} <= {*self.wanted} if loaded else bool(self.wanted) or self.wants_no_skill

    def for_agent(self, name: str) -> Self:
        patterns = tuple(pattern.replace("{agent}", name) for pattern in self.trajectories)
        return self.model_copy(update={"agents": (name,), "trajectories": patterns})

    @field_validator("name")
    @classmethod
    def _is_unique(cls, name: str, info: ValidationInfo) -> str:
        known: Known | None = info.context
        if known:
            if name in known.seen_cases:
                raise ValueError(f"two cases are named `{name}`; rename one")
            known.seen_cases.add(name)
        return name

    @field_validator("expect", mode="after")
    @classmethod
    def _is_not_blank(cls, expect: Any) -> Any:
        if expect is None:
            raise ValueError("`expect` has no value; write `[]` if no skill may load, or remove it")
        return tuple(dict.fromkeys(expect))

    @field_validator("assertions", mode="after")
    @classmethod
    def _with_those_of_turns(cls, own: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        for number, turn in enumerate(info.data.get("turns", ()), 1):
            start = f"In the agent's response to the user's message number {number}:"
            own += tuple(text for each in turn.assertions if (text := f"{start} {each}") not in own)
        return own

    @model_validator(mode="after")
    def _is_consistent(self, info: ValidationInfo) -> Self:
        if faults := self._faults(info.context):
            raise ValueError(f"case `{self.name}` {'; and it '.join(faults)}")
        return self

    def _faults(self, known: Known | None) -> list[str]:
        faults = []
        if self.trajectories and self.cloudwatch:
            faults.append("needs either `trajectories` or `cloudwatch`")
        if not (self.trajectories or self.cloudwatch) and (self.pick or self.production):
            faults.append("cannot be recorded, so it needs `trajectories` or `cloudwatch`")
        elif not (self.trajectories or self.cloudwatch or self.prompts):
            faults.append("needs a `prompt` to record, or `trajectories` or `cloudwatch` to read")
        if self.prompt and self.turns:
            faults.append("has both `prompt` and `turns`; make the prompt its first turn")
        if self.cloudwatch and self.pick and self.pick.session:
            faults.append("picks a `session`; list it under `cloudwatch.sessions` instead")
        if both := [name for name in self.forbid if name in self.wanted]:
            faults.append(f"both expects and forbids `{both[0]}`; remove one")
        if self.wants_no_skill and self.expect_any:
            faults.append("has `expect: []`, which allows no skill; remove it or `expect_any`")
        if self.wants_no_skill and self.required:
            faults.append("has `expect: []`, which allows no skill; remove it or a turn's `expect`")
        if self.horizon and self.expect is None and not (self.expect_any or self.forbid):
            faults.append("has a `horizon`, which needs its own `expect`, `expect_any` or `forbid`")
        if self.ordered and len(self.expect or ()) < 2:
            faults.append("is `ordered`, which needs two or more skills in `expect`")
        if self.only and self.expect is None and not self.wanted:
            faults.append("has `only`, which needs `expect` or `expect_any`")
        if self.min_pass and self.min_pass > (self.trials or 0):
            faults.append(f"has `min_pass: {self.min_pass}`, which needs at least as many `trials`")
        if (
            not (self.routes or self.outcome or self.unhonoured)
            and not any(turn.outcome for turn in self.turns)
            and known
            and not known.checks_unrouted_runs
        ):
            faults.append("would check nothing; add `expect`, `forbid`, step rules or a surface")
        return faults
