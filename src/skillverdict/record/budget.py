"""What a `record` has spent, and why it stops before every case is done."""

from collections import defaultdict
from dataclasses import dataclass, field

from skillverdict.model.measures import RunUsage
from skillverdict.model.report import RunRecord
from skillverdict.safety.text import count

_ENOUGH_TO_KNOW = 5
"""Red cases, or runs that fail in a row, after which more of the same would only cost money."""


@dataclass
class Outlook:
    """How recording has gone so far."""

    cases_done: int = 0
    cases_red: int = 0
    cases_blocking: int = 0
    failed_in_a_row: int = 0

    @property
    def futile(self) -> str | None:
        if self.failed_in_a_row >= _ENOUGH_TO_KNOW:
            return f"the last {self.failed_in_a_row} runs all failed"
        if self.cases_blocking >= _ENOUGH_TO_KNOW and 2 * self.cases_blocking > self.cases_done:
            return f"{self.cases_red} of the first {self.cases_done} cases are red"
        return None


@dataclass
class Budget:
    max_runs: int | None = None
    max_cost: float | None = None
    started: int = 0
    saved: int = 0
    probes: int = 0
    failed: int = 0
    model_calls: int = 0
    tokens: int = 0
    cost: float = 0
    estimated: int = 0
    unpriced: int = 0
    outlooks: dict[str | None, Outlook] = field(default_factory=lambda: defaultdict(Outlook))
    """Each advisory agent has its own, and stops no other. The rest share that of None."""

    def count_run(self, run: RunRecord, estimate: float | None) -> None:
        """A run that was stopped seldom says what it cost, and is charged its `estimate`."""
        usage = run.usage or RunUsage()
        self.saved += 1
        self.probes += run.probe
        self.model_calls += usage.model_calls or 0
        self.tokens += (usage.input_tokens or 0) + (usage.output_tokens or 0)
        if usage.cost is not None:
            self.cost += usage.cost
        elif estimate is not None:
            self.cost += estimate
            self.estimated += 1
        else:
            self.unpriced += 1

    @property
    def exhausted(self) -> str | None:
        if self.max_runs is not None and self.started >= self.max_runs:
            return f"the budget of {count(self.max_runs, 'run')} is spent"
        if self.max_cost is not None and self.cost >= self.max_cost:
            return f"the budget of ${self.max_cost:,.2f} is spent"
        if self.max_cost is not None and self.unpriced:
            return "this agent's runs do not say what they cost; use --max-runs"
        return None

    @property
    def futile(self) -> str | None:
        return self.outlooks[None].futile

    @property
    def cases_red(self) -> int:
        return sum(each.cases_red for each in self.outlooks.values())

    @property
    def spent(self) -> str:
        parts = [
            self.model_calls and count(self.model_calls, "model call"),
            self.tokens and count(self.tokens, "token"),
            self.cost and f"{'about ' if self.estimated else ''}${self.cost:,.2f}",
        ]
        return ", ".join(part for part in parts if isinstance(part, str))
