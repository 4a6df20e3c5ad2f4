"""Counts that add up across days, functions and prompt versions, and the figures that follow from them."""

from collections.abc import Iterable
from statistics import median
from typing import get_args

from msgspec import Struct

from promptctl.core.record import Outcome

OUTCOMES: tuple[str, ...] = get_args(Outcome)


class Tally(Struct, array_like=True, gc=False):
    """The runs of one function and prompt version that started on one day, and their pull requests."""

    day: str  # YYYY-MM-DD, in UTC
    function: str
    version: str
    outcomes: dict[str, int] = {}
    merge_reviews: int = 0
    cost_usd: float = 0
    estimated: int = 0
    allowances: list[float | None] = []  # of the runs with no measured cost
    merged: int = 0
    rejected: int = 0
    open: int = 0
    hours: list[float] = []  # from opening to merge


class Figures(Struct, kw_only=True):
    runs: int  # every run that started and has ended, crashed ones included
    outcomes: dict[str, int]
    merge_reviews: int  # in every figure of cost, but not in `runs`: none of them could be merged
    merged: int
    rejected: int
    open: int
    merged_share: float | None  # of runs
    accepted_share: float | None  # of the pull requests that were merged or rejected
    cost_usd: float  # measured
    unmeasured_runs: int
    estimated_runs: int
    charged_usd: float  # with each unmeasured run at its allowance
    cost_per_merged_usd: float | None  # from `charged_usd`
    median_hours_to_merge: float | None
    timed_merges: int

    @property
    def starts(self) -> int:
        return self.runs + self.merge_reviews


def figures(tallies: Iterable[Tally], allowance: float) -> Figures:
    """`allowance` stands in for a run that recorded neither a cost nor its own."""
    tallies = list(tallies)
    outcomes = dict.fromkeys(OUTCOMES, 0)
    hours: list[float] = []
    unmeasured: list[float | None] = []
    for tally in tallies:
        for outcome, count in tally.outcomes.items():
            outcomes[outcome] += count
        hours += tally.hours
        unmeasured += tally.allowances
    runs, cost = sum(outcomes.values()), sum(tally.cost_usd for tally in tallies)
    merged, rejected = sum(tally.merged for tally in tallies), sum(tally.rejected for tally in tallies)
    charged = cost + sum(filter(None, unmeasured)) + allowance * unmeasured.count(None)
    return Figures(
        runs=runs,
        outcomes=outcomes,
        merge_reviews=sum(tally.merge_reviews for tally in tallies),
        merged=merged,
        rejected=rejected,
        open=sum(tally.open for tally in tallies),
        merged_share=merged / runs if runs else None,
        accepted_share=merged / (merged + rejected) if merged + rejected else None,
        cost_usd=round(cost, 6),
        unmeasured_runs=len(unmeasured),
        estimated_runs=sum(tally.estimated for tally in tallies),
        charged_usd=round(charged, 6),
        cost_per_merged_usd=round(charged / merged, 6) if merged else None,
        median_hours_to_merge=round(median(hours), 6) if hours else None,
        timed_merges=len(hours),
    )
