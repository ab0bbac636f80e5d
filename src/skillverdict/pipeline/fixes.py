"""The command that mends missing or stale evidence, with its price."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from skillverdict.checks import faults_the_agent
from skillverdict.config.suite import Quorum, Suite
from skillverdict.evidence.places import record_command
from skillverdict.gate.obligations import scope_of
from skillverdict.gate.voting import is_final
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
    if not due:
        return report
    runs_of = grouped(report.runs, lambda run: (run.case, run.agent))
    for failure in lone_failures(suite, report):
        if (key := (failure.case, failure.agent)) in cases:
            due.setdefault(key, [])
    total = probes = 0
    needs_base, fixes = False, {}
    for key, own in due.items():
        rule, stops_early = suite.series_rule(cases[key]), suite.stops_early(cases[key])
        if all(r.cause == EvidenceCause.TOO_FEW_TRIALS for r in own) and (
            to_go := list(_passes_to_go(rule, runs_of[key], results_of[key]))
        ):
            total += sum(number for number, _ in to_go)
            probes += sum(number for number, are_probes in to_go if are_probes and stops_early)
            if not how and (
                judged := [r for r in results_of[key] if r.surface and r.outcome == "fail"]
            ):
                command = for_a_judge(report.config, runs_of[key], judged)
                fixes[key] = f"Record the rest of its series: `{command}`"
            continue
        total += rule.runs_if_all_pass
        by_id: dict[str | None, RunRecord] = {run.id: run for run in runs_of[key]}
        older = (by_id.get(result.run) for result in own)
        needs_base |= any(run and run.harness and not run.series for run in older)
        if needs_only_probes(own, by_id) and stops_early:
            probes += rule.runs_if_all_pass
    price = count(total, "run")
    if probes:
        price += ", stopped at the load" if probes == total else f", {probes:,} stopped at the load"
    base = ("--base", base_ref) if base_ref and needs_base else ()
    fix = f"Record what is due ({price}): `{record_command(report.config, *base)}`"
    if how:
        fix = f"Still to record: {price}. {how}"
    mended = {id(result): fixes.get(key, fix) for key, own in due.items() for result in own}
    results = (replace(r, fix=mended[id(r)]) if id(r) in mended else r for r in report.results)
    return replace(report, results=tuple(results))


def for_a_judge(config: str, runs: Iterable[RunRecord], failures: Iterable[Result]) -> str:
    """Whoever records may have no judge, or one that passed the run and so would not repeat it."""
    failed = {(result.case, result.agent, result.run) for result in failures}
    series = {run.series: None for run in runs if (run.case, run.agent, run.id) in failed}
    return record_command(config, *(word for id in series if id for word in ("--whole-series", id)))


def lone_failures(suite: Suite, report: Report) -> Iterator[Result]:
    """Those in a series of one run, which more runs could outvote."""
    sizes = Counter((run.case, run.agent, run.series) for run in report.runs if run.series)
    runs = (
        run for run in report.runs if run.series and sizes[run.case, run.agent, run.series] == 1
    )
    alone = {(run.case, run.agent, run.id) for run in runs}
    if not alone:
        return
    cases = {case.key: case for case in suite.cases}
    blocking = (r for r in report.results if r.standing == "blocks" and faults_the_agent(r))
    lone = (r for r in blocking if (r.case, r.agent, r.run) in alone)
    for (name, agent, _), failures in grouped(lone, lambda r: (r.case, r.agent, r.run)).items():
        rule = suite.series_rule(case := cases[name, agent])
        may_be_noise = rule.one_pass_decides and rule.red_at > 1
        if may_be_noise and not any(is_final(case, each) for each in failures):
            yield from failures


def _mendable(results: Sequence[Result]) -> list[Result]:
    """Of one case's results. A series that has lost a run is neither repaired nor continued."""
    if any(result.cause == EvidenceCause.RUN_TAKEN_OUT for result in results):
        return [r for r in results if is_due(r) and r.cause != EvidenceCause.TOO_FEW_TRIALS]
    return [r for r in results if is_due(r) or _is_a_damaged_run(r)]


def _is_a_damaged_run(result: Result) -> bool:
    return result.cause == EvidenceCause.UNREADABLE and (result.run or "").endswith(SAVED_SUFFIX)


def _passes_to_go(
    rule: Quorum, runs: Sequence[RunRecord], results: Sequence[Result]
) -> Iterator[tuple[int, bool]]:
    """For each open series, and whether it is one of probes."""
    failed = {result.run for result in results if result.outcome == "fail"}
    for own in grouped((run for run in runs if run.series), lambda run: run.series).values():
        passes = sum(run.id not in failed for run in own)
        if passes < (rule.required if passes < len(own) else rule.runs_if_all_pass):
            yield rule.required - passes, any(run.probe for run in own)


def is_due(result: Result) -> bool:
    return result.cause in RECORDABLE and result.outcome != "not_applicable"


def needs_only_probes(due: Sequence[Result], runs: Mapping[str | None, RunRecord]) -> bool:
    """Of one case's results that call for a new run."""
    return all(
        (run := runs.get(result.run))
        and run.series
        and "routing" in run.stale
        and _keeps_conduct(run)
        and not (result.cause == EvidenceCause.NOT_KEPT and scope_of(result.check) == "conduct")
        for result in due
    )


def _keeps_conduct(run: RunRecord) -> bool:
    return run.stale == ROUTING or "conduct" not in run.serves
