"""What the fake judge services share: a script that decides each reply, and the model table."""

import json
import threading
from dataclasses import dataclass

from fakes.server import FakeServer, Response

CUT_OFF = object()
"""A reply that ran into the token limit. Its text is still valid JSON."""
THROTTLED = object()

KEY = "dummy-key-for-tests"
BOUNDS = {
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
    "minLength", "maxLength", "maxItems", "$ref",
}  # fmt: skip


@dataclass(frozen=True)
class Asked:
    name: str
    system: str
    prompt: str
    """The whole user text."""
    schema: dict


@dataclass(frozen=True)
class Model:
    forced_tool: bool = True
    native_json: bool = True
    temperature: bool = True
    cache: bool = True
    thinks: bool = False
    max_output: int = 64_000


CLAUDE = {
    "claude-sonnet-4-5": Model(),
    "claude-sonnet-4-6": Model(),
    "claude-sonnet-5": Model(native_json=False, temperature=False),
    "claude-opus-5": Model(temperature=False),
    "claude-sonnet-5-6": Model(forced_tool=False, temperature=False, thinks=True),
}


class Refusal(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def require(condition, message, status=400):
    if not condition:
        raise Refusal(message, status)


def schema_fault(schema):
    """Why constrained decoding would refuse this schema, or None."""
    if banned := sorted(BOUNDS & schema.keys()):
        return f"'{banned[0]}' is not supported"
    if schema.get("minItems", 0) > 1:
        return "'minItems' above 1 is not supported"
    if schema.get("type") == "object":
        if schema.get("additionalProperties") is not False:
            return "'additionalProperties' must be false"
        if set(schema.get("required", ())) != set(schema.get("properties", ())):
            return "every property must be required"
    children = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    children += [schema["items"]] if "items" in schema else []
    return next(filter(None, map(schema_fault, children)), None)


def count_tokens(*texts):
    return sum(max(len(text) // 4, len(text.split())) for text in texts)


class FakeJudge(FakeServer):
    """`reply(asked)` returns a dict, a str, CUT_OFF, THROTTLED, a Response, or None to hang up.

    A dict is sent as a good answer by whichever route was asked, and a str as the answer's text.
    Requests that the real service would refuse never reach `reply` or `asked`.
    """

    judge: str
    """The provider's name in a config."""
    model: str
    """A model that it serves."""

    def __init__(self, reply, context_window=200_000):
        self.reply = reply
        self.context_window = context_window
        self.asked = []
        self._lock = threading.Lock()

    def handle(self, request):
        try:
            asked = self.accept(request)
        except Refusal as refusal:
            return self.error(refusal.status, str(refusal))
        with self._lock:
            self.asked.append(asked)
        reply = self.reply(asked)
        if reply is None or isinstance(reply, Response):
            return reply
        if reply is THROTTLED:
            return self.error(429, "Too many requests, please wait before trying again.")
        content = {} if reply is CUT_OFF else reply
        text = content if isinstance(content, str) else json.dumps(content)
        tool_input = None if isinstance(content, str) else content
        usage = count_tokens(asked.system, asked.prompt), count_tokens(text)
        return Response(self.answer(request, text, tool_input, reply is CUT_OFF, usage))

    def accept(self, request):
        """The question in a valid request. Raises Refusal."""
        raise NotImplementedError

    def answer(self, request, text, tool_input, cut_off, usage):
        raise NotImplementedError

    def error(self, status, message):
        raise NotImplementedError
