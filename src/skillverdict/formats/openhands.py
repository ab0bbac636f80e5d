"""The OpenHands SDK's events, as a list or as a persisted conversation folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skillverdict.formats import folders
from skillverdict.formats.content import add_content, arguments_of, text_of
from skillverdict.formats.source import Source, array
from skillverdict.formats.timeline import Timeline
from skillverdict.model.trajectory import Call, Message, Trajectory

_BOOKKEEPING = frozenset({
    "ConversationStateUpdateEvent", "Condensation", "CondensationRequest", "PauseEvent",
    "CondensationSummaryEvent", "LLMCompletionLogEvent", "TokenEvent", "HookExecutionEvent",
})  # fmt: skip
_REFUSALS = {"UserRejectObservation": "rejection_reason", "AgentErrorEvent": "error"}


def read(records: Iterator[Any], source: Source) -> Iterator[Trajectory]:
    """A system prompt opens each conversation."""
    timeline = Timeline(source, "openhands", "events")
    for event in records:
        if event["kind"] == "SystemPromptEvent" and timeline.events:
            yield _finish(timeline)
            timeline = Timeline(source, "openhands", "events")
        _add(timeline, event)
    yield _finish(timeline)


def read_folder(folder: Path, source: Source) -> Trajectory:
    state = folders.document(folder / "base_state.json", source)
    timeline = Timeline(source, "openhands", "conversation", state.get("id"))
    for event in folders.numbered_documents(folder / "events", "event-", timeline):
        _add(timeline, event)
    if state.get("execution_status") not in (None, "finished", "idle"):
        timeline.stopped(f"its status is {state['execution_status']}")
    _join_subagents(timeline, folder)
    return _finish(timeline)


def _join_subagents(timeline: Timeline, folder: Path) -> None:
    """Nothing links a task to its folder but the prompt, which the sub-agent receives."""
    calls = [event for event in timeline.events if isinstance(event, Call)]
    tasks = [call for call in calls if call.name == "task" and isinstance(call.input, dict)]
    task_ids = {text_of(task.input.get("prompt")): task.id for task in tasks}
    received: set[str] = set()
    for path in folders.members(folder / "subagents"):
        child = read_folder(path, timeline.source)
        said = [event.text for event in child.events if isinstance(event, Message)]
        received.update(said)
        call_id = next((task_ids[text] for text in said if text in task_ids), None)
        timeline.join(call_id, path.name, child, path.name)
    for task in tasks:
        if task.status != "failed" and text_of(task.input.get("prompt")) not in received:
            timeline.gap(f"the events of the sub-agent started in {task.place} are missing")


def _finish(timeline: Timeline) -> Trajectory:
    timeline.require_start()
    return timeline.finish()


def _add(timeline: Timeline, event: dict[str, Any]) -> None:
    kind = event["kind"]
    if kind == "SystemPromptEvent":
        for key in ("system_prompt", "dynamic_context"):
            timeline.say("system", (event.get(key) or {}).get("text"))
    elif kind == "MessageEvent":
        _message(timeline, event)
    elif kind == "ActionEvent":
        _action(timeline, event)
    elif kind == "ObservationEvent":
        _observation(timeline, event)
    elif kind in _REFUSALS:
        timeline.result(event.get("tool_call_id"), event.get(_REFUSALS[kind]), failed=True)
    elif kind == "ConversationErrorEvent":
        timeline.stopped(event.get("detail") or event.get("code"))
    elif kind not in _BOOKKEEPING:
        timeline.unknown(kind, event)


def _message(timeline: Timeline, event: dict[str, Any]) -> None:
    author, content = event["source"], event["llm_message"]["content"]
    if author == "agent":
        add_content(timeline, "assistant", content)
    else:
        add_content(timeline, "user" if author == "user" else "harness", content)
    skills = list(array(event.get("activated_skills")))
    bodies = _injected_bodies(text_of(event.get("extended_content")))
    for number, skill in enumerate(skills):
        timeline.notice(skill, bodies[number] if len(bodies) == len(skills) else None)


def _injected_bodies(text: str) -> list[str | None]:
    """One `<EXTRA_INFO>` block for each skill; its body follows the harness's introduction."""
    bodies: list[str | None] = []
    for block in text.split("<EXTRA_INFO>\n")[1:]:
        body = block.rpartition("</EXTRA_INFO>")[0].partition("\n\n")[2].lstrip("\n")
        if body.startswith("Skill location: "):
            body = body.partition("\n\n")[2]
        bodies.append(body.strip("\n") or None)
    return bodies


def _action(timeline: Timeline, event: dict[str, Any]) -> None:
    """`tool_call` holds what the model wrote. `action` is null where that was invalid."""
    timeline.say("assistant", text_of(event.get("thought")))
    written = (event.get("tool_call") or {}).get("arguments")
    arguments = event["action"] if written is None else arguments_of(written)
    if event["tool_name"] == "finish" and event.get("action"):
        timeline.say("assistant", event["action"]["message"])
    else:
        timeline.call(event["tool_name"], arguments, event.get("tool_call_id"))


def _observation(timeline: Timeline, event: dict[str, Any]) -> None:
    id = event.get("tool_call_id")
    call = timeline.find(id)
    tool = event.get("tool_name") or (call and call.name)
    if tool == "finish" or event["observation"].get("kind") == "FinishObservation":
        return
    seen = event["observation"]
    code = seen.get("exit_code")
    still_running = code == -1
    timeline.result(
        id,
        text_of(seen.get("content")),
        failed=seen.get("is_error"),
        exit_code=None if still_running else code,
    )
    # The terminal keeps its directory, so where one command ended is where the next one starts.
    if tool in ("terminal", "execute_bash"):
        timeline.cwd = (seen.get("metadata") or {}).get("working_dir")
