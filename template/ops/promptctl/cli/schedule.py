from typing import Annotated, Literal

import typer

from promptctl.cli.output import JsonOption, print_json, say
from promptctl.core.errors import Problem
from promptctl.run.mailbox import Mailbox
from promptctl.setup import scheduling
from promptctl.setup.scheduling import On, Overview
from promptctl.store.project import Project

NAMES = {"actions": "GitHub Actions", "routine": "a hosted routine"}


def command(
    action: Annotated[
        Literal["show", "install", "remove"], typer.Argument(help="show (the default), install or remove.")
    ] = "show",
    on: Annotated[
        On | None,
        typer.Option(help="The scheduler. Unset: the one in use, Actions on GitHub, or this machine's."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show, install or remove the schedule in promptctl.yml. With --on, `show` prints what it would write."""
    if action != "show" and Mailbox.of_supervised_run():
        raise Problem("Only the owner turns the schedule on or off.")
    project = Project.here()
    if action == "remove":
        notes = scheduling.remove(project, on)
        print_json({"notes": notes}) if as_json else say("\n".join(notes))
        return
    overview = (scheduling.install if action == "install" else scheduling.show)(project, on)
    if as_json:
        print_json(overview)
        return
    if overview.scheduler == "routine" or (on and action == "show"):
        for place, text in overview.files.items():
            say(f"{place}:", "bold cyan")
            say(text)
    _show(overview, chosen=on is not None, installing=action == "install")


def _show(overview: Overview, *, chosen: bool, installing: bool) -> None:
    name, most = NAMES.get(overview.scheduler, overview.scheduler), overview.at_most
    if not overview.next:
        say('Nothing would fire. In promptctl.yml, set `schedule.cron`, as in ["0 5 * * *"].', "yellow")
        return
    if overview.scheduler == "routine" and (installing or not overview.installed):
        say("Paste these into a new routine that has this one repository.", "bold")
    else:
        say(f"The schedule is {'on' if overview.installed else 'not installed on'} {name}.", "bold")
    say(f"\nNext firings ({overview.timezone}):")
    for moment in overview.next:
        here = moment.astimezone()
        elsewhere = f", which is {here:%a %H:%M} here" if here.utcoffset() != moment.utcoffset() else ""
        say(f"  {moment:%a %d %b %H:%M}{elsewhere}")
    supervised = overview.scheduler != "routine"
    bound = "At most" if supervised else "If each run keeps to its allowance:"
    say(
        f"\n{bound} ${most.usd_per_firing:.2f} a firing, ${most.usd_per_day:.2f} a day "
        f"and ${most.usd_per_week:.2f} a week."
    )
    if supervised:
        say("A firing that finds no work is free.")
    for warning in most.warnings:
        say(warning, "yellow")
    for note in overview.notes:
        say(note)
    if not overview.installed:
        purpose = "Turn it on" if supervised else "Then, so that `health` expects it"
        say(f"\n{purpose}: ./promptctl schedule install{f' --on {overview.scheduler}' * chosen}", "green")
