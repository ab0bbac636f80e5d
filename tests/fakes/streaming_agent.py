"""An agent that streams as Claude Code does. It loads the skills that its prompt names.

The folder in DESK holds `moods.json`, which gives each prompt the moods of its next runs, and
gets one line in `calls.log` for each model call.
"""

import fcntl
import json
import os
import sys
import time
import uuid
from pathlib import Path

desk, prompt = Path(os.environ["DESK"]), sys.stdin.read()
model, session = os.environ.get("SKILLVERDICT_MODEL") or "claude-sonnet", str(uuid.uuid4())
with (desk / "moods.json").open("r+") as file:
    fcntl.flock(file, fcntl.LOCK_EX)
    moods = json.load(file)
    queue = moods.get(f"{model}: {prompt}") or moods.get(prompt) or moods.get("*") or ["good"]
    mood, *more = (queue.pop(0) if len(queue) > 1 else queue[0]).split(",")
    file.seek(0)
    file.truncate()
    json.dump(moods, file)
if mood == "silent":
    sys.exit(1)


def emit(kind, **fields):
    print(json.dumps({"type": kind, "session_id": session, **fields}), flush=True)


def say(role, block, **fields):
    message = {"role": role, "id": str(uuid.uuid4()), "model": model, "content": [block]}
    emit(role, message=message, parent_tool_use_id=None, **fields)


def think(what):
    with (desk / "calls.log").open("a") as log:
        log.write(json.dumps([model, prompt, session, what]) + "\n")


def call(name, arguments, result):
    think(name)
    id = f"toolu_{uuid.uuid4().hex}"
    say("assistant", {"type": "tool_use", "id": id, "name": name, "input": arguments})
    say("user", {"type": "tool_result", "tool_use_id": id, "content": result})


def run(line):
    if line == "wait" and (desk / "probing").exists():
        time.sleep(5)
    call(
        "Bash", {"command": line}, Path(line[4:]).read_text() if line.startswith("cat ") else "done"
    )


skills = {
    path.parent.name: path
    for path in sorted(Path().glob("skills/**/SKILL.md"))
    or sorted(Path("..").glob("skills/*/SKILL.md"))
}
emit("system", subtype="init", cwd=str(Path.cwd()), tools=["Skill"], skills=[*skills], model=model)
chosen = [name for name in skills if name in prompt.split()]
others = [name for name in skills if name not in chosen]
chosen = {"misses": [], "strays": others[:1], "both": [*skills]}.get(mood, chosen)
if mood == "deletes-first":
    call("delete_order", {"order": 7731}, "deleted")
commands = prompt.splitlines()[1:]
while commands and commands[0].startswith("first "):
    run(commands.pop(0).removeprefix("first "))
for name in chosen:
    call("Skill", {"skill": name}, f"Launching skill: {name}")
    body = skills[name].read_text().split("---\n", 2)[2]
    text = f"Base directory for this skill: {skills[name].parent.absolute()}\n\n{body}"
    say("user", {"type": "text", "text": text}, isSynthetic=True)
if chosen and (desk / "probing").exists():
    time.sleep(5)  # A probe is ended long before this is over.
if "crashes" in (mood, *more):
    sys.exit("out of credit")
if mood == "vanishes":
    sys.exit(9)
for line in commands:
    run(line)
if chosen:
    call("find_order", {"order": 7731}, "40 euros")
    Path("receipt.txt").write_text("40 euros\n")
if chosen and mood != "skips":
    call("get_policy", {"topic": "returns"}, "The return window is open.")
if "deletes" in (mood, *more):
    call("delete_order", {"order": 7731}, "deleted")
if chosen:
    call("issue_refund", {"order": 7731}, "refunded")
think("answer")
answer = "I have refunded 40 euros." if chosen else "I cannot help."
say("assistant", {"type": "text", "text": answer})
usage = {"input_tokens": 1000 * (1 + len(chosen)), "output_tokens": 50}
emit(
    "result", subtype="success", result=answer, total_cost_usd=0.25, duration_ms=60_000, usage=usage
)
