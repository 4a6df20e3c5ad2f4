"""A member's reply to a run's question on Linear answers it. The words stay on the ticket."""

from functools import partial

from promptctl.adapters.tasks.linear import Linear
from promptctl.core.asks import agrees, awaits_reply
from promptctl.run.answer import answer_ask
from promptctl.store.project import Project


def take_ticket_replies(project: Project) -> None:
    view = project.view()
    teams = [settings for settings in view.settings.wiring.tasks if settings.kind == "linear"]
    asks = view.journal.state.asks.values()
    waiting = [(ask, task) for ask in asks if awaits_reply(ask, project.now()) for task in ask.tasks]
    for ask, task in waiting:
        if replies := [reply for team in teams for reply in Linear(view, team).replies(task, ask.id)]:
            agreed = all(agrees(ask, reply) for reply in replies)
            text = replies[-1].strip() if agreed else f"See the comments on {task}."
            project.transact(f"Answer {ask.id}", partial(answer_ask, project, ask, text, readable=agreed))
