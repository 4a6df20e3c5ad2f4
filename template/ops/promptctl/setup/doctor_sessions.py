"""The real Claude Code CLI against the scripted model, with its hooks wired as each kind of run has them.

For a scratch copy, inside `scratch.sealed`.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from promptctl.adapters.engines import claude_cli
from promptctl.adapters.engines.claude import ClaudeEngine
from promptctl.adapters.engines.environment import machine_environment
from promptctl.adapters.engines.process import one_line, run_process
from promptctl.adapters.engines.protocol import EngineResult
from promptctl.adapters.engines.scripted_model import ScriptedModel, Step, ToolResult
from promptctl.core.settings import EngineSettings
from promptctl.run import workspace
from promptctl.run.folder import RunFolder
from promptctl.run.fresh_checkout import job_in
from promptctl.setup.validate_hook import CLAUDE_SETTINGS, GUARD
from promptctl.store.project import Project

SCRIPTED_ENGINE = EngineSettings(kind="claude", billing="api")
SECONDS = 90
# Each starts a program of the owner's, reaches the network, or could send the CLI to a real model.
REACHING_OUT: dict[type, tuple[str, ...]] = {
    str: ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"),
    dict: ("env", "statusLine", "fileSuggestion", "enabledPlugins", "extraKnownMarketplaces"),
}


class Session(NamedTuple):
    folder: Path  # where it worked
    answers: list[ToolResult]  # one for each tool call
    error: str | None
    result: EngineResult | None = None  # under a supervisor


@dataclass
class _Unwatched:
    stop: Callable[[], bool]

    def step(self, text: str) -> None:
        pass

    def log(self, line: str) -> None:
        pass

    def should_stop(self) -> bool:
        return self.stop()


@contextmanager
def scripted(*steps: Step) -> Iterator[ScriptedModel]:
    with ScriptedModel(*steps) as model:
        os.environ.update(model.environment)
        yield model


def supervised_session(
    scratch: Project, *steps: Step, stop: Callable[[ScriptedModel], bool] = lambda model: False
) -> Session:
    view = scratch.view()
    folder = RunFolder.of(scratch, "session")
    folder.create()
    job = replace(job_in(folder, "product"), branch="claude/product-1", prompt="Go.")
    git = workspace.clone(scratch.git, job.workspace, scratch.default_branch, [view.base])
    git.run("switch", "--quiet", "--create", job.branch)
    with scripted(*steps) as model:
        observer = _Unwatched(lambda: stop(model))
        result = ClaudeEngine(scratch.root, view.settings).work(job, observer)
    return Session(job.workspace, model.results, result.error, result)


def self_driven_session(scratch: Project, *steps: Step) -> Session:
    """With permissions skipped, so only the hook in the project's own settings can refuse a call."""
    # The CLI will not skip permissions for root.
    anything = ["--dangerously-skip-permissions"] if os.getuid() else ["--allowedTools=Bash,Write"]
    argv = [str(claude_cli.find_cli()), "--print", "--setting-sources=project", "--strict-mcp-config"]
    ours = {name: value for name, value in os.environ.items() if name.startswith("PROMPTCTL_")}
    scratch.git.run("switch", "--quiet", "--create", "claude/product-1")
    with (
        scripted(*steps) as model,
        claude_cli.cli_environment(machine_environment() | ours | model.environment, SECONDS) as env,
    ):
        done = run_process([*argv, *anything], cwd=scratch.root, env=env, seconds=SECONDS, stdin="Go.")
    error = f"Claude Code {done.cause(SECONDS)}: {one_line(done.tail, 300)}" if done.status else None
    return Session(scratch.root, model.results, error)


def harmless_settings(root: Path) -> dict[str, bytes]:
    """The project's Claude Code settings, flaws included, with everything but the guard made inert."""
    if not (file := root / CLAUDE_SETTINGS).is_file():
        return {}
    try:
        settings = json.loads(file.read_bytes(), object_hook=_inert_hook)
    except ValueError:
        settings = None
    if not isinstance(settings, dict):
        return {CLAUDE_SETTINGS: b"{ Claude Code cannot read this, as it cannot read the original."}
    kept = {key: value for key, value in settings.items() if key not in REACHING_OUT.get(type(value), ())}
    return {CLAUDE_SETTINGS: json.dumps(kept).encode()}


def _inert_hook(entry: dict[str, Any]) -> dict[str, Any]:
    command = entry.get("command")
    if entry.get("type") in ("prompt", "agent", "http", "mcp_tool"):
        return {"type": "command", "command": "true"}
    return entry | {"command": "true"} if isinstance(command, str) and not GUARD.search(command) else entry
