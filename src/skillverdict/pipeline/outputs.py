"""Writes the report's files."""

from collections.abc import Callable
from pathlib import Path

from skillverdict.model.report import Report
from skillverdict.pipeline.stored import REPORT, report_json
from skillverdict.render.comment import comment
from skillverdict.render.junit import junit
from skillverdict.render.page import page
from skillverdict.safety.files import write_whole

DEFAULT_FOLDER = "skillverdict-report"
_VIEWS: dict[str, Callable[[Report], str]] = {
    "comment.md": comment,
    "report.html": page,
    "junit.xml": junit,
}
FILES = (REPORT, *_VIEWS)


def clear(folder: Path) -> None:
    """Called before anything can go wrong, so that an old report is never taken for this run's."""
    for name in FILES:
        (folder / name).unlink(missing_ok=True)


def write(report: Report, folder: Path) -> None:
    """The report goes last: where it exists, the others are whole and belong to it."""
    try:
        clear(folder)
        for name, view in _VIEWS.items():
            write_whole(folder / name, view(report))
        write_whole(folder / REPORT, report_json(report))
    except BaseException:
        clear(folder)
        raise
