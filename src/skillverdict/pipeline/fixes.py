"""The command that mends missing or stale evidence, with its price."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillverdict.config.suite import Quorum, Suite
from skillverdict.evidence.places import record_command
from skillverdict.model.cause import RECORDABLE, EvidenceCause
from skillverdict.model.grouping import grouped
from skillverdict.model.report import Report, RunRecord
from skillverdict.model.result import Result
from skillverdict.model.scope import ROUTING
from skillverdict.model.trajectory import SAVED_SUFFIX
from skillverdict.safety.text import count


def awaiting_runs(results: Sequence[Result]) -> Iterator[Result]:
    """Where CI records, a stale run is not the author's fault, and nor is what it fails."""
    stale = {(r.case, r.agent, r.run): r for r in results if r.outcome == "fail" and is_due(r)}
    for result in results:
        if result.outcome == "fail" and (why := stale.get((result.case, result.agent, result.run))):
            reason = result.reason if is_due(result) else why.reason
            yield replace(result, outcome="undecided", score=None, cause=why.cause, reason=reason)
        else:
            yield result


def with_record_fixes(
    suite: Suite, report: Report, how: str | None, base_ref: str | None
) -> Report:
    """`record` needs the base only for runs whose stamp may not show what changed."""
    cases = {c.key: c for c in suite.cases if suite.agent_of(c) and not c.why_not_recordable}
    results_of = grouped(report.results, lambda result: (result.case, result.agent))
    due = {
        key: own for key in results_of.keys() & cases.keys() if (own := _mendable(results_of[key]))
    }
    runs_of = grouped(report.runs if due else (), lambda run: (run.case, run.agent))
    total = probes = 0
    needs_base = False
    for key, own in due.items():
        rule, by_id = suite.series_rule(cases[key]), {run.id: run for run in runs_of[key]}
        if all(r.cause == EvidenceCause.TOO_FEW_TRIALS for r in own) and (
            to_go := _passes_to_go(rule, runs_of[key], results_of[key])
        ):
            total += to_go
            continue
        number = rule.runs_if_all_pass
        total += number
        older = (by_id.get(result.run or "") for result in own)
        needs_base |= any(run and run.harness and not run.series for run in older)
        only_probes = needs_only_probes([by_id.get(result.run or "") for result in own])
        probes += number * (only_probes and suite.stops_early(cases[key]))
    if not total:
        return report
    price = count(total, "run")
    if probes:
        price += ", stopped at the load" if probes == total else f", {probes:,} stopped at the load"
    base = ("--base", base_ref) if base_ref and needs_base else ()
    fix = f"Record what is due ({price}): `{record_command(report.config, *base)}`"
    if how:
        fix = f"Still to record: {price}. {how}"
    mended = {id(result) for own in due.values() for result in own}
    results = (replace(r, fix=fix) if id(r) in mended else r for r in report.results)
    return replace(report, results=tuple(results))


def _mendable(results: Sequence[Result]) -> list[Result]:
    """Of one case's results. A series that has lost a run is neither repaired nor continued."""
    if any(result.cause == EvidenceCause.RUN_TAKEN_OUT for result in results):
        return [r for r in results if is_due(r) and r.cause != EvidenceCause.TOO_FEW_TRIALS]
    return [r for r in results if is_due(r) or _is_a_damaged_run(r)]


def _is_a_damaged_run(result: Result) -> bool:
    return result.cause == EvidenceCause.UNREADABLE and (result.run or "").endswith(SAVED_SUFFIX)


def _passes_to_go(rule: Quorum, runs: Sequence[RunRecord], results: Sequence[Result]) -> int:
    failed = {result.run for result in results if result.outcome == "fail"}
    series = grouped((run for run in runs if run.series), lambda run: run.series).values()
    passes = ((sum(run.id not in failed for run in own), len(own)) for own in series)
    return sum(
        max(0, rule.required - n) for n, made in passes if n < made or not rule.one_pass_decides
    )


def is_due(result: Result) -> bool:
    return result.cause in RECORDABLE and result.outcome != "not_applicable"


def needs_only_probes(runs: Sequence[RunRecord | None]) -> bool:
    """`runs` are those whose results call for a new one."""
    return all(
        run and run.series and "routing" in run.stale and _keeps_conduct(run) for run in runs
    )


def _keeps_conduct(run: RunRecord) -> bool:
    return run.stale == ROUTING or "conduct" not in run.serves
