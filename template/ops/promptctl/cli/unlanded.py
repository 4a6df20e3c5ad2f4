from collections import Counter
from typing import Annotated

import typer

from promptctl.cli.output import JsonOption, print_json, say
from promptctl.reports import unlanded_dismissed
from promptctl.reports.unlanded import Branch, Unlanded, unlanded
from promptctl.reports.unlanded_refs import DETACHED
from promptctl.run.dismiss import dismiss_branch
from promptctl.store.project import Project

STATUS_WORDS = {
    "stranded": "stranded",
    "pull_request": "with a pull request",
    "in_flight": "with a run in flight",
    "dismissed": "dismissed",
    "landed": "landed",
}
PULL_WORDS = {"open": ", which is open", "rejected": ", which was closed unmerged"}


def command(
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Judge every branch, here and on the remote.")
    ] = False,
    dismiss: Annotated[
        str | None, typer.Option(metavar="BRANCH", help="Stop reporting this branch, until it gains commits.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Find work that is neither on the default branch nor in a pull request. Exit 1 if there is any."""
    project = Project.here()
    if dismiss is not None:
        lines = dismiss_branch(project, dismiss)
        if json:
            print_json({"dismissed": lines})
        else:
            say(f"Dismissed {dismiss}. To share that, commit {unlanded_dismissed.DISMISSED_FILE}.")
        return
    report = unlanded(project, project.view(), sweep=sweep)
    if json:
        print_json({"branches": report.branches, "faults": [fault._asdict() for fault in report.faults]})
    else:
        _show(report, sweep, project.default_branch)
    raise typer.Exit(1 if report.stranded else 0)


def _show(report: Unlanded, sweep: bool, default_branch: str) -> None:
    for fault in report.faults:
        say(str(fault), "yellow", error=True)
    if report.stranded:
        say("\n".join(map(_line, report.stranded)), "red")
        remedies = dict.fromkeys(_remedy(branch, default_branch) for branch in report.stranded)
        say("\n".join(remedies) + "\n" * sweep)
    quiet = ("stranded", "landed", "dismissed") if sweep else ("stranded",)
    if others := [branch for branch in report.branches if branch.status not in quiet]:
        say("\n".join(map(_line, others)))
    if sweep or not report.branches:
        counts = Counter[str](branch.status for branch in report.branches)
        totals = [f"{counts[status]} {words}" for status, words in STATUS_WORDS.items() if status in counts]
        say(f"Branches: {', '.join(totals)}." if totals else "There is no branch of work to judge.")


def _remedy(branch: Branch, default_branch: str) -> str:
    if branch.branch == default_branch:
        return f"Runs see {default_branch} as the remote has it. Push yours from that branch: git push"
    if branch.branch == DETACHED:
        return "No branch of the remote ends here. Give this work one: git switch -c NAME"
    return "Open a pull request or merge it, or let it go: ./promptctl unlanded --dismiss BRANCH"


def _line(branch: Branch) -> str:
    name = f"{branch.branch}{' (on this machine)' * branch.local_only}"
    pull = f"pull request #{branch.pr}{PULL_WORDS.get(branch.pr_state or '', '')}"
    if branch.status == "stranded":
        commits = f"{branch.commits} commit{'s' * (branch.commits != 1)}"
        where = f"made after {pull}" if branch.pr else "in no pull request"
        return f"{name}: stranded, {commits} {where}"
    if branch.status == "pull_request":
        return f"{name}: has {pull}" if branch.pr else f"{name}: waits for its pull request to be opened"
    return f"{name}: {STATUS_WORDS[branch.status]}"
