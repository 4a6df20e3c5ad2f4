"""Shows, installs and removes the schedule of promptctl.yml. One scheduler has it at a time."""

import contextlib
import itertools
import shutil
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from promptctl.core.errors import Problem
from promptctl.core.forecast import Forecast, forecast
from promptctl.core.schedule import SCHEDULE_FILE, ScheduleState, firings, utc_cron, zone_of
from promptctl.core.settings import WIRING_FILE, Schedule, Settings, Wiring
from promptctl.core.state import JOURNAL_BRANCH
from promptctl.run.scheduled import skip_past_firings
from promptctl.setup import workflows
from promptctl.setup.schedule_drift import drift_faults
from promptctl.setup.scheduled_job import Installed, ScheduledJob
from promptctl.setup.schedulers import LOCAL, this_machines
from promptctl.setup.workflows import AGENTS, HEALTH
from promptctl.store.journal import Journal
from promptctl.store.project import LOCAL_JOURNAL, Project, View
from promptctl.store.settings import load_settings, load_wiring
from promptctl.store.trees import FolderTree, Tree

On = Literal["actions", "systemd", "launchd", "cron", "routine"]

FIRINGS_SHOWN = 5
ROUTINE_PROMPT = "Read ./prompt.md and follow it."


class Overview(Struct, kw_only=True):
    scheduler: str
    installed: bool
    cron: list[str]
    timezone: str
    next: list[datetime]  # in the schedule's zone
    at_most: Forecast
    files: dict[str, str]  # what the scheduler is given, by where it goes
    notes: list[str] = []


def show(project: Project, on: str | None) -> Overview:
    """From the working tree, and without a request."""
    tree = FolderTree(project.root)
    settings = load_settings(tree)
    journal = _last_seen_journal(project)
    overview = _overview(project, tree, journal, settings, on)
    if (noted := _noted(journal)) in LOCAL and not ScheduledJob(project.root).installed():
        overview.notes.append(f"It was installed on {noted} from another checkout.")
    overview.notes += map(str, drift_faults(project.root, settings.wiring))
    return overview


def install(project: Project, on: str | None) -> Overview:
    view, job = project.view(), ScheduledJob(project.root)
    wiring = view.settings.wiring
    if load_wiring(FolderTree(project.root)).schedule != wiring.schedule:
        raise Problem(
            f"The schedule in your {WIRING_FILE} is not the one on `{project.default_branch}`, which ticks "
            f"follow. Commit {'and push it, or pull' if project.origin.remote else 'it'}, then try again."
        )
    overview = _overview(project, view.tree, view.journal, view.settings, on)
    on, here = overview.scheduler, job.installed()
    if not overview.next:
        raise Problem(
            f'`schedule.cron` in {WIRING_FILE} never fires. For 05:00 each day, write ["0 5 * * *"].'
        )
    if on in ("actions", "routine") and not project.origin.remote:
        raise Problem("That needs the repository on GitHub first: ./promptctl connect")
    overview.notes += _publish_workflows(project, view, on)
    if on in LOCAL:
        overview.notes += _install_here(project, job, wiring, overview)
    else:
        _remove_here(job)
    if on == "actions":
        overview.notes += _actions_notes(view.settings)
    overview.notes += _left_running(view.journal, here, on)
    _note(project, on)
    overview.installed = True
    return overview


def remove(project: Project, on: str | None) -> list[str]:
    """This machine first, which needs no network."""
    job = ScheduledJob(project.root)
    here = job.installed()
    notes = []
    if here and on in (None, here.scheduler):
        _remove_here(job)
        notes.append(f"Removed from {here.scheduler}. Its log and any tokens are still in {job.folder}.")
    elif on in LOCAL:
        LOCAL[on](job).remove()
    view = project.view()
    current = _current(view.tree, view.journal)
    if on and current and on != current:
        return [*notes, f"The schedule is on {current}, and stays. To remove it, leave out --on."]
    notes += workflows.publish(project, view, _withdrawn(view), "Remove the schedule")
    notes += _left_running(view.journal, here, None)
    _note(project, None)
    return notes or ["No schedule was installed."]


def _last_seen_journal(project: Project) -> Journal:
    if not (project.root / ".git").exists():
        return Journal(project.git, None)
    remote = project.origin.remote
    shared = remote and project.git.resolve(f"refs/remotes/{remote}/{JOURNAL_BRANCH}")
    return Journal(project.git, shared or project.git.resolve(LOCAL_JOURNAL))


def _noted(journal: Journal) -> str | None:
    return journal.document(SCHEDULE_FILE, ScheduleState).scheduler


def _current(tree: Tree, journal: Journal) -> str | None:
    """The scheduler that every checkout knows of. Actions has it just as long as its workflow is there."""
    if workflows.ours(tree, AGENTS):
        return "actions"
    return None if (noted := _noted(journal)) == "actions" else noted


def _left_running(journal: Journal, here: Installed | None, on: str | None) -> list[str]:
    """What the owner must turn off when the schedule moves to `on`. Two machines may share a schedule."""
    before = _noted(journal)
    if before == "routine" and on != "routine":
        return ["Now delete the routine where you made it: nothing here can."]
    if before in LOCAL and not here and on not in LOCAL:
        command = f"./promptctl schedule remove --on {before}"
        return [f"It was installed on {before} from another checkout. Run this there: {command}"]
    return []


def _overview(project: Project, tree: Tree, journal: Journal, settings: Settings, on: str | None) -> Overview:
    wiring, now, job = settings.wiring, project.now(), ScheduledJob(project.root)
    schedule, here = wiring.schedule, job.installed()
    current = here.scheduler if here else _current(tree, journal)
    if current in LOCAL and not here:
        current = None  # another machine's, which this one may not even have
    on = on or current or ("actions" if wiring.forge.kind == "github" else this_machines())
    upcoming = list(itertools.islice(firings(schedule, now), FIRINGS_SHOWN))
    notes: list[str] = []
    if on in LOCAL:
        files = LOCAL[on](job).files(schedule, now)
    elif on == "actions":
        files = {path: workflows.render(path, wiring) for path in (AGENTS, HEALTH)}
    else:
        files, notes = _routine(schedule, upcoming, now)
    if schedule.width > 1 and on != "actions":
        notes.append("`schedule.width` counts only on GitHub Actions. Here a firing starts one run.")
    if settings.limits.merge == "reviews" and on != "routine":
        notes.append("A firing also makes up the reviews that earlier ones left, as far as the budget goes.")
    return Overview(
        scheduler=on,
        installed=on == current,
        cron=schedule.cron,
        timezone=schedule.timezone,
        next=[moment.astimezone(zone_of(schedule)) for moment in upcoming],
        at_most=forecast(schedule, settings.limits, schedule.width if on == "actions" else 1, now),
        files=files if upcoming else {},
        notes=notes,
    )


def _publish_workflows(project: Project, view: View, on: str) -> list[str]:
    """Wherever the runs are, GitHub can watch for their silence."""
    wiring = view.settings.wiring
    wanted = [AGENTS, HEALTH] if on == "actions" else [HEALTH] * (wiring.forge.kind == "github")
    try:
        files = _withdrawn(view) | {path: workflows.renewed(view.tree, path, wiring) for path in wanted}
        return workflows.publish(project, view, files, f"Schedule the runs on {on}")
    except Problem as problem:
        if on == "actions" or workflows.ours(view.tree, AGENTS):
            raise
        return [f"GitHub is not watching for a silent scheduler yet. {problem}"]


def _routine(schedule: Schedule, upcoming: list[datetime], now: datetime) -> tuple[dict[str, str], list[str]]:
    notes = ["A routine has no supervisor: no cap holds within a run, and an idle tick costs a few turns."]
    zone, lines = zone_of(schedule), utc_cron(schedule, now)
    if len({(now + timedelta(days=days)).astimezone(zone).utcoffset() for days in range(0, 366, 30)}) > 1:
        notes.append("A routine's cron is in UTC. Print and paste it again when the clocks change.")
    if any(later - earlier < timedelta(hours=1) for earlier, later in itertools.pairwise(upcoming)):
        notes.append("A routine fires at most hourly, which is less often than this schedule.")
    cron = "\n".join(lines or [f"{line} is in {schedule.timezone}: convert it." for line in schedule.cron])
    return {"The routine's prompt": f"{ROUTINE_PROMPT}\n", "The routine's cron, in UTC": f"{cron}\n"}, notes


def _install_here(project: Project, job: ScheduledJob, wiring: Wiring, overview: Overview) -> list[str]:
    before, scheduler = job.installed(), LOCAL[overview.scheduler](job)
    job.write_script()
    skip_past_firings(project)
    try:
        notes = scheduler.install(overview.files)
    except Problem:
        if not before or before.scheduler != overview.scheduler:
            with contextlib.suppress(Problem):
                scheduler.remove()
        raise
    if before and before.scheduler != overview.scheduler:
        LOCAL[before.scheduler](job).remove()
    job.note(Installed(overview.scheduler, wiring.schedule))
    program = wiring.engine.command[0] if wiring.engine.kind == "command" else "claude"
    if "/" not in program and not shutil.which(program):
        notes.append(f"`{program}` is not on PATH, so no run can start. Install it, then run this again.")
    if missing := job.missing_tokens(wiring):
        notes.append(
            f"The job cannot see {', '.join(missing)} from this shell. Add what it needs to {job.tokens}"
        )
    else:
        notes.append(f"Any tokens that it needs go in {job.tokens}")
    return [*notes, f"Its log: {job.log}", "Try its login now: ./promptctl doctor"]


def _remove_here(job: ScheduledJob) -> None:
    if here := job.installed():
        LOCAL[here.scheduler](job).remove()
        job.remove()


def _actions_notes(settings: Settings) -> list[str]:
    from promptctl.setup.connect_secrets import pasted_secrets  # slow to import

    notes = [
        f"It needs a secret that only you can paste: gh secret set {name}"
        for need in pasted_secrets(settings.wiring)
        for name in need.secrets
    ]
    if settings.limits.merge != "owner":
        notes.append("Merging by policy needs the App that `./promptctl connect` describes.")
    return [*notes, "Try a tick now: gh workflow run agents.yml"]


def _withdrawn(view: View) -> dict[str, str | None]:
    return {path: None for path in (AGENTS, HEALTH) if workflows.ours(view.tree, path)}


def _note(project: Project, on: str | None) -> None:
    def change(view: View) -> None:
        state = view.journal.document(SCHEDULE_FILE, ScheduleState)
        state.installed, state.scheduler = project.now() if on else None, on
        view.journal.steering([]).tick_days = []  # or `health` would miss the old schedule's ticks

    project.transact(f"Schedule the runs on {on}" if on else "Remove the schedule", change)
