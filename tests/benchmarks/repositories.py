"""The repositories that are timed, made by the real `new-business` under a scratch home folder."""

import os
import shutil
import subprocess
from functools import cached_property

from promptctl.store.project import Project
from tests.benchmarks import history
from tests.benchmarks.simulated import simulate
from tests.support.repos import PROJECT, Repo, git
from tests.support.runs import WORK

RECORDS, RUNS_PER_DAY, BRANCHES, TASKS = 100_000, 300, 1_000, 1_000
CREATE = ("--name", "Acme", "--idea", "Counts leaves in gutters.", "--type", "maintainer", "--yes")
KEPT = ("PATH", "LANG", "TMPDIR", "PROMPTCTL_CACHE", "SSL_", "PIP_", "UV_")


class Repositories:
    def __init__(self, folder, rng):
        self.folder, self.rng, self._copies = folder, rng, 0
        for name in list(os.environ):  # no model variable, token or login reaches what is timed
            if not name.startswith(KEPT) and not name.lower().endswith("_proxy"):
                del os.environ[name]
        os.environ |= {"HOME": str(folder / "home"), "GIT_CONFIG_NOSYSTEM": "1"}
        self.template = folder / "new-business"
        git(PROJECT, "clone", "-q", ".", self.template)
        self.wrapper = self.template / "new-business"
        subprocess.run(
            [self.wrapper, "create", "generated", *CREATE], cwd=folder, check=True, capture_output=True
        )

    def new_folder(self):
        self._copies += 1
        return self.folder / f"copy-{self._copies}"

    def generated(self):
        repo = Repo(shutil.copytree(self.folder / "generated", self.new_folder()))
        repo.git("config", "gc.auto", "0")
        return repo

    def with_records(self, count):
        """Ready to run, with a script for an engine, limits that never bind and an empty backlog."""
        repo = self.generated()
        repo.use_script(WORK)
        repo.set_wiring(notify="true")
        repo.set_limits(max_open_prs=100, usd_per_day=10**5, usd_per_week=10**6)
        repo.set_routing(review={"every_runs": 100_000, "every_days": 100_000})
        repo.set_routing(weights={"build": {"product": 4, "test": 1, "process": 0}})  # or friction is work
        repo.set_tasks()
        if count:
            simulate(Project(repo.root), count, RUNS_PER_DAY, self.rng.random(), wordy=True)
        return repo

    @cached_property
    def many_records(self):
        return self.with_records(RECORDS)

    @cached_property
    def large(self):
        """`many_records` itself, grown further."""
        repo = self.many_records
        history.add_tasks(repo, TASKS, self.rng)
        history.add_branches(repo, BRANCHES, self.rng)
        return repo
