"""Pulls template changes. All is worked out in scratch folders, then written as one step."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from scaffolding import answers as answers_file
from scaffolding.answers import ANSWERS_FILE, Answers
from scaffolding.errors import BadAnswer, Problem
from scaffolding.files import File, read, write_all, written
from scaffolding.git import ask, attempt, git, ignored, name_list, names, repository_root
from scaffolding.merge import Outcome, reconcile
from scaffolding.source import (
    HOSTED,
    MANUAL,
    README,
    History,
    how_to_upgrade,
    is_newest,
    template_history,
)

if TYPE_CHECKING:
    from scaffolding.render import Rendering


@dataclass
class Updated:
    folder: str
    old: str
    new: str
    up_to_date: bool = False
    dry_run: bool = False
    files: Outcome = field(default_factory=Outcome)
    changelog: list[str] = field(default_factory=list)
    diff: str = ""
    valid: bool | None = None
    findings: str = ""


def update(folder: Path, given: Answers, dry_run: bool) -> Updated:
    root = repository_root(folder)
    if not dry_run:
        _require_clean(root)
    stored = answers_file.stored(root)
    commit = stored["_commit"]
    if not given and is_newest(commit):
        return Updated(str(root), commit, commit, up_to_date=True)

    from scaffolding.render import merge  # imports Copier, which "nothing new" must not wait for

    with template_history() as history:
        old, new = _renderings(history, root, stored, given)
        writes, outcome = reconcile(
            root, old, new, lambda owners: merge(history, commit, old.answers, new.answers, owners)
        )
        # A hosted address serves every machine; a path may be another machine's.
        address = str(stored.get("_src_path"))
        address = address if HOSTED.match(address) else history.address()
        writes[ANSWERS_FILE] = answers_file.stamped(
            new.files[ANSWERS_FILE], history.newest, address, **new.answers
        )
        report = Updated(str(root), commit, history.newest, dry_run=dry_run, files=outcome)
        report.changelog = history.changelog_since(commit)
        if dry_run:
            report.diff = _diff(history, {path: read(root / path) for path in writes}, writes)
            return report
        history.make_reachable(address)
    sides = {path: (old.files.get(path), read(root / path), new.files[path]) for path in outcome.conflicts}
    _apply(root, writes, sides, report)
    return report


def template_diff(folder: Path, path: str) -> Updated:
    """How the template's version of a file has changed since the repository was generated."""
    root = repository_root(folder)
    stored = answers_file.stored(root)
    first = ask(root, "log", "--diff-filter=A", "--format=%H", "-1", "--", ANSWERS_FILE)
    origin = answers_file.parse(git(root, "show", f"{first}:{ANSWERS_FILE}")) if first else stored
    path = os.path.normpath(path)
    with template_history() as history:
        old, new = _renderings(history, root, origin, {}, stored)
        if path not in old.files | new.files:
            raise Problem(f"The template has no {path}. Give a path from the repository's root.")
        diff = _diff(history, {path: old.files.get(path)}, {path: new.files.get(path)})
        return Updated(str(root), origin["_commit"], history.newest, dry_run=True, diff=diff)


def _require_clean(root: Path) -> None:
    entries = names(git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"))
    if unmerged := [entry[3:] for entry in entries if "U" in entry[:2] or entry.startswith("AA")]:
        raise Problem(
            f"{root} has conflicts ({', '.join(unmerged)}). Mend them, then `git add -u` and commit."
        )
    if entries:
        listed = ", ".join(entry[3:] for entry in entries[:3]) + ", ..." * (len(entries) > 3)
        raise Problem(
            f"{root} has uncommitted changes ({listed}). Commit them, or run `git stash -u`, then try again."
        )


def _renderings(
    history: History, root: Path, then: Answers, given: Answers, now: Answers | None = None
) -> tuple["Rendering", "Rendering"]:
    if not history.includes(then["_commit"]):
        raise Problem(
            f"{ANSWERS_FILE} names template commit {then['_commit']}, which this new-business does not have: "
            f"it is older than the repository, or another template made it. To go on, {how_to_upgrade()}."
        )
    template = history.export("HEAD")
    kept = answers_file.public(now or then)
    changed = answers_file.for_copier(template, given, kept)
    answers_file.check(changed)
    try:
        # Given as data, an answer that is no longer valid is refused, where Copier would reset it.
        new = _rendering(history, template, kept | changed, root)
    except BadAnswer as bad:
        if bad.question in changed or bad.question not in kept:
            raise
        raise Problem(
            f"{ANSWERS_FILE} has an answer that the template no longer takes. {bad} "
            f"Choose again with `new-business update --answer {bad.question}=TEXT`."
        ) from None
    old = _rendering(history, history.export(then["_commit"]), answers_file.public(then), root)
    return old, new


def _rendering(history: History, template: Path, answers: Answers, root: Path) -> "Rendering":
    """An adopted repository kept its README, and has ours under another name."""
    from scaffolding.render import render

    kept = answers.get("kept_files") or []
    if README not in kept:
        return render(history, template, answers, folder_name=root.name)
    others = [path for path in kept if path != README]
    files, saved, write_once = rendering = render(
        history, template, answers | {"kept_files": others}, folder_name=root.name
    )
    files[MANUAL] = files.pop(README)
    return rendering._replace(
        answers=saved | {"kept_files": kept}, write_once=write_once + write_once.from_lines([f"/{MANUAL}"])
    )


def _apply(
    root: Path, writes: dict[str, File | None], sides: Mapping[str, tuple[File | None, ...]], report: Updated
) -> None:
    """Staged, so that one `git reset` undoes it. But that would delete a staged file that git never had."""
    _require_clean(root)  # the owner may have saved a file while we worked
    private = {path for path in ignored(root, {*writes, *sides}) if (root / path).exists()}
    with ExitStack() as undo:
        undo.callback(attempt, root, "reset", "--quiet", "--", ".")
        with written(root, writes):
            staged = name_list(writes.keys() - private)
            git(root, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=staged)
            for path in sides.keys() - private:
                _mark_unmerged(root, path, sides[path])
            if not sides:
                report.valid, report.findings = _validate(root)
        undo.pop_all()


def _mark_unmerged(root: Path, path: str, sides: tuple[File | None, ...]) -> None:
    """As after a merge: git refuses to commit, and `git checkout --ours` and `--theirs` work."""
    entries = []
    for stage, file in enumerate(sides, 1):
        if file:
            blob = git(root, "hash-object", "-w", "--stdin", "--path", path, stdin=file.content)
            entries.append(f"{'100755' if file.executable else '100644'} {blob} {stage}\t{path}")
    git(root, "update-index", "--force-remove", "--", path)
    git(root, "update-index", "-z", "--index-info", stdin=name_list(entries))


def _validate(root: Path) -> tuple[bool, str]:
    done = subprocess.run(
        ["./promptctl", "validate"],
        cwd=root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    said = done.stdout.decode(errors="replace").strip()
    if done.returncode not in (0, 1):
        raise Problem(f"{said}\n`./promptctl validate` could not run, so the update was undone.")
    return done.returncode == 0, said


def _diff(history: History, before: Mapping[str, File | None], after: Mapping[str, File | None]) -> str:
    scratch = history.folder()
    for side, files in (("a", before), ("b", after)):
        (scratch / side).mkdir()
        write_all(scratch / side, {path: file for path, file in files.items() if file})
    options = ("--no-index", "--no-prefix", "--no-color", "--no-ext-diff", "--no-renames")
    return attempt(scratch, "diff", *options, "a", "b").stdout.decode(errors="replace")
