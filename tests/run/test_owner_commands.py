"""The owner's side of the git forge."""

import pytest

from promptctl.core.errors import Problem
from promptctl.run import steer
from tests.support.runs import Fleet, refuse_pushes


def test_from_a_new_business_to_a_page_in_the_owners_checkout(make_repo):
    repo = make_repo("local-service")
    fleet = Fleet(repo, "echo 'The plan.' >> BUSINESS.md; ./promptctl finish --summary 'Wrote the plan'")
    assert "Pull request #1" in repo.promptctl("run").stdout
    assert "+The plan." in repo.promptctl("show", 1).stdout
    repo.promptctl("merge", 1)
    fleet.script = "mkdir -p site; echo '<h1>Acme</h1>' > site/index.html"
    assert repo.json("run", "--function", "product")["record"]["task"]
    repo.promptctl("merge", 2)
    assert repo.read("site/index.html") == "<h1>Acme</h1>\n"
    assert repo.git("status", "--porcelain") == ""
    assert "+<h1>Acme</h1>" in repo.promptctl("show", 2).stdout


@pytest.mark.parametrize("remote", [False, True])
def test_task_commits_one_file_and_none_of_the_owners_edits(fleet, remote):
    fleet.repo.set_tasks()
    if remote:
        fleet.repo.add_remote()
    fleet.repo.write("README.md", "Draft\n")
    text = 'Fix: the "café" $(menu) ../page'
    added = [fleet.repo.json("task", text, "--priority", number)["id"] for number in (2, 1)]
    assert added == ["fix-the-café-menu-page", "fix-the-café-menu-page-2"]
    assert fleet.repo.git("status", "--porcelain") == "M README.md"
    assert fleet.run().task == added[1]
    assert text in fleet.prompt


def test_a_task_that_cannot_be_pushed_is_kept(fleet, bare):
    refuse_pushes(bare, "main")
    assert "backlog/tidy-up.md" in fleet.repo.promptctl("task", "Tidy up", expect=2).stderr
    assert fleet.repo.read("backlog/tidy-up.md") == "# Tidy up\n"


@pytest.mark.parametrize(
    "text", [" ", "x" * 20_001, "Use ghp_" + "k3Yq8ZpR1mXv" + "7TnB4wLc9sDf" + "2HjA6uEo5gNi"]
)
def test_text_that_must_not_be_stored_is_refused(fleet, text):
    with pytest.raises(Problem, match=r"empty|limit|secret"):
        steer.add_task(fleet.project, text, {})


def test_merge_keeps_unrelated_edits_and_overwrites_none(fleet):
    fleet.run("echo run > a.txt")
    fleet.repo.write("README.md", "Draft\n")
    fleet.repo.write("a.txt", "Mine\n")
    assert "a.txt" in fleet.repo.promptctl("merge", 1, expect=2).stderr
    assert (fleet.repo.read("a.txt"), len(fleet.state.pulls)) == ("Mine\n", 1)
    (fleet.repo.root / "a.txt").unlink()
    fleet.repo.promptctl("merge", 1)
    assert (fleet.repo.read("a.txt"), fleet.repo.git("status", "--porcelain")) == ("run\n", "M README.md")
    assert "merged already" in fleet.repo.promptctl("merge", 1, expect=2).stderr


def test_merge_reaches_the_remote_and_the_checkout(fleet, bare):
    fleet.on_another_machine().run("echo run > a.txt")
    steer.merge(fleet.project, 1)
    assert fleet.repo.read("a.txt") == "run\n"
    assert fleet.repo.git("-C", bare, "rev-parse", "main") == fleet.repo.git("rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("by_hand", "verdict"),
    [
        ([("merge", "--no-ff", "-m", "Merge")], "merged"),
        ([("merge", "--squash"), ("branch", "-D")], "merged"),
        ([("branch", "-D")], "rejected"),
    ],
)
def test_a_branch_merged_or_deleted_by_hand_is_noticed(fleet, by_hand, verdict):
    fleet.repo.set_tasks("Only")
    branch = fleet.run().branch
    for command in by_hand:
        fleet.repo.git(*command, branch)
    fleet.repo.commit()
    assert fleet.tick().gate == "idle"
    assert steer.find_pull(fleet.project.view(), 1).state == verdict


def test_a_runs_text_cannot_redraw_the_terminal(fleet):
    fleet.run(
        "printf '\\033[2Jhidden' > a.txt; ./promptctl finish --summary \"$(printf '\\033]0;x [bold]y')\""
    )
    shown = fleet.repo.promptctl("show", 1).stdout
    assert ("\033" in shown, "[bold]y" in shown) == (False, True)


@pytest.mark.parametrize("preset", ["maintainer", "saas"])
def test_a_rehearsal_shows_a_pull_request_and_changes_nothing(make_repo, preset, tmp_path):
    repo = make_repo(preset)
    repo.set_tasks()
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    shown = repo.promptctl("run", "--rehearse").stdout
    assert all(text in shown for text in ("#1 Rehearse a run", "## Judgment calls", '"outcome": "delivered"'))
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_the_same_task_twice_is_one_task(fleet):
    first, second = (steer.add_task(fleet.project, "Tidy up", {}) for _ in range(2))
    assert (second.path, first.already, second.already) == (first.path, False, True)


def test_a_rewritten_default_branch_costs_no_revision_and_stops_nothing(fleet):
    branch = fleet.run("echo run > a.txt").branch
    fleet.repo.git("reset", "-q", fleet.repo.git("commit-tree", "HEAD^{tree}", "-m", "Start afresh"))
    assert fleet.run().task == "task-2"
    assert "shares no history" in fleet.repo.json("show", 1)["stat"]
    with pytest.raises(Problem, match="Cherry-pick"):
        steer.merge(fleet.project, 1)
    fleet.repo.git("cherry-pick", f"{branch}~2..{branch}")
    with pytest.raises(Problem, match="merged already"):
        steer.merge(fleet.project, 1)


def test_merge_does_not_leave_out_the_owners_unpushed_fix(fleet, bare):
    branch = fleet.run().branch
    fleet.repo.git("switch", "-q", branch)
    fleet.repo.git("commit", "-q", "--allow-empty", "-m", "My fix")
    with pytest.raises(Problem, match="Push them first"):
        steer.merge(fleet.project, 1)
    fleet.repo.git("push", "-q")
    assert "git switch main" in steer.merge(fleet.project, 1)[1]
    assert "My fix" in fleet.repo.git("log", "main")


def test_a_revision_waits_for_the_owner_to_leave_its_branch(fleet):
    fleet.repo.git("switch", "-q", fleet.run().branch)
    assert "Switch to another branch" in fleet.repo.promptctl("revise", 1, "More").stderr
    assert "Switch to another branch" in fleet.tick("echo more > more.txt").reason
    fleet.repo.git("switch", "-q", "main")
    assert fleet.tick().rescued[0].pr == 1


def test_an_edit_that_is_not_in_effect_is_told_once_and_before_the_engine_starts(fleet):
    fleet.repo.write("backlog/new.md", "# New\n")
    told = fleet.repo.promptctl("run").stderr
    assert told.count("not in effect") == 1
    assert told.index("not in effect") < told.index("Working")


def test_the_same_task_twice_is_one_task_even_if_another_begins_alike(fleet):
    texts = [f"One two three four five six seven eight {last}" for last in ("nine", "ten", "ten")]
    assert [steer.add_task(fleet.project, text, {}).already for text in texts] == [False, False, True]
