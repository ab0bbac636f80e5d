"""The case that a translator fills in."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from skillverdict.config.eval_files.sources import Sources
from skillverdict.config.eval_files.values import Fields
from skillverdict.config.settings import EvalFiles
from skillverdict.safety.text import safe_line

_CASE_FILES = r"(.*\.)?eval(\.\w+)?\.ya?ml|prompt\.md|graders"
ANY_ANSWER = {"answer": {"matches": r"\S"}}


@dataclass
class Checks:
    """What is asked of a whole run, or of one turn."""

    expect: list[str] = field(default_factory=list)
    forbid: list[str] = field(default_factory=list)
    outcome: list[Fields] = field(default_factory=list)
    assertions: list[str] = field(default_factory=list)

    def require(self, test: Fields, holds: bool = True) -> None:
        self.outcome.append(test if holds else {"not": test})

    def require_file(self, path: str, test: Fields | None = None, holds: bool = True) -> None:
        """Other tools start in an empty folder, so the project's own files do not count."""
        if re.search(r"\{.*,.*\}|[!@+*?]\(|^[!/~]|(^|/)\.\.(/|$)", path) or not path:
            raise ValueError(f"the path `{path}` is not supported")
        self.require({"file": path, "among": "task", **(test or {})}, holds)

    def written(self) -> Fields:
        fields = {"expect": self.expect, "forbid": self.forbid, "assertions": self.assertions}
        once = {key: list(dict.fromkeys(values)) for key, values in fields.items()}
        return {key: value for key, value in {**once, "outcome": self.outcome}.items() if value}


class Draft(Checks):
    def __init__(
        self, sources: Sources, path: Path, name: Sequence[str], line: Callable[[], int] = lambda: 1
    ) -> None:
        super().__init__()
        self.sources = sources
        self.path = path
        self.name = name
        self.line = line
        self.prompts: list[str] = []
        self.turns: dict[int, Checks] = {}
        self.files: list[Fields] = []
        self.setup: list[str] = []
        self.trials: int | None = None
        self.needs_a_majority = False
        self.settings: Fields = {}
        """Further keys of the case, as the config would give them."""
        self.unhonoured: list[str] = []
        self.faults: list[str] = []

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A mistake in the case itself is a config error."""
        try:
            yield
        except ValueError as error:
            self.faults.append(f"case `{self.name[-1]}`: {error}")

    @contextmanager
    def grader(self, name: object) -> Iterator[None]:
        """One that cannot be translated is named, and never dropped."""
        try:
            yield
        except ValueError as error:
            self.cannot_honour(f"{name} ({error})")

    def cannot_honour(self, what: str) -> None:
        self.unhonoured.append(safe_line(what, 160))

    def copy(self, source: Path, to: str) -> None:
        """The case's own file stays behind, since it holds the answers."""
        if source != self.path.parent:
            self.files.append({"source": self.sources.checkout.from_config(source), "to": to})
            return
        for entry in self.sources.entries(source):
            if not re.fullmatch(_CASE_FILES, entry.name) and entry != self.path:
                self.copy(entry, f"{to}/{entry.name}")

    def as_case(self, name: str, evals: EvalFiles) -> Fields:
        trials = evals.trials or self.trials
        turns = [
            {"prompt": prompt, **self.turns.get(number, Checks()).written()}
            for number, prompt in enumerate(self.prompts)
        ]
        return {
            "name": name,
            **({"turns": turns} if len(turns) > 1 else turns[0]),
            "files": self.files,
            "setup": self.setup,
            "trajectories": evals.trajectories.replace("{case}", name)
            if evals.trajectories
            else (),
            "unhonoured": list(dict.fromkeys(self.unhonoured)),
            "trials": trials,
            "min_pass": trials // 2 + 1 if trials and self.needs_a_majority else None,
            "is_a_trigger": self.needs_a_majority,
            **self.settings,
            **self.written(),
        }


class CaseNames:
    """Names that differ from one another, and that any file system takes as a folder's."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def new(self, *parts: str) -> str:
        base = name = "/".join(re.sub(r"[^\w-]+", "-", part)[:64] for part in parts)
        while name.casefold() in self._uses:
            self._uses[base.casefold()] += 1
            name = f"{base}-{self._uses[base.casefold()]}"
        self._uses[name.casefold()] = 1
        return name
