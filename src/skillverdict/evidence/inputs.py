"""What runs depend on in the checkout, as hashes. Each is worked out once."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from skillverdict.config.agents import AgentSettings
from skillverdict.config.cases import Case
from skillverdict.config.fixtures import outcome_files, setting_files
from skillverdict.config.skill_file import digest
from skillverdict.config.suite import Suite
from skillverdict.evidence.bundle import Bundle
from skillverdict.evidence.project_files import agent_code, project_files
from skillverdict.evidence.sketch import sketch
from skillverdict.model.skill import Skill
from skillverdict.safety.git import Ignored

PLACE = "its folder"
"""Among a skill's frontmatter keys, since it too decides whether the skill is offered."""
_ONLY_DESCRIBE = frozenset(
    [
        "name",
        "description",
        "when_to_use",
        "license",
        "metadata",
        "compatibility",
        "version",
        "author",
        "tags",
        "category",
        "argument-hint",
        "paths",
        "disable-model-invocation",
        "user-invocable",
    ]
) | {PLACE}
_MOST_NAMED_FILES = 20
_GONE = "none"


def changes_what_it_may_do(key: str) -> bool:
    """Any key that is not known to be mere description."""
    return key not in _ONLY_DESCRIBE


def short(*parts: str) -> str:
    return digest(*parts)[:8]


def case_inputs(case: Case, agent: AgentSettings | None) -> dict[str, str]:
    """The config's part of what a whole run depends on, by the words that a report uses."""
    values = {
        "the case's turns": [turn.prompt for turn in case.turns],
        "the case's `files`": [each.model_dump() for each in case.files],
        "the case's `setup`": case.setup,
        "the agent's `harness`": agent and agent.harness,
        "the agent's `model`": agent and agent.model,
        "the agent's `command`": agent and agent.command,
        "the agent's `from_home`": agent and agent.from_home,
    }
    return {name: short(json.dumps(value)) for name, value in values.items() if value}


def from_the_config(setting: Mapping[str, str]) -> dict[str, str]:
    """What `case_inputs` gave to a whole setting. The rest are files."""
    own = ("the case's ", "the agent's ")
    return {name: hashed for name, hashed in setting.items() if name.startswith(own)}


class Inputs:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.ignored = Ignored(suite.checkout.root)
        self._files: dict[Path, str] = {}
        self._bundles: dict[Path, Bundle] = {}
        self._listings: dict[str, str] = {}
        self._frontmatter: dict[str, dict[str, str]] = {}
        self._of_agents: dict[tuple[str | None, str], list[Path]] = {}
        self._of_cases: dict[str, list[Path]] = {}

    def freeze(self) -> None:
        """Reads it all now, so that an edit made while agents run leaves their runs stale."""
        paths = [path for skill in self.suite.catalog for path in self.bundle(skill).files.values()]
        for case in self.suite.cases:
            paths += (*self.case_files(case), *self.outcome_files(case))
            paths += self.agent_files(case, "")
        for path in paths:
            self.file(path)

    def file(self, path: Path) -> str:
        """Blind to the line ends that git may change at checkout."""
        if path not in self._files:
            readable = path.is_file() and self.suite.checkout.allows(path)
            self._files[path] = _file_digest(path) if readable else _GONE
        return self._files[path]

    def files(self, paths: Iterable[Path]) -> dict[str, str]:
        """Those that exist, by their path from the config's folder."""
        name = self.suite.checkout.from_config
        return {name(path): hashed for path in paths if (hashed := self.file(path)) != _GONE}

    def bundle(self, skill: Skill) -> Bundle:
        if skill.path not in self._bundles:
            base, checkout = self.suite.base, self.suite.checkout
            gone = base.files_under(skill.path.parent) if base else ()
            self._bundles[skill.path] = Bundle(skill, checkout.root, gone)
        return self._bundles[skill.path]

    def listing(self, name: str) -> str:
        if name not in self._listings:
            bundles = map(self.bundle, self.suite.catalog.copies(name))
            files = (pair for bundle in bundles for pair in bundle.files.items())
            self._listings[name] = short(*(file for file, path in files if path.exists()))
        return self._listings[name]

    def setting(self, case: Case, harness: str) -> dict[str, str]:
        """All that a whole run of this harness depends on, apart from its prompt."""
        fixtures = self.files(self.case_files(case))
        if len(fixtures) > _MOST_NAMED_FILES:
            fixtures = {"a file of the case's `files`": short(json.dumps(fixtures))}
        config = case_inputs(case, self.suite.agent_of(case))
        return config | fixtures | self.files(self.agent_files(case, harness))

    def case_files(self, case: Case) -> list[Path]:
        if not (case.files or case.setup):
            return []
        if case.name not in self._of_cases:
            keep = self.ignored.without_litter
            self._of_cases[case.name] = setting_files(case, self.suite.checkout, keep)
        return self._of_cases[case.name]

    def outcome_files(self, case: Case) -> list[Path]:
        return outcome_files(case, self.suite.checkout) if case.outcome else []

    def agent_files(self, case: Case, harness: str) -> list[Path]:
        key = case.agent, harness
        if key not in self._of_agents:
            agent, checkout = self.suite.agent_of(case), self.suite.checkout
            read = project_files(agent, harness, checkout, self.suite.base)
            read = [p for p in read if not (p.exists() and self.ignored.hides(p, self.suite.path))]
            code = agent_code(agent, checkout, self.ignored.without_litter) if agent else ()
            self._of_agents[key] = [*read, *code]
        return self._of_agents[key]

    def instructions(self, name: str) -> str | None:
        digests = sorted({skill.digest for skill in self.suite.catalog.copies(name)})
        return digest(*digests) if len(digests) > 1 else next(iter(digests), None)

    def frontmatter(self, name: str) -> Mapping[str, str]:
        if name not in self._frontmatter:
            self._frontmatter[name] = self.frontmatter_of(self.suite.catalog.copies(name))
        return self._frontmatter[name]

    def frontmatter_of(self, copies: Iterable[Skill]) -> dict[str, str]:
        values: dict[str, list[str]] = {}
        for skill in copies:
            for key, value in self._fields(skill):
                values.setdefault(key, []).append(" ".join(value.split()))
        return {key: short(*sorted(each)) for key, each in sorted(values.items())}

    def _fields(self, skill: Skill) -> Iterator[tuple[str, str]]:
        for key, value in skill.frontmatter.items():
            yield key, value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        yield PLACE, self.suite.checkout.from_config(skill.path.parent)
        # Harnesses read none of a frontmatter that is not valid, or not at the very top.
        if skill.yaml_error or not skill.text.startswith("---"):
            yield "its syntax", "faulty"

    @cached_property
    def offers(self) -> dict[str, str]:
        """For each skill that an agent may be offered, all that bears on its being chosen."""
        names = sorted({skill.name for skill in self.suite.catalog if may_be_offered(skill)})
        return {name: short(name, json.dumps(self.frontmatter(name))) for name in names}

    @cached_property
    def offers_digest(self) -> str:
        return digest(*self.offers.values())

    @cached_property
    def offers_sketch(self) -> str:
        return sketch(self.offers)


def may_be_offered(skill: Skill) -> bool:
    return skill.offered or bool(skill.frontmatter.get("paths"))


def _file_digest(path: Path) -> str:
    hashed = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            # A carriage return before a chunk's edge belongs to the line end after it.
            hashed.update((chunk + file.readline(1 << 20)).replace(b"\r\n", b"\n"))
    return hashed.hexdigest()[:8]
