"""One scenario in every format: load a skill, make a call that works and one that fails, answer.

Other tests can use it too: `from formats.samples import RUNS, SKILLS`.
"""

import json
from pathlib import Path

from skillverdict import formats
from skillverdict.model.trajectory import Call, Message

RUNS = Path(__file__).parent / "fixtures" / "runs"
SKILLS = RUNS.parent / "skills"

NAMES = sorted(path.name for path in RUNS.iterdir())
FILES = [name for name in NAMES if (RUNS / name).is_file()]
LINE_FILES = [name for name in FILES if name.endswith(".jsonl")]

SKILL = "release-notes"
SKILL_FILE = (SKILLS / SKILL / "SKILL.md").read_text(encoding="utf-8")
BODY = SKILL_FILE.split("---\n")[2].strip()
REQUEST = "Publish the release notes for 2.4."
ANSWER = "I listed the changes, but publishing failed: the site is read-only."


def text(name):
    return (RUNS / name).read_text(encoding="utf-8")


def values(name):
    """A sample's top-level JSON values, free to change."""
    if name in LINE_FILES:
        return [json.loads(line) for line in text(name).splitlines()]
    return [json.loads(text(name))]


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_one(recording):
    """The only run in a path or in a list of values."""
    read = formats.read if isinstance(recording, Path) else formats.read_values
    (run,) = read(recording, "sample")
    return run


def calls(run):
    return [event for event in run.events if isinstance(event, Call)]


def said(run):
    return [(event.role, event.text) for event in run.events if isinstance(event, Message)]


def gaps(run):
    return " | ".join(run.gaps)
