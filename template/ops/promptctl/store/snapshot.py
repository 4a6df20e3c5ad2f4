"""Turns a folder into a git tree without `git add`, which would run a nested repository's own programs."""

import os
import stat
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from promptctl.core.record import RECORDS_FOLDER
from promptctl.store.git import Git
from promptctl.store.history import SUBMODULE

FOLDER = "040000 tree"


def snapshot(git: Git, head: str, leftovers: Mapping[str, str] | None = None) -> str:
    """The tree of `git.folder`, with uncommitted edits and new files, but none that git ignores.

    `leftovers` are changes, as `changes` gives them, that were there before the run and are not its work.
    """
    # Records stay as `head` has them: a run's clone leaves them out, and there may be 100,000.
    records = git.resolve(f"{head}:{RECORDS_FOLDER}/")
    without = _grafted(git, head, RECORDS_FOLDER, None) if records else head
    tree = _tree_of_files(git, without, leftovers)
    return _grafted(git, tree, RECORDS_FOLDER, records) if records else tree


def _grafted(git: Git, tree: str | None, path: str, subtree: str | None) -> str:
    """`tree`, with the folder at `path` replaced or taken out. A file that is in the way stays."""
    listed = git.names("ls-tree", "-z", tree) if tree else []
    entries = {name: about for about, name in (entry.split("\t", 1) for entry in listed)}
    name, _, rest = path.partition("/")
    kind, _, inner = entries.get(name, f"{FOLDER} ").rpartition(" ")
    if kind == FOLDER:
        entries.pop(name, None)
        if new := _grafted(git, inner, rest, subtree) if rest else subtree:
            entries[name] = f"{FOLDER} {new}"
    return git.run("mktree", "-z", stdin=_joined(f"{about}\t{name}" for name, about in entries.items()))


def _tree_of_files(git: Git, head: str, leftovers: Mapping[str, str] | None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        git = git.with_env(GIT_INDEX_FILE=f"{folder}/index")
        git.run("read-tree", head)
        staged = (line.split("\t", 1) for line in git.names("ls-files", "-z", "--stage"))
        paths = [path for about, path in staged if not about.startswith(SUBMODULE)] + _untracked(git)
        present = set(_files_among(git.folder, paths))
        git.run("update-index", "-z", "--force-remove", "--stdin", stdin=_joined(set(paths) - present))
        git.run("update-index", "-z", "--add", "--replace", "--stdin", stdin=_joined(sorted(present)))
        tree = git.run("write-tree")
        if leftovers and (same := changes(git, head, tree).items() & leftovers.items()):
            before = changes(git, tree, head)
            git.run(
                "update-index",
                "-z",
                "--index-info",
                stdin=_joined(f"{before[path]}\t{path}" for path, _ in same),
            )
            tree = git.run("write-tree")
        return tree


def changes(git: Git, before: str, after: str) -> dict[str, str]:
    """Each path that differs, with its new mode and hash. Both are zeros for a deletion."""
    fields = git.names("diff-tree", "-r", "-z", "--no-renames", before, after)
    return {
        path: " ".join(about.split()[1:4:2]) for about, path in zip(fields[::2], fields[1::2], strict=True)
    }


def _untracked(git: Git) -> list[str]:
    markers: list[str] = []
    while True:
        found = git.names("ls-files", "-z", "--others", "--exclude-standard", f"--exclude=/{RECORDS_FOLDER}/")
        nested = [f"{path}.promptctl-marker" for path in found if path.endswith("/")]
        if set(nested) <= set(markers):
            return found + markers
        # Project generators run `git init`. Git looks inside such a folder once the index has a file there.
        entries = (f"100644 {git.run('hash-object', '-w', '--stdin')}\t{path}" for path in nested)
        git.run("update-index", "-z", "--index-info", stdin=_joined(entries))
        markers += nested


def _files_among(root: Path, paths: list[str]) -> Iterable[str]:
    real_root = os.path.realpath(root)
    folders = {os.path.dirname(f"{real_root}/{path}") for path in paths}
    unlinked = {folder for folder in folders if os.path.realpath(folder) == folder}
    for path in paths:
        file = f"{real_root}/{path}"
        if os.path.dirname(file) in unlinked and os.path.lexists(file):
            mode = os.lstat(file).st_mode
            if stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                yield path


def _joined(lines: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(line) + b"\0" for line in lines)
