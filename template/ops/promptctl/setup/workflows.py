"""The two workflows that `schedule install` writes, and their way to the default branch."""

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from promptctl.adapters.engines.claude_cli import BILLING
from promptctl.adapters.engines.environment import TOKENS
from promptctl.core.errors import Problem
from promptctl.core.schedule import actions_cron
from promptctl.core.settings import WIRING_FILE, Wiring
from promptctl.store import default_branch
from promptctl.store.origin import Refused
from promptctl.store.project import Project, View
from promptctl.store.trees import FolderTree, Tree, read_text

if TYPE_CHECKING:
    from jinja2 import Template

AGENTS, HEALTH = ".github/workflows/agents.yml", ".github/workflows/health.yml"
TEMPLATES = Path(__file__).with_name("templates")
ACTIONS = {
    "checkout": "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1",
    "setup_uv": "astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1",
    "app_token": "actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1",
    "upload": "actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0",
    "download": "actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1",
}
STAMP = "# Written by `./promptctl schedule install`, which keeps your edits. Checksum: "
MODELS_PART = re.compile(r"^ +# The model's login.*\n(?: +\w+: \$\{\{ secrets\.\w+ }}\n)+", re.MULTILINE)
# The parts that follow promptctl.yml, as they are found in a workflow that the owner has edited.
OUR_PARTS = (re.compile(r"^  schedule:\n(?:    .*\n)+", re.MULTILINE), MODELS_PART)
LOGIN_SECRETS = {billing: names[0] for billing, names in BILLING.items()}
# A runner sets these itself, and an empty secret in their place would break the job.
RUNNERS_OWN = re.compile(r"PATH|HOME|CI|RUN|(GITHUB|RUNNER)_\w+")


def engine_secrets(wiring: Wiring) -> list[str]:
    for name in wiring.engine.env:
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise Problem(
                f"{WIRING_FILE}: `{name}` in `engine.env` cannot be the name of a secret. Rename it."
            )
    named = (name for name in wiring.engine.env if not (RUNNERS_OWN.fullmatch(name) or _is_token(name)))
    return list(dict.fromkeys([*LOGIN_SECRETS.values(), *named]))


def tokens_given_to_model(text: str) -> list[str]:
    """The supervisor's, which that job of a workflow must not hold."""
    part = MODELS_PART.search(text)
    return list(filter(_is_token, re.findall(r"(\w+): ", part[0]))) if part else []


def _is_token(name: str) -> bool:
    return bool(TOKENS.fullmatch(name.upper()))  # GitHub ignores the case of a secret's name


def render(path: str, wiring: Wiring) -> str:
    body = _template(path).render(
        actions=ACTIONS,
        default_branch=wiring.default_branch,
        crons=[actions_cron(line) for line in wiring.schedule.cron] if path == AGENTS else [],
        timezone=wiring.schedule.timezone,
        engine_secrets=engine_secrets(wiring),
    )
    return f"{STAMP}{_checksum(body)}\n{body}"


def ours(tree: Tree, path: str) -> str | None:
    text = read_text(tree, path)
    return text if text and STAMP in text else None


def renewed(tree: Tree, path: str, wiring: Wiring) -> str:
    """Whole if it is as we wrote it. Otherwise only the parts that follow promptctl.yml change."""
    fresh, text = render(path, wiring), read_text(tree, path)
    if text is not None and STAMP not in text:
        raise Problem(f"{path} is a workflow of your own. Rename it, then try again.")
    stamp, _, body = (text or fresh).partition("\n")
    if text is None or stamp == STAMP + _checksum(body):
        return fresh
    for part in OUR_PARTS if path == AGENTS else ():
        old, new = part.search(text), part.search(fresh)
        if not (old and new):
            raise Problem(f"{path} is edited past recognition. Run `./promptctl schedule remove` first.")
        added = [line for line in old[0].splitlines(True)[1:] if "secrets." in line and line not in new[0]]
        added = [line for line in added if not _is_token(line.partition(":")[0].strip())]
        names = {line.partition(":")[0] for line in added}
        kept = [line for line in new[0].splitlines(True) if line.partition(":")[0] not in names]
        text = text.replace(old[0], "".join(kept + added))
    return text


def publish(project: Project, view: View, files: dict[str, str | None], subject: str) -> list[str]:
    """Commits these files to the default branch, and nothing else. Returns what the owner should know."""
    changed = {path: text for path, text in files.items() if read_text(view.tree, path) != text}
    if not changed:
        return []
    contents = {path: None if text is None else text.encode() for path, text in changed.items()}
    commit = project.git.commit_files(view.base, contents, f"{subject}\n")
    try:
        default_branch.advance(project, commit)
    except Refused as refusal:
        raise Problem(f"{refusal} {_leave_in_checkout(project, view, contents)}") from None
    done = f"{'Pushed' if project.origin.remote else 'Committed'} to {project.default_branch}: {subject}."
    return list(filter(None, (done, default_branch.catch_up(project, commit))))


def _leave_in_checkout(project: Project, view: View, contents: dict[str, bytes | None]) -> str:
    paths = list(contents)
    for path, here, committed in zip(
        paths, FolderTree(project.root).read(paths), view.tree.read(paths), strict=True
    ):
        if here not in (committed, contents[path]):
            return f"Your own edits to {path} are in the way. Commit or undo them, then try again."
    for path, content in contents.items():
        file = project.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True) if content is None else file.write_bytes(content)
    return (
        f"The change to {' and '.join(paths)} is in your checkout. Merge it by a pull request, then run "
        "this again. A token needs the `workflow` scope: gh auth refresh -s workflow"
    )


def _checksum(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()[:12]


def _template(path: str) -> "Template":
    from jinja2 import Environment, StrictUndefined

    # Other delimiters, since a workflow is full of `${{ }}`.
    options: dict[str, Any] = {
        "trim_blocks": True,
        "keep_trailing_newline": True,
        "undefined": StrictUndefined,
    }
    return Environment("<%", "%>", "<<", ">>", **options).from_string(
        (TEMPLATES / Path(path).name).read_text()
    )
