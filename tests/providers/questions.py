import json

import pytest

from skillverdict.model.judge import JudgeError, Question

SCHEMA = {
    "type": "object",
    "properties": {"fits": {"type": "boolean"}, "why": {"type": "string"}},
    "required": ["fits", "why"],
    "additionalProperties": False,
}
QUESTION = Question("You grade runs.", "The skill. ", "The run: café ☕", SCHEMA, "verdict", 500)
GOOD = {"fits": True, "why": "It says ```json, </think> and “naïve”."}


def good(asked):
    return GOOD


def in_turn(*replies):
    """The last reply repeats."""
    waiting = list(replies)
    return lambda asked: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def answer(client, question=QUESTION):
    return json.loads(client.ask(question).text)


def failure(client, question=QUESTION):
    with pytest.raises(JudgeError) as caught:
        client.ask(question)
    return caught.value
