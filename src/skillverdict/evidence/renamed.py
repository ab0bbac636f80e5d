"""A name is no input: a renamed case or agent keeps the runs that were saved under the old name.

They stay where they are until they are replaced, because git would find a moved file in conflict
with another branch's newer run.
"""

from collections.abc import Iterator
from pathlib import Path

from skillverdict.config.cases import Case
from skillverdict.config.skill_file import digest
from skillverdict.config.suite import Suite
from skillverdict.evidence import places
from skillverdict.evidence.inputs import case_inputs, from_the_config
from skillverdict.evidence.stamp import Stamp, parse_stamp
from skillverdict.model.errors import UsageError
from skillverdict.model.grouping import grouped
from skillverdict.model.trajectory import SAVED_SUFFIX

_Inputs = tuple[str | None, frozenset[tuple[str, str]]]


def inherited_runs(suite: Suite) -> dict[tuple[str, str | None], list[Path]]:
    """By case: the runs of its prompt and setting that lie in the folder of no case."""
    found: dict[tuple[str, str | None], list[Path]] = {}
    if not (strays := list(_strays(suite))):
        return found
    recordable = (case for case in suite.unfiltered_cases if not case.why_not_recordable)
    heirs = grouped(recordable, lambda case: _of_case(suite, case))
    for name, path in strays:
        if not (stamp := _stamp(path)):
            continue
        inputs = stamp.prompt, frozenset(from_the_config(stamp.setting).items())
        fitting = [case for case in heirs.get(inputs, ()) if _needs(suite, case, stamp)]
        if fitting:
            heir = min(
                fitting, key=lambda c: (places.folder_names(c)[0] != name, bool(c.trajectories))
            )
            found.setdefault(heir.key, []).append(path)
    return found


def _needs(suite: Suite, case: Case, stray: Stamp) -> bool:
    """A whole series under its own name replaces them, but for those that it left standing."""
    firsts = list(places.case_folder(suite.path, case).glob(f"run-1-*{SAVED_SUFFIX}"))
    return not firsts or any(own and stray.series in own.beside for own in map(_stamp, firsts))


def _strays(suite: Suite) -> Iterator[tuple[str, Path]]:
    """Each with the folder of its case."""
    homes = set(map(places.folder_names, suite.unfiltered_cases))
    for names, files in places.saved_folders(suite.path):
        if names not in homes:
            folder = places.runs_folder(suite.path).joinpath(*names)
            yield from ((names[0], folder / file) for file in files)


def _of_case(suite: Suite, case: Case) -> _Inputs:
    setting = case_inputs(case, suite.agent_of(case))
    return case.prompt and digest(case.prompt), frozenset(setting.items())


def _stamp(path: Path) -> Stamp | None:
    from skillverdict.formats.saved import stamp_of

    try:
        return parse_stamp(stamp_of(path), path.name)
    except UsageError:
        return None
