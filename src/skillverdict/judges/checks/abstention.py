"""Was it right to load no skill?"""

from skillverdict.checks.check import Owed
from skillverdict.config.cases import Case
from skillverdict.config.suite import Suite
from skillverdict.judges import prompts
from skillverdict.judges.blocks import Block, Part
from skillverdict.judges.check import JudgedCheck
from skillverdict.judges.choice import ask_with_evidence, no_request
from skillverdict.judges.client import JudgeClient
from skillverdict.judges.evidence import Unverified, as_evidence, verify
from skillverdict.judges.judged_run import JudgedRun
from skillverdict.judges.replies import Abstention
from skillverdict.judges.views import TIGHT, plain_text
from skillverdict.model.cause import Cause, EvidenceCause
from skillverdict.model.obligation import Aspect, Obligation
from skillverdict.model.report import RunRecord
from skillverdict.model.result import RECORD_WHOLE_RUN, Result
from skillverdict.safety.text import safe_line


class AbstentionCause(Cause):
    MISSED_SKILL = "missed-skill"


class AbstentionCheck(JudgedCheck):
    scope = "routing"
    counted_by_skill = False

    def owed(self, suite: Suite, case: Case, run: RunRecord) -> Owed:
        return [] if run.loaded or case.wanted else [(None, Aspect("no skill"))]

    def settled_by_the_case(self, owed: Obligation, case: Case) -> Result | None:
        return owed.not_applicable("the case wants no skill") if case.wants_no_skill else None

    def decide(self, client: JudgeClient, owed: Obligation, judged: JudgedRun) -> Result:
        timeline, forbidden = judged.timeline, judged.case.forbid
        names = {offer.name for offer in judged.offers}
        if gaps := judged.run.trajectory.gaps:
            reason = f"no load is recorded, but {safe_line(gaps[0], 300)}"
            return owed.undecided(EvidenceCause.GAP, reason, fix=RECORD_WHOLE_RUN)
        if not names:
            return owed.not_applicable("no skill was on offer")
        if not timeline.request:
            return no_request(owed)

        def decide(vote: Abstention) -> Result:
            verify(vote.evidence, timeline)
            missed, evidence = vote.missed_skill.strip(), as_evidence(vote.evidence, timeline)
            if missed and missed not in names:
                raise Unverified("it named a skill that is not in the catalog")
            if missed in forbidden:
                return owed.not_applicable(f"only {missed} would fit, and the case forbids it")
            if not missed:
                return owed.passed(
                    f"no skill was needed: {safe_line(vote.note, 300)}", evidence=evidence
                )
            line, missed = judged.suite.catalog.description_line(missed), safe_line(missed, 80)
            return owed.about(missed).failed(
                AbstentionCause.MISSED_SKILL,
                f"{missed} should have been loaded: {safe_line(vote.note, 300)}",
                fix=f"Add the words of this request to the description of {missed}.",
                line=line,
                evidence=evidence,
            )

        prompt: list[Part] = [Block("run", plain_text(timeline, TIGHT.most))]
        return ask_with_evidence(
            client, owed, judged, prompts.ABSTENTION, prompt, Abstention, decide
        )


CHECK = AbstentionCheck
