"""Makes single runs with a `Runner`, as `record` does."""

from pathlib import Path
from tempfile import TemporaryDirectory

from skillverdict import formats
from skillverdict.config.loader import load_suite
from skillverdict.pipeline.trials import interpret
from skillverdict.record.launching.process import RunFailed
from skillverdict.record.runner import Order, Runner
from skillverdict.record.store import write_output


class Orders:
    """For a suite of one case."""

    def __init__(self, project, record, sections=None, **case):
        case = {"name": "a", "expect": ["refund"], **case}
        self.suite = load_suite(project.config(case, record=record, **(sections or {})))
        self.runner = Runner(self.suite, self.suite.settings.record)

    def read(self, output):
        with TemporaryDirectory() as folder:
            path = Path(folder, "run.jsonl")
            write_output(path, output)
            (trajectory,) = formats.read(path, "the output")
        return interpret(self.suite, trajectory)

    def make(self, without=None, until=None):
        """With `until`, a probe that is decided once those skills have loaded."""

        def is_decided(output):
            return set(until) <= {load.skill for load in self.read(output).loaded()}

        order = Order(self.suite.cases[0], without, is_decided if until else None)
        self.made = self.runner.make(order)
        if self.made.fault:
            raise RunFailed(self.made.fault)
        run = self.read(self.made.outputs[-1])
        self.runner.require_offer(order, run)
        return run


def loaded(run):
    return [load.skill for load in run.loaded()]
