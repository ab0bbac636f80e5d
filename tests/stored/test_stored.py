"""Each folder holds files that one release wrote. They are never edited, and must still open."""

import shutil
from pathlib import Path

import pytest


@pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("v*")), ids=lambda f: f.name)
def test_what_a_release_stored_opens_whole(project, bedrock, folder):
    shutil.copytree(folder, project.root, dirs_exist_ok=True)
    outcome = project.check("--baseline", "baseline.json")
    assert outcome.status == 0
    assert {result["standing"] for result in outcome.results(outcome="fail")} == {"known"}
    assert outcome.report["cases"][0]["required"] == 4
    assert outcome.one("freshness", item="setting")["outcome"] == "pass"
    assert len(outcome.results("following", outcome="pass")[0]["steps"]) == 5
    assert "agreement     2 of 2" in project.command("calibrate").output
