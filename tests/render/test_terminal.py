import os
import re
import subprocess
import sys

import click
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from project import GOOD, SKIPS_POLICY
from render.reports import assert_inert, hostile, hostile_text, multiplied
from skillverdict.render.plain import for_log
from skillverdict.render.terminal import terminal

POLICY = {"steps": {"refund": [{"step": "Check the window", "call": "get_policy"}]}}


def test_a_failure_reads_like_a_compiler_error_and_the_verdict_is_last(project):
    lines = project.check_one(SKIPS_POLICY, expect=["refund"], sections=POLICY).output.splitlines()
    assert any(x.startswith("skills/refund/SKILL.md:8: fail: skipped “Check the") for x in lines)
    assert any(re.fullmatch(r"✗ refund +✓ 1/1 +✓ 1/1 +✗ 0/1", line) for line in lines)
    assert lines[-2].endswith("to skillverdict-report")
    assert lines[-1].startswith("fail: 1 of 1 case failed")


def test_a_large_suite_gives_a_bounded_report(busy):
    text = click.unstyle(terminal(multiplied(busy, 300), "out"))
    assert len(text.splitlines()) < 300
    assert "… and 580 more in report.html" in text and "weakens its own gate" in text


@given(hostile_text)
def test_no_text_commands_a_runner_or_a_terminal(text):
    assert_inert(for_log(text))


@given(texts=st.lists(hostile_text, min_size=1, max_size=12))
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_no_string_of_a_report_does(busy, texts):
    assert_inert(re.sub(r"\x1b\[\d+m", "", terminal(hostile(busy, texts), texts[0])))


def test_no_error_message_does(project):
    done = project.check("--config", "a\n::error::b ##[group]\x1b[2J")
    assert done.status == 2 and "does not exist" in done.output
    assert_inert(done.output)


def test_a_console_without_our_symbols_still_gets_the_verdict(project):
    project.config(project.case("only", GOOD, expect=["refund"]))
    done = subprocess.run(
        [sys.executable, "-c", "from skillverdict.cli.main import main; main()", "check"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, b"pass: 1 case passed")
