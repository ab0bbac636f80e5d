"""The gate: plan, read, check, judge, decide."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from skillverdict.checks.lint import lint
from skillverdict.config.loader import DEFAULT_CONFIG
from skillverdict.config.skill_file import digest
from skillverdict.config.suite import Suite
from skillverdict.gate.verdict import decide
from skillverdict.model.report import BaseReview, Report, Shard
from skillverdict.model.skill import Skill
from skillverdict.pipeline.collect import Collected, collect
from skillverdict.pipeline.options import Options
from skillverdict.pipeline.scope import narrowed, shard_of
from skillverdict.pipeline.stored import read_report
from skillverdict.render.plain import listing
from skillverdict.safety.text import count


class Plan(NamedTuple):
    """Everything that is settled before a recording is read."""

    whole: Suite
    suite: Suite
    """`whole` without what the options leave out; not yet sharded."""
    options: Options
    baseline: Report | None
    review: BaseReview | None
    before: Mapping[str, Skill]

    @property
    def fingerprint(self) -> str:
        suite = self.suite
        skills = (f"{skill.name} {skill.digest}" for skill in suite.catalog)
        policy = (suite.settings, suite.cases, suite.steps, suite.calibration)
        return digest(repr(policy), suite.descriptions_digest, *skills)


def check(suite: Suite, options: Options) -> Report:
    planned = plan(suite, options)
    return conclude(
        planned, collect(shard_of(planned.suite, options.shard), options, planned.before)
    )


def plan(suite: Suite, options: Options) -> Plan:
    review = None
    before: Mapping[str, Skill] = {}
    if options.base:
        from skillverdict.pipeline.base import compare

        suite, review, before = compare(
            suite, options.base, options.base_required, options.policy_from_base
        )
    # The first run of a repository has no baseline yet. Then every failure blocks.
    baseline = (
        read_report(options.baseline) if options.baseline and options.baseline.exists() else None
    )
    return Plan(suite, narrowed(suite, options), options, baseline, review, before)


def conclude(planned: Plan, collected: Collected) -> Report:
    options, today = planned.options, datetime.now(UTC).date()
    suite = shard_of(planned.suite, options.shard)
    report = decide(suite, collected.runs, collected.results, today, planned.baseline)
    existing = {case.name for case in planned.whole.cases}
    unchecked = _unchecked(suite)
    return replace(
        report,
        headline=report.headline
        + f"; not checked: {unchecked}" * bool(unchecked and report.verdict == "pass"),
        # Skills whose cases were left out here are not untested.
        skills=tuple(s for s in report.skills if s.tallies or len(suite.cases) == len(existing)),
        reproduce=shlex.join(_command(report.config, planned)),
        notes=(*_notes(planned), *_repeated_sessions(report), *collected.notes),
        spend=collected.spend,
        changes=report.changes
        and tuple(c for c in report.changes if c.kind != "removed" or c.case not in existing),
        base=planned.review,
        lint=lint(suite.catalog, suite.workspace, planned.whole.cases, suite.steps),
        shard=Shard(*options.shard, planned.fingerprint, collected.notes)
        if options.shard
        else None,
    )


def _command(config: str, planned: Plan) -> Iterator[str]:
    options, review = planned.options, planned.review
    yield from ("skillverdict", "check")
    if config != DEFAULT_CONFIG:
        yield from ("--config", config)
    for flag, values in (("--case", options.cases), ("--skill", options.skills)):
        yield from (word for value in values for word in (flag, value))
    if not options.judges:
        yield "--no-judges"
    if planned.baseline and options.baseline:
        yield from ("--baseline", planned.suite.workspace.relative(options.baseline.resolve()))
    if review and not review.unreadable:
        yield from ("--base", review.ref, *["--policy-from-base"] * review.policy_from_base)


def _notes(planned: Plan) -> Iterator[str]:
    whole, suite, options = planned.whole, planned.suite, planned.options
    if not suite.settings.surfaces:
        why = (
            "No judge is configured (`surfaces`)"
            if options.judges
            else "Judges are off (--no-judges)"
        )
        yield f"{why}: only deterministic checks ran."
    if unchecked := _unchecked(suite):
        yield f"Not checked, for want of a judge: {unchecked}."
    if len(suite.cases) < len(whole.cases):
        yield f"A filter chose {len(suite.cases):,} of {count(len(whole.cases), 'case')}."
    if options.shard:
        yield "This is shard {} of {}. Only the merged verdict counts.".format(*options.shard)
    if planned.baseline is None and suite.settings.block == "new":
        yield "There is no baseline, so every failure blocks."
    elif planned.baseline is None and options.baseline:
        yield "The baseline report was not found, so nothing is compared with it."


def _unchecked(suite: Suite) -> str:
    if any(surface.prompted for surface in suite.settings.surfaces.values()):
        return ""
    unruled = sum(not step.has_rule for steps in suite.steps.values() for step in steps)
    assertions = sum(len(case.assertions) for case in suite.cases)
    return " and ".join(
        count(n, noun) for n, noun in ((unruled, "step"), (assertions, "assertion")) if n
    )


def _repeated_sessions(report: Report) -> Iterator[str]:
    """Some agents give every run the same id, so this can only be a remark."""
    seen = Counter((run.case, run.session) for run in report.runs if run.session)
    if cases := {case: None for (case, _), times in seen.items() if times > 1}:
        yield f"These cases have trials with one session id, which may be copies: {listing(cases)}."
