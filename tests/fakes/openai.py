"""Chat Completions. Each model stands for one kind of server."""

import json
import re

from fakes.judge import KEY, Asked, FakeJudge, count_tokens, require, schema_fault
from fakes.server import Response

MODELS = {
    "gpt-4.1": set(),
    "gpt-5": {"refuses max_tokens"},
    "short-replies": {"small output"},
    "no-schemas": {"refuses json_schema", "wraps its reply"},
    "on-vllm": {"counts the reply"},
    "on-ollama": {"cuts long prompts"},
}


class FakeOpenAI(FakeJudge):
    judge = "openai"
    model = "gpt-4.1"
    key = KEY
    """None for a server that wants no key."""

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": self.key or ""}

    def accept(self, request):
        known = request.method == "POST" and request.path.endswith("/v1/chat/completions")
        require(known, "Not found", 404)
        bearer = request.headers.get("Authorization")
        expected = self.key and f"Bearer {self.key}"
        require(bearer == expected, f"Incorrect API key provided: {(bearer or '')[7:]}", 401)
        body = request.json
        require(body["model"] in MODELS, f"The model `{body['model']}` does not exist.", 404)
        quirks = MODELS[body["model"]]
        require(
            "refuses max_tokens" not in quirks or "max_tokens" not in body,
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
        )
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        require(
            "small output" not in quirks or limit <= 4096,
            f"max_tokens is too large: {limit}. This model supports at most 4096.",
        )
        system, prompt = (message["content"] for message in body["messages"])
        size, window = count_tokens(system, prompt), self.context_window
        overflow = f"This model's maximum context length is {window} tokens. You sent {size}"
        require(size <= window or "cuts long prompts" in quirks, f"{overflow}.")
        require(
            size + limit <= window or "counts the reply" not in quirks,
            f"{overflow} in the messages and {limit} in the completion.",
        )
        name, schema = _structured_output(quirks, body, system)
        return Asked(name, system, prompt, schema)

    def answer(self, request, text, tool_input, cut_off, usage):
        if tool_input is not None and "wraps its reply" in MODELS[request.json["model"]]:
            text = f"<think>\nPerhaps {{}}.\n</think>\n\n```json\n{text}\n```"
        message = {"role": "assistant", "content": text, "refusal": None}
        read = min(usage[0], self.context_window)
        return {
            "object": "chat.completion",
            "choices": [{"message": message, "finish_reason": "length" if cut_off else "stop"}],
            "usage": {"prompt_tokens": read, "completion_tokens": usage[1]},
        }

    def error(self, status, message):
        return Response({"error": {"message": message, "param": None, "code": None}}, status)


def _structured_output(quirks, body, system):
    if "response_format" not in body:
        name, schema = re.search(r"`([\w-]+)`.*\n(.*)\Z", system).groups()
        return name, json.loads(schema)
    require("refuses json_schema" not in quirks, "This response_format type is unavailable.")
    native = body["response_format"]["json_schema"]
    require(re.fullmatch(r"[\w-]{1,64}", native["name"], re.ASCII), "Invalid name.")
    fault = native.get("strict") and schema_fault(native["schema"])
    require(not fault, f"Invalid schema for response_format '{native['name']}': {fault}")
    return native["name"], native["schema"]
