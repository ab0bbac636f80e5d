"""`skillverdict merge`: one verdict from several shards."""

from pathlib import Path
from typing import Any

import click

from skillverdict.cli import options
from skillverdict.cli.check import finish, gate_options
from skillverdict.config.loader import load_suite
from skillverdict.model.errors import UsageError
from skillverdict.pipeline import outputs
from skillverdict.pipeline.merge import merge
from skillverdict.pipeline.stored import REPORT


@click.command("merge")
@click.argument("reports", nargs=-1, required=True, type=options.PATH)
@options.deciding
def command(reports: tuple[Path, ...], config: Path, out: Path, **flags: Any) -> None:
    """Join the reports of shards into one verdict.

    REPORTS are report.json files, or folders that hold them.
    """
    if any((out / REPORT).resolve().is_relative_to(path.resolve()) for path in reports):
        raise UsageError("--out is among the shards' reports; choose another folder")
    outputs.clear(out)
    suite = load_suite(config)
    finish(merge(suite, reports, gate_options(suite, **flags)), out)
