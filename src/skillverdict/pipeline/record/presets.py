"""How each coding harness is run without a terminal, and where it keeps its fullest record.

Each reads the prompt from standard input. None is given a permission that it would not have.
"""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from skillverdict.config.settings import Recorder
from skillverdict.config.workspace import Workspace


class Preset(NamedTuple):
    program: str
    arguments: tuple[str, ...]
    session_key: str
    """The key under which standard output gives the session's id."""
    skill_folders: tuple[str, ...]
    """Where it looks for a project's skills."""
    needs: tuple[str, ...] = ()
    """Permissions without which it offers no skill. Only the user's own config grants them."""
    warm_up: tuple[str, ...] = ()
    """Arguments for a first start on its own, where parallel first starts would collide."""
    export: tuple[str, ...] = ()
    """Arguments that print a session, given its id. Without them it is a file, found as follows."""
    home_variable: str = ""
    home: str = "~"
    session_file: str = ""
    """A glob under its home."""
    side_files: str = ""
    """A glob for the session's sub-agents; otherwise each is a session, named under `child_key`."""
    child_key: str = ""

    def split(self, command: Sequence[str]) -> tuple[list[str], list[str]]:
        """The user's `command` as the words that start the harness, and further arguments."""
        end = len(list(takewhile(lambda word: not word.startswith("-"), command)))
        # A launcher may have options of its own, as in `npx -y @openai/codex`.
        named = [n for n, word in enumerate(command, 1) if Path(word).name.startswith(self.program)]
        if end and named:
            end = max(end, named[0])
        return list(command[:end]) or [self.program], list(command[end:])

    def files(self, pattern: str, session: str) -> list[Path]:
        home = Path(os.environ.get(self.home_variable) or self.home).expanduser()
        return sorted(home.glob(pattern.format(id=session, short=session[:8])))


PRESETS = {
    "claude-code": Preset(
        "claude",
        ("--print", "--output-format", "stream-json", "--verbose"),
        session_key="session_id",
        skill_folders=(".claude/skills",),
        home_variable="CLAUDE_CONFIG_DIR",
        home="~/.claude",
        session_file="projects/*/{id}.jsonl",
        side_files="projects/*/{id}/subagents/**/agent-*.jsonl",
    ),
    "codex": Preset(
        "codex",
        ("exec", "--json"),
        session_key="thread_id",
        skill_folders=(".agents/skills", ".codex/skills"),
        home_variable="CODEX_HOME",
        home="~/.codex",
        session_file="sessions/*/*/*/rollout-*-{id}.jsonl",
        child_key="agent_thread_id|agent_id",
    ),
    "gemini-cli": Preset(
        "gemini",
        ("--output-format", "stream-json"),
        session_key="session_id",
        skill_folders=(".gemini/skills", ".agents/skills"),
        needs=("--skip-trust", "--allowed-tools", "activate_skill"),
        home_variable="GEMINI_CLI_HOME",
        session_file=".gemini/tmp/*/chats/session-*-{short}.jsonl",
        side_files=".gemini/tmp/*/chats/{id}/**/*.jsonl",
    ),
    "opencode": Preset(
        "opencode",
        ("run", "--format", "json"),
        session_key="sessionID",
        skill_folders=(".opencode/skills", ".agents/skills", ".claude/skills"),
        warm_up=("session", "list"),
        export=("export",),
        child_key="sessionId",
    ),
}


def cautions(recorder: Recorder, workspace: Workspace) -> Iterator[str]:
    """Why the harness might not offer the skills, which would waste every run."""
    if not recorder.harness:
        return
    preset = PRESETS[recorder.harness]
    added = preset.split(recorder.command)[1]
    above = [f for f in workspace.folder.parents if f.is_relative_to(workspace.root)]
    places = (f / name for f in (workspace.folder, *above) for name in preset.skill_folders)
    if not any(place.is_dir() for place in places) and "--plugin-dir" not in " ".join(added):
        place = preset.skill_folders[0]
        link = f"mkdir -p {Path(place).parent} && ln -s ../skills {place}"
        yield (
            f"{recorder.harness} looks for skills in {place}, which does not exist. "
            f"Unless it gets them another way, link them there, as in: {link}"
        )
    if preset.needs and not any(
        re.match("--(allowed-tools|policy|approval|yolo)|-y", w) for w in added
    ):
        yield (
            f"{recorder.harness} offers no skill unless it may load one. If its own settings do "
            f"not allow that, set `command: [{', '.join((preset.program, *preset.needs))}]`."
        )
