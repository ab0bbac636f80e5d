"""Writes the report's files."""

from pathlib import Path

from skillverdict.model.report import Report
from skillverdict.pipeline.stored import REPORT, report_json
from skillverdict.safety.files import write_whole

DEFAULT_FOLDER = "skillverdict-report"
FILES = (REPORT, "comment.md", "report.html", "junit.xml")


def clear(folder: Path) -> None:
    """Called before anything can go wrong, so that an old report is never taken for this run's."""
    for name in FILES:
        (folder / name).unlink(missing_ok=True)


def write(report: Report, folder: Path) -> None:
    """The report goes last: where it exists, the others are whole and belong to it."""
    try:
        write_whole(folder / REPORT, report_json(report))
    except BaseException:
        clear(folder)
        raise
