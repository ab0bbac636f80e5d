import pytest

from skillverdict.base.task_weakening import task_weakenings
from skillverdict.config.cases import Case

FILE, RUN = {"file": "out.csv", "contains": "a"}, {"run": "make"}


def turn(**settings):
    return {"turns": ["Hello", {"prompt": "Go on", **settings}]}


def changes(old, new):
    cases = (Case.model_validate({"name": "a", "trajectories": "x", **each}) for each in (old, new))
    return list(task_weakenings(*cases))


@pytest.mark.parametrize(
    ("strict", "lax", "words"),
    [
        ({"outcome": [FILE, RUN]}, {"outcome": [FILE]}, "no longer has the outcome run make"),
        (turn(expect="x"), turn(), "no longer expects x in turn 2"),
        (turn(forbid="x"), turn(), "no longer forbids x in turn 2"),
        (turn(expect=[]), turn(forbid="x"), "no longer requires that no skill loads in turn 2"),
        (turn(follows="x"), turn(follows={"x": "One"}), "checks fewer steps of x in turn 2"),
        (
            turn(outcome={"answer": "a"}),
            turn(),
            "no longer has the outcome answer contains “a” in turn 2",
        ),
        (
            {"forbid": "x"},
            {"forbid": "x", "horizon": 5},
            "looks for unwanted skills in only the first 5 calls",
        ),
        (
            {"expect": [], "horizon": 9},
            {"expect": [], "horizon": 5},
            "looks for unwanted skills in only the first 5 calls",
        ),
        (
            {"expect": "x", "horizon": 2},
            {"expect": "x"},
            "no longer needs its skill within the first 2 calls",
        ),
    ],
)
def test_only_the_way_down_is_named(strict, lax, words):
    assert changes(strict, lax) == [words]
    assert changes(lax, strict) == []


def test_a_case_that_falls_back_on_the_suites_nearer_horizon_is_named():
    old, new = (Case(name="a", prompt="x", forbid="x", horizon=calls) for calls in (20, None))
    assert list(task_weakenings(old, new, 5)) == [
        "looks for unwanted skills in only the first 5 calls"
    ]
    assert list(task_weakenings(new, old, 5)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"outcome": FILE}, {"outcome": {"not": FILE}}),
        ({"outcome": FILE}, {"outcome": FILE | {"contains": "b"}}),
        ({"outcome": {"run": "x" * 200 + "a"}}, {"outcome": {"run": "x" * 200 + "b"}}),
        ({"files": "a"}, {"files": "b"}),
        ({"setup": "a"}, {}),
        (turn(), {"turns": ["Hello"]}),
    ],
)
def test_a_change_that_cuts_either_way_is_named(old, new):
    assert len(changes(old, new)) == len(changes(new, old)) == 1
