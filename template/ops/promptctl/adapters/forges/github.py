"""Pull requests on GitHub. Only those in the journal are the runs' own; git tells what it can."""

import os
import re
from contextlib import suppress

from msgspec.structs import replace

from promptctl.adapters.forges.git import GitForge
from promptctl.adapters.forges.protocol import Opened
from promptctl.adapters.github import checks
from promptctl.adapters.github.api import GitHub
from promptctl.adapters.github.comments import mark_of, marked, post_once
from promptctl.adapters.github.pulls import outsider, requests_for_change
from promptctl.adapters.github.shapes import PullRequest, Remark
from promptctl.adapters.github.text import inert, may_close_an_issue
from promptctl.adapters.http import Refused
from promptctl.core.errors import Problem, Unreachable
from promptctl.core.pulls import PullStatus, Survey
from promptctl.core.settings import ForgeSettings
from promptctl.core.state import JOURNAL_BRANCH, Pull, Red, first_record_path
from promptctl.store.project import Project, View

TITLE_CHARACTERS = 250
OTHER_METHOD = re.compile(r"(?i)not allowed|merge commits|merge method")
NOT_ON_GITHUB = "It was opened before GitHub was connected. To move it there: ./promptctl connect"


class GitHubForge:
    """A pull request with a number and no URL is from the git forge, and its number means nothing here."""

    numbers_pulls = True

    def __init__(self, project: Project, settings: ForgeSettings) -> None:
        self.project, self.api, self.plain = project, GitHub(project, settings), GitForge(project)

    def survey(self, view: View) -> Survey:
        by_git, pulls = self.plain.survey(view), view.journal.state.pulls
        required = checks.own_checks(self.api)
        required |= checks.checks_in(checks.rules_of(self.api, self.project.default_branch) or [])
        listed = self.api.all("pulls", PullRequest, state="open") if by_git.pulls else []
        still_open = {found.number: found for found in listed}
        statuses = self._never_to_open(view)
        for branch, status in by_git.pulls.items():
            pull = pulls[branch]
            if not (pull.url and pull.number):
                statuses[branch] = replace(status, checks="pending", outsider=NOT_ON_GITHUB)
            elif found := still_open.get(pull.number) or self._find(pull.number):
                statuses[branch] = self._status(view, pull, found, status, required)
            else:
                statuses[branch] = replace(status, checks="pending", outsider="GitHub no longer has it.")
        failure = checks.default_branch_failure(self.api, view.base, required)
        return Survey(statuses, Red(view.base, failure) if failure else by_git.red)

    def open(self, pull: Pull, body: str) -> Opened:
        def existing() -> PullRequest | None:
            # Closed ones too: the owner may have settled it before we learned its number.
            listed = self._from(pull.branch)
            if ours := [found for found in listed if not outsider(self.api, found, pull.branch)]:
                return ours[0]
            for found in listed:
                same_way = found.head.repo == found.base.repo and found.base.ref == request["base"]
                if found.state == "open" and same_way:
                    raise Problem(
                        f"Someone without write access opened a pull request from {pull.branch}, and GitHub "
                        f"allows only one. Close it, and the next tick opens the run's own: {found.html_url}"
                    )
            return None

        request = {
            "title": inert(pull.title, TITLE_CHARACTERS),
            "head": pull.branch,
            "base": self.project.default_branch,
            "body": inert(body),
        }
        opened = self.api.create("pulls", request, PullRequest, existing)
        return Opened(opened.number, opened.html_url)

    def revised(self, pull: Pull, body: str) -> None:
        if pull.url:
            self.api.send("PATCH", f"pulls/{pull.number}", {"body": inert(body)})

    def reviewed(self, pull: Pull, head: str, reviewer: int, approved: bool, text: str) -> None:
        if not (pull.url and pull.number):
            return
        key = f"review {reviewer} of {head} {approved}"
        verdict = "approved" if approved else "changes needed"
        text = f"**Model review {reviewer} of {head[:10]}: {verdict}**\n\n{text}"
        if not (token := os.environ.get(f"GH_REVIEWER_{reviewer}_TOKEN", "").strip()):
            post_once(self.api, pull.number, key, text)
            return
        path, (mark, body) = f"pulls/{pull.number}/reviews", marked(key, text)

        def existing() -> Remark | None:
            reviews = self.api.all(path, Remark)
            return next(
                (r for r in reviews if mark_of(r.body) == mark and self.api.could_be_ours(r.user)), None
            )

        review = {"commit_id": head, "body": body, "event": "APPROVE" if approved else "REQUEST_CHANGES"}
        GitHub(self.project, self.api.settings, token).create(path, review, Remark, existing)

    def merge(self, view: View, pull: Pull, head: str) -> None:
        if not pull.url:
            self.plain.merge(view, pull, head)
            return
        found = self.api.get(f"pulls/{pull.number}", PullRequest)
        if reason := outsider(self.api, found, pull.branch):
            raise Problem(
                f"Pull request #{pull.number} was not merged. {reason} Decide on GitHub: {pull.url}"
            )
        if _merged_at(found, head):
            return
        try:
            self._merge(view, pull, head)
        except Unreachable as error:
            with suppress(Unreachable):
                if _merged_at(self.api.get(f"pulls/{pull.number}", PullRequest), head):
                    return  # it went through, and the reply was lost
            raise _why_not_merged(pull, error) from None

    def close(self, pull: Pull) -> None:
        if pull.url:
            self._close(pull.number)

    def withdraw(self, branch: str) -> None:
        for found in self._from(branch):
            if found.state == "open" and not outsider(self.api, found, branch):
                self._close(found.number)

    def _close(self, number: int | None) -> None:
        self.api.send("PATCH", f"pulls/{number}", {"state": "closed"}, accept=(410,))

    def _from(self, branch: str) -> list[PullRequest]:
        owner = self.api.repository.full_name.partition("/")[0]
        return self.api.all("pulls", PullRequest, state="all", head=f"{owner}:{branch}")

    def _find(self, number: int) -> PullRequest | None:
        return self.api.find(f"pulls/{number}", PullRequest)

    def _status(
        self, view: View, pull: Pull, found: PullRequest, by_git: PullStatus, required: set[str]
    ) -> PullStatus:
        merged = found.merged_at is not None and found.base.ref == self.project.default_branch
        if merged or by_git.state == "merged" or found.state != "open":
            return PullStatus(
                state="merged" if merged or by_git.state == "merged" else "rejected",
                head=by_git.head,
                closed=found.merged_at or found.closed_at,
            )
        if reason := outsider(self.api, found, pull.branch):
            return PullStatus(state="open", head=pull.head, outsider=reason)
        # The head is git's: that commit is here, and the API can lag behind a push.
        verdict = checks.judge_head(self.api, by_git.head, required)
        return PullStatus(
            state="open",
            head=by_git.head,
            checks=verdict.checks,
            failure=verdict.failure,
            conflict=by_git.conflict,
            comments=requests_for_change(self.api, view.journal, found.number),
            outsider="It fails the boundary check." if verdict.crosses_boundary else None,
        )

    def _never_to_open(self, view: View) -> dict[str, PullStatus]:
        """Branches that were merged or deleted while they waited. GitHub would refuse them at every tick."""
        waiting = [pull for pull in view.journal.state.pulls.values() if not pull.number]
        statuses = {}
        for pull in waiting if JOURNAL_BRANCH in view.tips else []:
            tip = view.tips.get(pull.branch)
            if self.project.git.is_ancestor(tip or pull.head, view.base):
                statuses[pull.branch] = PullStatus(state="merged", head=pull.head)
            elif tip is None:
                squashed = self.project.git.resolve(f"{view.base}:{first_record_path(pull)}")
                statuses[pull.branch] = PullStatus(state="merged" if squashed else "rejected", head=pull.head)
        return statuses

    def _merge(self, view: View, pull: Pull, head: str) -> None:
        """By the first method that the repository allows."""
        messages = self.project.git.attempt("log", "--format=%B", f"{view.base}..{head}").stdout
        # Only a squash leaves out the commits' own messages.
        squash_first = may_close_an_issue(messages.decode(errors="replace"))
        title = f"{inert(pull.title, TITLE_CHARACTERS)} (#{pull.number})"
        rules = checks.rules_of(self.api, self.project.default_branch) or []
        for method in ("squash", "merge", "rebase") if squash_first else ("merge", "squash", "rebase"):
            if not all(checks.allows_method(rule, method) for rule in rules):
                continue  # GitHub would let an admin's token through
            request = {"sha": head, "merge_method": method, "commit_title": title, "commit_message": pull.url}
            try:
                self.api.service.request(
                    "PUT", f"/repos/{self.api.name}/pulls/{pull.number}/merge", json=request
                )
                return
            except Refused as refusal:
                if not (refusal.status == 405 and OTHER_METHOD.search(refusal.said)):
                    raise
        raise Problem(f"The repository's settings and rules leave no way to merge. See {pull.url}")


def _merged_at(found: PullRequest, head: str) -> bool:
    return found.merged_at is not None and found.head.sha == head


def _why_not_merged(pull: Pull, error: Unreachable) -> Problem:
    if isinstance(error, Refused) and error.status == 409:
        return Problem(
            f"Pull request #{pull.number} has a new commit. Look again: ./promptctl show {pull.number}"
        )
    if isinstance(error, Refused) and error.status == 405:
        return Problem(f"GitHub will not merge pull request #{pull.number}: {error.said}. See {pull.url}")
    return error
