"""Decides a run's outcome from git, `test` and the engine's events, and writes it down without secrets."""

from promptctl.adapters.engines.protocol import EngineResult
from promptctl.core.chat import SOURCE
from promptctl.core.quotes import without_quotes
from promptctl.core.record import Outcome, Record
from promptctl.core.report import Report
from promptctl.core.task import Task
from promptctl.core.wording import line
from promptctl.run.assignment import Assignment, Worked
from promptctl.store.secrets import redact

SUPERVISOR_DIED = "The run was cut off before it could report back."
TITLE_CHARACTERS, OUTPUT_CHARACTERS, LAST_WORDS_CHARACTERS = 100, 3_000, 600


def unfinished_because(worked: Worked) -> str | None:
    """What a revise run is told. The first line stands alone."""
    if not worked.finished:
        return redact(f"The work is unfinished. {engine_error(worked)}")
    if worked.flaws:
        return "The work is unfinished.\n" + "\n".join(worked.flaws)
    if worked.test and not worked.test.passed:
        return f"The tests fail.\n{redact(worked.test.output)[-OUTPUT_CHARACTERS:]}"
    if worked.report and worked.report.outcome == "partial":
        return "The run reported its work as unfinished."
    return None


def engine_error(worked: Worked) -> str | None:
    return worked.engine.error if worked.engine else SUPERVISOR_DIED


def outcome_of(worked: Worked, *, held: bool) -> Outcome:
    report = worked.report or Report(summary="")
    if held or (worked.head and report.outcome == "blocked"):
        return "blocked"
    if worked.head:
        return "partial" if unfinished_because(worked) else "delivered"
    if not worked.finished:
        return "failed" if worked.engine else "abandoned"
    waits = report.outcome == "blocked" or report.blocked_by_tooling or report.asks or report.needs_owner
    return "blocked" if waits else "noop"


def record_of(assignment: Assignment, worked: Worked, findings: list[str]) -> Record:
    lease, task = assignment.lease, assignment.task_for(worked.plan)
    result, report = worked.engine or EngineResult(ending="error"), worked.report or Report(summary="")
    revised_task = assignment.pull.task if assignment.pull else None
    named = task if task and task.source != "routing" else revised_task
    failed_test = "The tests fail." if worked.test and not worked.test.passed else None
    errors = [*findings, engine_error(worked), failed_test, *worked.flaws, *worked.errors]
    forgot = ["The run did not call `finish`."] if worked.finished and not worked.report else []
    refused = [*result.needed_approval, *(worked.test.needed_approval if worked.test else ())]
    private = _private_text(assignment)

    def public(text: str) -> str:
        return without_quotes(redact(text), private)

    return Record(
        id=lease.run,
        started=lease.started,
        ended=max(worked.ended, lease.started),
        function=lease.function,
        prompt_version=lease.prompt_version,
        task=named.id if named else None,
        outcome=outcome_of(worked, held=bool(findings)),
        summary=public(report.summary) or _last_words(assignment, worked),
        plan=public(worked.plan.text) if worked.plan else None,
        pr=assignment.pull.number if assignment.pull else None,
        cost_usd=result.cost_usd if worked.engine_started else 0.0,
        cost_is_estimate=result.cost_is_estimate,
        allowance_usd=lease.allowance_usd,
        turns=result.turns,
        errors=[public(error) for error in errors if error],
        doc_friction=list(map(public, report.friction)),
        deviations=[*map(public, report.deviations), *forgot],
        judgment_calls=list(map(public, report.judgment_calls)),
        needed_approval=list(map(public, dict.fromkeys(refused))),
        asks=list(map(public, [*report.asks, *report.needs_owner])),
        blocked_by_tooling=report.blocked_by_tooling and public(report.blocked_by_tooling),
        lessons=list(map(public, report.lessons)),
        note=report.note and public(report.note),
    )


def title_of(assignment: Assignment, worked: Worked) -> str:
    report, task = worked.report, assignment.task_for(worked.plan)
    own = report and (report.title or report.summary).strip().partition("\n")[0]
    title = " ".join(redact(own or (_public_name(task) if task else "")).split())
    title = without_quotes(title, _private_text(assignment))
    return line(title, TITLE_CHARACTERS) or f"Work of a {assignment.lease.function} run"


def _public_name(task: Task) -> str:
    if not task.private:
        return task.title
    return "" if task.source == SOURCE else f"Work on {task.id}"


def _last_words(assignment: Assignment, worked: Worked) -> str:
    private = _private_text(assignment)  # an engine may echo its prompt
    words = worked.engine.last_words if worked.engine and worked.finished and not private else ""
    return redact(words).strip()[-LAST_WORDS_CHARACTERS:] or "The run left no summary."


def _private_text(assignment: Assignment) -> str:
    tasks = [
        f"{task.title}\n{task.body}"
        for task in (*assignment.tasks, assignment.undone)
        if task and task.private
    ]
    return "\n".join(
        tasks + [text for key, text in assignment.reasons.items() if key.startswith(f"{SOURCE}:")]
    )
