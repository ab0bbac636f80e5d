"""Bedrock's Converse API."""

import json
import re

from fakes.judge import CLAUDE, KEY, Asked, FakeJudge, Model, count_tokens, require, schema_fault
from fakes.server import Response

MODELS = {
    **{f"anthropic.{name}": model for name, model in CLAUDE.items()},
    "amazon.nova-pro-v1:0": Model(native_json=False, max_output=10_000),
    "meta.llama3-3-70b-instruct-v1:0": Model(
        forced_tool=False, native_json=False, cache=False, max_output=8_192
    ),
}
ERRORS = {
    400: "ValidationException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    408: "ModelTimeoutException",
    424: "ModelErrorException",
    429: "ThrottlingException",
    500: "InternalServerException",
    503: "ServiceUnavailableException",
}


class FakeBedrock(FakeJudge):
    judge = "bedrock"
    model = "global.anthropic.claude-sonnet-4-6"

    @property
    def environment(self):
        return {
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
            "AWS_ACCESS_KEY_ID": "dummy-access-key-id",
            "AWS_SECRET_ACCESS_KEY": KEY,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def accept(self, request):
        signed = re.match(r"AWS4-HMAC-SHA256 |Bearer \S", request.headers.get("Authorization", ""))
        require(signed, "Authorization header is missing a valid API key.", 403)
        model, body = _model(request), request.json
        settings = body.get("inferenceConfig", {})
        # The real service accepts this, and reserves the model's maximum from the quota.
        require("maxTokens" in settings, "maxTokens is not set.")
        require(
            settings["maxTokens"] <= model.max_output,
            f"The maximum tokens you requested exceeds the model limit of {model.max_output}.",
        )
        require(
            model.temperature or "temperature" not in settings,
            "`temperature` is deprecated for this model.",
        )
        system, content = body.get("system", []), body["messages"][0]["content"]
        points = sum("cachePoint" in block for block in system + content)
        require(points <= 4, "A maximum of 4 blocks with cache_control may be provided.")
        require(
            model.cache or not points,
            "You invoked an unsupported model or your request did not allow prompt caching.",
            403,
        )
        name, schema = _structured_output(model, body)
        asked = Asked(name, _text(system), _text(content), schema)
        fits = count_tokens(asked.system, asked.prompt) <= self.context_window
        require(fits, "Input is too long for requested model.")
        return asked

    def answer(self, request, text, tool_input, cut_off, usage):
        tools = request.json.get("toolConfig", {}).get("tools")
        block, stop = {"text": text}, "end_turn"
        if tools and tool_input is not None:
            use = {"toolUseId": "t1", "name": tools[0]["toolSpec"]["name"], "input": tool_input}
            block, stop = {"toolUse": use}, "tool_use"
        thought = {"reasoningContent": {"reasoningText": {"text": "Let me see.", "signature": "s"}}}
        content = [thought, block] if _model(request).thinks else [block]
        cached = usage[0] // 3 if b'"cachePoint"' in request.body else 0
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": "max_tokens" if cut_off else stop,
            "usage": {
                "inputTokens": usage[0] - 2 * cached,
                "cacheReadInputTokens": cached,
                "cacheWriteInputTokens": cached,
                "outputTokens": usage[1],
                "totalTokens": sum(usage),
            },
            "metrics": {"latencyMs": 1},
        }

    def error(self, status, message):
        return Response({"message": message}, status, {"x-amzn-ErrorType": ERRORS[status]})


def _model(request):
    route = re.fullmatch(r"/model/((?:global|us|eu|au|jp)\.)?(.+)/converse", request.path)
    require(route and request.method == "POST", "Unknown operation.", 404)
    require(route[2] in MODELS, "The provided model identifier is invalid.")
    require(route[1], f"Invocation of {route[2]} with on-demand throughput isn't supported.")
    return MODELS[route[2]]


def _text(blocks):
    texts = [block["text"] for block in blocks if "text" in block]
    require(all(text.strip() for text in texts), "The text field in a ContentBlock is blank.")
    return "".join(texts)


def _structured_output(model, body):
    if "outputConfig" in body:
        require(model.native_json, "This model doesn't support the outputConfig field.")
        native = body["outputConfig"]["textFormat"]["structure"]["jsonSchema"]
        schema = json.loads(native["schema"])
        require(not schema_fault(schema), f"output_config.format.schema: {schema_fault(schema)}")
        return native["name"], schema
    tool = body["toolConfig"]["tools"][0]["toolSpec"]
    require(re.fullmatch(r"[\w-]{1,64}", tool["name"], re.ASCII), "The tool's name is invalid.")
    require(
        model.forced_tool or "auto" in body["toolConfig"].get("toolChoice", {"auto": {}}),
        'tool_choice: type "tool" and "any" are not supported for this model.'
        if model.thinks
        else "This model doesn't support the toolConfig.toolChoice.tool field.",
    )
    return tool["name"], tool["inputSchema"]["json"]
