"""`skillverdict record`: run the agent on each case and save the runs."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from skillverdict.cli import options
from skillverdict.cli.console import say
from skillverdict.config.loader import load_suite
from skillverdict.evidence.places import record_command
from skillverdict.model.errors import UsageError
from skillverdict.model.report import EXIT_STATUS
from skillverdict.pipeline.options import Options
from skillverdict.record import messages
from skillverdict.record.budget import Budget
from skillverdict.record.needs import Wishes
from skillverdict.record.plan import against_a_base, plan
from skillverdict.record.recorder import Recorded, Recorder
from skillverdict.render.plain import for_log

_INTERRUPTED = 130


@click.command("record")
@options.config
@click.option("--stale", is_flag=True, help="Only what is stale, missing or not yet decided.")
@click.option(
    "--before",
    type=click.DateTime(["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f"]),
    metavar="DATE",
    help="Also the cases that were last recorded before this, in UTC.",
)
@click.option(
    "--whole-series", multiple=True, metavar="ID", help="Make every run that this series may have."
)
@click.option("--dry-run", is_flag=True, help="List what would run, why, and at what price.")
@click.option("--control", is_flag=True, help="Also run the cases with their skill switched off.")
@click.option("--base", metavar="REF", help="Also what changed since this commit.  [default: HEAD]")
@options.filters
@options.shard
@click.option("--max-runs", type=click.IntRange(0), metavar="N", help="Start no more than N runs.")
@click.option(
    "--max-cost", type=click.FloatRange(0), metavar="USD", help="Start no run once this is spent."
)
@click.option("--no-judges", is_flag=True, help="Repeat a case only for a deterministic failure.")
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    default=4,
    metavar="N",
    help="Runs at a time.  [default: 4]",
)
def command(
    config: Path,
    stale: bool,
    before: datetime | None,
    whole_series: tuple[str, ...],
    control: bool,
    base: str | None,
    max_runs: int | None,
    max_cost: float | None,
    no_judges: bool,
    jobs: int,
    **scope: Any,
) -> None:
    """Run the agent on each case until its verdict is known, and save the runs."""
    if os.name != "posix":
        raise UsageError("`record` needs Linux or macOS; on Windows, use WSL")
    chosen = options.working(judges=not no_judges, **scope)
    planned = plan(against_a_base(load_suite(config), base, chosen), chosen)
    say(*planned.notes)
    if control and not any(case.has_outcomes and case.wanted for case in planned.suite.cases):
        say("No control is due: it compares outcomes, and no case has both `expect` and `outcome`.")
    again_before = before or (None if stale else datetime.max)
    go_on_before = before or (None if stale else datetime.now(UTC).replace(tzinfo=None))
    gates_on_a_judge = any(each.blocking for each in planned.whole.settings.surfaces.values())
    wishes = Wishes(
        _as_stamped(again_before), control, whole_series, no_judges and gates_on_a_judge
    )
    recorder = Recorder(planned, chosen, wishes)
    due = recorder.due
    if chosen.dry_run:
        click.echo(for_log("\n".join(messages.dry_run(due, jobs))))
        return
    if due:
        say(f"Recording {messages.price(due, jobs)}")
    wishes = wishes._replace(again_before=_as_stamped(go_on_before))
    resume = record_command(str(config), *_as_typed(chosen, wishes, base))
    sys.exit(_record(recorder, jobs, Budget(max_runs, max_cost), resume))


def _as_stamped(moment: datetime | None) -> str:
    return moment.isoformat(timespec="milliseconds") if moment else ""


def _as_typed(chosen: Options, wishes: Wishes, base: str | None) -> Iterator[str]:
    """So that going on buys nothing that was not asked for."""
    filters = {"--case": chosen.cases, "--skill": chosen.skills, "--agent": chosen.agents}
    yield from (word for flag, names in filters.items() for name in names for word in (flag, name))
    if chosen.shard:
        yield from ("--shard", "{}/{}".format(*chosen.shard))
    if not chosen.judges:
        yield "--no-judges"
    if wishes.again_before:
        yield from ("--before", wishes.again_before)
    yield from (word for series in wishes.whole_series for word in ("--whole-series", series))
    if wishes.control:
        yield "--control"
    if base:
        yield from ("--base", base)


def _record(recorder: Recorder, jobs: int, budget: Budget, resume: str) -> int:
    def tell(recorded: Recorded, ahead: int) -> None:
        say(messages.progress(recorded, budget, ahead))

    start = time.monotonic()
    try:
        with _ending_like_ctrl_c():
            undone = recorder.run(jobs, budget, tell)
    except KeyboardInterrupt:
        say(f"Interrupted. Finished runs are saved; go on with: {resume}")
        return _INTERRUPTED
    say(*recorder.notes, *messages.unjudged(recorder.jobs))
    click.echo(
        for_log("\n".join(messages.ending(budget, undone, time.monotonic() - start, resume)))
    )
    if budget.failed:
        return 1
    is_unfinished = (undone and not budget.futile) or any(
        j.waits_for_a_judge for j in recorder.jobs
    )
    return EXIT_STATUS["undecided"] if is_unfinished else 0


@contextmanager
def _ending_like_ctrl_c() -> Iterator[None]:
    """Agents run in sessions of their own, so a cancelled job would leave them running."""
    numbers = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
