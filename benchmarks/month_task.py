"""What the month's model does on one attempt at a prompt. Every kind of agent draws it here."""

import random

CALLS = range(11, 24)
"""Model calls in a whole task: 17 on average."""
LOADS_AT_ONCE = 0.48
LEDGER = "data/ledger.txt"
TESTS = "bin/pytest"
LONGEST_RESULT = 8000


def steps_of(world, prompt, attempt):
    """Each tool call, as `load SKILL` or `run COMMAND`. One more model call gives the answer."""
    rng, task = random.Random(f"{world['seed']} {prompt} {attempt}"), world["tasks"][prompt]
    skill = task["skill"]
    slips = rng.random() < world["slip"]
    if misroutes := slips and (not skill or rng.random() < 0.5):
        others = [name for name in world["skills"] if name not in (skill, task["forbidden"])]
        skill = None if skill and rng.random() < 0.5 else rng.choice(others)
    skips = (slips and not misroutes) or (skill == world["halved"] and rng.random() < 0.5)

    sizes = (int(rng.lognormvariate(6, 1)) + 1 for _ in range(rng.choice(CALLS) - 1))
    steps = [f"run head -c {min(size, LONGEST_RESULT)} {LEDGER}" for size in sizes]
    if skill:
        at = 0
        # A late load comes after two other calls on average.
        while at < 6 and rng.random() > (0.5 if at else LOADS_AT_ONCE):
            at += 1
        steps[at : at + 4] = [
            f"load {skill}",
            f"run python3 skills/{skill}/scripts/prepare.py",
            "run git status" if skips else f"run {TESTS} -q",
            "run git commit --allow-empty -m x",
        ]
    return steps
