"""The owner's three settings files, as types. Descriptions here are the settings reference."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

GOALS_FILE = "prompts/goals.md"
ROUTING_FILE = "prompts/routing.json"
WIRING_FILE = "promptctl.yml"

Dollars = Annotated[float, Meta(ge=0, le=1_000_000)]
Count = Annotated[int, Meta(ge=0, le=100_000)]
Positive = Annotated[int, Meta(ge=1, le=100_000)]
Weight = Annotated[float, Meta(ge=0, le=1_000_000)]
FunctionName = Annotated[str, Meta(pattern=r"^\w[\w-]*$")]
Stage = Literal["intake", "build", "launch", "grow"]


def about(text: str) -> Meta:
    return Meta(description=text)


class Limits(Struct, frozen=True, kw_only=True):
    """The front matter of goals.md. A key is either required or defaults to its strictest value."""

    merge: Annotated[
        Literal["owner", "checks", "reviews"], about("Who merges. A model never does, under any of them.")
    ] = "owner"
    max_open_prs: Annotated[Count, about("Open pull requests, counting runs in flight.")]
    small_extra_prs: Annotated[
        Count, about("Slots beyond the cap, for tasks marked small whose diff proves small.")
    ] = 0
    usd_per_run: Annotated[
        float, Meta(gt=0, le=1_000_000), about("One run's allowance, reserved before it starts.")
    ]
    usd_per_day: Annotated[Dollars, about("The budget of one UTC day.")]
    usd_per_week: Annotated[Dollars, about("The budget of one UTC week, from Monday.")]
    minutes_per_run: Annotated[
        float, Meta(gt=0, le=1440), about("The engine's deadline. `setup` and `test` each get as long.")
    ]
    permissions: Annotated[
        Literal["sandbox", "allowlist", "unrestricted"], about("How the `claude` engine is confined.")
    ] = "sandbox"
    allowed_domains: Annotated[list[str], about("What sandboxed commands may reach.")] = []
    allowed_commands: Annotated[list[str], about("The command shapes of the `allowlist` profile.")] = []
    also_protected: Annotated[list[str], about("More paths or globs that are never delivered.")] = []
    unclaimed_runs: Annotated[
        bool, about("Run even where the host refuses the journal push. Two machines may then take one task.")
    ] = False


class EngineSettings(Struct, frozen=True, kw_only=True):
    kind: Annotated[Literal["claude", "command"], about("Claude Code, or any program.")] = "claude"
    model: Annotated[str, about("Passed to `claude --model`.")] = "sonnet"
    billing: Annotated[
        Literal["subscription", "api"], about("The one billing method that the engine is given.")
    ] = "subscription"
    command: Annotated[list[str], about("The program and its arguments. It gets the prompt on stdin.")] = []
    env: Annotated[
        list[str],
        about("More environment variables to pass to a run, by name. Never a forge, Linear or Slack token."),
    ] = []

    def __post_init__(self) -> None:
        if self.kind == "command" and not self.command:
            raise ValueError("a `command` engine needs `command: [program, arguments...]`")


class ForgeSettings(Struct, frozen=True, kw_only=True):
    kind: Annotated[Literal["git", "github"], about("`git` works with any remote, or none.")] = "git"
    repo: Annotated[str | None, about("`owner/name` on GitHub.")] = None
    url: Annotated[str | None, about("The API's address, for GitHub Enterprise.")] = None
    required_checks: Annotated[
        list[str], about("Checks that must be green before a merge, besides the ruleset's own.")
    ] = []


class Schedule(Struct, frozen=True, kw_only=True):
    cron: Annotated[list[str], about("When ticks fire, as five-field cron lines.")] = []
    timezone: Annotated[str, about("The IANA zone that `cron` is read in.")] = "UTC"
    width: Annotated[int, Meta(ge=1, le=64), about("Runs side by side in one GitHub Actions tick.")] = 1


class TicketStates(Struct, frozen=True, kw_only=True):
    in_progress: Annotated[str, about("The state or label of a ticket that a run has taken.")] = "In Progress"
    in_review: Annotated[str, about("The state or label once its pull request is open.")] = "In Review"


class SourceSettings(Struct, frozen=True, kw_only=True):
    kind: Annotated[Literal["backlog", "github", "linear"], about("Where tasks come from.")]
    label: Annotated[str, about("GitHub: the label that makes an issue a task.")] = "agent"
    team: Annotated[str | None, about("Linear: the team's key.")] = None
    project: Annotated[str | None, about("Linear: the project that goes first. Unset, any started one.")] = (
        None
    )
    url: Annotated[str | None, about("Linear: the API's address.")] = None
    states: TicketStates = field(default_factory=TicketStates)

    def __post_init__(self) -> None:
        if self.kind == "linear" and not self.team:
            raise ValueError("a `linear` source needs `team: KEY`")


class Persona(Struct, frozen=True, kw_only=True):
    trigger: Annotated[str, Meta(min_length=1), about("The word that calls this persona.")]
    function: Annotated[FunctionName, about("Whose brief and lessons it works from.")] = "product"
    skills: Annotated[list[str], about("Files in the repository that join its prompt.")] = []
    env: Annotated[list[str], about("More environment variables for its runs, by name.")] = []


def standard_personas() -> list[Persona]:
    return [
        Persona(trigger="@dev"),
        Persona(trigger="@support", function="support"),
        Persona(trigger="@product", function="research", skills=["ops/promptctl/skills/shaping.md"]),
        Persona(trigger="@test", function="test", skills=["ops/promptctl/skills/browser.md"]),
    ]


class Chat(Struct, frozen=True, kw_only=True):
    kind: Annotated[Literal["slack"], about("The chat service.")] = "slack"
    channel: Annotated[str, about("The id of the channel to poll.")]
    users: Annotated[list[str], about("The ids of the people who may start runs.")]
    url: Annotated[str | None, about("The API's address.")] = None
    poll_seconds: Annotated[float, Meta(gt=0, le=3600), about("The pause between polls.")] = 5
    personas: Annotated[list[Persona], about("Unset: @dev, @support, @product and @test.")] = field(
        default_factory=standard_personas
    )


class Wiring(Struct, frozen=True, kw_only=True):
    """promptctl.yml."""

    default_branch: Annotated[str, about("Where limits are read from and pull requests land.")] = "main"
    engine: EngineSettings = field(default_factory=EngineSettings)
    forge: ForgeSettings = field(default_factory=ForgeSettings)
    schedule: Schedule = field(default_factory=Schedule)
    shortlist: Annotated[int, Meta(ge=1, le=20), about("How many tasks a run may choose from.")] = 3
    setup: Annotated[str | None, about("Installs the project's dependencies before the engine starts.")] = (
        None
    )
    test: Annotated[str | None, about("The project's own tests.")] = None
    deploy: Annotated[str | None, about("Run once from the default branch after a merge.")] = None
    notify: Annotated[str | None, about("A command for alerts. Unset, a desktop notification.")] = None
    tasks: list[SourceSettings] = field(default_factory=lambda: [SourceSettings(kind="backlog")])
    chat: Chat | None = None

    @property
    def uses_linear(self) -> bool:
        return any(source.kind == "linear" for source in self.tasks)


class ReviewCadence(Struct, frozen=True, kw_only=True):
    every_runs: Annotated[Positive, about("A review falls due after this many runs.")] = 25
    every_days: Annotated[Positive, about("Or once the oldest unreviewed run is this old.")] = 14


class Candidate(Struct, frozen=True, kw_only=True):
    function: Annotated[FunctionName, about("Whose brief is on trial.")]
    brief: Annotated[str, about("The path of the candidate brief.")]
    share: Annotated[float, Meta(gt=0, lt=1), about("The share of that function's runs that get it.")] = 0.5
    sample: Annotated[Positive, about("Settled runs in each arm at which the verdict comes.")] = 100
    started: Annotated[date, about("The first day of the trial.")]
    deadline: Annotated[date, about("The day of the verdict, if the sample is not reached.")]


class Routing(Struct, frozen=True, kw_only=True):
    """prompts/routing.json."""

    stage: Annotated[Stage, about("Which set of weights is in force.")]
    weights: Annotated[
        dict[Stage, dict[FunctionName, Weight]], about("For each stage, each function's share of the draw.")
    ]
    needs_task: Annotated[
        list[FunctionName], about("Functions that run only for a task. The others are standing functions.")
    ] = field(default_factory=lambda: ["product"])
    cooldown_hours: Annotated[Weight, about("How long a function or task rests after a `noop`.")] = 24
    review: ReviewCadence = field(default_factory=ReviewCadence)
    candidates: list[Candidate] = []


class Settings(Struct, frozen=True):
    limits: Limits
    wiring: Wiring
    routing: Routing


def brief_path(function: str) -> str:
    return f"prompts/functions/{function}.md"
