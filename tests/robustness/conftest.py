import subprocess
import sys
from functools import partial

import pytest

from project import GOOD

resource = pytest.importorskip("resource")

# Processor time, not wall time, so that a busy machine fails no test.
CAPS = {"RLIMIT_AS": 700 * 2**20, "RLIMIT_CPU": 10, "RLIMIT_CORE": 0}
COMMAND = (sys.executable, "-m", "skillverdict")


def _cap(caps):
    for name, most in caps.items():
        resource.setrlimit(getattr(resource, name), (most, most))


@pytest.fixture
def passing(project):
    project.config(project.case("only", GOOD, expect=["refund"]))
    return project


@pytest.fixture
def capped():
    """Runs the command as a process of its own, under caps on memory and time."""

    def run(*arguments, command=COMMAND, stdout=subprocess.PIPE, **caps):
        done = subprocess.run(
            [*command, *arguments],
            stdout=stdout,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            preexec_fn=partial(_cap, CAPS | caps),
        )
        assert "Traceback" not in (done.stdout or ""), done.stdout[-2000:]
        return done

    return run
