"""`connect`, what is read back, and the boundary check."""

import json
import os
import subprocess

import pytest
import yaml

from promptctl.adapters.forges.github import GitHubForge
from promptctl.core.errors import Problem
from promptctl.core.record import record_path
from promptctl.core.settings import ForgeSettings
from promptctl.run import steer
from promptctl.run.boundary import check_boundary
from promptctl.setup import connect_remote
from promptctl.setup.connect import Connection
from promptctl.setup.connect_readback import read_back
from promptctl.setup.connect_wiring import with_forge
from promptctl.store.project import Project
from tests.support.fake_github import APP, OWNER, STRANGER
from tests.support.repos import PROJECT, git


def connect(fleet, github):
    result = Connection(Project(fleet.repo.root, fleet.clock), github.name, github.url).apply()
    fleet.project = Project(fleet.repo.root, fleet.clock)
    return result


def unheld(fleet):
    rows = read_back(fleet.project, fleet.project.view().settings)
    return {name.removeprefix("GitHub "): (held, detail) for name, held, detail in rows if not held}


def writes(github):
    return [request for request in github.requests if request.method != "GET"]


def test_from_a_folder_to_a_protected_repository_in_one_command(make_repo, github):
    repo = make_repo(name="acme")
    comments = [line for line in repo.read("promptctl.yml").splitlines() if line.startswith("#")]
    asked = repo.promptctl("connect", "--url", github.url, expect=2)
    assert "Create the private repository owner/acme" in asked.stdout and "--yes" in asked.stderr
    assert not writes(github) and not repo.git("remote")

    shown = repo.promptctl("connect", "--url", github.url, "--yes").stdout

    assert "gh secret set CLAUDE_CODE_OAUTH_TOKEN" in shown and "schedule install" in shown
    assert github.private and set(github.tips()) == {"main", "claude/journal"}
    assert github.tip() == repo.git("rev-parse", "@{upstream}") == repo.git("rev-parse", "HEAD")
    assert yaml.safe_load(repo.read("promptctl.yml"))["forge"] == github.forge
    assert set(comments) <= set(repo.read("promptctl.yml").splitlines()) and not repo.git("status", "-s")

    tips, before = github.tips(), writes(github)
    assert repo.json("connect", "--yes")["result"]["not_done"] == []
    assert (github.tips(), writes(github)) == (tips, before)


def test_open_work_moves_along_even_when_replies_are_lost(local, github):
    record = local.run()
    github.add_issue("Has the number that the git forge gave")
    github.lose_reply("POST|PUT", times=5, when=lambda request: "labels" not in request.path)
    github.lose_reply("POST .*/labels")

    assert connect(local, github).not_done == []

    assert local.pull.number == 2 and github.issues[2]["branch"] == record.branch
    assert [kept.id for kept in local.records] == [record.id]
    assert len(github.rulesets) == 2 and not unheld(local)


def test_the_ruleset_stops_a_runs_token_and_not_the_owner(local, github, monkeypatch):
    connect(local, github)
    local.run()
    with monkeypatch.context() as patch:
        patch.setenv("GH_TOKEN", github.token_of(APP))
        with pytest.raises(Problem, match="Required status check"):
            steer.merge(local.project, 1)
    steer.merge(local.project, 1)
    assert github.issues[1]["merged_at"]


def test_what_is_undone_on_github_is_read_back_and_mended(fleet, github):
    assert {"ruleset", "journal ruleset", "labels", "Actions settings"} == set(unheld(fleet))
    connect(fleet, github)
    ruleset = next(iter(github.rulesets.values()))
    ruleset["rules"][-1]["parameters"]["required_status_checks"] = [{"context": "the owner's own"}]
    assert "`boundary`" in unheld(fleet)["ruleset"][1]
    ruleset["enforcement"] = "disabled"

    connect(fleet, github)

    assert not unheld(fleet) and "the owner's own" in json.dumps(ruleset)
    ruleset["bypass_actors"].append({"actor_type": "Integration", "actor_id": 7})
    fleet.repo.write(".github/workflows/agents.yml", "on: workflow_dispatch\n")
    fleet.repo.commit()
    found = unheld(fleet)
    assert found["ruleset"][0] is False and "Integration" in found["ruleset"][1]
    fleet.repo.set_limits(merge="checks")
    assert "PROMPTCTL_APP_PRIVATE_KEY" in unheld(fleet)["Actions secrets"][1]


def test_it_says_what_it_could_not_do(fleet, github):
    github.has_rulesets = False
    github.fail(409, "PUT .*/workflow", json={"message": "The organization forbids it"})
    fleet.repo.set_limits(merge="reviews")

    result = connect(fleet, github)

    assert any("free plan" in note for note in result.notes)
    assert "The organization forbids it" in result.not_done[0]
    assert not any("uleset" in line for line in result.done + result.not_done)
    assert "PROMPTCTL_APP_CLIENT_ID" in result.yours[0] and "REVIEWER_2" in result.yours[-1]
    assert unheld(fleet)["ruleset"][0] is None
    assert fleet.run().pr == 1


def test_the_plan_warns_of_a_public_journal(fleet, github):
    github.private = False
    assert "journal" in Connection(fleet.project).plan().warnings[0]


def test_another_remote_or_unsaved_wiring_stops_it_before_any_change(local, github):
    local.repo.write("promptctl.yml", local.repo.read("promptctl.yml") + "# mine\n")
    with pytest.raises(Problem, match="not committed"):
        connect(local, github)
    local.repo.commit()
    local.repo.add_remote()
    with pytest.raises(Problem, match="is not owner/acme"):
        connect(local, github)
    assert not writes(github)


def test_another_project_with_the_same_name_is_left_alone(local, github):
    github.create()
    git(
        github.bare,
        "update-ref",
        "refs/heads/main",
        git(github.bare, "commit-tree", git(github.bare, "write-tree"), "-m", "Theirs"),
    )
    tips = github.tips()
    with pytest.raises(Problem, match="shares no history"):
        connect(local, github)
    assert github.tips() == tips and not local.repo.git("remote") and not writes(github)


def test_a_new_remote_gets_the_token_from_the_environment(local, github):
    github.create()
    api = Connection(local.project, github.name, github.url).api
    api.repository.clone_url = url = github.url.replace("http:", "https:") + "/owner/acme.git"

    local.repo.git("config", f"url.{github.bare}.insteadOf", url)

    project = connect_remote.add_remote(local.project, api)

    assert f"password={os.environ['GH_TOKEN']}" in project.git.run(
        "credential", "fill", stdin=f"url={url}\n".encode()
    )
    assert os.environ["GH_TOKEN"] not in local.repo.read(".git/config")


@pytest.mark.parametrize(
    "text",
    [
        "# kept\nforge: {kind: git}\n",
        "forge:\r\n    kind: 'git'  # kept\r\ntest: x\r\n",
        "forge:\n  required_checks: [a]\n# kept\n",
        "forge:  # kept\ntest: x",
        "\ufeff# kept: caf\u00e9\nforge:\n  repo:\n  kind: git",
        "test: x  # kept",
    ],
)
def test_wiring_is_edited_as_people_write_it(text):
    edited = with_forge(text.encode(), ForgeSettings(kind="github", repo="1st/acme")).decode()
    before, after = yaml.safe_load(text), yaml.safe_load(edited)
    assert after == before | {"forge": (before.get("forge") or {}) | {"kind": "github", "repo": "1st/acme"}}
    assert "# kept" in edited and ("\r\n" in edited) == ("\r\n" in text)


def test_the_boundary_stops_runs_and_strangers_but_not_the_owner_or_dependabot(fleet, github):
    cases = [
        ("claude/product-1", OWNER, OWNER, "prompts/goals.md", "failure"),
        ("claude/product-2", APP, APP, "notes.md", "success"),
        ("innocent-name", APP, APP, ".github/workflows/boundary.yml", "failure"),
        ("theirs", STRANGER, OWNER, "promptctl", "failure"),
        ("update-template", OWNER, OWNER, "ops/promptctl/new.py", "success"),
        ("the-owners-branch", OWNER, APP, "ops/promptctl/other.py", "failure"),
        (
            "dependabot/actions",
            "dependabot[bot]",
            "dependabot[bot]",
            ".github/workflows/validate.yml",
            "success",
        ),
    ]
    for branch, author, pusher, path, state in cases:
        head = fleet.push_to(branch, path)
        github.add_pull(branch, author)
        check_boundary(fleet.project, head, pusher)
        assert (github.statuses[-1]["sha"], github.statuses[-1]["state"]) == (head, state), branch


def test_the_boundary_workflows_command_uses_the_default_branchs_rules(fleet, github):
    fleet.repo.set_limits(also_protected=["billing"])
    runner = fleet.repo.clone("runner", "--single-branch")
    fleet.run()
    head = fleet.push_to(fleet.pull.branch, "billing/prices.txt")
    workflow = yaml.safe_load((PROJECT / "template/.github/workflows/boundary.yml").read_text())
    command = workflow["jobs"]["post"]["steps"][-1]["run"]
    env = os.environ | {"HEAD_SHA": head, "PUSHER": OWNER, "GH_TOKEN": github.token_of("github-actions[bot]")}

    done = subprocess.run(command, shell=True, cwd=runner.root, env=env, capture_output=True, text=True)

    assert done.returncode == 1 and "billing/prices.txt is a protected path" in done.stdout, done.stderr
    assert not (runner.root / "billing").exists()
    assert fleet.status.checks == "failing" and fleet.tick().gate == "idle"


def test_the_boundary_passes_what_deliver_pushed_and_no_other_record(fleet, github, monkeypatch):
    def findings():
        return check_boundary(fleet.project, github.head(1), APP).findings

    open_pull, before_the_record = GitHubForge.open, []

    def checked_at_once(*arguments):
        opened = open_pull(*arguments)
        before_the_record.append(findings())
        return opened

    monkeypatch.setattr(GitHubForge, "open", checked_at_once)
    record = fleet.run()
    github.comment(1, "Make it blue.")
    assert fleet.run("echo blue > colour").function == "revise"
    assert (before_the_record, findings(), github.statuses[-1]["state"]) == ([[]], [], "success")

    for name in f"{record.id[:-8]}00000000", "notes":
        fleet.push_to(record.branch, record_path(record.id, record.started).replace(record.id, name))
    assert ["is a run record" in finding for finding in findings()] == [True, True]


def test_an_organization_is_told_where_to_make_its_app_and_of_every_secret(local, github):
    github.owner_type = "Organization"
    local.repo.set_limits(merge="checks")
    local.repo.set_wiring(engine={"kind": "command", "command": ["true"], "env": ["MODEL_KEY", "PATH"]})
    key, app = connect(local, github).yours
    assert key.endswith("gh secret set MODEL_KEY") and "/organizations/owner/settings/apps/new" in app
