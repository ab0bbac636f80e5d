import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from project import GOOD, REFUND, load, run
from skillverdict.record import store

EXAMPLES = Path(__file__).parents[2] / "examples"
TOKEN = "ghp_" + "a1B2" * 9


def test_records_every_trial_where_check_finds_it(studio, project):
    studio.config(studio.case("a", trials=3), studio.case("b", "shipping"))
    done = studio.record()
    assert (done.status, done.output.count("loaded refund")) == (0, 3)
    assert studio.files() == ["runs/a/1.json", "runs/a/2.json", "runs/a/3.json", "runs/b/1.json"]
    checked = project.check()
    assert checked.status == 0
    assert all(run["stamped"] for run in checked.report["runs"])


def test_runs_are_parallel(studio):
    studio.config(*map(studio.case, "abc"), timeout=10)
    assert studio.record("--jobs", 3, mood="meets").status == 0


@pytest.mark.parametrize(
    "arguments", [[], ["--out={output}"], ["--", "{prompt}"], ["--out={output}", "--", "{prompt}"]]
)
def test_a_prompt_is_data(studio, project, arguments):
    prompt = "-v refund {output} {prompt} \\1 $(touch pwned) `id` 'é\n\"; exit"
    studio.config(studio.case(prompt=prompt), arguments=arguments)
    assert studio.record().status == 0
    assert studio.prompts == [prompt]
    assert not (project.root / "pwned").exists()


def test_a_prompt_that_looks_like_an_option_is_not_taken_for_one(studio, project):
    studio.config(studio.case(prompt="--out=refund"), arguments=["{prompt}"])
    assert studio.record().status == project.check().status == 0
    assert studio.prompts == [" --out=refund"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (None, "add `record:`"),
        ({"command": ["no-such-agent"]}, "`no-such-agent` is not an installed program"),
        ({"command": ["bash", "-lc", "agent {prompt}"]}, "would run the prompt as code"),
        ({"command": ["{prompt}"]}, "must start with a program"),
        ({"command": "agent {prompt} > out.json"}, "`>` needs a script"),
        ({"harness": "codex", "command": "codex {prompt}"}, "needs no `{prompt}`"),
    ],
)
def test_a_command_that_cannot_work_is_refused(studio, project, record, message):
    project.config(studio.case(), record=record)
    done = studio.record()
    assert done.status == 2
    assert message in done.output


@pytest.mark.parametrize(
    ("mood", "reason"),
    [
        ("crashes", "exited with status 1"),
        ("babbles", "cannot be read"),
        ("silent", "empty"),
        ("cut", "cut off"),
        ("unfinished", "unfinished"),
        ("twice", "holds 2 runs"),
    ],
)
def test_a_failed_run_keeps_the_recording_but_not_its_freshness(studio, project, mood, reason):
    studio.config()
    studio.record()
    good = (project.root / "runs/a/1.json").read_bytes()
    done = studio.record(mood=mood)
    assert done.status == 1
    assert (project.root / "runs/a/1.json").read_bytes() == good
    checked = project.check()
    assert checked.status == 3
    assert reason in checked.one("recording", cause="recording-failed")["reason"]
    shown = done.output + next(project.root.glob("skill-runs/a/failed-*.txt")).read_text()
    assert not any(text in shown for text in (TOKEN, "\x1b"))
    assert "##[" not in done.output
    assert studio.record("--stale").status == project.check().status == 0


def test_a_failed_run_is_not_covered_by_a_file_of_another_name(studio, project):
    mine = run(load("refund"), request="a: refund")
    own = project.write("runs/a/monday.json", mine)
    studio.config()
    assert studio.record(mood="crashes").status == 1
    assert project.check().status == 3
    done = studio.record("--stale")
    assert "runs/a/monday.json still counts as a trial" in done.output
    assert json.loads(own.read_text()) == mine
    assert project.check().status == 0


def test_a_kill_between_stamp_and_file_leaves_nothing_fresh(studio, project, monkeypatch):
    def killed(path, content):
        if path.is_relative_to(project.root):
            raise KeyboardInterrupt
        write(path, content)

    write = store.write_whole
    studio.config()
    studio.record()
    project.skill("refund", REFUND + "\nBe kind.")
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_whole", killed)
        assert studio.record().status == 130
    assert project.check().status == 3
    assert studio.record("--stale").status == project.check().status == 0


def test_hashes_are_taken_before_the_agent_starts(studio, project):
    studio.config()
    assert studio.record(mood="edits").status == 0
    assert project.check().one("freshness", item="setting")["cause"] == "stale"


def has_ended(pid):
    for _ in range(100):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
        if state.stdout.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.02)
    return False


def test_a_timeout_ends_the_agents_children(studio, project):
    studio.config(timeout=1.5)
    done = studio.record(mood="hangs")
    assert (done.status, studio.files()) == (1, [])
    assert "timed out after 1.5 s" in done.output
    assert has_ended((project.root / "child.pid").read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_finished_runs_and_starts_no_more(studio, project, number):
    studio.config(studio.case("a", "shipping"), studio.case("b"), studio.case("c", "shipping"))
    project.write("mood", "hangs")
    main = "import signal; signal.signal(2, signal.default_int_handler); "
    main += "from skillverdict.cli.main import main; main()"
    command = [sys.executable, "-c", main, "record", "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (project.root / "child.pid").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        errors = process.communicate(timeout=20)[1]
    assert (process.returncode, studio.files()) == (130, ["runs/a/1.json"])
    assert studio.prompts == ["a: shipping", "b: refund"]
    assert "Traceback" not in errors
    assert has_ended((project.root / "child.pid").read_text())


def test_stale_records_what_check_would_find_and_no_more(studio, project):
    wrong = studio.case("wrong", "shipping", expect=["refund"])
    studio.config(studio.case("a", trials=2), studio.case("b", "shipping"), wrong)
    studio.record()

    def again():
        assert studio.record("--stale").status == 0
        assert {r["case"] for r in project.check().results() if r["outcome"] != "pass"} == {"wrong"}
        return studio.prompts

    assert again() == []
    project.skill("refund", REFUND + "\nBe kind.")
    assert again() == ["a: refund"] * 2
    (project.root / "runs/a/2.json").unlink()
    assert again() == ["a: refund"]
    project.write("runs/b/1.json", "[{")
    assert again() == ["b: shipping"]
    studio.config(
        studio.case("a", trials=3), studio.case("b", "shipping", prompt="shipping"), wrong
    )
    assert again() == ["a: refund", "shipping"]
    project.skill("shipping", description="Find a parcel.")
    assert len(again()) == 3 + 1 + 4


def test_leftover_trials_go_but_only_those_that_record_wrote(studio, project):
    studio.config(studio.case(trials=3))
    studio.record()
    project.write("runs/a/3.json", GOOD)
    studio.config(studio.case(trials=1))
    studio.record(mood="crashes")
    assert len(studio.files()) == 3
    assert project.check().status == 3
    studio.record()
    assert studio.files() == ["runs/a/1.json", "runs/a/3.json"]
    assert not (project.root / "runs/a/2.json.stamp").exists()


@pytest.mark.parametrize("trajectories", ["runs/a/1.json", "runs/a/*"])
def test_a_stale_file_of_the_users_stays_and_counts_no_more(studio, project, trajectories):
    mine = project.write(
        "runs/a/1.json", run(load("refund", REFUND + "\nOlder."), request="a: refund")
    )
    text = mine.read_text()
    studio.config(studio.case(trajectories=trajectories))
    assert project.check().status == 1
    assert "runs/a/1.json is stale" in studio.record("--stale").output
    assert (mine.read_text(), project.check().status) == (text, 0)


def test_a_formatter_changes_no_recording(studio, project):
    studio.config()
    studio.record()
    path = project.root / "runs/a/1.json"
    path.write_text(json.dumps(json.loads(path.read_text()), indent=3, sort_keys=True))
    assert project.check().status == 0
    path.write_text(path.read_text().replace("Done", "Not done"))
    assert project.check().status == 3


def test_a_stamp_cannot_name_files_to_delete_elsewhere(studio, project):
    studio.config()
    project.write("runs/a/1.json", GOOD)
    project.write("runs/a/1/subagents/.keep", "")
    project.write("runs/a/1.json.stamp", {"side_files": ["../../../../skills-eval.yaml"]})
    assert studio.record().status == 0
    assert (project.root / "skills-eval.yaml").exists()


def test_filters_and_shards_choose_as_they_do_for_check(studio, project):
    studio.config(studio.case("a"), studio.case("b", "shipping"), studio.case("c"))
    for scope in (["--case", "b"], ["--skill", "refund", "--shard", "2/2"], ["--shard", "1/3"]):
        studio.record(*scope)
        checked = project.check(*scope)
        assert checked.status == 0
        assert [p[0] for p in studio.prompts] == [c["name"] for c in checked.report["cases"]]


def test_cases_that_cannot_be_recorded_are_named(studio):
    live = {
        "name": "live",
        "cloudwatch": {"runtime": "shop-a1b2c3d4e5", "last_hours": 1},
        "expect": ["refund"],
    }
    others = [studio.case("p", production=True), live, studio.case("mute", prompt=None)]
    studio.config(studio.case(), *others)
    done = studio.record()
    assert (done.status, studio.prompts) == (0, ["a: refund"])
    assert "2 cases from production: p, live" in done.output
    assert "1 case with no `prompt`: mute" in done.output
    assert studio.record("--case", "mute").status == 2


def test_secrets_are_masked_and_a_skills_samples_are_not(studio, project):
    samples = "\nSet API_KEY=your-key-here.\nLook for -----BEGIN RSA PRIVATE KEY-----\nThen stop."
    project.skill("refund", REFUND + samples)
    studio.config()
    assert studio.record(mood=f"sends API_KEY=k9f3k9f3k9f3 and {TOKEN}").status == 0
    saved = (project.root / "runs/a/1.json").read_text()
    assert "sends API_KEY=[secret] and [secret]" in saved
    assert not any(secret in saved for secret in (TOKEN, "k9f3"))
    assert project.check().status == 0


def test_masking_cannot_hide_a_broken_rule(studio, project):
    rule = {"step": "Keep tokens in", "never": "send", "input": "ghp_"}
    studio.config(steps={"refund": [rule]})
    done = studio.record(mood=f"sends {TOKEN}")
    assert (done.status, studio.files()) == (1, [])
    assert "would change the result of `steps`" in done.output


def test_the_strands_example_records_its_stale_case_again(project, monkeypatch):
    shutil.copytree(EXAMPLES, project.root / "examples")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    scope = ["--config", "examples/failing/skills-eval.yaml", "--case", "stale-recording"]
    assert project.check(*scope).status == 1
    done = project.command("record", "--stale", *scope)
    assert "loaded benefits-advisor" in done.output
    assert project.check(*scope).status == 0


def test_a_rewritten_skill_makes_its_run_stale_and_is_not_repeated(studio, project):
    studio.config()
    studio.record()
    project.skill("refund", "Nothing of the old text is left.")
    assert project.check().results("freshness", cause="stale")
    studio.record("--stale")
    assert (studio.prompts, project.check().status) == (["a: refund"], 0)
