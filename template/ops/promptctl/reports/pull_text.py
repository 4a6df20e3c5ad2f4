"""A pull request's description, made from the records of the runs that worked on it."""

from promptctl.core.merge_rule import only_the_owner
from promptctl.core.record import Record
from promptctl.core.state import Pull
from promptctl.store.journal import Journal


def pull_body(journal: Journal, pull: Pull, latest: Record | None = None) -> str:
    """`latest` is a record that is not in the journal yet."""
    found = (latest if latest and latest.id == run else journal.record(run) for run in pull.runs)
    records = [record for record in found if record]
    moved = [record.summary for record in records[:1]] + [
        f"Revised: {record.summary}" for record in records[1:]
    ]
    needs = [ask for record in records for ask in record.asks]
    needs += [
        f"Blocked by tooling: {record.blocked_by_tooling}" for record in records if record.blocked_by_tooling
    ]
    needs += [only_the_owner([path]) for path in pull.needs_owner]
    sections = {
        "Not finished": _quoted(pull.failing) if pull.failing else "",
        "What moved": "\n\n".join(moved),
        "Judgment calls": _bullets([call for record in records for call in record.judgment_calls]) or "None.",
        "Needs the owner": _bullets(needs) or "Only this review.",
        "Runs": _bullets([_run_line(record) for record in records]),
    }
    return "\n\n".join(f"## {heading}\n\n{text}" for heading, text in sections.items() if text) + "\n"


def cost_text(record: Record) -> str:
    if record.cost_usd is None:
        return "cost not measured"
    return f"${record.cost_usd:.2f}" + (" (estimate)" if record.cost_is_estimate else "")


def _run_line(record: Record) -> str:
    task = f", task {record.task}" if record.task else ""
    return f"{record.id}: {record.function}{task}, {record.outcome}, {cost_text(record)}"


def _bullets(items: list[str]) -> str:
    return "\n".join("- " + item.strip().replace("\n", "\n  ") for item in items)


def _quoted(text: str) -> str:
    first, _, output = text.partition("\n")
    return first + ("\n\n" + "\n".join("    " + line for line in output.splitlines()) if output else "")
