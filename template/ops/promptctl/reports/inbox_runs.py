"""What runs left for the owner: questions, judgment calls, and what they were refused or lacked."""

import re
from collections import Counter
from collections.abc import Iterator

from promptctl.core.asks import DEFAULT_AFTER, assumed, awaits_reply
from promptctl.core.gates import when
from promptctl.core.record import Record
from promptctl.core.settings import GOALS_FILE, Limits
from promptctl.core.wording import counted, line
from promptctl.reports.inbox_item import YOUR_ANSWER, YOUR_RULING, Item, answering, short_id
from promptctl.reports.sight import Sight

DOMAIN = re.compile(r"domain: ([a-z0-9][a-z0-9.-]{0,252})(?::\d+)?", re.IGNORECASE)
# No operator, quote or wildcard, so the shape allows what the owner read and no more.
SIMPLE_COMMAND = re.compile(r"command: ([\w./@:=+, -]+)(?<!\.\.\.)", re.ASCII)


def ask_items(sight: Sight) -> Iterator[Item]:
    for ask in sight.asks.values():
        applies, taken = ask.asked + DEFAULT_AFTER, assumed(ask, sight.now)
        if not awaits_reply(ask, sight.now):
            continue
        default = line(ask.default or "", 400)
        if taken:
            detail = f"No answer came, so runs go on with the assumption: {default}"
        elif default:
            detail = f"Unless you answer by {when(applies)}, runs assume: {default}"
        else:
            detail = "It waits for you, as no default applies."
        if ask.tasks and not taken and ask.id in sight.state.asks:
            detail += f"\nWaiting on it: {line(', '.join(ask.tasks))}"
        yield Item(
            id=ask.id,
            kind="ask",
            title=line(ask.question, 1_000),
            detail=detail,
            command=answering(ask.id, f'"{YOUR_ANSWER}"'),
            unblocks=0 if taken else 1 + len(ask.tasks),
            since=ask.asked,
            task=None if taken else next(iter(ask.tasks), None),
            run=ask.run,
            function=ask.function,
        )


def call_items(sight: Sight) -> Iterator[Item]:
    """For as long as their pull request is open, and otherwise for a week."""
    rejected = {pull.branch for pull in sight.closed if pull.state == "rejected"}
    records = {record.id: record for record in sight.recent if record.branch not in rejected}
    older = [run for pull in sight.state.pulls.values() for run in pull.runs if run not in records]
    for record in filter(None, (*map(sight.view.journal.record, older), *records.values())):
        for call in record.judgment_calls:
            name = short_id("call", record.id, call)
            where = f" in #{record.pr}" if record.pr else ""
            yield Item(
                id=name,
                kind="judgment_call",
                title=line(call, 600),
                detail=f"Made by {line(record.function, 40)}{where}. It stands unless you overrule it.",
                command=answering(name, f'"{YOUR_RULING}"'),
                since=record.ended,
                pr=record.pr,
                run=record.id,
                function=record.function,
                subject=call,
            )


def tooling_items(sight: Sight) -> Iterator[Item]:
    """Of runs that had no listed task to set aside."""
    for record in sight.recent:
        if record.blocked_by_tooling and not _has_task_item(sight, record):
            name = short_id("tool", record.function, record.blocked_by_tooling)
            yield Item(
                id=name,
                kind="tooling",
                title=line(record.blocked_by_tooling, 600),
                detail=f"A run of {line(record.function, 40)} could not do this.\n"
                "Do it yourself, then dismiss it:",
                command=answering(name, "dismiss"),
                unblocks=1,
                since=record.ended,
                run=record.id,
            )


def approval_items(sight: Sight) -> Iterator[Item]:
    limits = sight.settings.limits
    refused = [(text, record) for record in sight.recent for text in record.needed_approval]
    first = dict(reversed(refused))
    for text, count in Counter(text for text, _ in refused).items():
        name, allowing = short_id("allow", text), setting_that_allows(text, limits)
        if allowing and allowing[1] in getattr(limits, allowing[0]):
            continue
        remedy = (
            f"\nTo leave it refused: {answering(name, 'dismiss')}"
            f"\nTo add it to `{allowing[0]}` in {GOALS_FILE}:"
            if allowing
            else " No setting allows it as it stands. If it needs doing, do it yourself."
        )
        yield Item(
            id=name,
            kind="approval",
            title=line(text, 400),
            detail=f"Refused in {counted(count, 'run')}.{remedy}",
            command=answering(name, "allow" if allowing else "dismiss"),
            unblocks=int(bool(allowing)),
            since=first[text].ended,
            subject=text,
        )


def setting_that_allows(refused: str, limits: Limits) -> tuple[str, str] | None:
    """The list in goals.md, and the entry that it lacks."""
    if domain := DOMAIN.fullmatch(refused):
        return "allowed_domains", domain[1].lower()
    command = SIMPLE_COMMAND.fullmatch(refused)
    return ("allowed_commands", command[1]) if command and limits.permissions == "allowlist" else None


def _has_task_item(sight: Sight, record: Record) -> bool:
    """Or had one. The owner's own sentence, which is its task's id, is never set aside."""
    return record.outcome == "blocked" and (
        record.task in sight.tasks
        or record.task in sight.state.tasks
        or f"routing:{record.function}" in sight.state.tasks
        or short_id("tool", record.task or "") in sight.steering.dismissed
    )
