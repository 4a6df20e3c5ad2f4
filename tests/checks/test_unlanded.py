import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from promptctl.core.errors import Problem
from promptctl.core.state import Lease, Pull
from promptctl.reports.unlanded import unlanded
from promptctl.reports.unlanded_dismissed import DISMISSED_FILE
from promptctl.run.dismiss import dismiss_branch
from promptctl.store.project import Project
from tests.support.repos import git

NOW = datetime.now(UTC)


def edit(repo, lines=None, **files):
    """One commit that replaces lines of app.py by number, and writes whole files."""
    text = repo.read("app.py")
    for number, line in (lines or {}).items():
        text = text.replace(f"line {number}\n", f"{line}\n")
    for path, content in ({"app.py": text} | files).items():
        repo.write(path, content)
    repo.commit(f"On {repo.git('branch', '--show-current')}")
    return repo.git("rev-parse", "HEAD")


def branch(repo, name, *commits):
    repo.git("switch", "-qc", name, "main")
    head = [edit(repo, lines) for lines in commits][-1]
    repo.git("switch", "-q", "main")
    return head


def squash(repo, name):
    repo.git("merge", "--squash", name)
    repo.commit("Squashed")


def host_pull(repo, number, commit):
    repo.git("push", "-q", "origin", f"{commit}:refs/pull/{number}/head")


def journal_pull(repo, name, head, state):
    about = {"title": "A change", "function": "product", "prompt_version": "a", "opened": NOW, "runs": []}
    pull = Pull(branch=name, head=head, number=7, state=state, closed=NOW, **about)
    Project(repo.root).transact(
        "Note",
        lambda view: (
            view.journal.state.pulls.update({name: pull}) if state == "open" else view.journal.archive(pull)
        ),
    )


def judged(repo, sweep=True):
    project = Project(repo.root)
    report = unlanded(project, project.view(), sweep=sweep)
    return {found.branch: (found.status, found.commits, found.pr) for found in report.branches}


def test_many_stranded_branches_are_listed_by_a_few_processes(plain, monkeypatch):
    bare = plain.add_remote()
    remote = Project(bare).git
    for number in range(30):
        commit = remote.commit_files(plain.git("rev-parse", "main"), {f"{number}.txt": b"work"}, "Work")
        git(bare, "branch", f"old-{number}", commit)
    calls, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda *args, **options: calls.append(args) or run(*args, **options)
    )
    project = Project(plain.root)
    assert len(unlanded(project, project.view(), sweep=True).stranded) == 30
    assert len(calls) < 25


@pytest.mark.parametrize("main_moved", [False, True])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_work_is_landed_even_after_the_default_branch_edits_the_same_lines(plain, how, main_moved):
    branch(plain, "work", {5: "five"}, {20: "twenty"})
    edit(plain, {7: "close by"} if main_moved else None, other="x")
    if how == "squash":
        squash(plain, "work")
    else:
        plain.git(*(("merge", "work") if how == "merge" else ("cherry-pick", "work~1", "work")))
    plain.write("app.py", "rewritten\n")
    plain.commit()
    assert judged(plain) == {"work": ("landed", 0, None)}


def test_a_branch_that_merged_the_default_branch_and_was_squashed_with_another_is_landed(plain):
    branch(plain, "work", {5: "five"}, {20: "twenty"})
    edit(plain, {10: "ten"})
    plain.git("switch", "-q", "work")
    plain.git("merge", "main")
    plain.git("switch", "-q", "main")
    plain.git("merge", "--squash", "work")
    edit(plain, {28: "something else"})
    assert judged(plain)["work"][0] == "landed"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({5: "line 5\nreturn"}, {20: "line 20\nreturn"}),
        ({5: "    five"}, {5: "five"}),
        ({5: "five", 20: "twenty"}, {5: "five"}),
    ],
    ids=["elsewhere in the file", "other indentation", "only a part"],
)
def test_a_similar_change_is_not_the_work(plain, ours, theirs):
    branch(plain, "work", ours)
    edit(plain, theirs)
    assert judged(plain) == {"work": ("stranded", 1, None)}


def test_doing_again_what_the_default_branch_reverted_is_not_landed(plain):
    branch(plain, "older", {1: "one"})
    edit(plain, {5: "five"})
    plain.git("revert", "--no-edit", "HEAD")
    branch(plain, "again", {5: "five"})
    assert judged(plain)["again"][0] == "stranded"


def test_work_inside_a_merge_commit_counts(plain):
    branch(plain, "work", {5: "five"})
    squash(plain, "work")
    plain.git("switch", "-q", "work")
    plain.git("merge", "--no-commit", "main")
    edit(plain, {20: "slipped in"})
    assert judged(plain)["work"] == ("stranded", 1, None)


@pytest.mark.parametrize("how", ["squash", "merge"])
def test_commits_pushed_after_the_merge_are_stranded_and_name_the_pull_request(plain, how):
    plain.add_remote()
    host_pull(plain, 12, branch(plain, "work", {5: "five"}, {6: "six"}))
    plain.git("merge", "--squash" if how == "squash" else "--no-ff", "work")
    plain.commit()
    plain.git("switch", "-q", "work")
    edit(plain, {20: "late"})
    assert judged(plain) == {"work": ("stranded", 1, 12)}


def test_a_pull_request_closed_unmerged_is_never_landed(plain):
    plain.add_remote()
    host_pull(plain, 3, branch(plain, "hosted", {5: "five"}))
    journal_pull(plain, "rejected", branch(plain, "rejected", {6: "six"}), "rejected")
    project = Project(plain.root)
    found = unlanded(project, project.view(), sweep=True).branches
    assert [(one.status, one.pr, one.pr_state) for one in found] == [
        ("pull_request", 3, None),
        ("pull_request", 7, "rejected"),
    ]


@pytest.mark.parametrize(("state", "status"), [("open", "pull_request"), ("merged", "landed")])
def test_the_journal_knows_pull_requests_where_there_is_no_remote(plain, state, status):
    journal_pull(plain, "work", branch(plain, "work", {5: "five"}), state)
    assert {name: found[0] for name, found in judged(plain).items()} == {"work": status}


def test_a_local_branch_behind_its_squashed_and_deleted_pull_request_is_landed(plain):
    plain.add_remote()
    branch(plain, "work", {5: "draft"})
    other = plain.clone("other", "-b", "work")
    other.write("app.py", "final\n")
    other.commit()
    host_pull(other, 4, "HEAD")
    other.git("switch", "-q", "main")
    squash(other, "work")
    other.git("push", "-q", "origin", ":work")
    assert judged(plain)["work"] == ("landed", 0, 4)


@pytest.mark.parametrize(("minutes", "status"), [(30, "in_flight"), (-30, "stranded")])
def test_the_branch_of_a_run_in_flight_is_not_stranded(plain, minutes, status):
    branch(plain, "work", {5: "five"})
    about = {"run": "r", "function": "product", "prompt_version": "a", "started": NOW, "allowance_usd": 1}
    lease = Lease(branch="work", expires=NOW + timedelta(minutes=minutes), **about)
    Project(plain.root).transact("Claim", lambda view: view.journal.state.leases.update(r=lease))
    assert judged(plain) == {"work": (status, 1, None)}


def test_a_shallow_detached_clone_gets_the_right_answer(plain):
    plain.add_remote()
    branch(plain, "done", {5: "five"}, {6: "six"})
    branch(plain, "lost", {10: "ten"}, {11: "eleven"})
    squash(plain, "done")
    clone = plain.clone("ci", "--depth=1", "-b", "lost")
    clone.git("switch", "-q", "--detach")
    assert judged(clone, sweep=False) == {"lost": ("stranded", 2, None)}
    assert judged(clone) == {"done": ("landed", 0, None), "lost": ("stranded", 2, None)}


def test_a_shallow_clone_that_cannot_be_deepened_says_so(plain):
    plain.add_remote()
    edit(plain, {1: "one"})
    clone = plain.clone("ci", "--depth=1")
    clone.git("remote", "remove", "origin")
    branch(clone, "work", {5: "five"})
    with pytest.raises(Problem, match="shallow"):
        judged(clone)


def test_a_dismissed_branch_counts_again_once_it_gains_commits(plain):
    plain.add_remote()
    head = branch(plain, "old", {5: "five"}, {6: "six"})
    plain.write(DISMISSED_FILE, "\ufeff# Not wanted\r\nnonsense")
    assert dismiss_branch(Project(plain.root), "origin/old") == [f"old {head}"]
    assert dismiss_branch(Project(plain.root), "old") == []
    assert judged(plain) == {"old": ("dismissed", 2, None)}
    plain.commit()
    plain.git("switch", "-q", "old")
    edit(plain, {7: "seven"})
    assert judged(plain) == {"old": ("stranded", 1, None)}


def test_the_command(repo):
    repo.write("app.py", "line 1\n")
    repo.commit()
    assert "no branch of work" in repo.promptctl("unlanded", "--sweep").stdout
    branch(repo, "idea", {1: "one"})
    assert repo.promptctl("unlanded").stdout == "main: landed\n"
    assert "idea: stranded, 1 commit in no pull" in repo.promptctl("unlanded", "--sweep", expect=1).stdout
    assert "Did you mean `idea`" in repo.promptctl("unlanded", "--dismiss", "ideas", expect=2).stderr
    repo.promptctl("unlanded", "--dismiss", "idea")
    assert repo.json("unlanded", "--sweep")["branches"][0]["status"] == "dismissed"


def test_work_that_no_pull_request_could_carry_gets_a_remedy_that_works(repo):
    repo.add_remote()
    repo.write("prompt.md", "Not pushed\n")
    repo.git("commit", "-qam", "Edit")
    assert repo.promptctl("unlanded", expect=1).stdout.endswith(": git push\n")
    repo.git("switch", "-q", "--detach")
    assert repo.promptctl("unlanded", expect=1).stdout.endswith(": git switch -c NAME\n")


def test_work_taken_piece_by_piece_between_other_edits_is_landed(plain):
    for name, first, second in ("a", 2, 12), ("b", 18, 27):
        branch(plain, name, {first: f"{name} first"}, {second: f"{name} second"})
    for name in "ab":
        plain.git("cherry-pick", "-x", f"{name}~1")
        plain.write("app.py", plain.read("app.py").replace(f"{name} first", "reworded"))
        plain.commit()
        plain.git("cherry-pick", name)
    assert judged(plain) == {"a": ("landed", 0, None), "b": ("landed", 0, None)}


def test_a_run_s_branch_has_its_pull_request(repo):
    repo.add_remote()
    repo.set_tasks("Write a note")
    repo.use_script("echo note > note.txt; git add -A; git commit -qm Note")
    record = repo.json("run")["record"]
    assert judged(repo) == {record["branch"]: ("pull_request", 2, record["pr"])}
