import json
import subprocess
import sys
from pathlib import Path

import pytest

import skillverdict
from project import GOOD, NO_SKILL

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_a_path_and_a_message_list_read_alike(project):
    (from_list,), (from_file,) = map(skillverdict.read, (GOOD, project.write("run.json", GOOD)))
    assert from_list.loads == from_file.loads
    assert [load.skill for load in from_list.loaded()] == ["refund"]


def test_a_message_with_an_image_is_read():
    image = {"image": {"format": "png", "source": {"bytes": b"\x89PNG\xff"}}}
    (run,) = skillverdict.read([{"role": "user", "content": [{"text": "Hi"}, image]}, *GOOD[1:]])
    assert run.loaded("refund")


def test_a_strands_session_object_is_read():
    from strands_evals.types.trace import Session

    path = sorted(EXAMPLES.glob("passing/runs/**/book*.json"))[0]
    (run,) = skillverdict.read(Session.model_validate(json.loads(path.read_text())))
    assert run.loaded("pto-planning")[0].span.span_id


def test_the_gate_runs_on_runs_in_memory(project):
    config = {"cases": [{"name": "pay", "expect": ["refund"]}]}
    assert skillverdict.check(config, runs={"pay": GOOD}).verdict == "pass"
    report = skillverdict.check(config, runs={"pay": NO_SKILL})
    assert (report.verdict, "never asked" in report.headline) == ("fail", True)


def test_given_runs_replace_the_files_of_their_case(project):
    project.config(project.case("a", NO_SKILL, expect="refund"), project.case("b", expect="refund"))
    assert skillverdict.check().verdict == "fail"
    assert skillverdict.check(runs={"a": GOOD}).verdict == "pass"
    with pytest.raises(skillverdict.UsageError, match="no case is named `c`"):
        skillverdict.check(runs={"c": GOOD})


@pytest.mark.parametrize("source", [[], [{"what": "ever"}], "absent.json"])
def test_what_cannot_be_read_raises(source):
    with pytest.raises(skillverdict.UsageError):
        skillverdict.read(source)


def test_a_deterministic_check_imports_no_client(project):
    project.config(project.case("a", GOOD, expect="refund"))
    program = "import sys, skillverdict; skillverdict.check(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"boto3", "urllib3", "tree_sitter", "markdown_it"}.isdisjoint(modules)


def test_a_folder_that_record_wrote_is_read_and_a_new_description_is_named(project):
    agent = {"command": ["cat", str(project.write("made.json", GOOD))]}
    project.config(project.case("a", prompt="Refund it.", expect="refund"), record=agent)
    assert project.command("record").status == 0
    assert len(skillverdict.read("runs/a")) == 1
    project.skill("shipping", description="Now about refunds too.")
    (stale,) = (result for result in skillverdict.check().results if result.outcome == "fail")
    assert (stale.skill, stale.line) == ("shipping", 3)
    assert stale.reason.startswith("shipping has a new description")
