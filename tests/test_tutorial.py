"""Runs the tutorial's `sh` blocks in an empty folder, and looks for each `text` block."""

import os
import re
import subprocess
import sys
from pathlib import Path

from fakes import agent_model
from record.real_harnesses import needs_harnesses, user  # noqa: F401 - a fixture

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"
IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
}


def follow(folder, *programs):
    folder.mkdir()
    path = os.pathsep.join(map(str, (*programs, Path(sys.executable).parent, os.environ["PATH"])))
    environment = os.environ | IDENTITY | {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull}
    said = ""
    for kind, block in re.findall(r"(?ms)^```(sh|text)\n(.*?)^```", TUTORIAL.read_text("utf-8")):
        if kind == "text":
            assert block.strip() in said
            continue
        script = re.sub(r"(?m)^(.*?) +# exit status (\d)$", r"s=0; \1 || s=$?; [ $s = \2 ]", block)
        done = subprocess.run(
            ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
        )
        said = done.stdout + done.stderr
        assert done.returncode == 0, said
    assert len(list(folder.glob("skill-runs/*/probe-*.run"))) == 3


def test_it_goes_from_green_to_red_and_back(tmp_path):
    program = tmp_path / "bin" / "claude"
    program.parent.mkdir()
    stand_in = Path(__file__).with_name("fakes") / "tutorial_claude.py"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{stand_in}"\n')
    program.chmod(0o755)
    follow(tmp_path / "skills", program.parent)


@needs_harnesses
def test_it_does_so_with_claude_code(user, monkeypatch):  # noqa: F811
    def next_step(request, plan):
        text = request.body.decode()
        asked = {"notes for 2.4": "release-notes", "renamed a variable": "commit-message"}
        steps = [("Skill", {"skill": name}) for words, name in asked.items() if words in text]
        if folder := re.search(r"Base directory for this skill: ([\w/.-]+/release-notes)", text):
            if "references/style.md`" in text:
                steps.append(("Read", {"file_path": f"{folder[1]}/references/style.md"}))
            notes = Path(folder[1]).parents[2] / "NOTES.md"
            steps.append(("Write", {"file_path": str(notes), "content": "- Dark mode\n"}))
        due = ((f"call_{n}_", *step) for n, step in enumerate(steps) if f"call_{n}_" not in text)
        return next(due, (None, None, None)) if request.json.get("tools") else (None, None, None)

    monkeypatch.setattr(agent_model, "_next_step", next_step)
    follow(user.home / "my-skills")
