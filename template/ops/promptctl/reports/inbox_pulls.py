"""The open pull requests, and what each waits for."""

from collections.abc import Iterator

from promptctl.core.gates import slots_claimed
from promptctl.core.merge_rule import UNHEEDED, only_the_owner
from promptctl.core.pulls import MAX_REVISIONS, PullStatus, head_faults, revise_reasons
from promptctl.core.state import Pull
from promptctl.core.wording import counted, line
from promptctl.reports.inbox_item import EVERYTHING, Item, short_id
from promptctl.reports.sight import Sight


def pull_items(sight: Sight) -> Iterator[Item]:
    state = sight.state
    full = slots_claimed(state) >= sight.settings.limits.max_open_prs
    # At the cap, every task that is ready waits for a slot.
    queue = 1 + sum(not sight.router.obstacle(task) for task in sight.tasks.values()) if full else 0
    for pull in state.pulls.values():
        detail, command, yours = _standing(sight, pull)
        yield Item(
            id=f"pr-{pull.number}" if pull.number else short_id("branch", pull.branch),
            kind="pull",
            title=(f"#{pull.number} " if pull.number else "") + line(pull.title),
            detail=detail,
            command=command,
            unblocks=(EVERYTHING - 1 if pull.function in ("intake", "repair") else 1 + queue) if yours else 0,
            since=pull.opened,
            url=pull.url,
            task=pull.task.id if pull.task else None,
            pr=pull.number,
            function=pull.function,
        )


def _standing(sight: Sight, pull: Pull) -> tuple[str, str, bool]:
    """What it waits for, the command for it, and whether the next step is the owner's."""
    if not pull.number and pull.has_slot:
        return "Its branch is pushed, and the next tick opens it.", "./promptctl run", False
    if not pull.number:
        return "It waits for a slot. Merge or reject another pull request.", "./promptctl status", False
    show, reject = f"./promptctl show {pull.number}", f"./promptctl reject {pull.number}"
    surveyed = sight.survey.pulls.get(pull.branch) if sight.survey else None
    status = surveyed or PullStatus(state="open", head=pull.head)
    faults = " ".join(
        line(fault.partition("\n")[0]).rstrip(":.") + "." for fault in head_faults(pull, status)
    )
    if any(lease.branch == pull.branch for lease in sight.state.leases.values()):
        return "A run is revising it.", show, False
    if status.outsider:
        return f"No run touches it: {line(status.outsider)}", show, True
    if revise_reasons(pull, status):
        faults = faults or "Changes were asked for."
        if pull.revisions < MAX_REVISIONS:
            return f"{faults} The next run revises it.", show, False
        used = f"It has used its {counted(MAX_REVISIONS, 'revision')}"
        return f"{faults} {used}. Pay for one more, or: {reject}", "./promptctl run --function revise", True
    more = f'./promptctl revise {pull.number} "..."'
    if faults:
        return f"{faults} A revise run could not mend that. Say how ({more}), or reject it.", reject, True
    if pull.objected == pull.head:
        return f"{UNHEEDED} Ask again ({more}), or read it, then merge or reject it.", show, True
    notes = [line(pull.waits, 300)] if pull.waits else []
    if pull.needs_owner:
        notes.append(line(only_the_owner(pull.needs_owner), 300))
    if pull.function == "intake":
        notes.append("No other run starts until it is merged.")
    return "\n".join([*notes, f"Read it: {show}"]), f"./promptctl merge {pull.number}", True
