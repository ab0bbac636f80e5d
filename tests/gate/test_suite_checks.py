"""What is checked of the suite as a whole: untested changes, gain and usage."""

import random

import pytest

from desk import RULES, case
from project import FIND, GOOD, PAY, POLICY, REFUND, SHIPPING, load, run
from skillverdict.gate.statistics import paired_interval

BASE = ("--base", "HEAD")


@pytest.mark.parametrize(
    ("edit", "sections", "reason"),
    [
        (lambda p: p.skill("billing", "1. Bill."), {}, "billing is new"),
        (lambda p: p.skill("shipping", SHIPPING + "\nBe quick."), {}, "shipping has changed"),
        (lambda p: p.write("skills/shipping/scripts/a.sh", "ls"), {}, "a changed scripts/a.sh"),
        (lambda p: p.skill("shipping", SHIPPING.replace("\n", "  \n\n")), {}, None),
        (lambda p: p.write("skills/shipping/LICENSE.txt", "2027"), {}, None),
        (lambda p: p.skill("shipping", "Other."), {"untested": ["shipping"]}, None),
    ],
)
def test_a_change_that_no_case_expects_is_undecided(project, edit, sections, reason):
    project.check_one(GOOD, expect="refund", forbid="shipping", sections=sections)
    project.commit()
    edit(project)
    project.case("only", run(load("refund"), FIND, answer="Recorded since."))
    checked = project.check(*BASE)
    assert checked.status == (3 if reason else 0)
    assert (reason or "passed") in checked.report["headline"]
    assert project.check().status == 0


def test_shards_leave_it_to_the_merge(project):
    project.config(
        project.case("a", GOOD, expect="refund"), project.case("b", GOOD, expect="refund")
    )
    project.commit()
    project.skill("shipping", "Other.")
    shards = [project.check(*BASE, "--shard", f"{n}/2", "--out", f"parts/{n}") for n in (1, 2)]
    assert [shard.status for shard in shards] == [0, 0]
    assert project.command("merge", "parts", *BASE).status == 3


@pytest.mark.parametrize(
    ("old", "new", "unlisted"),
    [
        ("\n\nNever", "\n5. Write to the ledger with `post_entry`.\n\nNever", True),
        ("\n\nNever", "\n5. Apologise.\n\nNever", True),
        ("\n\nNever", "\n\nDo not mention competitors.\n\nNever", True),
        ("\n\nNever", "\n\n- Always confirm by email.\n\nNever", True),
        ("\n\nNever", "\n\nNever call `find_order` twice.\n\nNever", True),
        ("`get_policy`.", "`get_policy` and `check_fraud`.", True),
        ("Find the order", "First of all, find their order", False),
        ("# Refunds\n", "# Refunds\n\nRefunds are rare and cost money.\n", False),
    ],
)
def test_a_new_step_needs_an_entry(project, old, new, unlisted):
    project.check_one(GOOD, expect="refund", sections={"steps": RULES})
    project.commit()
    body = REFUND.replace(old, new)
    project.skill("refund", body)
    project.case("only", run(load("refund", body), FIND, POLICY, PAY))
    checked = project.check(*BASE)
    assert (checked.status, len(checked.results(cause="unlisted-step"))) == (3 * unlisted, unlisted)


def test_without_a_base_it_is_named_and_the_skill_is_not_fully_followed(project, bedrock):
    body = REFUND.replace("\n\nNever", "\n5. Apologise.\n\nNever")
    project.skill("refund", body)
    sections = {"steps": RULES, "surfaces": {"ci": {"judge": "bedrock"}}}
    recording = run(load("refund", body), FIND, POLICY, PAY)
    checked = project.check_one(recording, expect="refund", sections=sections)
    assert (checked.status, "refund: Apologise." in checked.output) == (0, True)
    assert "fully" not in checked.one("following")["reason"]


def paying(number):
    return [case(f"c{n}", outcome=[{"answer": "40 euros"}]) for n in range(number)]


def test_a_control_is_paid_for_once_and_blocks_nothing(desk, project):
    desk.config(*paying(2))
    desk.record("--control")
    checked = project.check()
    (gain,) = checked.report["gains"]
    assert (checked.status, len(desk.runs), checked.report["coverage"]["runs_found"]) == (0, 4, 2)
    assert (gain["passed_with"], gain["passed_without"], gain["extra_tokens"]) == (2, 0, 1000)
    assert gain["finding"] == "too few cases to tell"
    project.skill("refund", REFUND + "\nBe kind.", description="Reworded.")
    assert project.check().report["gains"][0]["lacking"] == 2
    desk.record("--control")
    assert (len(desk.runs), project.check().report["gains"]) == (2, [gain])
    project.write("CLAUDE.md", "Be brief.")
    desk.record("--stale", "--control")
    assert (len(desk.runs), len(desk.saved("control*"))) == (4, 2)


@pytest.mark.parametrize(
    ("cases", "answer", "least", "control", "status"),
    [
        (8, "40 euros", "10%", ["--control"], 0),
        (2, "40 euros", "10%", ["--control"], 3),
        (8, "I ", "50%", ["--control"], 1),
        (2, "40 euros", "-100%", [], 3),
    ],
)
def test_a_threshold_makes_the_gain_block(desk, project, cases, answer, least, control, status):
    listed = [each | {"outcome": [{"answer": answer}]} for each in paying(cases)]
    desk.config(*listed, min_gain={"refund": least})
    desk.record(*control)
    assert project.check().status == status


@pytest.mark.parametrize("pairs", [3, 6, 10, 25, 80])
def test_the_interval_covers_the_true_gain(pairs):
    rng = random.Random(pairs)
    for win, loss in (
        (0, 0),
        (0.05, 0.05),
        (0.3, 0.3),
        (0.5, 0.5),
        (0.3, 0),
        (0.6, 0.1),
        (0.9, 0.02),
    ):
        covered = 0
        for _ in range(2000):
            draws = rng.choices((1, -1, 0), (win, loss, 1 - win - loss), k=pairs)
            low, high = paired_interval(draws.count(1), draws.count(-1), pairs)
            covered += low <= win - loss <= high
        assert covered >= 0.95 * 2000, (win, loss)


@pytest.mark.parametrize("pairs", [3, 6, 7, 8, 20])
def test_one_more_win_never_shows_less(pairs):
    for lost in range(pairs + 1):
        ends = [paired_interval(won, lost, pairs) for won in range(pairs - lost + 1)]
        assert all([*end] == sorted(end) for end in zip(*ends, strict=True))


def test_usage_is_kept_compared_and_held_to_a_budget(desk, project):
    desk.config()
    desk.record()
    project.command("check", "--out", "before")
    (usage,) = project.check("--baseline", "before/report.json").report["usage"]
    assert usage["mean"] == usage["baseline"] == {"tokens": 2050, "cost": 0.25, "seconds": 60}
    for budget, status in (({"tokens": 3000, "cost": 0.3}, 0), ({"seconds": 30}, 1)):
        desk.config(budgets={"refund": budget})
        assert project.check().status == status
    silent = project.check_one(GOOD, expect="refund", sections={"budgets": {"refund": {"cost": 1}}})
    assert (silent.status, silent.one("usage")["cause"]) == (3, "no-usage")
