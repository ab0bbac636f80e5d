"""Text that makes a careless pattern backtrack. Each takes a second at most, or else minutes."""

import json
import time
from pathlib import Path

import pytest

import skillverdict
from formats import samples
from project import call, load, run, shell
from skillverdict import loads
from skillverdict.config.skill_file import parse_skill
from skillverdict.judges.blocks import Block, render
from skillverdict.render import markdown
from skillverdict.render.page import markup
from skillverdict.render.plain import for_log
from skillverdict.safety.masking import Masker
from skillverdict.safety.text import safe_line

SIZE = 100_000
PROCESSOR_SECONDS = 4
FILLERS = [" ", "\n", "a", "ac", "1", "`", "\\", '\\"', "[", "](", "<", "-", "_", ":", "$", "a/"]


def assert_quick(handle, starts, fillers=FILLERS):
    """Each start is tried before each filler, and as a filler itself."""
    for start in starts:
        for filler in filter(None, (start, *fillers)):
            began = time.process_time()
            handle(f"{start}{filler * (SIZE // len(filler))}!")
            assert time.process_time() - began < PROCESSOR_SECONDS, (start, filler)


def follow(*exchanges, **messages):
    (read,) = skillverdict.read(run(*exchanges, **messages))
    loads.invocations(read)


def test_backslashes_in_a_kubernetes_secret():
    assert_quick(safe_line, ["kind: Secret\ndata:\n a: " + "\\" * 3 * SIZE], [])


def test_redaction():
    starts = ["-----BEGIN PRIVATE KEY-----", "eyJ", "sk-", "Bearer ", "Authorization:", "://a:"]
    assert_quick(safe_line, [*starts, "token=", 'password: "', "--token ", "AKIA", "ghp_"])
    places = ["a login ", "curl -u ", "mysql ", "echo secret ", "machine password ", "a:*:"]
    assert_quick(
        safe_line,
        [
            *places,
            "<secret>",
            "secrets=[",
            "key=",
            "cookie:a=",
            "auth(",
            "kind: Secret\ndata:\n a: ",
        ],
        [" ", "a", "\\"],
    )


@pytest.mark.parametrize(
    "escape", [markdown.prose, markdown.code, markdown.diff, markdown.cell, markup.prose, for_log]
)
def test_escaping(escape):
    assert_quick(escape, ["", "::\x1b[", "@ `"])


def test_a_judges_prompt():
    assert_quick(lambda text: render([Block("run", text)]), ["<", "</"])


def test_masking_what_is_recorded():
    assert_quick(Masker([]).recording, ['{"a": "', '{"a"'])


def test_a_line_that_is_cut_off_is_masked_too():
    assert "a1b2" not in Masker([]).recording('{"output": "ghp_' + "a1b2" * 9)


def test_frontmatter():
    assert_quick(lambda text: parse_skill(f"{text}\n---\n", Path("a")), ["", "---\n", "---\na: "])


def test_lint(passing):
    def lint(text):
        passing.skill("shipping", text, text[:20_000])
        passing.command("lint")

    assert_quick(lint, ["See scripts/a.py] ", "[a](scripts/"])


@pytest.mark.parametrize("tool", ["skills", "read_file"])
def test_wrappers_around_instructions(tool):
    starts = ["", "<skill>", '<skill name="a" path="', "<activated_skill ", "<skill_content "]
    starts += ["<EXTRA_INFO>\n", "## Skill: ", "Skill ", "<path>", "{'", "x\n\n---\n"]
    arguments = {"skill_name": "refund"} if tool == "skills" else {"path": "refund/SKILL.md"}
    assert_quick(lambda text: follow(call(tool, text, **arguments)), starts, [" ", "\n", "a"])


def test_messages():
    starts = ["<available_skills>", "### Available skills\n- ", "<command-name>", "/", "<skill>"]
    assert_quick(lambda text: follow(load("refund"), request=text), starts)


def test_shell_output():
    def printed(text):
        follow(call("shell", text, command=["cat refund/SKILL.md"]))

    assert_quick(printed, ["$ cat refund/SKILL.md\n", "Output: ", "Wall time: ", "\x1b["])


def test_shell_commands():
    starts = ["type a\\SKILL.md ", "bash -", "sed -n refund/SKILL.md -e "]
    assert_quick(lambda text: follow(shell(text)), starts, [" ", "\n", "ac", "1", "\\", "a/"])


def test_a_codex_script():
    whole = json.dumps(samples.values("codex.rollout.jsonl"))

    def read(text):
        changed = whole.replace('"Script completed', f'{json.dumps(text)}, "was": "')
        skillverdict.read(json.loads(changed))

    assert_quick(read, ["Script "])
