"""Routing: did the run load the skills that its case names, and no others?"""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

from skillverdict.checks.check import Check, Context, Owed
from skillverdict.checks.routing_rules import (
    ONLY,
    Expect,
    ExpectAny,
    Forbid,
    Ordered,
    routing_rules,
    turn_of,
)
from skillverdict.checks.turns import decide_in_turn, decide_within
from skillverdict.config.cases import Case
from skillverdict.config.suite import Suite
from skillverdict.model.cause import Cause, EvidenceCause
from skillverdict.model.obligation import Obligation
from skillverdict.model.report import RunRecord
from skillverdict.model.result import RECORD_WHOLE_RUN, Evidence, Result
from skillverdict.model.run import SkillLoad
from skillverdict.model.skill import Catalog
from skillverdict.safety.quotes import cite
from skillverdict.safety.text import safe_line

NAME = "routing"
_INVOKED_SKILL = r"(?:^\s*/|\$)(?:[\w-]+:)?([\w-]+)"
"""`/name` at the start of a prompt, or `$name` anywhere in it, with or without a plugin."""
_REWORD = "Add the words of this request to the skill's description."
_RAISE_BUDGET = "Let the harness list descriptions, or raise its budget for them, and record again."


class RoutingCause(Cause):
    NEVER_ASKED = "never-asked"
    LOADED_ANOTHER = "loaded-another"
    REFUSED = "refused"
    NO_OUTCOME = "no-outcome"
    UNWANTED_LOAD = "unwanted-load"
    WRONG_ORDER = "wrong-order"
    FORMAT_CANNOT_SHOW = "format-cannot-show"
    NOT_OFFERED = "not-offered"


MISSED_LOAD = frozenset(
    {
        RoutingCause.NEVER_ASKED,
        RoutingCause.LOADED_ANOTHER,
        RoutingCause.REFUSED,
        RoutingCause.NO_OUTCOME,
    }
)
"""The ways to fail a rule that some skill must load."""


class Routing(Check):
    scope = "routing"

    @staticmethod
    def owed(suite: Suite, case: Case, run: RunRecord) -> Owed:
        return routing_rules(case)

    @property
    def catalog(self) -> Catalog:
        return self.suite.catalog

    def decide(self, owed: Obligation) -> Result:
        def decide(part: Context) -> Result:
            return Routing(part)._decide(owed)

        if turn := turn_of(owed.rule):
            return decide_in_turn(self.context, owed, turn, decide)
        is_an_absence = isinstance(owed.rule, Forbid) or owed.rule == ONLY
        if calls := self.suite.absence_horizon(self.case) if is_an_absence else self.case.horizon:
            return decide_within(self.context, calls, decide)
        return self._decide(owed)

    def _decide(self, owed: Obligation) -> Result:
        match owed.rule:
            case Expect(skill):
                return self._one_loads(owed, [skill])
            case Forbid(skill):
                return self._not_attempted(owed, skill)
            case ExpectAny(skills):
                return self._one_loads(owed, skills)
            case Ordered(skills):
                return self._in_order(owed, skills)
            case _:
                return self._nothing_else(owed)

    def _one_loads(self, owed: Obligation, wanted: Sequence[str]) -> Result:
        for load in self.run.loaded():
            if load.skill in wanted:
                evidence = self._cite(load)
                reason = f"{load.skill} was loaded"
                return owed.about(load.skill).passed(reason, evidence=evidence, span=load.span)
        names = " or ".join(wanted)
        attempt = self._attempt_at(wanted)
        # A request that was never answered is a failure, unless the answer may have been lost.
        unanswered = attempt is not None and attempt.status == "unresolved"
        unknowable = self._unknowable(owed, f"no load of {names} is recorded", wanted)
        if unknowable and (not unanswered or self.run.trajectory.may_lack_earlier_events):
            return unknowable
        if attempt:
            return self._not_received(owed, attempt, names)
        if self._offers is not None and not any(name in self._offers for name in wanted):
            reason = f"{names} {'was' if len(wanted) == 1 else 'were'} not offered to the agent"
            return owed.undecided(RoutingCause.NOT_OFFERED, reason, fix=self._offer(wanted[0]))
        if others := [load for load in self.run.loaded() if load.skill not in self.case.wanted]:
            other = others[0].skill
            return owed.failed(
                RoutingCause.LOADED_ANOTHER,
                f"loaded {other} instead of {names}",
                fix=f"The descriptions of {wanted[0]} and {other} may overlap. Tell them apart.",
                line=self.catalog.description_line(wanted[0]),
                evidence=self._cite(others[0]),
                span=others[0].span,
            )
        by_name = all(map(self._is_listed_by_name, wanted))
        note = ", of which it was offered only the name" if by_name else self._blind_spot
        return owed.failed(
            RoutingCause.NEVER_ASKED,
            f"the agent never asked for {names}{note}",
            fix=_RAISE_BUDGET if by_name else _REWORD,
            line=self.catalog.description_line(wanted[0]),
        )

    def _attempt_at(self, wanted: Sequence[str]) -> SkillLoad | None:
        """The last unsuccessful request for a wanted skill, or for a misspelling of one."""
        for load in reversed(self.run.loads):
            misspelt = load.skill not in self.catalog and get_close_matches(
                load.skill[:200], wanted
            )
            if (load.status != "loaded" or load.abandoned) and (load.skill in wanted or misspelt):
                return load
        return None

    def _not_received(self, owed: Obligation, attempt: SkillLoad, names: str) -> Result:
        asked = attempt.skill
        detail = f": {safe_line(attempt.detail, 300)}" if attempt.detail else ""
        if attempt.status == "loaded":
            cause = RoutingCause.NEVER_ASKED
            reason = f"{asked} was loaded only on a branch of the conversation that was rewound"
            fix = "Record the case again, without rewinding it."
        elif attempt.status == "failed":
            cause, reason = (
                RoutingCause.REFUSED,
                f"the agent asked for {asked} and was refused{detail}",
            )
            fix = f"Check that the agent has {names} under that exact name and may load it."
        else:
            cause, reason = (
                RoutingCause.NO_OUTCOME,
                f"the agent asked for {asked}; no outcome is recorded{detail}",
            )
            fix = "Let the run finish, and check that nothing waits for an approval."
        return owed.failed(cause, reason, fix=fix, evidence=self._cite(attempt), span=attempt.span)

    def _not_attempted(self, owed: Obligation, skill: str) -> Result:
        if attempt := next((load for load in self.run.loads if load.skill == skill), None):
            return self._unwanted(owed, attempt, "which this case forbids")
        if unknowable := self._unknowable(owed, f"no attempt at {skill} is recorded", [skill]):
            return unknowable
        if vacuous := self._not_offered(owed, [skill]):
            return vacuous
        return owed.passed(f"{skill} was not attempted{self._blind_spot}")

    def _nothing_else(self, owed: Obligation) -> Result:
        wanted = self.case.wanted
        for load in self.run.loads:
            # Beside wanted skills, a refused name that is no skill at all is only a slip.
            counts = not wanted or load.status == "loaded" or load.skill in self.catalog
            if counts and load.skill not in wanted:
                allowed = f"only {', '.join(wanted)}" if wanted else "no skill"
                return self._unwanted(owed, load, f"where {allowed} may load")
        seen = "no other skill was loaded" if wanted else "no skill was loaded"
        others = [name for name in self.catalog.names if name not in wanted]
        return (
            self._unknowable(owed, f"{seen} in what is recorded", others)
            or (None if wanted else self._not_offered(owed, others))
            or owed.passed(seen + self._blind_spot)
        )

    def _not_offered(self, owed: Obligation, names: Sequence[str]) -> Result | None:
        """An undecided result where no description of these skills was put to the test."""
        offers = self._offers
        if self.run.trajectory.catalog_is_lost:
            reason = "the list of skills that the run was offered is missing from _texts"
            return owed.undecided(EvidenceCause.NOT_KEPT, reason, fix="Record the case again.")
        if offers is None or any(n in offers and not self._is_listed_by_name(n) for n in names):
            return None
        if listed := next((name for name in names if name in offers), None):
            reason = f"only the name of {listed} was offered, so its description was not tested"
            return owed.undecided(RoutingCause.NOT_OFFERED, reason, fix=_RAISE_BUDGET)
        # A skill that hides itself from the model is absent by design.
        due = (n for n in names if not (skill := self.catalog.get(n)) or skill.offered)
        if not (absent := next(due, None)):
            return None
        reason = f"{absent} was not offered to the agent, so avoiding it proves nothing"
        return owed.undecided(RoutingCause.NOT_OFFERED, reason, fix=self._offer(absent))

    @cached_property
    def _offers(self) -> dict[str, str | None] | None:
        offers = self.run.trajectory.catalog
        return None if offers is None else {offer.name: offer.description for offer in offers}

    def _is_listed_by_name(self, name: str) -> bool:
        skill = self.catalog.get(name)
        return (self._offers or {}).get(name) == "" and (not skill or bool(skill.description))

    def _offer(self, name: str) -> str:
        if (skill := self.catalog.get(name)) and not skill.offered:
            return f"Its frontmatter hides it from the model. Invoke it by name: /{name}."
        if not self._offers:
            return "Record the case again with skills, and the tool that loads them, turned on."
        return f"Record the case again with {name} installed."

    def _in_order(self, owed: Obligation, expected: Sequence[str]) -> Result:
        firsts = [loads[0] for skill in expected if (loads := self.run.loaded(skill))]
        if len(firsts) < len(expected):
            return owed.not_applicable("not every expected skill was loaded")
        if self.run.trajectory.may_lack_earlier_events:
            return self._gap(owed, "an earlier load could be missing")
        actual = sorted(firsts, key=self.run.loads.index)
        if actual == firsts:
            return owed.passed(f"loaded in order: {', '.join(expected)}")
        return owed.failed(
            RoutingCause.WRONG_ORDER,
            f"loaded {' then '.join(x.skill for x in actual)}; expected {' then '.join(expected)}",
            fix="Say in the descriptions which skill comes first.",
            evidence=self._cite(actual[0]),
        )

    def _unwanted(self, owed: Obligation, load: SkillLoad, why: str) -> Result:
        skill = load.skill
        return owed.about(skill).failed(
            RoutingCause.UNWANTED_LOAD,
            f"{'loaded' if load.status == 'loaded' else 'tried to load'} {skill}, {why}",
            fix=f"Narrow the description of {skill}, and say what it is not for.",
            line=self.catalog.description_line(load.skill),
            evidence=self._cite(load),
            span=load.span,
        )

    def _unknowable(self, owed: Obligation, seen: str, skills: Sequence[str]) -> Result | None:
        """An undecided result where the recording cannot prove that `skills` did not load."""
        trajectory = self.run.trajectory
        if better_format := trajectory.shows_invoked_skills_in:
            prompts = self.case.prompts or (trajectory.request or "",)
            for name in (n for prompt in prompts for n in re.findall(_INVOKED_SKILL, prompt)):
                if self.catalog.canonical(name) in skills:
                    return owed.undecided(
                        RoutingCause.FORMAT_CANNOT_SHOW,
                        f"the prompt invokes {name}, which this format leaves no trace of",
                        fix=f"Record {better_format} instead.",
                    )
        return self._gap(owed, seen) if trajectory.gaps else None

    @property
    def _blind_spot(self) -> str:
        trajectory = self.run.trajectory
        unseen = trajectory.shows_invoked_skills_in and not (
            self.case.prompts or trajectory.request
        )
        return " (this format hides a /skill prompt; give the case its `prompt`)" if unseen else ""

    def _gap(self, owed: Obligation, seen: str) -> Result:
        reason = f"{seen}, but {safe_line(self.run.trajectory.gaps[0], 300)}"
        return owed.undecided(EvidenceCause.GAP, reason, fix=RECORD_WHOLE_RUN)

    def _cite(self, load: SkillLoad) -> tuple[Evidence, ...]:
        return (cite(self.run.trajectory, load.events[0]),)


CHECK = Routing
