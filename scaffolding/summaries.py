"""What each command says at its end: what happened, what needs the owner, and what to type next."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from scaffolding.output import say
from scaffolding.source import RUNTIME, how_to_upgrade

if TYPE_CHECKING:
    from scaffolding.adopt import Adopted
    from scaffolding.create import Created
    from scaffolding.update import Updated

DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}


def created(report: "Created") -> None:
    answers = report.answers
    say(f"Created {' '.join(answers['name'].split())} in {report.folder}, and committed it.", "bold green")
    _table(
        {
            "Type": answers["type"],
            "Merge policy": answers["merge"],
            "Budget": f"${round(answers['budget'], 2):g} a day ({answers['billing']})",
            "Schedule": f"{answers['schedule']} ({answers['timezone']}), not yet on",
            "Your limits": "prompts/goals.md",
            "Your steps": "OWNER.md",
        }
    )
    _next("Next, watch a run that spends nothing:", *_enter(report.folder), "./promptctl run --rehearse")


def adopted(report: "Adopted") -> None:
    answers = report.answers
    _section("For you to do", "\n".join(report.advice).splitlines(), "bold yellow")
    say(f"Added {len(report.added)} files to {report.folder}. Nothing is committed.", "bold green")
    _table(
        {
            "Name": " ".join(answers["name"].split()),
            "Default branch": answers["default_branch"],
            "Forge": f"GitHub, {answers['forge_repo']}" if answers["forge_repo"] else "git",
            "Setup": answers["setup"] or "none",
            "Test": answers["test"] or "none",
            "Change these in": "promptctl.yml",
            "Extended": ", ".join(report.extended),
            "Kept yours": ", ".join(report.kept),
            "For your tools": ", ".join(report.tool_settings),
            "Old branches": f"{count} dismissed" if (count := len(report.dismissed_branches)) else "",
            "Your limits": "prompts/goals.md",
            "Your manual": "PROMPTCTL.md",
        }
    )
    _next(
        "Next, review and commit, then watch a run that spends nothing:",
        *_enter(report.folder),
        "./promptctl validate",
        "git status",
        'git add -A && git commit -m "Add unattended runs"',
        "./promptctl run --rehearse",
    )


def updated(report: "Updated") -> None:
    if report.up_to_date:
        say(f"Already up to date, at template {report.new}. For a newer template, {how_to_upgrade()}.")
        return
    files = report.files
    _diff(report.diff)
    _section("Conflicts", _reasons(files.conflicts), "bold red")
    if report.valid is False:
        _section("./promptctl validate found problems", report.findings.splitlines(), "bold red")
    _section("Kept as you have it", _reasons(files.kept), "bold yellow")
    _section(
        "Yours, so untouched, but the template's version has changed",
        (f"new-business update --diff {shlex.quote(path)}" for path in files.improved),
    )
    _section("Changelog", (f"- {entry}" for entry in report.changelog))
    _section("Merged with your edits", files.merged)
    for title, paths in (("Changed", files.changed), ("Added", files.added), ("Removed", files.removed)):
        _section(title, _with_runtime_folded(paths))
    _update_ending(report)


def _update_ending(report: "Updated") -> None:
    versions = f"from template {report.old} to {report.new}"
    if report.dry_run:
        say(f"This would update {versions}. Nothing was changed.", "bold")
        return
    commit = 'git commit -m "Update the template"'
    if report.valid:
        say(f"Updated {versions}, and `./promptctl validate` passes.", "bold green")
        _next(
            "Review and commit, then push if there is a remote:",
            *_enter(report.folder),
            "git diff --staged",
            commit,
        )
    else:
        say(f"The update {versions} needs you.", "bold red")
        if report.files.conflicts:
            say("Edit each conflict, or take one side with `git checkout --ours FILE` (yours) or `--theirs`.")
        _next("When all is mended:", *_enter(report.folder), "./promptctl validate", "git add -u", commit)
    _next("To undo:", "git reset --hard")


def compared(report: "Updated") -> None:
    _diff(report.diff)
    verdict = "changed as above" if report.diff else "is the same"
    say(f"From {report.old}, which seeded your file, to {report.new}, the template's version {verdict}.")


def _diff(text: str) -> None:
    for line in text.splitlines():
        say(line, DIFF_STYLES.get(line[:1], ""))
    if text:
        say()


def _with_runtime_folded(paths: list[str]) -> list[str]:
    others = [path for path in paths if not path.startswith(f"{RUNTIME}/")]
    count = len(paths) - len(others)
    return [*others, f"{count} files in {RUNTIME}/"] if count > 1 else paths


def _reasons(files: Mapping[str, str]) -> list[str]:
    return [f"{path}: {reason}" for path, reason in files.items()]


def _section(title: str, lines: Iterable[str], style: str = "bold") -> None:
    lines = list(lines)
    if lines:
        say(f"{title}:", style)
        say("".join(f"  {line}\n" for line in lines))


def _table(rows: Mapping[str, str]) -> None:
    width = max(map(len, rows))
    for label, value in rows.items():
        if value:
            say(f"  {label:{width}}  {value}")


def _enter(folder: str) -> list[str]:
    return [] if Path(folder).resolve() == Path.cwd() else [f"cd {shlex.quote(folder)}"]


def _next(title: str, *commands: str) -> None:
    say(f"\n{title}")
    for command in commands:
        say(f"  {command}", "bold cyan")
