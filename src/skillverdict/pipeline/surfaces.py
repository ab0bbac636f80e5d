"""Builds each surface's judge. No client connects until it has a question that is not stored."""

from typing import TYPE_CHECKING

from skillverdict import providers
from skillverdict.config.suite import Suite
from skillverdict.judges.asker import Asker
from skillverdict.judges.meter import Meter
from skillverdict.judges.panel import Panel
from skillverdict.judges.prompted import PromptedJudge
from skillverdict.judges.store import AnswerStore, default_folder
from skillverdict.judges.subject import Judge
from skillverdict.pipeline.options import Options

if TYPE_CHECKING:
    from skillverdict.pipeline.agentcore.account import Account


class Surfaces:
    def __init__(self, suite: Suite, options: Options, account: "Account | None" = None) -> None:
        self.suite = suite
        self.options = options
        self.account = account
        self.meter = Meter(options.max_calls, options.max_tokens, options.dry_run)
        self.store = AnswerStore(default_folder(), suite.workspace.root)
        self.judges = {name: self._judge(name) for name in suite.settings.surfaces}

    @property
    def notes(self) -> list[str]:
        return [self.store.problem] if self.store.problem else []

    def panel(self, name: str) -> Panel:
        settings = self.suite.settings.surfaces[name]
        model = providers.connect(settings.judge, settings.model_id or "", self.options.concurrency)
        identity = f"{settings.judge} {settings.model_id}"
        return Panel(Asker(model, identity, self.store, self.meter), settings)

    def _judge(self, name: str) -> Judge:
        settings = self.suite.settings.surfaces[name]
        if settings.prompted:
            return PromptedJudge(self.panel(name))
        if settings.judge == "strands-report":
            from skillverdict.judges.strands_report import StrandsReportJudge

            return StrandsReportJudge()
        from skillverdict.pipeline.agentcore.account import Account

        self.account = self.account or Account(self.suite, self.options)
        return self.account.judge(name, self.store, self.meter)
