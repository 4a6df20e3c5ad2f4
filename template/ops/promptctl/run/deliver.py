"""Inspect, push, open the pull request, record, release. Every step is safe to repeat after a crash."""

import contextlib
from datetime import timedelta
from typing import NamedTuple

import msgspec

from promptctl.adapters.forges.select import forge_for
from promptctl.core.errors import Problem
from promptctl.core.gates import has_room_for_waiting_pull
from promptctl.core.pulls import SMALL_FILES, SMALL_LINES
from promptctl.core.record import Record, record_path
from promptctl.core.routing import task_state
from promptctl.core.settle import LEASE_EXPIRED, RELAYED_SOURCES
from promptctl.core.state import Pull, State
from promptctl.core.task import Task
from promptctl.guard.paths import waits_for_owner
from promptctl.reports.pull_text import pull_body
from promptctl.run.assignment import Assignment, Worked, ref_of
from promptctl.run.begin import own_branch
from promptctl.run.closing_commit import closing_commit
from promptctl.run.conclude import record_of, title_of, unfinished_because
from promptctl.run.harvest import held_ref, work_ref
from promptctl.run.inspection import inspect
from promptctl.run.release import already_recorded, release
from promptctl.run.tend import drop_notices, next_number, send_notices
from promptctl.store.git import Git
from promptctl.store.guidance import LESSONS_FOLDER
from promptctl.store.origin import Refused
from promptctl.store.project import Project, View
from promptctl.store.secrets import redact

TIME_TO_DELIVER = timedelta(minutes=10)
GIVE_UP_AFTER = timedelta(days=1)
MOVED_ON = "Its task or pull request moved on meanwhile. The work is saved on {}."
MAX_FINDINGS = 20  # they go into the journal, which every tick reads


class Overtaken(Exception):
    """The machine slept after it confirmed its lease, and the task is another run's now."""


class Standing(NamedTuple):
    """What the journal allows a run that has work to deliver."""

    view: View
    overtaken: bool = False  # its task or pull request is no longer its own, so it saves its branch only
    has_slot: bool = True
    number: int | None = None


def findings_in(git: Git, assignment: Assignment, worked: Worked) -> list[str]:
    """What stops delivery."""
    if not worked.head:
        return []
    if not git.related(assignment.base, worked.head):
        return [f"The work shares no history with the default branch. Build it on {assignment.base[:10]}."]
    texts = worked.report.texts() if worked.report else []
    findings = inspect(git, worked.head, assignment.trusted, assignment.settings.limits.also_protected, texts)
    findings += [
        f"{path} is the owner's uncommitted work. Take it out of your commits." for path in worked.borrowed
    ]
    more = len(findings) - MAX_FINDINGS
    return findings[:MAX_FINDINGS] + ([f"And {more} more."] if more > 0 else [])


class Delivery:
    def __init__(self, project: Project, assignment: Assignment, worked: Worked) -> None:
        self.project, self.git, self.assignment, self.worked = project, project.git, assignment, worked
        self.lease, self.task = assignment.lease, assignment.task_for(worked.plan)
        self.forge = forge_for(project, assignment.settings)

    def do(self) -> Record:
        """Raises where the work could not be pushed yet. It then stays under `work_ref`."""
        assignment, worked, head = self.assignment, self.worked, self.worked.head
        findings = findings_in(self.git, assignment, worked)
        record, pull = record_of(assignment, worked, findings), None
        if head and not findings:
            standing = self.project.transact(f"Deliver {record.id}", self._confirm)
            try:
                if not already_recorded(standing.view.journal, record.id):
                    pull = self._publish(head, record, standing)
            except Refused as refusal:
                if self.project.now() - worked.ended < GIVE_UP_AFTER:
                    raise
                findings = [redact(str(refusal))]
                record = record_of(assignment, worked, findings)
        if head and findings:
            self.git.run("update-ref", held_ref(record.id), head)
        try:
            record = self._end(record, pull, findings)
        except Overtaken:
            self._stand_down(self.project.view(), str(head), record)
            record = self._end(record, None, findings)
        self.git.attempt("update-ref", "-d", work_ref(record.id))
        self._tell_source()
        return record

    def _end(self, record: Record, pull: Pull | None, findings: list[str]) -> Record:
        def end(view: View) -> Record:
            journal = view.journal
            taken = pull and not self.lease.revises and self._overtaken(journal.state)
            if taken and not already_recorded(journal, record.id):  # or it is taken by this very run
                raise Overtaken
            return release(journal, self.assignment, self.worked, record, pull, findings, self.project.now())

        return self.project.transact(f"End {record.id}", end)

    def _stand_down(self, view: View, head: str, record: Record) -> None:
        """Saves the branch, and closes a pull request that it opened before it slept or crashed."""
        record.branch, record.pr, record.outcome = own_branch(record.function, record.id), None, "abandoned"
        record.errors.append(MOVED_ON.format(record.branch))
        self._push(view, head, record)
        self.forge.withdraw(record.branch)

    def _confirm(self, view: View) -> Standing:
        state, run = view.journal.state, self.lease.run
        if already_recorded(view.journal, run) or self._overtaken(state):
            return Standing(view, overtaken=True)
        lease = state.leases.pop(run, None) or msgspec.structs.replace(self.lease, retaken=True)
        needs_room = not lease.number and (lease.retaken or (lease.extra and not self._is_small()))
        has_slot = not needs_room or has_room_for_waiting_pull(state, view.settings.limits)
        if has_slot and not (lease.number or lease.revises or self.forge.numbers_pulls):
            lease.number = next_number(state)
        lease.expires = max(lease.expires, self.project.now() + TIME_TO_DELIVER)
        lease.tasks = [ref_of(self.task)] if self.task else []
        state.leases[run] = lease
        return Standing(view, has_slot=has_slot, number=lease.number)

    def _overtaken(self, state: State) -> bool:
        others = [lease for lease in state.leases.values() if lease.run != self.lease.run]
        if self.lease.revises:
            return self.lease.branch not in state.pulls or any(
                other.branch == self.lease.branch for other in others
            )
        if self.lease.run in state.leases or self.task is None:
            return False
        taken = {task.id for other in others for task in other.tasks}
        taken |= {pull.task.id for pull in state.pulls.values() if pull.task}
        known = task_state(state, self.task)
        settled = known is not None and known.at > self.lease.started and known.detail != LEASE_EXPIRED
        return self.task.id in taken or settled

    def _is_small(self) -> bool:
        rows = self.git.run(
            "diff", "--numstat", "--no-renames", self.assignment.base, str(self.worked.head)
        ).splitlines()
        counts = [count for row in rows for count in row.split("\t")[:2]]
        return len(rows) <= SMALL_FILES and "-" not in counts and sum(map(int, counts)) <= SMALL_LINES

    def _publish(self, head: str, record: Record, standing: Standing) -> Pull | None:
        view, revised = standing.view, self.assignment.pull
        record.branch, record.pr = self.lease.branch, record.pr or standing.number
        tip = self._tip(view, record.branch)
        moved = revised and not (tip and (self.git.is_ancestor(tip, head) or self._has_record(tip, record)))
        if standing.overtaken or moved:
            self._stand_down(view, head, record)
            return None
        pull = self._pull(self._push(view, head, record), record, standing)
        try:
            body = pull_body(view.journal, pull, record)
            if revised:
                self.forge.revised(pull, body)
            elif pull.has_slot:
                pull.number, pull.url = self.forge.open(pull, body)
                record.pr = pull.number
        except Problem as problem:
            later = "" if revised else " The branch is pushed, and the next tick opens its pull request."
            record.errors.append(redact(f"{problem}{later}"))
        return pull

    def _tip(self, view: View, branch: str) -> str | None:
        self.project.origin.fetch(view.tips, [branch])
        return view.tips.get(branch)

    def _has_record(self, commit: str, record: Record) -> bool:
        return self.git.resolve(f"{commit}:{record_path(record.id, record.started)}") is not None

    def _push(self, view: View, head: str, record: Record) -> str:
        branch = str(record.branch)
        if (tip := self._tip(view, branch)) and self._has_record(tip, record):
            return tip  # pushed before a crash
        taught = self.assignment.pull.function if self.assignment.pull else record.function
        commit = closing_commit(self.git, head, record, self._task_done(record), taught)
        checkout = f"refs/heads/{own_branch(record.function, record.id)}"
        if self.assignment.self_driven and self.git.run("for-each-ref", "--format=%(HEAD)", checkout) == "*":
            self.git.attempt("merge", "--quiet", "--ff-only", "--no-autostash", commit)
        self.project.origin.push(commit, branch)
        return commit

    def _task_done(self, record: Record) -> Task | None:
        if self.assignment.pull:
            return self.assignment.undone if self.worked.edited and record.outcome == "delivered" else None
        return None if record.outcome == "blocked" else self.task

    def _pull(self, commit: str, record: Record, standing: Standing) -> Pull:
        before = standing.view.journal.state.pulls.get(self.lease.branch)
        pull = before or Pull(
            branch=self.lease.branch,
            head=commit,
            title=title_of(self.assignment, self.worked),
            function=record.function,
            prompt_version=record.prompt_version,
            opened=self.project.now(),
            runs=[],
            number=standing.number,
            has_slot=standing.has_slot,
            task=ref_of(self.task) if self.task else None,
            completes=record.outcome != "blocked",
            extra=self.lease.extra,
        )
        paths = self.git.names(
            "diff", "-z", "--name-only", "--no-renames", f"{self.assignment.base}...{commit}"
        )
        heeded = self.worked.edited and self.assignment.comments
        return msgspec.structs.replace(
            pull,
            head=commit,
            objected=commit if pull.objected == pull.head and not heeded else pull.objected,
            runs=[*pull.runs, record.id],
            completes=pull.completes or self._task_done(record) is not None,
            failing=unfinished_because(self.worked),
            tested=commit if self.worked.test and self.worked.test.passed else None,
            needs_owner=[path for path in paths if waits_for_owner(path)],
            lessons=[path for path in paths if path.startswith(f"{LESSONS_FOLDER}/")],
        )

    def _tell_source(self) -> None:
        if self.task and self.task.source in RELAYED_SOURCES:
            with contextlib.suppress(Problem):  # the notice stays in the journal for a later tick
                view = self.project.view()
                told = send_notices(self.project, view, {self.lease.run})
                self.project.transact_if_needed(
                    view, "Tell the task's source", lambda v: drop_notices(v.journal.state, told)
                )
