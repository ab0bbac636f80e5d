"""Makes one run: an order goes in, and what the agent wrote and left comes out."""

import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from skillverdict.config.agents import AgentSettings
from skillverdict.config.cases import Case
from skillverdict.config.suite import Suite
from skillverdict.harnesses import PRESETS
from skillverdict.model.errors import UsageError
from skillverdict.model.leavings import Leavings
from skillverdict.model.run import Run
from skillverdict.record.launching.command import OwnCommand, stop_after
from skillverdict.record.launching.harness import Harness
from skillverdict.record.launching.home import require_private_sessions
from skillverdict.record.launching.offers import require_absence, require_presence
from skillverdict.record.launching.process import Launcher, RunFailed
from skillverdict.record.output import AgentOutput
from skillverdict.record.workspaces.workspace import Workspace, Workspaces


class Order(NamedTuple):
    case: Case
    without: str | None = None
    """For a control run: the skill that is switched off."""
    is_decided: Callable[[AgentOutput], bool] | None = None
    """For a probe: whether the run may be stopped, given what the agent has written so far."""


class MadeRun(NamedTuple):
    outputs: list[AgentOutput]
    """One for each turn that was run. It holds that turn, or the whole conversation so far."""
    seconds: float
    stopped: bool = False
    """Whether it was ended early because it was decided."""
    left: Leavings | None = None
    """None for a run that was stopped."""
    workspace: str | None = None
    """The path that it ran in, which the recording need not keep."""
    fault: str | None = None
    """Why the agent did not get to its end, if it crashed or timed out."""

    @property
    def is_cut_short(self) -> bool:
        return self.stopped or self.fault is not None


class Runner:
    """Runs one agent. `make` is thread-safe. Creating one raises UsageError if it cannot run."""

    def __init__(self, suite: Suite, settings: AgentSettings) -> None:
        self._suite = suite
        self._settings = settings
        self._preset = PRESETS[settings.harness] if settings.harness else None
        self._require_program()
        if self._preset:
            require_private_sessions(self._preset, settings.from_home)
        self._workspaces = Workspaces(suite, settings)
        self.notes = self._workspaces.notes
        """For the user: what the workspaces lack."""
        self._stop = threading.Event()
        self._listed: dict[str | None, set[str]] = {}
        """The skills that the harness says it finds, by the skill that is switched off."""

    def make(self, order: Order) -> MadeRun:
        """Raises RunFailed, UnreadableRecording, or Interrupted after `cancel`."""
        prompts = order.case.prompts
        if len(prompts) > 1:
            order = order._replace(is_decided=None)
        with self._workspaces.fresh(order.case, order.without) as workspace:
            launcher = Launcher(workspace.folder, self._settings.timeout, self._stop)
            agent = self._agent(order, workspace, launcher)
            workspace.prepare(launcher)
            start = time.monotonic()
            outputs, stopped, fault = [], False, None
            try:
                for number, text in enumerate(prompts, 1):
                    output, stopped = agent.say(text, number, order.is_decided)
                    outputs.append(output)
            except RunFailed as error:
                fault = str(error)
                with suppress(RunFailed, UsageError, OSError):
                    outputs.append(agent.written())
            seconds = time.monotonic() - start
            left = None if stopped or fault else workspace.leavings(launcher)
        return MadeRun(outputs, seconds, stopped, left, str(workspace.root), fault)

    def require_offer(self, order: Order, run: Run) -> None:
        """Raises RunFailed, with the cause and the fix, if the agent lacked the case's skills."""
        listed = self._listed.get(order.without, set())
        if order.without:
            require_absence(self._suite, order.without, run, listed)
        elif self._preset:
            require_presence(self._suite, self._preset, order.case, run, listed)

    def cancel(self) -> None:
        """Ends the runs under way."""
        self._stop.set()

    def _require_program(self) -> None:
        command = self._settings.command
        program = (self._preset.split(command)[0] if self._preset else command)[0]
        if not shutil.which(self._suite.checkout.folder / program if "/" in program else program):
            raise UsageError(
                f"`{program}` is not an installed program; install it, or set `record.command`"
            )

    def _agent(
        self, order: Order, workspace: Workspace, launcher: Launcher
    ) -> Harness | OwnCommand:
        if not self._preset:
            told = {
                "model": self._settings.model,
                "without": order.without,
                "stop_after": stop_after(order.case) if order.is_decided else None,
            }
            return OwnCommand(self._settings.command, launcher, workspace.scratch, told)
        harness = Harness(self._preset, self._settings, launcher, workspace)
        off = self._suite.catalog.copies(order.without) if order.without else []
        names = dict.fromkeys(filter(None, (order.without, *(s.path.parent.name for s in off))))
        external = self._suite.settings.external_skills
        harness.set_up(external, tuple(names), probing=order.is_decided is not None)
        if self._preset.listing and not self._listed.get(order.without):
            self._listed[order.without] = harness.listed_skills()
        return harness
