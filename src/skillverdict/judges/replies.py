"""The shapes in which judges answer. Evidence comes before each verdict, so it is written first."""

from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from skillverdict.model.result import StepKind
from skillverdict.model.skill import Proof


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Citation(Reply):
    event: int
    quote: str


class ListedStep(Reply):
    line: int
    text: str
    kind: StepKind
    proof: Proof


class Checklist(Reply):
    steps: list[ListedStep]


class StepClass(Reply):
    step: int
    kind: StepKind
    proof: Proof


class StepClasses(Reply):
    steps: list[StepClass]


class Grade(Reply):
    step: int
    evidence: list[Citation]
    note: str
    status: Literal["covered", "partial", "skipped", "broken", "not_on_path"]


class StepGrades(Reply):
    steps: list[Grade]


class Selection(Reply):
    evidence: list[Citation]
    note: str
    better_skill: str
    right_choice: bool


class Abstention(Reply):
    evidence: list[Citation]
    note: str
    missed_skill: str


class Rating(Reply):
    note: str
    label: str


@cache
def schema_of(reply: type[Reply]) -> dict[str, Any]:
    """Inline and closed, which is what every provider's structured output accepts."""
    schema = reply.model_json_schema()

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return plain(schema["$defs"][node["$ref"].rpartition("/")[2]])
        if node["type"] == "array":
            return {"type": "array", "items": plain(node["items"])}
        if node["type"] != "object":
            return {key: node[key] for key in ("type", "enum") if key in node}
        fields = {name: plain(field) for name, field in node["properties"].items()}
        closed = {"required": list(fields), "additionalProperties": False}
        return {"type": "object", "properties": fields, **closed}

    return plain(schema)
