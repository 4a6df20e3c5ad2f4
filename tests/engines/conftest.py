import shutil
import sys
from dataclasses import replace

import pytest

from promptctl.adapters.engines.placeholders import exclude_placeholders
from promptctl.adapters.engines.protocol import Job
from promptctl.adapters.engines.select import engine_for
from promptctl.core.settings import EngineSettings, Limits, Routing, Settings, Wiring
from promptctl.store.locks import locked_if_free
from tests.support.claude import claude  # noqa: F401
from tests.support.repos import PROJECT, Repo, git

LIMITS = {"max_open_prs": 3, "usd_per_run": 3, "usd_per_day": 15, "usd_per_week": 60, "minutes_per_run": 2}
DAEMON = """
import fcntl, os, signal, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
lock = open("daemon.new", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
os.rename("daemon.new", "daemon.lock")
if not os.fork():
    os.setsid()
    time.sleep(120)
"""


class Watcher:
    def __init__(self, should_stop=lambda: False):
        self.steps, self.lines, self.should_stop = [], [], should_stop
        self.step, self.log = self.steps.append, self.lines.append


class Bench:
    """An owner's checkout, and one run's folders where a supervisor puts them."""

    def __init__(self, folder):
        self.home, self.root = folder / "home", folder / "checkout"
        self.run = self.home / ".local/state/promptctl/key/runs/one"
        folders = [self.run / name for name in ("workspace", "mailbox", "scratch", "private")]
        for path in (self.root, *folders):
            path.mkdir(parents=True)
        shutil.copy(PROJECT / "template/promptctl", self.root)
        git(self.root, "init", "-q", "-b", "main")
        Repo(self.root).commit("Start")
        self.job = Job(*folders, "product", "claude/product-1", "Do the work.", "The house rules.")
        self.workspace = Repo(self.job.workspace)
        git(folder, "clone", "-q", self.root, self.job.workspace)
        self.workspace.git("checkout", "-q", "-b", self.job.branch)
        exclude_placeholders(self.workspace.root / ".git", self.workspace.root)
        self.watcher = Watcher()

    def settings(self, engine=None, **limits):
        wiring = Wiring(engine=EngineSettings(**engine or {}))
        return Settings(Limits(**LIMITS | limits), wiring, Routing(stage="build", weights={}))

    def engine(self, engine=None, **limits):
        return engine_for(self.root, self.settings(engine, **limits))

    def work(self, engine=None, **limits):
        return self.engine(engine, **limits).work(self.job, self.watcher)

    def confined(self, command, **limits):
        return self.engine(**limits).run_confined(command, self.job, lambda: False)

    def change_job(self, **changes):
        self.job = replace(self.job, **changes)

    def install(self, path, text):
        """An executable file under the home folder."""
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.write_text(text)
        file.chmod(0o755)
        return file

    def start_daemon(self):
        """A shell command that leaves a program behind, in a session of its own and deaf to SIGINT."""
        self.workspace.write("daemon.py", DAEMON)
        return f"{sys.executable} daemon.py"

    def daemon_started(self):
        return (self.job.workspace / "daemon.lock").exists()

    def daemon_is_running(self):
        assert self.daemon_started()
        with locked_if_free(self.job.workspace / "daemon.lock") as free:
            return not free


@pytest.fixture
def bench(tmp_path, monkeypatch):
    made = Bench(tmp_path)
    monkeypatch.setenv("HOME", str(made.home))
    return made
