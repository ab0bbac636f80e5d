"""Narrows a suite to the cases, skills, shard and judges that were asked for."""

from dataclasses import replace
from fnmatch import fnmatchcase

from skillverdict.config.cases import Case
from skillverdict.config.problems import suggest
from skillverdict.config.suite import Suite
from skillverdict.model.errors import UsageError
from skillverdict.pipeline.options import Options


def narrowed(suite: Suite, options: Options) -> Suite:
    """Before sharding: the whole that the shards share."""
    cases = suite.cases
    if options.cases:
        names = [case.name for case in cases]
        for wanted in options.cases:
            if not any(_is_named(name, wanted) for name in names):
                raise UsageError(f"no case is named `{wanted}`{suggest(wanted, names)}")
        cases = tuple(c for c in cases if any(_is_named(c.name, each) for each in options.cases))
    if options.skills:
        skills = {suite.catalog.canonical(name) for name in options.skills}
        named = {skill for case in cases for skill in _skills_of(case)}
        if unknown := sorted(skills - named):
            raise UsageError(f"no case names the skill `{unknown[0]}`{suggest(unknown[0], named)}")
        cases = tuple(case for case in cases if not skills.isdisjoint(_skills_of(case)))
    settings = (
        suite.settings if options.judges else suite.settings.model_copy(update={"surfaces": {}})
    )
    return replace(suite, cases=cases, settings=settings)


def shard_of(suite: Suite, shard: tuple[int, int] | None) -> Suite:
    """Dealt out in turn, so that each shard gets its part of a slow skill's cases."""
    return replace(suite, cases=suite.cases[shard[0] - 1 :: shard[1]]) if shard else suite


def _is_named(name: str, wanted: str) -> bool:
    return name == wanted or fnmatchcase(name, wanted)


def _skills_of(case: Case) -> tuple[str, ...]:
    return (*case.wanted, *case.forbid)
