"""Calibration of a suite that `record` made."""

import random
import re
import shutil

import pytest
import yaml

from desk import AGENT, RULES, case
from skillverdict.calibration.failures import Failures
from skillverdict.calibration.from_series import Fit, Slips
from skillverdict.calibration.series_rules import RULES as SERIES_RULES
from skillverdict.calibration.series_rules import chance_of_red, mean_runs

FILE = "skills-eval.calibration.yaml"
SURFACES = {"ci": {"judge": "bedrock", "evaluators": ["following"]}}
CASES = [case(name) for name in "abcdef"]


def stored(project):
    return yaml.safe_load((project.root / FILE).read_text())


def calibrate(project, bound=0.5):
    return project.command("calibrate", "--max-false-red", str(bound))


def rule_for(failed, firsts, failed_again=0, repeats=0):
    slips = {"steps": Slips(failed, firsts, failed_again, repeats, firsts)}
    rule = Fit(None, slips, Failures({}, set(), set()), 7, 0.02).rule
    return rule and (rule.red_at, rule.total)


def test_more_noise_buys_a_longer_series_and_doubt_alone_does_not():
    assert [rule_for(n, 300, 0, 7 * n) for n in (0, 3, 15)] == [(3, 8), (4, 10), (6, 15)]
    assert rule_for(0, 3000) == (2, 5)
    assert rule_for(3, 300, 4, 25) > (4, 10), "the failures gather in a few cases"
    assert rule_for(0, 5) is rule_for(120, 300) is None


@pytest.mark.parametrize("rule", SERIES_RULES[:5], ids=lambda rule: rule.in_words)
def test_the_arithmetic_of_each_rule(rule):
    rng, red, runs = random.Random(1), 0, 0
    for _ in range(4000):
        failed, passed = (1, 0) if rng.random() < 0.5 else (0, 1)
        while 0 < failed < rule.red_at and passed < rule.required:
            slips = rng.random() < 0.3
            failed, passed = failed + slips, passed + (not slips)
        red, runs = red + (failed == rule.red_at), runs + failed + passed
    assert red / 4000 == pytest.approx(chance_of_red(rule, 0.5, 0.3), abs=0.03)
    assert runs / 4000 == pytest.approx(mean_runs(rule, 0.5, 0.3), rel=0.05)


def test_record_follows_the_fitted_rule_and_still_starts_with_one_run(project, desk):
    desk.config(*CASES, steps=RULES)
    desk.record()
    assert calibrate(project, 0.02).status == 3
    assert "series: red at 2 failures in at most 5 runs" in calibrate(project, 0.4).output
    assert stored(project).keys() == {"version", "series"}
    desk.moods({"a refund": "skips"})
    desk.record()
    assert desk.runs == ["a", *"abcdef"]
    assert project.check().status == 1


def test_only_first_runs_are_a_sample_and_a_probe_is_half_a_trial(project, desk):
    desk.config(*CASES, case("g", forbid=["shipping"]), case("h"), steps=RULES)
    desk.moods({"a refund": "skips good", "h refund": "deletes"})
    desk.record()
    before = calibrate(project).output
    assert "failed 1 of 7 first runs, and 0 of 7 repeats" in before
    assert "broke a prohibition, which is never outvoted: h" in before
    project.skill("shipping", description="Find a parcel.")
    assert "No case has a fresh, decided run" in calibrate(project).output
    desk.record("--stale", probing=False)
    assert "failed 1 of 7 first runs, and 0 of 7 repeats" in calibrate(project).output


def test_it_names_the_cases_to_fix_and_the_price_of_a_longer_series(project, desk):
    desk.config(*CASES, steps=RULES)
    desk.moods({"b refund": "skips good skips good", "c refund": "skips good"})
    desk.record("--jobs", 1)
    assert "Fix the flakiest cases: b, c." in calibrate(project, 0.001).output
    project.write(FILE, "version: 2\nseries: [{red_at: 2, within: 5}]\n")
    desk.config(*CASES[2:], *map(case, "ghij"), steps=RULES)
    desk.record("--stale")
    assert "1 case that slipped will take up to" in calibrate(project).output


def test_each_agent_has_a_rule_of_its_own(project, desk):
    agents = {name: {"command": AGENT, "model": name} for name in ("steady", "shaky")}
    desk.config(*CASES, steps=RULES, agents=agents)
    desk.moods({"shaky: a refund": "skips good", "shaky: b refund": "skips good"})
    desk.record()
    output = calibrate(project).output
    assert "failed 0 of 6 first runs" in output and "failed 2 of 6 first runs" in output
    assert [(rule["agent"], rule["red_at"]) for rule in stored(project)["series"]] == [
        ("steady", 3)
    ]
    outcome = project.command("calibrate", "--self-test")
    assert outcome.status == 0
    assert outcome.output.count("on steady") == outcome.output.count("on shaky") == 9
    desk.moods({"*": "skips"})
    desk.record("--case", "c")
    assert desk.runs == ["c"] * (3 + 4)


def test_version_1_keeps_its_trials_until_it_is_calibrated_again(project, desk):
    desk.config(steps=RULES)
    project.write(FILE, "version: 1\ntrials: {trials: 4, min_pass: 3}\n")
    desk.record()
    assert desk.runs == ["a"] * 3
    base = project.commit()
    assert "only after a failure" in calibrate(project, 0.02).output
    desk.record()
    assert desk.runs == ["a"]
    assert "further runs can outvote a failed one" in project.check("--base", base).output


def test_k_of_n_stays_with_the_cases_that_ask_for_trials(project, desk):
    desk.config(case("a", trials=3), case("b"), steps=RULES)
    desk.record()
    assert "trials: 2 of 3 must pass" in calibrate(project).output
    desk.record()
    assert desk.runs == ["a", "a", "b"]


def test_a_laxer_rule_is_a_weakening_and_an_impossible_one_is_refused(project, desk):
    desk.config(steps=RULES)
    base = project.commit()
    project.write(FILE, "version: 2\nseries: [{red_at: 9, within: 10}]\n")
    assert "now red at 9 failures in at most 10 runs" in project.check("--base", base).output
    project.write(FILE, "version: 2\nseries: [{red_at: 11, within: 10}]\n")
    assert "no case could be red" in project.check().output


@pytest.mark.parametrize("paths", [(), ("kept",)], ids=["the suite's", "a copy"])
def test_saved_runs_can_be_labelled(project, desk, bedrock, paths):
    agents = {name: {"command": AGENT, "model": name} for name in ("one", "two")}
    outcome = [{"answer": {"contains": "40"}}]
    desk.config(case(outcome=outcome), agents=agents, surfaces=SURFACES)
    desk.moods({"one: a refund": "misses good"})
    desk.record("--control")
    desk.moods()
    project.skill("shipping", description="Find a parcel.")
    desk.record("--stale", probing=True)
    assert desk.saved("probe*") and desk.saved("control*")
    shutil.copytree(project.root / "skill-runs", project.root / "kept")
    assert "8 to fill in" in project.command("label", *paths).output
    labels = project.root / "skills-eval.labels.yaml"
    labels.write_text(re.sub(r"(?m)^( +good:).*", r"\1 true", labels.read_text()))
    if paths:
        project.skill("refund", "1. Pay back with `issue_refund`.")
        desk.record("--stale")
    assert "agreement     8 of 8" in calibrate(project).output
