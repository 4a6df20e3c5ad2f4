"""Whether a merge policy may merge a pull request, and what its reviews say."""

import re
from datetime import datetime
from typing import Literal

from promptctl.core.asks import asked_by, is_objection, is_open
from promptctl.core.pulls import PullStatus, Survey
from promptctl.core.record import Record
from promptctl.core.settle import expire
from promptctl.core.state import Lease, Pull, Review, Seat, State

# Not `review`, which is the function that looks back over the runs.
MERGE_REVIEW = "merge-review"
SEATS, ATTEMPTS_PER_SEAT = (1, 2), 2
UNHEEDED = "Changes were asked for, and none was made."
VERDICT = re.compile(r"[\s*_`#]*verdict[\s*_`]*:[\s*_`]*(approve|reject)[\s*_`.]*", re.IGNORECASE)


def held_back(state: State, survey: Survey, pull: Pull, records: list[Record], now: datetime) -> str | None:
    """Why no policy merges it now, short of pending checks and reviews. `records` are its runs'."""
    status = survey.pulls[pull.branch]
    asks = [state.asks[name] for record in records for name in asked_by(record) if name in state.asks]
    ask = next((each.id for each in asks if is_open(each, now)), None)
    revising = any(lease.branch == pull.branch for lease in state.leases.values())
    blocked = not pull.completes or any(record.outcome == "blocked" for record in records[-1:])
    reasons = (
        (status.outsider, f"It is not the runs' alone: {status.outsider}"),
        (pull.needs_owner, only_the_owner(pull.needs_owner)),
        (state.paused, "Runs are paused."),
        (revising, "A run is revising it."),
        (status.head != pull.head, "It has a new commit."),
        (pull.failing, (pull.failing or "").partition("\n")[0]),
        (blocked, "Its run was blocked."),
        (status.checks == "failing", "Its checks fail."),
        (status.conflict, "It conflicts with the default branch."),
        (unanswered(pull, status), "A request for changes is not answered yet."),
        (pull.objected == pull.head, UNHEEDED),
        (ask, f"Its run asked you something: ./promptctl answer {ask} TEXT"),
        (any(map(is_objection, asks)), "Your answer to its question was not a plain yes."),
        (survey.red and pull.function != "repair", "The default branch is red."),
    )
    return next((reason for applies, reason in reasons if applies), None)


def only_the_owner(paths: list[str]) -> str:
    return f"It changes {', '.join(paths[:5])}, so only you can merge it."


def unanswered(pull: Pull, status: PullStatus) -> bool:
    return any(comment.id not in pull.answered for comment in (*pull.comments, *status.comments))


def reviews_of_head(pull: Pull) -> list[Review]:
    return [review for review in pull.reviews if review.seat.head == pull.head]


def is_approved(pull: Pull) -> bool:
    approvals = {review.seat.number for review in reviews_of_head(pull) if review.verdict == "approved"}
    return approvals == set(SEATS) and not review_refusal(pull)


def review_refusal(pull: Pull) -> str | None:
    """Why this commit gets no more reviews. Asking again until one approves would prove nothing."""
    reviews = reviews_of_head(pull)
    for review in reviews:
        number = review.seat.number
        if review.verdict == "rejected":
            return f"Reviewer {number} rejected it."
        if review.verdict == "unclear":
            return f"Reviewer {number} gave no clear verdict."
        if (
            sum(each.seat == review.seat and each.verdict == "failed" for each in reviews)
            >= ATTEMPTS_PER_SEAT
        ):
            return f"Review {number} failed {ATTEMPTS_PER_SEAT} times."
    return None


def free_seats(state: State, pull: Pull) -> list[Seat]:
    """The reviews that its commit still needs, less those in flight."""
    if review_refusal(pull):
        return []
    taken = {lease.seat for lease in state.leases.values()}
    taken |= {review.seat for review in pull.reviews if review.verdict == "approved"}
    return [seat for number in SEATS if (seat := Seat(pull.branch, pull.head, number)) not in taken]


def verdict_in(words: str) -> Literal["approved", "rejected", "unclear"]:
    """An approval must be the last line, so one that is quoted, hedged or taken back is none."""
    said = [match and match[1].lower() for match in map(VERDICT.fullmatch, words.strip().splitlines())]
    return "rejected" if "reject" in said else "approved" if said[-1:] == ["approve"] else "unclear"


def expire_review(state: State, lease: Lease, now: datetime) -> Record:
    """Like any lease, except that it brings the `review` function no nearer."""
    unreviewed = state.unreviewed_runs, state.unreviewed_since
    record = expire(state, lease, now)
    state.unreviewed_runs, state.unreviewed_since = unreviewed
    if lease.seat and (pull := state.pulls.get(lease.seat.branch)):
        pull.reviews.append(Review(seat=lease.seat, run=lease.run, verdict="failed"))
    return record
