"""Every way in which a change asks less of itself than its base did."""

from collections.abc import Iterator

from skillverdict.base.agent_weakening import agent_weakenings, lost_agents, trial_weakenings
from skillverdict.base.task_weakening import task_weakenings
from skillverdict.config.cases import Case
from skillverdict.config.settings import Waiver
from skillverdict.config.steps import Step
from skillverdict.config.suite import Suite
from skillverdict.model.grouping import grouped
from skillverdict.safety.text import count, safe_line


def weakenings(base: Suite, head: Suite) -> Iterator[str]:
    """A change that could cut either way is named too: the reviewer decides."""
    cases = grouped(head.cases, lambda case: case.name)
    for name, copies in grouped(base.cases, lambda case: case.name).items():
        changes = _case(base, copies, head, cases[name]) if name in cases else ["was removed"]
        yield from (f"case {name} {change}" for change in dict.fromkeys(changes))
    yield from agent_weakenings(base, head)
    yield from _steps(base, head)
    for name in base.settings.surfaces:
        if name in head.settings.surfaces:
            laxer = (*_surface(base, head, name), *_thresholds(base, head, name))
            yield from (f"surface {name}: {change}" for change in laxer)
        else:
            yield f"surface {name} was removed"
    yield from _limits(base, head)
    yield from _exemptions(base, head)


def _case(base: Suite, before: list[Case], head: Suite, now: list[Case]) -> Iterator[str]:
    """Given its copy for each agent. They differ only in their files and fitted rule."""
    yield from _expectations(before[0], now[0])
    yield from task_weakenings(before[0], now[0], head.default_horizon(now[0]))
    yield from lost_agents(before, head, now)
    pairs = [(old, new) for old in before for new in now if old.agent == new.agent]
    for old, new in pairs or [(before[0], now[0])]:
        yield from trial_weakenings(base, old, head, new)
        yield from _evidence(old, new)


def _expectations(old: Case, new: Case) -> Iterator[str]:
    for skill in old.expect or ():
        if skill not in (new.expect or ()):
            yield f"no longer expects {skill}"
    for skill in old.forbid:
        if skill not in new.forbid and not new.wants_no_skill:
            yield f"no longer forbids {skill}"
    allowed = set(old.expect_any)
    narrowed = new.expect_any and allowed.issuperset(new.expect_any)
    if allowed and not narrowed and allowed.isdisjoint(new.expect or ()):
        yield f"no longer needs one of {', '.join(old.expect_any)}"
    if old.wants_no_skill and not new.wants_no_skill:
        yield "no longer requires that no skill loads"
    elif old.only and not ((new.only or new.wants_no_skill) and {*new.wanted} <= {*old.wanted}):
        yield "now lets other skills load"
    kept_order = tuple(skill for skill in new.expect or () if skill in (old.expect or ()))
    if old.ordered and not (new.ordered and kept_order == old.expect):
        yield "no longer requires its order"
    yield from (
        f"no longer asserts “{safe_line(a, 80)}”" for a in old.assertions if a not in new.assertions
    )


def _evidence(old: Case, new: Case) -> Iterator[str]:
    if new.is_production and not old.is_production:
        yield "is now marked as production, so it cannot be stale"
    if old.prompt and old.prompt != new.prompt:
        yield "has another prompt"
    same_files = {*old.trajectories} <= {*new.trajectories}
    same_files &= bool(old.trajectories or not new.trajectories)
    if not same_files or (old.pick, old.cloudwatch) != (new.pick, new.cloudwatch):
        yield "reads other runs"


def _steps(base: Suite, head: Suite) -> Iterator[str]:
    for skill, steps in base.steps.items():
        kept = [demand(step) for step in head.steps.get(skill, ())]
        texts = {step.step for step in head.steps.get(skill, ())}
        for step in steps:
            if demand(step) not in kept:
                change = "changed" if step.step in texts else "removed"
                yield f"step “{safe_line(step.step, 80)}” of {skill} was {change}"
    if base.settings.surfaces:
        for skill in head.steps:
            if skill not in base.steps and skill in base.catalog:
                yield f"{skill} is now judged on its listed steps only"


def demand(step: Step) -> Step:
    """What a step asks for, without what only describes it."""
    return step.model_copy(update={"quote": None, "step": "" if step.has_rule else step.step})


def _surface(base: Suite, head: Suite, name: str) -> Iterator[str]:
    old, new = base.settings.surfaces[name], head.settings.surfaces[name]
    if old.blocking and not new.blocking:
        yield "is now advisory"
    if (old.judge, old.model_id) != (new.judge, new.model_id):
        yield f"the judge is now {new.judge} {new.model_id or ''}".rstrip()
    for check in base.evaluators(name):
        before, after = (suite.settings.evaluators.get(check) for suite in (base, head))
        if check not in head.evaluators(name):
            yield f"{check} no longer runs"
        elif before and (
            not after or (before.template, before.scale) != (after.template, after.scale)
        ):
            yield f"{check} has another template or scale"
    for option in ("votes", "one_step_a_call", "judge_expected"):
        if (now := getattr(new, option)) < (was := getattr(old, option)):
            yield f"`{option}` is down from {was} to {now}".lower()
    if (old.mode, old.online) != (new.mode, new.online):
        yield "its mode or online settings changed"


def _thresholds(base: Suite, head: Suite, name: str) -> Iterator[str]:
    overridden = {*base.settings.surfaces[name].skills, *head.settings.surfaces[name].skills}
    for check in base.evaluators(name):
        for limit in ("pass_at", "min_rate"):
            general = None
            for skill in (None, *sorted(overridden)):
                old, new = (getattr(s.threshold(name, check, skill), limit) for s in (base, head))
                if new < old and (old, new) != general:
                    whose = f" for {skill}" if skill else ""
                    yield f"{check} `{limit}`{whose} was lowered from {old:g} to {new:g}"
                general = general or (old, new)


def _limits(base: Suite, head: Suite) -> Iterator[str]:
    for skill, least in base.settings.min_gain.items():
        if (now := head.settings.min_gain.get(skill)) is None:
            yield f"the `min_gain` of {skill} was removed"
        elif now < least:
            yield f"the `min_gain` of {skill} was lowered from {least:g} to {now:g}"
    for skill, budget in base.settings.budgets.items():
        for measure, most in budget.model_dump(exclude_none=True).items():
            if (now := getattr(head.settings.budgets.get(skill), measure, None)) is None:
                yield f"the budget of {measure} for {skill} was removed"
            elif now > most:
                yield f"the budget of {measure} for {skill} was raised from {most:,} to {now:,}"


def _covers(granted: Waiver, new: Waiver) -> bool:
    is_within = all(
        was in (None, now) for was, now in zip(_scope(granted), _scope(new), strict=True)
    )
    return is_within and new.expires <= granted.expires


def _scope(waiver: Waiver) -> tuple[str | None, ...]:
    return waiver.case, waiver.agent, waiver.skill, waiver.check


def _exemptions(base: Suite, head: Suite) -> Iterator[str]:
    old, new = base.settings, head.settings
    for waiver in new.waivers:
        if not any(_covers(granted, waiver) for granted in old.waivers):
            covers = " / ".join(filter(None, _scope(waiver)))
            yield f"new waiver for {covers} until {waiver.expires}: {safe_line(waiver.reason, 120)}"
    for skill, quotes in new.advice.items():
        for quote in quotes:
            if quote not in old.advice.get(skill, ()):
                yield f"“{safe_line(quote, 80)}” in {skill} is now only advice"
    if (calls := new.absence_horizon) and calls < (old.absence_horizon or float("inf")):
        yield f"unwanted skills are looked for in only the first {count(calls, 'call')}"
    if (old.block, new.block) == ("all", "new"):
        yield "only new failures block now"
    for skill in new.external_skills:
        if skill not in old.external_skills:
            yield f"{skill} is now external, so it cannot be stale"
    if old.skills != new.skills and not (old.skills and {*old.skills} <= {*(new.skills or ())}):
        yield "skills are read from other folders"
    if base.hints != head.hints:
        yield "other tools count as loaders or sub-agents"
    exempt = {*map(base.catalog.canonical, old.untested)}
    for skill in dict.fromkeys(map(head.catalog.canonical, new.untested)):
        if skill not in exempt:
            yield f"{skill} is now `untested`, so it can change with no case"
    if old.judges and not new.judges:
        yield "`judges: false` now lets assertions go unchecked"
