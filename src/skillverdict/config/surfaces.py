"""The `surfaces:` and `evaluators:` sections."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from skillverdict.config.cases import AWS_NAME
from skillverdict.config.fields import Known, Share, SkillName, Text, Texts
from skillverdict.config.problems import Strict, suggest
from skillverdict.model.checks import DETERMINISTIC_CHECKS

BUILT_IN_EVALUATORS = ("selection", "following", "abstention", "assertion")
PROMPTED_JUDGES = ("bedrock", "openai", "anthropic")
DEFAULT_BEDROCK_MODEL = "global.anthropic.claude-sonnet-4-6"
PLACEHOLDERS = (
    "invoked_skill", "skill_content", "available_skills", "user_message", "context", "tool_turn",
)  # fmt: skip
PLACEHOLDER = r"\{([A-Za-z_][\w-]*)\}"


class Limits(Strict):
    pass_at: Share | None = Field(None, description="The lowest score that passes.")
    min_rate: Share | None = Field(None, description="The share of a skill's cases that must pass.")


class Rating(Strict):
    label: Text
    value: Share
    definition: Text


class Evaluator(Limits):
    template: Text = Field(description="Instructions for the judge, with placeholders.")
    scale: tuple[Rating, ...] = Field(description="The ratings that the judge chooses from.")

    @property
    def placeholders(self) -> set[str]:
        return set(re.findall(PLACEHOLDER, self.template))

    @property
    def judges_loads(self) -> bool:
        return not self.placeholders.isdisjoint({"invoked_skill", "skill_content"})

    @field_validator("template")
    @classmethod
    def _has_known_placeholders(cls, template: str) -> str:
        names = re.findall(PLACEHOLDER, template)
        if unknown := [name for name in names if name not in PLACEHOLDERS]:
            described = (f"`{{{name}}}`{suggest(name, PLACEHOLDERS)}" for name in unknown)
            raise ValueError(f"unknown placeholder {' and '.join(described)}")
        if not names:
            raise ValueError(f"a template needs a placeholder: {', '.join(PLACEHOLDERS)}")
        return template

    @field_validator("scale")
    @classmethod
    def _can_tell_runs_apart(cls, scale: tuple[Rating, ...]) -> tuple[Rating, ...]:
        if len({rating.value for rating in scale}) < 2:
            raise ValueError("a scale needs two or more ratings with different values")
        if len({rating.label for rating in scale}) < len(scale):
            raise ValueError("two ratings have the same label; rename one")
        return scale


def _is_free(name: str) -> str:
    if name in (*DETERMINISTIC_CHECKS, *BUILT_IN_EVALUATORS):
        raise ValueError(f"`{name}` is a built-in check; choose another name")
    return name


def _is_evaluator(name: str, info: ValidationInfo) -> str:
    known: Known | None = info.context
    names = [*BUILT_IN_EVALUATORS, *(known.evaluators if known else ())]
    if info.data.get("judge") not in PROMPTED_JUDGES:
        names += info.data.get("evaluators") or ()
    if known and name not in names:
        raise ValueError(f"no evaluator is named `{name}`{suggest(name, names)}")
    return name


EvaluatorName = Annotated[str, AfterValidator(_is_free)]
Thresholds = dict[Annotated[str, AfterValidator(_is_evaluator)], Limits]


class Online(Strict):
    name: Text = Field(description="The online evaluation config's name in AgentCore.")
    role_arn: Text = Field(description="The role that AgentCore assumes to read and score traces.")
    sampling_percent: float = Field(10, ge=0.01, le=100)
    enabled: bool = True
    min_samples: int = Field(30, ge=1, description="Fewer scored sessions than this is undecided.")

    @field_validator("name")
    @classmethod
    def _suits_aws(cls, name: str) -> str:
        if not re.fullmatch(AWS_NAME, name):
            raise ValueError("AgentCore takes a letter, then up to 47 letters, digits or `_`")
        return name

    @field_validator("role_arn")
    @classmethod
    def _is_a_role(cls, arn: str) -> str:
        if not re.fullmatch(r"arn:aws[a-z-]*:iam::[0-9]{12}:role/\S+", arn):
            raise ValueError("a role's ARN is written as `arn:aws:iam::123456789012:role/name`")
        return arn


class Surface(Strict):
    judge: Literal["bedrock", "openai", "anthropic", "agentcore", "strands-report"]
    model: Text | None = None
    blocking: bool = Field(True, description="False reports its results without gating on them.")
    evaluators: Texts | None = Field(None, description="Which to run. Default: all that it can.")
    thresholds: Thresholds = {}
    skills: dict[SkillName, Thresholds] = Field({}, description="Thresholds for single skills.")
    votes: int = Field(1, ge=1, le=9, description="An odd number of answers to each question.")
    one_step_a_call: bool = False
    judge_expected: bool = Field(False, description="Also judge a choice that the case names.")
    mode: Literal["on-demand", "batch", "online"] = Field(
        "on-demand", description="AgentCore only."
    )
    online: Online | None = None

    @property
    def needs_spans(self) -> bool:
        return (self.judge, self.mode) == ("agentcore", "on-demand")

    @property
    def prompted(self) -> bool:
        """Whether our own prompts run on it."""
        return self.judge in PROMPTED_JUDGES

    @property
    def model_id(self) -> str | None:
        return self.model or (DEFAULT_BEDROCK_MODEL if self.judge == "bedrock" else None)

    @field_validator("evaluators")
    @classmethod
    def _can_run(cls, names: tuple[str, ...] | None, info: ValidationInfo) -> tuple[str, ...]:
        if not names:
            raise ValueError("`evaluators` is empty, so the surface would judge nothing")
        for name in names:
            if info.data.get("judge") in PROMPTED_JUDGES:
                _is_evaluator(name, info)
            elif name in (*DETERMINISTIC_CHECKS, "abstention", "assertion"):
                raise ValueError(f"this judge has no `{name}` evaluator; remove it")
        return tuple(dict.fromkeys(names))

    @field_validator("votes")
    @classmethod
    def _is_odd(cls, votes: int) -> int:
        if votes % 2 == 0:
            raise ValueError(f"`votes` must be odd so that there is no tie; use {votes + 1}")
        return votes

    @model_validator(mode="after")
    def _fits_its_judge(self) -> Self:
        if self.prompted and not self.model_id:
            raise ValueError(f"`judge: {self.judge}` needs a `model`")
        foreign = set() if self.prompted else {"votes", "one_step_a_call", "judge_expected"}
        foreign |= set() if self.judge == "agentcore" else {"mode", "online"}
        if given := sorted(foreign & self.model_fields_set):
            raise ValueError(f"`{given[0]}` has no effect with `judge: {self.judge}`; remove it")
        if (self.mode == "online") != bool(self.online):
            raise ValueError("`mode: online` and an `online` section go together")
        return self
