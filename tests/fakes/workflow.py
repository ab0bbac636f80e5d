"""Runs a workflow's one job: its shell steps for real, and GitHub's cache by its stated rules."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import yaml

from fakes.runner import Runner

MAIN = "refs/heads/main"


class Cache:
    def __init__(self):
        self.entries = []

    def save(self, ref, key, paths):
        assert not any((ref, key) == entry[:2] for entry in self.entries), "keys are final"
        files = {
            (name, file.relative_to(folder)): file.read_bytes()
            for name, folder in paths.items()
            for file in folder.rglob("*")
            if file.is_file()
        }
        self.entries.append((ref, key, list(paths), files))

    def restore(self, ref, keys, paths):
        """The job's own ref comes first, then the default branch; of several, the newest."""
        for scope, wanted in ((scope, key) for scope in (ref, MAIN) for key in keys):
            for owner, key, version, files in reversed(self.entries):
                if (owner, version) == (scope, list(paths)) and key.startswith(wanted):
                    for (name, file), content in files.items():
                        (paths[name] / file).parent.mkdir(parents=True, exist_ok=True)
                        (paths[name] / file).write_bytes(content)
                    return


class Workflow:
    def __init__(self, text, github, origin, folder):
        (self.job,) = yaml.safe_load(text)["jobs"].values()
        self.github, self.origin, self.folder = github, origin, folder
        self.cache = Cache()
        self.secrets = {"ANTHROPIC_API_KEY": "the-repository's-key"}
        self._ids = count(1)
        (folder / "bin").mkdir(parents=True)
        (folder / "bin/npm").symlink_to(shutil.which("true"))
        (gh := folder / "bin/gh").write_text(
            f'#!/bin/sh\ngit -C {origin} rev-parse "${{2#*/git/ref/}}"'
        )
        gh.chmod(0o755)
        (folder / "bin/skillverdict").symlink_to(Path(sys.executable).with_name("skillverdict"))

    def run(self, event, ref, sha, cancel_at=None, attempt=1, **payload):
        """Each job has a new machine. `cancel_at` names the step after which it is cancelled."""
        number = next(self._ids)
        home = self.folder / str(number)
        runner = Runner(self.github, home / "work", home)
        payload["repository"] = {"default_branch": "main"}
        runner.on(event, sha, **payload)
        head = payload.get("pull_request", {}).get("head", {})
        repository = self.github.environment["GITHUB_REPOSITORY"]
        is_fork = head and head["repo"]["full_name"] != repository
        github = {"event_name": event, "event": payload, "ref": ref, "repository": repository}
        github |= {"run_id": number, "run_attempt": str(attempt), "head_ref": head.get("ref", "")}
        context = {"github": github, "runner": {"temp": runner.temp}, "steps": {}}
        context["secrets"] = {} if is_fork else self.secrets
        context["env"] = {name: _filled(text, context) for name, text in self.job["env"].items()}
        job = SimpleNamespace(status="success", gate=None, log="", workspace=runner.workspace)
        for step in self.job["steps"]:
            outcome, outputs = "skipped", {}
            if _holds(step.get("if", "true"), context, job.status):
                outcome = "success" if self._step(step, context, runner, job) else "failure"
                outputs = job.gate.outputs if job.gate else {}
            if outcome == "failure" and not step.get("continue-on-error"):
                job.status = "failure"
            if cancel_at and cancel_at in (step.get("id"), step.get("uses", "").split("@")[0]):
                job.status = "cancelled"
            context["steps"][step.get("id")] = {"outcome": outcome, "outputs": outputs}
        return job

    def _step(self, step, context, runner, job):
        given, own = (
            {name: _filled(text, context) for name, text in step.get(part, {}).items()}
            for part in ("with", "env")
        )
        action, ref = step.get("uses", "").split("@")[0], context["github"]["ref"]
        paths = {
            line: runner.workspace / _filled(line, context)
            for line in step.get("with", {}).get("path", "").splitlines()
        }
        if "run" in step:
            path = {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
            path |= {"GITHUB_REF_NAME": ref.removeprefix("refs/heads/"), **runner.variables}
            done = subprocess.run(
                ["bash", "-ec", step["run"]],
                cwd=runner.workspace,
                env=os.environ | path | context["env"] | own,
                capture_output=True,
                text=True,
            )
            job.log += done.stdout + done.stderr
            return done.returncode == 0
        if action == "actions/checkout":
            sha = runner.variables["GITHUB_SHA"]
            subprocess.run(["git", "clone", "-qn", self.origin, runner.workspace], check=True)
            subprocess.run(["git", "-C", runner.workspace, "checkout", "-q", sha], check=True)
        elif action == "actions/cache/restore":
            self.cache.restore(ref, [given["key"], *given["restore-keys"].splitlines()], paths)
        elif action == "actions/cache/save":
            self.cache.save(ref, given["key"], paths)
        elif action.endswith("/skillverdict"):
            runner.variables |= own
            with mock.patch.dict(os.environ, PATH=""):  # The image has no git.
                job.gate = runner.run(**given)
            return job.gate.status == 0
        return True


def _holds(condition, context, status):
    condition = condition.removeprefix("${{").removesuffix("}}")
    if not re.search(r"(always|cancelled|failure)\(\)", condition) and status != "success":
        return False
    for name, value in (("always", True), ("cancelled", status == "cancelled")):
        condition = condition.replace(f"{name}()", str(value))
    return _value(condition, context)


def _filled(text, context):
    def shown(match):
        value = _value(match[1], context)
        return json.dumps(value) if isinstance(value, bool) else str(value)

    return re.sub(r"(?s)\$\{\{(.*?)\}\}", shown, str(text))


def _value(expression, context):
    python = expression.replace("&&", "and").replace("||", "or")

    def of(node):
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return name == "true" or context[name]
            case ast.Attribute(holder, name):
                return (of(holder) or {}).get(name, "")
            case ast.UnaryOp(ast.Not(), operand):
                return not of(operand)
            case ast.BoolOp(operator, values):
                return (all if isinstance(operator, ast.And) else any)(map(of, values))
            case ast.Compare(left, [operator], [right]):
                return (of(left) == of(right)) == isinstance(operator, ast.Eq)
            case ast.Call(ast.Name("startsWith"), [text, start]):
                return of(text).startswith(of(start))
        raise NotImplementedError(expression)

    return of(ast.parse(f"({re.sub('!(?!=)', 'not ', python)})", mode="eval").body)
