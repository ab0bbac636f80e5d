"""What an agent wrote -> a run that is whole, readable and free of secrets."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from skillverdict import formats
from skillverdict.checks import routing
from skillverdict.checks.routing import RoutingCause
from skillverdict.config.cases import Case
from skillverdict.config.suite import Suite
from skillverdict.evidence.trial import trial
from skillverdict.model.errors import UsageError
from skillverdict.model.result import Result
from skillverdict.model.run import Run
from skillverdict.model.trajectory import UNFINISHED, GapKind, Trajectory
from skillverdict.pipeline.evaluation import Evaluation
from skillverdict.pipeline.trials import interpret
from skillverdict.record.launching.process import RunFailed
from skillverdict.record.output import AgentOutput
from skillverdict.record.runner import MadeRun
from skillverdict.record.store import write_output
from skillverdict.record.turns import joined
from skillverdict.record.workspaces.leavings import with_answers
from skillverdict.safety.masking import Masker

_WORKSPACE = "/workspace"
"""Stands for the path that a run had, so that its text is the same in every run."""


class Read(NamedTuple):
    output: AgentOutput
    """As the agent wrote it, but masked. For a conversation, the last turn's."""
    trajectory: Trajectory
    run: Run


class OutputReader:
    def __init__(self, suite: Suite, keeps_spans: bool) -> None:
        self.suite = suite
        self.keeps_spans = keeps_spans
        self._masker = Masker(_committed_text(suite))

    def read(self, case: Case, made: MadeRun) -> tuple[MadeRun, Read]:
        """Raises RunFailed or UnreadableRecording.

        A run that went wrong is evidence if it had already done what no other run can make good.
        """
        if not made.fault:
            try:
                return made, self._masked_run(case, made)
            except RunFailed as error:
                made = made._replace(fault=str(error))
        # The turn that went wrong may have written nothing that can be read.
        for outputs in filter(None, (made.outputs, made.outputs[:-1])):
            with suppress(RunFailed, UsageError):
                read = self._masked_run(case, made._replace(outputs=outputs))
                if self._final_failures(case, read.run):
                    return made, read
        raise RunFailed(made.fault)

    def _masked_run(self, case: Case, made: MadeRun) -> Read:
        as_written = self._read(made.outputs, made.is_cut_short)
        masked = [self._masked(output, made.workspace) for output in made.outputs]
        left = made.left and with_answers(made.left, case, as_written.run)
        as_written = as_written._replace(run=as_written.run._replace(left=left))
        if masked == made.outputs:
            return as_written
        read = self._read(masked, made.is_cut_short)
        read = read._replace(run=read.run._replace(left=left))
        if changed := self.outcomes(case, as_written.run) ^ self.outcomes(case, read.run):
            check = min(changed)[0]
            raise RunFailed(f"masking a secret in it would change the result of `{check}`")
        return read

    def is_decided(self, case: Case, output: AgentOutput) -> bool:
        """Whether nothing that the agent might yet do could change the case's routing."""
        try:
            run = interpret(self.suite, _so_far(self._trajectory(output)))
        except (UsageError, RunFailed):
            return False
        results = [each for each in self._results(case, run) if each.check == routing.NAME]
        # The answer to a request for a skill may still be on its way.
        if any(r.outcome == "fail" and r.cause != RoutingCause.NO_OUTCOME for r in results):
            return True
        if self.suite.may_judge_abstention(case) and not run.loaded():
            return False
        return bool(results) and all(each.outcome == "pass" for each in results)

    def outcomes(self, case: Case, run: Run) -> set[tuple[str, str, str]]:
        return {(r.check, r.item or r.skill or "", r.outcome) for r in self._results(case, run)}

    def breaks_a_ban(self, case: Case, run: Run) -> bool:
        return any(each.check != routing.NAME for each in self._final_failures(case, run))

    def _final_failures(self, case: Case, run: Run) -> list[Result]:
        return Evaluation(self.suite, case, trial(case, "", run)).final_failures

    def _results(self, case: Case, run: Run) -> list[Result]:
        results = Evaluation(self.suite, case, trial(case, "", run)).results
        return [result for result in results if not result.surface]

    def _masked(self, output: AgentOutput, workspace: str | None) -> AgentOutput:
        def mask(text: str) -> str:
            return self._masker.recording(
                text.replace(workspace, _WORKSPACE) if workspace else text
            )

        side_files = {name: mask(text) for name, text in output.side_files.items()}
        return AgentOutput(mask(output.text), side_files)

    def _read(self, outputs: Sequence[AgentOutput], stopped: bool) -> Read:
        turns = list(map(self._trajectory, outputs))
        trajectory = _so_far(joined(turns)) if stopped else joined(turns)
        run = interpret(self.suite, trajectory)
        for each in () if stopped else (*turns[:-1], run.trajectory):
            if each.gaps and (each.answer is None or each.has_gap(GapKind.CUT_OFF)):
                raise RunFailed(f"its output is unfinished: {each.gaps[0]}")
        return Read(outputs[-1], trajectory, run)

    def _trajectory(self, output: AgentOutput) -> Trajectory:
        with TemporaryDirectory(prefix="skillverdict-") as folder:
            path = Path(folder, "run.jsonl")
            write_output(path, output)
            trajectories = formats.read(path, "the output", keep_spans=self.keeps_spans)
        if len(trajectories) > 1:
            raise RunFailed(f"its output holds {len(trajectories)} runs, and a trial is one")
        return trajectories[0]


def _so_far(trajectory: Trajectory) -> Trajectory:
    """A run under way is unfinished even where it pauses at a message, and may end mid-line."""
    lost = (g for g in trajectory.gaps if g.kind not in (GapKind.CUT_OFF, GapKind.UNFINISHED))
    return trajectory._replace(gaps=(UNFINISHED, *lost), answer=None)


def _committed_text(suite: Suite) -> Iterator[str]:
    for skill in suite.catalog:
        yield from (skill.text, " ".join(skill.description.split()))
    yield from (prompt for case in suite.cases for prompt in case.prompts)
