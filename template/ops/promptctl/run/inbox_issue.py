"""The inbox as one GitHub issue, edited in place. A reply from someone with write access is an answer."""

import re
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from promptctl.adapters.github.api import GitHub
from promptctl.adapters.github.comments import from_writers, mark_of, marked, post_once
from promptctl.adapters.github.shapes import Issue, Remark
from promptctl.adapters.http import Refused
from promptctl.adapters.tasks.github import INBOX_LABEL, number_of
from promptctl.core.asks import awaits_reply
from promptctl.core.errors import BadFile, Problem, Unreachable
from promptctl.core.replies import answers_in, own_words
from promptctl.core.state import Ask
from promptctl.core.wording import quoted
from promptctl.reports.health import ailments
from promptctl.reports.inbox import items_in
from promptctl.reports.inbox_item import Item
from promptctl.reports.sight import Sight
from promptctl.run.answer import answer
from promptctl.run.look import look
from promptctl.store.project import Project, View

DOCUMENT = "github-inbox.json"
TITLE = "Inbox: what waits on you"
MOST_ITEMS = 40
HOW = "To answer, comment with an item's id and your answer, one item a line. The next tick reads it."
NO_ID = "That names no item, so nothing was done. Start a line with the item's id, then your answer."


class InboxIssue(Struct):
    number: int | None = None
    heard: int = 0  # the id of the last reply that was acted on


def take_replies(project: Project) -> None:
    """Acts on new replies to the inbox issue, and to a question on a task's own issue."""
    view = project.view()
    if view.settings.wiring.forge.kind != "github":
        return
    api, known = GitHub(project, view.settings.wiring.forge), view.journal.document(DOCUMENT, InboxIssue)
    for ask in view.journal.state.asks.values():
        if awaits_reply(ask, project.now()):
            _take_from_task(api, view, ask)
    if known.number:
        for reply in _replies(api, view, known.number, known.heard):
            _take(api, known.number, reply)


def publish_inbox(project: Project) -> None:
    """Writes only what changed. There is no issue until something waits, or where Issues is turned off."""
    view = project.view()
    if view.settings.wiring.forge.kind != "github":
        return
    api, known = GitHub(project, view.settings.wiring.forge), view.journal.document(DOCUMENT, InboxIssue)
    items = _items(project, public=not api.repository.private)
    mark, body = marked("inbox", _text(items))
    issue = api.find(f"issues/{known.number}", Issue) if known.number else None
    if issue is None and items:
        issue = _open(api, mark, body, known.number)
    if issue and (issue.body or "").replace("\r\n", "\n").strip() != body.strip():
        api.send("PATCH", f"issues/{issue.number}", {"body": body} | ({"state": "open"} if items else {}))


def _items(project: Project, *, public: bool) -> list[Item]:
    try:
        sight = look(project, tasks=True)
    except Problem:  # which is when the owner most needs to be told
        sight = Sight(project, project.view())
    if public and sight.listed:
        sight.listed = [
            replace(task, title=task.id, url=None) if task.private else task for task in sight.listed
        ]
    return items_in(sight, ailments(sight, sweep=False))


def _text(items: list[Item]) -> str:
    if not items:
        return "Nothing waits on you."
    more = [f"And {len(items) - MOST_ITEMS:,} more: `./promptctl inbox`"] if len(items) > MOST_ITEMS else []
    return "\n\n".join([HOW, *map(_entry, items[:MOST_ITEMS]), *more])


def _entry(item: Item) -> str:
    words = quoted(f"{item.title}\n\n{item.detail}")
    return "\n\n".join(filter(None, (f"### {item.label} `{item.id}`", words, item.url, _next_step(item))))


def _next_step(item: Item) -> str:
    """For someone with a phone, and no terminal."""
    first, answers, reply = item.command.replace('"..."', "your answer").partition("./promptctl answer ")
    if answers:
        return f"{first.rstrip(': ')} reply: `{reply}`" if first else f"Reply: `{reply}`"
    if item.kind == "pull" and item.command.startswith("./promptctl merge "):
        return f"Merge or close it there, or reply: `{item.id} what to change`"
    return item.command if "`" in item.command else f"Run: `{item.command}`"


def _open(api: GitHub, mark: str, body: str, gone: int | None) -> Issue | None:
    def existing() -> Issue | None:
        listed = api.all("issues", Issue, labels=INBOX_LABEL, state="open")
        ours = (issue for issue in listed if mark_of(issue.body) == mark and api.could_be_ours(issue.user))
        return min(ours, key=lambda issue: issue.number, default=None)

    try:
        issue = api.create("issues", {"title": TITLE, "body": body, "labels": [INBOX_LABEL]}, Issue, existing)
    except Refused as refusal:
        if refusal.status == 410:
            return None
        raise

    def register(view: View) -> int | None:
        known = view.journal.document(DOCUMENT, InboxIssue)
        known.number = issue.number if known.number == gone else known.number
        return known.number

    if api.project.transact("Open the inbox issue", register) == issue.number:
        return issue
    api.send("PATCH", f"issues/{issue.number}", {"state": "closed"})  # another tick opened one first
    return None


def _replies(api: GitHub, view: View, issue: int, after: int = 0) -> list[Remark]:
    try:
        return from_writers(api, view.journal, issue, after)
    except Refused as refusal:
        if refusal.status in (404, 410):
            return []
        raise


def _take(api: GitHub, issue: int, reply: Remark) -> None:
    """The reply is marked as heard last, so that a crash repeats an answer and never loses one."""
    project = api.project
    asks = project.view().journal.state.asks
    shown = (ask for ask in asks.values() if awaits_reply(ask, project.now()))
    waiting = [ask.id for ask in shown if _came_after(reply.created_at, ask)]
    ids = {*asks, *(item.id for item in _items(project, public=False) if item.kind != "health")}
    results = []
    for named, text in answers_in(reply.body or "", ids):
        name = named or (waiting[0] if len(waiting) == 1 else None)
        results.append(f"`{name}`: {_answered(project, name, text)}" if name else NO_ID)

    def heard(view: View) -> None:
        known = view.journal.document(DOCUMENT, InboxIssue)
        known.heard = max(known.heard, reply.id)

    project.transact(f"Hear comment {reply.id}", heard)
    if results:
        post_once(api, issue, f"heard {reply.id}", "\n\n".join(results))


def _take_from_task(api: GitHub, view: View, ask: Ask) -> None:
    for issue in (number_of(task) for task in ask.tasks if re.fullmatch(r"#\d+", task)):
        replies = [reply for reply in _replies(api, view, issue) if _came_after(reply.created_at, ask)]
        if text := "\n\n".join(own_words(reply.body or "") for reply in replies).strip():
            result = _answered(api.project, ask.id, text)
            post_once(api, issue, f"heard {replies[-1].id} {ask.id}", f"`{ask.id}`: {result}")
            return


def _came_after(moment: datetime | None, ask: Ask) -> bool:
    return moment is not None and moment >= ask.asked.replace(microsecond=0)


def _answered(project: Project, name: str, text: str) -> str:
    try:
        return answer(project, name, text)
    except (Unreachable, BadFile):
        raise  # not the reply's fault: the next tick reads it again
    except Problem as problem:
        return f"Not done. {problem}"
