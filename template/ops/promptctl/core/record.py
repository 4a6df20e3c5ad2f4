"""The run record. `prompts/run-record.schema.json` is generated from this definition."""

import json
from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from promptctl.core.settings import about

Outcome = Literal["delivered", "partial", "noop", "blocked", "failed", "abandoned"]
Moment = Annotated[datetime, Meta(tz=True)]

RECORDS_FOLDER = "prompts/runs"
SCHEMA_FILE = "prompts/run-record.schema.json"


class Record(Struct, kw_only=True):
    """One run that started, whatever became of it."""

    schema_version: Annotated[Literal[1], about("The version of this format.")] = 1
    id: Annotated[str, Meta(min_length=1), about("The start time in UTC, then a random part.")]
    started: Annotated[Moment, about("When the run began.")]
    ended: Annotated[Moment, about("When its work ended.")]
    function: Annotated[str, about("Whose brief it worked from.")]
    prompt_version: Annotated[str, about("The start of the git hash of the brief that the run was given.")]
    task: Annotated[str | None, about("The task's id; null for a standing function's own choice.")] = None
    outcome: Annotated[Outcome, about("Decided from git and the engine's events, not by the model.")]
    summary: Annotated[str, about("What moved, in the run's words.")] = ""
    plan: Annotated[str | None, about("What it said that it would do.")] = None
    branch: Annotated[str | None, about("Where its work is.")] = None
    pr: Annotated[int | None, about("The pull request's number.")] = None
    cost_usd: Annotated[
        Annotated[float, Meta(ge=0)] | None, about("Null if not measured: budgets then count the allowance.")
    ] = None
    cost_is_estimate: Annotated[bool, about("True on a subscription, where no dollars are billed.")] = False
    allowance_usd: Annotated[float | None, about("What was reserved for the run.")] = None
    turns: Annotated[int | None, about("The engine's count of model turns.")] = None
    errors: Annotated[list[str], about("What went wrong, as code saw it.")] = []
    doc_friction: Annotated[list[str], about("Guidance that was wrong, missing or in the way.")] = []
    deviations: Annotated[list[str], about("Where the run left its brief, and why.")] = []
    judgment_calls: Annotated[list[str], about("Defaults taken that the owner may overrule.")] = []
    needed_approval: Annotated[list[str], about("Commands and domains that were refused.")] = []
    asks: Annotated[list[str], about("Questions for the owner.")] = []
    blocked_by_tooling: Annotated[str | None, about("What no run has the tools for.")] = None
    lessons: Annotated[list[str], about("Rules that it proposed for later runs.")] = []
    note: Annotated[str | None, about("For the next run of this function.")] = None

    def charge(self, allowance: float) -> float:
        """What the run counts against a budget. An unmeasured cost is never zero."""
        if self.cost_usd is not None:
            return self.cost_usd
        return allowance if self.allowance_usd is None else self.allowance_usd


def day_path(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y/%m/%d}"


def record_path(run: str, started: datetime) -> str:
    return f"{RECORDS_FOLDER}/{day_path(started)}/{run}.json"


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Record)}
    return json.dumps(schema, indent=2) + "\n"
