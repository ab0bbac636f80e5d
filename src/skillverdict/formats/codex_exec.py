"""The event stream of `codex exec --json`."""

from collections.abc import Iterator
from typing import Any

from skillverdict.formats.content import text_of
from skillverdict.formats.source import Source
from skillverdict.formats.timeline import EARLIER_TURN_OPEN, NO_START, Timeline
from skillverdict.model.trajectory import Trajectory

_NOT_CALLS = ("reasoning", "error")
_BOOKKEEPING_KEYS = ("id", "type", "status")


def read(records: Iterator[Any], source: Source) -> Iterator[Trajectory]:
    threads: dict[str | None, Timeline] = {}
    ended: dict[Timeline, bool] = {}
    timeline = None
    for record in records:
        kind = record.get("type")
        if kind == "thread.started" or timeline is None:
            id = record.get("thread_id")
            timeline = threads.setdefault(id, Timeline(source, "codex", "exec", id))
            if kind != "thread.started":
                timeline.gap(NO_START)
            elif not ended.get(timeline, True):
                timeline.stopped(EARLIER_TURN_OPEN)
        if kind in ("item.started", "item.completed"):
            _item(timeline, record["item"], completed=kind == "item.completed")
        elif kind == "turn.failed":
            timeline.stopped((record.get("error") or {}).get("message"))
        elif kind not in ("thread.started", "item.updated"):
            timeline.unknown(kind, record)
        ended[timeline] = kind == "turn.completed"
    for timeline in threads.values():
        yield timeline.finish(
            ended=ended[timeline], shows_invoked_skills_in="the session's rollout"
        )


def _item(timeline: Timeline, item: dict[str, Any], *, completed: bool) -> None:
    if item["type"] == "agent_message":
        if completed:
            timeline.say("assistant", item["text"])
    elif item["type"] not in _NOT_CALLS:
        name, arguments, output = _as_call(timeline, item)
        id = item.get("id") or name
        if not timeline.awaits(id) or not completed:
            timeline.call(name, arguments, id)
        if completed and item.get("status") != "in_progress":
            failed = item.get("status", "completed") != "completed"
            timeline.result(id, output, failed=failed, exit_code=item.get("exit_code"))


def _as_call(timeline: Timeline, item: dict[str, Any]) -> tuple[str, Any, str | None]:
    kind = item["type"]
    fields = {key: value for key, value in item.items() if key not in _BOOKKEEPING_KEYS}
    if kind == "command_execution":
        return kind, {"command": item["command"]}, item.get("aggregated_output")
    if kind == "mcp_tool_call":
        return mcp_call(item)
    if kind == "collab_tool_call":
        return item["tool"], fields, None
    if kind == "file_change":
        return "apply_patch", fields, None
    if kind not in ("web_search", "todo_list"):
        timeline.not_understood(kind)
    return kind, fields, None


def mcp_call(item: dict[str, Any]) -> tuple[str, Any, str]:
    """The name, arguments and result of an MCP item, which a rollout spells the same way."""
    result, error = item.get("result") or {}, item.get("error") or {}
    output = result.get("content") or result.get("structured_content") or error.get("message")
    return f"mcp__{item['server']}__{item['tool']}", item.get("arguments") or {}, text_of(output)
