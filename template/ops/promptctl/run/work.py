"""The middle of a supervised run: a clone, `setup`, the engine, then `test`."""

import contextlib
import dataclasses
import threading

from promptctl.adapters.engines.placeholders import exclude_placeholders
from promptctl.adapters.engines.process import LOCK_FILE
from promptctl.adapters.engines.protocol import CommandResult, EngineResult, Job
from promptctl.adapters.engines.select import engine_for
from promptctl.core.errors import Problem
from promptctl.core.report import Plan, Report
from promptctl.run import harvest, workspace
from promptctl.run.assignment import Assignment, Start, Worked
from promptctl.run.conclude import title_of
from promptctl.run.folder import RunFolder, remove_tree
from promptctl.run.fresh_checkout import clone_and_set_up, job_in
from promptctl.run.mailbox import Acknowledgement, Handout, Mailbox
from promptctl.run.relay import relay_plan, take_only_ticket
from promptctl.run.transcript import Transcript
from promptctl.run.watcher import RunObserver, Watcher
from promptctl.store.books import LEDGER, install_beancount
from promptctl.store.git import Git
from promptctl.store.locks import locked
from promptctl.store.project import Project
from promptctl.store.secrets import redact

ALREADY_ROUTED = "`./promptctl route` has been run for you. Do not run it again: this is what it printed."
PLAN_POLL_SECONDS = 0.05


class Work:
    def __init__(self, project: Project, folder: RunFolder, assignment: Assignment, watcher: Watcher) -> None:
        self.project, self.folder, self.assignment, self.watcher = project, folder, assignment, watcher
        self.settings = assignment.settings
        self.engine = engine_for(project.root, self.settings)
        self.mailbox = Mailbox(folder.mailbox)
        self.errors: list[str] = []

    def do(self, *, relayed: bool = True) -> Worked:
        """Without `relayed`, nothing here needs more than read access to the repository."""
        try:
            start = self._prepare()
        except Problem as problem:
            stopped = self.watcher.stop.is_set()
            return self._never_started(None if stopped else EngineResult(ending="error", error=str(problem)))
        self.mailbox.put(Handout(self.assignment, start, relayed))
        self.folder.save(start)
        self.folder.save(self._run_engine(relayed))
        return self.collect()

    def collect(self) -> Worked:
        """Picks up from what the folder holds, so it also finishes a run whose supervisor died."""
        with locked(self.folder.private / LOCK_FILE):  # held until the engine's last process is gone
            start = self.folder.load(Start)
        if start is None:
            return self.folder.load(Worked) or self._never_started(None)
        worked = self.folder.load(Worked)
        # The commit is gone if the repository was cloned afresh, but the run's own clone still has the work.
        if worked is None or (worked.head and not self.project.git.succeeds("cat-file", "-e", worked.head)):
            worked = self._harvest(start)
        if not worked.checked:
            self._check(worked)
        return worked

    def _never_started(self, result: EngineResult | None) -> Worked:
        worked = Worked(ended=self.project.now(), engine=result, engine_started=False, checked=True)
        self.folder.save(worked)
        return worked

    def _job(self, folder: RunFolder) -> Job:
        assignment = self.assignment
        return dataclasses.replace(
            job_in(folder, assignment.lease.function),
            branch=assignment.lease.branch,
            prompt="\n\n".join((assignment.prompt, ALREADY_ROUTED, assignment.briefing)),
            context=assignment.context,
            env_names=assignment.env_names,
        )

    def _prepare(self) -> Start:
        self.watcher.step("Cloning")
        git = self._clone_and_set_up(self.folder)
        if self.settings.wiring.engine.kind == "claude" and (self.folder.workspace / LEDGER).is_file():
            with contextlib.suppress(Problem):  # the run's own `validate` then says why
                install_beancount()  # which the sandbox could not
        exclude_placeholders(git.folder / ".git", git.folder)  # anew, as the checkout and `setup` add files
        leftovers = workspace.uncommitted(git) if self.settings.wiring.setup else {}
        workspace.hide(git, list(leftovers))
        if self.assignment.pull and leftovers:
            git.run("reset", "--quiet", "--hard")
        return workspace.start_branch(git, self.assignment, self.assignment.lease.branch, leftovers)

    def _clone_and_set_up(self, folder: RunFolder) -> Git:
        job = self._job(folder)
        return clone_and_set_up(self.project, self.settings, job, self.assignment.trusted, self.watcher)

    def _run_engine(self, relayed: bool) -> EngineResult:
        try:
            if relayed:
                take_only_ticket(self.project, self.assignment)
        except Problem as problem:
            self.errors.append(f"The ticket was not told of the run: {problem}")
        self.watcher.step("Working")
        observer = RunObserver(self.watcher, Transcript(self.project, self.folder.run))
        over = threading.Event()
        # On its own thread, so that a slow forge cannot put off the engine's deadline.
        relay = threading.Thread(target=self._relay if relayed else None, args=(over,), daemon=True)
        relay.start()
        try:
            return self.engine.work(self._job(self.folder), observer)
        finally:
            over.set()
            relay.join()
            observer.transcript.flush()

    def _relay(self, over: threading.Event) -> None:
        while (plan := self.mailbox.get(Plan)) is None:
            if over.wait(PLAN_POLL_SECONDS):
                return
        try:
            self.folder.save(plan)  # the run may rewrite its mailbox, but the other tasks are gone now
            self.watcher.step(f"Plan: {redact(plan.text)}")
            try:
                relay_plan(self.project, self.assignment, plan)
            finally:
                self.mailbox.put(Acknowledgement())
        except (Problem, OSError) as problem:
            self.errors.append(f"The plan was not relayed: {problem}")

    def _harvest(self, start: Start) -> Worked:
        worked = Worked(
            ended=self.project.now(),
            engine=self.folder.load(EngineResult),
            plan=self.folder.load(Plan) or self.mailbox.get(Plan),
            report=self.mailbox.get(Report),
            errors=self.errors,
        )
        title = title_of(self.assignment, worked)
        found = harvest.from_workspace(self.project.git, self.folder, self.assignment, start, title)
        take_harvest(worked, found, self.assignment)
        self.folder.save(worked)
        return worked

    def _check(self, worked: Worked) -> None:
        command, stopping = self.settings.wiring.test, self.watcher.stop.is_set
        if command and worked.head and worked.finished and not worked.flaws:
            self.watcher.step(f"Testing: {command}")
            worked.test = self.engine.run_confined(command, self._job(self.folder), stopping)
            # The git forge has no other way to learn that the default branch is red.
            blame_unknown = (
                self.settings.wiring.forge.kind == "git" and self.assignment.lease.function != "repair"
            )
            if not worked.test.passed and blame_unknown and not stopping():
                worked.base_test = self._test_default_branch(command)
        worked.checked = True
        self.folder.save(worked)

    def _test_default_branch(self, command: str) -> CommandResult | None:
        self.watcher.step("The tests fail. Trying the default branch")
        folder = RunFolder(self.folder.path / "base")
        remove_tree(folder.path)
        folder.create()
        try:
            self._clone_and_set_up(folder)
        except Problem:
            return None
        result = self.engine.run_confined(command, self._job(folder), self.watcher.stop.is_set)
        return None if self.watcher.stop.is_set() else result


def take_harvest(worked: Worked, found: harvest.Harvest, assignment: Assignment) -> None:
    # A revision may need no edit of its own: the merged default branch or a lesson can be all of it.
    pull, taught = assignment.pull, bool(worked.report and worked.report.lessons)
    revised = pull is not None and worked.finished and not found.flaws and (found.head != pull.head or taught)
    if found.changed or (revised and found.head != assignment.base):
        worked.head, worked.flaws, worked.borrowed = found.head, found.flaws, found.borrowed
    worked.edited = found.changed
    worked.errors += found.notes
