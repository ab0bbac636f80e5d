"""Options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from skillverdict.config.workspace import DEFAULT_CONFIG
from skillverdict.pipeline.options import DEFAULT_CONCURRENCY, DEFAULT_OUT

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)


def _together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def parse_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError(f"a shard is written I/N with I from 1 to N, as in 2/4, not {text!r}")
    return int(match[1]), int(match[2])


config = click.option(
    "--config", type=PATH, default=DEFAULT_CONFIG, show_default=True, metavar="FILE"
)
filters = _together(
    click.option(
        "--case", "cases", multiple=True, help="Only this case, or those that match a glob."
    ),
    click.option("--skill", "skills", multiple=True, help="Only the cases that name this skill."),
)
shard = click.option("--shard", type=parse_shard, metavar="I/N", help="Only the Ith of N parts.")
spending = _together(
    click.option("--max-calls", type=click.IntRange(0), metavar="N", help="Budget of judge calls."),
    click.option(
        "--max-tokens", type=click.IntRange(0), metavar="N", help="Budget of judge tokens."
    ),
    click.option(
        "--concurrency",
        type=click.IntRange(1, 256),
        default=DEFAULT_CONCURRENCY,
        metavar="N",
        help=f"Judge calls at a time.  [default: {DEFAULT_CONCURRENCY}]",
    ),
)
deciding = _together(
    config,
    click.option("--out", type=PATH, default=DEFAULT_OUT, show_default=True, metavar="DIR"),
    click.option("--base", metavar="REF", help="Name what this change weakens since a git commit."),
    click.option("--policy-from-base", is_flag=True, help="Apply the base's config, not this one."),
    click.option("--baseline", type=PATH, metavar="FILE", help="The base branch's report.json."),
    click.option("--no-judges", is_flag=True, help="Run the deterministic checks only."),
    filters,
)
