"""What is wrong with the fleet itself, as opposed to the work that it does."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import Struct

from promptctl.core.chat import CHAT_FILE, SILENT_AFTER, Desks, desk_key
from promptctl.core.errors import BadFile, Problem
from promptctl.core.gates import slots_claimed, when
from promptctl.core.routing import review_fell_due
from promptctl.core.settle import LEASE_EXPIRED
from promptctl.core.state import Trouble
from promptctl.core.wording import counted, line
from promptctl.reports.inbox_item import answering
from promptctl.reports.sight import Sight
from promptctl.reports.silence import next_tick_by, silence
from promptctl.reports.unlanded import unlanded
from promptctl.store.last_failure import last_failure
from promptctl.store.last_tick import last_tick
from promptctl.store.listeners import was_killed
from promptctl.store.project import Project

ERROR, STRANDED, UNPUSHED = "error", "stranded", "unpushed"
REVIEW_GRACE, EXPIRY_SHOWN = timedelta(days=2), timedelta(days=3)
BRANCHES_NAMED = 3


class Ailment(Struct, kw_only=True):
    key: str  # the same for as long as the problem lasts
    title: str
    detail: str
    command: str
    since: datetime | None = None


def ailments(sight: Sight, *, sweep: bool) -> list[Ailment]:
    """With `sweep`, also stranded work, which takes a look at every branch."""
    found: list[Ailment] = []
    checks = (_cannot_run, _breaker, _silent, _unheard, _red, _expired, _review, _troubles)
    for check in (*checks, *[_stranded] * sweep):
        try:
            found += check(sight)
        except BadFile as bad:
            sight.faults += bad.faults
    return found


def cannot_tell(reason: str, since: datetime | None = None) -> Ailment:
    return Ailment(
        key=ERROR, title="Runs cannot start", detail=reason, command="./promptctl doctor", since=since
    )


def failed_tick(project: Project) -> Ailment | None:
    failure = last_failure(project)
    if failure is None:
        return None
    ailment = cannot_tell(f"The tick of {when(failure.at)} failed: {failure.reason}", failure.at)
    ailment.command = "./promptctl run"
    return ailment


def _cannot_run(sight: Sight) -> Iterator[Ailment]:
    last = last_tick(sight.project, sight.state)
    if sight.settings and sight.settings_faults:
        yield cannot_tell(str(sight.settings_faults[0]))
    elif last and str(sight.project.state_folder / "runs") in last.reason:  # only undelivered work is there
        yield cannot_tell(last.reason, last.at)
    elif ailment := failed_tick(sight.project):
        yield ailment


def _breaker(sight: Sight) -> Iterator[Ailment]:
    breaker = sight.state.breaker
    if breaker.retry_at:
        cause = line(breaker.cause, 400).rstrip(".")
        yield Ailment(
            key="breaker",
            title="The breaker is open",
            detail=f"After {counted(breaker.failures, 'failed run')}: {cause}. "
            f"One probe runs after {when(breaker.retry_at)}. To try sooner, mend the cause and resume.",
            command="./promptctl resume",
        )


def _silent(sight: Sight) -> Iterator[Ailment]:
    try:
        found = None if sight.state.paused else silence(sight)
    except BadFile:
        raise
    except Problem as problem:  # a schedule that cannot be read never fires
        found = sight.now, str(problem)
    if found:
        yield Ailment(
            key="scheduler",
            title="The scheduler is silent",
            detail=f"{found[1]} If you stopped it on purpose: ./promptctl pause\nOtherwise:",
            command="./promptctl schedule",
            since=found[0],
        )


def _unheard(sight: Sight) -> Iterator[Ailment]:
    if not (chat := sight.settings.wiring.chat) or sight.state.paused:
        return
    desks = sight.view.journal.document(CHAT_FILE, Desks).desks
    last_signs = {
        persona.trigger: desk.sign.at
        for persona in chat.personas
        if (desk := desks.get(desk_key(chat, persona)))
        and desk.sign
        and (sight.now - desk.sign.at > SILENT_AFTER or was_killed(sight.project, desk.sign.listener))
    }
    if last_signs:
        since = max(last_signs.values())
        yield Ailment(
            key="listener",
            title="The chat listener is not running",
            detail=f"Nobody answers {', '.join(last_signs)}. It last reported {when(since)}. "
            "If you stopped it for good, take it out of `chat` in promptctl.yml.",
            command="./promptctl listen",
            since=since,
        )


def _red(sight: Sight) -> Iterator[Ailment]:
    known = (red for red in (sight.state.red, sight.steering.red) if red and red.commit == sight.view.base)
    if red := sight.survey.red if sight.survey else next(known, None):
        repair = next((pull for pull in sight.state.pulls.values() if pull.function == "repair"), None)
        yield Ailment(
            key="red",
            title="The default branch is red",
            detail=f"Its checks fail at {red.commit[:8]}. {line(red.detail[-300:], 300)}".strip(),
            command=f"./promptctl show {repair.number}" if repair and repair.number else "./promptctl run",
        )


def _expired(sight: Sight) -> Iterator[Ailment]:
    """It shows until a later run has ended by itself, which proves that runs can."""
    state, now = sight.state, sight.now
    ended = [record for record in sight.recent if record.outcome != "abandoned"]
    floor = max([now - EXPIRY_SHOWN, *(record.started for record in ended)])
    runs = {lease.run: lease.expires for lease in state.leases.values() if lease.expires <= now}
    runs |= {r.id: r.ended for r in sight.recent if r.errors == [LEASE_EXPIRED] and r.ended > floor}
    if runs:
        yield Ailment(
            key="lease",
            title="A lease expired",
            detail=f"{counted(len(runs), 'run')} never reported back, the latest {max(runs)}. "
            "A tick on the same machine rescues any work.",
            command="./promptctl run",
            since=min(runs.values()),
        )


def _review(sight: Sight) -> Iterator[Ailment]:
    state, routing = sight.state, sight.settings.routing
    due = review_fell_due(state, routing, sight.recent)
    if not due or state.paused or any(lease.function == "review" for lease in state.leases.values()):
        return
    twice = state.unreviewed_runs >= 2 * routing.review.every_runs
    if twice or (sight.now > due + REVIEW_GRACE and not _awaits_its_tick(sight, due)):
        pulls = state.pulls.values()
        full = slots_claimed(state) >= sight.settings.limits.max_open_prs
        in_the_way = full or any(pull.function == "review" for pull in pulls)
        yield Ailment(
            key="review",
            title="A review is overdue",
            detail=f"It fell due {when(due)}, with {counted(state.unreviewed_runs, 'run')} to review."
            + " Open pull requests are in its way: merge or reject them." * in_the_way,
            command="./promptctl inbox" if in_the_way else "./promptctl run --function review",
            since=due,
        )


def _awaits_its_tick(sight: Sight, due: datetime) -> bool:
    try:
        return sight.now < (next_tick_by(sight, due) or due)
    except Problem:  # which the scheduler's own check reports
        return False


def _troubles(sight: Sight) -> Iterator[Ailment]:
    return (of_trouble(key, trouble) for key, trouble in sight.state.troubles.items() if trouble.unhealthy)


def of_trouble(key: str, trouble: Trouble) -> Ailment:
    """Its first sentence is the title. Where its remedy ends in no answer, one is offered to clear it."""
    title, *rest = re.split(r"(?<=\.)\s|\n", trouble.text.strip(), maxsplit=1)
    detail = line("".join(rest)[-400:], 400)
    if answering(key, "") not in trouble.mend:
        detail += f"\nIf it no longer matters: {answering(key, 'dismiss')}\nTo mend it:"
    return Ailment(
        key=key, title=line(title), detail=detail.strip(), command=trouble.mend, since=trouble.since
    )


def _stranded(sight: Sight) -> Iterator[Ailment]:
    report = unlanded(sight.project, sight.view, sweep=True)
    sight.faults += report.faults
    for key, local in (STRANDED, False), (UNPUSHED, True):
        if branches := [branch for branch in report.stranded if branch.local_only == local]:
            names = ", ".join(branch.branch for branch in branches[:BRANCHES_NAMED])
            more = f" and {len(branches) - BRANCHES_NAMED:,} more" * (len(branches) > BRANCHES_NAMED)
            commits = counted(sum(branch.commits for branch in branches), "commit")
            yield Ailment(
                key=key,
                title="Work is stranded" + " on this machine" * local,
                detail=f"{commits} in no pull request, on {names}{more}.",
                command="./promptctl unlanded --sweep",
            )
