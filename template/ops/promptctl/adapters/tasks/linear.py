"""One Linear team's tickets as tasks. A task's id is the ticket's, such as ENG-12."""

import hashlib
import re
from collections import defaultdict
from functools import cached_property

from promptctl.adapters.tasks import linear_api as api
from promptctl.adapters.tasks import linear_comments as comments
from promptctl.adapters.tasks.linear_api import CLOSED, READY, Api, Comment, Gone, Node, Relation, Ticket
from promptctl.adapters.tasks.linear_comments import comment_id
from promptctl.adapters.tasks.protocol import Listing
from promptctl.core.errors import Unreachable
from promptctl.core.record import Record
from promptctl.core.settings import WIRING_FILE, SourceSettings
from promptctl.core.task import DEFAULT_FUNCTION, Task, slug
from promptctl.store.project import View

NO_PRIORITY = 5  # Linear's 0, which goes after low
BROWSER_LABELS = {"needs-browser", "needs-a-browser", "blocked-by-tooling"}


class Linear:
    def __init__(self, view: View, settings: SourceSettings) -> None:
        self.view, self.settings = view, settings
        self.team = _key(settings)
        self.api = Api(settings.url)

    def tasks(self) -> Listing:
        for key in ("in_progress", "in_review"):  # now, so that a wrong name costs no run
            self._state(key)
        ready = {"team": {"key": {"eq": self.team}}, "state": {"type": {"in": READY}}}
        tickets = list(self.api.each(api.TICKETS, "issues", Ticket, filter=ready))
        said = defaultdict(list)
        for comment in self._comments({"issue": ready}) if tickets else ():
            if comment.issue and comments.is_a_members(comment):
                said[comment.issue.id].append(comment)
        tickets.sort(key=lambda ticket: (not self._is_active(ticket), _priority(ticket), ticket.created_at))
        return Listing([task for ticket in tickets if (task := self._task(ticket, said[ticket.id]))], [])

    def started(self, task: str, run: str, plan: str) -> None:
        if not (ticket := self._ticket(task)):
            return
        came_from = self._came_from(ticket, run)
        id = comment_id(ticket.id, run, (came_from or ticket.state).id, "plan" if plan else "claim")
        self._post_once(ticket, id, comments.plan_text(run, plan))
        if ticket.state.type in READY:
            self._move(ticket, self._state("in_progress"))

    def ended(self, task: str, record: Record, pull_url: str | None) -> None:
        if record.branch and not record.pr and record.outcome != "abandoned":
            return  # its pull request is not open yet, and this is called again when it is
        if not (ticket := self._ticket(task)):
            return
        ending = comment_id(ticket.id, record.id, "ended", str(record.pr))
        if self._posted(ending):
            return
        in_progress = ticket.state.id == self._state("in_progress").id
        # A blocked run's pull request is only part of the work, so the ticket must come up again.
        if record.pr and record.outcome != "blocked":
            if in_progress or ticket.state.type in READY:
                self._move(ticket, self._state("in_review"))
        elif in_progress and (came_from := self._came_from(ticket, record.id)):
            self._move(ticket, came_from)
        if pull_url:
            link = {"issueId": ticket.id, "url": pull_url, "title": f"Pull request #{record.pr}"}
            self.api.change(api.LINK, "attachmentCreate", input=link)
        for ask in self.view.journal.state.asks.values():
            if task in ask.tasks and ask.answer is None:
                self._post_once(ticket, comment_id(ticket.id, ask.id), comments.ask_text(ask))
        self._post(ticket, ending, comments.ending_text(record, pull_url))  # last: it marks all this as done

    def blocked_by_tooling(self, task: str, reason: str) -> None:
        if ticket := self._ticket(task):
            self._post_once(ticket, comment_id(ticket.id, "tooling"), comments.tooling_text(reason))

    def replies(self, task: str, ask: str) -> list[str]:
        """Members' replies to a run's question. Any other comment may be about something else."""
        if not (re.fullmatch(rf"{re.escape(self.team)}-\d+", task) and (ticket := self._ticket(task))):
            return []
        question = comment_id(ticket.id, ask)
        said = filter(comments.is_a_members, self._comments({"issue": {"id": {"eq": ticket.id}}}))
        return [comment.body for comment in said if comment.parent and comment.parent.id == question]

    def _task(self, ticket: Ticket, said: list[Comment]) -> Task | None:
        names = [
            label.name for label in self.api.whole(ticket.labels, api.LABELS, "issue.labels", Node, ticket.id)
        ]
        labels = set(map(slug, names))
        author = ticket.creator or Node()
        outsiders = ticket.external_user_creator or ticket.bot_actor or author.guest or author.app
        if outsiders and not (ticket.triaged_at or slug(self.settings.label) in labels):
            return None
        functions = (found[1] for name in names if (found := re.fullmatch(r"(?i)function\s*:\s*(\S+)", name)))
        relations = self.api.whole(
            ticket.inverse_relations, api.RELATIONS, "issue.inverseRelations", Relation, ticket.id
        )
        description = ticket.description or ""
        return Task(
            id=ticket.identifier,
            source="linear",
            title=ticket.title,
            body="\n\n".join([description, *(f"A team member commented:\n{c.body}" for c in said)]).strip(),
            function=next(functions, DEFAULT_FUNCTION).lower(),
            priority=_priority(ticket),
            small="small" in labels,
            needs_browser=bool(labels & BROWSER_LABELS),
            blocked_by=[
                relation.issue.identifier
                for relation in relations
                if relation.type == "blocks" and relation.issue.state.type not in CLOSED
            ],
            url=ticket.url,
            version=hashlib.sha256(" ".join(f"{ticket.title} {description}".split()).encode()).hexdigest()[
                :8
            ],
            private=True,
        )

    def _is_active(self, ticket: Ticket) -> bool:
        project, chosen = ticket.project, self.settings.project
        if project and chosen:
            return project.name.strip().casefold() == chosen.strip().casefold()
        return bool(project and project.status and project.status.type == "started")

    @cached_property
    def _states(self) -> list[Node]:
        if states := self.api.get(api.STATES, "workflowStates.nodes", list[Node], team=self.team):
            return states
        raise Unreachable(
            f"{WIRING_FILE}: Linear shows this key no team `{self.team}`. "
            "Set `team` to the letters that begin its tickets' ids."
        )

    def _state(self, key: str) -> Node:
        """Only a started state will do, so no setting can make a run close a ticket."""
        name = getattr(self.settings.states, key)
        started = [state for state in self._states if state.type == "started"]
        for state in started:
            if state.name.strip().casefold() == name.strip().casefold():
                return state
        raise Unreachable(
            f"{WIRING_FILE}: Linear's team {self.team} has no started state `{name}`. Add it there, "
            f"or set `states: {{{key}: ...}}` to one of: {', '.join(state.name for state in started)}."
        )

    def _ticket(self, task: str) -> Ticket | None:
        """None if it is gone, or in a team that is no source: to wait for it would hold up every tick."""
        try:
            ticket = self.api.get(api.TICKET, "issue", Ticket, id=task)
        except Gone:
            return None
        if ticket.team.key not in ("", self.team):  # with several teams as sources, the first is asked
            self.team = ticket.team.key
            sources = (each for each in self.view.settings.wiring.tasks if each.kind == "linear")
            if not (settings := next((each for each in sources if _key(each) == self.team), None)):
                return None
            self.settings = settings
        return None if ticket.archived_at else ticket

    def _came_from(self, ticket: Ticket, run: str) -> Node | None:
        """The state in which the run found the ticket, which its first comment's id is made from."""
        states = {
            comment_id(ticket.id, run, state.id, kind): state
            for state in self._states
            for kind in ("claim", "plan")
        }
        return next((states[id] for id in self._posted(*states)), None)

    def _comments(self, filter: dict[str, object]) -> list[Comment]:
        found = self.api.each(api.COMMENTS, "comments", Comment, filter=filter)
        return sorted(found, key=lambda comment: comment.created_at)

    def _posted(self, *ids: str) -> list[str]:
        return [comment.id for comment in self._comments({"id": {"in": ids}}) if comment.id in ids]

    def _post_once(self, ticket: Ticket, id: str, body: str) -> None:
        if not self._posted(id):
            self._post(ticket, id, body)

    def _post(self, ticket: Ticket, id: str, body: str) -> None:
        self.api.change(api.COMMENT, "commentCreate", input={"id": id, "issueId": ticket.id, "body": body})

    def _move(self, ticket: Ticket, state: Node) -> None:
        if state.id != ticket.state.id:
            self.api.change(api.MOVE, "issueUpdate", id=ticket.id, state=state.id)


def _key(settings: SourceSettings) -> str:
    return str(settings.team).strip().upper()


def _priority(ticket: Ticket) -> int:
    return int(ticket.priority) or NO_PRIORITY
