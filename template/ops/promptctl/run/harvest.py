"""Takes a run's work out of its clone, committed or not, without running anything that the run planted."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from promptctl.adapters.engines.placeholders import exclude_placeholders
from promptctl.core.errors import BadFile
from promptctl.run.assignment import Assignment, Start
from promptctl.run.folder import RunFolder, remove_tree, unlock_tree
from promptctl.run.workspace import INHERITED_PACK
from promptctl.store.git import QUIET_FETCH, Git, GitError
from promptctl.store.settings import load_routing
from promptctl.store.snapshot import changes, snapshot
from promptctl.store.trees import CommitTree

CONFLICT_MARKER = re.compile(rb"^(?:<{7}|>{7}) ", re.MULTILINE)
LEFT_DETACHED = re.compile(r"^checkout: moving from ([0-9a-f]{40,64}) to ", re.MULTILINE)


class Harvest(NamedTuple):
    head: str
    changed: bool
    flaws: list[str]
    borrowed: list[str]
    notes: list[str]


def work_ref(run: str) -> str:
    return f"refs/promptctl/work/{run}"


def held_ref(run: str) -> str:
    return f"refs/promptctl/held/{run}"


def from_checkout(git: Git, assignment: Assignment, start: Start, title: str, *, merging: bool) -> Harvest:
    """Commits what is uncommitted, without moving any branch. `git` must be safe to run."""
    head = git.resolve("HEAD^{commit}") or start.head
    tree = snapshot(git, head, start.leftovers)
    if merging or tree != git.resolve(f"{head}^{{tree}}"):
        parents = ["-p", head] + (["-p", assignment.base] if merging else [])
        head = git.run("commit-tree", tree, *parents, stdin=f"{title}\n".encode())
    return from_commit(git, assignment, start, head)


def from_commit(git: Git, assignment: Assignment, start: Start, head: str) -> Harvest:
    difference = changes(git, start.tree, head)
    # A run that only went back to look at an older commit has changed nothing.
    changed = bool(difference) and not any(git.is_ancestor(head, known) for known in assignment.trusted)
    contents = git.blobs([f"{head}:{path}" for path in start.conflicts])
    flaws = [
        f"{path} still has conflict markers."
        for path, content in zip(start.conflicts, contents, strict=True)
        if CONFLICT_MARKER.search(content or b"")
    ]
    try:
        load_routing(CommitTree(git, head))
    except BadFile as bad:
        flaws.append(f"Merged, it would stop every run: {bad}")
    borrowed = [
        path for path in start.owners if path in difference and difference[path] == start.leftovers.get(path)
    ]
    return Harvest(head, changed, flaws, borrowed, [])


def from_workspace(
    repository: Git, folder: RunFolder, assignment: Assignment, start: Start, title: str
) -> Harvest:
    """The engine must be gone. Afterwards `repository` has the commits, under `work_ref`."""
    git = _trusted_copy(repository, folder, _regular_files(folder.workspace / ".git"))
    try:
        return _take(repository, git, folder, assignment, start, title)
    except GitError:
        unlock_tree(folder.workspace)
        # Git does not sync loose objects, so a power cut can leave some empty.
        if git.succeeds("fsck", "--no-full", "--no-dangling"):
            return _take(repository, git, folder, assignment, start, title)
    harvest = _take(repository, _trusted_copy(repository, folder, []), folder, assignment, start, title)
    return harvest._replace(notes=["The run's commits were damaged, so its files were taken as they lay."])


def _take(
    repository: Git, git: Git, folder: RunFolder, assignment: Assignment, start: Start, title: str
) -> Harvest:
    merging = bool(start.conflicts) and os.path.lexists(folder.workspace / ".git/MERGE_HEAD")
    harvest = from_checkout(git, assignment, start, title, merging=merging)
    strays = [
        (ref, commit)
        for ref, commit in sorted(
            git.refs("refs/heads/").items(), key=lambda item: assignment.lease.branch not in item[0]
        )
        if commit not in (harvest.head, start.head, *assignment.trusted)
        and not git.is_ancestor(commit, harvest.head)
    ]
    if strays and not harvest.changed:  # it committed, then switched away
        harvest = from_commit(git, assignment, start, strays.pop(0)[1])
    strays += [("a detached HEAD", commit) for commit in _left_detached(git, harvest.head, assignment)]
    refs = {work_ref(folder.run): harvest.head}
    for number, (ref, commit) in enumerate(strays, 1):
        refs[kept := f"{held_ref(folder.run)}-{number}"] = commit
        harvest.notes.append(f"The run also committed to {ref}. That is not delivered; it is kept as {kept}.")
    for number, commit in enumerate(_reflog(git, "refs/stash", "%H").split(), 1):
        refs[kept := f"{held_ref(folder.run)}-stash-{number}"] = commit
        harvest.notes.append(
            f"The run left edits in a stash, so they are not delivered: git stash apply {kept}"
        )
    git.run(
        "update-ref",
        "--stdin",
        stdin="".join(f"update {ref} {commit}\n" for ref, commit in refs.items()).encode(),
    )
    checking = repository.with_env(
        GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="fetch.fsckObjects", GIT_CONFIG_VALUE_0="true"
    )
    source = str(folder.private / "harvest.git")
    checking.run(*QUIET_FETCH, "--no-auto-gc", source, *(f"+{ref}:{ref}" for ref in refs))
    return harvest


def _left_detached(git: Git, head: str, assignment: Assignment) -> list[str]:
    """Commits that no branch holds, as the run switched away from them."""
    if not (left := set(LEFT_DETACHED.findall(_reflog(git, "HEAD", "%gs")))):
        return []
    loose = git.run("rev-list", "--ignore-missing", *left, "--not", "--branches", head, *assignment.trusted)
    return [commit for commit in loose.split() if commit in left]


def _reflog(git: Git, ref: str, fields: str) -> str:
    return os.fsdecode(git.attempt("log", "--walk-reflogs", f"--format={fields}", ref, "--").stdout)


def _trusted_copy(repository: Git, folder: RunFolder, files: Iterable[Path]) -> Git:
    """The clone's objects and branches in a fresh repository, without its config, hooks or index."""
    theirs, ours = folder.workspace / ".git", folder.private / "harvest.git"
    remove_tree(ours)
    repository.run("init", "--quiet", "--bare", "--template=", str(ours))
    for file in files:
        target = ours / file.relative_to(theirs)
        target.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(PermissionError):
            shutil.copyfile(file, target)
    (ours / "objects/info/alternates").write_text(f"{repository.common_dir / 'objects'}\n")
    if folder.workspace.is_symlink():
        folder.workspace.unlink()
    folder.workspace.mkdir(exist_ok=True)
    exclude_placeholders(ours, folder.workspace)
    git = Git(folder.workspace, {"GIT_DIR": str(ours), "GIT_WORK_TREE": str(folder.workspace)})
    if not git.succeeds("for-each-ref"):  # the run broke its own repository; its files are still there
        (ours / "HEAD").write_text("ref: refs/heads/unborn\n")
        (ours / "packed-refs").unlink(missing_ok=True)
        (ours / "refs/stash").unlink(missing_ok=True)
        remove_tree(ours / "refs/heads")
    return git


def _regular_files(git_dir: Path) -> Iterator[Path]:
    named = ("HEAD", "logs/HEAD", "packed-refs", "refs/stash", "logs/refs/stash")
    candidates = [git_dir / name for name in named]
    for top in ("refs/heads", "objects"):
        candidates += [Path(parent, name) for parent, _, names in os.walk(git_dir / top) for name in names]
    for file in candidates:
        ours_already = file.name.startswith(INHERITED_PACK) or file.is_relative_to(git_dir / "objects/info")
        if not ours_already and file.is_file() and os.path.realpath(file) == str(file):
            yield file
