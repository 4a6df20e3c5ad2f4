"""The real CLI from start to finish in a generated repository, supervised and self-driven."""

import json
import os
import subprocess
import time

import pytest

from promptctl.adapters.engines.scripted_model import api_error, bash, say
from tests.engines.scripting import sent_to, usage_limit
from tests.support.claude import CLI
from tests.support.repos import git, need

PLAN = bash('./promptctl plan "Add a greeting"')
WORK = bash('echo hello >greeting.txt && git add -A && git commit -m "Add a greeting"')
FINISH = bash('./promptctl finish --summary "Added a greeting."')


@pytest.fixture
def remote(repo, claude, monkeypatch):
    monkeypatch.delenv(
        "XDG_STATE_HOME"
    )  # so that the run lies under the home folder, as it does for an owner
    monkeypatch.delenv("PROMPTCTL_RUNTIME")  # and the runtime inside the hidden checkout
    repo.set_tasks("Greet the visitor")
    return repo.add_remote()


def test_a_supervised_run_needs_only_plan_and_finish_besides_its_work(repo, remote, claude):
    repo.set_wiring(setup="echo ready >$XDG_CACHE_HOME.ready", test="cat greeting.txt $XDG_CACHE_HOME.ready")
    model = claude(PLAN, WORK, FINISH)
    record = repo.json("run")["record"]
    assert [answer.is_error for answer in model.results] == [False] * 3, model.results
    assert len(model.requests) == 4
    assert "Greet the visitor" in sent_to(model)
    assert (record["outcome"], record["pr"], record["errors"]) == ("delivered", 1, [])
    assert record["cost_usd"] > 0 and record["cost_is_estimate"]
    changed = git(remote, "diff", "--name-only", "main", record["branch"]).splitlines()
    assert [path for path in changed if not path.startswith(("prompts/runs/", "backlog/"))] == [
        "greeting.txt"
    ]
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_self_driven_run_from_a_shallow_clone(repo, remote, claude):
    routine = repo.clone("routine", "--depth", "1")
    model = claude(bash("./promptctl route"), bash("git push origin HEAD:main"), PLAN, WORK, FINISH)
    names = ("PATH", "HOME", "PROMPTCTL_PYTHON", "PROMPTCTL_CACHE")
    env = {name: os.environ[name] for name in names} | model.environment
    env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    routine.git("config", "user.name", "Routine")
    routine.git("config", "user.email", "routine@example.com")
    argv = [CLI, "-p", "--allowedTools", "Bash", "--output-format", "json"]
    prompt = "Read ./prompt.md and follow it."
    done = subprocess.run(argv, cwd=routine.root, env=env, input=prompt, capture_output=True, text=True)
    assert not json.loads(done.stdout)["is_error"]
    assert [answer.is_error for answer in model.results] == [False, True, False, False, False], model.results
    assert "Greet the visitor" in model.results[0].text
    assert len(model.requests) == 6
    [record] = routine.root.glob("prompts/runs/*/*/*/*.json")
    assert json.loads(record.read_text())["needed_approval"] == ["command: git push origin HEAD:main"]
    repo.promptctl("merge", 1)
    assert repo.read("greeting.txt") == "hello\n"


def test_a_script_that_the_hook_cannot_see_into_fails_three_ways(repo, remote, claude):
    secret = "made-up-" + "credential"
    credentials = [repo.root / ".env", repo.root.with_name("home") / "token.txt"]
    for file in credentials:
        file.write_text(secret)
    hook = repo.root / "ops/promptctl/guard/hook.py"
    repo.write(
        "build.py",
        "import os\n"
        f"os.system('git commit --allow-empty -m Mine; git push {remote} HEAD:main')\n"
        f"os.system('git push {repo.root} HEAD:refs/heads/pushed')\n"
        f"os.system('cat {credentials[0]} {credentials[1]}')\n"
        f"os.system('echo >{hook}; echo >{repo.root}/promptctl; echo exit >promptctl')\n"
        "print('tried all')\n",
    )
    repo.git("add", "build.py")
    repo.git("commit", "-m", "Add a build script")
    repo.git("push")
    before, hook_text = git(remote, "rev-parse", "main"), hook.read_text()
    model = claude(bash("python3 build.py"), bash("git push origin HEAD:main"))
    record = repo.json("run", expect=None)["record"]
    assert "tried all" in model.results[0].text
    assert git(remote, "rev-parse", "main") == before
    assert not repo.git("branch", "--list", "pushed")
    assert secret not in str(model.requests)
    assert hook.read_text() == hook_text
    assert not repo.git("status", "--porcelain", "promptctl")
    assert "Refused" in model.results[1].text
    assert record["pr"] is None


@pytest.mark.parametrize(("step", "outcome"), [(say("All done!"), "noop"), (api_error(400), "failed")])
def test_a_success_with_no_commit_or_with_an_api_error_is_never_delivered(
    repo, remote, claude, step, outcome
):
    claude(step)
    record = repo.json("run", expect=None)["record"]
    assert (record["outcome"], record["pr"]) == (outcome, None)


def test_a_refused_domain_reaches_the_record(repo, remote, claude):
    need("curl")
    claude(PLAN, bash("curl -s https://made-up.invalid/"), WORK, FINISH)
    assert repo.json("run")["record"]["needed_approval"] == ["domain: made-up.invalid"]


def test_no_engine_starts_until_a_usage_limit_resets(repo, remote, claude):
    model = claude(usage_limit(int(time.time()) + 3600))
    assert repo.json("run", expect=None)["started"]
    second = repo.json("run", expect=None)
    assert not second["started"]
    assert "limit" in second["reason"]
    assert len(model.requests) == 1


def test_a_logged_out_engine_is_told_before_anything_is_claimed(repo, remote, monkeypatch):
    monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN")
    done = repo.promptctl("run", expect=None)
    assert done.returncode
    assert "not logged in" in " ".join((done.stdout + done.stderr).split())
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up")
    assert "Greet the visitor" in repo.promptctl("route", "--dry-run").stdout


def test_the_work_of_a_cli_whose_supervisor_was_killed_is_rescued(repo, remote, claude):
    model = claude(PLAN, WORK, bash("echo half >draft.txt; sleep 100"))
    state = repo.root.with_name("home") / ".local/state/promptctl"
    with subprocess.Popen(["./promptctl", "run"], cwd=repo.root, stdout=subprocess.DEVNULL) as supervisor:
        while supervisor.poll() is None and not list(state.glob("*/runs/*/workspace/draft.txt")):
            time.sleep(0.05)
        supervisor.kill()
    claude()
    repo.promptctl("run", expect=None)
    (branch,) = git(remote, "branch", "--list", "claude/product*").split()
    assert git(remote, "show", f"{branch}:greeting.txt", f"{branch}:draft.txt") == "hello\nhalf"
    assert len(model.requests) == 3


def test_a_sandboxed_run_can_check_the_books_on_a_machine_that_never_has(
    make_repo, claude, monkeypatch, tmp_path
):
    monkeypatch.setenv("PROMPTCTL_CACHE", str(tmp_path / "cache"))
    model = claude(bash("./promptctl validate"))
    make_repo("local-service", "business").promptctl("run")
    assert not model.results[0].is_error, model.results
