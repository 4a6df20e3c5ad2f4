"""Small edits that an answer makes to the owner's files, each committed alone to the default branch."""

import json
import re
from collections.abc import Callable

import msgspec

from promptctl.core.errors import BadFile, Problem
from promptctl.core.settings import GOALS_FILE, ROUTING_FILE
from promptctl.reports.owner_steps import OWNER_FILE
from promptctl.store import default_branch
from promptctl.store.origin import Refused
from promptctl.store.project import Project
from promptctl.store.settings import load_limits, past_intake
from promptctl.store.trees import CommitTree, Tree


def tick_step(project: Project, written: str) -> str:
    step = re.compile(f"(?<![^\n\ufeff]){re.escape(written)}(?=\r?$)", re.MULTILINE)
    ticked = re.sub(r"\[ ?\]", "[x]", written, count=1)
    done = f"Ticked the step in {OWNER_FILE}"
    return _commit(project, OWNER_FILE, done, lambda text: step.sub(lambda _: ticked, text, count=1))


def remove_task(project: Project, path: str) -> str:
    return _commit(project, path, f"Dropped {path}", lambda text: None)


def skip_intake(project: Project) -> str:
    done = "Dropped intake, so the stage is build"
    return _commit(project, ROUTING_FILE, done, lambda text: past_intake(text.encode()).decode())


def allow(project: Project, key: str, entry: str) -> str:
    def only_that(before: Tree, after: Tree) -> bool:
        old, new = load_limits(before), load_limits(after)
        added = sorted(getattr(new, key)) == sorted([*getattr(old, key), entry])
        return added and msgspec.structs.replace(new, **{key: getattr(old, key)}) == old

    done = f"Added {entry} to `{key}` in {GOALS_FILE}"
    return _commit(project, GOALS_FILE, done, lambda text: _with_entry(text, key, entry), only_that)


def _with_entry(text: str, key: str, entry: str) -> str:
    """Comments and layout stay as the owner has them."""
    quoted, end = json.dumps(entry), "\r\n" if "\r\n" in text else "\n"
    forms = {
        rf"^({key}\s*:\s*\[)\s*\]": rf"\1{quoted}]",
        rf"^({key}\s*:\s*\[)": rf"\1{quoted}, ",
        rf"^({key}\s*:[^\n]*\n)([ \t]*- )": rf"\1\2{quoted}{end}\2",
        rf"^({key}\s*:)(?=[ \t]*(?:#|\r?$))": rf"\1 [{quoted}]",
        r"(---[ \t]*\r?\n)": rf"\1{key}: [{quoted}]{end}",
    }
    edits = (re.sub(form, edit, text, count=1, flags=re.MULTILINE) for form, edit in forms.items())
    return next((edited for edited in edits if edited != text), text)


def _commit(
    project: Project,
    path: str,
    done: str,
    edit: Callable[[str], str | None],
    sound: Callable[[Tree, Tree], bool] = lambda before, after: True,
) -> str:
    view = project.view()
    text = (view.tree.read([path])[0] or b"").decode()
    edited = edit(text)
    content = None if edited is None else edited.encode()
    commit = project.git.commit_files(
        view.base, {path: content}, f"Settle an inbox item in {path}\n\n{done}.\n"
    )
    try:
        if edited == text or not sound(view.tree, CommitTree(project.git, commit)):
            raise Refused("Its layout is not one that an answer can edit.")
        default_branch.advance(project, commit)
    except (Refused, BadFile) as cause:
        raise Problem(f"{path} is unchanged. {cause} Make the change there yourself.") from None
    return f"{done}. {default_branch.catch_up(project, commit) or ''}".strip()
