"""What a run asks of a forge. A forge that cannot answer raises `Unreachable`."""

from typing import NamedTuple, Protocol

from promptctl.core.pulls import Survey
from promptctl.core.state import Pull
from promptctl.store.project import View


class Opened(NamedTuple):
    number: int
    url: str | None


class Forge(Protocol):
    numbers_pulls: bool  # where it does not, the journal does, before `open`

    def survey(self, view: View) -> Survey:
        """The state of each numbered pull request in the journal, and of the default branch."""

    def open(self, pull: Pull, body: str) -> Opened:
        """Safe to repeat: a branch has one pull request."""

    def revised(self, pull: Pull, body: str) -> None:
        """A revise run has ended; `body` tells of it too."""

    def reviewed(self, pull: Pull, head: str, reviewer: int, approved: bool, text: str) -> None:
        """Shows a model's review of `head`, under reviewer App 1 or 2 where there is one. Safe to repeat."""

    def merge(self, view: View, pull: Pull, head: str) -> None:
        """Merges exactly `head`, or raises."""

    def close(self, pull: Pull) -> None: ...

    def withdraw(self, branch: str) -> None:
        """Closes the pull request of a branch that the journal will never hold, if one is open."""
