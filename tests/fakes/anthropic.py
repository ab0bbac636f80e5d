"""Anthropic's Messages API."""

import re

from fakes.judge import CLAUDE, KEY, Asked, FakeJudge, Model, count_tokens, require, schema_fault
from fakes.server import Response

MODELS = {
    **CLAUDE,
    "behind-a-gateway": Model(forced_tool=False, native_json=False, cache=False, max_output=8_192),
}
ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class FakeAnthropic(FakeJudge):
    """Native JSON carries no name on this wire, so `asked.name` is then the schema's title."""

    judge = "anthropic"
    model = "claude-sonnet-4-6"

    @property
    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY}

    def accept(self, request):
        require((request.method, request.path) == ("POST", "/v1/messages"), "Not found", 404)
        require(request.headers.get("x-api-key") == KEY, "invalid x-api-key", 401)
        require("anthropic-version" in request.headers, "anthropic-version: header is required")
        body = request.json
        require(body["model"] in MODELS, f"model: {body['model']}", 404)
        model = MODELS[body["model"]]
        require("max_tokens" in body, "max_tokens: Field required")
        require(
            body["max_tokens"] <= model.max_output,
            f"max_tokens: {body['max_tokens']} > {model.max_output}, "
            "which is the maximum allowed number of output tokens",
        )
        require(model.temperature or "temperature" not in body, "`temperature` is deprecated")
        system, content = body.get("system", []), body["messages"][0]["content"]
        points = sum("cache_control" in block for block in system + content)
        require(points <= 4, "A maximum of 4 blocks with cache_control may be provided.")
        require(model.cache or not points, "cache_control: Extra inputs are not permitted")
        name, schema = _structured_output(model, body)
        asked = Asked(name, _text(system), _text(content), schema)
        size, window = count_tokens(asked.system, asked.prompt), self.context_window
        require(size <= window, f"prompt is too long: {size} tokens > {window} maximum")
        return asked

    def answer(self, request, text, tool_input, cut_off, usage):
        body = request.json
        block, stop = {"type": "text", "text": text}, "end_turn"
        if "tools" in body and tool_input is not None:
            name = body["tools"][0]["name"]
            block = {"type": "tool_use", "id": "t1", "name": name, "input": tool_input}
            stop = "tool_use"
        thought = {"type": "thinking", "thinking": "Let me see.", "signature": "s"}
        cached = usage[0] // 3 if b'"cache_control"' in request.body else 0
        return {
            "type": "message",
            "role": "assistant",
            "content": [thought, block] if MODELS[body["model"]].thinks else [block],
            "stop_reason": "max_tokens" if cut_off else stop,
            "usage": {
                "input_tokens": usage[0] - 2 * cached,
                "cache_read_input_tokens": cached,
                "cache_creation_input_tokens": cached,
                "output_tokens": usage[1],
            },
        }

    def error(self, status, message):
        details = {"type": ERRORS.get(status, "api_error"), "message": message}
        return Response({"type": "error", "error": details}, status)


def _text(blocks):
    texts = [block["text"] for block in blocks]
    require(all(map(str.strip, texts)), "text content blocks must contain non-whitespace text")
    return "".join(texts)


def _structured_output(model, body):
    if "output_config" in body:
        require(model.native_json, "This model does not support output_config.format.")
        schema = body["output_config"]["format"]["schema"]
        require(not schema_fault(schema), f"output_config.format.schema: {schema_fault(schema)}")
        return schema.get("title", ""), schema
    tool = body["tools"][0]
    require(re.fullmatch(r"[\w-]{1,128}", tool["name"], re.ASCII), "tools.0.name: invalid")
    require(
        model.forced_tool or body.get("tool_choice", {"type": "auto"})["type"] == "auto",
        'tool_choice: type "tool" and "any" are not supported for this model.',
    )
    return tool["name"], tool["input_schema"]
