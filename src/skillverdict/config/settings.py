"""`skills-eval.yaml` as a whole."""

from datetime import date
from typing import Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from skillverdict.config.agents import AgentName, AgentSettings
from skillverdict.config.cases import Case, Trials
from skillverdict.config.fields import (
    CaseName,
    Known,
    KnownAgent,
    SignedShare,
    SkillName,
    Text,
    Texts,
)
from skillverdict.config.problems import Strict, suggest
from skillverdict.config.steps import Steps
from skillverdict.config.surfaces import BUILT_IN_EVALUATORS, Evaluator, EvaluatorName, Surface
from skillverdict.model.checks import DETERMINISTIC_CHECKS, SUITE_CHECKS


class Tools(Strict):
    loaders: dict[str, Text] = Field({}, description="Tool name: the argument that names a skill.")
    subagents: Texts = Field((), description="Tools that are really sub-agents.")


class EvalFiles(Strict):
    trajectories: Text | None = Field(None, description="Where the runs are, with `{case}` in it.")
    files: Texts = Field((), description="Paths or globs. Default: the usual places.")
    trials: Trials | None = Field(None, description="Replaces what the eval files say.")

    @field_validator("trajectories")
    @classmethod
    def _differs_by_case(cls, pattern: str | None) -> str | None:
        if pattern and "{case}" not in pattern:
            raise ValueError("`trajectories` needs `{case}` here, as in `runs/{case}/*.jsonl`")
        return pattern


class Waiver(Strict):
    case: CaseName | None = None
    agent: KnownAgent | None = None
    skill: SkillName | None = None
    check: Text | None = None
    reason: Text
    expires: date = Field(description="The last day on which it holds, in UTC.")

    @field_validator("check")
    @classmethod
    def _is_a_check(cls, check: str | None, info: ValidationInfo) -> str | None:
        known: Known | None = info.context
        checks = [
            *DETERMINISTIC_CHECKS,
            *SUITE_CHECKS,
            *BUILT_IN_EVALUATORS,
            *(known.evaluators if known else ()),
        ]
        if known and check and check not in checks:
            raise ValueError(f"no check is named `{check}`{suggest(check, checks)}")
        return check

    @field_validator("expires", mode="before")
    @classmethod
    def _is_written_out(cls, value: object) -> object:
        try:
            return date.fromisoformat(value) if isinstance(value, str) else value
        except ValueError:
            raise ValueError("`expires` must be a date written as YYYY-MM-DD") from None

    @model_validator(mode="after")
    def _is_narrow(self) -> Self:
        if not (self.case or self.skill):
            raise ValueError("a waiver needs a `case` or a `skill`")
        if not self.reason.strip():
            raise ValueError("a waiver needs a `reason`")
        return self


class Budget(Strict):
    tokens: int | None = Field(None, gt=0, description="Input and output together.")
    cost: float | None = Field(None, gt=0, description="In US dollars.")
    seconds: float | None = Field(None, gt=0)


class Settings(Strict):
    version: Literal[1, "1"] = 1
    skills: Texts | None = Field(None, description="Folders of skills. Default: the usual places.")
    external_skills: Texts = Field((), description="Skills that live outside this checkout.")
    tools: Tools | None = None
    record: AgentSettings | None = Field(
        None, description="How `skillverdict record` runs the agent."
    )
    agents: dict[AgentName, AgentSettings] = Field({}, description="Several, in place of `record`.")
    untested: Texts = Field((), description="Skills that may change although no case expects them.")
    cases: tuple[Case, ...] = ()
    evals: EvalFiles | None = Field(None, description="Take cases from evals.json files too.")
    absence_horizon: int | None = Field(
        None, ge=1, description="A skill that must stay out is looked for in this many first calls."
    )
    steps: dict[SkillName, Steps] = Field({}, description="Each skill's checklist.")
    advice: dict[SkillName, Texts] = Field(
        {}, description="Words of a SKILL.md that a judge must not treat as binding."
    )
    evaluators: dict[EvaluatorName, Evaluator] = Field({}, description="Judges of your own.")
    surfaces: dict[str, Surface] = Field({}, description="Without one, no judge runs.")
    judges: bool = Field(True, description="`false` leaves assertions unchecked, on purpose.")
    min_gain: dict[SkillName, SignedShare] = Field({}, description="What a skill must add.")
    budgets: dict[SkillName, Budget] = Field({}, description="What a skill's mean run may spend.")
    waivers: tuple[Waiver, ...] = ()
    block: Literal["all", "new"] = Field("all", description="`new` spares the baseline's failures.")

    @model_validator(mode="after")
    def _has_judges_or_not(self) -> Self:
        if self.surfaces and not self.judges:
            raise ValueError("`surfaces` names a judge, so remove `judges: false`")
        return self

    @model_validator(mode="after")
    def _names_its_agents_once(self) -> Self:
        if self.record and self.agents:
            raise ValueError("give `record` or `agents`, not both; `record` can be one of `agents`")
        agents = [self.record] if self.record else self.agents.values()
        if agents and all(agent.advisory for agent in agents):
            raise ValueError("every agent is advisory, so nothing could fail; make one block")
        return self
