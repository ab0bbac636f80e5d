"""Folders of recordings, folders that are one, and sub-agents' side files."""

import json
import shutil
from typing import NamedTuple

import pytest

from formats import samples
from formats.samples import RUNS, calls, gaps, read_one, save
from skillverdict import formats
from skillverdict.model.errors import UnreadableRecording


def renamed(name):
    """The sample as the sub-agent `kid` would have written it, with call ids of its own."""
    text = json.dumps(samples.values(name))
    for number in "123":
        text = text.replace(f'"c{number}"', f'"k{number}"')
    return json.loads(text if name.startswith("claude") else text.replace('"s1"', '"kid"'))


def claude(agent):
    parent, child = samples.values(n := "claude-code.transcript.jsonl"), renamed(n)
    parent[8]["toolUseResult"] = {"agentId": agent}
    child = [
        {"isSidechain": True, "agentId": "kid"} | each | {"isSidechain": True} for each in child
    ]
    return parent, child[1:]


def codex(agent):
    parent, child = samples.values(n := "codex.rollout-classic.jsonl"), renamed(n)
    parent[8]["payload"]["item"] = {
        "type": "SubAgentActivity",
        "id": "c2",
        "agent_thread_id": agent,
    }
    child[0]["payload"]["parent_thread_id"] = "s1"
    return parent, child


def gemini(agent):
    parent, child = samples.values(n := "gemini-cli.chat.jsonl"), renamed(n)
    parent[8]["toolCalls"][0]["agentId"] = agent
    child[0]["kind"] = "subagent"
    return parent, child


def opencode(agent):
    parent, child = samples.values(n := "opencode.export.json"), renamed(n)
    task = parent[0]["messages"][2]["parts"][1]
    task["tool"], task["state"]["metadata"] = "task", {"sessionId": agent}
    child[0]["info"]["parentID"] = "s1"
    return parent, child


class Layout(NamedTuple):
    records: object
    side_file: str


@pytest.fixture(
    params=[
        Layout(claude, "run/subagents/agent-kid.jsonl"),
        Layout(claude, "s1/subagents/agent-kid.jsonl"),
        Layout(claude, "agent-kid.jsonl"),
        Layout(gemini, "child.jsonl"),
        Layout(codex, "rollout-2026-05-01-kid.jsonl"),
        Layout(codex, "run/rollout-2026-05-01-kid.jsonl"),
        Layout(gemini, "s1/kid.jsonl"),
        Layout(opencode, "child.json"),
    ],
    ids=lambda layout: f"{layout.records.__name__}:{layout.side_file}",
)
def layout(request):
    return request.param


@pytest.fixture
def family(layout, tmp_path):
    parent, child = layout.records("kid")
    folder = tmp_path / "runs"
    return save(folder / "run.jsonl", parent), save(folder / layout.side_file, child)


def test_a_side_file_is_joined_behind_its_call(family):
    run = read_one(family[0])
    assert [call.agent for call in calls(run)] == [None, None, "kid", "kid", "kid", None]
    assert calls(run)[2].place.startswith(f"{family[1].name} ")
    assert [role for role, _ in samples.said(run)].count("user") == 1
    assert (run.gaps, run.answer) == ((), samples.ANSWER)


def test_a_side_file_is_no_trial_of_its_own(family):
    parent, child = family
    assert formats.recordings([parent.parent]) == formats.recordings([child, parent]) == [parent]
    assert formats.recordings([child]) == [child]
    assert "not the whole run" in gaps(read_one(child))


def test_a_missing_cut_or_damaged_side_file_is_a_gap(family):
    parent, child = family
    text = child.read_text()
    child.write_text(text[:-9])
    assert child.name in gaps(read_one(parent))
    child.write_text(f"{text}oops}}\n{text}")
    assert "is unreadable: line" in gaps(read_one(parent))
    child.unlink()
    assert "sub-agent kid is missing" in gaps(read_one(parent))


@pytest.mark.parametrize("linked", ["file", "folder"])
def test_a_side_file_is_not_reached_through_a_link(family, tmp_path, linked):
    parent, child = family
    link = child if linked == "file" or child.parent == parent.parent else child.parent
    link.symlink_to(link.rename(tmp_path / "elsewhere"))
    run = read_one(parent)
    assert (len(calls(run)), "is missing" in gaps(run)) == (3, True)


def test_recorded_ids_are_not_paths(layout, tmp_path):
    parent, child = layout.records("../outside/kid")
    save(tmp_path / "outside" / "kid.jsonl", child)
    records = json.loads(json.dumps(parent).replace('"s1"', '"../outside"'))
    run = read_one(save(tmp_path / "runs" / "run.jsonl", records))
    assert (len(calls(run)), "is missing" in gaps(run)) == (3, True)


def test_a_claude_side_file_that_no_result_names_is_still_read(tmp_path):
    parent, child = claude("kid")
    save(tmp_path / "run/subagents/agent-kid.jsonl", child)
    save(tmp_path / "run/subagents/agent-kid.meta.json", [{"agentType": "general"}])
    path = save(tmp_path / "run.jsonl", parent[:8])
    assert [call.agent for call in calls(read_one(path))] == [None, None, "kid", "kid", "kid"]
    assert formats.recordings([tmp_path]) == [path]


def test_a_side_file_left_by_an_earlier_recording_is_ignored(tmp_path):
    _, child = claude("kid")
    save(
        tmp_path / "run/subagents/agent-kid.jsonl", [{**each, "sessionId": "s0"} for each in child]
    )
    run = read_one(save(tmp_path / "run.jsonl", samples.values("claude-code.transcript.jsonl")))
    assert [call.agent for call in calls(run)] == [None, None, None]


def test_side_files_that_name_each_other_are_read_once(tmp_path):
    parent, child = gemini("kid")
    child[8]["toolCalls"][0]["agentId"] = "kid"
    save(tmp_path / "s1/kid.jsonl", child)
    assert len(calls(read_one(save(tmp_path / "run.jsonl", parent)))) == 6


def test_a_folder_expands_to_its_recordings(tmp_path):
    assert formats.recordings([RUNS]) == [RUNS / name for name in samples.NAMES]
    for name in ("b/2.json", "a.log", "README.md", "b/SKILL.md", ".DS_Store", ".git/x"):
        save(tmp_path / name, [])
    assert formats.recordings([tmp_path]) == [tmp_path / "a.log", tmp_path / "b/2.json"]


def test_what_cannot_be_read_is_kept_to_be_refused(tmp_path):
    (empty := tmp_path / "empty").mkdir()
    (linking := tmp_path / "linking").mkdir()
    (linking / "run.json").symlink_to(RUNS / "atif.json")
    causes = {
        empty: "no recordings",
        linking: "run.json is a symbolic link",
        empty / "x": "No such",
    }
    assert formats.recordings(causes) == list(causes)
    for path, cause in causes.items():
        with pytest.raises(UnreadableRecording, match=cause):
            formats.read(path, "")


@pytest.fixture(params=["strands.session-dir", "openhands.conversation"])
def folder(request, tmp_path):
    return shutil.copytree(RUNS / request.param, tmp_path / "saved" / "one")


def numbered(folder):
    return sorted(path for path in folder.rglob("*.json") if path.name.startswith(("mes", "event")))


def test_the_folder_around_one_recording_is_that_recording(folder):
    assert formats.recordings([folder.parent]) == [folder.parent]
    assert read_one(folder.parent) == read_one(folder)


def test_a_missing_member_is_a_gap(folder):
    numbered(folder)[3].unlink()
    numbered(folder)[3].unlink()
    assert "is missing" in gaps(read_one(folder))


def test_a_damaged_or_linked_member_is_refused(folder, tmp_path):
    member = numbered(folder)[2]
    member.symlink_to(member.rename(tmp_path / "elsewhere"))
    with pytest.raises(UnreadableRecording, match="symbolic link"):
        read_one(folder)
    member.unlink()
    member.write_text('{"message": ')
    with pytest.raises(UnreadableRecording, match=f"{member.name} is not valid JSON"):
        read_one(folder)


def test_an_openhands_task_is_joined_by_its_prompt(tmp_path):
    folder = shutil.copytree(RUNS / "openhands.conversation", tmp_path / "run")
    task = samples.values("openhands.events.json")[0][4] | {"tool_name": "task"}
    task["tool_call"]["arguments"] = json.dumps({"prompt": samples.REQUEST})
    save(numbered(folder)[4], [task])
    assert "sub-agent started in event-00004" in gaps(read_one(folder))
    save(folder / "subagents/kid/base_state.json", [{}])
    for number, event in enumerate(renamed("openhands.events.json")[0]):
        save(folder / f"subagents/kid/events/event-{number}.json", [event])
    run = read_one(folder)
    assert [call.agent for call in calls(run)] == [None, None, "kid", "kid", "kid", None]
    assert run.gaps == ()
