import random
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from skillverdict.config.loader import suite_from_text
from skillverdict.gate.obligations import obligations
from skillverdict.gate.verdict import decide
from skillverdict.model.report import RunRecord

TODAY = date(2030, 1, 1)
CONFIG = """
external_skills: [a, b]
block: new
cases:
  - {name: one, trajectories: x, expect: a, trials: 3, min_pass: 2}
  - {name: two, trajectories: x, expect: a, forbid: b}
  - {name: three, trajectories: x, expect: [a, b], trials: 2}
  - {name: open, trajectories: x}
steps: {a: [{step: s, call: c}]}
surfaces:
  ci: {judge: bedrock, evaluators: following, thresholds: {following: {min_rate: 0.6}}}
  next: {judge: bedrock, evaluators: selection, blocking: false}
waivers: [{case: two, check: steps, reason: r, expires: 2030-01-01}]
"""


@cache
def suite():
    return suite_from_text(CONFIG, Path(__file__).with_name("skills-eval.yaml"))


def evidence(rng):
    runs, results = [], []
    for case in suite().cases:
        for trial in range(case.trials or 1):
            runs.append(RunRecord(str(trial), case.name, "", "test", loaded=case.wanted or ("a",)))
            for owed in obligations(suite(), case, runs[-1]):
                choices = [owed.passed(""), owed.failed("c", ""), owed.undecided("c", "")]
                results += rng.choices([*choices, owed.not_applicable("")], [90, 6, 1, 3])
    return runs, results


def verdict(runs, results, seed):
    baseline = decide(suite(), *evidence(random.Random(-seed)), TODAY) if seed % 2 else None
    return decide(suite(), runs, results, TODAY, baseline)


@given(st.integers(0, 10**6))
def test_order_does_not_matter(seed):
    rng = random.Random(seed)
    runs, results = evidence(rng)
    shuffled = rng.sample(runs, len(runs)), rng.sample(results, len(results))
    assert verdict(*shuffled, seed) == verdict(runs, results, seed)


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_dropping_a_result_or_leaving_it_undecided_never_turns_red_to_green(seed):
    runs, results = evidence(random.Random(seed))
    was_red = verdict(runs, results, seed).verdict != "pass"
    for n, result in enumerate(results):
        undecided = replace(result, outcome="undecided", score=None)
        for changed in ([], [undecided]):
            after = verdict(runs, [*results[:n], *changed, *results[n + 1 :]], seed).verdict
            assert after != "pass" or (result.surface == "next" and not was_red)


@given(st.integers(0, 10**6), st.integers(0, 6))
def test_dropping_a_run_is_never_green(seed, dropped):
    runs, results = evidence(random.Random(seed))
    assert verdict(runs[:dropped] + runs[dropped + 1 :], results, seed).verdict != "pass"


def test_the_samples_reach_every_verdict():
    verdicts = {verdict(*evidence(random.Random(seed)), seed).verdict for seed in range(60)}
    assert verdicts == {"pass", "fail", "undecided"}
