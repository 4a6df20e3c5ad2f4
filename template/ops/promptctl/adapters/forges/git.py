"""Pull requests with git alone: a branch, and an entry in the journal."""

from promptctl.adapters.forges.protocol import Opened
from promptctl.core.errors import Problem
from promptctl.core.pulls import PullStatus, Survey
from promptctl.core.state import JOURNAL_BRANCH, Pull, first_record_path
from promptctl.store import default_branch
from promptctl.store.project import Project, View

UNRELATED = (
    "The default branch was rewritten, and shares no history with it. Cherry-pick its commits, or reject it."
)


class GitForge:
    numbers_pulls = False

    def __init__(self, project: Project) -> None:
        self.project, self.git = project, project.git

    def survey(self, view: View) -> Survey:
        state = view.journal.state
        pulls = [pull for pull in state.pulls.values() if pull.number]
        self.project.origin.fetch(view.tips, [pull.branch for pull in pulls])
        tips = view.tips
        if JOURNAL_BRANCH not in tips:
            tips = tips | self.project.local_only(view, state.pulls)
        records = self.git.blobs([f"{view.base}:{first_record_path(pull)}" for pull in pulls])
        statuses = {
            pull.branch: self._status(view.base, pull, tips.get(pull.branch), landed=record is not None)
            for pull, record in zip(pulls, records, strict=True)
        }
        return Survey(statuses, state.red if state.red and state.red.commit == view.base else None)

    def open(self, pull: Pull, body: str) -> Opened:
        assert pull.number is not None
        return Opened(pull.number, None)

    def revised(self, pull: Pull, body: str) -> None:
        return None

    def reviewed(self, pull: Pull, head: str, reviewer: int, approved: bool, text: str) -> None:
        return None

    def merge(self, view: View, pull: Pull, head: str) -> None:
        if view.tips.get(pull.branch, head) != head:
            raise Problem(
                f"Pull request #{pull.number} has a new commit. Look again: ./promptctl show {pull.number}"
            )
        tree = self.git.merged_tree(view.base, head)
        if tree is None and not self.git.related(view.base, head):
            raise Problem(f"Pull request #{pull.number} cannot be merged. {UNRELATED}")
        if tree is None:
            run = "./promptctl run --function revise"
            raise Problem(f"Pull request #{pull.number} conflicts with the default branch. Mend it: {run}")
        message = f"Merge #{pull.number}: {pull.title}".encode()
        default_branch.advance(
            self.project, self.git.run("commit-tree", tree, "-p", view.base, "-p", head, stdin=message)
        )

    def close(self, pull: Pull) -> None:
        return None

    def withdraw(self, branch: str) -> None:
        return None

    def _status(self, base: str, pull: Pull, tip: str | None, *, landed: bool) -> PullStatus:
        head = tip or pull.head
        if landed or self.git.is_ancestor(head, base):
            return PullStatus(state="merged", head=head)
        if tip is None:
            return PullStatus(state="rejected", head=head)
        failure = pull.failing if head == pull.head else None
        conflict = self.git.merged_tree(base, head) is None
        return PullStatus(
            state="open",
            head=head,
            checks="failing" if failure else "passing" if pull.tested == head else "pending",
            failure=failure,
            conflict=conflict,
            outsider=UNRELATED if conflict and not self.git.related(base, head) else None,
        )
