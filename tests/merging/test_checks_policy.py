from datetime import UTC, datetime

import msgspec
import pytest

from promptctl.adapters.forges.git import GitForge
from promptctl.core.merge_rule import held_back
from promptctl.core.pulls import PullStatus, Survey
from promptctl.core.state import Comment, Lease, Pause, Pull, Red, State
from promptctl.run import steer
from promptctl.run.begin import Beginning
from promptctl.run.protocol import route
from tests.support.merging import open_unmerged, waits
from tests.support.runs import WORK

NOW = datetime(2027, 3, 1, tzinfo=UTC)
REVISING = Lease(
    run="r", function="revise", prompt_version="", started=NOW, expires=NOW, allowance_usd=1, branch="b"
)


def push_to(fleet, branch, path, text):
    fleet.repo.git("switch", "-q", branch)
    fleet.repo.write(path, text)
    fleet.repo.commit()
    fleet.repo.git("switch", "-q", "main")


@pytest.mark.parametrize(
    ("part", "change", "reason"),
    [
        ("pull", {}, None),
        ("status", {"outsider": "it comes from a fork"}, "fork"),
        ("status", {"head": "newer"}, "new commit"),
        ("status", {"checks": "failing"}, "checks fail"),
        ("status", {"conflict": True}, "conflicts"),
        ("status", {"comments": [Comment("1", "Rename it.")]}, "not answered"),
        ("pull", {"needs_owner": ["CLAUDE.md"]}, "only you"),
        ("pull", {"failing": "The work is unfinished.\nMore."}, "unfinished"),
        ("pull", {"completes": False}, "blocked"),
        ("state", {"paused": Pause(NOW)}, "paused"),
        ("state", {"leases": {"r": REVISING}}, "revising"),
        ("red", Red("c", "boom"), "red"),
    ],
)
def test_each_doubt_holds_a_pull_request_back(part, change, reason):
    parts = {
        "pull": Pull(
            branch="b", head="h", title="", function="product", prompt_version="", opened=NOW, runs=[]
        ),
        "status": PullStatus(state="open", head="h", checks="passing"),
        "state": State(),
        "red": None,
    }
    parts[part] = change if part == "red" else msgspec.structs.replace(parts[part], **change)
    held = held_back(parts["state"], Survey({"b": parts["status"]}, parts["red"]), parts["pull"], [], NOW)
    assert reason in held if reason else held is None


def test_green_work_is_merged_in_the_tick_that_delivers_it(fleet):
    fleet.repo.add_remote()
    result = fleet.tick("echo hello > hello.txt")
    assert result.merged == [1]
    assert "hello.txt" in fleet.files_on("main")
    assert not fleet.state.pulls


def test_the_owner_policy_never_merges(fleet):
    fleet.repo.set_limits(merge="owner")
    fleet.repo.set_wiring(deploy="true")
    assert fleet.tick().merged == fleet.tick().merged == []
    assert waits(fleet) is None


def test_without_a_test_nothing_is_green(fleet):
    fleet.repo.set_wiring(test=None)
    assert fleet.tick().merged == []
    assert "no `test`" in waits(fleet)


def test_an_open_ask_holds_it_until_it_is_answered(fleet):
    assert not fleet.tick(
        f"{WORK}; ./promptctl finish --summary Done --needs-owner 'Publish the page?'"
    ).merged
    (ask,) = fleet.state.asks
    assert ask in waits(fleet)
    fleet.project.transact("Answer", lambda view: setattr(view.journal.state.asks[ask], "answer", "Yes"))
    assert fleet.tick().merged == [1]


def test_a_request_that_the_revise_run_left_unmet_is_not_merged_over(fleet):
    fleet.repo.set_wiring(test=None)
    fleet.run()
    steer.revise(fleet.project, 1, "Rename it.")
    assert fleet.run("exit 1").function == "revise"
    assert "none was made" in waits(fleet)


@pytest.mark.parametrize(("path", "reason"), [("prompts/goals.md", "protected"), ("CLAUDE.md", "only you")])
def test_a_later_push_is_inspected_again(fleet, path, reason):
    record = open_unmerged(fleet)
    push_to(fleet, record.branch, path, fleet.repo.read(path).replace("checks", "owner") + "More.\n")
    assert fleet.tick().merged == []
    assert reason in waits(fleet)


def test_a_path_protected_since_the_delivery_waits(fleet):
    open_unmerged(fleet, "echo 1 > prices.csv")
    fleet.repo.set_limits(also_protected=["prices.csv"])
    assert fleet.tick().merged == []
    assert "prices.csv is a protected path" in waits(fleet)


def test_changes_that_pass_alone_and_fail_together_go_to_a_revise_run(fleet):
    fleet.repo.set_wiring(test="! [ -e ours ] || ! [ -e theirs ]")
    open_unmerged(fleet, "echo 1 > ours")
    fleet.repo.write("theirs", "1")
    fleet.repo.commit()
    result = fleet.tick("git mv ours mended")
    assert "fail with the default branch merged in" in fleet.prompt
    assert (result.record.function, result.merged) == ("revise", [1])
    assert "ours" not in fleet.files_on("main")


def test_a_commit_pushed_after_the_check_is_not_merged_unchecked(fleet, monkeypatch):
    record, merge = open_unmerged(fleet), GitForge.merge

    def overtaken(forge, view, pull, head):
        push_to(fleet, record.branch, "late.txt", "Unchecked")
        merge(forge, view, pull, head)

    monkeypatch.setattr(GitForge, "merge", overtaken)
    assert fleet.tick().merged == [1]
    assert "late.txt" not in fleet.files_on("main")


def test_a_merge_frees_its_slot_for_the_same_tick_but_not_while_paused(fleet):
    fleet.repo.set_tasks("First", "Second")
    fleet.repo.set_limits(max_open_prs=1)
    open_unmerged(fleet)
    steer.pause(fleet.project, "")
    assert fleet.tick().merged == []
    steer.resume(fleet.project)
    assert fleet.tick().merged == [1, 2]


@pytest.mark.parametrize("policy", ["checks", "reviews"])
def test_a_self_driven_route_applies_checks_and_leaves_reviews_waiting(fleet, policy):
    open_unmerged(fleet, then=policy)
    beginning = Beginning(fleet.project, self_driven=True)
    route(beginning)
    assert ("Merged #1." in beginning.notices) == (policy == "checks")
    assert policy == "checks" or "need a supervisor" in waits(fleet)
    assert fleet.starts == 1


def test_merging_the_default_branch_in_does_not_meet_a_request_for_changes(fleet):
    open_unmerged(fleet)  # whose change of policy moves the default branch
    steer.revise(fleet.project, 1, "Rename it.")
    result = fleet.tick("./promptctl finish --summary 'I disagree.' --outcome noop")
    assert (result.record.function, result.merged) == ("revise", [])
    assert "none was made" in waits(fleet)
    steer.revise(fleet.project, 1, "Rename it all the same.")
    assert fleet.tick("git mv work-* renamed").merged == [1]


def test_a_persons_edit_meets_a_request_for_changes_and_their_merge_of_main_does_not(fleet):
    branch = open_unmerged(fleet).branch
    steer.revise(fleet.project, 1, "Rename it.")
    fleet.run("exit 1")
    for command in ("switch", "-q", branch), ("merge", "--no-edit", "main"), ("switch", "-q", "main"):
        fleet.repo.git(*command)
    assert fleet.tick().merged == [] and "none was made" in waits(fleet)
    push_to(fleet, branch, "renamed.txt", "By hand")
    assert fleet.tick().merged == [1]


def test_a_request_goes_to_the_run_that_finishes_an_unfinished_revision(fleet):
    open_unmerged(fleet)
    steer.revise(fleet.project, 1, "Rename it.")
    assert fleet.run("./promptctl finish --summary Later. --outcome partial").outcome == "partial"
    assert fleet.tick("git mv work-* renamed").merged == [1] and "Rename it." in fleet.prompt
