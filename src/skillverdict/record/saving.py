"""Stamps a finished run and saves it where its case will find it."""

from datetime import UTC, datetime
from pathlib import Path

from skillverdict.checks import routing
from skillverdict.config.cases import Case
from skillverdict.evidence.inputs import Inputs
from skillverdict.evidence.series import is_on_task
from skillverdict.evidence.stamping import stamp_for
from skillverdict.evidence.trial import trial
from skillverdict.formats.saved import pack
from skillverdict.model.run import Run
from skillverdict.model.trajectory import Trajectory
from skillverdict.pipeline.trials import interpret
from skillverdict.record import store
from skillverdict.record.compacting import abridged, compacted, shared_texts
from skillverdict.record.job import Job
from skillverdict.record.needs import Need
from skillverdict.record.plan import Plan
from skillverdict.record.reading import OutputReader, Read
from skillverdict.record.runner import MadeRun


class Saver:
    def __init__(self, plan: Plan, inputs: Inputs, reader: OutputReader) -> None:
        self._plan = plan
        self._inputs = inputs
        self._reader = reader

    def save(self, job: Job, need: Need, made: MadeRun, read: Read) -> Path:
        """A whole run of a case that names files goes there, as the agent wrote it."""
        suite, case = self._plan.suite, job.case
        may_be_a_probe = need.kind == "probe" or made.is_cut_short
        is_probe = may_be_a_probe and self._shows_only_routing(job, made, read.run)
        stamp = stamp_for(
            self._inputs,
            case,
            read.run,
            series=need.series,
            number=job.next_number(need),
            made=datetime.now(UTC).isoformat(timespec="milliseconds"),
            seconds=round(made.seconds, 1) or None,
            stopped=is_probe,
            without=need.without,
            with_spans=self._reader.keeps_spans,
            left=None if is_probe else read.run.left,
        )
        job.make_room(need, trial(case, "", read.run, stamp))
        if not need.without:
            standing = {"stands_for": job.unreadable(), "beside": job.series_under_an_old_name()}
            stamp = stamp.model_copy(update=standing)
        is_whole = not (is_probe or need.without or made.is_cut_short)
        names = self._plan.names.get(case.key, ()) if is_whole else ()
        if path := store.free_name(names):
            store.save_as_written(path, read.output, stamp)
        else:
            kept, run = self._smallest(case, read, is_probe)
            packed = pack(kept, stamp.written(), shared_texts(suite, kept, run))
            path = store.save_packed(suite, case, packed, stamp)
        job.add(path)
        return path

    def _shows_only_routing(self, job: Job, made: MadeRun, run: Run) -> bool:
        """Not if it broke a prohibition, nor if it ran to its end and failed or showed more."""
        if made.is_cut_short or not is_on_task(job.case, trial(job.case, "", run)):
            return not self._reader.breaks_a_ban(job.case, run)
        whole = (each for s in job.review.series if "conduct" in s.serves for each in s.trials)
        known = {skill for each in whole for skill in each.record.loaded}
        failed = {check for check, _, end in self._reader.outcomes(job.case, run) if end == "fail"}
        return failed <= {routing.NAME} and known.issuperset(load.skill for load in run.loaded())

    def _smallest(self, case: Case, read: Read, is_probe: bool) -> tuple[Trajectory, Run]:
        """Nothing is left out that a check has gone by."""

        def findings(run: Run) -> object:
            outcomes = self._reader.outcomes(case, run._replace(left=read.run.left))
            if not is_probe:
                return outcomes
            events = run.trajectory.events
            loads = [
                (x.skill, x.status, [events[n - 1].place for n in x.events]) for x in run.loads
            ]
            return loads, run.trajectory.gaps, {o for o in outcomes if o[0] == routing.NAME}

        forms, wanted = [compacted(read.trajectory, read.run)], findings(read.run)
        if is_probe:
            for_a_judge = self._is_the_choice_judged(case, read.run)
            forms.insert(0, abridged(forms[0], read.run, for_a_judge=for_a_judge))
        runs = ((form, interpret(self._plan.suite, form)) for form in forms)
        true = ((form, run) for form, run in runs if findings(run) == wanted)
        return next(true, (read.trajectory, read.run))

    def _is_the_choice_judged(self, case: Case, run: Run) -> bool:
        is_named = case.names_the_choice([load.skill for load in run.loaded()])
        surfaces = self._plan.whole.settings.surfaces.values()
        return any(surface.judge_expected or not is_named for surface in surfaces)
