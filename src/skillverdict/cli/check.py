"""`skillverdict check`: the gate."""

import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from skillverdict.cli import options
from skillverdict.config.loader import load_suite
from skillverdict.config.suite import Suite
from skillverdict.model.errors import UsageError
from skillverdict.model.report import EXIT_STATUS, Report
from skillverdict.pipeline import outputs
from skillverdict.pipeline.check import check
from skillverdict.pipeline.options import Options
from skillverdict.render.terminal import terminal
from skillverdict.safety.text import count


@click.command("check")
@options.deciding
@options.shard
@options.spending
@click.option(
    "--batch-id", "batch_ids", multiple=True, metavar="ID", help="Resume this AgentCore batch."
)
@click.option("--dry-run", is_flag=True, help="Count judge calls and tokens. Gives no verdict.")
def command(config: Path, out: Path, **flags: Any) -> None:
    """Check recorded runs against the config: the gate."""
    if not flags["dry_run"]:
        outputs.clear(out)
    suite = load_suite(config)
    report = check(suite, gate_options(suite, **flags))
    if flags["dry_run"]:
        _show_estimate(report)
    else:
        finish(report, out)


def gate_options(suite: Suite, base: str | None, no_judges: bool, **flags: Any) -> Options:
    progress = options.Progress("Judged cases:")
    chosen = Options(judges=not no_judges, progress=progress, say=options.say, **flags)
    if base is None:
        if chosen.policy_from_base:
            raise UsageError("--policy-from-base needs --base REF")
        return chosen
    from skillverdict.pipeline.git import GitCommit

    return chosen._replace(base=GitCommit(suite.workspace.root, base))


def finish(report: Report, out: Path) -> NoReturn:
    outputs.write(report, out)
    click.echo(terminal(report, str(out)))
    sys.exit(EXIT_STATUS[report.verdict])


def _show_estimate(report: Report) -> None:
    spend = report.spend
    calls, tokens = count(spend.calls, "judge call"), count(spend.input_tokens, "input token")
    stored = count(spend.stored, "stored answer")
    click.echo(f"A check would make {calls} with about {tokens}, and reuse {stored}.")
    click.echo("Second looks come on top, one for each step in doubt. A dry run gives no verdict.")
