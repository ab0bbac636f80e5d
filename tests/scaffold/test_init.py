import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from project import GOOD, NO_SKILL, REFUND, REQUEST, load, run
from skillverdict.config.loader import load_suite
from skillverdict.config.yaml_file import YamlDocument
from skillverdict.harnesses import PRESETS
from skillverdict.scaffold.config_text import _as_yaml

ROOT = Path(__file__).parents[2]
CONFIG, WORKFLOW = Path("skills-eval.yaml"), Path(".github/workflows/skills.yml")


@pytest.fixture(autouse=True)
def only_git_is_installed(monkeypatch, tmp_path_factory):
    programs = tmp_path_factory.mktemp("programs")
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))


def init(project, *arguments):
    done = project.command("init", *arguments)
    assert done.status == 0, done.output
    return load_suite(CONFIG)


def test_from_two_skills_to_green_to_red_and_back(project):
    project.skill("shipping", description="Check shipping. Use for parcels.")
    project.skill("refund", description="Give a refund. Use for returns.")
    done = project.command("init")
    assert done.output.endswith("  skillverdict record --stale\n  skillverdict check\n")
    assert "record --dry-run" in done.output and "trajectories" not in CONFIG.read_text()
    linked = CONFIG.read_text().splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    assert Path(linked).read_text() == project.command("schema").output
    assert project.check().status == 3
    agent = [sys.executable, str(ROOT / "tests/record/stand_in.py")]
    CONFIG.write_text(CONFIG.read_text() + yaml.safe_dump({"record": {"command": agent}}))
    assert project.command("record", "--stale").status == project.check().status == 0
    project.skill("refund", REFUND + "\nBe kind.", "Give a refund. Use for returns.")
    assert project.check().status == 1
    assert "Recorded 1 run " in project.command("record", "--stale").output
    assert project.check().status == 0


def test_nothing_is_overwritten(project):
    project.write(WORKFLOW, "mine")
    init(project)
    edited = CONFIG.read_text() + "# mine\n"
    CONFIG.write_text(edited)
    init(project, "--harness", "codex")
    assert (CONFIG.read_text(), WORKFLOW.read_text()) == (edited, "mine")


def test_review_is_asked_for_only_while_something_is_marked(project):
    assert "marks with REVIEW" in project.command("init").output
    CONFIG.write_text(CONFIG.read_text().replace("# REVIEW", "#"))
    assert "REVIEW" not in project.command("init").output


def test_without_a_skill_nothing_is_written(project):
    shutil.rmtree("skills")
    assert project.command("init").status == 2
    assert list(project.root.iterdir()) == []


@pytest.mark.parametrize(
    ("folder", "marker", "harness"),
    [
        (".claude/skills", "GEMINI.md", "claude-code"),
        (".opencode/skills", "CLAUDE.md", "opencode"),
        ("skills", ".claude-plugin/plugin.json", "claude-code"),
        (".agents/skills", ".codex/config.toml", "codex"),
        ("a/b", "GEMINI.md", "gemini-cli"),
        (".github/skills", "CLAUDE.md", "copilot"),
        (".agents/skills", ".pi/settings.json", "pi"),
    ],
)
def test_the_skills_and_the_harness_are_found(project, folder, marker, harness):
    project.write(marker, "{}")
    shutil.move("skills", "moved")
    Path(folder).parent.mkdir(exist_ok=True)
    shutil.move("moved", folder)
    suite = init(project)
    record = suite.settings.record
    assert suite.catalog.names == ["refund", "shipping"]
    assert (record.harness, record.command) == (harness, ())


def test_recordings_become_cases_unless_they_show_nothing(project):
    project.write("traces/pay [1].json", GOOD)
    project.write("traces/chat.json", NO_SKILL)
    project.write("traces/stopped.json", run(answer=None))
    project.write("traces/secret.json", run(load("shipping"), request="ghp_" + "a1B2" * 9))
    project.write("training/chat.json", NO_SKILL)
    project.write("package.json", {"name": "shop"})
    assert {c.trajectories[0]: (c.expect, c.prompt) for c in init(project).cases} == {
        "traces/chat.json": ((), REQUEST),
        "traces/pay [1].json": (("refund",), REQUEST),
        "traces/secret.json": (("shipping",), None),
    }
    assert CONFIG.read_text().count("# REVIEW: `expect` is what this run did") == 3
    assert project.check().status == 0


def test_eval_files_need_no_editing(project):
    entries = [{"prompt": "Pay."}, {"prompt": "Bill.", "expected_skill": "invoices"}]
    project.write("skills/refund/evals/evals.json", {"evals": entries})
    project.write("runs/refund/1/1.json", GOOD)
    suite = init(project)
    assert [c.name for c in suite.cases] == ["shipping-loads", "no-skill", "refund/1", "refund/2"]
    assert suite.settings.external_skills == ("invoices",)


def test_a_damaged_eval_file_is_named_and_left_out(project):
    project.write("skills/refund/evals/evals.json", [{"prompt": "Pay."}])
    project.write("skills/shipping/evals/evals.json", "[{")
    assert "Left out skills/shipping/evals/evals.json" in project.command("init").output
    assert "refund/1" in [case.name for case in load_suite(CONFIG).cases]


def test_odd_names_and_prompts_stay_text(project):
    for folder, name in enumerate(["null", "a: b #c", "*", "?", "{{ 1 }}"]):
        head = yaml.safe_dump({"name": name, "description": f"{name} \x85 '\" 😀"})
        project.write(f"skills/{folder}/SKILL.md", f"---\n{head}---\nGo.")
    suite = init(project)
    assert [name for case in suite.cases for name in case.expect] == suite.catalog.names


@given(st.text(min_size=1) | st.sampled_from(["No", "~", "1e3", ".inf", "a\n", "--x"]))
def test_any_text_is_read_back_as_it_was(text):
    document = f"key: {_as_yaml([text])}"
    assert YamlDocument(document).data == yaml.safe_load(document) == {"key": [text]}


def test_the_commented_sections_load_once_uncommented(project):
    init(project)
    text = re.sub(r"(?m)^# (?=(record|steps|surfaces):|  )", "", CONFIG.read_text())
    CONFIG.write_text(text.replace("SKILL:", "refund:"))
    settings = load_suite(CONFIG).settings
    assert all((settings.record, settings.steps, settings.surfaces))


def test_the_workflow_is_the_example_with_aws_commented_out(project):
    init(project)
    text = WORKFLOW.read_text()
    permissions = yaml.safe_load(text)["jobs"]["skills"]["permissions"]
    assert permissions == {"contents": "read", "pull-requests": "write"}
    example = (ROOT / "examples/workflows/skills.yml").read_text()
    assert yaml.safe_load(text.replace("\n      # ", "\n      ")) == yaml.safe_load(example)


def test_the_workflow_hands_its_token_only_to_a_copy_that_the_user_names(project):
    def owners():
        steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["skills"]["steps"]
        return {step["uses"].partition("/")[0] for step in steps}

    assert "in place of YOUR_OWN_COPY" in project.command("init").output
    assert owners() == {"actions", "YOUR_OWN_COPY"}
    WORKFLOW.unlink()
    assert project.command("init", "--action", "acme/gate").status == 2
    assert "not published" not in project.command("init", "--action", "acme/gate@0123abc").output
    assert owners() == {"actions", "acme"}


def test_the_workflow_knows_the_config_and_the_default_branch(project):
    project.commit()
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    project.write("my bot/skills/tides/SKILL.md", "---\nname: tides\ndescription: Tides.\n---\nGo.")
    done = project.command("init", "--config", "my bot/skills-eval.yaml")
    assert done.output.endswith("check --config 'my bot/skills-eval.yaml'\n")
    workflow = yaml.load(WORKFLOW.read_text(), yaml.BaseLoader)
    (gate,) = (step for step in workflow["jobs"]["skills"]["steps"] if step.get("id") == "gate")
    assert gate["with"] == {"config": "my bot/skills-eval.yaml"}
    assert workflow["on"]["push"] == {"branches": ["trunk"]}


@pytest.mark.parametrize(("first", "default"), [("master", "master"), ("develop", "work")])
def test_without_a_remote_the_default_branch_is_guessed_and_named(project, first, default):
    project.commit()
    project.git("branch", "--move", first)
    project.git("checkout", "-b", "work")
    assert f"takes `{default}` for the default branch" in project.command("init").output
    assert f"branches: [{default}]" in WORKFLOW.read_text()


def test_skills_that_no_case_expects_may_change(project):
    head = "---\nname: deploy\ndescription: Deploy.\ndisable-model-invocation: true\n---\n"
    project.write("skills/deploy/SKILL.md", head + "Go.")
    assert init(project).settings.untested == ("deploy",)


def test_assertions_are_left_unchecked_in_writing_and_only_where_there_are_some(project):
    assert init(project).settings.judges
    CONFIG.unlink()
    project.write("skills/refund/evals/evals.json", [{"prompt": "Pay.", "assertions": ["Polite"]}])
    suite = init(project)
    assert not suite.settings.judges and not any(case.trajectories for case in suite.cases)
    waiver = {"case": "refund/1", "reason": "Later.", "expires": "2099-01-01"}
    CONFIG.write_text(CONFIG.read_text() + yaml.safe_dump({"waivers": [waiver]}))
    assert load_suite(CONFIG).settings.waivers


@pytest.mark.parametrize("held", [b"", b"* text=auto filter=tidy", b"* text eol=crlf\r\n"])
def test_git_folds_the_runs_and_leaves_them_alone(project, monkeypatch, held):
    path = project.write(".gitattributes", held)
    init(project)
    init(project)
    assert path.read_bytes().startswith(held) and path.read_text().count("skill-runs") == 1
    project.commit()
    names = ("linguist-generated", "text", "filter")
    found = project.git("check-attr", *names, "--", "skill-runs/_texts/a.txt").splitlines()
    assert [line.split()[-1] for line in found] == ["set", "unset", "unset"]


def test_the_recording_workflow_is_the_example(project):
    project.write("traces/pay.json", GOOD)
    suite = init(project, "--record-in-ci", "--harness", "claude-code")
    example = (ROOT / "examples/workflows/record.yml").read_text()
    assert yaml.safe_load(WORKFLOW.read_text()) == yaml.safe_load(example)
    assert (suite.cases[0].prompt, suite.cases[0].trajectories) == (REQUEST, ())
    assert Path(".gitignore").read_text() == "/skill-runs/\n"


@pytest.mark.parametrize("harness", PRESETS)
def test_each_preset_is_installed_in_the_version_that_was_tried(project, harness):
    init(project, "--record-in-ci", "--harness", harness)
    version = re.search(r"--global \S+@(\S+)", WORKFLOW.read_text())[1]
    assert re.search(rf"\| `{harness}` .*\| {version} \|", (ROOT / "docs/agents.md").read_text())


def test_the_recording_workflow_fits_a_config_that_exists(project):
    project.commit()
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    settings = {
        "skills": "../skills",
        "agents": {"one": {"harness": "codex"}, "two": {"harness": "gemini-cli"}},
        "cases": [{"name": "old", "prompt": "Pay.", "trajectories": "r/*", "expect": "refund"}],
        "surfaces": {"ci": {"judge": "openai", "model": "any"}},
        "min_gain": {"refund": 0},
    }
    project.write("my bot/gate.yaml", settings)
    options = ("--config", "my bot/gate.yaml", "--action", "acme/gate@0123abc")
    assert "Remove `trajectories`" in project.command("init", "--record-in-ci", *options).output
    text = WORKFLOW.read_text()
    job = yaml.safe_load(text)["jobs"]["skills"]
    assert [*job["env"].values()][:2] == ["my bot/gate.yaml", "my bot/skill-runs"]
    keys = {"CODEX_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY"}
    assert set(re.findall(r"secrets\.(\w+)", text)) == keys
    assert "acme/gate/setup@0123abc" in text and "[trunk]" in text and "--control" in text
    assert not re.search(r"\bmain|YOUR_OWN|claude", text)


def test_a_workflow_that_does_not_record_is_not_taken_for_one(project):
    init(project)
    done = project.command("init", "--record-in-ci")
    assert done.status == 2 and "does not record" in done.output
    assert not Path(".gitignore").exists()
