"""An HR assistant on Strands. Answers one prompt and prints the run as a Strands Evals Session."""

import argparse
import uuid
from contextlib import chdir
from pathlib import Path

from hr_tools import TOOLS
from scripted import SCRIPTS, ScriptedModel
from strands import Agent, AgentSkills
from strands.models import BedrockModel
from strands_evals.mappers import StrandsInMemorySessionMapper
from strands_evals.telemetry import StrandsEvalsTelemetry

HERE = Path(__file__).resolve().parent
MODEL = "global.anthropic.claude-sonnet-4-6"
SYSTEM_PROMPT = (
    "You are a company's HR assistant, talking to employee EMP-0001. "
    "When a skill fits the request, load it first and follow it."
)
SPANS = StrandsEvalsTelemetry().setup_in_memory_exporter().in_memory_exporter


def record(prompt, model, home=HERE):
    """The Session's JSON for one run with the skills in `home`/skills."""
    session_id = str(uuid.uuid4())
    SPANS.clear()
    # Strands tells the model where each skill lives. A relative path keeps this machine's out.
    with chdir(home):
        agent = Agent(
            model=model,
            system_prompt=SYSTEM_PROMPT,
            tools=TOOLS,
            plugins=[AgentSkills(skills="skills")],
            trace_attributes={"session.id": session_id},
            callback_handler=None,
        )
        agent(prompt)
    spans = list(SPANS.get_finished_spans())
    return StrandsInMemorySessionMapper().map_to_session(spans, session_id).model_dump_json()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    parser.add_argument("--scripted", action="store_true", help="play a script instead of Bedrock")
    options = parser.parse_args()
    prompt = options.prompt.strip()
    if not options.scripted:
        model = BedrockModel(model_id=MODEL, streaming=False)
    elif prompt in SCRIPTS:
        model = ScriptedModel(SCRIPTS[prompt])
    else:
        parser.error("there are scripts only for these prompts:\n  " + "\n  ".join(SCRIPTS))
    print(record(prompt, model))


if __name__ == "__main__":
    main()
