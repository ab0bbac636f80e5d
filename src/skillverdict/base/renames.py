"""Finds what a change only renamed, and gives the base's policy the new names."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from skillverdict.config.agents import AgentSettings
from skillverdict.config.cases import Case
from skillverdict.config.steps import Step
from skillverdict.config.suite import Suite
from skillverdict.evidence.inputs import case_inputs
from skillverdict.model.skill import Catalog, Skill, is_telling

_Value = TypeVar("_Value")
_IN_WORDS = r"(?<![^\W_])({})(?![^\W_])"
_IN_PATHS = r"(?<=/)({0})(?![\w-])|(?<![\w-])({0})(?=/)"
"""Elsewhere in a rule or a test, the same word may be a tool's name."""
_FREE_TEXT = ("name", "prompt", "trajectories")


def renamed_skills(before: Iterable[Skill], now: Catalog) -> dict[str, str]:
    """Old name to new. A renamed skill keeps its file, or more than half of its lines."""
    old = {skill.name: skill for skill in before}
    gone = [(skill, _lines(skill)) for name, skill in old.items() if name not in now.names]
    added = [(skill, _lines(skill)) for skill in now if gone and skill.name not in old]
    pairs = [
        (a.path == b.path.resolve(), len(one & other) / len(one | other), a.name, b.name)
        for a, one in gone
        for b, other in added
    ]
    found: dict[str, str] = {}
    for is_same_file, shared, name, new_name in sorted(pairs, reverse=True):
        if (is_same_file or shared > 0.5) and name not in found and new_name not in found.values():
            found[name] = new_name
    return found


def _lines(skill: Skill) -> set[str]:
    text = f"{skill.description}\n{skill.body}".replace(skill.name, "")
    return {*filter(is_telling, map(str.strip, text.split("\n")))} or {skill.digest}


def under_new_names(base: Suite, head: Suite, skills: Mapping[str, str]) -> Suite:
    """Its cases keep their order."""
    names = _Names(base, head, skills)
    if not (skills or names.agents or names.of_same_prompts):
        return base
    old, keyed = base.settings, names.keyed
    agents = {names.agent(name): each for name, each in agents_of(base).items()}
    waivers = (
        {"skill": names.skill(w.skill), "agent": w.agent and names.agent(w.agent)}
        | {"case": w.case and names.case_name(w.case)}
        for w in old.waivers
    )
    settings = {
        "record": agents.pop(None, None),
        "agents": agents,
        "untested": names.skills(map(base.catalog.canonical, old.untested)),
        "advice": keyed(old.advice),
        "min_gain": keyed(old.min_gain),
        "budgets": keyed(old.budgets),
        "waivers": tuple(w.model_copy(update=u) for w, u in zip(old.waivers, waivers, strict=True)),
        "surfaces": {
            name: each.model_copy(update={"skills": keyed(each.skills)})
            for name, each in old.surfaces.items()
        },
    }
    if calibration := base.calibration:
        fitted = tuple(
            s.model_copy(update={"agent": names.agent(s.agent)}) for s in calibration.series
        )
        calibration = calibration.model_copy(update={"series": fitted})
    return replace(
        base,
        calibration=calibration,
        settings=old.model_copy(update=settings),
        catalog=Catalog(s._replace(name=skills.get(s.name, s.name)) for s in base.catalog),
        cases=tuple(map(names.case, base.cases)),
        steps={
            skill: tuple(names.step(step, head.steps.get(skill, ())) for step in steps)
            for skill, steps in keyed(base.steps).items()
        },
        checklist_hashes=keyed(base.checklist_hashes),
    )


def agents_of(suite: Suite) -> dict[str | None, AgentSettings]:
    """The one under `record` has no name."""
    settings = suite.settings
    return {None: settings.record} if settings.record else dict(settings.agents.items())


class _Names:
    def __init__(self, base: Suite, head: Suite, skills: Mapping[str, str]) -> None:
        self._skills = skills
        self._cases = {case.key: case for case in head.cases}
        self._case_names = {case.name for case in head.cases}
        both = sorted((*skills, *skills.values()), key=len, reverse=True)
        self._either = "|".join(map(re.escape, both)) or "(?!)"
        added = self._case_names - {case.name for case in base.cases}
        self._added = {self._unified(name, _IN_WORDS): name for name in sorted(added)}
        self.agents = _renamed_agents(base, head)
        by_prompts = {c.prompts: c.name for c in head.cases if c.prompts and c.name in added}
        gone = {c.name: c.prompts for c in base.cases if c.name not in self._case_names}
        self.of_same_prompts = {
            name: by_prompts.pop(prompts) for name, prompts in gone.items() if prompts in by_prompts
        }

    def agent(self, name: str | None) -> str | None:
        return self.agents.get(name, name)

    def skill(self, name: str | None) -> str | None:
        return name and self._skills.get(name, name)

    def skills(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(self._skills.get(name, name) for name in names)

    def keyed(self, values: Mapping[str, _Value]) -> dict[str, _Value]:
        return dict(zip(self.skills(values), values.values(), strict=True))

    def case_name(self, name: str) -> str:
        if name in self._case_names:
            return name
        with_its_skill = self._added.get(self._unified(name, _IN_WORDS))
        return with_its_skill or self.of_same_prompts.get(name, name)

    def case(self, case: Case) -> Case:
        agent = None if case.is_production and not case.agent else self.agent(case.agent)
        turns = tuple(
            turn.model_copy(
                update={
                    "expect": turn.expect and self.skills(turn.expect),
                    "forbid": self.skills(turn.forbid),
                    "follows": self.keyed(turn.follows),
                }
            )
            for turn in case.turns
        )
        fields = {
            "name": self.case_name(case.name),
            "agents": (agent,) if agent else (),
            "expect": case.expect and self.skills(case.expect),
            "expect_any": self.skills(case.expect_any),
            "forbid": self.skills(case.forbid),
            "turns": turns,
        }
        case = case.model_copy(update=fields)
        if not (now := self._cases.get(case.key)):
            return case
        return case.model_copy(update={k: v for k, v in now if self._alike(k, getattr(case, k), v)})

    def step(self, step: Step, now: Iterable[Step]) -> Step:
        for side in ("when", "unless"):
            if condition := getattr(step, side):
                cases = tuple(map(self.case_name, condition.cases))
                step = step.model_copy(update={side: condition.model_copy(update={"cases": cases})})
        return next((each for each in now if self._alike("step", step, each)), step)

    def _alike(self, key: str, old: Any, new: Any) -> bool:
        """Whether they differ only in which of its names a skill goes by."""
        where = _IN_WORDS if key in _FREE_TEXT else _IN_PATHS
        return old == new or self._unified(repr(old), where) == self._unified(repr(new), where)

    def _unified(self, text: str, where: str) -> str:
        return re.sub(where.format(self._either), lambda m: self._skills.get(m[0], m[0]), text)


def _renamed_agents(base: Suite, head: Suite) -> dict[str | None, str | None]:
    """Also `record` that became one of `agents`, and the reverse."""
    old, new, any_case = agents_of(base), agents_of(head), base.cases[0]
    added = {name: case_inputs(any_case, each) for name, each in new.items() if name not in old}
    found: dict[str | None, str | None] = {}
    for name in (name for name in old if name not in new):
        if same := [key for key, each in added.items() if each == case_inputs(any_case, old[name])]:
            found[name] = same[0]
            del added[same[0]]
    return found
