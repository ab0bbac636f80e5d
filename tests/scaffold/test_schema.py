import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from skillverdict.config.loader import load_suite
from skillverdict.model.errors import UsageError

ROOT = Path(__file__).parents[2]
COMMITTED = (ROOT / "skills-eval.schema.json").read_text()
VALIDATOR = Draft7Validator(json.loads(COMMITTED))
CASE = "cases: [{name: a, trajectories: r, expect: refund}]\n"

SHORTHAND = """\
version: 1
skills: skills
external_skills: 2048
record: {command: python agent.py, timeout: "90"}
cases:
  - {name: 404, prompt: 1.5, trajectories: [1, r], expect: refund, only: "yes", trials: "3"}
  - {name: b, trajectories: r, forbid: [2048], pick: {session: 12, attributes: {live: true}}}
steps:
  refund:
    - Tell the customer
    - {step: Pay, call: pay, args: {sum: 40, full: true}, result: 200, when: {cases: 404}}
surfaces:
  ci: {judge: bedrock, thresholds: {following: {pass_at: 75%, min_rate: 1}}}
waivers: [{case: 404, reason: Known, expires: "2030-01-31"}]
"""


def test_the_committed_schema_is_current(project):
    fix = "skillverdict schema > skills-eval.schema.json"
    assert project.command("schema").output == COMMITTED, fix
    Draft7Validator.check_schema(VALIDATOR.schema)


def test_it_accepts_what_the_loader_accepts(project):
    project.command("init", "--harness", "gemini-cli")
    paths = [project.root / "skills-eval.yaml", project.write("short.yaml", SHORTHAND)]
    for path in (*paths, *ROOT.glob("examples/*/skills-eval.yaml")):
        load_suite(path)
        VALIDATOR.validate(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize(
    "text",
    [
        CASE + "case: []",
        CASE + "record: {harness: claude}",
        CASE.replace("expect", "expects"),
        CASE.replace("name: a", "name: [a]"),
        CASE.replace("name: a", "name: a, trials: many"),
        CASE.replace("name: a", "name: a, trials: 0"),
        CASE.replace("name: a", "name: a, only: maybe"),
    ],
)
def test_it_refuses_what_the_loader_refuses(project, text):
    with pytest.raises(UsageError):
        load_suite(project.write("skills-eval.yaml", text))
    assert not VALIDATOR.is_valid(yaml.safe_load(text))
