"""The branches that every run shares: those of `origin`, or the repository's own if it has no remote."""

from collections.abc import Iterable
from functools import cached_property

from promptctl.core.errors import Unreachable
from promptctl.core.state import JOURNAL_BRANCH
from promptctl.store.git import QUIET_FETCH, Git, GitError

WHOLE_HISTORY = 1_000_000_000  # not --unshallow, which would pull the journal's history too


class Refused(Unreachable):
    """A push did not go through: a lost race, or the host's rules."""


class Origin:
    def __init__(self, git: Git) -> None:
        self.git = git

    @cached_property
    def remote(self) -> str | None:
        remotes = self.git.run("remote").split()
        return "origin" if "origin" in remotes else next(iter(remotes), None)

    def tips(self) -> dict[str, str]:
        """Every branch's commit as of now, in one request."""
        if self.remote is None:
            refs = self.git.refs("refs/heads/")
        else:
            lines = self._reach("ls-remote", "--heads", self.remote).splitlines()
            refs = {ref: commit for commit, ref in map(str.split, lines)}
        return {ref.removeprefix("refs/heads/"): commit for ref, commit in refs.items()}

    def fetch(self, tips: dict[str, str], branches: Iterable[str]) -> None:
        """Makes these branches' commits available here. Costs no request when nothing has moved."""
        if self.remote is None:
            return
        tracking = {branch: f"refs/remotes/{self.remote}/{branch}" for branch in branches if branch in tips}
        known = self.git.refs(*tracking.values())
        moved = [branch for branch, ref in tracking.items() if known.get(ref) != tips[branch]]
        if (self.git.common_dir / "shallow").exists():
            if work := [branch for branch in tracking if branch != JOURNAL_BRANCH]:
                self._fetch(work, f"--depth={WHOLE_HISTORY}")
            if JOURNAL_BRANCH in moved:
                self._fetch([JOURNAL_BRANCH], *([] if tracking[JOURNAL_BRANCH] in known else ["--depth=1"]))
        elif moved:
            # Offered every local branch, git may give up before it names the journal, and fetch all of it.
            starts = known if len(known) == len(tracking) else {}
            self._fetch(moved, *(f"--negotiation-tip={ref}" for ref in starts))
        # Only a shortcut for the next fetch, so losing this to a racing process is harmless.
        for branch in moved:
            self.git.attempt("update-ref", tracking[branch], tips[branch])

    def push(self, commit: str, branch: str) -> None:
        """Fast-forward only. Pushing what is already there succeeds."""
        ref = f"refs/heads/{branch}"
        if self.remote is not None:
            done = self.git.attempt("push", "--quiet", "--no-follow-tags", self.remote, f"{commit}:{ref}")
        else:
            current = self.git.resolve(ref)
            if current and not self.git.is_ancestor(current, commit):
                raise Refused(f"{branch} has moved.")
            if current not in (None, commit) and branch != JOURNAL_BRANCH and (advice := self.in_use(branch)):
                raise Refused(advice)
            # Through receive-pack, which will not move a branch under someone's checkout.
            direct = branch == JOURNAL_BRANCH or not current
            update = (
                ("update-ref", ref, commit, current or "")
                if direct
                else ("push", "-q", ".", f"{commit}:{ref}")
            )
            done = self.git.attempt(*update)
        if done.returncode:
            cause = GitError("push", done.stderr).cause
            raise Refused(f"Could not push {branch} to {self.remote or 'this repository'}: {cause}")

    def in_use(self, branch: str) -> str | None:
        """With no remote, a branch that the owner has checked out cannot take a run's commits."""
        if self.remote is None and (folder := self.git.checkout_of(branch)):
            return (
                f"No run can add to {branch} while it is checked out. Switch to another branch in {folder}."
            )
        return None

    def _fetch(self, branches: list[str], *options: str) -> None:
        assert self.remote is not None
        self._reach(*QUIET_FETCH, *options, self.remote, *(f"refs/heads/{branch}" for branch in branches))

    def _reach(self, *args: str) -> str:
        try:
            return self.git.run(*args)
        except GitError as error:
            raise Unreachable(
                f"Cannot reach the remote `{self.remote}`: {error.cause} Check with `git fetch`."
            ) from None
