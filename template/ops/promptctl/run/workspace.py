"""The throwaway clone that a run works in. It has no remote, no credential and no link to the owner's."""

import os
import re
from pathlib import Path

from promptctl.adapters.engines.placeholders import exclude_placeholders
from promptctl.core.record import RECORDS_FOLDER
from promptctl.run.assignment import Assignment, Start
from promptctl.store.git import Git
from promptctl.store.snapshot import changes, snapshot

INHERITED_PACK = "inherited"


def clone(source: Git, path: Path, default_branch: str, commits: list[str]) -> Git:
    """Checks out the first commit as the default branch. Only these commits' history is copied."""
    path.mkdir(parents=True)
    git = Git(path)
    git.run("init", "--quiet", "--template=", f"--initial-branch={default_branch}")
    # Packed anew, not hard-linked: a run that wrote to a shared file would corrupt the owner's repository.
    borrowing = git.with_env(GIT_ALTERNATE_OBJECT_DIRECTORIES=str(source.common_dir / "objects"))
    pack = f".git/objects/pack/{INHERITED_PACK}"
    borrowing.run(
        "pack-objects",
        "-q",
        "--revs",
        "--delta-base-offset",
        "--window=0",
        pack,
        stdin="\n".join([*commits, ""]).encode(),
    )
    exclude_placeholders(path / ".git", path)
    (path / ".git/info/sparse-checkout").write_text(f"/*\n!/{RECORDS_FOLDER}/\n")
    with (path / ".git/config").open("a") as config:
        config.write("[core]\n\tsparseCheckout = true\n[gc]\n\tauto = 0\n")
    refs = (f"refs/heads/{default_branch}", f"refs/remotes/origin/{default_branch}")
    git.run("update-ref", "--stdin", stdin="".join(f"update {ref} {commits[0]}\n" for ref in refs).encode())
    git.run("reset", "--quiet", "--hard")
    return git


def uncommitted(git: Git) -> dict[str, str]:
    return changes(git, "HEAD", snapshot(git, "HEAD"))


def hide(git: Git, paths: list[str]) -> None:
    """Keeps what `setup` made out of the run's `git add -A`."""
    with (git.folder / ".git/info/exclude").open("ab") as exclude:
        for path in paths:
            exclude.write(os.fsencode("/" + re.sub(r"([\\*?\[ ])", r"\\\1", path).replace("\n", "?") + "\n"))


def start_branch(git: Git, assignment: Assignment, branch: str, leftovers: dict[str, str]) -> Start:
    """Puts the checkout where the run starts. For a revision, that is with the default branch merged in."""
    start = assignment.pull.head if assignment.pull else assignment.base
    # Given no commit to go to, git leaves the index alone, which has an entry for every record.
    elsewhere = [start] if git.resolve("HEAD") != start else []
    git.run("switch", "--quiet", "--no-track", "--no-overwrite-ignore", "--create", branch, *elsewhere)
    conflicts = []
    # Here and not in the run, whose sandbox stops a merge halfway if it would change `.claude/`.
    if assignment.pull:
        message = f"Merge {assignment.settings.wiring.default_branch}"
        git.attempt("merge", "--quiet", "--ff", "--no-autostash", "-m", message, assignment.base)
        conflicts = git.names("diff", "-z", "--name-only", "--diff-filter=U")
    head, tree = git.run("rev-parse", "HEAD", "HEAD^{tree}").split()
    if conflicts:
        tree = snapshot(git, head, leftovers)
    return Start(head=head, tree=tree, leftovers=leftovers, conflicts=conflicts)
