"""Everything that decides a verdict, apart from the recordings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skillverdict.config.agents import AgentSettings
from skillverdict.config.base import Base
from skillverdict.config.calibration import CalibratedSurface, Calibration
from skillverdict.config.cases import Case
from skillverdict.config.catalog import offer_digests
from skillverdict.config.checkout import Checkout
from skillverdict.config.outline import Item
from skillverdict.config.settings import Settings
from skillverdict.config.skill_file import digest
from skillverdict.config.steps import Step
from skillverdict.config.surfaces import BUILT_IN_EVALUATORS, Limits
from skillverdict.config.unlisted import unlisted
from skillverdict.model.judge import PROMPT_VERSION
from skillverdict.model.obligation import Obligation
from skillverdict.model.report import Origin, Threshold
from skillverdict.model.result import Result
from skillverdict.model.run import ToolHints
from skillverdict.model.skill import Catalog


class Quorum(NamedTuple):
    required: int
    total: int
    one_pass_decides: bool = False
    """Whether a first run that passes needs no other."""

    @staticmethod
    def of_a_series(red_at: int, within: int) -> "Quorum":
        return Quorum(within - red_at + 1, within, one_pass_decides=True)

    @property
    def red_at(self) -> int:
        return self.total - self.required + 1

    @property
    def runs_if_all_pass(self) -> int:
        return 1 if self.one_pass_decides else self.required

    @property
    def in_words(self) -> str:
        failures = f"red at {self.red_at} failures in at most {self.total} runs"
        return failures if self.red_at > 1 else "red at the first failure"

    def of(self, found: int) -> int:
        """With more runs than were asked for, the same share of them must pass."""
        return _rounded_up(self.required * found, self.total)


SEQUENTIAL = Quorum(7, 10, one_pass_decides=True)
"""After a failure, red at 4 failures in at most 10 runs."""


@dataclass(frozen=True)
class Suite:
    path: Path
    checkout: Checkout
    settings: Settings
    catalog: Catalog
    cases: tuple[Case, ...]
    """Those of the config, then those of eval files; each once for each of its agents."""
    steps: Mapping[str, tuple[Step, ...]]
    """Each skill's checklist, from the config or from its committed file."""
    checklist_hashes: Mapping[str, str]
    """The version of the skill that each committed checklist was written for."""
    calibration: Calibration | None
    file_sharers: Mapping[tuple[str, tuple[str, ...]], list[str]] = field(default_factory=dict)
    unfiltered_cases: tuple[Case, ...] = ()
    """All that the checkout's config has, whichever of them are checked."""
    judges_of_choice: frozenset[str] = frozenset()
    """Which of `selection` and `abstention` can block, whether or not judges are asked now."""
    judges_expected: bool = False
    """Whether a blocking surface rates even the choices that a case names, asked now or not."""
    base: Base | None = None
    """Set when a change is measured against a base commit."""
    _unlisted: dict[str, list[Item]] = field(default_factory=dict, init=False)
    _step_lines: dict[str, list[int | None]] = field(default_factory=dict, init=False)

    @cached_property
    def hints(self) -> ToolHints:
        tools = self.settings.tools
        return ToolHints(tools.loaders, frozenset(tools.subagents)) if tools else ToolHints()

    @cached_property
    def offer_digests(self) -> dict[str, str]:
        return offer_digests(self.catalog)

    @cached_property
    def descriptions_digest(self) -> str:
        return digest(*map(" ".join, self.offer_digests.items()))

    def agent_of(self, case: Case) -> AgentSettings | None:
        return self.settings.agents[case.agent] if case.agent else self.settings.record

    def agents_sharing_files(self, case: Case) -> list[str]:
        """The agents whose copies of the case have the same `trajectories` as this one."""
        return self.file_sharers.get((case.name, case.trajectories), [])

    def step_lines(self, name: str) -> list[int | None]:
        """Where SKILL.md gives each step of the skill's checklist."""
        if name not in self._step_lines:
            skill = self.catalog.get(name)
            self._step_lines[name] = [step.line_in(skill) for step in self.steps[name]]
        return self._step_lines[name]

    def unlisted_steps(self, name: str) -> list[Item]:
        """What SKILL.md asks for, and the author's `steps` leave out."""
        if name not in self._unlisted:
            skill, steps = self.catalog.get(name), self.steps.get(name)
            self._unlisted[name] = unlisted(skill, steps) if skill and steps else []
        return self._unlisted[name]

    def has_rules(self, skill: str) -> bool:
        return any(step.has_rule for step in self.steps.get(skill, ()))

    def checklist_is_outdated(self, name: str) -> bool:
        skill = self.catalog.get(name)
        return skill is not None and self.checklist_hashes.get(name, skill.digest) != skill.digest

    def evaluators(self, surface: str) -> tuple[str, ...]:
        settings = self.settings.surfaces[surface]
        if settings.evaluators:
            return settings.evaluators
        built_in = BUILT_IN_EVALUATORS if settings.prompted else ("selection", "following")
        return (
            *built_in,
            *(() if settings.judge == "strands-report" else self.settings.evaluators),
        )

    def absence_horizon(self, case: Case) -> int | None:
        return case.horizon or self.default_horizon(case)

    def default_horizon(self, case: Case) -> int | None:
        """It is there to shorten probes, and so leaves out the cases that have none."""
        return self.settings.absence_horizon if case.is_recordable and not case.turns else None

    def tests_routing(self, case: Case) -> bool:
        return case.routes or bool(self.judges_of_choice)

    def may_judge_abstention(self, case: Case) -> bool:
        """Only a whole run shows that the agent loaded nothing."""
        return "abstention" in self.judges_of_choice and not case.names_the_choice(())

    def stops_early(self, case: Case) -> bool:
        """Whether a probe does. An absence is shown only by the whole run, or up to a horizon."""
        is_bounded = self.absence_horizon(case) or not case.asserts_an_absence
        return bool(
            is_bounded and case.routes and not (case.turns or self.may_judge_abstention(case))
        )

    def trials(self, case: Case) -> Quorum:
        """k of n: the case's own, else the calibrated pair, else all of its trials."""
        calibrated = self.calibration.trials if self.calibration else None
        if case.min_pass or not calibrated or case.is_production:
            return Quorum(case.min_pass or case.trials or 1, case.trials or 1)
        if case.trials and case.trials < calibrated.trials:
            return Quorum(case.trials, case.trials)
        trials = case.trials or calibrated.trials
        return Quorum(_rounded_up(calibrated.min_pass * trials, calibrated.trials), trials)

    def required_passes(self, case: Case, found: int) -> int:
        return self.trials(case).of(found)

    def series_rule(self, case: Case) -> Quorum:
        """When `record` has made enough runs of the case."""
        stored = self.calibration
        if case.trials or (stored and stored.has_trials_for_every_case):
            return self.trials(case)
        fitted = stored and next((each for each in stored.series if each.agent == case.agent), None)
        return Quorum.of_a_series(fitted.red_at, fitted.within) if fitted else SEQUENTIAL

    def calibrated_for_another(self, surface: str) -> CalibratedSurface | None:
        """The surface's calibration, if it was made for another judge or model."""
        stored, settings = self._calibrated(surface), self.settings.surfaces[surface]
        fits = not stored or (stored.judge, stored.model) == (settings.judge, settings.model_id)
        return None if fits else stored

    def threshold(self, surface: str, check: str, skill: str | None) -> Threshold:
        """Each limit comes from the first that sets it: skill, surface, calibration, default."""
        settings = self.settings.surfaces[surface]
        stored = None if self.calibrated_for_another(surface) else self._calibrated(surface)
        due = stored is not None and settings.prompted and stored.prompts != PROMPT_VERSION
        sources: list[tuple[Limits | None, Origin]] = [
            (settings.skills.get(skill or "", {}).get(check), "hand"),
            (settings.thresholds.get(check), "hand"),
            (stored.evaluators.get(check) if stored else None, "due" if due else "calibrated"),
            (self.settings.evaluators.get(check), "hand"),
        ]
        pass_at, origin = _first(sources, "pass_at", 0.75 if check == "following" else 1.0)
        min_rate, min_rate_origin = _first(sources, "min_rate", 1.0)
        return Threshold(pass_at, min_rate, origin, min_rate_origin)

    def pass_at(self, of: Obligation | Result) -> float:
        return self.threshold(of.surface or "", of.check, of.skill).pass_at

    def _calibrated(self, surface: str) -> CalibratedSurface | None:
        return self.calibration.surfaces.get(surface) if self.calibration else None


def _first(
    sources: list[tuple[Limits | None, Origin]], limit: str, default: float
) -> tuple[float, Origin]:
    given = ((getattr(limits, limit, None), origin) for limits, origin in sources)
    return next(((value, o) for value, o in given if value is not None), (default, "default"))


def _rounded_up(numerator: int, denominator: int) -> int:
    return (numerator + denominator - 1) // denominator
