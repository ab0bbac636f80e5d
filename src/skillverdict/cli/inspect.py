"""`skillverdict inspect`: show what was extracted from recordings."""

import json
import sys
from pathlib import Path

import click

from skillverdict import formats, loads
from skillverdict.model.errors import UsageError
from skillverdict.model.run import Run, ToolHints
from skillverdict.model.trajectory import Call


@click.command("inspect")
@click.argument("paths", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print an array with one object a run.")
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """Show what was extracted from recordings."""
    runs: list[Run] = []
    unreadable = False
    for given in paths:
        for path in formats.recordings([Path(given)]):
            source = given if path == Path(given) else str(path)
            try:
                runs += [loads.interpret(each, ToolHints()) for each in formats.read(path, source)]
            except UsageError as error:
                unreadable = True
                click.echo(f"error: {source}: {error}", err=True)
    click.echo(json.dumps([_as_json(run) for run in runs], indent=2))
    sys.exit(2 if unreadable else 0)


def _as_json(run: Run) -> dict[str, object]:
    trajectory = run.trajectory
    catalog = trajectory.catalog
    return {
        "source": trajectory.source,
        "session": trajectory.session,
        "harness": trajectory.harness,
        "request": trajectory.request,
        "answer": trajectory.answer,
        "catalog": None if catalog is None else [offer.name for offer in catalog],
        "loads": [
            {"skill": load.skill, "status": load.status, "body": load.body} for load in run.loads
        ],
        "calls": [
            {"name": event.name, "input": event.input}
            for event in trajectory.events
            if isinstance(event, Call)
        ],
        "gaps": trajectory.gaps,
    }
