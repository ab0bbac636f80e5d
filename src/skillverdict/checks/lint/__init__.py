"""Lint: what is wrong with the skills themselves. It informs, and never changes a verdict."""

from collections.abc import Mapping, Sequence
from itertools import chain

from skillverdict.checks.lint import catalog as together
from skillverdict.checks.lint import frontmatter
from skillverdict.checks.lint.overlap import overlaps
from skillverdict.checks.lint.references import References
from skillverdict.checks.lint.rules import misspelt_rules
from skillverdict.config.cases import Case
from skillverdict.config.steps import Step
from skillverdict.config.workspace import Workspace
from skillverdict.model.report import LintFinding
from skillverdict.model.skill import Catalog
from skillverdict.safety.text import clip


def lint(
    catalog: Catalog,
    workspace: Workspace,
    cases: Sequence[Case] | None = None,
    steps: Mapping[str, Sequence[Step]] | None = None,
) -> tuple[LintFinding, ...]:
    """By file and line. Without `cases`, nothing is said about which skills they cover."""
    references = References(catalog, workspace)
    faults = chain(
        *(frontmatter.faults(skill, workspace) for skill in catalog),
        *map(references.faults, catalog),
        together.duplicates(catalog, workspace),
        overlaps(catalog),
        () if cases is None else together.uncovered(catalog, cases),
        misspelt_rules(catalog, steps or {}),
    )
    findings = (
        LintFinding(
            rule, severity, clip(skill.name), workspace.relative(skill.path), line, clip(text, 400)
        )
        for skill, line, severity, rule, text in faults
    )
    return tuple(sorted(findings, key=lambda finding: (finding.path, finding.line)))
