"""The skills table: one row for each skill and agent, one column for each check on each surface."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from skillverdict.checks import registry, vets_evidence
from skillverdict.model.cause import EvidenceCause
from skillverdict.model.checks import SUITE_CHECKS, check_order
from skillverdict.model.grouping import grouped
from skillverdict.model.report import Report, SkillSummary, Tally, Threshold
from skillverdict.model.result import Outcome, overall
from skillverdict.model.scope import CONDUCT
from skillverdict.render.agents import Agents
from skillverdict.render.findings import check_name
from skillverdict.safety.text import count

Mark = Literal["pass", "fail", "undecided", "not_applicable", "spared"]
"""An outcome, or `spared` for trouble that does not block."""

NO_SKILL = "(no skill)"
WORST_FIRST: tuple[Mark, ...] = ("fail", "undecided", "spared", "not_applicable", "pass")
SYMBOLS: dict[Mark, str] = dict(zip(WORST_FIRST, "✗?!·✓", strict=True))
LABELS: dict[Mark, str] = {
    "fail": "failed",
    "undecided": "undecided",
    "spared": "not blocking",
    "not_applicable": "not applicable",
    "pass": "passed",
}
_SCOPES = {name: check.scope for name, check in registry().items() if not check.vets_evidence}
"""What a run must be fresh for, if it is to count for each check."""
_ORIGINS = {
    "default": "default",
    "hand": "set by hand",
    "calibrated": "calibrated",
    "due": "calibration due",
}
_OF_THE_SUITE: dict[str, dict[Outcome, str]] = {
    "coverage": {"undecided": "untested change"},
    "gain": {"pass": "enough", "fail": "too low", "undecided": "cannot tell"},
    "usage": {"pass": "within budget", "fail": "over budget", "undecided": "unknown"},
}
"""These checks are about no case, and so have words in place of counts."""
_OPEN_ROWS = 15
_UNTESTED = "untested"


class Cell(NamedTuple):
    text: str
    mark: Mark | None = None
    note: str = ""
    is_strong: bool = False


class Row(NamedTuple):
    skill: SkillSummary
    agent: str | None
    tallies: Sequence[Tally]
    name: Cell
    cells: list[Cell]


def threshold_text(threshold: Threshold) -> str:
    score, origin = f"≥ {threshold.pass_at:g}", _ORIGINS[threshold.origin]
    rate, rate_origin = f"in {threshold.min_rate * 100:.4g}%", _ORIGINS[threshold.min_rate_origin]
    if threshold.min_rate == 1 and threshold.min_rate_origin in (threshold.origin, "default"):
        return f"{score}, {origin}"
    if origin == rate_origin:
        return f"{score} {rate}, {origin}"
    return f"{score} ({origin}) {rate} ({rate_origin})"


class Table:
    def __init__(self, report: Report, *, joins_agents: bool = True) -> None:
        """With `joins_agents`, a skill's rows become one where they all read the same."""
        self._advisory = {surface.name for surface in report.surfaces if not surface.blocking}
        self._agents, self._joins_agents = Agents(report), joins_agents
        self._places = {agent.name: place for place, agent in enumerate(report.agents)}
        self._stale = _checked_on_stale_runs(report)
        self._shares = any(skill.load_share is not None for skill in report.skills)
        tallies = grouped((t for s in report.skills for t in s.tallies), _column)
        # A column's head gives the threshold that most skills have, and a cell any other.
        self._usual = {
            column: Counter(tally.threshold for tally in tallies[column]).most_common(1)[0][0]
            for column in sorted(tallies, key=lambda c: (c[0] in SUITE_CHECKS, check_order(*c)))
        }
        self.head = [Cell("Agent")] if self._agents.are_several else []
        self.head += [self._head(*column) for column in self._usual]
        if self._shares:
            self.head.append(Cell("Share of loads"))
        skills = sorted(report.skills, key=self._rank)
        notable = sum(not self._is_quiet(skill) for skill in skills)
        cut = len(skills) if len(skills) <= _OPEN_ROWS else min(notable, _OPEN_ROWS)
        self.shown, self.folded = skills[:cut], skills[cut:]

    @property
    def folded_title(self) -> str:
        marks = Counter(self._mark(skill.tallies) for skill in self.folded)
        labels = {**LABELS, "not_applicable": _UNTESTED}
        kinds = ", ".join(f"{number:,} {labels[mark]}" for mark, number in marks.items())
        routed = {skill for skill, _, check in self._stale if check == "routing"}
        if routed & {skill.name for skill in self.folded}:
            kinds += ", with routing on stale runs"
        return f"{count(len(self.folded), 'more skill' if self.shown else 'skill')}: {kinds}"

    def rows(self, skills: Iterable[SkillSummary]) -> Iterator[Row]:
        for skill in skills:
            rows = self._rows_of(skill)
            if not self._agents.are_several:
                yield from rows
            elif self._joins_agents and len(rows) == len(self._places) and not _differ(rows):
                every = Cell("both" if len(rows) == 2 else f"all {len(rows)}")
                yield rows[0]._replace(agent=None, cells=[every, *rows[0].cells])
            else:
                yield from (row._replace(cells=[self._agent(row), *row.cells]) for row in rows)

    def _rows_of(self, skill: SkillSummary) -> list[Row]:
        # What the suite as a whole shows of a skill, and no agent, holds for each of them.
        shared = [t for t in skill.tallies if t.agent is None and t.check in SUITE_CHECKS]
        own = grouped((t for t in skill.tallies if t not in shared), lambda tally: tally.agent)
        agents = sorted(own, key=lambda agent: self._places.get(agent, 0)) or [None]
        rows = (self._row(skill, agent, [*own[agent], *shared]) for agent in agents)
        return sorted(rows, key=lambda row: WORST_FIRST.index(self._mark(row.tallies)))

    def _row(self, skill: SkillSummary, agent: str | None, tallies: Sequence[Tally]) -> Row:
        own = {_column(tally): self._cell(tally) for tally in tallies}
        for check in _SCOPES:
            cell = own.get((check, None))
            if cell and cell.mark == "pass" and (skill.name, agent, check) in self._stale:
                own[check, None] = Cell(cell.text, "not_applicable", "stale")
        cells = [own.get(column, Cell("")) for column in self._usual]
        if self._shares:
            cells.append(_share(skill))
        mark = self._mark(tallies)
        note = _UNTESTED if skill.name and mark == "not_applicable" else ""
        return Row(skill, agent, tallies, Cell(skill.name or NO_SKILL, mark, note), cells)

    def _agent(self, row: Row) -> Cell:
        if all(t.agent is None and t.check in SUITE_CHECKS for t in row.tallies):
            return Cell("")
        note = "advisory" if row.agent in self._agents.advisory else ""
        return Cell(self._agents.name(row.agent), note=note)

    def _rank(self, skill: SkillSummary) -> tuple[int, bool, bool]:
        differs = self._agents.are_several and _differ(self._rows_of(skill))
        return WORST_FIRST.index(self._mark(skill.tallies)), not differs, self._is_quiet(skill)

    def _outcome(self, tally: Tally) -> Outcome:
        """As far as it bears on the verdict."""
        is_advisory = tally.surface in self._advisory or tally.agent in self._agents.advisory
        return "pass" if is_advisory else tally.outcome

    def _mark(self, tallies: Sequence[Tally]) -> Mark:
        if (outcome := overall(set(map(self._outcome, tallies)))) in ("fail", "undecided"):
            return outcome
        if any(map(_troubled, tallies)):
            return "spared"
        # A skill that another's case happened to load is fresh, and still untested.
        tested = any(t.passed for t in tallies if not vets_evidence(t.check) and _counts_cases(t))
        return "pass" if tested else "not_applicable"

    def _is_quiet(self, skill: SkillSummary) -> bool:
        return self._mark(skill.tallies) == "pass" and not any(map(_was, skill.tallies))

    def _head(self, check: str, surface: str | None) -> Cell:
        threshold = self._usual[check, surface]
        notes = [threshold_text(threshold)] if threshold else []
        if surface in self._advisory:
            notes.append("advisory")
        title = check_name(check, surface)
        return Cell(title[:1].upper() + title[1:], note=", ".join(notes))

    def _cell(self, tally: Tally) -> Cell:
        if not tally.counted:
            return Cell("n/a", note=_was(tally))
        notes = [f"{tally.undecided:,} undecided" if tally.undecided else "", _was(tally)]
        if tally.threshold and tally.threshold != self._usual[_column(tally)]:
            notes.append(threshold_text(tally.threshold))
        outcome = self._outcome(tally)
        mark: Mark = "spared" if outcome == "pass" and _troubled(tally) else outcome
        if not _counts_cases(tally):
            found: Outcome = "fail" if tally.failed else "undecided" if tally.undecided else "pass"
            return Cell(_OF_THE_SUITE[tally.check].get(found, LABELS[found]), mark)
        return Cell(f"{tally.passed:,}/{tally.counted:,}", mark, "; ".join(filter(None, notes)))


def _checked_on_stale_runs(report: Report) -> set[tuple[str | None, str | None, str]]:
    """By skill, agent and check. Freshness fails under one skill, but can void others' results."""
    stale = {
        (r.case, r.agent, r.run)
        for r in report.results
        if r.standing and r.cause == EvidenceCause.STALE
    }
    # A run names no scope where only its copy of the instructions shows the change.
    scopes = {
        key: r.stale or CONDUCT for r in report.runs if (key := (r.case, r.agent, r.id)) in stale
    }
    return {
        (r.skill, r.agent, r.check)
        for r in (report.results if scopes else ())
        if r.run and _SCOPES.get(r.check) in scopes.get((r.case, r.agent, r.run), ())
    }


def _column(tally: Tally) -> tuple[str, str | None]:
    return tally.check, tally.surface


def _counts_cases(tally: Tally) -> bool:
    return bool(tally.surface) or tally.check not in SUITE_CHECKS


def _troubled(tally: Tally) -> bool:
    return bool(tally.failed or tally.undecided)


def _differ(rows: Sequence[Row]) -> bool:
    return any(row.cells != rows[0].cells for row in rows)


def _was(tally: Tally) -> str:
    if tally.baseline is None or tally.baseline == (tally.passed, tally.counted):
        return ""
    passed, counted = tally.baseline
    return f"was {passed:,}/{counted:,}" if counted else "was n/a"


def _share(skill: SkillSummary) -> Cell:
    if skill.load_share is None:
        return Cell("")
    now, before = f"{skill.load_share:.0%}", skill.baseline_load_share
    return Cell(now, note="" if before is None or f"{before:.0%}" == now else f"was {before:.0%}")
