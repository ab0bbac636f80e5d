"""The month's stand-in for Claude Code. It writes a transcript, and counts its model calls.

With `--print`, as the preset starts it, it keeps a session file and runs the hooks of its settings.
Without, it is a plain `command` that streams to standard output.

The folder in MONTH holds `world.json`. Each run appends a dot to a file of its own there as it
starts a model call, and at its end a line with the processor time that it took.
"""

import itertools
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from month_task import LEDGER, steps_of

WAIT_SECONDS = 2
MODEL = "claude-sonnet-5"
WORDS = ["amount", "balance", "customer", "ledger", "order", "owner", "policy", "region", "total"]


class Session:
    def __init__(self, rng, tally, as_harness):
        self.rng = rng
        self.tally = tally
        self.id = self.new_id()
        self.last = None
        self.calls = 0
        self.file, self.hooks = sys.stdout, []
        if as_harness:
            settings = json.loads((Path.home() / ".claude/settings.json").read_text())
            groups = settings.get("hooks", {}).get("PostToolBatch", ())
            self.hooks = [hook["command"] for group in groups for hook in group["hooks"]]
            (folder := Path.home() / ".claude/projects/month").mkdir(parents=True)
            self.file = (folder / f"{self.id}.jsonl").open("w")
            print(json.dumps({"session_id": self.id}), flush=True)

    def new_id(self):
        return f"{self.rng.getrandbits(128):032x}"

    def prose(self, size):
        return " ".join(self.rng.choices(WORDS, k=size // 7 + 1))

    def write(self, kind, **fields):
        parent, self.last = self.last, self.new_id()
        record = {
            "parentUuid": parent,
            "isSidechain": False,
            "type": kind,
            **fields,
            "uuid": self.last,
            "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "cwd": str(Path.cwd()),
            "sessionId": self.id,
            "version": "2.1.358",
        }
        print(json.dumps(record), file=self.file, flush=True)

    def open(self, prompt, descriptions):
        self.write("user", message={"role": "user", "content": prompt})
        listing = "\n".join(f"- {name}: {text}" for name, text in descriptions.items())
        offers = {"type": "skill_listing", "content": listing, "names": list(descriptions)}
        rendered = [{"content": f"<system-reminder>\n{listing}\n</system-reminder>"}]
        self.write("attachment", attachment=offers | {"isInitial": True}, rendered=rendered)
        self.write("api-request-shape", shape={"tools": self.prose(20_000)})

    def ask_model(self, block, seconds):
        """It starts at once after the last result, and counts even if it is cut off."""
        os.write(self.tally, b".")
        time.sleep(seconds)
        self.calls += 1
        message = {
            "id": f"msg_{self.new_id()[:22]}",
            "role": "assistant",
            "model": MODEL,
            "content": [block],
            "stop_reason": "tool_use" if block["type"] == "tool_use" else "end_turn",
            "usage": {"input_tokens": 15_000 + 300 * self.calls, "output_tokens": 120},
        }
        self.write("assistant", message=message)

    def call(self, name, arguments, result, seconds):
        id = f"toolu_{self.new_id()[:22]}"
        self.ask_model({"type": "tool_use", "id": id, "name": name, "input": arguments}, seconds)
        block = {"type": "tool_result", "tool_use_id": id, "content": result, "is_error": False}
        message = {"role": "user", "content": [block]}
        self.write("user", message=message, toolUseResult={"stdout": result})
        return id

    def load(self, skill, body, seconds):
        id = self.call("Skill", {"skill": skill}, f"Launching skill: {skill}", seconds)
        text = f"Base directory for this skill: {Path('skills', skill).absolute()}\n\n{body}"
        message = {"role": "user", "content": [{"type": "text", "text": text}]}
        self.write("user", message=message, isMeta=True, sourceToolUseID=id)

    def may_go_on(self):
        said = (subprocess.check_output(["/bin/sh", "-c", hook], input=b"") for hook in self.hooks)
        return all(json.loads(each or "{}").get("continue", True) for each in said)


def main():
    desk, prompt = Path(os.environ["MONTH"]), sys.stdin.read()
    world = json.loads((desk / "world.json").read_text())
    task, as_harness = world["tasks"][prompt], "--print" in sys.argv
    for attempt in itertools.count():
        try:
            tally = os.open(desk / f"{task['case']}.{attempt}.calls", os.O_CREAT | os.O_EXCL | 1)
            break
        except FileExistsError:
            continue
    files = {p.parent.name: p.read_text() for p in sorted(Path("skills").glob("*/SKILL.md"))}
    rng = random.Random(f"text {world['seed']} {prompt} {attempt}")
    session, seconds = Session(rng, tally, as_harness), 0
    session.open(prompt, {n: t.split("\n")[2].partition(": ")[2] for n, t in files.items()})
    for number, step in enumerate(steps_of(world, prompt, attempt), 1):
        verb, _, what = step.partition(" ")
        if verb == "load":
            session.load(what, files[what].split("---\n", 2)[2].lstrip(), seconds)
        else:
            size = int(what.split()[2]) if what.endswith(LEDGER) else 400
            session.call("Bash", {"command": what}, session.prose(size), seconds)
        if not session.may_go_on():
            return
        # Only a call that a probe could cut off needs to take any time.
        may_be_cut = verb == "load" or number == task["horizon"]
        seconds = WAIT_SECONDS * (world["probing"] and may_be_cut and not as_harness)
    session.ask_model({"type": "text", "text": session.prose(400)}, seconds)
    os.write(tally, b"\n%d" % time.process_time_ns())


if __name__ == "__main__":
    main()
