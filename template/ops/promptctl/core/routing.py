"""Which function runs next, and on what."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from promptctl.core.asks import is_open
from promptctl.core.gates import Closed, cap_reached, slots_claimed
from promptctl.core.merge_rule import MERGE_REVIEW
from promptctl.core.pulls import MAX_REVISIONS, Survey, revise_reasons
from promptctl.core.record import Record
from promptctl.core.settings import Routing, Settings
from promptctl.core.state import Pull, State, TaskState
from promptctl.core.task import Task

ROUTED_BY_CODE = ("repair", "revise", "intake", "review")
SET_ASIDE = {
    "merged": "merged",
    "rejected": "rejected by the owner",
    "held": "held by inspection",
    "tooling": "blocked by tooling",
    "stuck": "stuck after several runs",
}
OWNER_ASKED = "the owner asked for it"
TAKEN = ("claimed by a run in flight", "in an open pull request")


@dataclass(frozen=True)
class Request:
    """An explicit ask. It goes first, and passes the same gates."""

    function: str | None = None
    task: Task | None = None
    pull: int | None = None  # with the function `revise`: this pull request only
    skills: list[str] = field(default_factory=list)
    env_names: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Choice:
    function: str
    why: str
    tasks: list[Task] = field(default_factory=list)
    pull: Pull | None = None
    reasons: dict[str, str] = field(default_factory=dict)  # for a revise run
    undone: Task | None = None  # that the pull request's blocked run stopped short of
    extra: bool = False


def review_due(state: State, routing: Routing, now: datetime) -> bool:
    since, cadence = state.unreviewed_since, routing.review
    aged = since is not None and now - since >= timedelta(days=cadence.every_days)
    return aged or state.unreviewed_runs >= cadence.every_runs


def review_fell_due(state: State, routing: Routing, recent: list[Record]) -> datetime | None:
    """When a review became due, or will by age."""
    if state.unreviewed_since is None:
        return None
    moments = [state.unreviewed_since + timedelta(days=routing.review.every_days)]
    if (beyond := state.unreviewed_runs - routing.review.every_runs) >= 0:
        ends = sorted(record.ended for record in recent if record.function not in ("review", MERGE_REVIEW))
        moments.append(ends[-beyond - 1] if beyond < len(ends) else state.unreviewed_since)
    return min(moments)


def task_state(state: State, task: Task) -> TaskState | None:
    """What became of the task as it is now written. A rewritten task starts afresh."""
    known = state.tasks.get(task.id)
    return known if known and known.version == task.version else None


@dataclass
class Router:
    settings: Settings
    state: State
    survey: Survey
    tasks: list[Task]
    functions: Collection[str]  # those with a brief
    now: datetime

    def choose(self, request: Request, rng: random.Random) -> Choice | Closed:
        if request.task or request.function:
            return self._explicit(request)
        if choice := self._repair() or self._revise(MAX_REVISIONS):
            return choice
        limits, claimed = self.settings.limits, slots_claimed(self.state)
        choice = self._intake() or self._review() or self._draw(rng, small_only=False)
        if choice is None:
            return self._nothing_to_do()
        if claimed < limits.max_open_prs:
            return choice
        small = claimed < limits.max_open_prs + limits.small_extra_prs and self._draw(rng, small_only=True)
        return small or cap_reached(self.state, limits)

    def obstacle(self, task: Task) -> str | None:
        """Why no run may take the task now."""
        known = task_state(self.state, task)
        if task.id in self._unavailable:
            return self._unavailable[task.id]
        if known and known.state in SET_ASIDE:
            return SET_ASIDE[known.state]
        if known and known.until and self.now < known.until:
            return "cooling down after a run that changed nothing"
        if task.needs_browser:
            return SET_ASIDE["tooling"]
        if task.blocked_by:
            return "blocked by another task"
        if task.function not in self.functions:
            return f"for `{task.function}`, which has no brief"
        if task.source != "routing" and not self._weight(task.function):
            return f"for `{task.function}`, which has no weight in the {self.settings.routing.stage} stage"
        return None

    @cached_property
    def _asked_about(self) -> set[str]:
        """The tasks that wait on an open question."""
        return {task for ask in self.state.asks.values() if is_open(ask, self.now) for task in ask.tasks}

    @cached_property
    def _unavailable(self) -> dict[str, str]:
        waiting = dict.fromkeys(self._asked_about, "waiting on the owner's answer")
        leased = {task.id: TAKEN[0] for lease in self.state.leases.values() for task in lease.tasks}
        return waiting | leased | {pull.task.id: TAKEN[1] for pull in self.state.pulls.values() if pull.task}

    def _weight(self, function: str) -> float:
        """A function that no stage mentions still runs for a task that names it."""
        routing = self.settings.routing
        if any(function in weights for weights in routing.weights.values()):
            return routing.weights.get(routing.stage, {}).get(function, 0)
        return float(routing.stage != "intake")

    def _explicit(self, request: Request) -> Choice | Closed:
        if request.function == "revise":
            none = Closed("idle", "Nothing to do: no pull request waits for a revision.")
            return self._revise(None, request.pull) or none
        asked = request.task
        if asked:
            asked = next((task for task in self.tasks if task.id == asked.id), asked)
            if (taken := self._unavailable.get(asked.id)) in TAKEN:
                return Closed("idle", f"That task is already {taken}.")
        function = request.function or (asked.function if asked else "")
        if function in ROUTED_BY_CODE and self._is_open(function):
            return Closed("idle", f"One {function} is already open or in flight: ./promptctl inbox")
        limits = self.settings.limits
        beyond = slots_claimed(self.state) - limits.max_open_prs if function != "repair" else -1
        if beyond >= (limits.small_extra_prs if asked and asked.small else 0):
            return cap_reached(self.state, limits)
        tasks = [asked] if asked else self._duty(function) or self._available(small_only=False)[function]
        return Choice(function, OWNER_ASKED, tasks[: self.settings.wiring.shortlist], extra=beyond >= 0)

    def _is_open(self, function: str) -> bool:
        leased = any(lease.function == function for lease in self.state.leases.values())
        return leased or any(pull.function == function for pull in self.state.pulls.values())

    def _duty(self, function: str) -> list[Task]:
        """Repair, intake and review as tasks, so that they are claimed, rest and end like any other."""
        red = self.survey.red
        if function == "repair" and red:
            title, body, version = "Make the default branch pass its checks.", red.detail, red.commit
        elif function == "intake":
            title, body, version = "Turn the idea into a plan.", "", ""
        elif function == "review":
            title, body, version = (
                "Review the runs since the last review.",
                "",
                str(self.state.unreviewed_since),
            )
        else:
            return []
        return [
            Task(
                id=f"routing:{function}",
                source="routing",
                function=function,
                title=title,
                body=body,
                version=version,
            )
        ]

    def _due(self, function: str, why: str) -> Choice | None:
        tasks = [task for task in self._duty(function) if not self.obstacle(task)]
        return Choice(function, why, tasks) if tasks and not self._is_open(function) else None

    def _repair(self) -> Choice | None:
        return self._due("repair", "the default branch is red")

    def _intake(self) -> Choice | None:
        return self._due("intake", "the stage is intake") if self.settings.routing.stage == "intake" else None

    def _review(self) -> Choice | None:
        due = review_due(self.state, self.settings.routing, self.now)
        return self._due("review", "a review is due") if due else None

    def _revise(self, most: int | None, number: int | None = None) -> Choice | None:
        busy = {lease.branch for lease in self.state.leases.values()}
        for branch, pull in self.state.pulls.items():
            status = self.survey.pulls.get(branch)
            # A head that differs has moved since the survey, so what the survey says of it is stale.
            if not status or status.head != pull.head or branch in busy or number not in (None, pull.number):
                continue
            reasons = {} if status.outsider else revise_reasons(pull, status)
            if reasons and (most is None or pull.revisions < most) and "revise" in self.functions:
                why = f"pull request #{pull.number} needs a revision"
                return Choice("revise", why, pull=pull, reasons=reasons, undone=self._undone(pull))
        return None

    def _undone(self, pull: Pull) -> Task | None:
        """None while a question about it is open, as no run could finish it then."""
        if pull.completes or not (ref := pull.task) or ref.id in self._asked_about:
            return None
        tasks = (*self.tasks, *self._duty(pull.function))
        return next((task for task in tasks if (task.id, task.version) == (ref.id, ref.version)), None)

    def _available(self, *, small_only: bool) -> defaultdict[str, list[Task]]:
        free = (task for task in self.tasks if (task.small or not small_only) and not self.obstacle(task))
        by_function = defaultdict(list)
        # A task that keeps failing goes behind the others, so it cannot hold the breaker open alone.
        for task in sorted(free, key=lambda task: getattr(task_state(self.state, task), "attempts", 0)):
            by_function[task.function].append(task)
        return by_function

    def _standing(self) -> Iterator[str]:
        routing = self.settings.routing
        # Two at once, each with a free hand, would choose the same work.
        busy = {lease.function for lease in self.state.leases.values() if not lease.tasks}
        for function in routing.weights.get(routing.stage, {}):
            resting = self.now < self.state.cooldowns.get(function, self.now)
            excluded = function in (*ROUTED_BY_CODE, *routing.needs_task, *busy)
            if function in self.functions and self._weight(function) and not resting and not excluded:
                yield function

    def _draw(self, rng: random.Random, *, small_only: bool) -> Choice | None:
        available = self._available(small_only=small_only)
        names = sorted({*available, *(() if small_only else self._standing())})
        if not names:
            return None
        (function,) = rng.choices(names, [self._weight(name) for name in names])
        why = f"drawn by weight in the {self.settings.routing.stage} stage"
        return Choice(function, why, available[function][: self.settings.wiring.shortlist], extra=small_only)

    def _nothing_to_do(self) -> Closed:
        if self.settings.routing.stage == "intake":
            why = self.obstacle(*self._duty("intake")) or TAKEN[1]
            return Closed(
                "idle", f"Nothing to do until intake is merged, and intake is {why}. See: ./promptctl inbox"
            )
        obstacles = Counter(self.obstacle(task) for task in self.tasks)
        tasks = "; ".join(f"{count} {obstacle}" for obstacle, count in obstacles.most_common())
        if tasks:
            return Closed("idle", f"Nothing to do. Tasks: {tasks}.")
        return Closed("idle", 'Nothing to do: no task is open. Add one: ./promptctl task "..."')
