"""What the report says about how it was made."""

from collections import Counter
from collections.abc import Iterable, Iterator

from skillverdict.config.checkout import DEFAULT_CONFIG
from skillverdict.config.suite import Suite
from skillverdict.evidence.places import record_command
from skillverdict.model.grouping import grouped
from skillverdict.model.report import Report, Unchecked
from skillverdict.pipeline.fixes import for_a_judge, lone_failures
from skillverdict.pipeline.plan import Plan
from skillverdict.render.plain import listing
from skillverdict.safety.text import count, safe_line


def command(config: str, planned: Plan) -> Iterator[str]:
    options, review = planned.options, planned.review
    yield from ("skillverdict", "check")
    if config != DEFAULT_CONFIG:
        yield from ("--config", config)
    filters = {"--case": options.cases, "--skill": options.skills, "--agent": options.agents}
    for flag, values in filters.items():
        yield from (word for value in values for word in (flag, value))
    if not options.judges:
        yield "--no-judges"
    if planned.baseline and options.baseline:
        yield from ("--baseline", planned.suite.checkout.relative(options.baseline.resolve()))
    if review and not review.unreadable:
        yield from ("--base", review.ref)
        if review.policy_from_base:
            yield "--policy-from-base"


def about_scope(planned: Plan, report: Report) -> Iterator[str]:
    whole, suite, options = planned.whole, planned.suite, planned.options
    if not suite.settings.surfaces:
        why = "No judge is configured (`surfaces`)"
        if not suite.settings.judges:
            why = f"Judges are off ({'`judges: false`' if options.judges else '--no-judges'})"
        yield f"{why}: only deterministic checks ran."
    items = list(unchecked_items(suite))
    if waiting := _counted(item for item in items if item.listed):
        yield f"Not checked, for want of a judge: {waiting}."
    if unlisted := _counted(item for item in items if not item.listed):
        yield f"Not checked, for want of an entry under `steps`: {unlisted}."
    if len(suite.cases) < len(whole.cases):
        chosen, total = (len({case.name for case in each.cases}) for each in (suite, whole))
        yield f"A filter chose {chosen:,} of {count(total, 'case')}."
    for old, new in suite.base.renamed.items() if suite.base else ():
        yield safe_line(f"The skill {old} was renamed to {new}.")
    if options.shard:
        yield "This is shard {} of {}. Only the merged verdict counts.".format(*options.shard)
    if planned.baseline is None and suite.settings.block == "new":
        yield "There is no baseline, so every failure blocks."
    elif planned.baseline is None and options.baseline:
        yield "The baseline report was not found, so nothing is compared with it."
    yield from _repeated_sessions(report)
    yield from _single_failures(planned.suite, report)


def unchecked_items(suite: Suite) -> Iterator[Unchecked]:
    for name in suite.steps:
        for item in suite.unlisted_steps(name):
            start = suite.catalog.copies(name)[0].body_line
            yield Unchecked(safe_line(item.text), name, start + item.lines[0] - 1, listed=False)
    if any(surface.prompted for surface in suite.settings.surfaces.values()):
        return
    for skill, steps in suite.steps.items():
        for number, step in enumerate(steps):
            if not step.has_rule and step.kind != "advice":
                yield Unchecked(safe_line(step.step), skill, suite.step_lines(skill)[number])
    for case in {case.name: case for case in suite.cases}.values():
        yield from (Unchecked(safe_line(text), case=case.name) for text in case.assertions)


def unchecked(suite: Suite) -> str:
    return _counted(unchecked_items(suite))


def _counted(items: Iterable[Unchecked]) -> str:
    kinds = Counter("assertion" if item.case else "step" for item in items)
    return " and ".join(count(number, noun) for noun, number in kinds.items())


def _repeated_sessions(report: Report) -> Iterator[str]:
    """Some agents give every run the same id, so this can only be a remark."""
    seen = Counter((run.case, run.session) for run in report.runs if run.session and not run.series)
    if cases := {case: None for (case, _), times in seen.items() if times > 1}:
        yield f"These cases have trials with one session id, which may be copies: {listing(cases)}."


def _single_failures(suite: Suite, report: Report) -> Iterator[str]:
    for is_judged, own in grouped(lone_failures(suite, report), lambda r: bool(r.surface)).items():
        cases = dict.fromkeys(result.case for result in own)
        repeat = (
            for_a_judge(report.config, report.runs, own)
            if is_judged
            else record_command(report.config)
        )
        yield (
            f"One failed run may be noise. `{repeat}` repeats these cases "
            f"until that is known: {listing(cases)}."
        )
