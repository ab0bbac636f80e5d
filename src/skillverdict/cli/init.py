"""`skillverdict init`: write a first config and workflow."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from skillverdict.cli import options
from skillverdict.config.checkout import DEFAULT_CONFIG, Checkout
from skillverdict.config.loader import load_suite
from skillverdict.config.suite import Suite
from skillverdict.evidence.places import RUNS_FOLDER
from skillverdict.harnesses import PRESETS
from skillverdict.model.errors import UsageError
from skillverdict.render.plain import for_log, listing
from skillverdict.safety.files import write_whole
from skillverdict.safety.text import count, safe_line
from skillverdict.scaffold import git_files
from skillverdict.scaffold.config_text import config_text
from skillverdict.scaffold.schema import SCHEMA_FILE, schema_text
from skillverdict.scaffold.survey import Survey, survey
from skillverdict.scaffold.workflow import (
    ACTION_PATTERN,
    UNSET_ACTION,
    WORKFLOW,
    default_branch,
    recording_workflow_text,
    secrets,
    workflow_text,
)

_OWN_COPY = (
    "The Action is not published yet. Push skillverdict's source to a repository of your own,",
    f"and put its OWNER/REPO@COMMIT in place of {UNSET_ACTION} in the workflow.",
)
_ALSO_IN_SETUP = ("The step that sets it up then uses OWNER/REPO/setup@COMMIT.",)


@click.command("init")
@options.config
@click.option("--harness", type=click.Choice(list(PRESETS)), help="Default: the one that is found.")
@click.option(
    "--action",
    default=UNSET_ACTION,
    metavar="OWNER/REPO@REF",
    help="Your copy of the Action, for the workflow. Default: a blank to fill in.",
)
@click.option(
    "--record-in-ci",
    "in_ci",
    is_flag=True,
    help="Let the workflow record and cache the runs. Default: you record and commit them.",
)
def command(config: Path, harness: str | None, action: str, in_ci: bool) -> None:
    """Write a first config and a GitHub workflow. Nothing is overwritten."""
    if not re.fullmatch(ACTION_PATTERN, action):
        raise click.BadParameter("write it as OWNER/REPO@REF", param_hint="--action")
    checkout = Checkout.around(config)
    if _is_free(config):
        found = survey(checkout, harness)
        _say(*_findings(found))
        _write(config, config_text(found, checkout, in_ci))
        if _is_free(schema := config.with_name(SCHEMA_FILE)):
            _write(schema, schema_text())
    _add(config.with_name(".gitattributes"), git_files.ATTRIBUTES)
    if _is_free(workflow := Path(os.path.relpath(checkout.root / WORKFLOW))):
        if in_ci:
            _write(workflow, recording_workflow_text(load_suite(config), action))
        else:
            _write(workflow, workflow_text(checkout.folder / config.name, checkout, action))
        _say(f"It takes `{default_branch(checkout.root)}` for the default branch, under `push`.")
        if action == UNSET_ACTION:
            _say("", *_OWN_COPY, *_ALSO_IN_SETUP * in_ci)
    elif in_ci and "record-outcome" not in workflow.read_text(errors="replace"):
        raise UsageError(f"{workflow} does not record; delete it, and run this again")
    if in_ci:
        _add(config.with_name(".gitignore"), git_files.IGNORE)
    _say("", *_next_steps(load_suite(config), config, in_ci))


def _is_free(path: Path) -> bool:
    exists = os.path.lexists(path)
    if exists:
        _say(f"Kept {path}, which exists.")
    return not exists


def _write(path: Path, text: str) -> None:
    write_whole(path, text)
    _say(f"Wrote {path}")


def _add(path: Path, line: str) -> None:
    if path.is_symlink():
        _say(f"Git does not follow the link {path}. It should hold: {line}")
    elif git_files.add_line(path, line):
        _say(f"Added {RUNS_FOLDER}/ to {path}")


def _findings(found: Survey) -> Iterator[str]:
    counts = (
        count(len(found.catalog.names), "skill"),
        count(len(found.evals.cases), "eval case"),
        count(len(found.recordings), "recorded run"),
    )
    harness = found.recorder.harness if found.recorder else "no harness that has a preset"
    yield f"Found {', '.join(counts)} and {harness}."
    for path, line, message in found.evals.problems:
        yield f"Left out {path}: line {line}: {safe_line(message)}"


def _next_steps(suite: Suite, config: Path, in_ci: bool) -> Iterator[str]:
    if not (suite.settings.record or suite.settings.agents):
        yield f"Fill in `record:` in {config} to say how your agent is run."
    if in_ci:
        yield f"Add the repository secrets that the workflow reads: {', '.join(secrets(suite))}."
        if own := {c.name: None for c in suite.cases if c.trajectories and c.is_recordable}:
            yield f"Remove `trajectories`, as the workflow now records the runs of: {listing(own)}."
    kept = "" if in_ci else f" and {RUNS_FOLDER}/"
    yield f"Commit these files{kept}, and add skillverdict-report/ to .gitignore."
    is_marked = b"# REVIEW" in config.read_bytes()
    yield f"Read what {config} marks with REVIEW. Then:" if is_marked else "Then:"
    flag = "" if config == Path(DEFAULT_CONFIG) else f" --config {shlex.quote(str(config))}"
    yield f"  skillverdict record --dry-run --stale{flag}  # what would run, and why"
    yield f"  skillverdict record --stale{flag}"
    yield f"  skillverdict check{flag}"


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(for_log(line))
