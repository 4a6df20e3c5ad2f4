"""Settings that have the right type and still cannot work."""

import difflib
from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSimError

from promptctl.core.errors import BadFile, Fault
from promptctl.core.schedule import five_field_cron
from promptctl.core.settings import GOALS_FILE, WIRING_FILE
from promptctl.setup.validate_checkout import Checkout


def allowance_fits(checkout: Checkout) -> Iterator[Fault]:
    limits = checkout.limits
    for key, budget in ("usd_per_day", limits.usd_per_day), ("usd_per_week", limits.usd_per_week):
        if limits.usd_per_run > budget:
            message = (
                f"`usd_per_run` ({limits.usd_per_run:g}) is above `{key}` ({budget:g}), "
                "so no run could start. Lower the one or raise the other."
            )
            yield checkout.fault(GOALS_FILE, ("usd_per_run",), message)


def schedule_is_readable(checkout: Checkout) -> Iterator[Fault]:
    schedule = checkout.wiring.schedule
    for cron in schedule.cron:
        if cause := _cron_problem(cron):
            message = f'`{cron}` is not a usable cron line: {cause}. For 05:00 each day, write "0 5 * * *".'
            yield checkout.fault(WIRING_FILE, ("schedule", "cron"), message, cron)
    try:
        ZoneInfo(schedule.timezone)
    except (KeyError, ValueError, OSError):
        zones = {zone.lower(): zone for zone in available_timezones()}
        close = difflib.get_close_matches(schedule.timezone.lower(), zones, n=1)
        advice = f"Did you mean `{zones[close[0]]}`?" if close else "Write one such as `Europe/Paris`."
        message = f"`{schedule.timezone}` is not a time zone. {advice}"
        yield checkout.fault(WIRING_FILE, ("schedule", "timezone"), message)


def _cron_problem(cron: str) -> str | None:
    try:
        return None if next(five_field_cron(cron, datetime.now(UTC)), None) else "it never fires"
    except CronSimError as error:
        return str(error).lower()


def personas_exist(checkout: Checkout) -> Iterator[Fault]:
    chat = checkout.wiring.chat
    for persona in chat.personas if chat else ():
        if persona.function not in checkout.briefs:
            message = checkout.no_brief(persona.function)
            yield checkout.fault(WIRING_FILE, ("chat", "personas"), message, persona.function)
        for skill in persona.skills:
            if not (checkout.root / skill).is_file():
                message = f"the skill `{skill}` is not a file. Give its path from the repository's root."
                yield checkout.fault(WIRING_FILE, ("chat", "personas"), message, skill)


def answers_are_readable(checkout: Checkout) -> list[Fault]:
    try:
        _ = checkout.answers
    except BadFile as bad:
        return bad.faults
    return []
