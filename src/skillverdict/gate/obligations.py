"""What must be checked. Both the pipeline and the verdict go by this list."""

from collections.abc import Iterator

from skillverdict.config.cases import Case
from skillverdict.config.suite import Suite
from skillverdict.model.obligation import Obligation
from skillverdict.model.report import RunRecord


def obligations(suite: Suite, case: Case, run: RunRecord) -> Iterator[Obligation]:
    """The config fixes most of them, whether or not the run could be read. Loads add their own."""
    skills = tuple(dict.fromkeys((*(case.expect or ()), *run.loaded)))
    yield Obligation(case.name, run.id, "recording")
    for item, skill in _routing(case):
        yield Obligation(case.name, run.id, "routing", skill, item=item)
    described = (*case.wanted, *case.forbid) if run.described else ()
    for name in dict.fromkeys((*run.loaded, *described)):
        yield Obligation(case.name, run.id, "freshness", name)
    if run.stamped or (run.described and case.wants_no_skill):
        yield Obligation(case.name, run.id, "freshness", item="setting")
    for name in skills:
        if suite.has_rules(name) or suite.checklist_is_outdated(name):
            yield Obligation(case.name, run.id, "steps", name)
    for surface in suite.settings.surfaces:
        for check in suite.evaluators(surface):
            for about, kind in _judged(suite, case, run, check, skills):
                yield Obligation(case.name, run.id, check, about, surface, kind)


def _routing(case: Case) -> Iterator[tuple[str, str | None]]:
    yield from ((f"expect {skill}", skill) for skill in case.expect or ())
    yield from ((f"forbid {skill}", skill) for skill in dict.fromkeys(case.forbid))
    if case.expect_any:
        yield "expect_any", case.expect_any[0]
    if case.ordered and case.expect:
        yield "ordered", case.expect[0]
    if case.only or case.wants_no_skill:
        yield "only", None


def _judged(
    suite: Suite, case: Case, run: RunRecord, check: str, skills: tuple[str, ...]
) -> list[tuple[str | None, str | None]]:
    """Each as its skill and item."""
    if check == "abstention":
        return [] if run.loaded or case.wanted else [(None, "no skill")]
    if check == "assertion":
        return [(next(iter(case.wanted), None), "assertions")] if case.assertions else []
    custom = suite.settings.evaluators.get(check)
    if custom and not custom.judges_loads:
        return [(None, "calls")]
    return [(skill, None) for skill in skills]
