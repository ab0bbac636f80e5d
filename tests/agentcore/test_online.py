import pytest

from agentcore.telemetry import GROUP, REFUND, ROLE, TEMPLATE, live, load, outcomes, surface, tool
from fakes.agentcore import FOLLOWING, SELECTION

RUDE = TEMPLATE | {"template": "Was {invoked_skill} rude?\n{context}"}


def configure(project, case=None, template=None, evaluators=None, **online):
    online = {"name": "shop_skills", "role_arn": ROLE, "min_samples": 2, **online}
    chosen = {"evaluators": evaluators} if evaluators else {}
    project.config(
        case or live(last_hours=24),
        evaluators={"polite": template} if template else {},
        surfaces=surface(mode="online", online=online, **chosen),
    )


def writes(aws):
    return [name for name, _ in aws.calls if name.startswith(("Create", "Update"))]


@pytest.fixture
def watch(project, aws, ran, clock):
    """Deploys, lets a day pass, and logs three sessions, of which two were sampled."""

    def start(**settings):
        configure(project, **settings)
        assert project.command("deploy").status == 0
        clock.sleep(86_400)
        for id in ("s1", "s2", "unsampled"):
            ran(id, *REFUND)
        aws.sample("s1", "s2")

    return start


def test_deploy_shows_each_change_and_makes_it_once(project, aws):
    configure(project, template=TEMPLATE)
    planned = project.command("deploy", "--dry-run")
    assert (planned.status, writes(aws)) == (0, [])
    assert "  + Did {invoked_skill} stay polite?" in planned.output
    assert "  + sampling_percent: 10.0" in planned.output
    project.command("deploy")
    again = project.command("deploy")
    assert writes(aws) == ["CreateEvaluator", "CreateOnlineEvaluationConfig"]
    assert [line.split(":")[0] for line in again.output.splitlines()] == ["unchanged"] * 2
    (evaluator,), (config,) = aws.evaluators.values(), aws.configs.values()
    assert evaluator["level"] == "TOOL_CALL"
    ids = {each["evaluatorId"] for each in config["evaluators"]}
    assert ids == {SELECTION, FOLLOWING, evaluator["evaluatorId"]}
    source = {"serviceNames": ["shop.DEFAULT"], "logGroupNames": [GROUP, "aws/spans"]}
    assert config["dataSourceConfig"] == {"cloudWatchLogs": source}


def test_an_update_keeps_what_the_config_does_not_set(project, aws):
    configure(project)
    project.command("deploy")
    (config,) = aws.configs.values()
    config["rule"]["sessionConfig"] = idle = {"sessionTimeoutMinutes": 5}
    configure(project, sampling_percent=25, enabled=False)
    assert "  - sampling_percent: 10.0" in project.command("deploy").output
    assert config["rule"] == {"samplingConfig": {"samplingPercentage": 25}, "sessionConfig": idle}
    assert config["executionStatus"] == "DISABLED"


def test_a_locked_evaluator_is_succeeded_without_a_pause(project, aws):
    configure(project, template=TEMPLATE)
    project.command("deploy")
    configure(project, template=RUDE)
    changed = project.command("deploy")
    (old, new), (config,) = aws.evaluators, aws.configs.values()
    assert "  - Did {invoked_skill} stay polite?" in changed.output
    assert [{"evaluatorId": id} in config["evaluators"] for id in (old, new)] == [False, True]
    assert config["executionStatus"] == "ENABLED"


def test_an_evaluator_that_was_edited_in_aws_is_restored_unless_locked(project, aws):
    configure(project, template=TEMPLATE)
    project.command("deploy")
    (evaluator,) = aws.evaluators.values()
    evaluator["evaluatorConfig"]["llmAsAJudge"]["instructions"] = "Pass {invoked_skill}."
    assert "differs" in project.check().report["headline"]
    refused = project.command("deploy")
    assert (refused.status, "locked" in refused.output) == (2, True)
    aws.configs.clear()
    assert project.command("deploy").status == 0
    assert evaluator["evaluatorConfig"]["llmAsAJudge"]["instructions"] == TEMPLATE["template"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"name": "shop-skills"}, "a letter, then"),
        ({"role_arn": "evaluation"}, "a role's ARN"),
        ({"case": {"name": "files", "trajectories": "runs/*"}}, "needs `cloudwatch` cases"),
        ({"evaluators": ["polite", "unheard_of"]}, "no evaluator named unheard_of"),
    ],
)
def test_deploy_refuses_before_it_changes_anything(project, aws, settings, words):
    configure(project, template=TEMPLATE, **settings)
    refused = project.command("deploy")
    assert (refused.status, writes(aws)) == (2, [])
    assert words in refused.output


def test_a_window_is_gated_on_its_sampled_sessions(project, aws, ran, watch):
    watch(template=TEMPLATE)
    assert outcomes(project.check(), "polite") == {"s1": "pass", "s2": "pass"}
    ran("poor", load("shipping"))
    ran("old", *REFUND, ago=7 * 86_400)
    aws.score = lambda evaluator, session, skill: float(evaluator != FOLLOWING)
    aws.sample("poor", "old")
    checked = project.check()
    failure = checked.one("following", outcome="fail")
    assert (checked.status, failure["skill"], failure["run"]) == (1, "shipping", "session poor")
    assert aws.received("Evaluate") == []


def test_too_few_samples_decide_nothing_either_way(project, aws, watch):
    aws.score = lambda evaluator, session, skill: float(session == "s1")
    watch(min_samples=3)
    checked = project.check()
    assert (checked.status, checked.one("recording")["cause"]) == (3, "too-few-samples")


def test_a_failed_row_is_undecided(project, aws, ran, watch):
    watch()
    ran("s3", *REFUND)
    aws.score = lambda *_: {"errorCode": "AgentSpanMappingException", "errorMessage": "no query"}
    aws.sample("s3")
    checked = project.check()
    assert checked.status == 3
    assert "AgentSpanMappingException" in checked.one("following", run="session s3")["reason"]


def test_a_session_that_is_half_scored_waits_for_the_next_check(project, aws, ran, clock, watch):
    watch()
    ran("recent", *REFUND, ago=1050)
    aws.sample("recent")
    checked = project.check()
    assert (checked.status, len(checked.report["runs"])) == (0, 2)
    assert "1 session too recent" in checked.report["notes"][-1]
    clock.sleep(86_000)
    configure(project, min_samples=1)
    assert outcomes(project.check(), "selection") == {"recent": "pass"}


def test_a_sampled_session_without_a_skill_neither_blocks_nor_counts(project, aws, ran, watch):
    watch()
    (config,) = aws.configs.values()
    config["evaluators"].append({"evaluatorId": "Builtin.ToolSelectionAccuracy"})
    ran("chat", tool("find_order"))
    aws.score = lambda *_: 0.0
    aws.sample("chat")
    checked = project.check()
    assert (checked.status, len(checked.report["runs"])) == (0, 3)
    configure(project, min_samples=3)
    assert project.check().status == 3


@pytest.mark.parametrize("lost", ["the load", "the session"])
def test_a_score_without_its_trace_is_undecided(project, aws, ran, watch, lost):
    watch()
    before = {name: list(aws.logs.groups[name]) for name in (GROUP, "aws/spans")}
    ran("s3", tool("find_order"), load("refund"))
    aws.sample("s3")
    aws.logs.groups |= before
    if lost == "the load":
        ran("s3", tool("find_order"))
    assert outcomes(project.check(), "recording") == {"s1": "pass", "s2": "pass", "s3": "undecided"}


def test_scores_from_before_a_template_changed_are_left_out(project, aws, ran, clock, watch):
    watch(template=TEMPLATE)
    configure(project, template=RUDE, min_samples=1)
    project.command("deploy")
    clock.sleep(7200)
    ran("s3", *REFUND)
    aws.sample("s3")
    checked = project.check()
    assert (checked.status, outcomes(checked, "polite")) == (0, {"s3": "pass"})


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"onlineEvaluationConfigName": "other"}, "no online evaluation named shop_skills"),
        ({"executionStatus": "DISABLED"}, "is disabled"),
        ({"status": "ERROR", "failureReason": "The role is gone."}, "The role is gone."),
        ({"evaluators": [{"evaluatorId": SELECTION}]}, "does not run following"),
        ({"dataSourceConfig": {"cloudWatchLogs": {"serviceNames": ["x.DEFAULT"]}}}, "watches x."),
    ],
)
def test_an_evaluation_that_is_not_the_configs_is_undecided(project, aws, watch, change, words):
    watch()
    next(iter(aws.configs.values())).update(change)
    result = project.check().one("recording")
    assert (result["outcome"], result["fix"]) == ("undecided", "Run `skillverdict deploy`.")
    assert words in result["reason"]


def test_named_sessions_must_have_been_sampled(project, aws, watch):
    watch(case=live(sessions=["s1", "unsampled"]))
    assert outcomes(project.check(), "following") == {"s1": "pass", "unsampled": "undecided"}
