"""The journal's last change for a run: its record, its pull request, and the end of its claim."""

from datetime import datetime, timedelta

import msgspec

from promptctl.core import settle
from promptctl.core.asks import add_ask, parse_ask
from promptctl.core.chat import CHAT_FILE, SOURCE, Desks
from promptctl.core.record import Record
from promptctl.core.state import Held, Pull, Red, State
from promptctl.run.assignment import Assignment, Worked, ref_of
from promptctl.run.conclude import OUTPUT_CHARACTERS
from promptctl.store.journal import Journal
from promptctl.store.secrets import redact

UNKNOWN_RESET = timedelta(hours=1)
# These say nothing about the task or the pull request, so they use up none of its attempts.
NOT_ITS_FAULT = ("auth", "usage_limit")


def already_recorded(journal: Journal, run: str) -> Record | None:
    """Its own record, as opposed to the one that stands in for a run whose lease expired."""
    record = journal.record(run)
    return record if record and record.errors != [settle.LEASE_EXPIRED] else None


def release(
    journal: Journal,
    assignment: Assignment,
    worked: Worked,
    record: Record,
    pull: Pull | None,
    findings: list[str],
    now: datetime,
) -> Record:
    if earlier := already_recorded(journal, record.id):
        return earlier
    state, task = journal.state, assignment.task_for(worked.plan)
    ref = ref_of(task) if task else None
    on_time = state.leases.pop(record.id, None) is not None
    # An expired lease has counted the run already, but not what a review achieved.
    if record.function == "review" or not journal.record(record.id):
        settle.count_for_review(state, record)
    journal.put_record(record)
    _note_asks(state, assignment, worked, record)
    if pull:
        if _thread_wants_more(journal, pull):
            pull.objected = pull.head
        _note_pull(state, assignment, pull)
        if ref:
            state.tasks.pop(ref.id, None)
    if findings:
        state.held[record.id] = Held(
            run=record.id, at=now, reasons=record.errors[: len(findings)], task=record.task
        )
    if worked.base_test and not worked.base_test.passed:
        state.red = Red(assignment.base, redact(worked.base_test.output)[-OUTPUT_CHARACTERS:])
    if not on_time:  # its expiry was counted as a failure, and its task may be another run's by now
        return record
    note_engine(state, worked, record, held=bool(findings), now=now)
    settle.owe_notice(state, ref, record.id, now)
    excused = not worked.engine_started or (
        worked.engine is not None and worked.engine.ending in NOT_ITS_FAULT
    )
    setup_failed = not worked.engine_started and worked.engine is not None  # it would fail again
    if excused and not (pull or findings or setup_failed):
        journal.document(CHAT_FILE, Desks).requeue(record.id)
    if assignment.pull:
        _note_revision(state, assignment, record, excused=excused and not pull)
        if pull and pull.completes and (done := assignment.undone):
            state.tasks.pop(done.id, None)
            settle.owe_notice(state, ref_of(done), record.id, now)
    elif ref and findings:
        settle.set_aside(state, ref, "held", record.errors[0], now)
    elif ref and record.outcome == "blocked" and record.blocked_by_tooling:
        settle.set_aside(state, ref, "tooling", record.blocked_by_tooling, now)
    elif not (pull or excused):
        settle.rest(state, record, ref, assignment.settings.routing)
    return record


def _thread_wants_more(journal: Journal, pull: Pull) -> bool:
    task = pull.task
    return bool(task and task.source == SOURCE and journal.document(CHAT_FILE, Desks).waiting(task.id))


def _note_asks(state: State, assignment: Assignment, worked: Worked, record: Record) -> None:
    task = assignment.task_for(worked.plan)
    may_default = len(worked.report.asks) if worked.report else 0  # the rest came from --needs-owner
    for position, text in enumerate(record.asks):
        add_ask(
            state,
            parse_ask(text, record, task.id if task else record.task, may_default=position < may_default),
        )


def _note_pull(state: State, assignment: Assignment, pull: Pull) -> None:
    if not assignment.pull:
        state.pulls[pull.branch] = pull
    elif current := state.pulls.get(pull.branch):  # the owner may have commented since
        state.pulls[pull.branch] = msgspec.structs.replace(
            pull, comments=current.comments, answered=current.answered
        )


def _note_revision(state: State, assignment: Assignment, record: Record, *, excused: bool) -> None:
    if pull := state.pulls.get(assignment.lease.branch):
        if excused:
            pull.revisions -= 1
        elif record.outcome == "partial":  # the run that finishes it must hear the comments too
            pull.answered = [*pull.answered, *(assignment.reasons.keys() - assignment.comments)]
        elif record.outcome != "abandoned":
            pull.answered = [*pull.answered, *assignment.reasons]
        if record.id not in pull.runs and record.outcome in ("noop", "blocked"):
            pull.runs = [*pull.runs, record.id]  # so that `show` tells why nothing changed


def note_engine(state: State, worked: Worked, record: Record, *, held: bool, now: datetime) -> None:
    engine = worked.engine
    if engine and engine.ending == "usage_limit":
        state.usage_limit_until = engine.resets_at or now + UNKNOWN_RESET
    elif held or record.outcome in ("failed", "abandoned") or (engine and engine.ending in ("error", "auth")):
        cause = record.errors[0] if record.errors else record.summary
        settle.note_failure(state, cause, now, at_once=engine is not None and engine.ending == "auth")
    else:
        settle.note_success(state)
