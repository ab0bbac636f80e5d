"""Finds and reads each case's runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from os.path import realpath
from pathlib import Path

from skillverdict import formats
from skillverdict.config.cases import Case
from skillverdict.config.skill_file import digest
from skillverdict.config.suite import Suite
from skillverdict.evidence import places
from skillverdict.evidence.by_text import is_model
from skillverdict.evidence.inputs import Inputs
from skillverdict.evidence.renamed import inherited_runs
from skillverdict.evidence.series import current
from skillverdict.evidence.trial import Missing, Trial, trial
from skillverdict.model.cause import EvidenceCause
from skillverdict.model.errors import UsageError
from skillverdict.model.result import Result
from skillverdict.model.run import Run
from skillverdict.model.scope import BOTH, CONDUCT
from skillverdict.model.trajectory import Trajectory
from skillverdict.pipeline.evaluation import Evaluation
from skillverdict.pipeline.trials import Recording, interpret, read_recording
from skillverdict.safety import limits
from skillverdict.safety.files import read_bytes
from skillverdict.safety.globs import Disk
from skillverdict.safety.text import safe_line

_Files = list[tuple[str, Recording | Missing]]


class TrialReader:
    """Reads each file once, and keeps it only while a later case still needs it."""

    def __init__(
        self, suite: Suite, given: Mapping[str, Sequence[Trajectory]], only: Sequence[Case] = ()
    ) -> None:
        """`given` holds runs that a program supplies for a case, in place of its files.

        With `only`, no other case will be asked for.
        """
        cases = only or suite.cases
        self.suite = suite
        self.given = given
        self.inputs = Inputs(suite)
        self._has_saved_runs = places.runs_folder(suite.path).is_dir()
        self._inherited = inherited_runs(suite) if self._has_saved_runs else {}
        patterns = dict.fromkeys(p for case in cases for p in case.trajectories)
        disk = Disk()
        self._files = {pattern: self._find(pattern, disk) for pattern in patterns}
        self._uses = Counter(path for case in cases for path in self._named_files(case))
        self._open: dict[Path, Recording | Missing] = {}

    def trials(self, case: Case) -> list[Trial]:
        return self.counting(case, self.kept(case))

    def kept(self, case: Case) -> list[Trial]:
        """Every run that lies where the case looks, superseded ones and controls too."""
        if case.name in self.given:
            runs = [interpret(self.suite, trajectory) for trajectory in self.given[case.name]]
            return list(self._picked(case, [("given", Recording("given", runs))]))
        relative = self.suite.checkout.relative
        named = self._picked(case, [(relative(p), self._take(p)) for p in self._named_files(case)])
        found = list(self._of_its_agent(case, named) if case.agent else named)
        # A calibrated number of trials was measured with like runs of no session counted apart.
        is_calibrated = not case.trials and self.suite.trials(case).total > 1
        if not (is_calibrated and not any(each.record.session for each in found)):
            found = _without_copies(found)
        return found + self._saved(case) if self._has_saved_runs else found

    def read(self, case: Case, path: Path) -> list[Trial]:
        source = self.suite.checkout.relative(path)
        return list(self._picked(case, [(source, read_recording(self.suite, path))]))

    def counting(self, case: Case, kept: Sequence[Trial]) -> list[Trial]:
        """Those of the kept runs that are evidence now, and one entry for each that is missing."""
        own = [each for each in kept if not each.is_control]
        if not any(each.record.series for each in own):
            return own if case.name in self.given else own + list(self._missing(case, own))
        replaced = {pair for each in own if each.stamp for pair in each.stamp.stands_for.items()}
        own = [left for each in own if (left := self._unless_replaced(case, each, replaced))]
        # Numbered files with a set number of trials have always been free to come and go.
        checked = current(case, own, counts_holes=not (case.trajectories and case.trials))
        return self._with_broken_bans(case, own, checked)

    def unreadable(self, kept: Sequence[Trial]) -> dict[str, str]:
        """The hash of each such file."""
        root = self.suite.checkout.root
        return self.inputs.files(root / each.record.source for each in kept if each.is_unreadable)

    def _unless_replaced(
        self, case: Case, old: Trial, replaced: set[tuple[str, str]]
    ) -> Trial | None:
        """`record` leaves a file alone that it did not write, but its runs stand in its place."""
        if old.record.series:
            return old
        if old.is_unreadable:
            return old if replaced.isdisjoint(self.unreadable([old]).items()) else None
        if not _shows_staleness(Evaluation(self.suite, case, old).results):
            return old
        return old.serving(CONDUCT) if self.breaks_a_ban(case, old) else None

    def _with_broken_bans(self, case: Case, own: list[Trial], checked: list[Trial]) -> list[Trial]:
        """Whatever became of its routing or its series, only new instructions undo one."""
        serves = {each.record.id: each.record.serves for each in checked}
        for each in own:
            record = each.record
            is_unchecked = record.series and "conduct" not in serves.get(record.id, ())
            if not is_unchecked or record.probe or not self.breaks_a_ban(case, each):
                continue
            if record.id in serves:
                checked = [t.serving(BOTH) if t.record.id == record.id else t for t in checked]
            else:
                checked.append(each.serving(CONDUCT)._replace(only_for_its_ban=True))
        return checked

    def breaks_a_ban(self, case: Case, each: Trial) -> bool:
        """Under the instructions as they are now."""
        if "conduct" in each.record.stale:
            return False
        evaluation = Evaluation(self.suite, case, each.serving(CONDUCT))
        return bool(evaluation.final_failures) and not _shows_staleness(evaluation.results)

    def _missing(self, case: Case, found: Sequence[Trial]) -> Iterator[Trial]:
        fix = "Record it, or correct `trajectories`: paths start at the config's folder."
        unmatched = [each for each in dict.fromkeys(case.trajectories) if not self._files[each]]
        for pattern in unmatched:
            missing = Missing(EvidenceCause.NO_RECORDING, f"no file matches {pattern}", fix)
            yield trial(case, pattern, missing)
        if not (found or unmatched):
            folder = self.suite.checkout.relative(places.case_folder(self.suite.path, case))
            fix = "Say under `record` how to run the agent, then run `skillverdict record`."
            missing = Missing(EvidenceCause.NO_RECORDING, "the case has not been recorded", fix)
            yield trial(case, folder, missing)

    def _saved(self, case: Case) -> list[Trial]:
        checkout, folder = self.suite.checkout, places.case_folder(self.suite.path, case)
        if case.why_not_recordable:
            return []
        if not checkout.allows(folder):
            raise UsageError(f"{checkout.relative(folder)} leads outside the workspace")
        paths = (*self._inherited.get(case.key, ()), *places.saved_runs(folder))
        found = [each for path in paths for each in self.read(case, path)]
        for note in places.failure_notes(folder)[:1]:
            why = safe_line(_reason_in(note), 300)
            reason = f"the last attempt to record it again failed: {why}"
            missing = Missing(EvidenceCause.RECORDING_FAILED, reason)
            found.append(trial(case, checkout.relative(note), missing))
        return found

    def _named_files(self, case: Case) -> list[Path]:
        found = [path for pattern in case.trajectories for path in self._files[pattern]]
        # One file under two spellings, or behind a link, is one trial.
        return found if len(found) < 2 else list({realpath(p): p for p in reversed(found)}.values())

    def _picked(self, case: Case, files: _Files) -> Iterator[Trial]:
        sessions = set()
        for source, recording in files:
            if isinstance(recording, Missing):
                yield trial(case, source, recording)
                continue
            for label, run in recording.pick(case.pick).items():
                sessions.add(run.trajectory.session)
                yield trial(case, label, run, recording.stamp, self.inputs)
        if case.pick and files:
            absent = [f"session {s}" for s in dict.fromkeys(case.pick.session) if s not in sessions]
            for label in absent or ([] if sessions else ["the picked run"]):
                fix = "See the runs with `skillverdict inspect`, and correct `pick`."
                reason = f"{label} is in none of the files"
                yield trial(case, label, Missing(EvidenceCause.NO_SUCH_RUN, reason, fix))

    def _of_its_agent(self, case: Case, trials: Iterator[Trial]) -> Iterator[Trial]:
        """Where several agents look at the same files, each run belongs to the one that made it."""
        rivals = self.suite.agents_sharing_files(case)
        for each in trials:
            if (
                len(rivals) < 2
                or isinstance(each.run, Missing)
                or (makers := self._makers(each, each.run, rivals)) == [case.agent]
            ):
                yield each
            elif not makers or case.agent in makers:
                reason = f"nothing shows which agent made {each.record.id}"
                fix = "Put `{agent}` in `trajectories`, and each agent's runs under its name."
                yield trial(case, each.record.id, Missing(EvidenceCause.NO_SUCH_RUN, reason, fix))

    def _makers(self, each: Trial, run: Run, names: Sequence[str]) -> list[str]:
        if each.stamp and each.stamp.agent and each.stamp.agent in names:
            return [each.stamp.agent]
        harness, usage = run.trajectory.harness, run.trajectory.usage
        agents = {name: self.suite.settings.agents[name] for name in names}
        fitting = [name for name, agent in agents.items() if agent.harness == harness]
        fitting = fitting or [name for name, agent in agents.items() if not agent.harness]
        if len(fitting) < 2 or not (usage and usage.model):
            return fitting
        return [name for name in fitting if is_model(agents[name].model or "", usage.model)]

    def _find(self, pattern: str, disk: Disk) -> list[Path]:
        checkout = self.suite.checkout
        matches = checkout.glob(pattern, disk)
        if not all(map(checkout.allows, matches)):
            raise UsageError(f"`{safe_line(pattern)}` leads outside the workspace")
        return formats.recordings(matches)

    def _take(self, path: Path) -> Recording | Missing:
        recording = self._open.pop(path, None) or read_recording(self.suite, path)
        self._uses[path] -= 1
        if self._uses[path] > 0:
            self._open[path] = recording
        return recording


def _reason_in(note: Path) -> str:
    from skillverdict.formats.folding import unfolded

    with suppress(UsageError, ValueError):
        return str(next(unfolded(read_bytes(note, limits.SKILL_BYTES)))[1])
    return f"see {note.name}"


def _shows_staleness(results: Sequence[Result]) -> bool:
    return any(r.cause in (EvidenceCause.STALE, EvidenceCause.UNKNOWN_VERSION) for r in results)


def _without_copies(trials: list[Trial]) -> list[Trial]:
    """A scripted agent may give `record` the same run twice, and a stamp vouches that it did.

    A stamp that is in no series could be a copy too, and is when it repeats a session.
    """
    if len(trials) < 2:
        return trials
    distinct: dict[str, Trial] = {}
    for each in sorted(trials, key=lambda each: (not each.stamp, each.record.id)):
        if isinstance(each.run, Missing):
            distinct[each.record.id] = each
            continue
        run = each.run.trajectory
        events = [event._replace(place="") for event in run.events]
        content = digest(repr((run.session, run.answer, run.scores, events)))
        is_vouched = each.record.series or (each.stamp and not run.session)
        distinct.setdefault(each.record.id if is_vouched and content in distinct else content, each)
    return list(distinct.values())
