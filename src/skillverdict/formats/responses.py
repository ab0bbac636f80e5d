"""Items of OpenAI's Responses API, as the Agents SDK and Codex store them."""

from typing import Any

from skillverdict.formats.content import arguments_of, text_of
from skillverdict.formats.source import array, string
from skillverdict.formats.timeline import NO_START, Timeline

_BOOKKEEPING = frozenset(
    {"reasoning", "additional_tools", "mcp_list_tools", "mcp_approval_response", "ghost_snapshot"}
)
_ARGUMENT_KEYS = ("arguments", "input", "action", "operation", "code", "queries")


def add_item(timeline: Timeline, item: dict[str, Any]) -> None:
    """Any item but a message."""
    kind = string(item["type"])
    id = item.get("call_id") or item.get("id")
    if kind == "shell_call":
        for number, command in enumerate(array(item["action"]["commands"])):
            timeline.call("shell", {"commands": [command]}, _command_id(id, number))
    elif kind == "shell_call_output" and not isinstance(item["output"], str):
        _shell_results(timeline, id, item["output"])
    elif kind.endswith("_call"):
        _call(timeline, item, id)
    elif kind.endswith("_output"):
        failed = item.get("status") in ("failed", "incomplete")
        timeline.result(id, text_of(item.get("output")), failed=failed)
    elif kind == "compaction":
        timeline.gap(NO_START)
    elif kind not in _BOOKKEEPING:
        timeline.not_understood(kind)


def _call(timeline: Timeline, item: dict[str, Any], id: Any) -> None:
    name = item.get("name") or item["type"].removesuffix("_call")
    if (namespace := item.get("namespace") or "").startswith("mcp__"):
        name = f"{namespace.removesuffix('__')}__{name}"
    arguments = next((item[key] for key in _ARGUMENT_KEYS if key in item), None)
    timeline.call(name, arguments_of(arguments), id)
    hosted = "call_id" not in item and item["type"] not in ("function_call", "custom_tool_call")
    if hosted and item.get("status") != "in_progress":
        # The service ran this tool itself, so no output item follows.
        outcome = item.get("error") or item.get("output") or item.get("outputs")
        failed = item.get("error") or item.get("status") == "failed"
        timeline.result(id or name, text_of(outcome) or None, failed=failed)


def _shell_results(timeline: Timeline, id: Any, outputs: Any) -> None:
    for number, output in enumerate(array(outputs)):
        outcome = output.get("outcome") or {}
        timeline.result(
            _command_id(id, number),
            (output.get("stdout") or "") + (output.get("stderr") or ""),
            failed=outcome.get("type") == "timeout",
            exit_code=outcome.get("exit_code"),
        )


def _command_id(id: Any, number: int) -> Any:
    """Each command of a shell call has its own outcome, so each becomes a call."""
    return f"{id}#{number + 1}" if number else id
