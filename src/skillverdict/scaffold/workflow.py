"""The GitHub Actions workflows that run the gate."""

import json
import os
import re
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from skillverdict.config.checkout import DEFAULT_CONFIG, Checkout
from skillverdict.config.suite import Suite
from skillverdict.evidence.places import RUNS_FOLDER
from skillverdict.model.errors import UsageError
from skillverdict.safety.git import run_git

WORKFLOW = ".github/workflows/skills.yml"
ACTION_PATTERN = r"(?a)[\w.-]+/[\w./-]+@[\w./-]+"
UNSET_ACTION = "YOUR_OWN_COPY/skillverdict@v0"
"""The Action gets the job's token, so the default is an owner's name that GitHub gives nobody."""
_DEFAULT_HARNESS = "claude-code"
_AGENTS = {
    "claude-code": ("@anthropic-ai/claude-code@2.1.358", "ANTHROPIC_API_KEY"),
    "codex": ("@openai/codex@0.177.4", "CODEX_API_KEY"),
    "copilot": ("@github/copilot@1.0.102", "COPILOT_GITHUB_TOKEN"),
    "gemini-cli": ("@google/gemini-cli@0.72.0", "GEMINI_API_KEY"),
    "opencode": ("opencode-ai@1.19.5", "ANTHROPIC_API_KEY"),
    "pi": ("@earendil-works/pi-coding-agent@1.11.0", "ANTHROPIC_API_KEY"),
}
"""Each preset's package, in the version that was tried, and its usual key."""
_JUDGE_KEYS = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}


def workflow_text(config: Path, checkout: Checkout, action: str) -> str:
    """For committed runs."""
    path = checkout.relative(config)
    inputs = "" if path == DEFAULT_CONFIG else f"\n        with:\n          config: {_quoted(path)}"
    text = _template("skills.yml", checkout)
    return re.sub(f"{re.escape(UNSET_ACTION)}(.*)", lambda line: action + line[1] + inputs, text)


def recording_workflow_text(suite: Suite, action: str) -> str:
    checkout, (package, key) = suite.checkout, _AGENTS[_DEFAULT_HARNESS]
    packages = " ".join(_AGENTS[name][0] for name in _harnesses(suite))
    install = f"npm install --global {packages}" if packages else "echo Install your agent here"
    runs = checkout.relative(checkout.folder / RUNS_FOLDER)
    own = {
        _setup(UNSET_ACTION): _setup(action),
        UNSET_ACTION: action,
        f"npm install --global {package}": install,
        _secret(key): "".join(map(_secret, secrets(suite))),
        f"CONFIG: {DEFAULT_CONFIG}": f"CONFIG: {_quoted(checkout.relative(suite.path))}",
        f"RUNS: {RUNS_FOLDER}": f"RUNS: {_quoted(runs)}",
    }
    text = _template("record.yml", checkout)
    if suite.settings.min_gain:
        text = text.replace("record --stale", "record --stale --control")
    return re.sub("|".join(map(re.escape, own)), lambda usual: own[usual[0]], text)


def secrets(suite: Suite) -> list[str]:
    """Those that the recording workflow reads."""
    agents = (_AGENTS[name][1] for name in _harnesses(suite) or [_DEFAULT_HARNESS])
    judges = (_JUDGE_KEYS.get(surface.judge) for surface in suite.settings.surfaces.values())
    return sorted({*agents, *filter(None, judges)})


def _harnesses(suite: Suite) -> list[str]:
    agents = (suite.settings.record, *suite.settings.agents.values())
    return sorted({agent.harness for agent in agents if agent and agent.harness})


def _secret(name: str) -> str:
    return f"          {name}: ${{{{ secrets.{name} }}}}\n"


def _setup(action: str) -> str:
    return action.replace("@", "/setup@")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _template(name: str, checkout: Checkout) -> str:
    text = files(__package__).joinpath(name).read_text("utf-8")
    return text.replace("[main]", f"[{default_branch(checkout.root)}]")


def default_branch(root: Path) -> str:
    """The remote's; without one, a branch that has a usual name for it, or else the current one."""
    for question in (
        ("symbolic-ref", "--short", "refs/remotes/origin/HEAD"),
        ("branch", "--format=%(refname:short)", "--list", "main", "master"),
        ("branch", "--show-current"),
    ):
        with suppress(UsageError):
            answer = os.fsdecode(run_git(root, *question))
            if name := re.match(r"(?:origin/)?([\w./-]+)\n", answer):
                return name[1]
    return "main"
