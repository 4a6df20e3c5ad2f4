from importlib import import_module

from promptctl.adapters.tasks.backlog import Backlog
from promptctl.adapters.tasks.protocol import Listing, TaskSource
from promptctl.core.settings import SourceSettings
from promptctl.store.project import Project, View


def source_for(project: Project, view: View, settings: SourceSettings) -> TaskSource:
    # Imported here, so that a backlog alone never loads the HTTP library.
    if settings.kind == "github":
        source: TaskSource = import_module("promptctl.adapters.tasks.github").GitHubIssues(
            project, view, settings
        )
    elif settings.kind == "linear":
        source = import_module("promptctl.adapters.tasks.linear").Linear(view, settings)
    else:
        source = Backlog(view.tree)
    return source


def source_of_kind(project: Project, view: View, kind: str) -> TaskSource | None:
    configured = (settings for settings in view.settings.wiring.tasks if settings.kind == kind)
    return next((source_for(project, view, settings) for settings in configured), None)


def all_tasks(project: Project, view: View) -> Listing:
    """Sources in the order that promptctl.yml gives them."""
    listings = [source_for(project, view, settings).tasks() for settings in view.settings.wiring.tasks]
    tasks = {task.id: task for listing in listings for task in listing.tasks}
    return Listing(list(tasks.values()), [fault for listing in listings for fault in listing.faults])
