import pytest

from project import GOOD, NO_SKILL, SKIPS_POLICY


@pytest.fixture
def shards(project, bedrock):
    runs = [GOOD, GOOD, SKIPS_POLICY, GOOD, GOOD]
    cases = [project.case(f"c{n}", each, expect="refund") for n, each in enumerate(runs)]
    cases.append(project.case("flaky", GOOD, NO_SKILL, expect="refund", trials=2, min_pass=1))
    thresholds = {"following": {"min_rate": 0.8}}
    project.config(*cases, surfaces={"ci": {"judge": "bedrock", "thresholds": thresholds}})
    return [
        project.command("check", "--shard", f"{n}/3", "--out", f"parts/{n}", out=f"parts/{n}")
        for n in (1, 2, 3)
    ]


def test_merged_shards_give_the_unsharded_report(project, shards):
    merged, whole = project.command("merge", "parts"), project.check()
    assert [shard.status for shard in shards] == [0, 0, 1]
    assert (merged.status, merged.report | {"spend": None}) == (0, whole.report | {"spend": None})
    assert merged.report["spend"]["calls"] == sum(s.report["spend"]["calls"] for s in shards)


@pytest.mark.parametrize("given", [["parts/1", "parts/2/report.json"], ["nowhere"]])
def test_a_missing_shard_is_undecided(project, shards, given):
    outcome = project.command("merge", *given)
    assert (outcome.status, outcome.one("recording", case="c2")["cause"]) == (3, "not-run")


def test_shards_of_another_commit_or_split_are_refused(project, shards):
    project.command("check", "--shard", "1/2", "--out", "other")
    assert "another split" in project.command("merge", "parts", "other").output
    project.skill("shipping", "Changed.")
    assert "other skills" in project.command("merge", "parts").output


@pytest.mark.parametrize("shard", ["0/2", "3/2", "half"])
def test_a_shard_that_does_not_exist_is_a_usage_error(project, shard):
    assert "I/N" in project.check("--shard", shard).output


def test_filters_rerun_a_case_or_a_skill_and_say_so(project):
    project.config(
        project.case("a-1", GOOD, expect="refund"), project.case("b", GOOD, expect="shipping")
    )
    outcome = project.check("--case", "a-*")
    assert (outcome.status, outcome.report["reproduce"]) == (0, "skillverdict check --case 'a-*'")
    assert "A filter chose 1 of 2 cases." in outcome.report["notes"]
    assert project.check("--skill", "shipping").status == 1
    assert project.check("--case", "typo").status == 2
