"""Notes each tick, so that `status` can say why no run started and `health` can notice silence."""

import contextlib

import msgspec

from promptctl.core.errors import Problem
from promptctl.core.gates import Closed
from promptctl.core.state import Tick
from promptctl.core.steering import SHARE_EVERY
from promptctl.run.assignment import Assignment
from promptctl.run.begin import started_reason
from promptctl.store.last_tick import local_tick_file
from promptctl.store.project import Project, View
from promptctl.store.secrets import redact
from promptctl.store.whole_files import write_json


def note_tick(project: Project, claimed: Assignment | Closed) -> None:
    now = project.now()
    tick = (
        Tick(now, False, claimed.reason)
        if isinstance(claimed, Closed)
        else Tick(now, True, started_reason(claimed))
    )

    def share(view: View) -> None:
        last = view.journal.state.last_tick
        if not last or last.reason != tick.reason or now - last.at > SHARE_EVERY:
            view.journal.note_tick(msgspec.structs.replace(tick, reason=redact(tick.reason)))

    with contextlib.suppress(Problem, OSError):  # the tick's own reason matters more than this
        write_json(local_tick_file(project), tick)
        if isinstance(claimed, Closed) and claimed.gate != "error":
            project.transact("Note an idle tick", share)
