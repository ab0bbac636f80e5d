"""An agent that is a harness with a preset, kept apart from the user's own set-up."""

import re
import signal
from contextlib import suppress

from skillverdict.config.agents import AgentSettings
from skillverdict.harnesses.launch import Preset, Situation
from skillverdict.record.launching.home import Home
from skillverdict.record.launching.last_words import reported_error
from skillverdict.record.launching.probe import Hooks, IsDecided, Probe
from skillverdict.record.launching.process import Launcher, RunFailed
from skillverdict.record.launching.sessions import Session
from skillverdict.record.launching.skills import link_skills, plugin_folders, with_plugins_apart
from skillverdict.record.output import AgentOutput, is_finished, text_of
from skillverdict.record.workspaces.workspace import Workspace


class Harness:
    def __init__(
        self, preset: Preset, settings: AgentSettings, launcher: Launcher, workspace: Workspace
    ) -> None:
        self._preset = preset
        self._settings = settings
        self._launcher = launcher
        self._workspace = workspace
        self._scratch = workspace.scratch.resolve()
        self._home = Home(self._scratch / "home", preset)
        self._stdout = self._scratch / "stdout"
        self._session = Session(preset, self._home.path, self._stdout, self._ask)
        self._program, self._arguments = preset.split(settings.command)
        self._hooks: Hooks | None = None

    def set_up(
        self, external_skills: tuple[str, ...], switched_off: tuple[str, ...], *, probing: bool
    ) -> None:
        preset, added = self._preset, self._arguments
        root, folder = self._workspace.root, self._workspace.folder
        plugins = [(folder / p).resolve() for _, p in plugin_folders(preset.plugin_option, added)]
        skills = {
            name: path
            for name, path in self._workspace.skills.items()
            if not any(path.resolve().parent == plugin / "skills" for plugin in plugins)
        }
        if probing and preset.hook:
            self._hooks = Hooks(self._scratch / "hooks", preset.hook)
        hook = self._hooks.command if self._hooks else None
        setup = preset.set_up(
            Situation(self._home.path, root, folder, added, skills, switched_off, hook)
        )
        link_skills(
            preset, {n: p for n, p in skills.items() if n not in setup.placed}, root, folder
        )
        wanted = [name for name in external_skills if name not in switched_off]
        self._home.furnish(setup, self._settings.from_home, wanted)
        model = self._settings.model
        added = added if setup.arguments is None else list(setup.arguments)
        self._arguments = [
            *preset.arguments,
            *(["--model", model] if model and not any("{model}" in w for w in added) else []),
            *with_plugins_apart(preset.plugin_option, added, folder, self._scratch / "plugins"),
        ]

    def listed_skills(self) -> set[str]:
        with suppress(RunFailed):  # The run says what is wrong.
            return set(re.findall(self._preset.listed, self._ask(*self._preset.listing)))
        return set()

    def say(self, prompt: str, turn: int, is_decided: IsDecided | None) -> tuple[AgentOutput, bool]:
        """The conversation so far, and whether the agent was stopped."""
        session = self._session
        resume = [word.format(id=session.id) for word in self._preset.resume] if turn > 1 else []
        model = self._settings.model or ""
        command = [w.replace("{model}", model) for w in (*self._program, *self._arguments, *resume)]
        probe = is_decided and Probe(
            is_decided, session.live_files, session.so_far, signal.SIGINT, self._hooks
        )
        try:
            watch = probe.watch if probe else None
            self._launcher.run(command, self._stdout, prompt, self._home.environment, watch)
        finally:
            self._home.keep_renewed_logins()
            if self._hooks:
                self._hooks.close()
        if not (probe and probe.prefix):
            self._require_no_error()
        return probe.outcome(session.output) if probe else (session.output(), False)

    def written(self) -> AgentOutput:
        """By a turn that went wrong."""
        return self._session.output()

    def _require_no_error(self) -> None:
        """pi exits with 0 when the model cannot be reached."""
        with self._stdout.open("rb") as stdout:
            error = reported_error(stdout)
        if not error:
            return
        with suppress(RunFailed):
            if is_finished(self._session.output().text):
                return
        raise RunFailed(f"the agent gave up: {error}")

    def _ask(self, *arguments: str) -> str:
        answer = self._scratch / "answer"
        self._launcher.run([*self._program, *arguments], answer, "", self._home.environment)
        return text_of(answer)
