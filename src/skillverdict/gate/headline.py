"""The verdict's cause, in one line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from skillverdict.model.cause import EvidenceCause
from skillverdict.model.report import AgentSummary, CaseSummary, Verdict
from skillverdict.model.result import STANDINGS, WHOLE_SUITE, Result
from skillverdict.safety.text import count, safe_line


def headline(
    verdict: Verdict,
    results: Sequence[Result],
    cases: Sequence[CaseSummary],
    agents: Sequence[AgentSummary],
) -> str:
    if verdict == "pass":
        return "; ".join(_passing(results, cases, agents))
    blocking = [result for result in results if result.standing == "blocks"]
    causes = [result for result in blocking if result.outcome == verdict]
    of_cases = [result for result in causes if result.case != WHOLE_SUITE]
    of_suite = [result for result in causes if result.case == WHOLE_SUITE]
    parts = []
    if of_cases:
        share = f"{len(_names(of_cases)):,} of {count(len({c.name for c in cases}), 'case')}"
        parts.append(_of_cases(share, _with((r.agent for r in of_cases), agents), of_cases))
    if of_suite:
        first = of_suite[0]
        more = f" (and {len(of_suite) - 1:,} more)" if len(of_suite) > 1 else ""
        parts.append(f"{safe_line(first.reason, 160)}{_with([first.agent], agents)}{more}")
    if unsure := len(_names(blocking) - _names(of_cases)):
        parts.append(f"{f'{unsure:,} more' if of_cases else count(unsure, 'case')} undecided")
    return "; ".join(parts)


def _of_cases(share: str, agent: str, causes: Sequence[Result]) -> str:
    commonest, _ = Counter(result.reason for result in causes).most_common(1)[0]
    if causes[0].outcome == "undecided":
        return f"{share} could not be decided{agent}: {safe_line(commonest, 160)}"
    if all(result.cause == EvidenceCause.STALE for result in causes):
        verb = "has" if len(_names(causes)) == 1 else "have"
        return f"{share} {verb} stale runs{agent}: {safe_line(commonest, 160)}"
    if len(_names(causes)) == 1:
        worst = max(causes, key=lambda result: result.breaks_a_prohibition)
        cause = f"{safe_line(worst.case, 60)}: {safe_line(worst.reason, 160)}"
    else:
        checks = Counter(check for check, _ in dict.fromkeys((r.check, r.case) for r in causes))
        cause = ", ".join(f"{n:,} on {check}" for check, n in checks.most_common())
    return f"{share} failed{agent} ({cause})"


def _passing(
    results: Sequence[Result], cases: Sequence[CaseSummary], agents: Sequence[AgentSummary]
) -> Iterator[str]:
    advisory = [agent.name for agent in agents if agent.advisory]
    gating = [case for case in cases if case.agent not in advisory]
    flaky = {(case.name, case.agent) for case in gating if case.flaky}
    spared = Counter(
        r.standing
        for r in results
        if r.outcome == "fail" and r.standing and r.agent not in advisory
        if not (r.standing == "tolerated" and (r.case, r.agent) in flaky)
    )
    total = len({case.name for case in gating or cases})
    if spared or not gating:
        yield f"nothing blocks in {count(total, 'case')}"
    else:
        passed = f"all {total:,} cases passed" if total > 1 else f"{count(total, 'case')} passed"
        yield passed + _with((case.agent for case in gating), agents)
    if spared:
        yield ", ".join(f"{count(n, 'failure')} {STANDINGS[why]}" for why, n in spared.items())
    if flaky:
        yield f"{len({name for name, _ in flaky}):,} flaky"
    for agent in advisory:
        outcomes = Counter(case.outcome for case in cases if case.agent == agent)
        words = {"failed": outcomes["fail"], "undecided": outcomes["undecided"]}
        if found := ", ".join(f"{number:,} {word}" for word, number in words.items() if number):
            yield f"{found} with {agent or 'the agent'} (advisory)"


def _names(results: Iterable[Result]) -> set[str]:
    return {result.case for result in results} - {WHOLE_SUITE}


def _with(names: Iterable[str | None], agents: Sequence[AgentSummary]) -> str:
    """Names the agents, unless it holds for all of them."""
    own = dict.fromkeys(names)
    return "" if None in own or len(own) >= len(agents) else f" with {', '.join(map(str, own))}"
