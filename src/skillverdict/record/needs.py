"""What a user asks `record` for, and the runs that a case then needs."""

from typing import Literal, NamedTuple

Kind = Literal["run", "probe", "control"]


class Need(NamedTuple):
    kind: Kind
    series: str
    runs: int
    """How many it will take whatever they show, and so can be made at once."""
    runs_if_all_pass: int
    why: str
    without: str | None = None


class Wishes(NamedTuple):
    """What was asked for beyond the runs that are due."""

    again_before: str = ""
    """A time, as stamps give it. Runs that passed and were made before it are replaced too."""
    control: bool = False
    whole_series: tuple[str, ...] = ()
    """Those to take to their full length, since a judge elsewhere has failed a run."""
    without_judges: bool = False
    """The gate has blocking judges, and they are not asked."""
