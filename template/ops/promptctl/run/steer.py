"""The owner's acts on tasks, pull requests and the pause switch."""

import itertools
import json
import secrets
import zlib
from typing import NamedTuple

from promptctl.adapters.forges.select import forge_for
from promptctl.adapters.tasks.backlog import FOLDER, task_id
from promptctl.core.errors import Problem
from promptctl.core.pulls import close_pull
from promptctl.core.routing import Request
from promptctl.core.state import Breaker, Comment, Pause, Pull
from promptctl.core.task import DEFAULT_FUNCTION, Task, slug
from promptctl.reports.inbox_item import YOUR_ANSWER, YOUR_RULING
from promptctl.run.tend import tend
from promptctl.store import default_branch
from promptctl.store.documents import suggestion
from promptctl.store.origin import Refused
from promptctl.store.project import Project, View
from promptctl.store.secrets import redact, secrets_in
from promptctl.store.settings import brief_paths

MAX_TEXT_CHARACTERS = 20_000
PUSH_ATTEMPTS = 3
# As our own output prints them, where a command may be pasted whole.
PLACEHOLDERS = (YOUR_ANSWER, YOUR_RULING, "…", "TEXT", "your answer", "what to change")


class Added(NamedTuple):
    path: str
    advice: str | None
    already: bool = False  # the very same task was there, and a second would be done twice


def owners_text(text: str) -> str:
    """Text that is bound for a commit or the journal, where it would stay for good."""
    if not text.strip():
        raise Problem("The text is empty. Say it in a sentence.")
    if text.strip("\"'` ") in PLACEHOLDERS:
        raise Problem(f"`{text}` stands for your own words, so nothing was done. Put them in its place.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Problem(f"The text is over the limit of {MAX_TEXT_CHARACTERS:,} characters. Shorten it.")
    if kinds := secrets_in(text):
        raise Problem(
            f"The text holds a secret ({', '.join(kinds)}), and would be kept in git. Leave it out."
        )
    return text.strip().encode(errors="replace").decode()


def request_for(function: str | None, sentence: str | None) -> Request:
    """A sentence that is a task's id stands for that task."""
    function = function.strip().lower() if function else None
    if sentence is None:
        return Request(function)
    title, _, body = (text := owners_text(sentence)).partition("\n")
    name = " ".join(text.split())
    task_name = name if len(name) <= 200 else f"{name[:180]}… {zlib.crc32(name.encode()):08x}"
    return Request(
        function,
        Task(id=task_name, source="owner", title=title, body=body, function=function or DEFAULT_FUNCTION),
    )


def add_task(project: Project, text: str, front_matter: dict[str, object]) -> Added:
    """Commits one backlog file to the default branch, and nothing else of the owner's."""
    text = owners_text(text)
    keys = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in front_matter.items())
    content = (f"---\n{keys}---\n" if keys else "") + f"# {text}\n"
    for _ in range(PUSH_ATTEMPTS):
        view = project.view()
        if (function := str(front_matter.get("function", DEFAULT_FUNCTION))) not in (
            briefs := brief_paths(view.tree)
        ):
            raise Problem(f"There is no function `{function}`. {suggestion(function, briefs)}")
        alike = [path for path in view.tree.paths(FOLDER) if path.startswith(f"{FOLDER}/{slug(text)}")]
        if same := dict(zip(view.tree.read(alike), alike, strict=True)).get(content.encode()):
            return Added(same, None, already=True)
        path = _free_path(project, view, slug(text))
        commit = project.git.commit_files(
            view.base, {path: content.encode()}, f"Add the task {task_id(path)}\n"
        )
        try:
            default_branch.advance(project, commit)
            return Added(path, default_branch.catch_up(project, commit))
        except Refused as refusal:
            cause = str(refusal)
    (project.root / path).parent.mkdir(exist_ok=True)
    (project.root / path).write_text(content, encoding="utf-8")
    raise Problem(f"{cause} The task is saved as {path}: bring it to the default branch by a pull request.")


def find_pull(view: View, number: int) -> Pull:
    closed = (pull for pull in view.journal.closed_pulls(faults=[]) if pull.number == number)
    if pull := view.journal.state.pull_numbered(number) or next(closed, None):
        return pull
    numbers = ", ".join(f"#{pull.number}" for pull in view.journal.state.pulls.values() if pull.number)
    raise Problem(f"There is no pull request #{number}. Open now: {numbers or 'none'}.")


def open_pull(view: View, number: int) -> Pull:
    if (pull := find_pull(view, number)).state != "open":
        raise Problem(f"Pull request #{number} is {pull.state} already.")
    return pull


def merge(project: Project, number: int) -> tuple[Pull, str | None]:
    """Also returns what the owner must do, if their checkout could not follow."""
    view, _ = tend(project)
    pull = open_pull(view, number)
    if any(lease.branch == pull.branch for lease in view.journal.state.leases.values()):
        raise Problem(f"A run is revising pull request #{number}. Merge it when that has ended.")
    project.origin.fetch(view.tips, [pull.branch])
    local = project.git.resolve(f"refs/heads/{pull.branch}")
    if local and local != pull.head and not project.git.is_ancestor(local, pull.head):
        raise Problem(
            f"Your {pull.branch} has commits that pull request #{number} lacks. Push them first, "
            f"or rename your branch to merge without them."
        )
    forge_for(project, view.settings).merge(view, pull, pull.head)
    view, _ = tend(project)
    advice, branch = default_branch.catch_up(project, view.base), project.default_branch
    if not (advice or project.git.checkout_of(branch)):
        advice = f"The files are on `{branch}`, and you are not. To see them: git switch {branch}"
    return pull, advice


def revise(project: Project, number: int, text: str) -> Pull:
    comment = Comment(f"owner-{secrets.token_hex(4)}", owners_text(text))
    tend(project)

    def add(view: View) -> Pull:
        pull = open_pull(view, number)
        pull.comments.append(comment)
        pull.objected = pull.head
        return pull

    return project.transact(f"Ask for changes to #{number}", add)


def reject(project: Project, number: int, reason: str | None) -> Pull:
    """The branch stays, so nothing is lost."""
    reason = owners_text(reason) if reason else None
    view, _ = tend(project)
    pull = open_pull(view, number)
    forge_for(project, view.settings).close(pull)

    def close(view: View) -> None:
        if current := view.journal.state.pulls.get(pull.branch):
            current.reason = reason
            view.journal.archive(close_pull(view.journal.state, pull.branch, "rejected", project.now()))

    project.transact(f"Reject #{number}", close)
    return pull


def pause(project: Project, reason: str) -> int:
    """Returns how many runs are still in flight."""

    def switch(view: View) -> int:
        state = view.journal.state
        state.paused = Pause(state.paused.since if state.paused else project.now(), redact(reason)[:300])
        return len(state.leases)

    return project.transact("Pause", switch)


def resume(project: Project) -> list[str]:
    """Returns what had been holding runs back."""

    def switch(view: View) -> list[str]:
        state = view.journal.state
        limited = state.usage_limit_until and project.now() < state.usage_limit_until
        holds = {
            "the pause": state.paused,
            "the breaker": state.breaker.retry_at,
            "the usage limit marker": limited,
        }
        state.paused, state.breaker, state.usage_limit_until = None, Breaker(), None
        return [name for name, held in holds.items() if held]

    return project.transact("Resume", switch)


def _free_path(project: Project, view: View, name: str) -> str:
    """A name that no task has, nor had so lately that the journal remembers it."""
    taken = {task_id(path).casefold() for path in view.tree.paths(FOLDER)} | set(view.journal.state.tasks)
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    paths = (f"{FOLDER}/{name}.md" for name in names if name not in taken and name != "readme")
    return next(path for path in paths if not (project.root / path).exists())
