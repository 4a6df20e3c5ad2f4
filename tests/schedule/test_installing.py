import os
import plistlib
import re
import subprocess
from datetime import UTC, datetime

import pytest
import yaml

from promptctl.core.errors import Problem
from promptctl.core.schedule import SCHEDULE_FILE, ScheduleState
from promptctl.reports.sight import Sight
from promptctl.reports.silence import silence
from promptctl.setup import scheduling
from promptctl.setup.schedule_drift import drift_faults
from promptctl.setup.scheduled_job import ScheduledJob, job_prefix
from promptctl.setup.workflows import AGENTS, HEALTH
from promptctl.store.settings import load_wiring
from promptctl.store.trees import FolderTree
from tests.support.credentials import github_token
from tests.support.repos import need
from tests.support.runs import Fleet, refuse_pushes

AWKWARD = 'it\'s 100% "my" $HOME'
STAND_INS = {
    "crontab": 'if [ "$1" = - ]; then cat > "$HOME/crontab"; elif [ -e "$HOME/crontab" ]; then '
    'cat "$HOME/crontab"; else echo "no crontab for owner" >&2; exit 1; fi',
    "systemctl": 'echo "$*" >> "$HOME/calls"',
    "launchctl": 'echo "$*" >> "$HOME/calls"',
    "my-engine": 'echo "${#ENGINE_KEY}" > made.txt',
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No real scheduler is within reach."""
    home = tmp_path / AWKWARD
    (home / "bin").mkdir(parents=True)
    for name, script in STAND_INS.items():
        (home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (home / "bin" / name).chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    return home


def drift(repo):
    return drift_faults(repo.root, load_wiring(FolderTree(repo.root)))


def installed(fleet):
    return fleet.project.view().journal.document(SCHEDULE_FILE, ScheduleState).installed


def test_showing_installs_nothing(repo, home):
    shown = repo.promptctl("schedule").stdout
    assert "not installed on" in shown and "At most $" in shown
    assert "Read ./prompt.md and follow it." in repo.promptctl("schedule", "--on", "routine").stdout
    assert not (home / ".config").exists() and not (repo.root / AGENTS).exists()
    assert job_prefix(repo.root) is None


def test_crons_own_line_runs_a_tick_in_a_bare_environment(make_repo, home, monkeypatch):
    repo = make_repo(name=f"repo {AWKWARD}")
    repo.set_tasks("First", "Second")
    fleet = Fleet(repo)
    fleet.clock.time = fleet.clock.time.replace(year=2020)  # so that a firing has come since
    repo.set_wiring(engine={"kind": "command", "command": ["my-engine"], "env": ["ENGINE_KEY"]})
    monkeypatch.setenv("ENGINE_KEY", github_token())
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:{github_token()}@127.0.0.1:9")
    job = ScheduledJob(repo.root)
    assert "cannot see ENGINE_KEY" in " ".join(scheduling.install(fleet.project, "cron").notes)
    assert not any(github_token().encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert job.tokens.stat().st_mode & 0o077 == 0
    job.tokens.write_bytes(f"\ufeffENGINE_KEY={github_token()}\r\n".encode())
    line = (home / "crontab").read_text().split(" ", 5)[5]
    command = re.split(r"(?<!\\)%", line)[0].replace("\\%", "%")  # as cron reads it
    for _ in range(2):
        subprocess.run(["env", "-i", "PATH=/usr/bin:/bin", "sh", "-c", command], cwd="/", check=True)
    (pull,) = fleet.state.pulls.values()
    assert repo.git("show", f"{pull.branch}:made.txt") == str(len(github_token()))
    assert "No firing is due" in job.log.read_text()
    assert subprocess.run([*job_prefix(repo.root), "sh", "-c", "command -v my-engine"]).returncode == 0


def test_the_owners_other_cron_jobs_survive(fleet, home):
    theirs = b"MAILTO=me\n0 1 * * * backup # caf\xe9\n"
    (home / "crontab").write_bytes(theirs)
    fleet.clock.time = datetime.now(UTC)
    for _ in range(2):
        scheduling.install(fleet.project, "cron")
    assert (home / "crontab").read_bytes().count(b"job.sh") == 1
    assert installed(fleet)
    assert fleet.repo.json("run", "--scheduled")["gate"] == "not-due"
    scheduling.remove(fleet.project, None)
    assert ((home / "crontab").read_bytes(), installed(fleet)) == (theirs, None)


def test_a_crontab_that_cannot_be_read_is_not_overwritten(fleet, home):
    (home / "bin/crontab").write_text(
        '#!/bin/sh\n[ "$1" = - ] && touch "$HOME/wiped"\necho denied >&2; exit 1\n'
    )
    with pytest.raises(Problem, match="denied"):
        scheduling.install(fleet.project, "cron")
    assert not (home / "wiped").exists() and not installed(fleet)


def test_systemds_units_verify_and_moving_to_launchd_removes_them(fleet, home, tmp_path):
    need("systemd-analyze")
    units = list(scheduling.install(fleet.project, "systemd").files)
    copies = [tmp_path / os.path.basename(unit) for unit in units]
    for unit, copy in zip(units, copies, strict=True):
        os.link(unit, copy)
    verified = subprocess.run(["systemd-analyze", "verify", *copies], capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")
    assert 'it\'s 100%% \\"my\\" $$HOME' in copies[0].read_text()
    (plist,) = scheduling.install(fleet.project, "launchd").files
    assert not any(map(os.path.exists, units))
    with open(plist, "rb") as file:
        assert os.path.isfile(plistlib.load(file)["ProgramArguments"][1])
    assert re.search(r"(?s)--user enable .*bootstrap .*--user disable --now", (home / "calls").read_text())


@pytest.mark.parametrize("on", ["cron", "actions"])
def test_drift_is_caught_until_the_schedule_is_installed_again(fleet, on):
    fleet.repo.add_remote()
    scheduling.install(fleet.project, on)
    assert drift(fleet.repo) == []
    fleet.repo.set_wiring(schedule={"cron": ["0 5 * * *"], "timezone": "Europe/Lisbon"})
    (fault,) = drift(fleet.repo)
    assert "schedule install" in fault.message and str(fault) in scheduling.show(fleet.project, None).notes
    scheduling.install(fleet.project, None)
    assert drift(fleet.repo) == []


def test_a_schedule_that_is_not_committed_is_not_installed(fleet):
    fleet.repo.write("promptctl.yml", fleet.repo.read("promptctl.yml").replace("0 5 *", "0 6 *"))
    with pytest.raises(Problem, match="Commit it"):
        scheduling.install(fleet.project, "cron")


def test_the_workflows_are_clean_and_the_models_job_holds_no_other_secret(fleet):
    need("actionlint", "zizmor")
    fleet.repo.add_remote()
    fleet.repo.write("draft.txt", "Not for committing")
    scheduling.install(fleet.project, "actions")
    assert {AGENTS, HEALTH} <= fleet.files_on("main") and "draft.txt" not in fleet.files_on("main")
    for linter in ["actionlint"], ["zizmor", "--offline"]:
        done = subprocess.run([*linter, AGENTS, HEALTH], cwd=fleet.repo.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    jobs = yaml.safe_load(fleet.repo.read(AGENTS))["jobs"]
    secrets = {name: set(re.findall(r"secrets\.(\w+)", str(job))) for name, job in jobs.items()}
    assert secrets["work"] == {"CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY"}
    assert secrets["work"].isdisjoint(secrets["begin"] | secrets["deliver"])
    assert (jobs["work"]["permissions"], jobs["deliver"]["if"]) == ({"contents": "read"}, "always()")
    assert not any("${{" in step.get("run", "") for job in jobs.values() for step in job["steps"])
    scheduling.remove(fleet.project, None)
    assert not {AGENTS, HEALTH} & fleet.files_on("main")


def test_the_owners_edits_to_the_workflow_survive_a_new_schedule(fleet):
    repo = fleet.repo
    repo.add_remote()
    scheduling.install(fleet.project, "actions")
    repo.write(AGENTS, repo.read(AGENTS).replace("ubuntu-latest", "self-hosted").replace("\n", "\r\n"))
    engine = {"kind": "claude", "env": ["NPM_TOKEN"]}
    repo.set_wiring(schedule={"cron": ["7 6 * * *", "7 18 * * 7"]}, engine=engine)
    assert len(drift(repo)) == 2
    scheduling.install(fleet.project, "actions")
    assert drift(repo) == [] and "self-hosted" in repo.read(AGENTS)


def test_a_protected_default_branch_leaves_the_workflows_for_a_pull_request(fleet):
    refuse_pushes(fleet.repo.add_remote(), "main")
    with pytest.raises(Problem, match="pull request"):
        scheduling.install(fleet.project, "actions")
    assert (fleet.repo.root / AGENTS).exists() and not installed(fleet)


def test_a_local_schedule_is_watched_from_github_and_does_not_depend_on_that(fleet, home):
    bare = fleet.repo.add_remote()
    fleet.repo.set_wiring(forge={"kind": "github", "repo": "owner/acme"})
    refusing = refuse_pushes(bare, "main")
    assert "not watching" in " ".join(scheduling.install(fleet.project, "cron").notes)
    assert "job.sh" in (home / "crontab").read_text()
    refusing.unlink()
    scheduling.install(fleet.project, None)
    assert {AGENTS, HEALTH} & fleet.files_on("main") == {HEALTH}


def test_daily_ticks_are_missed_when_they_stop_unless_the_schedule_was_removed(fleet):
    def is_silent():
        return silence(Sight(fleet.project, fleet.project.view())) is not None

    fleet.repo.set_tasks()
    for _ in range(3):
        fleet.tick()
        fleet.clock.advance(days=1)
    assert not is_silent()
    fleet.clock.advance(days=3)
    assert is_silent()
    scheduling.install(fleet.project, "cron")
    scheduling.remove(fleet.project, "cron")
    assert not is_silent()


def test_a_routine_is_remembered_and_shown_without_a_request(fleet):
    bare = fleet.repo.add_remote()
    scheduling.install(fleet.project, "routine")
    bare.rename(bare.with_name("away"))
    shown = fleet.repo.json("schedule")
    assert (shown["scheduler"], shown["installed"]) == ("routine", True)
    assert "The schedule is on a hosted routine." in fleet.repo.promptctl("schedule").stdout


@pytest.mark.parametrize("by_pull_request", [False, True])
def test_leaving_a_routine_says_once_to_delete_it(fleet, by_pull_request):
    bare = fleet.repo.add_remote()
    scheduling.install(fleet.project, "routine")
    if by_pull_request:
        refusing = refuse_pushes(bare, "main")
        with pytest.raises(Problem, match="pull request"):
            scheduling.install(fleet.project, "actions")
        refusing.unlink()
        fleet.repo.commit()
        fleet.repo.git("push", "origin", "main")
    assert "delete the routine" in " ".join(scheduling.install(fleet.project, "actions").notes)
    assert "routine" not in " ".join(scheduling.install(fleet.project, "actions").notes)


def test_another_machines_scheduler_is_named_and_not_taken_for_this_ones(fleet, home, monkeypatch):
    fleet.repo.add_remote()
    scheduling.install(fleet.project, "launchd")
    monkeypatch.setenv("HOME", str(home / "another"))
    shown = scheduling.show(fleet.project, "launchd")
    assert not shown.installed and "another checkout" in " ".join(shown.notes)
    assert "schedule remove --on launchd" in " ".join(scheduling.install(fleet.project, "actions").notes)


def secrets_of_work(repo):
    return set(re.findall(r"secrets\.(\w+)", str(yaml.safe_load(repo.read(AGENTS))["jobs"]["work"])))


def test_engine_env_cannot_bring_a_supervisors_token_into_the_models_job(fleet):
    repo = fleet.repo
    repo.add_remote()
    repo.set_wiring(engine={"kind": "claude", "env": ["GH_TOKEN", "LINEAR_API_KEY", "NPM_TOKEN"]})
    notes = " ".join(scheduling.install(fleet.project, "actions").notes)
    allowed = {"CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY", "NPM_TOKEN"}
    assert secrets_of_work(repo) == allowed and drift(repo) == []
    assert re.findall(r"gh secret set (\w+)", notes) == ["CLAUDE_CODE_OAUTH_TOKEN", "NPM_TOKEN"]
    line = "          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}\n"
    repo.write(AGENTS, repo.read(AGENTS).replace(line, line + line.replace("NPM", "GH")))
    repo.commit()
    repo.git("push", "origin", "main")
    (fault,) = drift(repo)
    assert "`GH_TOKEN`" in fault.message
    scheduling.install(fleet.project, "actions")
    assert secrets_of_work(repo) == allowed and drift(repo) == []
