"""The one place that runs git."""

import os
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path

from promptctl.core.errors import Problem

TIMEOUT_SECONDS = 600
NAME, EMAIL = "promptctl", "promptctl@localhost"
IDENTITY = {
    "GIT_AUTHOR_NAME": NAME,
    "GIT_AUTHOR_EMAIL": EMAIL,
    "GIT_COMMITTER_NAME": NAME,
    "GIT_COMMITTER_EMAIL": EMAIL,
}
# Set when we are called from a git hook, where they would point every command at the wrong repository.
INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
OPTIONS = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.quotePath=false", "commit.gpgSign=false")
QUIET_FETCH = (
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--refmap=",
)


class GitError(Problem):
    def __init__(self, command: str, stderr: bytes) -> None:
        lines = [line.strip() for line in stderr.decode(errors="replace").splitlines()]
        self.cause = " ".join(line for line in lines if line and not line.startswith("hint:"))[:600]
        super().__init__(f"git {command} failed: {self.cause}")


class Git:
    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self._env = dict(env or {})

    def with_env(self, **env: str) -> "Git":
        return Git(self.folder, self._env | env)

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        env = {key: value for key, value in os.environ.items() if key not in INHERITED}
        env |= {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", **IDENTITY, **self._env}
        options = [word for option in OPTIONS for word in ("-c", option)]
        try:
            return subprocess.run(
                ["git", *options, *args],
                cwd=self.folder,
                env=env,
                input=stdin,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
                # Killed along with us, git would leave its lock files behind. At a terminal, ssh needs it.
                start_new_session=not os.isatty(0),
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(args, 124, b"", b"no answer in %d seconds" % TIMEOUT_SECONDS)

    def raw(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            raise GitError(args[0], done.stderr or done.stdout)
        return done.stdout

    def run(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.raw(*args, stdin=stdin)).removesuffix("\n")

    def succeeds(self, *args: str) -> bool:
        return self.attempt(*args).returncode == 0

    def names(self, *args: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return [name for name in self.run(*args).split("\0") if name]

    def resolve(self, revision: str) -> str | None:
        return self.attempt("rev-parse", "--verify", "--quiet", revision).stdout.decode().strip() or None

    def refs(self, *patterns: str) -> dict[str, str]:
        lines = self.run("for-each-ref", "--format=%(refname) %(objectname)", *patterns).splitlines()
        return dict(line.split(" ") for line in lines)

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.succeeds("merge-base", "--is-ancestor", commit, of)

    def related(self, one: str, other: str) -> bool:
        """False only where both are here and share no history."""
        return self.attempt("merge-base", one, other).returncode != 1

    def checkout_of(self, branch: str) -> str:
        """The folder in which the branch is checked out, or nothing."""
        return self.run("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")

    @cached_property
    def common_dir(self) -> Path:
        plain = self.folder / ".git"
        if plain.is_dir():
            return plain.resolve()
        return Path(self.run("rev-parse", "--path-format=absolute", "--git-common-dir"))

    def blobs(self, names: Sequence[str], kind: bytes = b"blob") -> list[bytes | None]:
        """Contents by hash or `commit:path`, in one process. None for what is not there."""
        if not names:
            return []
        output = self.raw("cat-file", "--batch", stdin=os.fsencode("\n".join(names) + "\n"))
        contents: list[bytes | None] = []
        position = 0
        for _ in names:
            start = output.index(b"\n", position) + 1
            header = output[position : start - 1].rsplit(b" ", 2)
            size = int(header[-1]) if header[-1].isdigit() else None
            contents.append(output[start : start + size] if size is not None and header[-2] == kind else None)
            position = start if size is None else start + size + 1
        return contents

    def files(self, commit: str, *paths: str) -> dict[str, str]:
        """The hash of each file at or under these paths."""
        entries = (entry.split("\t", 1) for entry in self.names("ls-tree", "-r", "-z", commit, "--", *paths))
        return {path: about.split()[2] for about, path in entries if " blob " in about}

    def commit_files(
        self,
        parent: str | None,
        files: Mapping[str, bytes | None],
        message: str,
        when: datetime | None = None,
    ) -> str:
        """A commit that writes these files, or deletes those given as None. No ref or index is touched."""
        moment = int(when.timestamp() if when else time.time())
        stream = [
            f"commit refs/promptctl/unwritten\nmark :1\ncommitter {NAME} <{EMAIL}> {moment} +0000\n".encode()
        ]
        stream += _data(message.encode())
        if parent:
            stream.append(f"from {parent}\n".encode())
        for path, content in files.items():
            quoted = b'"' + b"".join(b"\\%03o" % byte for byte in os.fsencode(path)) + b'"\n'
            stream += [b"D ", quoted] if content is None else [b"M 100644 inline ", quoted, *_data(content)]
        stream.append(b"\nget-mark :1\nreset refs/promptctl/unwritten\n\ndone\n")
        return self.run("fast-import", "--quiet", "--done", stdin=b"".join(stream))

    def tidy(self) -> None:
        """Packs loose objects once there are many. `git commit` would, but plumbing never does."""
        self.attempt("-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")

    def merged_tree(self, ours: str, theirs: str) -> str | None:
        """The tree that a merge would give, or None on a conflict or with no shared history."""
        done = self.attempt("merge-tree", "--write-tree", "--no-messages", ours, theirs)
        if done.returncode and not done.stdout and self.related(ours, theirs):
            raise GitError("merge-tree (git 2.39 or later)", done.stderr)
        return None if done.returncode else done.stdout.decode().strip()


def _data(content: bytes) -> Iterable[bytes]:
    return b"data %d\n" % len(content), content, b"\n"
