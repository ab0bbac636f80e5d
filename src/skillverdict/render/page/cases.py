"""Each case with its runs, their results and, where something went wrong, their timelines."""

import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import quote

from skillverdict.model.grouping import grouped
from skillverdict.model.report import CaseSummary, Report, RunRecord, TimelineEvent
from skillverdict.model.result import STANDINGS, Evidence, Result, StepFinding, StepStatus
from skillverdict.render import wording
from skillverdict.render.findings import blocks, check_name, step_text, worst_runs_first
from skillverdict.render.page.markup import (
    Html,
    badge,
    each,
    html,
    join,
    optional,
    prose,
    source,
)
from skillverdict.render.table import LABELS, WORST_FIRST, Mark
from skillverdict.safety.text import count

MOST_CHARACTERS = 10_000_000
_OPEN_CASES = 3
DETAILED_CASES = 500
"""Further down, a case that passed is listed without its results."""
_FOLDED_STEPS = '<details><summary class="source">Steps</summary><ul>{}</ul></details>'
_STEP_MARKS: dict[StepStatus, Mark] = {
    "covered": "pass",
    "partial": "spared",
    "skipped": "fail",
    "broken": "fail",
    "not_on_path": "not_applicable",
    "undecided": "undecided",
}


class Cases:
    def __init__(self, report: Report) -> None:
        self.report = report
        self._paths = {skill.name: skill.path for skill in report.skills}
        self._runs = {(run.case, run.id): (n, run) for n, run in enumerate(report.runs)}
        self._results = grouped(report.results, lambda result: result.case)
        self._command = _unfiltered(report.reproduce)

    def rerun(self, flag: str, name: str) -> Html:
        return html('<code class="command">{} {} {}</code>', self._command, flag, shlex.quote(name))

    def section(self) -> Html:
        marked = grouped(self.report.cases, self._mark)
        marks = [mark for mark in WORST_FIRST if mark in marked]
        ordered = [(mark, case) for mark in marks for case in marked[mark]]
        option = '<option value="{}">{}</option>'
        skills = (skill.name for skill in self.report.skills if skill.name and skill.tallies)
        return html(
            '<section id="cases"><h2>Cases</h2><div id="filters" hidden>'
            '<select id="outcome" aria-label="Outcome"><option value="">Any outcome</option>{}'
            '</select><select id="skill" aria-label="Skill"><option value="">Any skill</option>{}'
            '</select><input id="text" type="search" aria-label="Text" placeholder="Any text">'
            '<output class="quiet"></output></div>{}</section>',
            join(html(option, m, f"{LABELS[m].capitalize()} ({len(marked[m]):,})") for m in marks),
            join(html(option, _token(name), name) for name in skills),
            join(self._as_many_as_fit(ordered)),
        )

    def _as_many_as_fit(self, ordered: Sequence[tuple[Mark, CaseSummary]]) -> Iterator[Html]:
        room = MOST_CHARACTERS
        for number, (mark, case) in enumerate(ordered):
            if room < 0:
                rest = count(len(ordered) - number, "more case")
                yield html("<p>Not shown or searched: {}. See report.json.</p>", rest)
                return
            shown = self._case(case, mark, number)
            yield shown
            room -= len(shown)

    def _mark(self, case: CaseSummary) -> Mark:
        spared = case.outcome == "pass" and any(r.standing for r in self._results[case.name])
        return "spared" if spared else case.outcome

    def _case(self, case: CaseSummary, mark: Mark, number: int) -> Html:
        results = self._results[case.name]
        skills = dict.fromkeys(result.skill for result in results if result.skill)
        gist = ", ".join(skills)
        if mark != "pass":
            results = list(worst_runs_first(results))
            gist = next((result.reason for result in results if _mark(result) == mark), gist)
        trials = wording.trials(case) if case.trials > 1 else ""
        if trials and case.flaky:
            trials = f"flaky: {trials}"
        detailed = results if mark != "pass" or number < DETAILED_CASES else []
        runs = grouped(detailed, lambda result: result.run).values()
        return html(
            '<details class="case" data-outcome="{}" data-skills="{}"{}><summary>{}<b>{}</b> '
            '<span class="quiet">{}</span></summary><div>{}{}<p>Rerun: {}</p></div></details>\n',
            mark,
            " ".join(map(_token, skills)),
            " open" if number < _OPEN_CASES and mark in ("fail", "undecided") else "",
            badge(mark),
            case.name,
            prose(gist),
            optional("<p>{}</p>", trials),
            join(map(self._run, runs)),
            self.rerun("--case", case.name),
        )

    def _run(self, results: list[Result]) -> Html:
        number, run = self._runs.get((results[0].case, results[0].run or ""), (0, None))
        anchor = f"run{number}-" if run and run.timeline else ""
        results.sort(key=lambda result: not result.standing)
        return html(
            '{}<ul class="results">{}</ul>{}',
            html("<h3>{}</h3>", run.id) if run else "",
            join(self._result(result, anchor) for result in results),
            _timeline(run, results, anchor) if run and anchor else "",
        )

    def _result(self, result: Result, anchor: str) -> Html:
        title = check_name(result.check, result.surface)
        title += f" · {result.skill}" if result.skill else ""
        if result.surface and result.score is not None:
            title += f" · score {result.score:g}"
        if not result.standing and not result.steps:
            return _brief(result.outcome, title, result.reason)
        if result.standing and not blocks(result):
            title += f" · {STANDINGS[result.standing]}"
        path = self._paths.get(result.skill)
        steps = join(self._step(step, path, anchor) for step in result.steps)
        return html(
            '<li>{}<b>{}:</b> {} <span class="source">{}</span>{}{}{}{}</li>',
            badge(_mark(result)),
            title,
            prose(result.reason),
            source(self.report.blob_url, path, result.line),
            _quotes(result.evidence, anchor),
            optional("<ul>{}</ul>" if result.standing else _FOLDED_STEPS, steps),
            optional("<pre>{}</pre>", join(map(_diff_line, (result.diff or "").splitlines()))),
            optional('<p class="fix"><b>Fix:</b> {}</p>', prose(result.fix or "")),
        )

    def _step(self, step: StepFinding, path: str | None, anchor: str) -> Html:
        return html(
            '<li>{}{} <span class="source">by {} {}</span>{}</li>',
            badge(_STEP_MARKS[step.status]),
            prose(step_text(step)),
            step.decided_by,
            source(self.report.blob_url, path if step.line else None, step.line),
            _quotes(step.evidence, anchor),
        )


def _mark(result: Result) -> Mark:
    return "spared" if result.standing and not blocks(result) else result.outcome


@lru_cache(1024)
def _brief(mark: Mark, title: str, reason: str) -> Html:
    return html("<li>{}<b>{}:</b> {}</li>", badge(mark), title, prose(reason))


@lru_cache(1024)
def _token(skill: str) -> str:
    return quote(skill, errors="replace")


def _quotes(evidence: Sequence[Evidence], anchor: str) -> Html:
    label = '<a href="#{0}{1}">{2}</a>' if anchor else "{2}"
    return join(
        html(
            '<p class="quote">{} <code>{}</code></p>',
            html(label, anchor, cited.event, wording.cited(cited)),
            cited.quote,
        )
        for cited in evidence
    )


def _diff_line(line: str) -> Html:
    return html('<span class="{}">{}\n</span>', {"+": "pass", "-": "fail"}.get(line[:1], ""), line)


def _timeline(run: RunRecord, results: Sequence[Result], anchor: str) -> Html:
    """Marks what the results that did not pass rest on."""
    troubled = [result for result in results if result.standing]
    citing: list[Result | StepFinding] = [*troubled, *(s for r in troubled for s in r.steps)]
    cited = grouped((e for each in citing for e in each.evidence), lambda e: e.event)
    return html(
        '{}<ol class="timeline">{}</ol>',
        each('<p class="fix">Gap: {}</p>', run.gaps),
        join(_events(run.timeline, cited, anchor)),
    )


def _events(
    events: Sequence[TimelineEvent], cited: dict[int, list[Evidence]], anchor: str
) -> Iterator[Html]:
    for before, event in zip((events[0], *events), events, strict=False):
        if (skipped := event.event - before.event - 1) > 0:
            yield html('<li class="quiet"><i></i>{} not shown</li>', count(skipped, "event"))
        quotes = [evidence.quote for evidence in cited.get(event.event, ())]
        output = f"{event.status}: {event.output or ''}" if event.status else ""
        yield html(
            '<li id="{0}{1}" class="{2}"><i>{1}</i><span><b>{3}</b> {4}</span>'
            "<div>{5}{6}</div></li>",
            anchor,
            event.event,
            "cited" if quotes else "",
            event.kind,
            ", ".join(filter(None, (event.place, event.agent))),
            html("<p>{}</p>", _marked(f"{event.tool or ''} {event.text}".lstrip(), quotes)),
            optional('<p class="quiet">{}</p>', _marked(output, quotes)),
        )


def _marked(text: str, quotes: Sequence[str]) -> Html:
    for cited in quotes:
        before, found, after = text.partition(cited.removesuffix("…") or "…")
        if found:
            return html("{}<mark>{}</mark>{}", before, found, after)
    return html("{}", text)


def _unfiltered(command: str) -> str:
    """Filters add up, so those that this run had must go."""
    try:
        words = shlex.split(command)
    except ValueError:
        return command
    pairs = zip(("", *words), words, strict=False)
    return shlex.join(
        word for last, word in pairs if {last, word}.isdisjoint(("--case", "--skill"))
    )
