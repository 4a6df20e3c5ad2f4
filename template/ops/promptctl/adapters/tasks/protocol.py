"""What a run asks of a task source. A source that cannot answer raises `Unreachable`."""

from typing import NamedTuple, Protocol

from promptctl.core.errors import Fault
from promptctl.core.record import Record
from promptctl.core.task import Task


class Listing(NamedTuple):
    tasks: list[Task]  # best first
    faults: list[Fault]  # entries that could not be read and were skipped


class TaskSource(Protocol):
    def tasks(self) -> Listing: ...

    def started(self, task: str, run: str, plan: str) -> None:
        """Shows that a run has taken the task, and its plan unless that is empty. Safe to repeat."""

    def ended(self, task: str, record: Record, pull_url: str | None) -> None:
        """Hands the task over for review, or puts it back. Never closes it. Safe to repeat."""

    def blocked_by_tooling(self, task: str, reason: str) -> None:
        """Says that no run can do the task. Safe to repeat."""
