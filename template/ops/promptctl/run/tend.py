"""Housekeeping before every tick and every owner's command. It starts no model."""

from datetime import datetime, timedelta

from promptctl.adapters.forges.protocol import Forge
from promptctl.adapters.forges.select import forge_for
from promptctl.adapters.tasks.protocol import Listing
from promptctl.adapters.tasks.select import source_of_kind
from promptctl.core.gates import has_room_for_waiting_pull
from promptctl.core.merge_rule import expire_review, unanswered
from promptctl.core.pulls import Survey, close_pull
from promptctl.core.routing import task_state
from promptctl.core.settle import expire, forget_settled, owe_notice, set_aside
from promptctl.core.state import State
from promptctl.core.task import NEEDS_BROWSER
from promptctl.reports.pull_text import pull_body
from promptctl.run.assignment import ref_of
from promptctl.store.project import Project, View

# Until then, the supervisor that owes a notice is probably sending it.
NOTICE_GRACE = timedelta(minutes=2)


def tend(project: Project) -> tuple[View, Survey]:
    """Brings the journal up to date with the forge and the clock."""
    view = project.view()
    forge = forge_for(project, view.settings)
    survey = forge.survey(view)
    surveyed = {branch: pull.head for branch, pull in view.journal.state.pulls.items()}

    def catch_up(view: View) -> None:
        state, now = view.journal.state, project.now()
        _note_survey(view, survey, surveyed, now)
        for lease in [lease for lease in state.leases.values() if lease.expires <= now]:
            view.journal.put_record((expire_review if lease.seat else expire)(state, lease, now))
        for pull in state.pulls.values():
            if not pull.has_slot and has_room_for_waiting_pull(state, view.settings.limits):
                pull.has_slot = True

    view = project.transact_if_needed(view, "Catch up with the forge and the clock", catch_up)
    if waiting := [
        pull.branch for pull in view.journal.state.pulls.values() if pull.has_slot and not pull.number
    ]:
        for branch in waiting:
            _open_waiting(project, view, forge, branch)
        view = project.view()
    return view, survey


def tend_tasks(project: Project, view: View, listing: Listing) -> View:
    """Tells the sources what they have not heard yet, and forgets the tasks that they no longer list."""
    now, state = project.now(), view.journal.state
    told = send_notices(
        project, view, {notice.run for notice in state.notices if now - notice.at > NOTICE_GRACE}
    )
    impossible = [task for task in listing.tasks if task.needs_browser and not task_state(state, task)]
    for task in impossible:
        if source := source_of_kind(project, view, task.source):
            source.blocked_by_tooling(task.id, NEEDS_BROWSER)

    def note(view: View) -> None:
        drop_notices(view.journal.state, told)
        for task in impossible:
            set_aside(view.journal.state, ref_of(task), "tooling", NEEDS_BROWSER, now)
        for task in listing.tasks:
            known = task_state(view.journal.state, task)
            if known and known.detail == NEEDS_BROWSER and not task.needs_browser:
                del view.journal.state.tasks[task.id]
        if not listing.faults:  # a task that cannot be read is not gone
            forget_settled(view.journal.state, {task.id for task in listing.tasks}, now)

    return project.transact_if_needed(view, "Catch up with the task sources", note)


def send_notices(project: Project, view: View, runs: set[str]) -> set[str]:
    for notice in view.journal.state.notices:
        if notice.run in runs:
            source, record = (
                source_of_kind(project, view, notice.task.source),
                view.journal.record(notice.run),
            )
            if source and record:
                pull = view.journal.state.pulls.get(record.branch or "")
                source.ended(notice.task.id, record, pull.url if pull else None)
    return runs


def drop_notices(state: State, runs: set[str]) -> None:
    state.notices = [notice for notice in state.notices if notice.run not in runs]


def next_number(state: State) -> int:
    state.last_pull += 1
    return state.last_pull


def _note_survey(view: View, survey: Survey, surveyed: dict[str, str], now: datetime) -> None:
    state = view.journal.state
    revising = {lease.branch for lease in state.leases.values()}
    for branch, status in survey.pulls.items():
        pull = state.pulls.get(branch)
        if pull is None:
            continue
        if status.state != "open":
            view.journal.archive(close_pull(state, branch, status.state, status.closed or now))
            if status.state == "merged" and pull.number and view.settings.wiring.deploy:
                state.undeployed.append(pull.number)
            continue
        if pull.head == surveyed.get(branch) != status.head and branch not in revising:
            if pull.objected == pull.head and _only_merges(view, pull.head, status.head):
                pull.objected = status.head
            pull.head, pull.failing = status.head, None  # a person pushed to it
        if unanswered(pull, status) and branch not in revising:
            pull.objected = pull.head


def _only_merges(view: View, old: str, new: str) -> bool:
    """As after GitHub's "Update branch", which makes no change that anyone asked for."""
    listed = view.journal.git.attempt("rev-list", "--no-merges", "-1", new, f"^{old}", f"^{view.base}")
    return not listed.stdout


def _open_waiting(project: Project, view: View, forge: Forge, branch: str) -> None:
    pull = view.journal.state.pulls[branch]
    opened = forge.open(pull, pull_body(view.journal, pull)) if forge.numbers_pulls else None

    def register(view: View) -> None:
        state = view.journal.state
        if (pull := state.pulls.get(branch)) and not pull.number:
            pull.number, pull.url = opened or (next_number(state), None)
            pull.opened = project.now()
            if record := view.journal.record(pull.runs[0]):
                record.pr = pull.number
                view.journal.put_record(record)
                owe_notice(state, pull.task, record.id, project.now() - NOTICE_GRACE * 2)

    project.transact(f"Open the pull request of {branch}", register)
