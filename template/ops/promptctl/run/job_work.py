"""The model's job under GitHub Actions. It only reads the repository, and scans all that it uploads."""

import math
import re
import threading
from pathlib import Path

from promptctl.adapters.engines.protocol import EngineResult
from promptctl.adapters.engines.select import engine_for
from promptctl.core.errors import Problem
from promptctl.core.settings import Settings
from promptctl.run.artifacts import Order, Outcome, read_order, write_outcome
from promptctl.run.assignment import Assignment, Worked
from promptctl.run.begin import lease_length
from promptctl.run.deliver import findings_in
from promptctl.run.folder import RunFolder
from promptctl.run.harvest import held_ref
from promptctl.run.inspection import inspect
from promptctl.run.reviewer import do_review
from promptctl.run.watcher import Watcher
from promptctl.run.work import Work
from promptctl.store.git import Git
from promptctl.store.project import Project

LONGEST_JOB_MINUTES = 360  # GitHub's own limit
SPARE_MINUTES = 25  # for the steps that come before the engine, and for the upload after it
# Findings of a secret, and of what was too large to scan for one.
UNSAFE_TO_UPLOAD = re.compile(r"a secret|\d MB")


def job_minutes(settings: Settings) -> int:
    return min(LONGEST_JOB_MINUTES, math.ceil(lease_length(settings).total_seconds() / 60) + SPARE_MINUTES)


def work_job(project: Project, run: str, orders: Path, out: Path, watcher: Watcher) -> None:
    view = project.view()
    state = view.journal.state
    order = read_order(orders, run, state.handed[run].digest) if run in state.handed else None
    if order is None:
        raise Problem(f"Run {run} is over, or its order is not in {orders}. Start the whole workflow again.")
    project.origin.fetch(view.tips, state.pulls)
    obstacle = (
        (state.paused and "Runs were paused before its engine started.")
        or (run not in state.leases and "Its lease expired before its job started.")
        or engine_for(project.root, order.settings).obstacle()
    )
    if obstacle:
        watcher.step(obstacle)
        failure = EngineResult(ending="error", error=obstacle)
        outcome = Outcome(Worked(ended=project.now(), engine=failure, engine_started=False))
    else:
        # GitHub's timeout would take the work with it.
        timer = threading.Timer((job_minutes(order.settings) - SPARE_MINUTES) * 60, watcher.stop.set)
        timer.start()
        try:
            outcome = _work(project, order, watcher)
        finally:
            timer.cancel()
        if isinstance(order, Assignment):
            outcome.worked.errors += _bundle_the_rest(project.git, order, out)
    write_outcome(out, project.git, order, outcome)
    RunFolder.of(project, run).remove()


def _work(project: Project, order: Order, watcher: Watcher) -> Outcome:
    folder = RunFolder.of(project, order.lease.run)
    folder.create()
    if not isinstance(order, Assignment):
        result = do_review(project, folder, order, watcher)
        return Outcome(Worked(ended=project.now(), engine=result))
    worked = Work(project, folder, order, watcher).do(relayed=False)
    findings = findings_in(project.git, order, worked)
    if any(map(UNSAFE_TO_UPLOAD.search, findings)):
        worked.head = None
        worked.errors.append("Its commits were not uploaded, and are gone with their runner.")
        return Outcome(worked, withheld=findings)
    if findings:
        worked.errors.append(f"Its commits are in the workflow's artifact, as {folder.run}.pack.")
    return Outcome(worked)


def _bundle_the_rest(git: Git, assignment: Assignment, out: Path) -> list[str]:
    """A stash or a second branch would go with the runner. Returns what the record must say of them."""
    run, trusted = assignment.lease.run, assignment.trusted
    if not (kept := git.refs(f"{held_ref(run)}-*")):
        return []
    findings = (finding for commit in kept.values() for finding in inspect(git, commit, trusted, [], []))
    if any(map(UNSAFE_TO_UPLOAD.search, findings)):
        return ["What was kept holds a secret or is too large to scan, so it is gone with its runner."]
    out.mkdir(parents=True, exist_ok=True)
    git.run("bundle", "create", "--quiet", str(out.resolve() / f"{run}.bundle"), *kept, "--not", *trusted)
    return [f"What was kept is in the workflow's artifact: git fetch {run}.bundle 'refs/*:refs/*'"]
