"""Where a scheduler has been given something other than what promptctl.yml says now."""

from pathlib import Path

import yaml

from promptctl.core.errors import Fault, Problem
from promptctl.core.schedule import actions_cron
from promptctl.core.settings import WIRING_FILE, Wiring
from promptctl.setup.scheduled_job import ScheduledJob
from promptctl.setup.workflows import AGENTS, engine_secrets, ours, tokens_given_to_model
from promptctl.store.documents import line_of
from promptctl.store.trees import FolderTree, require_text

MEND = "Commit the schedule that you want in promptctl.yml, then run: ./promptctl schedule install"


def drift_faults(root: Path, wiring: Wiring) -> list[Fault]:
    tree, schedule = FolderTree(root), wiring.schedule
    faults = _in_workflow(text, wiring) if (text := ours(tree, AGENTS)) else []
    here = ScheduledJob(root).installed()
    if here and (here.schedule.cron, here.schedule.timezone) != (schedule.cron, schedule.timezone):
        installed = f"{', '.join(here.schedule.cron)} ({here.schedule.timezone})"
        line = line_of(require_text(tree, WIRING_FILE), "schedule")
        faults.append(
            Fault(WIRING_FILE, line, f"{here.scheduler} was given another schedule: {installed}. {MEND}")
        )
    return faults


def _in_workflow(text: str, wiring: Wiring) -> list[Fault]:
    try:
        wanted = {(actions_cron(line), wiring.schedule.timezone) for line in wiring.schedule.cron}
        missing = [
            name for name in engine_secrets(wiring) if name in wiring.engine.env and f" {name}:" not in text
        ]
    except Problem as problem:
        return [Fault(AGENTS, 1, f"cannot follow {problem}")]
    try:
        entries = yaml.load(text, yaml.BaseLoader)["on"]["schedule"]  # which leaves `on` a string
        found = {(" ".join(entry["cron"].upper().split()), entry.get("timezone", "UTC")) for entry in entries}
    except (yaml.YAMLError, TypeError, KeyError, AttributeError):
        found = set()
    line = text.partition("\n  schedule:")[0].count("\n") + 2 if "\n  schedule:" in text else 1
    faults = [
        Fault(AGENTS, 1, f"does not pass `{name}` of `engine.env` to the model's job. {MEND}")
        for name in missing
    ]
    faults += [
        Fault(AGENTS, 1, f"gives `{name}` to the model's job. To take it out: ./promptctl schedule install")
        for name in tokens_given_to_model(text)
    ]
    return faults + [Fault(AGENTS, line, f"its schedule is not the one in {WIRING_FILE}. {MEND}")] * (
        found != wanted
    )
