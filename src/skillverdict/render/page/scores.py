"""How each judge's scores are spread, beside the thresholds that they had to reach."""

from collections import Counter
from collections.abc import Iterator, Sequence

from skillverdict.model.grouping import grouped
from skillverdict.model.report import Report, Threshold
from skillverdict.model.result import Result
from skillverdict.render.findings import check_name
from skillverdict.render.page.markup import Html, html, join, optional
from skillverdict.render.plain import listing
from skillverdict.render.table import threshold_text

_BINS = 20
_BAR, _HEIGHT, _FLOOR = 14, 80, 100


def scores(report: Report) -> Html:
    tallies = grouped((t for s in report.skills for t in s.tallies), lambda t: (t.check, t.surface))
    judged = grouped((r for r in report.results if r.surface), lambda r: (r.check, r.surface))
    figures = (
        _figure(check_name(*key), own, [t.threshold for t in tallies[key] if t.threshold])
        for key, own in judged.items()
        if any(result.score is not None for result in own)
    )
    template = '<section id="scores"><h2>Scores</h2><div class="figures">{}</div></section>'
    return optional(template, join(figures))


def _figure(title: str, results: Sequence[Result], thresholds: Sequence[Threshold]) -> Html:
    outcomes = Counter(result.outcome for result in results)
    counts = f"{outcomes['pass']:,} passed, {outcomes['fail']:,} failed"
    if outcomes["undecided"]:
        counts += f", {outcomes['undecided']:,} undecided"
    lines = (
        html('<path class="threshold" d="M{} 4V104"/>', round(pass_at * _BINS * _BAR - 1, 1))
        for pass_at in sorted({threshold.pass_at for threshold in thresholds})
    )
    ticks = (
        html('<text x="{}" y="117">{}</text>', _middle(n), f"{n / _BINS:g}")
        for n in range(0, _BINS + 1, 5)
    )
    return html(
        '<figure><figcaption><b>{0}</b><br><span class="quiet">{1}</span></figcaption>'
        '<svg viewBox="-12 0 318 122" role="img" aria-label="{0}: {1}">'
        '<path class="axis" d="M-4 100.5H298"/>{2}</svg>{3}</figure>',
        title,
        counts,
        join((*_bars(results), *lines, *ticks)),
        optional(
            '<p class="quiet">Dashed line: {}</p>',
            listing(dict.fromkeys(map(threshold_text, thresholds))),
        ),
    )


def _bars(results: Sequence[Result]) -> Iterator[Html]:
    scored = (result for result in results if result.score is not None)
    bins = grouped(scored, lambda result: int((result.score or 0) * _BINS + 1e-9))
    tallest = max(map(len, bins.values()))
    for position, own in sorted(bins.items()):
        top = _FLOOR
        for outcome, number in sorted(Counter(result.outcome for result in own).items()):
            height = max(2, number * _HEIGHT // tallest)
            top -= height
            template = '<rect class="{}" x="{}" y="{}" width="12" height="{}"/>'
            yield html(template, outcome, position * _BAR + 1, top, height)
        yield html('<text x="{}" y="{}">{}</text>', _middle(position), top - 4, len(own))


def _middle(position: int) -> int:
    return position * _BAR + _BAR // 2
