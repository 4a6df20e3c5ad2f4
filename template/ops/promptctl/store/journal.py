"""The shared state: one orphan branch, changed only by fast-forward pushes.

state.json               what is open now
runs/YYYY/MM/DD.jsonl    records, by the day the run started
pulls/YYYY/MM/DD.jsonl   merged and rejected pull requests, by the day they closed
<name>.json              other features' documents
"""

import secrets
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain
from typing import Any, TypeVar

import msgspec

from promptctl.core.errors import BadFile, Fault
from promptctl.core.record import Record, day_path
from promptctl.core.state import JOURNAL_BRANCH, Pull, State, Tick, run_started
from promptctl.core.steering import STEERING_FILE, Steering
from promptctl.store.git import Git

T = TypeVar("T")

STATE_FILE = "state.json"
DAYS_PER_READ, READS_AHEAD = 30, 2
MEND = (
    f"Mend it in `git worktree add ../journal {JOURNAL_BRANCH}`, commit, push if there is a remote, "
    "then run `git worktree remove ../journal`."
)


class Journal:
    """The journal at one commit, with the changes made to it since. `Project.transact` saves them.

    Readers that take `faults` note a broken entry there and go on; without it they raise.
    """

    def __init__(self, git: Git, tip: str | None) -> None:
        self.git, self.tip = git, tip
        self._stored: dict[str, bytes] = {}
        self._documents: dict[str, tuple[Any, bytes]] = {}
        self._written: dict[str, bytes] = {}

    @property
    def state(self) -> State:
        return self.document(STATE_FILE, State)

    def document(self, name: str, kind: Callable[[], T]) -> T:
        """A JSON file as a Struct whose fields all have defaults. Change it in place."""
        if name not in self._documents:
            (content,) = self._read([name])
            try:
                value = msgspec.json.decode(content, type=kind) if content else kind()
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise BadFile([_broken(name, 1, error)]) from None
            self._documents[name] = value, msgspec.json.encode(value)
        document: T = self._documents[name][0]
        return document

    def steering(self, faults: list[Fault] | None = None) -> Steering:
        """No limit rests on it, so a reader that takes `faults` gets a blank one in place of a broken one."""
        try:
            return self.document(STEERING_FILE, Steering)
        except BadFile as bad:
            if faults is None:
                raise
            faults += bad.faults
            return Steering()

    def records(
        self, since: datetime | None = None, until: datetime | None = None, faults: list[Fault] | None = None
    ) -> Iterator[Record]:
        """Whole UTC days, oldest first."""
        return self._entries(self._days("runs", since, until), Record, faults)

    def version_of_records(self, since: datetime, until: datetime) -> Hashable:
        """Differs whenever `records` would give something else, and costs far less."""
        paths = self._days("runs", since, until)
        stored = self.git.files(self.tip, *paths) if self.tip else {}
        return tuple((path, self._written.get(path) or stored.get(path)) for path in paths)

    def closed_pulls(
        self, since: datetime | None = None, faults: list[Fault] | None = None
    ) -> Iterator[Pull]:
        return self._entries(self._days("pulls", since, None), Pull, faults)

    def stored_days(self, folder: str) -> dict[str, str]:
        """The hash of each day's file under `runs` or `pulls`, by its YYYY/MM/DD."""
        stored = self.git.files(self.tip, folder + "/") if self.tip else {}
        return {
            path[len(folder) + 1 :].removesuffix(".jsonl"): blob
            for path, blob in stored.items()
            if path.endswith(".jsonl")
        }

    def by_day(self, folder: str, days: list[str], kind: type[T]) -> Iterator[tuple[list[T], list[Fault]]]:
        """Each day's sound entries, and its broken ones."""
        decoder = msgspec.json.Decoder(kind)
        for path, content in self._contents([f"{folder}/{day}.jsonl" for day in days]):
            faults: list[Fault] = []
            yield _decoded(path, content, decoder, faults), faults

    def record(self, run: str) -> Record | None:
        day = self._entries([f"runs/{day_path(run_started(run))}.jsonl"], Record, [])
        return next((record for record in day if record.id == run), None)

    def put_record(self, record: Record) -> None:
        """Adds the record, or replaces the one with its id. Every other line is kept as it is."""
        path = f"runs/{day_path(record.started)}.jsonl"
        own = b'"id":' + msgspec.json.encode(record.id)
        others = [line for line in self._read([path])[0].splitlines() if own not in line]
        self._written[path] = b"\n".join([*others, msgspec.json.encode(record), b""])

    def note_tick(self, tick: Tick) -> None:
        self.state.last_tick = tick
        self.steering([]).note_tick(tick)

    def archive(self, pull: Pull) -> None:
        assert pull.closed is not None
        path = f"pulls/{day_path(pull.closed)}.jsonl"
        self._written[path] = b"\n".join(
            [*self._read([path])[0].splitlines(), msgspec.json.encode(pull), b""]
        )

    def changes(self) -> dict[str, bytes]:
        files = dict(self._written)
        for name, (value, before) in self._documents.items():
            if (after := msgspec.json.encode(value)) != before:
                files[name] = msgspec.json.format(after, indent=1) + b"\n"
        return files

    def commit(self, message: str) -> str | None:
        """The changes as a commit on the tip, or None if there are none."""
        if not (files := self.changes()):
            return None
        # Two racers that built the same commit would both be told that their push succeeded.
        return self.git.commit_files(self.tip, files, f"{message}\n\nNonce: {secrets.token_hex(8)}\n")

    def _days(self, folder: str, since: datetime | None, until: datetime | None) -> list[str]:
        if since and until and until - since < timedelta(days=DAYS_PER_READ):
            days = (since + timedelta(days=offset) for offset in range((until - since).days + 1))
            return sorted({f"{folder}/{day_path(day)}.jsonl" for day in (*days, until)})
        stored = self.git.files(self.tip, folder + "/") if self.tip else {}
        first = f"{folder}/{day_path(since) if since else ''}"
        last = f"{folder}/{day_path(until) if until else '9'}~"
        return sorted(path for path in {*stored, *self._written} if first <= path <= last)

    def _read(self, paths: list[str]) -> list[bytes]:
        new = [path for path in paths if path not in self._stored and self.tip]
        contents = self.git.blobs([f"{self.tip}:{path}" for path in new])
        found = self._stored | {path: content or b"" for path, content in zip(new, contents, strict=True)}
        if len(paths) < DAYS_PER_READ:  # a walk through the whole history is not worth its memory
            self._stored = found
        return [self._written.get(path, found.get(path, b"")) for path in paths]

    def _contents(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        if len(paths) < DAYS_PER_READ:
            return zip(paths, self._read(paths), strict=True)
        batches = [paths[start : start + DAYS_PER_READ] for start in range(0, len(paths), DAYS_PER_READ)]
        return zip(paths, chain.from_iterable(_ahead(self._read, batches)), strict=True)

    def _entries(self, paths: list[str], kind: type[T], faults: list[Fault] | None) -> Iterator[T]:
        decoder = msgspec.json.Decoder(kind)
        for path, content in self._contents(paths):
            yield from _decoded(path, content, decoder, faults)


def _ahead(read: Callable[[list[str]], T], batches: list[list[str]]) -> Iterator[T]:
    """Git unpacks the next batches on other cores while the caller decodes this one."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and few ticks need it

    with ThreadPoolExecutor(READS_AHEAD) as pool:
        reading = deque(pool.submit(read, batch) for batch in batches[:READS_AHEAD])
        for batch in batches[READS_AHEAD:]:
            reading.append(pool.submit(read, batch))
            yield reading.popleft().result()
        yield from (future.result() for future in reading)


def _decoded(
    path: str, content: bytes, decoder: msgspec.json.Decoder[T], faults: list[Fault] | None
) -> list[T]:
    try:
        return decoder.decode_lines(content)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return list(_sound_lines(path, content, decoder, faults))


def _sound_lines(
    path: str, content: bytes, decoder: msgspec.json.Decoder[T], faults: list[Fault] | None
) -> Iterable[T]:
    for number, line in enumerate(content.splitlines(), 1):
        try:
            if line.strip():
                yield decoder.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            if faults is None:
                raise BadFile([_broken(path, number, error)]) from None
            faults.append(_broken(path, number, error))


def _broken(path: str, line: int, error: Exception) -> Fault:
    newer = "version`" in str(error)
    advice = "A newer promptctl wrote it: pull the default branch." if newer else MEND
    return Fault(f"{JOURNAL_BRANCH}:{path}", line, f"this journal entry cannot be read ({error}). {advice}")
