"""The `sandbox` profile, as settings for Claude Code's OS sandbox."""

import contextlib
import os
import pwd
from collections.abc import Iterable, Mapping
from pathlib import Path

from promptctl.adapters.engines.claude_cli import Json
from promptctl.adapters.engines.environment import MODEL_KEYS
from promptctl.adapters.engines.protocol import Job
from promptctl.adapters.engines.toolchains import toolchain_paths
from promptctl.core.settings import Limits
from promptctl.store.git import Git, GitError
from promptctl.store.project import state_home
from promptctl.store.runtime import RUNTIME, runtime_cache

PRIVATE_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "CLAUDE_CONFIG_DIR")


def sandbox_settings(root: Path, job: Job, limits: Limits, env: Mapping[str, str], cli: str) -> Json:
    hidden = _hidden(root, job)
    needed = [RUNTIME, runtime_cache(), Path(cli), *toolchain_paths(env, hidden)]
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "autoAllowBashIfSandboxed": False,
        "filesystem": {
            "denyRead": _outermost(hidden),
            "allowRead": _outermost([*_shown(needed, hidden), job.workspace, job.mailbox, job.scratch]),
            "allowWrite": [str(job.mailbox), str(job.scratch)],
            "denyWrite": [str(job.workspace)] if job.read_only else [],
        },
        "network": {
            "allowedDomains": limits.allowed_domains,
            "strictAllowlist": True,
            # On macOS a command shares the machine's loopback, and so the owner's own servers.
            "allowLocalBinding": "localhost" in limits.allowed_domains,
        },
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in MODEL_KEYS]},
    }


def _hidden(root: Path, job: Job) -> list[Path]:
    folders = [Path.home(), root, state_home(), job.private, Path(f"/tmp/claude-{os.getuid()}")]
    folders += [Path(f"/run/user/{os.getuid()}"), Path("/run/secrets"), Path("/mnt/c/Users")]
    folders += [Path(os.environ[name]) for name in PRIVATE_VARIABLES if os.environ.get(name)]
    with contextlib.suppress(KeyError):
        folders.append(Path(pwd.getpwuid(os.getuid()).pw_dir))
    with contextlib.suppress(GitError):
        common = Git(root).common_dir  # of the main checkout, if `root` is a linked worktree
        folders.append(common.parent if common.name == ".git" else common)
    return [path.resolve() for path in folders if os.path.exists(path) and path.resolve() != Path("/")]


def _shown(paths: Iterable[Path], hidden: list[Path]) -> list[Path]:
    """Those that lie inside a hidden folder and do not hold one."""
    return [
        path
        for path in {path.resolve() for path in paths if os.path.exists(path)}
        if any(path.is_relative_to(folder) for folder in hidden)
        and not any(folder.is_relative_to(path) for folder in hidden)
    ]


def _outermost(paths: Iterable[Path]) -> list[str]:
    unique = set(paths)
    return sorted(str(path) for path in unique if unique.isdisjoint(path.parents))
