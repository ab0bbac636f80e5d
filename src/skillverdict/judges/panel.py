"""One surface's judge, with its settings: what every evaluator asks through."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from skillverdict.config.surfaces import Surface
from skillverdict.judges.asker import Asker, R
from skillverdict.judges.once import Once
from skillverdict.judges.replies import schema_of
from skillverdict.model.judge import Question
from skillverdict.model.skill import ChecklistStep

T = TypeVar("T")


class Panel:
    def __init__(self, asker: Asker, settings: Surface) -> None:
        self.asker = asker
        self.settings = settings
        self.checklists: Once[list[ChecklistStep]] = Once()

    def votes(
        self,
        system: str,
        shared: str,
        prompt: str,
        reply: type[R],
        room: int = 600,
        check: Callable[[R], None] | None = None,
        count: int | None = None,
    ) -> list[R]:
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", reply.__name__).lower()
        question = Question(system, shared, prompt, schema_of(reply), name, room)
        return self.asker.votes(question, reply, count or self.settings.votes, check)


def median(votes: Sequence[T], rank: Callable[[T], Any]) -> T:
    """The majority's answer where there is one, and never the most lenient of a split."""
    return sorted(votes, key=rank)[len(votes) // 2]
