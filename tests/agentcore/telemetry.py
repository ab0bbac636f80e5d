"""Sessions of a Strands agent on AgentCore, as CloudWatch holds them."""

import hashlib
import json

from project import ANSWER, BODIES, REQUEST

RUNTIME = "shop-a1B2c3D4e5"
GROUP = f"/aws/bedrock-agentcore/runtimes/{RUNTIME}-DEFAULT"
ROLE = "arn:aws:iam::123456789012:role/evaluation"
TEMPLATE = {
    "template": "Did {invoked_skill} stay polite?\n{context}",
    "scale": [
        {"label": "Polite", "value": 1, "definition": "It did."},
        {"label": "Curt", "value": 0, "definition": "It did not."},
    ],
}


def load(skill, result=None):
    return "skills", {"skill_name": skill}, result or BODIES[skill]


def tool(name, result="done", **arguments):
    return name, arguments, result


REFUND = (load("refund"), tool("find_order", order=7731), tool("issue_refund", amount=40))


def span_id(session, number):
    """The agent's span is number 0, and its calls follow."""
    return hashlib.sha256(f"{session} {number}".encode()).hexdigest()[:16]


def records(session, *calls, end=1_000_000, service="shop.DEFAULT", request=REQUEST):
    """One turn that ends at `end`: each span, followed by its content record."""
    common = {
        "resource": {"attributes": {"service.name": service}},
        "scope": {"name": "strands.telemetry.tracer"},
        "traceId": hashlib.sha256(f"{service} {session}".encode()).hexdigest()[:32],
    }

    def pair(number, operation, begins, ends, attributes, given, taken):
        ids = common | {"spanId": span_id(session, number)}
        attributes = {"gen_ai.operation.name": operation, "session.id": session, **attributes}
        return [
            ids
            | {
                "parentSpanId": span_id(session, 0) if number else "",
                "name": operation,
                "kind": "INTERNAL",
                "startTimeUnixNano": int(begins * 1e9),
                "endTimeUnixNano": int(ends * 1e9),
                "attributes": attributes | {"gen_ai.system": "strands-agents"},
                "status": {"code": "OK"},
            },
            ids
            | {
                "timeUnixNano": int(ends * 1e9),
                "attributes": {"event.name": "strands.telemetry.tracer", "session.id": session},
                "body": {"input": {"messages": [given]}, "output": {"messages": [taken]}},
            },
        ]

    start, found = end - len(calls) - 1, []
    for number, (name, arguments, result) in enumerate(calls, 1):
        id = {"id": f"call-{number}"}
        found += pair(
            number,
            "execute_tool",
            start + number - 0.5,
            start + number,
            {"gen_ai.tool.name": name, "gen_ai.tool.call.id": id["id"]},
            {"role": "tool", "content": {"role": "tool", "content": json.dumps(arguments), **id}},
            {"role": "assistant", "content": {"message": json.dumps([{"text": result}]), **id}},
        )
    asked = {"role": "user", "content": {"content": json.dumps([{"text": request}])}}
    answered = {"role": "assistant", "content": {"message": ANSWER, "finish_reason": "end_turn"}}
    return found + pair(0, "invoke_agent", start, end, {}, asked, answered)


def recording(session, *calls):
    return "".join(f"{json.dumps(record)}\n" for record in records(session, *calls))


def live(name="live", **source):
    return {"name": name, "cloudwatch": {"runtime": RUNTIME, **source}}


def surface(**settings):
    return {"aws": {"judge": "agentcore", **settings}}


def outcomes(checked, check):
    """By run, with the word `session` left out."""
    return {r["run"].removeprefix("session "): r["outcome"] for r in checked.results(check)}
