"""Whether each branch's work is landed, in a pull request, or stranded."""

from collections.abc import Container, Iterable, Iterator
from typing import Literal

from msgspec import Struct

from promptctl.core.errors import Fault
from promptctl.reports.unlanded_content import Landings
from promptctl.reports.unlanded_dismissed import read_dismissed
from promptctl.reports.unlanded_refs import PullHead, Remote, Tip, current_tip, every_tip
from promptctl.store.project import Project, View
from promptctl.store.trees import FolderTree

Status = Literal["landed", "pull_request", "in_flight", "dismissed", "stranded"]
Graph = dict[str, list[str]]

NEWEST_PULLS_FETCHED = 200


class Branch(Struct, kw_only=True):
    branch: str
    commit: str
    local_only: bool
    status: Status
    commits: int = 0  # not landed; of a stranded branch, those in no pull request either
    pr: int | None = None  # of a stranded branch, the one that its last commits came after
    pr_state: str | None = None  # open, merged or rejected, where the journal knows


class Unlanded(Struct):
    branches: list[Branch]
    faults: list[Fault]

    @property
    def stranded(self) -> list[Branch]:
        return [branch for branch in self.branches if branch.status == "stranded"]


def unlanded(project: Project, view: View, *, sweep: bool) -> Unlanded:
    faults: list[Fault] = []
    tips = every_tip(project, view) if sweep else current_tip(project, view)
    if all(tip.commit == view.base for tip in tips):
        return Unlanded([_verdict(tip, "landed") for tip in tips], faults)
    remote = Remote(project, view)
    pulls = remote.pull_heads(faults)
    own = {tip.commit for tip in tips}
    others = {pull.commit for pull in pulls[-NEWEST_PULLS_FETCHED:]} - own
    missing = remote.missing(own | others)
    remote.fetch(missing & own)
    dismissed = read_dismissed(FolderTree(project.root), faults)
    for branch, commits in read_dismissed(view.tree, []).items():
        dismissed[branch] += commits
    running = {lease.branch for lease in view.journal.state.leases.values() if project.now() < lease.expires}

    def judged(chosen: list[Tip], heads: set[str], graph: Graph) -> dict[Tip, Branch]:
        judge = Judge(graph, Landings(project.git, view.base, graph, heads), pulls, heads)
        return {tip: judge.verdict(tip, dismissed[tip.branch], tip.branch in running) for tip in chosen}

    verdicts = judged(tips, own, walked := remote.graph(own))
    # A branch may have fallen behind its pull request, whose head is then on no branch that was walked.
    stranded = [tip for tip, verdict in verdicts.items() if verdict.status == "stranded"]
    if stranded and others:
        remote.fetch(missing & others)
        others -= remote.missing(others)
        if others and not walked.keys().isdisjoint(remote.graph(others)):
            heads = {tip.commit for tip in stranded} | others
            verdicts |= judged(stranded, heads, remote.graph(heads))
    return Unlanded(list(verdicts.values()), faults)


class Judge:
    def __init__(self, graph: Graph, landings: Landings, pulls: list[PullHead], tips: set[str]) -> None:
        self.graph, self.landings = graph, landings
        near = {commit for child, parents in graph.items() for commit in (child, *parents)} | tips
        pulls = [pull for pull in pulls if pull.commit in near]
        self.heads = {pull.commit: pull for pull in pulls}
        merged = (pull.commit for pull in pulls if pull.state == "merged")
        self.landed = set(self._walk([*merged, *landings.squashed]))
        self.in_pull: dict[str, PullHead] = {}
        for pull in reversed(pulls):
            self.in_pull |= dict.fromkeys(self._walk([pull.commit], self.in_pull), pull)
        self.in_pull |= self.heads

    def verdict(self, tip: Tip, dismissed: list[str], running: bool) -> Branch:
        waiting = [c for c in self._walk([tip.commit], self.landed) if c not in self.landings.picked]
        pull = self.in_pull.get(tip.commit)
        rejected = pull and pull.state == "rejected" and tip.commit in self.graph
        # Commits that cancel out leave nothing to land, but that does not make a rejection a merge.
        if not waiting or (tip.commit in self.landings.without_effect and not rejected):
            return _verdict(tip, "landed", pull=pull)
        loose = [commit for commit in waiting if commit not in self.in_pull]
        if not loose:
            return _verdict(tip, "pull_request", len(waiting), pull or self.in_pull[waiting[0]])
        if running:
            return _verdict(tip, "in_flight", len(loose))
        ancestry = list(self._walk([tip.commit]))
        unwanted = set(
            self._walk(c for c in (self.graph if dismissed else ()) if c.startswith((*dismissed,)))
        )
        if not (count := len(set(loose) - unwanted)):
            return _verdict(tip, "dismissed", len(loose))
        # A pull request that was merged with a merge commit has its head just outside the graph.
        before = (commit for child in ancestry for commit in self.graph[child] if commit in self.heads)
        return _verdict(tip, "stranded", count, self.heads.get(next(before, "")))

    def _walk(self, starts: Iterable[str], stop: Container[str] = ()) -> Iterator[str]:
        """The starts and their ancestors, nearest first, short of the default branch and of `stop`."""
        queue, seen = list(starts), set()
        for commit in queue:
            if commit in self.graph and commit not in seen and commit not in stop:
                seen.add(commit)
                queue += self.graph[commit]
                yield commit


def _verdict(tip: Tip, status: Status, commits: int = 0, pull: PullHead | None = None) -> Branch:
    return Branch(
        branch=tip.branch,
        commit=tip.commit,
        local_only=tip.local_only,
        status=status,
        commits=commits,
        pr=pull.number if pull else None,
        pr_state=pull.state if pull else None,
    )
