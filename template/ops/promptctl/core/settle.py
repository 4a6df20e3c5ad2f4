"""What the end of a run does to the shared state."""

from datetime import datetime, timedelta
from typing import Literal

from promptctl.core.asks import is_open
from promptctl.core.pulls import UNLISTED_SOURCES
from promptctl.core.record import Record
from promptctl.core.settings import Routing
from promptctl.core.state import Breaker, Lease, Notice, State, TaskRef, TaskState

FAILURES_TO_TRIP = 3
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=30), timedelta(hours=24)
IDLE_ATTEMPTS, FAILED_ATTEMPTS = 3, 6
RELAYED_SOURCES = ("github", "linear")
KEEP_SETTLED, MERGES_KEPT = timedelta(days=30), 100
RACE = timedelta(hours=1)  # how much older a racer's list of tasks may be
LEASE_EXPIRED = "The run never reported back, and its lease expired."


def note_failure(state: State, cause: str, now: datetime, *, at_once: bool = False) -> None:
    breaker = state.breaker
    breaker.failures += 1
    breaker.cause = " ".join(cause.split())[:300]
    still_waiting = breaker.retry_at is not None and now < breaker.retry_at
    if (at_once or breaker.trips or breaker.failures >= FAILURES_TO_TRIP) and not still_waiting:
        breaker.retry_at = now + min(FIRST_WAIT * 2 ** min(breaker.trips, 10), LONGEST_WAIT)
        breaker.trips += 1


def note_success(state: State) -> None:
    state.breaker = Breaker()


def count_for_review(state: State, record: Record) -> None:
    if record.function != "review":
        state.unreviewed_runs += 1
        state.unreviewed_since = state.unreviewed_since or record.started
    elif record.outcome not in ("failed", "abandoned"):
        state.unreviewed_runs, state.unreviewed_since = 0, None


def set_aside(
    state: State, task: TaskRef, why: Literal["held", "tooling"], detail: str, now: datetime
) -> None:
    if task.source not in UNLISTED_SOURCES:
        state.tasks[task.id] = TaskState(
            state=why, source=task.source, version=task.version, at=now, detail=detail
        )


def rest(state: State, record: Record, task: TaskRef | None, routing: Routing) -> None:
    """After a run that left no pull request, so that the next tick does not pay for the same result."""
    failed = record.outcome in ("failed", "abandoned")
    until = None if failed else record.ended + timedelta(hours=routing.cooldown_hours)
    if task:
        _count_attempt(state, record, task, until)
    elif until:
        state.cooldowns[record.function] = until


def _count_attempt(state: State, record: Record, task: TaskRef, until: datetime | None) -> None:
    """A failed attempt has no `until`: the task is free at once."""
    failed = until is None
    if task.source not in UNLISTED_SOURCES:
        known = state.tasks.get(task.id)
        attempts = 1 + (known.attempts if known and known.version == task.version else 0)
        state.tasks[task.id] = TaskState(
            state="stuck" if attempts >= (FAILED_ATTEMPTS if failed else IDLE_ATTEMPTS) else "resting",
            source=task.source,
            version=task.version,
            at=record.ended,
            attempts=attempts,
            until=until,
            detail=(record.errors[0] if failed and record.errors else record.summary)[:300],
        )


def owe_notice(state: State, task: TaskRef | None, run: str, now: datetime) -> None:
    if task and task.source in RELAYED_SOURCES:
        state.notices = [notice for notice in state.notices if notice.run != run] + [Notice(task, run, now)]


def expire(state: State, lease: Lease, now: datetime) -> Record:
    del state.leases[lease.run]
    task = lease.tasks[0] if lease.tasks else None
    record = Record(
        id=lease.run,
        started=lease.started,
        ended=now,
        function=lease.function,
        prompt_version=lease.prompt_version,
        task=task.id if task else None,
        outcome="abandoned",
        allowance_usd=lease.allowance_usd,
        errors=[LEASE_EXPIRED],
    )
    note_failure(state, record.errors[0], now)
    count_for_review(state, record)
    if task:  # or one that kills its machine would be first in line for ever
        _count_attempt(state, record, task, None)
    owe_notice(state, task, lease.run, now)
    return record


def forget_settled(state: State, listed: set[str], now: datetime) -> None:
    """Drops what nothing can offer again."""
    merged = [name for name, task in state.tasks.items() if task.state == "merged"]
    # A revert brings a task's file back, and the task must not be done again unasked.
    revertible = set(sorted(merged, key=lambda name: state.tasks[name].at)[-MERGES_KEPT:])
    for name, task in list(state.tasks.items()):
        if task.source == "routing":  # never listed. Once merged, a duty may fall due again
            over = task.state == "merged" and (name == "routing:intake" or now - task.at > RACE)
        else:
            delay = RACE if task.source == "backlog" and name not in revertible else KEEP_SETTLED
            over = name not in listed and now - task.at > delay
        if over:
            del state.tasks[name]
    for name, ask in list(state.asks.items()):
        old = not is_open(ask, now) and now - (ask.answered or ask.asked) > KEEP_SETTLED * 12
        if old and not listed.intersection(ask.tasks):
            del state.asks[name]
