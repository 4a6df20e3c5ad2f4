"""Passes a run's plan on: the other tasks are released, and the ticket is told."""

from promptctl.adapters.tasks.select import source_of_kind
from promptctl.core.report import Plan
from promptctl.core.settle import RELAYED_SOURCES
from promptctl.run.assignment import Assignment, ref_of
from promptctl.store.project import Project, View
from promptctl.store.secrets import redact


def relay_plan(project: Project, assignment: Assignment, plan: Plan) -> None:
    task, run = assignment.task_for(plan), assignment.lease.run
    if task is None:
        return

    def keep_one(view: View) -> None:
        if lease := view.journal.state.leases.get(run):
            lease.tasks = [ref_of(task)]

    if len(assignment.tasks) > 1:
        project.transact(f"Plan {run}", keep_one)
    if task.source in RELAYED_SOURCES and (source := source_of_kind(project, project.view(), task.source)):
        source.started(task.id, run, redact(plan.text))


def take_only_ticket(project: Project, assignment: Assignment) -> None:
    """Any program can be the engine, and may never call `plan`. One ticket leaves nothing to choose."""
    if len(assignment.tasks) == 1 and assignment.settings.wiring.engine.kind == "command":
        relay_plan(project, assignment, Plan(""))
