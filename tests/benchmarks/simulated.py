"""Writes a made-up history into a generated repository, for benchmarks and for the dashboard's pictures.

PYTHONPATH=template/ops python -m tests.benchmarks.simulated REPOSITORY --runs 100000 --per-day 300
"""

import argparse
import random
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

import msgspec

from promptctl.core.record import Record, day_path, record_path
from promptctl.core.state import JOURNAL_BRANCH, Pull
from promptctl.core.trials import prompt_version
from promptctl.store import default_branch
from promptctl.store.project import Project
from promptctl.store.settings import brief_paths
from promptctl.store.trees import require_text

OUTCOMES = {"delivered": 66, "partial": 7, "noop": 15, "blocked": 5, "failed": 5, "abandoned": 2}
VERBS = ("Added", "Rewrote", "Shortened", "Tested", "Mended", "Documented")
THINGS = (
    "the pricing page",
    "the booking form's validation",
    "the reminder email",
    "the service area map",
    "the quote calculator",
    "the refund policy",
    "the search listing",
)
CHECKS = ("The tests pass.", "Checked at phone width.", "Checked against last month's figures.")
FRICTION = (
    "CLAUDE.md says `npm test`, but the script is `npm run check`.",
    "The script is npm run check, not npm test as CLAUDE.md says",
    "BUSINESS.md names no service area.",
    "The preview server's port is not written down.",
)
ERRORS = {
    "failed": "The engine used up its allowance (usd_per_run: 3).",
    "abandoned": "The run was cut off before it could report back.",
    "partial": "The tests fail.",
}
WORDS = "add mend page price form test cache login order email slow chart index export search menu".split()  # noqa: SIM905


def sentence(rng, words):
    return " ".join(rng.choices(WORDS, k=words)).capitalize() + "."


def simulate(project, runs, per_day, seed=0, *, files=True, wordy=False):
    """With `files`, the default branch gets a file for every record. `wordy` gives them a real size."""
    rng, view, now = random.Random(seed), project.view(), project.now()
    routing = view.settings.routing
    weights = routing.weights["build"] | {"revise": 3, "review": 1}
    versions = {
        function: [prompt_version(require_text(view.tree, path))]
        for function, path in brief_paths(view.tree).items()
    }
    for candidate in routing.candidates:
        versions[candidate.function].append(prompt_version(require_text(view.tree, candidate.brief)))
    span = timedelta(days=runs / per_day)
    journal, record_files, number = defaultdict(list), {}, 0
    for started in sorted(now - timedelta(hours=1) - span * rng.random() for _ in range(runs)):
        (function,) = rng.choices(list(weights), list(weights.values()))
        record = _record(rng, started, function, rng.choice(versions[function]))
        if wordy:
            record.task = f"task-{rng.getrandbits(32):08x}"
            record.summary += " " + sentence(rng, 30)
            record.judgment_calls = [sentence(rng, 12)] if rng.random() < 0.2 else []
        if record.outcome in ("delivered", "partial") and function != "revise":
            number += 1
            record.pr, record.branch = number, f"claude/{function}-{record.id}"
            pull = _pull(rng, record, now)
            journal[f"pulls/{day_path(pull.closed)}.jsonl"].append(msgspec.json.encode(pull))
        encoded = msgspec.json.encode(record)
        journal[f"runs/{day_path(started)}.jsonl"].append(encoded)
        if files:
            record_files[record_path(record.id, record.started)] = msgspec.json.format(encoded) + b"\n"
    days = {path: b"\n".join([*lines, b""]) for path, lines in journal.items()}
    view.journal.state.last_pull = number
    commit = project.git.commit_files(view.journal.tip, days | view.journal.changes(), "Simulate\n")
    project.origin.push(commit, JOURNAL_BRANCH)
    if files:
        default_branch.advance(project, project.git.commit_files(view.base, record_files, "Simulate\n"))


def _record(rng, started, function, version):
    (outcome,) = rng.choices(list(OUTCOMES), list(OUTCOMES.values()))
    worked = f"{rng.choice(VERBS)} {rng.choice(THINGS)}. {rng.choice(CHECKS)}"
    return Record(
        id=f"{started:%Y%m%dT%H%M%SZ}-{rng.getrandbits(32):08x}",
        started=started,
        ended=started + timedelta(minutes=rng.uniform(3, 25)),
        function=function,
        prompt_version=version,
        outcome=outcome,
        summary="Nothing is worth a review today." if outcome == "noop" else worked,
        cost_usd=None
        if outcome == "abandoned"
        else round(rng.uniform(0.2, 0.5 if outcome == "noop" else 2.2), 2),
        allowance_usd=3,
        turns=rng.randint(4, 60),
        errors=[ERRORS[outcome]] if outcome in ERRORS else [],
        doc_friction=[rng.choice(FRICTION)] if rng.random() < 0.1 else [],
        deviations=["Split the task, as it was too big for one run."] if rng.random() < 0.04 else [],
    )


def _pull(rng, record, now):
    return Pull(
        branch=record.branch,
        head=f"{rng.getrandbits(160):040x}",
        title=record.summary.partition(".")[0],
        function=record.function,
        prompt_version=record.prompt_version,
        opened=record.ended,
        runs=[record.id],
        number=record.pr,
        state="merged" if rng.random() < 0.82 else "rejected",
        closed=min(now, record.ended + timedelta(hours=rng.lognormvariate(1.8, 0.8))),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--per-day", type=float, default=300)
    given = parser.parse_args()
    simulate(Project(given.repository), given.runs, given.per_day)
