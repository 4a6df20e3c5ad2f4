"""What `route` tells a run: its tasks, its brief, its lessons, and what earlier runs and the owner said."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from promptctl.core import friction
from promptctl.core.asks import assumed
from promptctl.core.errors import Fault
from promptctl.core.record import Record
from promptctl.core.routing import Choice
from promptctl.core.state import Ask, Lease
from promptctl.core.task import Task
from promptctl.core.wording import quoted
from promptctl.store.git import Git
from promptctl.store.guidance import LESSONS_FOLDER, Lesson, read_lessons, within_budget
from promptctl.store.project import Project, View
from promptctl.store.records import RECENT
from promptctl.store.trees import CommitTree, require_text

LAST_RUNS, MOST_LISTED, NOTE_CHARACTERS, TASK_CHARACTERS = 3, 10, 400, 20_000
MEASURED = timedelta(days=30)
FINISH_IT = "Its run was blocked short of this task. Finish that too, or end with `--outcome blocked`."


@dataclass
class Briefing:
    project: Project
    view: View
    choice: Choice
    records: list[Record]  # recent ones, oldest first
    now: datetime
    faults: list[Fault]

    def text(self, lease: Lease, brief: str, skills: list[str]) -> str:
        limits = self.view.settings.limits
        opening = (
            f"Function: {self.choice.function} ({self.choice.why}). Branch: {lease.branch}.\n"
            f"Today: {self.now:%Y-%m-%d}. Allowance: ${limits.usd_per_run:g}, "
            f"{limits.minutes_per_run:g} minutes."
        )
        sections = {
            "Your run": opening,
            "Your brief": brief,
            **{f"Skill: {path}": require_text(self.view.tree, path) for path in skills},
            "Lessons": self._lessons(self.project.git),
            "Notes from the last runs": self._notes(),
            "Already in open pull requests": self._open_work(),
            "Questions already put to the owner": self._asks(),
            "Measures": self._measures(),
            "Your work": self._work(),
        }
        return (
            "\n\n".join(f"# {heading}\n\n{text.strip()}" for heading, text in sections.items() if text) + "\n"
        )

    @property
    def _function(self) -> str:
        """A revise run learns from, and teaches, the function whose work it revises."""
        return self.choice.pull.function if self.choice.pull else self.choice.function

    def _work(self) -> str:
        choice = self.choice
        if choice.pull:
            return (
                f"Revise #{choice.pull.number} of `{choice.pull.function}`: {choice.pull.title}\n"
                "Its branch is checked out, and the default branch is merged in as far as git could: "
                "`git status` shows any conflicts.\n\n"
                + "\n\n".join(map(quoted, choice.reasons.values()))
                + (f"\n\n{FINISH_IT}\n\n{_task_text(choice.undone)}" if choice.undone else "")
            )
        if not choice.tasks:
            return "No task is assigned. Choose the one most valuable thing, as your brief says."
        pick = "Pick one with `plan --task ID`; the others are released.\n\n" if len(choice.tasks) > 1 else ""
        small = "Keep the diff small: a large one waits for a free slot.\n\n" if choice.extra else ""
        return pick + small + "\n\n".join(map(_task_text, choice.tasks))

    def _lessons(self, git: Git) -> str:
        tree = self.view.tree
        lessons = read_lessons(tree, tree.paths(LESSONS_FOLDER), self._function, self.faults)
        merged = {lesson.path for lesson in lessons}
        for pull in self.view.journal.state.pulls.values():
            if fresh := [path for path in pull.lessons if path not in merged]:
                self.project.origin.fetch(self.view.tips, [pull.branch])
                found = read_lessons(CommitTree(git, pull.head), fresh, self._function, self.faults)
                lessons = [lesson._replace(unreviewed=True) for lesson in found] + lessons
        # A run that changed nothing has no pull request to carry its lessons.
        unchanged = (r for r in self.records if r.function == self._function and _changed_nothing(r))
        loose = dict.fromkeys(text.strip() for record in unchanged for text in record.lessons)
        filed = {lesson.text for lesson in lessons}
        lessons += [Lesson("", text, unreviewed=True) for text in reversed(loose) if text not in filed]
        return "\n".join(
            f"- {'(unreviewed) ' * lesson.unreviewed}{lesson.text}" for lesson in within_budget(lessons)
        )

    def _notes(self) -> str:
        own = [record for record in self.records if record.function == self._function]
        # A crash leaves no note, so it must not push out those that did. On this run's task it is news.
        noted = [r for r in own if r.note or (r.summary and r.outcome not in ("failed", "abandoned"))]
        last_on = {record.task: record for record in own}
        tried = {last_on[task.id].id for task in self.choice.tasks if task.id in last_on}
        shown = tried | {record.id for record in noted[-LAST_RUNS:]}
        lines = [_note(record, name_task=record.id in tried) for record in own if record.id in shown]
        closed = self.view.journal.closed_pulls(self.now - RECENT, [])
        rejected = [pull for pull in closed if pull.state == "rejected" and pull.function == self._function]
        for pull in rejected[-LAST_RUNS:]:
            lines.append(
                f"- The owner rejected #{pull.number}, {_short(pull.title)}. {_short(pull.reason or '')}"
            )
        return "\n".join(lines)

    def _measures(self) -> str:
        function = self.choice.function
        if function != "review" and (function != friction.FUNCTION or self.choice.tasks):
            return ""
        # Imported here, as few runs need them.
        from promptctl.reports.measure import measure
        from promptctl.reports.measure_text import measure_sections
        from promptctl.reports.sight import Sight

        sight = Sight(self.project, self.view)
        since = min(
            self.now - MEASURED, max(sight.state.unreviewed_since or self.now, self.now - 3 * MEASURED)
        )
        sections = measure_sections(measure(sight, since=since.date()))
        if function == "review":
            closed = self.view.journal.closed_pulls(self.now - RECENT * 2, [])
            rejected = [pull for pull in closed if pull.state == "rejected"][-MOST_LISTED:]
            sections["Rejected lately"] = [
                f"#{pull.number}, {pull.function}: {_short(pull.title)}. {_short(pull.reason or '')}"
                for pull in rejected
            ]
        else:
            sections = {
                heading: sections.get(heading, []) for heading in ("Errors", "Friction", "Deviations")
            }
            sections["Friction that is a task of its own, fixed or not: leave it"] = [
                found.task.title for found in sight.frictions[:MOST_LISTED]
            ]
        return "\n\n".join(
            f"## {heading}\n\n" + quoted("\n".join(lines)) for heading, lines in sections.items() if lines
        )

    def _open_work(self) -> str:
        others = [pull for pull in self.view.journal.state.pulls.values() if pull is not self.choice.pull]
        others.sort(key=lambda pull: pull.function != self._function)
        return "\n".join(f"- {pull.function}: {_short(pull.title)}" for pull in others[:MOST_LISTED])

    def _asks(self) -> str:
        pull = self.choice.pull
        tasks = {task.id for task in self.choice.tasks} | ({pull.task.id} if pull and pull.task else set())
        asks = sorted(
            self.view.journal.state.asks.values(), key=lambda ask: ask.answered or ask.asked, reverse=True
        )
        own = [ask for ask in asks if tasks.intersection(ask.tasks)]
        others = sorted(
            (ask for ask in asks if ask not in own), key=lambda ask: ask.function != self._function
        )
        return "\n".join(
            f"- {_short(ask.question)} {self._standing(ask)}" for ask in own + others[:MOST_LISTED]
        )

    def _standing(self, ask: Ask) -> str:
        if ask.answer is not None:
            return f"The owner answered: {ask.answer}"
        return f"No answer came. Assumption: {ask.default}" if assumed(ask, self.now) else "Not answered yet."


def _changed_nothing(record: Record) -> bool:
    """Held work is `blocked` too, but has errors, and its lessons must wait with it."""
    return record.outcome == "noop" or (record.outcome == "blocked" and not (record.branch or record.errors))


def _note(record: Record, *, name_task: bool) -> str:
    task = f" on `{_short(str(record.task))}`" if name_task else ""
    error = f" Error: {_short(record.errors[0])}" if record.errors else ""
    return (
        f"- {record.started:%Y-%m-%d}, {record.outcome}{task}: {_short(record.note or record.summary)}{error}"
    )


def _task_text(task: Task) -> str:
    body = task.body[:TASK_CHARACTERS] + ("\n(cut here)" if len(task.body) > TASK_CHARACTERS else "")
    heading = "The owner's request" if task.source == "owner" else f"Task `{task.id}`"
    return f"## {heading}\n\n" + quoted(f"{task.title}\n\n{body}")


def _short(text: str) -> str:
    return " ".join(text.split())[:NOTE_CHARACTERS]
