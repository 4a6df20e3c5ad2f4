"""Settles one item of the inbox."""

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from promptctl.core.asks import AGREE, asked_by, is_objection
from promptctl.core.errors import Problem
from promptctl.core.routing import ROUTED_BY_CODE
from promptctl.core.state import Ask, Comment, Pull
from promptctl.core.task import DEFAULT_FUNCTION
from promptctl.core.wording import line
from promptctl.reports.health import STRANDED, UNPUSHED, ailments
from promptctl.reports.inbox import items_in
from promptctl.reports.inbox_item import Item, answering, short_id
from promptctl.reports.inbox_runs import setting_that_allows
from promptctl.reports.sight import Sight
from promptctl.run import owner_edits
from promptctl.run.look import look
from promptctl.run.steer import add_task, owners_text, revise
from promptctl.store.project import Project, View

LEAVE = ("dismiss", "done", "ignore", "skip")
DISMISS = (*LEAVE, "drop", "no")
KEEP_DISMISSED = timedelta(days=365)


def answer(project: Project, id: str, text: str, *, may_allow: bool = False) -> str:
    """Returns what was done. Only with `may_allow`, which the terminal has, can an answer widen a limit."""
    text = owners_text(text)
    name = re.sub(r"^#?(?=\d+$)", "pr-", id.strip().strip("`"))
    sight = look(project, tasks=True)
    if ask := sight.asks.get(name.lower()):  # even one that is answered or assumed: the owner may think again
        return project.transact(f"Answer {name}", partial(answer_ask, project, ask, text))
    items = items_in(sight, ailments(sight, sweep=name.lower() in (STRANDED, UNPUSHED)))
    item = next((item for item in items if item.id.lower() == name.lower()), None)
    if item is None:
        raise Problem(
            f"Nothing in the inbox has the id `{line(id, 60)}`. It may be settled: ./promptctl inbox"
        )
    return _Reply(project, sight, item, text).settle(may_allow)


def answer_ask(project: Project, seen: Ask, text: str, view: View, *, readable: bool = True) -> str:
    """An answer that is not `readable` only points at private words, so no revise run could act on it."""
    state = view.journal.state
    ask = state.asks.setdefault(seen.id, seen)
    ask.answer, ask.answered = text, project.now()
    # They were resting only for want of this answer.
    state.cooldowns.pop(ask.function, None)
    for task in ask.tasks:
        if task in state.tasks and state.tasks[task].state in ("resting", "stuck"):
            del state.tasks[task]
    told = f"Answered. The next run on {line(', '.join(ask.tasks)) or line(ask.function, 40)} is told."
    return told + "".join(_pass_on(view, ask, pull, readable) for pull in state.pulls.values())


def _pass_on(view: View, ask: Ask, pull: Pull, readable: bool) -> str:
    """Until now, the open question kept a merge policy from a pull request whose run asked it."""
    askers = [run for run in map(view.journal.record, pull.runs) if run and ask.id in asked_by(run)]
    name = f"#{pull.number}" if pull.number else pull.branch
    if not askers:
        return ""
    if not is_objection(ask) and askers[-1].outcome != "blocked":
        return f" {name} stays as it is, and no longer waits on this."
    comment = Comment(
        short_id("answer", ask.id, str(ask.answer)),
        f"Its run asked: {line(ask.question, 1_000)}\nThe owner answered: {ask.answer}",
    )
    if readable and comment not in pull.comments:  # a reply on the forge may be heard twice
        pull.comments.append(comment)
    pull.objected = pull.head
    return f" It is also a change to make in {name}, which no policy merges as it is."


@dataclass
class _Reply:
    project: Project
    sight: Sight
    item: Item
    text: str

    @property
    def word(self) -> str:
        return self.text.lower().strip(" .!")

    def settle(self, may_allow: bool) -> str:
        item, word = self.item, self.word
        if item.kind == "pull" and item.pr and word not in (*AGREE, *DISMISS, "merge", "reject", "approve"):
            revise(self.project, item.pr, self.text)
            return f"Noted as a change to make in #{item.pr}."
        if item.kind == "pull" and item.pr:
            raise Problem(f"That takes its own command: ./promptctl merge {item.pr}, or reject {item.pr}.")
        if item.kind in ("pull", "health", "file"):
            raise Problem(f"An answer cannot settle that. Run: {item.command}")
        if item.kind == "judgment_call":
            return self._dismiss("It stands.") if word in (*AGREE, *LEAVE) else self._overrule()
        if item.kind == "approval" and word in ("allow", "approve", "yes"):
            return self._allow(may_allow)
        if item.task:
            if word in ("dismiss", "ignore", "skip", "no") and not item.task.startswith("routing:"):
                return self._dismiss("Dismissed. The task stays set aside until it is rewritten.")
            return self._drop(item.task) if word in DISMISS else self._retry(item.task)
        if word not in (*DISMISS, *AGREE) or (item.kind == "approval" and word in AGREE):
            usual = "done" if item.kind == "step" else "dismiss"
            choices = dict.fromkeys((item.command, answering(item.id, usual)))
            raise Problem(f"That takes one of: {', or '.join(choices)}")
        if item.kind == "step" and word == "done":
            return owner_edits.tick_step(self.project, str(item.subject))
        if item.kind == "step":
            raise Problem(f"Say `done`, or delete the step from OWNER.md: {item.command}")
        return self._dismiss("Dismissed.")

    def _dismiss(self, result: str) -> str:
        self.project.transact(f"Settle {self.item.id}", lambda view: self._settled(view, remember=True))
        return result

    def _settled(self, view: View, remember: bool) -> None:
        item, state, now = self.item, view.journal.state, self.project.now()
        dismissed = view.journal.steering().dismissed
        for name in [name for name, at in dismissed.items() if now - at > KEEP_DISMISSED]:
            del dismissed[name]
        if item.kind == "trouble":
            state.troubles.pop(item.id, None)
        elif item.kind == "held" and item.run:
            state.held.pop(item.run, None)  # its commits stay under their ref
        elif remember:
            dismissed[item.id] = now
        if item.task and item.kind == "tooling":
            dismissed[short_id("tool", item.task)] = now
        if remember and item.task and (known := state.tasks.get(item.task)):
            dismissed[short_id("task", item.task, known.at.isoformat())] = now

    def _overrule(self) -> str:
        item, pulls = self.item, self.sight.state.pulls.values()
        call = f"This overrules a run's judgment call: {line(str(item.subject), 2_000)}"
        if pull := next((pull for pull in pulls if item.run in pull.runs and pull.number), None):
            revise(self.project, int(pull.number or 0), f"{self.text}\n\n{call}")
            return self._dismiss(f"Overruled. Noted as a change to make in #{pull.number}.")
        routing = self.sight.settings.routing
        drawn = routing.weights.get(routing.stage, {}).get(item.function or "")
        function = item.function if drawn and item.function not in ROUTED_BY_CODE else DEFAULT_FUNCTION
        added = add_task(self.project, f"{self.text}\n\n{call}", {"function": function, "priority": 2})
        return self._dismiss(f"Overruled. Added {added.path}. {added.advice or ''}".strip())

    def _allow(self, may_allow: bool) -> str:
        allowing = setting_that_allows(str(self.item.subject), self.sight.settings.limits)
        if allowing is None:
            raise Problem(f"No setting allows that as it stands. To clear it: {self.item.command}")
        if not may_allow:
            raise Problem(f"That changes a limit, so it is done at a terminal: {self.item.command}")
        return owner_edits.allow(self.project, *allowing)

    def _retry(self, name: str) -> str:
        task, item = self.sight.tasks.get(name), self.item
        if task and (task.needs_browser or task.function not in self.sight.router.functions):
            raise Problem(f"No run can take it as it is written. Edit it, or: {answering(item.id, 'drop')}")

        def offer(view: View) -> None:
            state, now = view.journal.state, self.project.now()
            self._settled(view, remember=False)
            state.tasks.pop(name, None)
            if self.word not in ("retry", *AGREE):
                note = short_id("ask", item.id)
                state.asks[note] = Ask(
                    id=note,
                    question=f"`{name}` was set aside ({item.label.lower()}). What now?",
                    run=item.run or "",
                    function=task.function if task else name.removeprefix("routing:"),
                    asked=now,
                    tasks=[name],
                    answer=self.text,
                    answered=now,
                )

        self.project.transact(f"Retry {item.id}", offer)
        if task is None and name not in self.sight.state.tasks:
            return "Cleared. It is in no backlog, so ask for it again with: ./promptctl run --task"
        return "It is offered again" + (
            "." if self.word in ("retry", *AGREE) else ", and its run is told that."
        )

    def _drop(self, name: str) -> str:
        task, result = self.sight.tasks.get(name), "Dropped. No run takes it."
        if task and task.path:
            result = owner_edits.remove_task(self.project, task.path)
        elif name == "routing:intake":
            result = owner_edits.skip_intake(self.project)
        elif name == "routing:review":
            self.project.transact("Skip a review", _skip_review)
            result = "Dropped. The next review counts from now."
        return self._dismiss(result)


def _skip_review(view: View) -> None:
    state = view.journal.state
    state.unreviewed_runs, state.unreviewed_since = 0, None
