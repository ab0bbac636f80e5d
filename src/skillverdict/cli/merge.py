"""`skillverdict merge`: one verdict from several shards."""

from pathlib import Path
from typing import Any

import click

from skillverdict.cli import options
from skillverdict.cli.check import Gate, finish, gate_options
from skillverdict.config.loader import load_suite
from skillverdict.pipeline.merge import merge


@click.command("merge", cls=Gate)
@click.argument("reports", nargs=-1, required=True, type=options.PATH)
@options.deciding
def command(reports: tuple[Path, ...], config: Path, out: Path, **flags: Any) -> None:
    """Join the reports of shards into one verdict.

    REPORTS are report.json files, or folders that hold them.
    """
    suite = load_suite(config)
    finish(merge(suite, reports, gate_options(suite, **flags)), out)
