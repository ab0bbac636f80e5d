"""An agent that is any program: the config's `command`, run once for each turn."""

import json
import os
import re
import signal
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from skillverdict.config.agents import PLACEHOLDER
from skillverdict.config.cases import Case
from skillverdict.record.launching.probe import IsDecided, Probe
from skillverdict.record.launching.process import Launcher, RunFailed
from skillverdict.record.output import AgentOutput, text_of

_SAVING_SECONDS = 0.05
"""For a command that writes its whole run at the end, which is not to be cut short."""


class OwnCommand:
    def __init__(
        self,
        command: Sequence[str],
        launcher: Launcher,
        scratch: Path,
        told: Mapping[str, str | None],
    ) -> None:
        self._command = command
        self._launcher = launcher
        self._scratch = scratch
        self._output = scratch / "stdout-1"
        (session := scratch / "session").mkdir()
        self._told = {**told, "session": str(session)}

    def say(self, prompt: str, turn: int, is_decided: IsDecided | None) -> tuple[AgentOutput, bool]:
        """What the agent wrote, and whether it was stopped."""
        stdout = self._scratch / f"stdout-{turn}"
        output = self._scratch / f"recording-{turn}.json" if self._takes("{output}") else stdout
        self._output, read = output, self.written
        told = self._told | {"turn": str(turn)}
        probe = is_decided and Probe(
            is_decided, lambda: [output], read, signal.SIGTERM, burst=_SAVING_SECONDS
        )
        self._launcher.run(
            list(self._filled(told | {"prompt": prompt, "output": str(output)})),
            stdout,
            "" if self._takes("{prompt}") else prompt,
            _environment(told),
            probe.watch if probe else None,
        )
        return probe.outcome(read) if probe else (read(), False)

    def written(self) -> AgentOutput:
        """In the latest turn."""
        if not self._output.exists():
            raise RunFailed("the agent wrote nothing to {output}")
        return AgentOutput(text_of(self._output), {})

    def _takes(self, placeholder: str) -> bool:
        return any(placeholder in word for word in self._command)

    def _filled(self, values: Mapping[str, str | None]) -> Iterator[str]:
        for position, word in enumerate(self._command):
            filled = re.sub(PLACEHOLDER, lambda match: values[match[1]] or "", word)
            # A leading space keeps a prompt from being taken for an option.
            like_option = word.startswith("{prompt}") and filled.startswith("-")
            yield f" {filled}" if like_option and "--" not in self._command[:position] else filled


def stop_after(case: Case) -> str | None:
    """As JSON, the sets of skills of which any one, once loaded, decides the case."""
    if case.forbidden or case.only or not case.wanted:
        return None
    choices = [[choice] for choice in case.expect_any] or [[]]
    return json.dumps([list(dict.fromkeys([*case.required, *one])) for one in choices])


def _environment(told: Mapping[str, str | None]) -> dict[str, str]:
    variables = {f"SKILLVERDICT_{name.upper()}": value for name, value in told.items()}
    return {name: value for name, value in (os.environ | variables).items() if value is not None}
