"""What each harness calls its tools and their arguments."""

import shlex
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal

from skillverdict.loads.names import is_skill_file, resolved
from skillverdict.model.run import ToolHints
from skillverdict.model.trajectory import Call

Kind = Literal[
    "loader", "lister", "reader", "editor", "writer", "shell", "poll", "delegate", "other"
]

# Names are lower-case and without underscores, so that `ReadFile` is `read_file`.
_TOOLS: dict[Kind, str] = {
    "loader": "skill skills loadskill activateskill invokeskill useskill readskill skillview",
    "lister": "listskills skillslist",
    "reader": "read readfile fileread readtextfile viewfile openfile readmanyfiles"
    " readmultiplefiles getfilecontents fsread cat",
    "editor": "view editor fileeditor texteditor strreplaceeditor strreplacebasededittool",
    "writer": "write writefile filewrite writetofile fswrite create createfile edit editfile"
    " multiedit replace strreplace replaceinfile applypatch filechange patch",
    "shell": "bash sh shell powershell terminal exec execute execcommand executebash"
    " executecommand bashcommand shellcommand shellcall localshell localshellcall commandexecution"
    " runbash runcommand runshell runshellcommand runinterminal runterminalcmd runterminalcommand",
    "poll": "writestdin",
    "delegate": "agent task subagent runsubagent spawnagent invokeagent useagent delegate"
    " delegatetask delegatetoagent swarm",
}
_KINDS = {name: kind for kind, names in _TOOLS.items() for name in names.split()}
# A toolset or an MCP server can put its own name in front of these.
_PREFIXED = (
    "load_skill", "activate_skill", "invoke_skill", "use_skill", "list_skills", "read_file",
    "read_text_file", "read_multiple_files", "write_file", "edit_file", "execute_command",
    "run_command",
)  # fmt: skip

SKILL_KEYS = ("skill_name", "skill", "name", "skillName", "command")
SKILL_ARGUMENT_KEYS = ("args", "arguments")
RESOURCE_KEYS = ("file_path", "resource")
"""With one of these, a loader fetches a file that is bundled with the skill."""
PATH_KEYS = (
    "file_path", "path", "filePath", "absolute_path", "target_file", "filename", "file", "paths",
)  # fmt: skip
COMMAND_KEYS = ("command", "cmd", "commands", "script")
FOLDER_KEYS = ("workdir", "cwd", "work_dir", "dir_path", "directory", "working_directory")
PROCESS_KEYS = ("session_id",)
SCRIPT_KEYS = ("file_path", "script_name")
"""Of `run_skill_script`, which runs a file that is bundled with a skill."""
TASK_KEYS = ("subagent_type", "agent_type", "prompt")
"""`task` and `agent` are also names of business tools; these arguments mark a delegation."""

SHELLS_THAT_KEEP_STATE = frozenset({"Bash", "bash", "terminal", "execute_bash", "powershell"})
READERS_THAT_NUMBER_WITH_A_DOT = frozenset({"view"})
READ_LIMIT = 2000
"""Where some read tools stop without saying so."""
_FILE_OPENINGS = ("---", "1\t---", "     1\t---", "1: ---", '{"content": "---', '{"result": "---')
"""A tool of any name is a read tool when it answers a SKILL.md's path with a frontmatter."""
_OFFSET_FROM_ZERO = frozenset({"read_file"})

_UNDERSCORE_PREFIX = {"gemini": "mcp_", "opencode": ""}
"""Harnesses that join an MCP server's name to its tool's with one underscore, after this text."""
_HYPHEN_PREFIX = ("copilot",)
_OWN_UNDERSCORED_TOOLS = frozenset({"apply_patch", "plan_enter", "plan_exit"})


def kind_of(call: Call, hints: ToolHints) -> Kind:
    if hints.loaders and hinted(call.name, hints.loaders):
        return "loader"
    if hints.subagents and hinted(call.name, hints.subagents):
        return "delegate"
    kind = _kind_by_name(call.name)
    if kind == "other":
        shows_a_file = call.output and call.output.startswith(_FILE_OPENINGS)
        return "reader" if shows_a_file and skill_file_argument(call) else kind
    if kind == "shell" and call.input and main_argument(call, COMMAND_KEYS) is None:
        return "other"
    if kind == "editor":
        return "reader" if argument(call, ("command",)) in (None, "view") else "writer"
    if kind == "delegate" and call.name.lower() in ("task", "agent") and call.input:
        return kind if argument(call, TASK_KEYS) else "other"
    return kind


@lru_cache(maxsize=4096)
def _kind_by_name(name: str) -> Kind:
    bare = _unqualified(name).lower()
    bare = next((tool for tool in _PREFIXED if bare.endswith((f"_{tool}", f"-{tool}"))), bare)
    return _KINDS.get(bare.replace("_", ""), "other")


def _unqualified(name: str) -> str:
    return name.split("__", 2)[-1] if name.startswith("mcp__") else name.rpartition(".")[2]


def hinted(name: str, hinted_names: Iterable[str]) -> str | None:
    """The name under which the config mentions a tool, if it does."""
    return next((each for each in (name, _unqualified(name)) if each in hinted_names), None)


def tool_names(name: str, harness: str) -> tuple[str, ...]:
    """The recorded name, then the same without its MCP prefix."""
    names = [name, _unqualified(name)]
    for known, prefix in _UNDERSCORE_PREFIX.items():
        own = name in _OWN_UNDERSCORED_TOOLS
        if known in harness and name.startswith(prefix) and not own:
            # The server's name could hold underscores too, but so could the tool's.
            names.append(name.removeprefix(prefix).partition("_")[2])
    if any(known in harness for known in _HYPHEN_PREFIX):
        names.append(name.rpartition("-")[2])
    return tuple(dict.fromkeys(filter(None, names)))


def argument(call: Call, keys: Iterable[str]) -> Any:
    """The first of these arguments that the call has."""
    if isinstance(call.input, dict):
        for key in keys:
            if (value := call.input.get(key)) is not None:
                return value
    return None


def main_argument(call: Call, keys: Iterable[str]) -> Any:
    """Some traces record a tool's only argument bare."""
    return call.input if isinstance(call.input, str | list) else argument(call, keys)


def skill_file_argument(call: Call) -> str | None:
    """The path of a SKILL.md under any key, unless the call also brings text to put there."""
    values = call.input.values() if isinstance(call.input, dict) else [call.input]
    texts = [value for value in values if isinstance(value, str)]
    if any("\n" in text for text in texts):
        return None
    return next((text for text in texts if is_skill_file(resolved(text))), None)


def command_of(call: Call) -> str:
    """A shell call's code, whether it was given as text, as one program's words or as a list."""
    given = main_argument(call, COMMAND_KEYS)
    if not isinstance(given, list):
        return given if isinstance(given, str) else ""
    entries = [str(each.get("command") if isinstance(each, dict) else each) for each in given]
    if argument(call, ("commands",)) or not entries:
        return "\n".join(f"(\n{entry}\n)" for entry in entries)
    is_words = " " not in entries[0] or entries[0].endswith(".exe")
    return shlex.join(entries) if is_words else "\n".join(entries)


def line_range(call: Call) -> tuple[int, int | None]:
    """The first line that a read asked for, from 1, and how many lines at most."""

    def number(*keys: str) -> int | None:
        value = str(argument(call, keys)).removesuffix(".0")
        return int(value) if value.isdecimal() and len(value) < 10 else None

    first, last = number("start_line", "startLine"), number("end_line", "endLine")
    match argument(call, ("view_range",)):
        case [int(start), int(end)]:
            first, last = start, end if end > 0 else None
    if (offset := number("offset")) is not None:
        first = offset + (call.name in _OFFSET_FROM_ZERO)
    first = first or 1
    return first, last - first + 1 if last else number("limit", "head")
