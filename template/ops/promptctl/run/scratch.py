"""Throwaway copies of the repository as it lies on disk, with no remote and an empty journal."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from promptctl.adapters.engines import environment
from promptctl.core.settings import GOALS_FILE, ROUTING_FILE, WIRING_FILE, Settings, Wiring
from promptctl.run.folder import remove_tree
from promptctl.store.git import Git
from promptctl.store.project import Project
from promptctl.store.runtime import runtime_variables
from promptctl.store.settings import load_wiring
from promptctl.store.snapshot import snapshot
from promptctl.store.trees import FolderTree

GH_CALLS = "gh-calls"  # in a sealed folder: a line for each call of `gh`


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="promptctl-")).resolve()
    try:
        yield folder
    finally:
        remove_tree(folder)


@contextmanager
def scratch_copy(project: Project) -> Iterator[Project]:
    """It keeps the owner's limits and engine, and is cut off from their forge, tickets, chat and commands."""
    wiring = load_wiring(FolderTree(project.root))
    with scratch_folder() as folder:
        scratch = Project(folder / "repository", project.now, project.rng)
        scratch.state_folder = folder / "state"
        scratch.state_folder.mkdir()
        scratch.root.mkdir()
        git = scratch.git
        git.run("init", "--quiet", "--template=", f"--initial-branch={wiring.default_branch}")
        owners_files = Git(
            project.root, {"GIT_DIR": str(scratch.root / ".git"), "GIT_WORK_TREE": str(project.root)}
        )
        tree = snapshot(owners_files, git.run("mktree"))
        git.run("reset", "--quiet", "--hard", git.run("commit-tree", tree, stdin=b"Copy the working tree\n"))
        alone = Wiring(
            default_branch=wiring.default_branch,
            engine=wiring.engine,
            schedule=wiring.schedule,
            shortlist=wiring.shortlist,
            notify="true",
        )
        commit_to(scratch, {WIRING_FILE: msgspec.yaml.encode(alone)})
        yield scratch


def commit_to(scratch: Project, files: dict[str, bytes | None]) -> None:
    scratch.git.run(
        "reset", "--quiet", "--hard", scratch.git.commit_files(scratch.git.resolve("HEAD"), files, "Set up\n")
    )


def rewire(scratch: Project, **changes: object) -> None:
    wiring = msgspec.structs.replace(load_wiring(FolderTree(scratch.root)), **changes)
    commit_to(scratch, {WIRING_FILE: msgspec.yaml.encode(wiring)})


def system_copy(root: Path, copy: Path, settings: Settings, files: dict[str, bytes]) -> Project:
    """The owner's launcher and prompt alone, so a project's size costs nothing. The runtime stays put."""
    copy.mkdir()
    for name in ("promptctl", "prompt.md"):
        shutil.copy(root / name, copy)
    files = files | {
        GOALS_FILE: b"---\n" + msgspec.yaml.encode(settings.limits) + b"---\n",
        WIRING_FILE: msgspec.yaml.encode(settings.wiring),
        ROUTING_FILE: msgspec.json.encode(settings.routing),
    }
    for name, content in files.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(content)
    scratch = Project(copy)
    scratch.git.run("init", "--quiet", "--template=", f"--initial-branch={settings.wiring.default_branch}")
    scratch.git.run("add", "--all")
    scratch.git.run("commit", "--quiet", "--message=Set up")
    return scratch


@contextmanager
def sealed(folder: Path) -> Iterator[None]:
    """Meanwhile this process has a home in `folder`, and none of the owner's tokens, logins or state."""
    for name in ("home", "bin", "tmp"):
        (folder / name).mkdir()
    # The real one may find the owner's login in a keyring.
    (folder / "bin/gh").write_text(f'#!/bin/sh\necho "$*" >>{shlex.quote(str(folder / GH_CALLS))}\n')
    (folder / "bin/gh").chmod(0o755)
    before = dict(os.environ)
    inside = {name: before[name] for name in ("LANG", "LC_ALL", "LD_LIBRARY_PATH") if name in before} | {
        "PATH": f"{folder / 'bin'}{os.pathsep}{environment.machine_environment()['PATH']}",
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "tmp"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "no_proxy": "*",  # or macOS is asked for its proxies, which a forked process cannot do
        **runtime_variables(),
    }
    os.environ.clear()
    os.environ.update(inside)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
