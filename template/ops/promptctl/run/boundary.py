"""The boundary check: deliver's inspection again, from the default branch, where no run can alter it."""

import re
from typing import NamedTuple

from promptctl.adapters.github.api import GitHub
from promptctl.adapters.github.checks import BOUNDARY
from promptctl.adapters.github.shapes import PullRequest, User
from promptctl.core.errors import Problem
from promptctl.run.pull_inspection import inspect_pull
from promptctl.store.git import QUIET_FETCH
from promptctl.store.project import Project, View

DEPENDABOT = "dependabot[bot]"
DESCRIPTION_CHARACTERS = 140


class Judged(NamedTuple):
    summary: str
    findings: list[str]


def check_boundary(project: Project, head: str, pusher: str) -> Judged:
    """Posts the status on `head`. Its commits are fetched and read, and never checked out."""
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", head):
        raise Problem("Give the whole hash of a pull request's latest commit.")
    view = project.view()
    api = GitHub(project, view.settings.wiring.forge)
    pulls = [pull for pull in api.all("pulls", PullRequest, state="open") if pull.head.sha == head]
    if not pulls:
        return Judged("No open pull request ends at that commit, so there is nothing to check.", [])
    # A status belongs to the commit, so it must hold for every pull request that ends there.
    if all(_is_a_persons(api, view, pull, pusher) for pull in pulls):
        judged = Judged("Not a run's: opened and pushed by a maintainer or by Dependabot.", [])
    else:
        project.git.run(*QUIET_FETCH, project.origin.remote or "origin", f"refs/pull/{pulls[0].number}/head")
        findings = inspect_pull(project.git, view, pulls[0].head.ref, head)
        judged = Judged(findings[0] if findings else "No protected path is changed.", findings)
    status = {
        "context": BOUNDARY,
        "state": "failure" if judged.findings else "success",
        # GitHub refuses a description with a character outside the basic plane.
        "description": judged.summary.encode("ascii", "replace").decode()[:DESCRIPTION_CHARACTERS],
    }
    api.send("POST", f"statuses/{head}", status)
    return judged


def _is_a_persons(api: GitHub, view: View, pull: PullRequest, pusher: str) -> bool:
    """The pusher counts too, since a run's token can push to anyone's branch."""
    if pull.head.ref.startswith("claude/") or pull.head.ref in view.journal.state.pulls:
        return False
    people = pull.user, User(pusher, "Bot" if pusher.endswith("[bot]") else "User") if pusher else None
    return all(user and (user.login == DEPENDABOT or api.can_write(user)) for user in people)
