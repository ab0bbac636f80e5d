import json

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings

from project import ANSWER, FIND, GOOD, REFUND, REQUEST, call, load, refused, run
from render.reports import assert_inert, hostile_text
from skillverdict import formats
from skillverdict.cli.main import main

TOKEN = "ghp_" + "a1" * 18


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *arguments], catch_exceptions=False)


def test_the_timeline_shows_loads_calls_and_gaps(project):
    project.write(
        "a.json", run(refused("returns"), load("refund"), FIND, call("wait", None), answer=None)
    )
    lines = [" ".join(line.split()) for line in inspect("a.json").stdout.splitlines()]
    for start in (
        f"Request {REQUEST}",
        "Loaded refund",
        "Gap ",
        "unanswered",
        "skill returns: failed, via a skill tool",
        f"skill refund: loaded, via a skill tool, {len(REFUND)} characters",
        '4 call find_order {"order": 7731} (message 6)',
        'ok: {"order": 7731, "total": 40}',
    ):
        assert any(line.startswith(start) for line in lines), start


def test_json_follows_the_contract(project):
    project.write("a.json", GOOD)
    (found,) = json.loads(inspect("./a.json", "--json").stdout)
    plain = {"source": "./a.json", "session": None, "harness": "strands", "catalog": None}
    assert found.items() >= (plain | {"request": REQUEST, "answer": ANSWER, "gaps": []}).items()
    assert (
        found["loads"][0].items() >= {"skill": "refund", "status": "loaded", "body": REFUND}.items()
    )
    assert found["calls"][1].items() >= {"name": "find_order", "input": {"order": 7731}}.items()


@pytest.mark.parametrize(("paths", "runs"), [(["a.json", "bad.json", "a.json"], 2), (["gone"], 0)])
def test_an_unreadable_path_is_reported_and_the_rest_is_printed(project, paths, runs):
    project.write("a.json", GOOD)
    project.write("bad.json", "{")
    done = inspect("--json", *paths)
    assert (done.exit_code, len(json.loads(done.stdout))) == (2, runs)
    assert done.stderr.startswith(("error: bad.json: ", "error: gone: "))


def test_a_stamp_is_not_taken_for_a_recording(project):
    project.write("runs/a.json", GOOD)
    project.write("runs/a.json.stamp", {})
    assert inspect("runs").exit_code == 0


def test_secrets_are_redacted_and_the_structure_stays(project):
    secret = {"db": {"password": "hunter2", "port": 5432}, "credentials": {"pin": 9911}}
    rest = {"words": ["echo", TOKEN], "max_tokens": 50, "ratio": float("nan")}
    project.write("a.json", run(call("connect", TOKEN, **secret, **rest), request=f"Use {TOKEN}"))
    timeline, as_json = inspect("a.json").stdout, inspect("a.json", "--json").stdout
    assert not any(each in timeline + as_json for each in (TOKEN, "hunter2", "9911"))
    assert json.loads(as_json)[0]["calls"][0]["input"] == {
        "db": {"password": "[secret]", "port": 5432},
        "credentials": {"pin": "[secret]"},
        "words": ["echo", "[secret]"],
        "max_tokens": 50,
        "ratio": "nan",
    }


@given(text=hostile_text)
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_recorded_text_stays_text(project, text):
    project.write("a.json", run(call(f"{text}x", text, a=text), request=text, answer=text))
    as_json = inspect("a.json", "--json").stdout
    assert_inert(inspect("a.json").stdout + as_json)
    assert json.loads(as_json)[0]["calls"][0]["input"] == {
        "a": text.encode(errors="replace").decode()
    }


def test_the_config_says_which_tools_load_skills(project):
    def loaded(*arguments):
        (found,) = json.loads(inspect("a.json", "--json", *arguments).stdout)
        return [each["skill"] for each in found["loads"]]

    project.write("a.json", run(call("open_playbook", REFUND, title="refund")))
    assert loaded() == []
    case = project.case("only", GOOD, expect=["refund"])
    config = project.config(case, tools={"loaders": {"open_playbook": "title"}})
    assert loaded() == ["refund"]
    config.rename("other.yaml")
    project.write("skills-eval.yaml", "nonsense: 1")
    assert loaded() == []
    assert loaded("--config", "other.yaml") == ["refund"]
    assert inspect("a.json", "--config", "skills-eval.yaml").exit_code == 2


def test_each_run_is_printed_before_the_next_file_is_read(project, monkeypatch, capsys):
    project.write("a.json", GOOD)
    printed, read = [], formats.read
    monkeypatch.setattr(
        formats, "read", lambda *a: printed.append(capsys.readouterr().out) or read(*a)
    )
    with pytest.raises(SystemExit):
        main(["inspect", "--json", "a.json", "a.json"])
    assert REQUEST in printed[1]
