"""Run records from both places that hold them. The journal's copy is the one that counts."""

import re
from collections.abc import Collection, Hashable, Iterator
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import msgspec

from promptctl.core.errors import Fault
from promptctl.core.record import RECORDS_FOLDER, Record, day_path
from promptctl.store.git import Git
from promptctl.store.journal import DAYS_PER_READ
from promptctl.store.project import View

RECENT = timedelta(days=7)
FILES_PER_READ = 5_000
DAY_FOLDER = re.compile(rf"(\w+)\t{RECORDS_FOLDER}/(\d{{4}}/\d\d/\d\d)$", re.MULTILINE)
DAY_FOLDER_LENGTH = len(f"{RECORDS_FOLDER}/YYYY/MM/DD/")

# A tick asks for the same week at its gates, at its claim and for its alerts.
_last_read: dict[Hashable, list[Record]] = {}


class Day(NamedTuple):
    day: str  # YYYY/MM/DD
    records: list[Record]
    landed: list[Record]  # only their file, which is on the default branch, tells of their merge
    faults: list[Fault]


def recent_records(git: Git, view: View, now: datetime, faults: list[Fault] | None = None) -> list[Record]:
    """At least the last seven days, oldest first.

    Without `faults`, a broken journal entry raises, as it may hide a cost.
    """
    version = view.base, view.journal.version_of_records(now - RECENT, now)
    if (records := _last_read.get(version)) is not None:
        return list(records)
    broken = [] if faults is None else faults
    records = list(view.journal.records(now - RECENT, now, faults))
    days = [f"{RECORDS_FOLDER}/{day_path(now - timedelta(days=back))}/" for back in range(RECENT.days + 1)]
    known = {record.id for record in records}
    records += (record for _, record in _record_files(git, view.base, days, known, broken))
    records.sort(key=lambda record: record.started)
    _last_read.clear()
    if not broken:
        _last_read[version] = records
    return list(records)


def record_folders(git: Git, commit: str) -> dict[str, str]:
    """The hash of each day's folder of record files, by its YYYY/MM/DD."""
    listed = git.run("ls-tree", "-r", "-d", commit, "--", f"{RECORDS_FOLDER}/") if commit else ""
    return {day: tree for tree, day in DAY_FOLDER.findall(listed)}


def days_of_records(git: Git, view: View, days: list[str]) -> Iterator[Day]:
    @cache
    def in_a_known_pull() -> set[str]:
        pulls = (*view.journal.closed_pulls(faults=[]), *view.journal.state.pulls.values())
        return {run for pull in pulls for run in pull.runs}

    in_journal = view.journal.by_day("runs", days, Record)
    for start in range(0, len(days), DAYS_PER_READ):
        read = zip(days[start : start + DAYS_PER_READ], in_journal, strict=False)
        batch = {f"{RECORDS_FOLDER}/{day}/": Day(day, records, [], faults) for day, (records, faults) in read}
        known, broken = {record.id for day in batch.values() for record in day.records}, list[Fault]()
        for path, record in _record_files(git, view.base, list(batch), known, broken):
            day = batch[path[:DAY_FOLDER_LENGTH]]
            day.records.append(record)
            opened = (record.branch or record.pr) and record.function != "revise"
            if opened and record.id not in in_a_known_pull():
                day.landed.append(record)
        for fault in broken:
            batch[fault.file[:DAY_FOLDER_LENGTH]].faults.append(fault)
        yield from batch.values()


def _record_files(
    git: Git, commit: str, folders: list[str], known: Collection[str], faults: list[Fault]
) -> Iterator[tuple[str, Record]]:
    files = git.names("ls-tree", "-r", "-z", "--name-only", commit, "--", *folders) if commit else []
    lacking = [
        path for path in files if path[path.rfind("/") + 1 : -5] not in known and path.endswith(".json")
    ]
    hashes = git.files(commit, *folders) if lacking else {}
    decoder, seen = msgspec.json.Decoder(Record), set(known)
    for start in range(0, len(lacking), FILES_PER_READ):
        paths = lacking[start : start + FILES_PER_READ]
        for path, content in zip(paths, git.blobs([hashes.get(path, "none") for path in paths]), strict=True):
            try:
                if (record := decoder.decode(content or b"")).id not in seen:
                    seen.add(record.id)
                    yield path, record
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                faults.append(Fault(path, 1, f"is not a run record: {error}."))
