"""Runs strands-agents-evals on a skillverdict suite, with the least glue that it needs.

Usage: peer.py SUITE_FOLDER [--judged]
"""

import asyncio
import json
import sys
from pathlib import Path

import yaml
from strands.models import BedrockModel
from strands_evals import Case, Experiment
from strands_evals.evaluators import (
    Evaluator,
    SkillInstructionFollowingEvaluator,
    SkillInvoked,
    SkillSelectionAccuracyEvaluator,
)
from strands_evals.types.trace import Session

WORKERS = 10


class ExpectedSkills(Evaluator):
    """`SkillInvoked` names one skill for a whole experiment; our cases each name their own."""

    def evaluate(self, evaluation_case):
        skills = evaluation_case.metadata["expect"]
        return [row for skill in skills for row in SkillInvoked(skill).evaluate(evaluation_case)]

    async def evaluate_async(self, evaluation_case):
        return self.evaluate(evaluation_case)


def main(folder, judged):
    def recorded(case):
        run = json.loads((folder / case.metadata["trajectories"]).read_bytes())
        return {"output": "", "trajectory": run if isinstance(run, list) else Session(**run)}

    config = yaml.load((folder / "skills-eval.yaml").read_text(), yaml.CSafeLoader)
    cases = [Case(name=case["name"], input=case["name"], metadata=case) for case in config["cases"]]
    evaluators = [ExpectedSkills()]
    if judged:
        model = BedrockModel(model_id="global.anthropic.claude-sonnet-4-6", streaming=False)
        evaluators.append(SkillSelectionAccuracyEvaluator(model=model))
        evaluators.append(SkillInstructionFollowingEvaluator(model=model))
    experiment = Experiment(cases=cases, evaluators=evaluators)
    report = asyncio.run(experiment.run_evaluations_async(recorded, max_workers=WORKERS))
    return 0 if all(report.test_passes) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), "--judged" in sys.argv))
