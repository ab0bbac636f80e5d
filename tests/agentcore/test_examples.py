"""Each example config passes against the fakes, with no call that its IAM policy lacks."""

import json
import shutil
from pathlib import Path

import pytest

from agentcore.telemetry import GROUP, load
from skillverdict.config.loader import load_suite

EXAMPLES = Path(__file__).parents[2] / "examples"
LEAVE = "Book me three days off from Monday 10 May 2027."


def assert_allowed(aws, policy):
    statements = json.loads((EXAMPLES / f"agentcore/iam/{policy}.json").read_text())["Statement"]
    allowed = {action for statement in statements for action in statement["Action"]}
    for prefix, fake in (("bedrock-agentcore", aws), ("logs", aws.logs)):
        assert {f"{prefix}:{name}" for name, _ in fake.calls} <= allowed
        fake.calls.clear()


@pytest.mark.parametrize("name", ["staging", "batch", "monitoring"])
def test_an_example_runs_under_its_policy(project, aws, ran, clock, name):
    for folder in ("agentcore", "skills"):
        shutil.copytree(EXAMPLES / folder, project.root / "examples" / folder)
    config = project.root / f"examples/agentcore/{name}.yaml"
    suite = load_suite(config)
    source, body = suite.cases[0].cloudwatch, suite.catalog.get("pto-planning").body
    group = f"/aws/bedrock-agentcore/runtimes/{source.runtime}-{source.endpoint}"
    aws.logs.groups[group] = aws.logs.groups[GROUP]
    if name == "monitoring":
        assert project.command("deploy", "--config", config).status == 0
        assert_allowed(aws, "deploy")
        clock.sleep(86_400)
    where = {"service": source.service, "ago": 60 if name == "staging" else 3600}
    ids = [f"s{number}" for number in range(30)]
    for id in ids:
        ran(id, load("pto-planning", body), request=LEAVE, **where)
    ran("thanks", request="Thanks, that is all for today.", **where)
    if name == "monitoring":
        aws.sample(*ids)
    checked = project.check("--config", config)
    assert (checked.status, len(checked.results("following", outcome="pass"))) == (0, 30)
    assert_allowed(aws, name)
