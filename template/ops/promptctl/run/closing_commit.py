"""What code adds to a run's branch: its record, its lessons, and the end of its task."""

import msgspec

from promptctl.core.record import Record, record_path
from promptctl.core.settings import ROUTING_FILE
from promptctl.core.task import Task, slug
from promptctl.store.git import Git
from promptctl.store.guidance import LESSONS_FOLDER
from promptctl.store.settings import past_intake


def closing_commit(git: Git, head: str, record: Record, done: Task | None, taught: str) -> str:
    """`done` is the task that the branch now ends, and `taught` the function whose lessons these are."""
    files: dict[str, bytes | None] = {
        record_path(record.id, record.started): msgspec.json.format(msgspec.json.encode(record)) + b"\n"
    }
    for number, lesson in enumerate(record.lessons, 1):
        # Named after its run as well, so that no two pull requests write one file.
        name = f"{record.started:%Y-%m-%d}-{slug(lesson)}-{record.id[-4:]}{number}"
        files[f"{LESSONS_FOLDER}/{taught}/{name}.md"] = f"{lesson.strip()}\n".encode()
    if done and done.path:
        files[done.path] = None
    if done and taught == "intake" and (routing := git.blobs([f"{head}:{ROUTING_FILE}"])[0]):
        files[ROUTING_FILE] = past_intake(routing)
    return git.commit_files(head, files, f"Record the {record.function} run {record.id}\n", record.ended)
