"""The journal's live state. It holds only what is open, so a tick costs the same at any age."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from promptctl.core.record import Moment, record_path

JOURNAL_BRANCH = "claude/journal"


class TaskRef(Struct, frozen=True, omit_defaults=True):
    id: str
    source: str
    version: str = ""


class Seat(Struct, frozen=True):
    """One of the two reviews of a pull request's commit."""

    branch: str
    head: str
    number: int


class Review(Struct, kw_only=True, omit_defaults=True):
    seat: Seat
    run: str  # its record holds the reviewer's words
    verdict: Literal["approved", "rejected", "unclear", "failed"]
    posted: bool = False


class Lease(Struct, kw_only=True, omit_defaults=True):
    """A run in flight: its tasks, its allowance and its pull request slot."""

    run: str
    function: str
    prompt_version: str
    started: Moment
    expires: Moment
    allowance_usd: float
    branch: str
    tasks: list[TaskRef] = []
    revises: bool = False  # it adds to the pull request on `branch`, so it needs no slot
    extra: bool = False  # its slot is one of `small_extra_prs`
    retaken: bool = False  # it had expired, so its slot is gone
    number: int | None = None  # reserved for its pull request, where the journal does the numbering
    seat: Seat | None = None  # it is a read-only review for the merge policy


class Comment(Struct, frozen=True, omit_defaults=True):
    """A trusted person's request for a change."""

    id: str
    text: str


class Pull(Struct, kw_only=True, omit_defaults=True):
    """One of the runs' own pull requests."""

    branch: str
    head: str
    title: str
    function: str
    prompt_version: str
    opened: Moment
    runs: list[str]  # the run that opened it, then its revise runs
    number: int | None = None  # None while it waits for a slot or for the forge
    has_slot: bool = True
    url: str | None = None
    task: TaskRef | None = None
    completes: bool = True  # False where its run was blocked, so the task outlives the merge
    extra: bool = False  # it took one of `small_extra_prs`
    failing: str | None = None  # why `head` is unfinished, or what `test` printed
    tested: str | None = None  # the last commit on which `test` passed
    tested_with: str | None = None  # `base...head`, where it passed on the merge of those two
    objected: str | None = None  # the last commit that lacks a change that someone asked for
    reviews: list[Review] = []  # for `merge: reviews`
    needs_owner: list[str] = []  # changed paths that no merge policy may merge
    waits: str | None = None  # why the merge policy leaves `head` to the owner
    lessons: list[str] = []  # paths of the lessons that it adds
    comments: list[Comment] = []  # from `promptctl revise` and chat
    answered: list[str] = []  # the comment ids and commits that revise runs have had
    revisions: int = 0
    state: Literal["open", "merged", "rejected"] = "open"
    closed: Moment | None = None
    reason: str | None = None  # why the owner rejected it


class TaskState(Struct, kw_only=True, omit_defaults=True):
    """What became of a task. A task with an open pull request is found through `State.pulls`."""

    state: Literal["merged", "rejected", "held", "tooling", "resting", "stuck"]
    source: str
    at: Moment
    version: str = ""
    attempts: int = 0
    pr: int | None = None
    until: Moment | None = None
    detail: str = ""


class Ask(Struct, kw_only=True, omit_defaults=True):
    id: str
    question: str
    run: str
    function: str
    asked: Moment
    tasks: list[str] = []  # those that wait on it
    default: str | None = None  # applies after a day, as an assumption
    answer: str | None = None
    answered: Moment | None = None


class Held(Struct, kw_only=True, omit_defaults=True):
    """Work that failed inspection. It is under `refs/promptctl/held/<run>` on the machine that made it."""

    run: str
    at: Moment
    reasons: list[str]
    task: str | None = None


class Breaker(Struct, omit_defaults=True):
    failures: int = 0
    trips: int = 0
    retry_at: Moment | None = None  # set while it is open
    cause: str = ""


class Red(Struct, frozen=True):
    """The default branch fails its checks at this commit."""

    commit: str
    detail: str


class Pause(Struct, frozen=True):
    since: Moment
    reason: str = ""


class Tick(Struct, frozen=True):
    at: Moment
    started: bool
    reason: str


class Notice(Struct, frozen=True):
    """A task's source has yet to hear how this run ended."""

    task: TaskRef
    run: str
    at: Moment


class Trouble(Struct, kw_only=True, omit_defaults=True):
    """Something outside a run that needs the owner, such as a failed deploy. It shows in the inbox."""

    text: str
    mend: str  # the command or step that settles it
    since: Moment
    unhealthy: bool = False  # it fails `health` too


class Deploying(Struct, frozen=True):
    id: str
    commit: str
    expires: Moment


class Handed(Struct, frozen=True):
    """A run that GitHub Actions has begun and not yet delivered."""

    workflow_run: str  # whose artifacts hold its order and its work
    digest: str  # of its order, which the model's job could otherwise replace


class State(Struct, kw_only=True):
    version: Literal[1] = 1
    paused: Pause | None = None
    breaker: Breaker = field(default_factory=Breaker)
    usage_limit_until: Moment | None = None
    leases: dict[str, Lease] = {}  # by run
    pulls: dict[str, Pull] = {}  # open ones, by branch
    last_pull: int = 0
    tasks: dict[str, TaskState] = {}
    cooldowns: dict[str, Moment] = {}  # function: until
    asks: dict[str, Ask] = {}
    held: dict[str, Held] = {}  # by run
    troubles: dict[str, Trouble] = {}  # by a short key, which is also its id in the inbox
    red: Red | None = None
    unreviewed_runs: int = 0
    unreviewed_since: Moment | None = None
    notices: list[Notice] = []
    last_tick: Tick | None = None
    undeployed: list[int] = []  # merged pull requests that `deploy` has yet to follow
    deploying: Deploying | None = None
    handed: dict[str, Handed] = {}  # by run

    def pull_numbered(self, number: int) -> Pull | None:
        return next((pull for pull in self.pulls.values() if pull.number == number), None)


def first_record_path(pull: Pull) -> str:
    """That file is in no other commit, so it shows a merge by hand even after a squash or a rebase."""
    return record_path(pull.runs[0], run_started(pull.runs[0]))


def run_started(run: str) -> datetime:
    """A run's id begins with its start, which is also where its record is filed."""
    return datetime.fromisoformat(run.partition("-")[0])
