"""Gemini CLI's `--output-format stream-json`."""

from collections.abc import Iterator
from typing import Any

from skillverdict.formats.source import Source, string
from skillverdict.formats.timeline import EARLIER_TURN_OPEN, NO_START, Timeline
from skillverdict.model.trajectory import Trajectory

# The stream holds what the screen showed. For these tools that is not what the model received.
_SUMMARISED = frozenset({
    "activate_skill", "read_file", "read_many_files", "list_directory", "glob", "grep_search",
    "search_file_content", "web_fetch", "google_web_search",
})  # fmt: skip
_SHELL = "run_shell_command"
_NO_ID = "call"
"""Calls that share an id are answered in order."""


def read(records: Iterator[Any], source: Source) -> Iterator[Trajectory]:
    streams: dict[str | None, _Stream] = {}
    stream = None
    for record in records:
        if record.get("type") == "init" or stream is None:
            id = record.get("session_id")
            stream = streams.setdefault(id, _Stream(Timeline(source, "gemini-cli", "stream", id)))
            if record.get("type") != "init":
                stream.timeline.gap(NO_START)
        stream.add(record)
    return (stream.finish() for stream in streams.values())


class _Stream:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._deltas: list[str] = []
        self._deltas_place = ""
        self._ended = True

    def add(self, record: dict[str, Any]) -> None:
        timeline, kind = self.timeline, record.get("type")
        if kind == "init" and not self._ended:
            timeline.stopped(EARLIER_TURN_OPEN)
        self._ended = kind == "result"
        if kind == "message" and record["role"] == "assistant":
            self._deltas_place = self._deltas_place if self._deltas else timeline.source.place
            self._deltas.append(string(record["content"]))
            return
        self._say_deltas()
        if kind == "message":
            timeline.say("user", record["content"])
        elif kind == "tool_use":
            id = record.get("tool_id") or _NO_ID
            timeline.call(record["tool_name"], record.get("parameters") or {}, id)
        elif kind == "tool_result":
            self._result(record)
        elif kind == "result":
            if record.get("status", "success") != "success":
                timeline.stopped((record.get("error") or {}).get("message"))
        elif kind == "error" and record.get("severity") == "error":
            timeline.stopped(record.get("message"))
        elif kind != "init":
            timeline.unknown(kind, record)

    def _say_deltas(self) -> None:
        if self._deltas:
            with self.timeline.source.at(self._deltas_place):
                self.timeline.say("assistant", "".join(self._deltas))
            self._deltas.clear()

    def _result(self, record: dict[str, Any]) -> None:
        id = record.get("tool_id") or _NO_ID
        call = self.timeline.find(id)
        failed, output = record["status"] != "success", record.get("output")
        if failed:
            output = output or (record.get("error") or {}).get("message")
        elif call and call.name != _SHELL and (call.name in _SUMMARISED or not output):
            output = None
        self.timeline.result(id, output, failed=failed)

    def finish(self) -> Trajectory:
        self._say_deltas()
        return self.timeline.finish(ended=self._ended)
