"""A loopback model for real harnesses. It follows the prompt's `PLAN(load NAME; run CMD)`.

Other steps are `write FILE` and, for Claude Code, `read FILE` and `delegate STEP, STEP`.
"""

import json
import re
import zlib

from fakes.server import FakeServer, Response

ANSWER = "All done."
_WRITERS = {
    "Write": ("file_path", "content"),
    "write_file": ("file_path", "content"),
    "write": ("filePath", "content"),
    "create": ("path", "file_text"),
}


class AgentModel(FakeServer):
    """Speaks the Anthropic, OpenAI Responses and Gemini streams. Set `refusal` to answer 401."""

    refusal = None

    @property
    def turns(self):
        """The requests of the agent's own loop, without those for titles and the like."""
        return [r for r in self.requests if _wire(r) and _tools(r.json)]

    def handle(self, request):
        if not (wire := _wire(request)):
            return Response({}, 404)
        if self.refusal:
            error = {"type": "authentication_error", "code": 401, "message": self.refusal}
            return Response({"type": "error", "error": error}, 401)
        plan = self.plan(request) if _tools(request.json) else ""
        events = wire(request.json, *_next_step(request, plan))
        text = "".join(
            (f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n"
            for e in events
        )
        return Response(text.encode(), headers={"Content-Type": "text/event-stream"})

    def plan(self, request):
        text = request.body.decode()
        plans = re.findall(r"PLAN\((.*?)\)", text) or re.findall(r"PART\[(.*?)\]", text)
        return plans[-1] if plans else ""


def call_id(plan, number):
    """It holds the call's place in the plan, so the conversation shows what comes next."""
    return f"call_{zlib.crc32(plan.encode())}_{number}_"


def _wire(request):
    endings = {"/messages": _anthropic, "/responses": _responses, "GenerateContent": _gemini}
    wires = (wire for ending, wire in endings.items() if request.path.endswith(ending))
    return next(wires, None) if request.method == "POST" else None


def _tools(body):
    return body.get("tools") or [i for i in body.get("input", ()) if i.get("tools")]


def _next_step(request, plan):
    text = request.body.decode()
    for number, step in enumerate(plan.split("; ")):
        if step and (id := call_id(plan, number)) not in text:
            verb, _, argument = step.partition(" ")
            return id, *_call(request, verb, argument)
    return None, None, None


def _call(request, verb, argument):
    text, tools = request.body.decode(), json.dumps(_tools(request.json))
    if verb == "load":
        for name, key in (("Skill", "skill"), ("activate_skill", "name")):
            if f'"name": "{name}"' in tools:
                return name, {key: argument}
        if '"name": "skill"' in tools:
            return "skill", {"name" if '"name": "todowrite"' in tools else "skill": argument}
        path = re.search(rf"<location>([^<]*/{argument}/SKILL.md)", text)
        if path:
            return "read", {"path": path[1]}
        argument = f"cat .agents/skills/{argument}/SKILL.md"
    if verb == "read":
        return "Read", {"file_path": argument}
    if verb == "delegate":
        task = {"description": "A part", "prompt": f"PART[{argument.replace(', ', '; ')}]"}
        return "Agent", task | {"run_in_background": False}
    if verb == "write":
        folder = re.search(r"/[\w/.-]*/run-\d+/\w+", text)[0]
        for name, (where, what) in _WRITERS.items():
            if f'"name": "{name}"' in tools:
                return name, {
                    where if where in tools else "path": f"{folder}/{argument}",
                    what: "written",
                }
        argument = f"echo written > {argument}"
    if '"name": "exec"' in tools:
        return "exec", f"text((await tools.exec_command({json.dumps({'cmd': argument})})).output)"
    if '"name": "exec_command"' in tools:
        return "exec_command", {"cmd": argument}
    name = next((n for n in ("Bash", "bash") if f'"name": "{n}"' in tools), "run_shell_command")
    return name, {"command": argument, "description": "A step"}


def _anthropic(body, id, name, arguments):
    usage = {"input_tokens": 100, "output_tokens": 10}
    head = {"id": f"msg_{id}{len(body['messages'])}", "type": "message", "role": "assistant"}
    yield {
        "type": "message_start",
        "message": {**head, "model": body["model"], "content": [], "usage": usage},
    }
    if name:
        block = {"type": "tool_use", "id": id, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": ANSWER}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if name else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(body, id, name, arguments):
    item = {"call_id": id, "name": name}
    if isinstance(arguments, str):
        item |= {"type": "custom_tool_call", "input": arguments}
    elif name:
        item |= {"type": "function_call", "arguments": json.dumps(arguments)}
    else:
        content = [{"type": "output_text", "text": ANSWER}]
        item = {"type": "message", "role": "assistant", "content": content}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    yield {"type": "response.created", "response": {"id": f"resp_{id}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{id}", "usage": usage}}


def _gemini(body, id, name, arguments):
    part = (
        {"functionCall": {"id": id, "name": name, "args": arguments}} if name else {"text": ANSWER}
    )
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10},
    }
