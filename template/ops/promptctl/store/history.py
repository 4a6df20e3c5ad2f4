"""Reads many commits' changes at once, whatever attributes and settings the commits carry."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from promptctl.core.errors import Problem
from promptctl.store.git import Git

LINK, SUBMODULE, ABSENT = "120000", "160000", "000000"


class Entry(NamedTuple):
    mode: str
    hash: str


class Change(NamedTuple):
    old: Entry
    new: Entry


Diff = dict[str, Change]


def parents_of(git: Git, heads: Iterable[str], excluded: Iterable[str] = ()) -> dict[str, list[str]]:
    """The commits that `heads` reach and `excluded` do not, parents before their children."""
    revisions = lines([*heads, *(f"^{commit}" for commit in excluded)])
    listed = git.run("rev-list", "--parents", "--topo-order", "--reverse", "--stdin", stdin=revisions)
    return {commit: parents for commit, *parents in map(str.split, listed.splitlines())}


def diffs(git: Git, pairs: Sequence[tuple[str, str | None]]) -> list[Diff]:
    """What each commit changes against the commit paired with it. None is for a commit with no parent."""
    if not pairs:
        return []
    options = ("--stdin", "--always", "--root", "-r", "-z", "--no-renames", "--ignore-submodules=none")
    fields = iter(git.run("diff-tree", *options, stdin=pair_lines(pairs)).split("\0")[:-1])
    found: list[Diff] = []
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old, new, _ = field[1:].split()
            found[-1][next(fields)] = Change(Entry(old_mode, old), Entry(new_mode, new))
        else:
            found.append({})
    return found


def merge_bases(git: Git, pairs: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each pair of commits. git prints a pair's two commits, then each base after a `^`."""
    if not pairs:
        return []
    found: list[list[str]] = []
    for line in git.run("rev-parse", *(f"{one}...{other}" for one, other in pairs)).split():
        if line.startswith("^"):
            found[-1].append(line[1:])
        else:
            found.append([])
    return found[1::2]


def sizes(git: Git, hashes: Iterable[str]) -> dict[str, int]:
    listed = git.run("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=lines(set(hashes)))
    return {name: int(size) for name, size in map(str.split, listed.splitlines()) if size.isdigit()}


def commit_objects(git: Git, commits: Sequence[str]) -> list[bytes]:
    """Each commit as stored: its author and other headers are published along with its message."""
    found = [content for content in git.blobs(commits, b"commit") if content is not None]
    if len(found) < len(commits):  # one that was not read must not pass for one without a secret
        raise Problem("A commit cannot be read, so it cannot be inspected. Check with `git fsck`.")
    return found


def links(git: Git, commit: str) -> dict[str, str]:
    """Each symbolic link in a commit, with its target."""
    entries = (entry.split("\t", 1) for entry in git.names("ls-tree", "-r", "-z", "--full-tree", commit))
    hashes = {path: about.split()[2] for about, path in entries if about.startswith(LINK)}
    targets = git.blobs(list(hashes.values()))
    return {path: os.fsdecode(target or b"") for path, target in zip(hashes, targets, strict=True)}


def lines(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{item}\n" for item in items))


def pair_lines(pairs: Iterable[tuple[str, str | None]]) -> bytes:
    return lines(f"{commit} {base}" if base else commit for commit, base in pairs)
