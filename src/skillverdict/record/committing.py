"""Sees to it that a clone finds the runs as fresh as this checkout does."""

from collections.abc import Iterator
from pathlib import Path

from skillverdict.config.suite import Suite
from skillverdict.evidence import places
from skillverdict.evidence.inputs import Inputs
from skillverdict.model.errors import UsageError
from skillverdict.model.trajectory import TEXTS_FOLDER
from skillverdict.render.plain import listing
from skillverdict.safety.files import write_whole
from skillverdict.safety.git import Ignored, run_git

_EVERY_RUN = "# A case may be named like a folder that the project ignores.\n!*/\n!*.run\n!*.txt\n"


def make_committable(suite: Suite, inputs: Inputs) -> Iterator[str]:
    """Yields what only the user can mend. Runs that are all ignored are meant to be."""
    ignored, root = Ignored(suite.checkout.root), places.runs_folder(suite.path)
    saved = [
        root.joinpath(*n, file) for n, files in places.saved_folders(suite.path) for file in files
    ]
    saved += (root / TEXTS_FOLDER).glob("*.txt")
    hidden = list(filter(ignored.holds, saved))
    if len(hidden) == len(saved):
        return
    if hidden and not (root / ".gitignore").exists() and not _is_on_purpose(suite, hidden):
        write_whole(root / ".gitignore", _EVERY_RUN)
        names = listing({suite.checkout.relative(path.parent): None for path in hidden})
        yield f"Git ignored runs in {names}, so {places.RUNS_FOLDER}/.gitignore now takes them in."
    used = (p for c in suite.cases for p in (*inputs.case_files(c), *inputs.agent_files(c, "")))
    if local := {suite.checkout.relative(p): None for p in dict.fromkeys(used) if ignored.holds(p)}:
        yield (
            f"The runs depend on {listing(local)}, which git ignores, so a clone will find them "
            "stale. Commit that, or let a committed script make it."
        )


def _is_on_purpose(suite: Suite, hidden: list[Path]) -> bool:
    """Whether a line that hides one of them speaks of the runs' folder."""
    one_a_folder = {path.parent: str(path) for path in hidden}.values()
    try:
        matches = run_git(suite.checkout.root, "check-ignore", "--verbose", "--", *one_a_folder)
    except UsageError:
        return True
    rules = (line.partition(b"\t")[0] for line in matches.splitlines())
    return any(places.RUNS_FOLDER.encode() in rule for rule in rules)
