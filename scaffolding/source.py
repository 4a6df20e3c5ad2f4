"""Where the template and its history are: a bundle in an installed package, or this checkout."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from scaffolding.errors import Problem
from scaffolding.git import ask, attempt, git

PACKAGE = Path(__file__).resolve().parent
BUNDLE = PACKAGE / "template.bundle"
LASTING_BUNDLE = "~/.local/share/new-business/template.bundle"  # Copier expands the `~`
RUNTIME = "ops/promptctl"
README = "README.md"
MANUAL = "PROMPTCTL.md"  # our README, in an adopted repository
HOSTED = re.compile(r"(git\+)?(https?|ssh|git)://|[\w.-]+@[\w.-]+:|g[hl]:")


def locate() -> Path:
    if BUNDLE.is_file():
        return BUNDLE
    if (PACKAGE.parent / ".git").exists():
        return PACKAGE.parent
    raise Problem(
        f"{PACKAGE.parent} has no git history, which updates need. Get new-business with `git clone`."
    )


def how_to_upgrade() -> str:
    source = locate()
    if source.is_file():
        return "upgrade new-business (`uv tool upgrade new-business`, or as you installed it)"
    shallow = ask(source, "rev-parse", "--is-shallow-repository") == "true"
    return f"run `git pull{' --unshallow' * shallow}` in {source}"


def is_newest(version: str) -> bool:
    """`version` is from `git describe`: a hash, a tag, or TAG-N-gHASH."""
    listed = git(locate().parent, "ls-remote", locate(), "HEAD", "refs/tags/*").splitlines()
    # An annotated tag is listed twice, and the second line has its commit.
    commits = {ref.removesuffix("^{}"): commit for commit, ref in map(str.split, listed)}
    commit = commits.get(f"refs/tags/{version}") or re.sub(r".+-\d+-g(?=.)", "", version)
    return commits.get("HEAD", "").startswith(commit)


class History:
    """A private clone of the template. Only commits count: a draft could never be updated from."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.clone = scratch / "template.git"
        git(scratch, "clone", "--quiet", "--bare", "--shared", "--template=", locate(), self.clone)
        self.newest = self._git("describe", "--tags", "--always")

    def _git(self, *args: str | Path) -> str:
        return git(self.scratch, "--git-dir", self.clone, *args)

    def includes(self, commit: str) -> bool:
        question = ("merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD")
        return attempt(self.scratch, "--git-dir", self.clone, *question).returncode == 0

    def folder(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))

    def export(self, commit: str) -> Path:
        folder, source = self.folder(), locate()
        if source.is_dir() and ask(source, "config", "--get-regexp", r"\.promisor$"):
            git(source, "archive", "--output", os.devnull, commit)  # makes a partial clone fetch the files
        self._git("--work-tree", folder, "-c", "core.autocrlf=false", "checkout", commit, "--", ":/")
        return folder

    def changelog_since(self, commit: str) -> list[str]:
        known = self._changelog(commit)
        return [entry for entry in self._changelog("HEAD") if entry not in known]

    def _changelog(self, commit: str) -> list[str]:
        text = ask(self.scratch, "--git-dir", self.clone, "show", f"{commit}:CHANGELOG.md")
        return [" ".join(entry.split()) for entry in re.findall(r"(?m)^- (.*(?:\n +\S.*)*)", text)]

    def address(self) -> str:
        """Where plain `copier update` will find the template, after this process and package are gone."""
        source = locate()
        if source.is_dir():
            origin = ask(source, "remote", "get-url", "origin")
            published = HOSTED.match(origin) and ask(
                source, "branch", "-r", "--contains=HEAD", "-l", "origin/*"
            )
            return _git_address(origin if published else f"file://{source}")
        url = _installed_from()
        return _git_address(url) if url else LASTING_BUNDLE

    def make_reachable(self, address: str) -> None:
        """Puts the bundle at that address, unless a newer new-business has put its own there."""
        if address != LASTING_BUNDLE:
            return
        lasting = Path(address).expanduser()
        there = ask(self.scratch, "ls-remote", lasting, "HEAD").partition("\t")[0]
        if not there or self.includes(there):
            lasting.parent.mkdir(parents=True, exist_ok=True)
            draft = lasting.with_suffix(f".{os.getpid()}")
            draft.write_bytes(locate().read_bytes())
            draft.replace(lasting)


@contextmanager
def template_history() -> Iterator[History]:
    with TemporaryDirectory(prefix="new-business-") as scratch:
        yield History(Path(scratch).resolve())


def _installed_from() -> str | None:
    """The git URL that the installer recorded (PEP 610)."""
    for record in PACKAGE.parent.glob("new_business-*.dist-info/direct_url.json"):
        origin = json.loads(record.read_bytes())
        if origin.get("vcs_info", {}).get("vcs") == "git":
            return str(origin["url"])
    return None


def _git_address(url: str) -> str:
    # The address is committed, so a token in it must not be.
    return "git+" + re.sub(r"^(https?://)[^/]*@", r"\1", url)
