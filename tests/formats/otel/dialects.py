"""How each convention writes down an agent, a model call and a tool call.

A history is a list of (role, text), ("calls", uses) and ("results", uses). Each method returns a
span's attributes and its events.
"""

import json
from json import dumps


class Dialect:
    scope = "opentelemetry.instrumentation.sample"
    harness = "unknown"
    session_key = "session.id"
    failure_is_span_status = True


def genai_message(role, said):
    if role == "calls":
        parts = [
            {"type": "tool_call", "id": u.id, "name": u.name, "arguments": u.input} for u in said
        ]
        return {"role": "assistant", "parts": parts}
    if role == "results":
        parts = [{"type": "tool_call_response", "id": u.id, "response": u.output} for u in said]
        return {"role": "tool", "parts": parts}
    return {"role": role, "parts": [{"type": "text", "content": said}]}


def operation(name, **more):
    return {"gen_ai.operation.name": name, **{f"gen_ai.{k}.name": v for k, v in more.items()}}


class GenAI(Dialect):
    """Version 1.37 on, with content in attributes."""

    session_key = "gen_ai.conversation.id"

    def agent(self, name, prompt, answer):
        return operation("invoke_agent", agent=name), []

    def model(self, system, history, reply):
        return {
            **operation("chat"),
            "gen_ai.system_instructions": dumps([{"type": "text", "content": system}]),
            "gen_ai.input.messages": dumps([genai_message(*each) for each in history]),
            "gen_ai.output.messages": dumps([genai_message(*reply)]),
        }, []

    def tool(self, use):
        return {
            **operation("execute_tool", tool=use.name),
            "gen_ai.tool.call.id": use.id,
            "gen_ai.tool.call.arguments": dumps(use.input),
            "gen_ai.tool.call.result": use.output,
        }, []


class GenAIDetails(GenAI):
    """The same content, structured, in an event."""

    def model(self, system, history, reply):
        attributes, _ = super().model(system, history, reply)
        content = {key: json.loads(attributes[key]) for key in list(attributes)[1:]}
        return operation("chat"), [("gen_ai.client.inference.operation.details", content)]


def converse(role, said):
    if role == "calls":
        return [{"toolUse": {"toolUseId": u.id, "name": u.name, "input": u.input}} for u in said]
    if role != "results":
        return [{"text": said}]
    return [
        {"toolResult": {"toolUseId": u.id, "status": u.status, "content": [{"text": u.output}]}}
        for u in said
    ]


class Strands(Dialect):
    """The older GenAI conventions: an event for each message."""

    scope = "strands.telemetry.tracer"
    harness = "strands"

    def span(self, name, **more):
        return {**operation(name, **more), "gen_ai.system": "strands-agents"}

    def said(self, role, said):
        speaker = {"calls": "assistant", "results": "tool"}.get(role, role)
        return f"gen_ai.{speaker}.message", {"content": dumps(converse(role, said))}

    def agent(self, name, prompt, answer):
        choice = ("gen_ai.choice", {"message": f"{answer}\n", "finish_reason": "end_turn"})
        return self.span("invoke_agent", agent=name), [self.said("user", prompt), choice]

    def model(self, system, history, reply):
        finish = "tool_use" if reply[0] == "calls" else "end_turn"
        choice = ("gen_ai.choice", {"message": dumps(converse(*reply)), "finish_reason": finish})
        events = [self.said(*each) for each in [("system", system), *history]]
        return self.span("chat"), [*events, choice]

    def tool(self, use):
        return {**self.span("execute_tool", tool=use.name), "gen_ai.tool.call.id": use.id}, [
            ("gen_ai.tool.message", {"role": "tool", "content": dumps(use.input), "id": use.id}),
            ("gen_ai.choice", {"message": dumps([{"text": use.output}]), "id": use.id}),
        ]


def adk_response(use):
    return {"error" if use.failed else "result": use.output}


class Adk(GenAI):
    """The model's ids repeat, and the tool spans have others."""

    scope = "gcp.vertex.agent"
    harness = "google-adk"

    def model(self, system, history, reply):
        def renumbered(role, said):
            if isinstance(said, str):
                return role, said
            return role, [
                use._replace(id=f"{use.name}_{n}", output=adk_response(use))
                for n, use in enumerate(said)
            ]

        history = [renumbered(*each) for each in history]
        attributes, _ = super().model(system, history, renumbered(*reply))
        more = {"gcp.vertex.agent.event_id": "e", "gen_ai.response.finish_reasons": ["stop"]}
        return {**attributes, **more}, []

    def tool(self, use):
        attributes, _ = super().tool(use._replace(output=dumps(adk_response(use))))
        return {**attributes, "gcp.vertex.agent.event_id": "e"}, []


class AdkLegacy(Adk):
    def content(self, role, said):
        if role == "calls":
            parts = [{"function_call": {"name": u.name, "args": u.input}} for u in said]
        elif role == "results":
            parts = [
                {"function_response": {"name": u.name, "response": adk_response(u)}} for u in said
            ]
        else:
            parts = [{"text": said}]
        return {"parts": parts, "role": "model" if role in ("calls", "assistant") else "user"}

    def model(self, system, history, reply):
        contents = [self.content(*each) for each in history]
        request = {"config": {"system_instruction": system}, "contents": contents}
        return {
            "gen_ai.system": "gcp.vertex.agent",
            "gcp.vertex.agent.llm_request": dumps(request),
            "gcp.vertex.agent.llm_response": dumps({"content": self.content(*reply)}),
        }, []

    def tool(self, use):
        return {
            **operation("execute_tool", tool=use.name),
            "gcp.vertex.agent.event_id": "e",
            "gcp.vertex.agent.llm_request": "{}",
            "gcp.vertex.agent.tool_call_args": dumps(use.input),
            "gcp.vertex.agent.tool_response": dumps(adk_response(use)),
        }, []


def chat_messages(history):
    """(role, content, id of the call answered, calls)"""
    for role, said in history:
        if role == "calls":
            yield "assistant", None, None, said
        elif role == "results":
            yield from (("tool", use.output, use.id, []) for use in said)
        else:
            yield role, said, None, []


def flattened(history, prefix, call_prefix, call_keys):
    attributes = {}
    for n, (role, content, answers, uses) in enumerate(chat_messages(history)):
        fields = {"role": role, "content": content, "tool_call_id": answers}
        for m, use in enumerate(uses):
            for key, value in zip(call_keys, (use.id, use.name, dumps(use.input)), strict=True):
                fields[f"tool_calls.{m}.{call_prefix}{key}"] = value
        attributes |= {prefix.format(n) + key: value for key, value in fields.items() if value}
    return attributes


class OpenInference(Dialect):
    """Flattened messages, and tool spans without a call id."""

    scope = "openinference.instrumentation.sample"

    def agent(self, name, prompt, answer):
        return {"openinference.span.kind": "AGENT", "agent.name": name}, []

    def model(self, system, history, reply):
        call = ("tool_call.", ("id", "function.name", "function.arguments"))
        return {
            "openinference.span.kind": "LLM",
            **flattened([("system", system), *history], "llm.input_messages.{}.message.", *call),
            **flattened([reply], "llm.output_messages.{}.message.", *call),
        }, []

    def tool(self, use):
        return {
            "openinference.span.kind": "TOOL",
            "tool.name": use.name,
            "input.value": dumps(use.input),
            "output.value": use.output,
        }, []


class OpenAIAgents(OpenInference):
    scope = "openinference.instrumentation.openai_agents"
    harness = "openai-agents"

    def items(self, history):
        for role, content, answers, uses in chat_messages(history):
            if answers:
                yield {"type": "function_call_output", "call_id": answers, "output": content}
            elif content:
                yield {"content": content, "role": role}
            for use in uses:
                call = {"call_id": use.id, "name": use.name, "arguments": dumps(use.input)}
                yield {"type": "function_call", **call}

    def model(self, system, history, reply):
        response = {"id": "resp_1", "object": "response", "instructions": system}
        return {
            "openinference.span.kind": "LLM",
            "input.value": dumps(list(self.items(history))),
            "output.value": dumps({**response, "output": list(self.items([reply]))}),
        }, []


def langchain(kind, **fields):
    return {"lc": 1, "type": "constructor", "id": [f"{kind}Message"], "kwargs": fields}


def langchain_result(use):
    return {"content": use.output, "type": "tool", "tool_call_id": use.id, "status": use.status}


class DeepAgents(OpenInference):
    """A failure shows only inside the result, and a lone argument is recorded bare."""

    scope = "openinference.instrumentation.langchain"
    harness = "deepagents"
    failure_is_span_status = False

    def kind(self, kind, **metadata):
        notes = dumps({"ls_integration": "deepagents", **metadata})
        return {"openinference.span.kind": kind, "metadata": notes}

    def messages(self, history):
        for role, said in history:
            if role == "calls":
                calls = [{"id": u.id, "name": u.name, "args": u.input} for u in said]
                yield langchain("AI", content="", tool_calls=calls)
            elif role == "results":
                yield from (langchain("Tool", **langchain_result(use)) for use in said)
            else:
                yield langchain({"user": "Human", "assistant": "AI"}.get(role, role), content=said)

    def agent(self, name, prompt, answer):
        state = dumps({"messages": [{"role": "user", "content": prompt}]})
        return {**self.kind("CHAIN", lc_agent_name=name), "input.value": state}, []

    def model(self, system, history, reply):
        sent = list(self.messages([("System", system), *history]))
        return {
            **self.kind("LLM"),
            "input.value": dumps({"messages": [sent]}),
            "output.value": dumps({"generations": [[{"message": next(self.messages([reply]))}]]}),
        }, []

    def tool(self, use):
        values = list(use.input.values())
        return {
            **self.kind("TOOL"),
            "tool.name": use.name,
            "input.value": values[0] if len(values) == 1 else dumps(use.input),
            "output.value": dumps({"type": "tool", "data": langchain_result(use)}),
        }, []


class Traceloop(Dialect):
    session_key = "traceloop.association.properties.session_id"
    failure_is_span_status = False

    def agent(self, name, prompt, answer):
        return {"traceloop.span.kind": "workflow", "traceloop.entity.name": name}, []

    def model(self, system, history, reply):
        call = ("", ("id", "name", "arguments"))
        return {
            "llm.request.type": "chat",
            **flattened([("system", system), *history], "gen_ai.prompt.{}.", *call),
            **flattened([reply], "gen_ai.completion.{}.", *call),
        }, []

    def tool(self, use):
        invocation = {"input_str": str(use.input), "inputs": use.input, "kwargs": {}}
        outcome = {"output": langchain("Tool", **langchain_result(use)), "kwargs": {}}
        return {
            "traceloop.span.kind": "tool",
            "traceloop.entity.name": use.name,
            "traceloop.entity.input": dumps(invocation),
            "traceloop.entity.output": dumps(outcome),
        }, []


ALL = [
    GenAI, GenAIDetails, Strands, Adk, AdkLegacy, OpenInference, OpenAIAgents, DeepAgents, Traceloop
]  # fmt: skip
