"""Every report here is written by strands-agents-evals itself, with a scripted judge model."""

import json
import shutil
from pathlib import Path

import pytest
from strands.models import Model
from strands_evals import Case, Experiment
from strands_evals.evaluators import (
    Contains,
    SkillInstructionFollowingEvaluator,
    SkillSelectionAccuracyEvaluator,
)
from strands_evals.types.trace import Session

from project import FIND, GOOD, NO_SKILL, SKIPS_POLICY, load, refused, run

RIGHT = {"reasoning": "It fits: money back.", "score": "Yes"}
STEPS = [
    {"step": "Find the order: by number", "status": "covered", "evidence": "Calls:\n- find_order"},
    {"step": "Check the return window", "status": "skipped", "evidence": "No get_policy call."},
]
FULLY = {"reasoning": "All done.", "steps": STEPS[:1], "score": "Fully Followed"}
PARTLY = {"reasoning": "One step is missing.", "steps": STEPS, "score": "Partially Followed"}
NO_STEPS = {"reasoning": "Nothing to do.", "steps": [], "score": "Not Followed"}


class Judge(Model):
    def __init__(self, rating):
        self.rating = rating

    async def stream(self, messages, tool_specs=None, *arguments, **options):
        rating = self.rating(json.dumps(messages)) if callable(self.rating) else self.rating
        use = {"name": tool_specs[0]["name"], "toolUseId": "rating"}
        yield {"messageStart": {"role": "assistant"}}
        yield {"contentBlockStart": {"start": {"toolUse": use}}}
        yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(rating)}}}}
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "tool_use"}}

    def get_config(self):
        return {}

    update_config = structured_output = None


def crash(_):
    raise RuntimeError("the model is down")


@pytest.fixture
def experiment(project):
    """Saves the report of these runs, and returns the library's own pass flags."""

    def save(following=FULLY, selection=RIGHT, more=(), **runs):
        def task(case):
            recorded = runs[case.name]
            return {
                "output": "Done.",
                "trajectory": recorded(case) if callable(recorded) else recorded,
            }

        evaluators = [
            SkillSelectionAccuracyEvaluator(model=Judge(selection), name="pick"),
            SkillInstructionFollowingEvaluator(model=Judge(following)),
            *more,
        ]
        cases = [Case(name=name, input="I want my money back.") for name in runs]
        report = Experiment(cases=cases, evaluators=evaluators).run_evaluations(task)
        report.to_file(str(project.root / "strands.json"))
        return report.test_passes

    return save


def check(project, evaluators=None, sections=None, **settings):
    surface = {"judge": "strands-report", **({"evaluators": evaluators} if evaluators else {})}
    case = {"name": "report", "trajectories": "strands.json", **settings}
    project.config(case, surfaces={"strands": surface}, **(sections or {}))
    return project.check()


def test_a_report_that_passes_itself_without_a_load_is_red(project, experiment):
    assert experiment(idle=NO_SKILL) == [True, True]
    assert check(project, expect="refund").status == 1
    assert check(project).status == 3
    assert check(project, expect=[]).status == 0


@pytest.mark.parametrize(
    ("neighbour", "words"),
    [
        (NO_SKILL, "no skill loaded"),
        (run(refused("returns")), "no skill loaded"),
        (crash, "the model is down"),
    ],
)
def test_no_case_rides_on_its_neighbours(project, experiment, neighbour, words):
    experiment(good=GOOD, other=neighbour)
    checked = check(project)
    assert checked.status == 3
    assert words in checked.one("recording", outcome="undecided")["reason"]
    assert check(project, pick={"attributes": {"case": "good"}}).status == 0


def test_each_skill_gets_its_rows_and_steps(project, experiment):
    experiment(
        following=lambda prompt: PARTLY if "## Skill: refund" in prompt else FULLY,
        both=run(load("refund"), FIND, load("shipping")),
    )
    checked = check(project)
    failure = checked.one("following", skill="refund")
    assert (checked.status, failure["score"], failure["line"]) == (1, 0.5, 8)
    assert failure["reason"] == "Partially Followed: One step is missing."
    assert [(s["step"], s["status"], s["note"]) for s in failure["steps"]] == [
        ("Find the order: by number", "covered", "Calls: - find_order"),
        ("Check the return window", "skipped", "No get_policy call."),
    ]
    assert len(checked.results(surface="strands", outcome="pass")) == 3


def test_a_session_gives_its_results_their_spans(project, experiment):
    examples = Path(__file__).parents[2] / "examples"
    shutil.copytree(examples / "skills", project.root / "skills", dirs_exist_ok=True)
    recorded = (examples / "passing/runs/book-leave.json").read_text()
    experiment(leave=Session.model_validate_json(recorded))
    checked = check(project, expect="pto-planning")
    assert (checked.status, checked.one("following")["span"]["span_id"] in recorded) == (0, True)


def test_a_crash_is_neither_a_pass_nor_a_zero(project, experiment):
    experiment(following=crash, good=GOOD)
    checked = check(project)
    result = checked.one("following")
    assert (checked.status, result["score"], "the model is down" in result["reason"]) == (
        3,
        None,
        True,
    )


def test_no_steps_stands_only_where_the_skill_or_its_author_agrees(project, experiment):
    assert all(experiment(following=NO_STEPS, good=GOOD))
    assert check(project).one("following")["cause"] == "steps-not-found"
    confirmed = {"steps": {"refund": []}}
    assert check(project, sections=confirmed).one("following")["outcome"] == "not_applicable"
    assert check(project, "following", confirmed).status == 3
    project.skill("refund", prose := "Our shop was founded in 1999.")
    experiment(following=NO_STEPS, good=run(load("refund", prose)))
    assert check(project).one("following")["outcome"] == "not_applicable"


def test_a_load_without_a_row_is_undecided(project, experiment):
    experiment(both=run(load("refund"), load("shipping")))
    report = json.loads((project.root / "strands.json").read_text())
    report["detailed_results"][1].pop()
    project.write("strands.json", report)
    assert check(project).one("following", outcome="undecided")["skill"] == "shipping"
    assert check(project, "Absent").status == 3


def test_other_evaluators_go_by_their_names(project, experiment):
    more = [Contains("Done", name="finishes"), Contains("Sorry", name="apologises")]
    experiment(more=more, good=GOOD)
    checked = check(project, ["finishes", "apologises"])
    assert [r["outcome"] for r in checked.results(surface="strands")] == ["pass", "fail"]


def test_step_rules_outweigh_the_reports_scores(project, experiment):
    assert all(experiment(hasty=SKIPS_POLICY))
    steps = {"refund": [{"step": "Check the window", "call": "get_policy"}]}
    assert check(project, sections={"steps": steps}).status == 1


def test_a_recording_that_is_no_report_is_undecided(project):
    project.write("strands.json", GOOD)
    assert check(project).one("following")["cause"] == "not-a-report"
