"""What GitHub's runner gives a step, and what it makes of the step's log."""

import json
import os
import re
from dataclasses import dataclass
from unittest.mock import patch
from urllib.parse import unquote

from click.testing import CliRunner

from skillverdict.cli.main import main


@dataclass
class Step:
    status: int
    log: str
    outputs: dict
    summary: str
    report: dict | None

    @property
    def commands(self):
        """Those that the runner would obey, each as its name, properties and message."""
        found, resume = [], None
        for line in self.log.splitlines():
            command = re.match(r"\s*::([\w-]+)(?: (.*?))?::(.*)", line)
            command = command or re.search(r"##\[([\w-]+)(?: (.*?))?\](.*)", line)
            if resume:
                resume = None if command and command[1] == resume else resume
            elif command and command[1] == "stop-commands":
                resume = command[3]
            elif command:
                pairs = (pair.split("=", 1) for pair in (command[2] or "").split(",") if pair)
                found.append((command[1], {k: unquote(v) for k, v in pairs}, unquote(command[3])))
        assert not resume, "commands were never resumed"
        return found

    def annotations(self, level):
        return [place | {"message": text} for name, place, text in self.commands if name == level]

    @property
    def warnings(self):
        """Those about the run itself, and not about a file."""
        return "\n".join(w["message"] for w in self.annotations("warning") if "file" not in w)


class Runner:
    def __init__(self, github, workspace, folder):
        self.github = github
        self.workspace = workspace
        self.folder = folder
        self.temp = folder / "temp"
        self.temp.mkdir(parents=True)
        self.variables = {}

    def on(self, name, sha, **payload):
        (self.folder / "event.json").write_text(json.dumps(payload))
        self.variables |= {"GITHUB_EVENT_NAME": name, "GITHUB_SHA": sha}

    def environment(self, **inputs):
        return {
            **self.github.environment,
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_OUTPUT": str(self.folder / "output"),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary"),
            "RUNNER_TEMP": str(self.temp),
            "SKILLVERDICT_CACHE_DIR": "",
            **self.variables,
            **{f"INPUT_{k.upper().replace('_', '-')}": str(v) for k, v in inputs.items()},
        }

    def run(self, **inputs):
        output, summary = self.folder / "output", self.folder / "summary"
        output.write_text("")
        summary.write_text("")
        with patch.dict(os.environ, self.environment(**inputs)):
            done = CliRunner().invoke(main, ["action"], catch_exceptions=False)
        assert not done.stderr, "the runner may read stderr outside the fence"
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        path = self.workspace / (outputs.get("report") or "none")
        report = json.loads(path.read_text()) if path.exists() else None
        return Step(done.exit_code, done.stdout, outputs, summary.read_text("utf-8"), report)
