"""Which GitHub, which repository, and with whose token."""

import os
import re
import shutil
import subprocess
from functools import cache
from urllib.parse import urlsplit

from promptctl.adapters.http import LOOPBACK
from promptctl.core.errors import Problem, Unreachable
from promptctl.core.settings import WIRING_FILE, ForgeSettings
from promptctl.store.project import Project

PUBLIC_API = "https://api.github.com"
REPOSITORY = r"[A-Za-z0-9][\w-]*/(?!\.\.?$)[\w.-]+"
REMOTE = re.compile(
    r"(?:(?P<scheme>\w+)://)?(?:[^/]+@)?(?P<host>[^:/]+)(?(scheme)(?P<port>:\d+)?[:/]|:)/?"
    r"(?P<path>(?P<repo>[^/].*?)(?:\.git)?)/?"
)
# An ssh alias such as `github-work` is how people keep two accounts apart.
ALIAS = re.compile(r"github(\.com)?[-_]")


def api_url(settings: ForgeSettings) -> str:
    """Takes the site's address as well as its API's."""
    url = (settings.url or PUBLIC_API).strip().rstrip("/")
    parts = urlsplit(url)
    host = parts.hostname or ""
    if host == "github.com" or (host.endswith(".ghe.com") and not host.startswith("api.")):
        return f"{parts.scheme}://api.{host}"
    return url if parts.path or host.startswith("api.") or host in LOOPBACK else f"{url}/api/v3"


def site_host(settings: ForgeSettings) -> str:
    parts = urlsplit(api_url(settings))
    return parts.netloc if parts.path else parts.netloc.removeprefix("api.")


def remote_url(project: Project) -> str | None:
    remote = project.origin.remote
    return project.git.run("config", "--get", f"remote.{remote}.url") if remote else None


def repository_of_remote(project: Project, settings: ForgeSettings) -> str | None:
    found = REMOTE.fullmatch(remote_url(project) or "")
    on_github = found and (found["host"] == site_host(settings) or ALIAS.match(found["host"]))
    return found["repo"] if found and on_github else None


def https_address(url: str, settings: ForgeSettings) -> str | None:
    """Of a remote, without any login that is written into it."""
    found = REMOTE.fullmatch(url)
    if not found or found["scheme"] not in (None, "ssh", "https"):
        return None
    if found["scheme"] == "https":
        host = found["host"] + (found["port"] or "")
    else:
        host = site_host(settings) if ALIAS.match(found["host"]) else found["host"]
    return f"https://{host}/{found['path']}"


def repository_name(project: Project, settings: ForgeSettings) -> str:
    written = (settings.repo or repository_of_remote(project, settings) or "").strip()
    pasted = REMOTE.fullmatch(written) if ":" in written else None
    name = pasted["repo"] if pasted else written
    if not re.fullmatch(REPOSITORY, name, re.ASCII):
        raise Problem(f"{WIRING_FILE}: `forge.repo` must be the repository on GitHub, as owner/name.")
    return name


def find_token(settings: ForgeSettings) -> str:
    return os.environ.get("GH_TOKEN", "").strip() or _login_of_gh(shutil.which("gh"), site_host(settings))


@cache
def _login_of_gh(program: str | None, host: str) -> str:
    if program is None:
        raise Unreachable(f"There is no token for {host}. Set GH_TOKEN, or install gh and run: gh auth login")
    try:
        done = subprocess.run(
            [program, "auth", "token", "--hostname", host],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=30,
        )
    except subprocess.TimeoutExpired:
        raise Unreachable("`gh auth token` did not answer. Unlock your keyring, or set GH_TOKEN.") from None
    if done.returncode or not done.stdout.strip():
        raise Unreachable(
            f"There is no token for {host}. Set GH_TOKEN, or run: gh auth login --hostname {host}"
        )
    return done.stdout.strip()
