"""When the schedule fires, and what the journal knows of it."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from msgspec import Struct

from promptctl.core.errors import Problem
from promptctl.core.record import Moment
from promptctl.core.settings import WIRING_FILE, Schedule

SCHEDULE_FILE = "schedule.json"
# A hosted scheduler's clock is not this machine's.
EARLY = timedelta(seconds=20)


class ScheduleState(Struct, kw_only=True, omit_defaults=True):
    """In the journal, as `SCHEDULE_FILE`."""

    installed: Moment | None = None  # since when ticks are expected
    scheduler: str | None = None  # as `schedule install --on` names it
    taken: Moment | None = None  # the last firing that started a run, so that no other machine repeats it


def zone_of(schedule: Schedule) -> ZoneInfo:
    try:
        return ZoneInfo(schedule.timezone)
    except (KeyError, ValueError, OSError):
        raise Problem(
            f"{WIRING_FILE}: `{schedule.timezone}` is not a time zone. Use a name like Europe/Lisbon."
        ) from None


def five_field_cron(line: str, start: datetime) -> CronSim:
    """Raises `CronSimError`. cronsim alone would also take a field of seconds."""
    if len(line.split()) != 5:
        raise CronSimError("it needs five fields")
    return CronSim(line, start)


def parsed(line: str, start: datetime) -> CronSim:
    try:
        return five_field_cron(line, start)
    except CronSimError as error:
        raise Problem(
            f"{WIRING_FILE}: `{line}` is not a cron line ({error}). Mend `schedule.cron`."
        ) from None


def firings(schedule: Schedule, after: datetime) -> Iterator[datetime]:
    """In UTC, soonest first. A local time that the clocks skip or repeat fires once."""
    local = after.astimezone(zone_of(schedule))
    lines = [(moment.astimezone(UTC) for moment in parsed(line, local)) for line in schedule.cron]
    # Inside a repeated hour, cronsim also offers the first pass of it, which is over.
    return (moment for moment, _ in itertools.groupby(heapq.merge(*lines)) if moment > after)


def last_firing(schedule: Schedule, now: datetime) -> datetime | None:
    """The latest one that is due. However many were missed, this is the only one still worth a tick."""
    due = now + EARLY
    for hours in (1, 25, 24 * 8, 24 * 32, 24 * 366 * 8):
        recent = itertools.takewhile(due.__ge__, firings(schedule, due - timedelta(hours=hours)))
        if latest := max(recent, default=None):
            return latest
    return None


def wake_minutes(schedule: Schedule, now: datetime, clock: tzinfo | None) -> list[int]:
    """The minutes of every hour, on that clock (None for this machine's), at which a firing may be due.

    Local schedulers wake at these and leave the rest to `run --scheduled`. None of them reads a cron line in
    another zone, survives both changeover days and makes up for a sleep; this way all do.
    """
    zone, seasons = zone_of(schedule), [now + timedelta(days=days) for days in range(0, 366, 30)]
    shifts = {moment.astimezone(clock).minute - moment.astimezone(zone).minute for moment in seasons}
    minutes = {minute for line in schedule.cron for minute in parsed(line, now).minutes}
    return sorted({(minute + shift) % 60 for minute in minutes for shift in shifts})


def actions_cron(line: str) -> str:
    """In the narrower dialect that GitHub reads."""
    cron, fields = parsed(line, datetime.now(UTC)), line.upper().split()
    minutes = sorted(cron.minutes)
    if any(later - earlier < 5 for earlier, later in itertools.pairwise([*minutes, minutes[0] + 60])):
        raise Problem(f"{WIRING_FILE}: GitHub Actions fires at most every 5 minutes, unlike `{line}`.")
    if "L" in fields[2] + fields[4] or "#" in fields[4]:
        raise Problem(f"{WIRING_FILE}: GitHub Actions cannot read the `L` or `#` in `{line}`. Name the days.")
    if "7" in fields[4] and not fields[4].startswith("*"):
        fields[4] = ",".join(map(str, sorted({day % 7 for day in cron.weekdays if isinstance(day, int)})))
    return " ".join(fields)


def utc_cron(schedule: Schedule, now: datetime) -> list[str] | None:
    """For a hosted routine, at today's offset. None where the days do not repeat each week."""
    if any(line.split()[2:4] != ["*", "*"] or {"L", "#"} & set(line.upper()) for line in schedule.cron):
        return None if schedule.timezone != "UTC" else schedule.cron
    today = now.astimezone(timezone(now.astimezone(zone_of(schedule)).utcoffset() or timedelta()))
    week = (now + timedelta(days=7)).__ge__
    days: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
    for line in schedule.cron:
        for moment in (local.astimezone(UTC) for local in itertools.takewhile(week, parsed(line, today))):
            days[moment.minute, moment.hour].add(moment.isoweekday() % 7)
    hours = defaultdict(list)
    for (minute, hour), on in sorted(days.items()):
        hours[minute, _listed(on, 7)].append(hour)
    return [f"{minute} {_listed(at, 24)} * * {on}" for (minute, on), at in hours.items()]


def _listed(values: Collection[int], whole: int) -> str:
    return "*" if len(values) == whole else ",".join(map(str, sorted(values)))
