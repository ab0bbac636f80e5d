"""Random histories of edits, slips and interruptions. SKILLVERDICT_TEST_HISTORIES tries more."""

import os
import random

import pytest

from desk import RULES, case
from project import REFUND, SHIPPING

SLIPS = ["misses", "strays", "both", "skips", "crashes", "deletes", "deletes-first,crashes"]
KEYS = {
    "forbid": "billing",
    "only": True,
    "horizon": 3,
    "trials": 2,
    "outcome": [{"run": "true"}],
    "trajectories": "runs/*",
    "name": "renamed",
}


class History:
    def __init__(self, desk, rng):
        self.desk, self.project, self.rng = desk, desk.project, rng
        self.keys = {}
        self.texts = {"refund": [REFUND, "Pay."], "shipping": [SHIPPING, "Ship."]}
        self.project.skill("billing", "1. Bill.")
        self.is_banned = False
        self.save()

    def save(self):
        for name, (body, description) in self.texts.items():
            self.project.skill(name, body, description)
        self.desk.config(case() | self.keys, steps=RULES)

    def edit(self):
        if self.rng.random() < 0.4:
            key = self.rng.choice([*KEYS])
            if self.keys.pop(key, None) is None:
                self.keys[key] = KEYS[key]
            # Runs in files that the case no longer names are no longer its evidence.
            self.is_banned &= key != "trajectories"
        else:
            name, part = self.rng.choice([*self.texts]), self.rng.randrange(2)
            self.texts[name][part] += f" Edit {self.rng.random():.5f}."
            self.is_banned &= (name, part) != ("refund", 0)
        self.save()

    def record(self):
        moods = [self.rng.choice(SLIPS) if self.rng.random() < 0.3 else "good" for _ in range(4)]
        self.desk.moods({"*": " ".join([*moods, "good"])})
        options = ["--stale"] * (self.rng.random() < 0.8)
        options += ["--max-runs", 2] * (self.rng.random() < 0.3)
        self.desk.record("--jobs", 1, *options)
        self.is_banned |= any(call[-1] == "delete_order" for call in self.desk.calls)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SKILLVERDICT_TEST_HISTORIES", 6))))
def test_no_history_ends_in_a_dead_end_or_loses_a_broken_prohibition(desk, project, seed):
    history = History(desk, random.Random(seed))
    for _ in range(6):
        history.edit()
        if history.rng.random() < 0.8:
            history.record()
        assert not history.is_banned or project.check().status == 1
    desk.moods()
    desk.record("--stale")
    checked = project.check()
    assert checked.status == 1 if history.is_banned else checked.status in (0, 1)
    assert not checked.results(cause="stale")
    desk.record("--stale")
    assert desk.runs == []
    history.texts["refund"] = [f"{REFUND} Mended.", "Pay, mended."]
    history.save()
    desk.record("--stale")
    assert project.check().status == 0
