"""The cases inside a Strands Evals report are separate tests, not trials of one."""

from skillverdict.model.obligation import Obligation
from skillverdict.model.result import Result
from skillverdict.pipeline.evaluation import Evaluation
from skillverdict.safety.text import clip


def on_its_own_merits(evaluation: Evaluation) -> list[Result]:
    """The run's results. If they decide nothing, its neighbours' passes must not carry it."""
    run, results = evaluation.run, evaluation.results
    surfaces = evaluation.suite.settings.surfaces
    if any(_decides(r) for r in results if not r.surface or surfaces[r.surface].blocking):
        return results
    name = clip(run.trajectory.attributes.get("case", "without a name"), 80)
    crash = next((row.reason for row in run.trajectory.scores if row.score is None), None)
    why = clip(crash) if crash else "no judge scored it" if run.loaded() else "no skill loaded"
    undecided = Obligation(evaluation.case.name, evaluation.trial.record.id, "recording").undecided(
        "nothing-checked",
        f"nothing was decided about the report's case {name}: {why}",
        fix="Give it a case of its own with `pick` and `expect`, which is [] for no skill.",
    )
    return [undecided if result.check == "recording" else result for result in results]


def _decides(result: Result) -> bool:
    if result.outcome == "pass":
        return result.check not in ("recording", "freshness")
    return result.outcome != "not_applicable"
