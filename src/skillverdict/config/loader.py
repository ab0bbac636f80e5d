"""Reads a config and the files that belong to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from skillverdict.config import checklists
from skillverdict.config.calibration import Calibration, calibration_path
from skillverdict.config.cases import Case
from skillverdict.config.catalog import find_skills
from skillverdict.config.checklists import ChecklistFile
from skillverdict.config.checkout import Checkout
from skillverdict.config.fields import Known
from skillverdict.config.problems import ConfigError, Model, Problem, read_yaml, suggest, validate
from skillverdict.config.settings import Settings
from skillverdict.config.suite import Suite
from skillverdict.config.task_faults import task_faults
from skillverdict.config.yaml_file import YamlDocument
from skillverdict.model.errors import UsageError
from skillverdict.model.grouping import grouped
from skillverdict.model.skill import Catalog


def load_suite(
    path: Path, checkout: Checkout | None = None, catalog: Catalog | None = None
) -> Suite:
    """Raises ConfigError with every mistake that can be found.

    With a `catalog`, skills are not searched for, and their names are taken on trust.
    """
    checkout = checkout or Checkout.around(path)
    if not path.exists():
        above = (folder / path.name for folder in checkout.folder.parents)
        found = next((p for p in above if p.is_relative_to(checkout.root) and p.exists()), None)
        advice = (
            f"did you mean --config {found}?" if found else "write one with `skillverdict init`"
        )
        raise UsageError(f"{path} does not exist; {advice}")
    return _Loader(path, checkout, _document(path, checkout)).suite(catalog)


def suite_from_text(text: str, path: Path) -> Suite:
    """For a config that a program holds, as if it were saved at `path`."""
    return _Loader(path, Checkout.around(path), YamlDocument(text)).suite(None)


def _document(path: Path, checkout: Checkout) -> YamlDocument:
    if not checkout.allows(path):
        raise UsageError(f"{path} leads outside the workspace")
    return read_yaml(path)


class _Loader:
    def __init__(self, path: Path, checkout: Checkout, document: YamlDocument) -> None:
        self.path = path
        self.checkout = checkout
        self.problems: list[Problem] = []
        self.document = document
        self.raw = self.document.data if isinstance(self.document.data, dict) else {}

    def suite(self, given: Catalog | None) -> Suite:
        catalog = given or self._catalog()
        known = self._known(catalog)
        known.trusts_skill_names = given is not None
        settings = calibration = None
        with self._collecting():
            settings = validate(Settings, self.document, self.path, known)
        with self._collecting():
            if (stored := calibration_path(self.path)).exists():
                calibration = self._file(Calibration, stored, known)
        committed = dict(self._checklists(catalog, known)) if catalog else {}
        cases = self._cases(settings, catalog, known) if settings and catalog else ()
        if self.problems or not settings or not catalog:
            raise ConfigError(self.problems)
        cases = tuple(_for_each_agent(cases, settings))
        shared = grouped((c for c in cases if c.agent), lambda c: (c.name, c.trajectories))
        suite = Suite(
            path=self.checkout.folder / self.path.name,
            checkout=self.checkout,
            settings=settings,
            catalog=catalog,
            cases=cases,
            unfiltered_cases=cases,
            steps={name: file.steps for name, file in committed.items()} | settings.steps,
            checklist_hashes={name: file.skill_hash for name, file in committed.items()},
            calibration=calibration,
            file_sharers={key: [c.agents[0] for c in own] for key, own in shared.items()},
        )
        blocking = {name: each for name, each in settings.surfaces.items() if each.blocking}
        asked = frozenset(check for name in blocking for check in suite.evaluators(name))
        suite = replace(
            suite,
            judges_of_choice=asked & {"selection", "abstention"},
            judges_expected=any(each.judge_expected for each in blocking.values()),
        )
        # With a given catalog, the files are another commit's and are not on disk.
        if not given and (problems := [*self._task_problems(suite)]):
            raise ConfigError(problems)
        return suite

    def _task_problems(self, suite: Suite) -> Iterator[Problem]:
        numbers = {case.name: number for number, case in enumerate(suite.settings.cases)}
        for case, key, fault in task_faults(suite):
            place = ("cases", numbers[case.name], key) if case.name in numbers else ("evals",)
            yield Problem(self.path, self.document.line(place), f"case `{case.name}`: {fault}")

    @contextmanager
    def _collecting(self, *location: str) -> Iterator[None]:
        try:
            yield
        except ConfigError as error:
            self.problems += error.problems
        except UsageError as error:
            self.problems.append(Problem(self.path, self.document.line(location), str(error)))

    def _file(self, model: type[Model], path: Path, known: Known) -> Model:
        return validate(model, _document(path, self.checkout), path, known)

    def _catalog(self) -> Catalog | None:
        with self._collecting("skills"):
            folders = [self._skills_folder(name) for name in _texts(self.raw.get("skills"))]
            catalog = find_skills(folders, self.checkout)
            if not catalog.names and not self.raw.get("external_skills"):
                where = "under `skills`" if folders else "in the usual places; set `skills`"
                raise UsageError(f"no SKILL.md was found {where}")
            return catalog
        return None

    def _skills_folder(self, name: str) -> Path:
        folder = self.checkout.folder / name.replace("\\", "/")
        if not self.checkout.allows(folder):
            raise UsageError(f"`{name}` leads outside the workspace")
        if not folder.exists():
            nearby = [path.name for path in self.checkout.folder.iterdir() if path.is_dir()]
            raise UsageError(f"the skills folder `{name}` does not exist{suggest(name, nearby)}")
        return folder

    def _known(self, catalog: Catalog | None) -> Known:
        """From the raw YAML, so that a mistake in one section does not hide those in others."""
        raw = self.raw
        names = [case.get("name") for case in _mappings(raw.get("cases"))]
        steps = [step for listed in _values(raw.get("steps")) for step in _mappings(listed)]
        evaluators = [*_texts(raw.get("evaluators"))]
        for surface in _mappings(_values(raw.get("surfaces"))):
            if surface.get("judge") in ("agentcore", "strands-report"):
                evaluators += _texts(surface.get("evaluators"))
        return Known(
            catalog=catalog,
            external_skills=_texts(raw.get("external_skills")),
            cases=None if "evals" in raw else dict.fromkeys(_texts(names)),
            evaluators=evaluators,
            agents=_texts(raw.get("agents")),
            checks_unrouted_runs=bool(raw.get("surfaces"))
            or any("call" in step or "never" in step for step in steps)
            or (self.checkout.folder / checklists.FOLDER).is_dir(),
        )

    def _checklists(self, catalog: Catalog, known: Known) -> Iterator[tuple[str, ChecklistFile]]:
        folder = self.path.parent
        skills = {checklists.checklist_path(folder, name): name for name in catalog.names}
        in_config = {catalog.canonical(name) for name in _texts(self.raw.get("steps"))}
        for path in sorted((folder / checklists.FOLDER).glob("*.y*ml")):
            with self._collecting("steps"):
                if path not in skills:
                    advice = suggest(path.name, [each.name for each in skills])
                    raise ConfigError([Problem(path, 1, f"no skill has this checklist{advice}")])
                if skills[path] in in_config:
                    raise UsageError(f"`{skills[path]}` has steps here and in {path}; keep one")
                yield skills[path], self._file(ChecklistFile, path, known)

    def _cases(self, settings: Settings, catalog: Catalog, known: Known) -> tuple[Case, ...]:
        cases = settings.cases
        with self._collecting("evals" if settings.evals else "cases"):
            if settings.evals:
                from skillverdict.config.eval_files import read_cases

                cases += read_cases(settings.evals, catalog, self.checkout, known)
            if not cases:
                raise UsageError("there are no cases, so nothing would be checked; add `cases`")
        return cases


def _for_each_agent(cases: tuple[Case, ...], settings: Settings) -> Iterator[Case]:
    """Production traces are none of our agents' runs, unless the case says whose they are."""
    for case in cases:
        names = case.agents or (() if case.is_production else settings.agents)
        yield from [case.for_agent(name) for name in dict.fromkeys(names)] or [case]


def _texts(value: Any) -> list[str]:
    items = value if isinstance(value, list | dict) else [value]
    return [item for item in items if isinstance(item, str)]


def _values(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else []


def _mappings(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
