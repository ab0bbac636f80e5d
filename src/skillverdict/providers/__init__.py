"""The services that answer a judge's questions. Only the wire code differs between them."""

import threading
from importlib import import_module

from skillverdict.model.judge import Answer, JudgeError, JudgeModel, Question


def connect(judge: str, model: str, concurrency: int) -> JudgeModel:
    """A client for `bedrock`, `openai` or `anthropic`. It costs nothing until the first `ask`."""
    return _OnDemand(judge, model, concurrency)


class _OnDemand:
    def __init__(self, judge: str, model: str, concurrency: int) -> None:
        self._module = f"{__name__}.{judge}"
        self._arguments = (model, concurrency)
        self._lock = threading.Lock()
        self._client: JudgeModel | JudgeError | None = None

    def ask(self, question: Question) -> Answer:
        with self._lock:
            if self._client is None:
                try:
                    self._client = import_module(self._module).Client(*self._arguments)
                except JudgeError as error:
                    # Kept, because each search for credentials can take seconds.
                    self._client = error
        if isinstance(self._client, JudgeError):
            raise self._client.again()
        return self._client.ask(question)
