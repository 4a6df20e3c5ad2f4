"""Gates, route and claim: the part of a run that comes before any model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from promptctl.adapters.forges.select import forge_for
from promptctl.adapters.tasks.protocol import Listing
from promptctl.adapters.tasks.select import all_tasks
from promptctl.core import friction
from promptctl.core.errors import BadFile, Fault, Problem, Unreachable
from promptctl.core.gates import Closed, closed_gate, spend
from promptctl.core.pulls import Survey
from promptctl.core.record import Record
from promptctl.core.routing import OWNER_ASKED, Choice, Request, Router
from promptctl.core.settings import Settings, brief_path
from promptctl.core.state import Lease, Red, Tick, run_started
from promptctl.core.trials import Versions, draws_candidate, is_on, prompt_version
from promptctl.run.assignment import Assignment, ref_of
from promptctl.run.briefing import Briefing
from promptctl.run.folder import RunFolder
from promptctl.run.tend import tend, tend_tasks
from promptctl.run.unshared import unshared_edits
from promptctl.store.documents import suggestion
from promptctl.store.guidance import with_imports
from promptctl.store.last_failure import forget_failure, note_failure
from promptctl.store.project import Project, View
from promptctl.store.records import recent_records
from promptctl.store.secrets import redact
from promptctl.store.settings import brief_paths
from promptctl.store.trees import require_text

RED_CHARACTERS = 300


@dataclass
class Beginning:
    """One attempt to begin a run. `notices` collects what the person at the terminal should know."""

    project: Project
    request: Request = field(default_factory=Request)
    self_driven: bool = False
    shortlist_of_one: bool = False  # where nothing can relay the run's choice
    notices: list[str] = field(default_factory=list)

    def claim(self, folder: RunFolder, obstacle: Callable[[Settings], str | None]) -> Assignment | Closed:
        """`obstacle` is asked only once there is work and budget, and before anything is claimed."""
        try:
            claimed = self._claim(folder, obstacle)
        except (Problem, OSError) as problem:
            # A mistyped request is its sender's to see, and says nothing of the fleet.
            if self.request == Request() or isinstance(problem, Unreachable):
                note_failure(self.project, problem)
            raise
        forget_failure(self.project)
        return claimed

    def _claim(self, folder: RunFolder, obstacle: Callable[[Settings], str | None]) -> Assignment | Closed:
        view, survey = tend(self.project)
        view = self.project.transact_if_needed(
            view, "Note the default branch's checks", partial(_note_red, survey)
        )
        self.notices += unshared_edits(self.project, view)
        records = recent_records(self.project.git, view, self.project.now())
        started = run_started(folder.run)
        if closed := self._gate(view, records, started):
            return closed
        listing = self._listing(view)
        view = tend_tasks(self.project, view, self._with_friction(view, records, listing))
        if isinstance(choice := self._choose(view, survey, listing, records), Closed):
            return choice
        if reason := obstacle(view.settings):
            raise Problem(reason)

        def take(view: View) -> Assignment | Closed:
            records = recent_records(self.project.git, view, self.project.now())
            choice = self._gate(view, records, started) or self._choose(view, survey, listing, records)
            if isinstance(choice, Closed):
                return choice
            assignment = self._assign(view, choice, records, folder.run)
            # Before the push, so that whatever the journal holds for this machine, the next tick can find.
            folder.create()
            folder.save(assignment)
            state = view.journal.state
            state.leases[folder.run] = assignment.lease
            view.journal.note_tick(Tick(self.project.now(), True, started_reason(assignment)))
            if choice.pull:
                choice.pull.revisions += 1
            if any(task.source == friction.SOURCE for task in choice.tasks):
                steering = view.journal.steering([])
                taken = [
                    found for found in friction.frictions(records, steering) if found.task in choice.tasks
                ]
                friction.remember(steering, state, taken, self.project.now())
            return assignment

        claimed = self.project.transact(f"Begin {folder.run}", take)
        if isinstance(claimed, Closed):
            folder.remove()
        return claimed

    def preview(self) -> Assignment | Closed:
        """What a run would be told, from the working tree. Changes nothing."""
        project, view = self.project, self.project.preview()
        survey = forge_for(project, view.settings).survey(view) if view.base else Survey({}, None)
        records = recent_records(project.git, view, project.now())
        listing = self._listing(view)
        choice = self._gate(view, records, project.now()) or self._choose(view, survey, listing, records)
        if isinstance(choice, Closed) and self.request.function:
            self.notices.append(f"No run would start now. {choice.reason}")
            choice = Choice(self.request.function, OWNER_ASKED)
        if isinstance(choice, Closed):
            return choice
        return self._assign(view, choice, records, f"{project.now():%Y%m%dT%H%M%SZ}-preview")

    def _gate(self, view: View, records: list[Record], started: datetime) -> Closed | None:
        """A run is charged to the day in its id. So that day's budget must hold it, even after midnight."""
        function = self.request.function
        if function and function not in (briefs := brief_paths(view.tree)):
            raise Problem(f"There is no brief {brief_path(function)}. {suggestion(function, briefs)}")
        state, limits, now = view.journal.state, view.settings.limits, self.project.now()
        return closed_gate(state, limits, spend(state, limits, records, started), now)

    def _listing(self, view: View) -> Listing:
        listing = all_tasks(self.project, view)
        self._skipped(listing.faults)
        return listing

    def _skipped(self, faults: list[Fault]) -> None:
        self.notices += [notice for fault in faults if (notice := f"Skipped {fault}") not in self.notices]

    def _with_friction(self, view: View, records: list[Record], listing: Listing) -> Listing:
        faults: list[Fault] = []
        found = friction.frictions(records, view.journal.steering(faults))
        self._skipped(faults)
        tasks = [each.task for each in found if friction.FUNCTION in brief_paths(view.tree)]
        return Listing([*listing.tasks, *tasks], listing.faults)

    def _choose(self, view: View, survey: Survey, listing: Listing, records: list[Record]) -> Choice | Closed:
        router = Router(
            view.settings,
            view.journal.state,
            survey,
            self._with_friction(view, records, listing).tasks,
            brief_paths(view.tree),
            self.project.now(),
        )
        choice = router.choose(self.request, self.project.rng)
        if isinstance(choice, Closed) and choice.gate == "idle" and listing.faults:
            return Closed("idle", f"{choice.reason} One that cannot be read is skipped: {listing.faults[0]}")
        return choice

    def _brief(self, view: View, function: str) -> tuple[str, str]:
        """Its path and text: the current one, or for a share of the runs a candidate."""
        path = brief_paths(view.tree).get(function, brief_path(function))
        brief = require_text(view.tree, path)
        trial = next((each for each in view.settings.routing.candidates if each.function == function), None)
        if not (trial and is_on(trial, self.project.now())):
            return path, brief
        try:
            candidate = require_text(view.tree, trial.brief)
        except BadFile as bad:
            self._skipped(bad.faults)
            return path, brief
        versions = Versions(prompt_version(brief), prompt_version(candidate))
        drawn = draws_candidate(trial, versions, view.journal.steering([]).trial_runs, self.project.rng)
        return (trial.brief, candidate) if drawn else (path, brief)

    def _assign(self, view: View, choice: Choice, records: list[Record], run: str) -> Assignment:
        if self.shortlist_of_one:
            del choice.tasks[1:]
        now = self.project.now()
        path, brief = self._brief(view, choice.function)
        lease = Lease(
            run=run,
            function=choice.function,
            prompt_version=prompt_version(brief),
            started=now if now.date() == run_started(run).date() else run_started(run),
            expires=now + lease_length(view.settings),
            allowance_usd=view.settings.limits.usd_per_run,
            branch=choice.pull.branch if choice.pull else own_branch(choice.function, run),
            tasks=[ref_of(task) for task in choice.tasks],
            revises=choice.pull is not None,
            extra=choice.extra,
        )
        briefing = Briefing(self.project, view, choice, records, now, faults=[])
        text = briefing.text(lease, brief, self.request.skills)
        self._skipped(briefing.faults)
        return Assignment(
            lease=lease,
            settings=view.settings,
            base=view.base,
            why=choice.why,
            tasks=choice.tasks,
            pull=choice.pull,
            reasons=choice.reasons,
            undone=choice.undone,
            brief_path=path,
            brief=brief,
            briefing=text,
            prompt=require_text(view.tree, "prompt.md"),
            context=context_of(view),
            env_names=self.request.env_names,
            self_driven=self.self_driven,
        )


def own_branch(function: str, run: str) -> str:
    return f"claude/{function}-{run[:8]}-{run.partition('-')[2]}"


def started_reason(assignment: Assignment) -> str:
    return f"Started a run of {assignment.lease.function}: {assignment.why}."


def lease_length(settings: Settings) -> timedelta:
    """The engine, `setup` and `test` each get the run's minutes. A run that outlives it may still deliver."""
    minutes, wiring = settings.limits.minutes_per_run, settings.wiring
    steps = 1 + bool(wiring.setup) + bool(wiring.test)
    return timedelta(minutes=minutes * steps + min(max(minutes, 0.5), 15))


def _note_red(survey: Survey, view: View) -> None:
    """Where only the forge knows of it, so that the alert at the end of the tick costs no request."""
    red = survey.red if survey.red != view.journal.state.red else None
    view.journal.steering([]).red = red and Red(red.commit, redact(red.detail)[-RED_CHARACTERS:])


def context_of(view: View) -> str:
    # The hard rules reach the run even where an owner's CLAUDE.md no longer imports them.
    texts = with_imports(view.tree) | with_imports(view.tree, "prompts/goals.md")
    return "\n\n".join(f"<!-- {path} -->\n{text}" for path, text in texts.items())
