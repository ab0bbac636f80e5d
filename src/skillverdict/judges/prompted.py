"""The surfaces that run our own prompts on a model."""

from skillverdict.judges.choice import abstention, selection
from skillverdict.judges.custom import custom
from skillverdict.judges.following import assertions, following
from skillverdict.judges.panel import Panel
from skillverdict.judges.subject import Subject
from skillverdict.model.obligation import Obligation
from skillverdict.model.result import Result

_BUILT_IN = {
    "selection": selection,
    "following": following,
    "abstention": abstention,
    "assertion": assertions,
}


class PromptedJudge:
    def __init__(self, panel: Panel) -> None:
        self.panel = panel

    def judge(self, owed: Obligation, subject: Subject) -> Result:
        return _BUILT_IN.get(owed.check, custom)(self.panel, owed, subject)
