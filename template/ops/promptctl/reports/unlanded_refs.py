"""Gathers the branches and pull requests that `unlanded` judges, and brings their commits here."""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

from promptctl.core.errors import Fault, Problem
from promptctl.core.state import JOURNAL_BRANCH
from promptctl.store import history
from promptctl.store.git import QUIET_FETCH
from promptctl.store.origin import WHOLE_HISTORY
from promptctl.store.project import Project, View

DETACHED = "HEAD"


class Tip(NamedTuple):
    branch: str
    commit: str
    local_only: bool


class PullHead(NamedTuple):
    commit: str
    number: int | None
    state: str | None  # None where git alone knows of it


def every_tip(project: Project, view: View) -> list[Tip]:
    local = {ref.removeprefix("refs/heads/"): tip for ref, tip in project.git.refs("refs/heads/").items()}
    tips = [Tip(branch, commit, False) for branch, commit in view.tips.items()]
    tips += [Tip(branch, commit, True) for branch, commit in local.items() if view.tips.get(branch) != commit]
    shared_default = Tip(project.default_branch, view.base, False)
    return sorted(tip for tip in tips if tip.branch != JOURNAL_BRANCH and tip != shared_default)


def current_tip(project: Project, view: View) -> list[Tip]:
    commit = project.git.resolve("HEAD")
    if commit is None:
        raise Problem("This branch has no commit yet, so there is nothing to judge. Try --sweep.")
    branch = project.git.run("branch", "--show-current")
    if not branch:  # as in CI, which checks a branch out by its commit
        branch = next((name for name, tip in view.tips.items() if tip == commit), DETACHED)
    return [] if branch == JOURNAL_BRANCH else [Tip(branch, commit, view.tips.get(branch) != commit)]


class Remote:
    def __init__(self, project: Project, view: View) -> None:
        self.git, self.name, self.view = project.git, project.origin.remote, view
        listed = self.git.run("ls-remote", self.name, "refs/pull/*") if self.name else ""
        self._pull_refs = {ref: commit for commit, ref in map(str.split, listed.splitlines())}
        self._branch_refs = {f"refs/heads/{b}": tip for b, tip in view.tips.items() if b != JOURNAL_BRANCH}

    def pull_heads(self, faults: list[Fault]) -> list[PullHead]:
        """Oldest first, with those whose state the journal knows last."""
        parts = ((ref.split("/"), commit) for ref, commit in self._pull_refs.items())
        hosted = {int(ref[2]): commit for ref, commit in parts if ref[3:] == ["head"] and ref[2].isdigit()}
        known = []
        journal = self.view.journal
        for pull in chain(journal.closed_pulls(faults=faults), journal.state.pulls.values()):
            # An open pull request follows its branch, unless the forge says where it stands.
            head = self.view.tips.get(pull.branch, pull.head) if pull.state == "open" else pull.head
            if pull.url and pull.number in hosted:
                head = hosted.pop(pull.number)
            known.append(PullHead(head, pull.number, pull.state))
        return [*(PullHead(hosted[number], number, None) for number in sorted(hosted)), *known]

    def missing(self, commits: Collection[str]) -> set[str]:
        return set(commits) - history.sizes(self.git, commits).keys()

    def fetch(self, commits: Collection[str]) -> None:
        """Objects only: no ref of the owner's moves, and nobody's pull request gets one."""
        refs = {commit: ref for ref, commit in (self._pull_refs | self._branch_refs).items()}
        self._fetch(refs[commit] for commit in commits if commit in refs)

    def graph(self, heads: Collection[str]) -> dict[str, list[str]]:
        """The commits that `heads` hold beyond the default branch, with no gap that a shallow clone left."""
        graph = history.parents_of(self.git, heads, [self.view.base])
        if self._is_cut(graph):
            pulls = (ref for ref, commit in self._pull_refs.items() if commit in graph)
            self._fetch([*self._branch_refs, *pulls], f"--depth={WHOLE_HISTORY}")
            graph = history.parents_of(self.git, heads, [self.view.base])
        if self._is_cut(graph):
            raise Problem(
                "Cannot tell: this clone is shallow, and no branch of a remote holds the missing history. "
                "Run `git fetch --unshallow`, or use a full clone."
            )
        return graph

    def _is_cut(self, graph: dict[str, list[str]]) -> bool:
        shallow = self.git.common_dir / "shallow"
        cuts = set(shallow.read_text().split()) if shallow.exists() else set()
        return bool(cuts) and not cuts.isdisjoint(history.parents_of(self.git, [self.view.base]) | graph)

    def _fetch(self, refs: Iterable[str], *options: str) -> None:
        if self.name and (stdin := history.lines(refs)):
            self.git.run(*QUIET_FETCH, *options, "--stdin", self.name, stdin=stdin)
