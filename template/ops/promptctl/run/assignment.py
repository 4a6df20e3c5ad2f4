"""What begin hands to work, and work to deliver. All of it survives a crash, as JSON."""

from msgspec import Struct

from promptctl.adapters.engines.protocol import CommandResult, EngineResult
from promptctl.core.record import Moment
from promptctl.core.report import Plan, Report
from promptctl.core.settings import Settings
from promptctl.core.state import Lease, Pull, TaskRef
from promptctl.core.task import Task


class Assignment(Struct, kw_only=True):
    lease: Lease
    settings: Settings
    base: str  # the default branch's commit
    why: str
    tasks: list[Task]
    pull: Pull | None  # the one to revise
    reasons: dict[str, str]  # why it needs revising, by key
    undone: Task | None = None  # that pull request's task, which its blocked run stopped short of
    brief_path: str
    brief: str
    briefing: str  # what `route` prints
    prompt: str  # prompt.md
    context: str  # CLAUDE.md and its imports
    env_names: list[str] = []
    self_driven: bool = False

    @property
    def trusted(self) -> list[str]:
        """The commits that the run starts from, which inspection need not look at again."""
        return [self.base, self.pull.head] if self.pull else [self.base]

    @property
    def comments(self) -> set[str]:
        """The keys of `reasons` that are requests for changes. The other is the faulty commit."""
        return self.reasons.keys() - self.trusted

    def task_for(self, plan: Plan | None) -> Task | None:
        picked = (task for task in self.tasks if plan and task.id == plan.task)
        return next(picked, self.tasks[0] if self.tasks else None)


class Start(Struct, kw_only=True):
    """The files as the engine found them."""

    head: str
    tree: str
    leftovers: dict[str, str] = {}  # uncommitted changes that are not the run's work
    owners: list[str] = []  # those of them that the owner made, and not `setup`
    conflicts: list[str] = []  # of the default branch's merge into a revised pull request
    came_from: str | None = None  # self-driven: the branch or commit that was checked out


class Worked(Struct, kw_only=True):
    ended: Moment
    head: str | None = None  # None where nothing was changed
    edited: bool = False  # by the run itself, beyond the default branch's merge and its lessons
    engine: EngineResult | None = None  # None where the supervisor died first
    engine_started: bool = True
    plan: Plan | None = None
    report: Report | None = None
    checked: bool = False  # `test` has had its turn
    test: CommandResult | None = None
    base_test: CommandResult | None = None  # the default branch's, tried when `test` fails
    flaws: list[str] = []  # what leaves the work unfinished, other than `test`
    borrowed: list[str] = []  # the owner's uncommitted files that the run committed
    errors: list[str] = []

    @property
    def finished(self) -> bool:
        """The engine ended well, or had handed the work over before something else ended it."""
        ending = self.engine.ending if self.engine else "cut_short"
        return ending == "completed" or (ending == "cut_short" and self.report is not None)


def ref_of(task: Task) -> TaskRef:
    return TaskRef(task.id, task.source, task.version)
