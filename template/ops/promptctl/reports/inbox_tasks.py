"""Tasks that no run will take again until the owner says so, and work that inspection held."""

from collections.abc import Iterator
from datetime import datetime

from promptctl.core.routing import task_state
from promptctl.core.settings import ROUTING_FILE, brief_path
from promptctl.core.state import TaskState
from promptctl.core.task import NEEDS_BROWSER
from promptctl.core.wording import counted, line
from promptctl.reports.inbox_item import EVERYTHING, Item, Kind, answering, short_id
from promptctl.reports.sight import Sight

KINDS: dict[str, Kind] = {"tooling": "tooling", "stuck": "stuck", "rejected": "rejected", "held": "held"}


def held_items(sight: Sight) -> Iterator[Item]:
    for held in sight.state.held.values():
        name, task = short_id("held", held.run), held.task or _duty_held_at(sight, held.at)
        look = f"git log -p {sight.view.base[:10]}..refs/promptctl/held/{held.run}"
        yield Item(
            id=name,
            kind="held",
            title=line(_title(sight, task) if task else f"The work of run {held.run}"),
            detail=f"{line(' '.join(held.reasons), 400)}\nNot pushed. On the machine that ran it: {look}"
            + (_drop_or_retry(name) if task else "\nTo let it go:"),
            command=answering(name, "retry" if task else "drop"),
            unblocks=1,
            since=held.at,
            task=task,
            run=held.run,
        )


def task_items(sight: Sight) -> Iterator[Item]:
    held = {held.at for held in sight.state.held.values()}
    for task, known in sight.state.tasks.items():
        shown_as_held = known.state == "held" and known.at in held
        file_was_deleted = known.state == "merged" and known.source == "backlog"
        if (
            (known.state in KINDS or file_was_deleted)
            and not shown_as_held
            and _still_stands(sight, task, known)
        ):
            yield _set_aside(sight, task, known)
    yield from _never_offered(sight)
    yield from _fixes_that_failed(sight)


def _set_aside(sight: Sight, task: str, known: TaskState) -> Item:
    browser = known.detail == NEEDS_BROWSER
    name = short_id("task", task, known.version if browser else known.at.isoformat())
    lead = {
        "stuck": f"{counted(known.attempts, 'run')} got nowhere.",
        "rejected": f"Its pull request #{known.pr} was closed, so it is not redone.",
        "merged": f"Its pull request #{known.pr} was merged, yet its file is back, as after a revert.",
    }.get(known.state, "")
    choice = "\nDo it yourself, then drop it:" if browser else _drop_or_retry(name)
    return Item(
        id=name,
        kind=KINDS.get(known.state, "stuck"),
        title=line(_title(sight, task)),
        detail=f"{lead} {line(known.detail, 400)}".strip() + choice,
        command=answering(name, "drop" if browser else "retry"),
        unblocks=EVERYTHING - 1 if task == "routing:intake" else int(known.state != "rejected"),
        since=known.at,
        task=task,
        pr=known.pr,
    )


def _drop_or_retry(name: str) -> str:
    """The end of a detail, which leads into the item's own command."""
    return f"\nTo drop the task: {answering(name, 'drop')}\nTo let a run try again:"


def _never_offered(sight: Sight) -> Iterator[Item]:
    for task in sight.listed or ():
        if task.needs_browser and not task_state(sight.state, task):  # no tick has seen it yet
            known = TaskState(
                state="tooling", source=task.source, at=sight.now, version=task.version, detail=NEEDS_BROWSER
            )
            yield _set_aside(sight, task.id, known)
        elif task.function not in sight.router.functions:
            yield Item(
                id=short_id("task", task.id, task.function),
                kind="stuck",
                title=line(task.title),
                detail=line(
                    f"It is for `{task.function}`, which has no brief. Name another function, "
                    f"or add {brief_path(task.function)} and a weight in {ROUTING_FILE}.",
                    400,
                ),
                command="./promptctl validate",
                unblocks=1,
                task=task.id,
                url=task.url,
            )


def _fixes_that_failed(sight: Sight) -> Iterator[Item]:
    for task, _, reported in sight.frictions:
        known = sight.state.tasks.get(task.id)
        again = sum(moment > known.at for moment in reported) if known and known.state == "merged" else 0
        if known and again > 2:
            name = short_id("task", task.id, known.at.isoformat())
            yield Item(
                id=name,
                kind="stuck",
                title=task.title,
                detail=f"#{known.pr} was to fix it, and {counted(again, 'run')} reported it since."
                + _drop_or_retry(name),
                command=answering(name, "retry"),
                unblocks=1,
                since=known.at,
                task=task.id,
            )


def _still_stands(sight: Sight, name: str, known: TaskState) -> bool:
    """A task that was rewritten or removed since has left its past behind."""
    if name == "routing:intake":
        return sight.settings.routing.stage == "intake"
    if name == "routing:review":
        return known.version == str(sight.state.unreviewed_since)
    if name == "routing:repair":
        return known.version == sight.view.base
    task = sight.tasks.get(name)
    if task is None:
        return sight.listed is None and known.source not in ("backlog", "friction")
    return task.version == known.version and (task.needs_browser or known.detail != NEEDS_BROWSER)


def _title(sight: Sight, name: str) -> str:
    task = sight.tasks.get(name)
    if name.startswith("routing:"):
        return f"The {name.removeprefix('routing:')} run"
    return f"{task.title} ({name})" if task and not task.private else name


def _duty_held_at(sight: Sight, at: datetime) -> str | None:
    """A record names no task for intake, repair or review, but the same moment set that task aside."""
    tasks = sight.state.tasks.items()
    return next((name for name, known in tasks if known.state == "held" and known.at == at), None)
