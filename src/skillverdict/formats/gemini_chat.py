"""Gemini CLI's saved chats: a log of updates, in which a message's last version stands."""

import re
from collections.abc import Iterator
from typing import Any

from skillverdict.formats import sidefiles
from skillverdict.formats.content import add_content, arguments_of, function_response, text_of
from skillverdict.formats.source import Source, array, string
from skillverdict.formats.timeline import ONLY_A_PART, Timeline
from skillverdict.model.trajectory import Trajectory

_FINISHED = ("success", "error", "cancelled")
_NOTICES = ("info", "warning", "error")


def read(records: Iterator[Any], source: Source) -> Iterator[Trajectory]:
    chats: dict[str, _Chat] = {}
    for record in records:
        if "sessionId" in record:
            id = record["sessionId"]
            chat = chats.setdefault(id, _Chat(Timeline(source, "gemini-cli", "chat", id)))
            if record.get("kind") == "subagent":
                chat.timeline.gap(ONLY_A_PART)
            for message in source.numbered("message", record.get("messages")):
                chat.update(message)
        elif chats:
            chat.update(record)
        else:
            raise ValueError("a chat without its header")
    return (chat.finish() for chat in chats.values())


class _Chat:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._messages: dict[str, tuple[str, dict[str, Any]]] = {}

    def update(self, record: dict[str, Any]) -> None:
        """Patches and rewinds change what the model sees later, not what already happened."""
        place = self.timeline.source.place
        if "id" in record:
            self._messages[record["id"]] = place, record
            for call in array(record.get("toolCalls")):
                self._note_catalog(call)
        elif "$set" in record:
            for message in array(record["$set"].get("messages")):
                self._messages.setdefault(message["id"], (place, message))
        elif "$patch" in record:
            for change in array(record["$patch"].get("updates")):
                if change["id"] not in self._messages:
                    self.timeline.unknown("a patch to a missing message", change)
        else:
            self.timeline.unknown(next(iter(record), None), record)

    def _note_catalog(self, call: dict[str, Any]) -> None:
        """Until it has run, a call carries its tool's description, which lists the skills."""
        if call["name"] == "activate_skill" and call.get("status") != "success":
            listed = string(call.get("description") or "").partition("(Available: ")[2]
            if names := re.findall(r"'([^']+)'", listed.partition(")")[0]):
                self.timeline.offer((name, None) for name in names)

    def finish(self) -> Trajectory:
        timeline = self.timeline
        for place, message in self._messages.values():
            timeline.source.place = place
            if message["type"] in ("user", "gemini"):
                self._content(message)
                for call in array(message.get("toolCalls")):
                    self._call(call)
            elif message["type"] not in _NOTICES:
                timeline.unknown(message["type"], message)
        timeline.require_start()
        return timeline.finish()

    def _content(self, message: dict[str, Any]) -> None:
        content = message.get("content") or ""
        parts = content if isinstance(content, list) else [content]
        listed = {call.get("id") for call in array(message.get("toolCalls"))}
        parts = [part for part in parts if not self._repeats(part, listed)]
        if message["type"] == "gemini":
            add_content(self.timeline, "assistant", parts)
        else:
            injected = text_of(parts[:1]).startswith("<session_context>")
            add_content(self.timeline, "harness" if injected else "user", parts)

    def _repeats(self, part: Any, listed: set[str]) -> bool:
        """Whether a part only repeats an entry of `toolCalls`."""
        if isinstance(part, str):
            return False
        if call := part.get("functionCall"):
            return call.get("id") in listed
        return self.timeline.answered((part.get("functionResponse") or {}).get("id"))

    def _call(self, call: dict[str, Any]) -> None:
        timeline, id = self.timeline, call.get("id") or call["name"]
        timeline.call(call["name"], call.get("args") or {}, id)
        if call.get("status") in _FINISHED:
            output, failed = _outcome(call.get("result"))
            timeline.result(id, output, failed=failed or call["status"] != "success")
        if call["name"] == "complete_task" and call.get("status") == "success":
            timeline.answer = text_of(call.get("args"))
        if call.get("agentId") and not sidefiles.join(timeline, id, call["agentId"]):
            self._recent_activity(call)

    def _recent_activity(self, call: dict[str, Any]) -> None:
        """Without its side file, a sub-agent's latest calls still show, with no results."""
        timeline, display = self.timeline, call.get("resultDisplay")
        timeline.agent = call["agentId"]
        for each in array(display.get("recentActivity") if isinstance(display, dict) else None):
            if each["type"] == "tool_call":
                timeline.call(each["content"], arguments_of(each.get("args")), each["id"])
                if each["status"] != "running":
                    timeline.result(each["id"], None, failed=each["status"] != "completed")
        timeline.agent = None


def _outcome(result: Any) -> tuple[str | None, bool]:
    parts = result if isinstance(result, list) else [result] if result else []
    outcomes = [
        function_response(part["functionResponse"].get("response"))
        if isinstance(part, dict) and "functionResponse" in part
        else (text_of([part]), False)
        for part in parts
    ]
    output = "\n".join(text for text, _ in outcomes) if outcomes else None
    return output, any(failed for _, failed in outcomes)
