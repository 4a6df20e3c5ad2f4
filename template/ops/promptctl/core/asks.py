"""Questions for the owner: asked once, and assumed only where a wrong guess is cheap."""

import hashlib
import re
from datetime import datetime, timedelta

from promptctl.core.record import Record
from promptctl.core.state import Ask, State

DEFAULT_AFTER, ASSUMPTION_SHOWN = timedelta(days=1), timedelta(days=7)
AGREE = ("ok", "okay", "yes", "fine", "keep", "accept", "agreed", "lgtm")
# The run is told to use --needs-owner for these. This catches the one that does not.
OWNERS_ALONE = re.compile(
    r"[$€£¥]|\b(?:usd|eur|gbp|dollars?|euros?|money|pa(?:y\w*|id)|buy\w*|purchas\w+|spend\w*|pric\w+"
    r"|costs?|fees?|refund\w*|invoic\w+|charg\w+|subscri\w+|billing|bank\w*|cards?|hir(?:e|ing)|contracts?"
    r"|accounts?|sign(?:ing)?[ -]?up|regist\w+|log[ -]?in|passwords?|credentials?|domains?"
    r"|publish\w*|post(?:ing)?|releas\w+|launch\w*|deploy\w*|announc\w+|go(?:ing)? live"
    r"|send(?:ing)?|tweet\w*|budget\w*)\b",
    re.IGNORECASE,
)


def parse_ask(text: str, record: Record, task: str | None, *, may_default: bool) -> Ask:
    question, *rest = re.split(r"(?i)(?<=[?.|\n])[\s(]*default:", text, maxsplit=1)
    default = rest[0].strip(" )") if rest and may_default and not OWNERS_ALONE.search(text) else None
    return Ask(
        id="ask-" + hashlib.sha256(_words(question).encode()).hexdigest()[:6],
        question=(question if default else text).strip(" |\n"),
        default=default or None,
        run=record.id,
        function=record.function,
        asked=record.ended,
        tasks=[task] if task else [],
    )


def add_ask(state: State, ask: Ask) -> None:
    """The same question from another task makes that task wait on it too."""
    known = state.asks.setdefault(ask.id, ask)
    if ask.default is None and not assumed(known, ask.asked):
        known.default = None  # this run saw that only the owner can say
    known.tasks += [task for task in ask.tasks if task not in known.tasks]


def assumed(ask: Ask, now: datetime) -> bool:
    return ask.answer is None and ask.default is not None and now >= ask.asked + DEFAULT_AFTER


def is_open(ask: Ask, now: datetime) -> bool:
    return ask.answer is None and not assumed(ask, now)


def awaits_reply(ask: Ask, now: datetime) -> bool:
    """Open, or assumed so lately that the inbox still shows it."""
    return ask.answer is None and not assumed(ask, now - ASSUMPTION_SHOWN)


def agrees(ask: Ask, text: str) -> bool:
    """Code cannot read an answer, so all but a bare yes, or the run's own default, may mean no."""
    return _words(text) in (*AGREE, _words(ask.default or "yes"))


def is_objection(ask: Ask) -> bool:
    return ask.answer is not None and not agrees(ask, ask.answer)


def asked_by(record: Record) -> list[str]:
    return [parse_ask(text, record, None, may_default=False).id for text in record.asks]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
