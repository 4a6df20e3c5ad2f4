import json
from datetime import UTC, datetime

import pytest

from promptctl.adapters.tasks.backlog import Backlog
from promptctl.core.errors import Problem
from promptctl.core.routing import Request
from promptctl.run import job_work, steer
from promptctl.run.job_begin import BeginJob
from promptctl.run.job_deliver import deliver_job
from promptctl.run.watcher import Watcher
from promptctl.setup import scheduling
from tests.support.actions import Actions
from tests.support.credentials import github_token, noise
from tests.support.fake_github import APP, github  # noqa: F401
from tests.support.merging import APPROVE, reviewed_by
from tests.support.runs import refuse_pushes


def on_actions(fleet, **options):
    fleet.clock.time = datetime.now(UTC)
    scheduling.install(fleet.project, "actions")
    return Actions(fleet.repo, **options)


def test_the_workflows_own_commands_run_wide_then_review_merge_and_deploy(fleet, github):  # noqa: F811
    fleet.repo.set_tasks("First", "Second")
    fleet.repo.set_limits(merge="reviews")
    fleet.script = reviewed_by(APPROVE)
    schedule = {"cron": ["0 5 * * *"], "width": 2}
    github.host(fleet.repo, schedule=schedule, deploy=f"echo once >> {fleet.outside}/deploys")
    actions = on_actions(fleet, tokens={"write": github.token_of(APP)})
    actions.tick(event="schedule")
    assert len(github.pulls) == 2
    assert {record.task for record in fleet.records} == {"task-1", "task-2"}
    first, second = github.pulls
    github.check(github.head(first), "validate")
    fleet.repo.promptctl("boundary", github.head(first), "--pusher", APP)
    actions.tick()
    assert [bool(pull.get("merged_at")) for pull in github.pulls.values()] == [True, False]
    assert (len(github.comments(first)), github.comments(second), fleet.starts) == (2, [], 4)
    assert (fleet.outside / "deploys").read_text() == "once\n"
    assert (fleet.state.leases, fleet.state.handed) == ({}, {})


def test_the_next_tick_delivers_from_the_artifacts_of_a_runner_that_is_gone(fleet):
    fleet.repo.set_tasks()
    refusing = refuse_pushes(fleet.repo.add_remote(), "claude/product-*")
    actions = on_actions(fleet)
    sentence = f'Mend "$(touch {fleet.outside}/ran)" and `this`'
    assert (actions.begin(task=sentence), actions.work(), actions.deliver()) == (0, [0], 2)
    assert sentence in fleet.prompt and not (fleet.outside / "ran").exists()
    refusing.unlink()
    (actions.store / "down").touch()
    assert (actions.begin(), actions.runs) == (2, [])
    (actions.store / "down").unlink()
    assert actions.begin() == 0
    assert [(record.outcome, record.pr) for record in fleet.records] == [("delivered", 1)]
    assert (fleet.starts, fleet.state.handed) == (1, {})


def test_an_idle_tick_reads_github_once_though_each_job_has_its_own_token(fleet, github, monkeypatch):  # noqa: F811
    fleet.repo.set_tasks("First", "Second", "Third", "Fourth")
    github.host(fleet.repo)
    for _ in range(3):
        github.pass_checks(fleet.run().pr)
    (inbox,) = (issue for issue in github.issues.values() if "branch" not in issue)
    inbox["body"] = "Out of date"
    github.requests.clear()

    monkeypatch.setenv("GH_TOKEN", github.token_of(APP))
    BeginJob(fleet.project, fleet.outside / "in", "1", Watcher()).do(Request(), scheduled=False)
    monkeypatch.setenv("GH_TOKEN", github.token_of(APP))
    deliver_job(fleet.project, "1", fleet.outside / "in", Watcher())

    assert "pr-1" in inbox["body"]
    assert sum(request.method == "GET" and request.status != 304 for request in github.requests) <= 21


def test_a_typed_request_that_cannot_start_fails_its_job(fleet):
    steer.pause(fleet.project, "Away")
    job = BeginJob(fleet.project, fleet.outside / "in", "1", Watcher())
    with pytest.raises(Problem, match=r"Your request did not start.*paused"):
        job.do(steer.request_for(None, "Mend the footer"), scheduled=False)


class Jobs:
    """The same three jobs in this process, with deliver on a machine that never saw the work."""

    def __init__(self, fleet):
        fleet.repo.add_remote()
        self.fleet, self.folder = fleet, fleet.outside / "artifacts"

    def begin(self, workflow_run="1", *, scheduled=False, public=False):
        job = BeginJob(self.fleet.project, self.folder, workflow_run, Watcher(), public)
        job.do(Request(), scheduled=scheduled)
        self.run = job.orders[0].lease.run if job.orders else None
        return job

    def work(self, script=None):
        self.fleet.script = script or self.fleet.script
        job_work.work_job(self.fleet.project, self.run, self.folder, self.folder, Watcher())

    def deliver(self):
        result = deliver_job(self.fleet.on_another_machine().project, "1", self.folder, Watcher())
        assert result.gate is None, result.reason
        return result.rescued

    def forge(self, kind, change):
        file = self.folder / f"{self.run}.{kind}"
        content = json.loads(file.read_text())
        change(content)
        file.write_text(json.dumps(content))


@pytest.fixture
def jobs(fleet):
    jobs = Jobs(fleet)
    jobs.begin(scheduled=True)
    return jobs


def test_a_firing_that_github_sends_twice_begins_once(jobs):
    jobs.work()
    jobs.deliver()
    assert jobs.begin("2", scheduled=True).orders == []


def test_a_secret_is_never_uploaded(jobs, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", login := noise(40))
    jobs.work(f"echo {login} > notes.txt; echo {github_token()} {login}")
    uploaded = b"".join(file.read_bytes() for file in jobs.folder.iterdir())
    assert not list(jobs.folder.glob("*.pack"))
    assert login.encode() not in uploaded and github_token().encode() not in uploaded
    monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN")
    (record,) = jobs.deliver()
    assert (record.outcome, record.branch) == ("blocked", None)
    assert "secret" in jobs.fleet.state.held[record.id].reasons[0]


def test_a_stash_outlives_its_runner(jobs):
    jobs.work("echo 1 > a.txt; git stash -qu")
    owner = jobs.fleet.on_another_machine("owner").repo
    (record,) = jobs.deliver()
    owner.git("fetch", jobs.folder / f"{record.id}.bundle", "refs/*:refs/*")
    owner.git(*record.errors[0].partition(": git ")[2].split())
    assert owner.read("a.txt") == "1\n" and f"{record.id}.bundle" in record.errors[1]


def test_a_stashed_secret_is_never_uploaded(jobs):
    jobs.work(f"echo {github_token()} > a.txt; git stash -qu")
    assert not list(jobs.folder.glob("*.bundle"))
    assert "gone with its runner" in jobs.deliver()[0].errors[-1]


def test_deliver_inspects_again_and_bounds_what_it_is_told(jobs):
    jobs.work("echo more >> prompts/goals.md")
    jobs.forge("outcome", lambda it: it["worked"].update(errors=[], ended="2999-01-01T00:00:00Z"))
    jobs.forge("outcome", lambda it: it["worked"]["engine"].update(cost_usd=-500))
    (record,) = jobs.deliver()
    assert (record.outcome, record.branch, record.cost_usd, record.ended.year) == (
        "blocked",
        None,
        None,
        2027,
    )


def test_an_order_that_begin_did_not_write_is_not_obeyed(jobs):
    jobs.work()
    jobs.forge("order", lambda it: it["assignment"]["lease"].update(branch="main"))
    before = jobs.fleet.project.view().base
    assert jobs.deliver() == []
    assert jobs.fleet.project.view().base == before
    steer.tend(jobs.fleet.project)
    assert [record.outcome for record in jobs.fleet.records] == ["abandoned"]


@pytest.mark.parametrize("damage", ["no upload", "outcome", "pack"])
def test_a_job_that_left_nothing_usable_is_recorded_at_its_allowance(jobs, damage):
    if damage != "no upload":
        jobs.work()
        (jobs.folder / f"{jobs.run}.{damage}").write_bytes(b"\xff{")
    (record,) = jobs.deliver()
    assert (record.outcome, record.cost_usd) == ("abandoned", None)
    assert not jobs.fleet.state.leases


def test_the_engine_is_ended_before_the_jobs_timeout_and_its_work_is_kept(jobs, monkeypatch):
    monkeypatch.setattr(job_work, "LONGEST_JOB_MINUTES", job_work.SPARE_MINUTES + 4 / 60)
    jobs.work("echo half > half.txt; sleep 600")
    (record,) = jobs.deliver()
    assert record.outcome == "partial"


def test_a_pause_after_begin_starts_no_engine(jobs):
    steer.pause(jobs.fleet.project, "")
    jobs.work()
    assert (jobs.fleet.starts, jobs.deliver()[0].cost_usd) == (0, 0)


def test_private_tickets_stay_out_of_a_public_repositorys_artifacts(fleet, monkeypatch):
    monkeypatch.setattr("promptctl.run.begin.all_tasks", lambda project, view: Backlog(view.tree).tasks())
    fleet.repo.set_wiring(tasks=[{"kind": "backlog"}, {"kind": "linear", "team": "ENG"}])
    jobs = Jobs(fleet)
    with pytest.raises(Problem, match="public"):
        jobs.begin(public=True)
    assert not list(jobs.folder.iterdir())
