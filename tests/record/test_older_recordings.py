"""Recordings with an older stamp, or none, when `record` comes to replace them."""

import json
import shlex
from pathlib import Path

import pytest

from desk import RULES, case
from project import REFUND
from skillverdict.evidence.stamp import recording_digest


def recorded_by_another(desk, project, stamp):
    project.write("skills/refund/policy.md", "30 days.\n")
    desk.config(case(prompt="a refund\nwc skills/refund/policy.md", trajectories="runs/*"))
    desk.record()
    path = project.root / "runs/1.json.stamp"
    older = {key: json.loads(path.read_text())[key] for key in ("prompt", "catalog", "skills")}
    older["recording"] = recording_digest((project.root / "runs/1.json").read_bytes())
    path.write_text(json.dumps(older)) if stamp else path.unlink()
    project.commit()


@pytest.mark.parametrize("stamp", [True, False])
@pytest.mark.parametrize("name", ["skills/refund/policy.md", "CLAUDE.md"])
def test_the_fix_works_where_only_the_base_shows_the_change(desk, project, stamp, name):
    recorded_by_another(desk, project, stamp)
    project.git("checkout", "-b", "change")
    project.write(name, "Changed.\n")
    assert "a: 1 run" in desk.record("--stale", "--dry-run").output
    project.commit()
    (fix,) = {r["fix"] for r in project.check("--base", "main").results(cause="stale")}
    desk.record(*shlex.split(fix.split("`")[1])[2:])
    assert (desk.runs, project.check("--base", "main").status) == (["a"], 0)
    desk.record("--stale", "--base", "main")
    assert desk.runs == []


def test_a_copy_with_its_older_stamp_is_no_second_trial(desk, project):
    recorded_by_another(desk, project, stamp=True)
    for suffix in ("json", "json.stamp"):
        project.write(f"runs/2.{suffix}", (project.root / f"runs/1.{suffix}").read_text())
    desk.config(
        case(prompt="a refund\nwc skills/refund/policy.md", trajectories="runs/*", trials=2)
    )
    assert project.check().results(cause="too-few-trials")


def test_a_new_description_does_not_clear_a_ban_that_the_users_run_broke(desk, project):
    desk.config(case(trajectories="runs/*"), steps=RULES)
    desk.moods({"*": "deletes good"})
    desk.record()
    (project.root / "runs/1.json.stamp").unlink()
    project.commit()
    project.skill("shipping", description="New.")
    desk.record("--stale")
    assert desk.runs == ["a"]
    assert project.check("--base", "HEAD").results("steps", outcome="fail", standing="blocks")
    project.skill("refund", REFUND + "\nOn no account delete one.")
    desk.record("--stale")
    assert (desk.runs, project.check().status) == (["a"], 0)


def test_a_new_description_does_not_clear_a_ban_under_an_older_stamp(desk, project):
    desk.moods({"*": "deletes good"})
    recorded_by_another(desk, project, stamp=True)
    prompt = "a refund\nwc skills/refund/policy.md"
    desk.config(case(prompt=prompt, trajectories="runs/*"), steps=RULES)
    project.skill("shipping", description="New.")
    desk.record("--stale")
    assert project.check().results("steps", outcome="fail", standing="blocks")
    project.skill("refund", REFUND + "\nOn no account delete one.")
    desk.record("--stale")
    assert project.check().status == 0
    assert 'delete_order", "input' not in "".join(map(Path.read_text, Path("runs").iterdir()))
