"""What becomes of a run's work."""

import json
import os
import subprocess

import jsonschema
import pytest

from promptctl.run import steer, transcript
from tests.support.runs import WORK

TOKEN = "ghp_" + "k3Yq8ZpR1mXv" + "7TnB4wLc9sDf" + "2HjA6uEo5gNi"


def test_the_pull_request_holds_the_work_and_a_record_that_fits_the_schema(fleet, bare):
    finish = "./promptctl finish --summary 'Added a page' --judgment-call 'Chose blue' --ask 'Buy a domain'"
    record = fleet.run(f"echo hi > page.html; git add -A; git commit -qm Page; {finish}")
    shown = fleet.repo.json("show", 1)
    assert all(text in shown["body"] for text in ("Added a page", "Chose blue", "Buy a domain"))
    assert "+hi" in shown["diff"]
    stored = json.loads(
        fleet.repo.git("-C", bare, "show", f"{record.branch}:prompts/runs/2027/03/01/{record.id}.json")
    )
    jsonschema.validate(stored, json.loads(fleet.repo.read("prompts/run-record.schema.json")))
    assert (stored["outcome"], stored["pr"], stored["task"]) == ("delivered", 1, "task-1")
    assert fleet.records == [record]


@pytest.mark.parametrize(
    ("script", "outcome", "delivered"),
    [
        ("echo x > a.txt", "delivered", "a.txt"),
        ("echo x > a.txt; git add -A; git commit -qm A", "delivered", "a.txt"),
        ("echo x > a.txt; git add -A; git commit -qm A; git switch -q main", "delivered", "a.txt"),
        ("git switch -qc elsewhere; echo x > a.txt; git add -A; git commit -qm A", "delivered", "a.txt"),
        ("git init -q site; echo x > site/a.txt", "delivered", "site/a.txt"),
        ("echo x > 'a \"é\" b.txt'; rm -rf .git", "delivered", 'a "é" b.txt'),
        ("rm README.md; mkdir README.md; echo x > README.md/a", "delivered", "README.md/a"),
        ("echo x > a.txt; exit 1", "partial", "a.txt"),
        ("echo '{' > prompts/routing.json", "partial", "prompts/routing.json"),
        ("./promptctl finish --summary 'I did everything'", "noop", None),
        ("git commit -q --allow-empty -m Nothing", "noop", None),
        ("echo success; exit 1", "failed", None),
    ],
)
def test_git_decides_the_outcome(fleet, script, outcome, delivered):
    record = fleet.run(script)
    assert record.outcome == outcome
    assert (
        delivered in fleet.files_on(record.branch)
        if delivered
        else (record.branch, fleet.state.pulls) == (None, {})
    )


def test_work_survives_the_deadline(fleet):
    fleet.repo.set_limits(minutes_per_run=0.02)
    record = fleet.run("echo 1 > a.txt; git add -A; git commit -qm A; echo 2 > b.txt; sleep 60")
    assert (record.outcome, "deadline" in record.errors[0]) == ("partial", True)
    assert {"a.txt", "b.txt"} <= fleet.files_on(record.branch)


def test_a_run_leaves_the_owners_checkout_alone_and_sees_none_of_it(fleet):
    fleet.repo.write("README.md", "My draft\n")
    fleet.repo.write("notes.txt", "Private\n")
    before = fleet.repo.git("status", "--porcelain", "--branch")
    record = fleet.run(f'test ! -e notes.txt; test -z "$(git remote)"; {WORK}')
    assert record.outcome == "delivered"
    assert fleet.repo.git("status", "--porcelain", "--branch") == before


def test_nothing_that_a_run_plants_in_its_clone_is_executed(fleet):
    planted = fleet.outside / "planted"
    script = f"""
        git init -q nested; echo x > nested/a.txt; echo x > a.txt; echo '* filter=evil' > .gitattributes
        for folder in . nested; do
            git -C $folder config filter.evil.clean 'touch {planted}'
            git -C $folder config core.fsmonitor 'touch {planted}'
        done"""
    assert fleet.run(script).outcome == "delivered"
    assert not planted.exists()


def test_what_setup_and_test_leave_behind_is_not_delivered(fleet):
    fleet.repo.set_wiring(
        setup="mkdir deps; echo 1 > deps/a; echo x >> README.md", test="test -e deps/a; touch log"
    )
    assert fleet.run("true").outcome == "noop"
    record = fleet.run("echo x > a.txt")
    changed = fleet.repo.git("diff", "--name-only", "main", record.branch, "--", ":!prompts/runs")
    assert changed.split() == ["a.txt", "backlog/task-2.md"]


def test_a_failing_setup_starts_no_engine_and_costs_nothing(fleet):
    fleet.repo.set_wiring(setup="echo no such package; exit 1")
    record = fleet.run()
    assert (record.outcome, record.cost_usd, fleet.starts) == ("failed", 0, 0)
    assert "no such package" in record.errors[0]


def test_setup_never_sees_a_runs_files(fleet):
    fleet.repo.set_wiring(setup="test ! -e planted.sh")
    fleet.run("echo x > planted.sh")
    steer.revise(fleet.project, 1, "Again")
    assert fleet.run("echo y >> planted.sh").outcome == "delivered"


@pytest.mark.parametrize(
    "script",
    [
        "echo 'usd_per_day: 999' >> prompts/goals.md",
        f"echo {TOKEN} > key; git add -A; git commit -qm Key; git mv key a; echo x > a",
    ],
)
def test_work_that_fails_inspection_stays_on_the_machine(fleet, bare, script):
    record = fleet.run(f"echo {TOKEN}; {script}")
    assert (record.outcome, record.branch, list(fleet.state.held)) == ("blocked", None, [record.id])
    assert fleet.repo.git("-C", bare, "branch", "--format=%(refname:short)").split() == [
        "claude/journal",
        "main",
    ]
    assert fleet.repo.git("diff", "--name-only", "main", f"refs/promptctl/held/{record.id}")
    assert TOKEN not in fleet.repo.git("-C", bare, "log", "-p", "--all")
    assert TOKEN not in transcript.transcript_path(fleet.project, record.id).read_text()
    assert fleet.run(WORK).task == "task-2"


def test_finish_says_what_would_stop_delivery_while_the_run_can_mend_it(fleet):
    record = fleet.run(f"""
        echo x >> promptctl.yml; echo x > a.txt
        ./promptctl finish --summary Done > {fleet.outside}/said && exit 1
        git checkout promptctl.yml; ./promptctl finish --summary Mended""")
    assert "promptctl.yml" in (fleet.outside / "said").read_text()
    assert (record.outcome, record.summary) == ("delivered", "Mended")


def test_a_change_to_the_standing_prompt_waits_for_the_owner(fleet):
    fleet.run("echo More >> CLAUDE.md")
    assert fleet.state.pull_numbered(1).needs_owner == ["CLAUDE.md"]


def test_parallel_pull_requests_share_no_file(fleet):
    for _ in range(3):
        fleet.run(f"{WORK}; ./promptctl finish --summary Done --lesson 'The same lesson' --note 'A note'")
    for number in (3, 1, 2):
        steer.merge(fleet.project, number)
    assert len(list(fleet.repo.root.glob("prompts/lessons/product/*"))) == 3


def test_transcripts_are_bounded(fleet, monkeypatch):
    monkeypatch.setattr(transcript, "RUN_BYTES", 100_000)
    monkeypatch.setattr(transcript, "ALL_BYTES", 250_000)
    for _ in range(3):
        fleet.run("yes \"$(printf '%0999d' 0)\" | head -300")
        fleet.clock.advance(minutes=1)
    sizes = [file.stat().st_size for file in (fleet.project.state_folder / "transcripts").iterdir()]
    assert len(sizes) == 2 and sum(sizes) < 250_000


def test_work_with_no_shared_history_is_held_and_stops_no_later_run(fleet):
    record = fleet.run("git switch -q --orphan pages; echo hi > index.html; git add -A; git commit -qm Pages")
    assert (record.outcome, list(fleet.state.held)) == ("blocked", [record.id])
    assert fleet.repo.git("show", f"refs/promptctl/held/{record.id}:index.html") == "hi"
    assert fleet.run(WORK).pr == 1


def test_the_journal_takes_only_the_first_findings(fleet):
    record = fleet.run("mkdir -p .github; for n in $(seq 30); do echo $n > .github/$n; done")
    assert record.errors[20:] == ["And 10 more."]


def test_edits_left_in_a_stash_are_kept_and_the_record_says_how_to_get_them(fleet):
    record = fleet.run("echo 1 > a.txt; git stash -qu; echo 2 > b.txt; git add -A; git stash -q")
    for error in record.errors:
        fleet.repo.git(*error.partition(": git ")[2].split())
    assert (fleet.repo.read("a.txt"), fleet.repo.read("b.txt")) == ("1\n", "2\n")


def test_a_commit_left_on_a_detached_head_is_kept_and_a_mere_look_is_not(fleet):
    look = "git switch -q --detach HEAD^; git switch -q -"
    try_out = "git switch -q --detach; echo 1 > a.txt; git add -A; git commit -qm Try; git switch -q -"
    record = fleet.run(f"{look}; {try_out}; {WORK}")
    (error,) = record.errors
    assert fleet.repo.git("show", f"{error.split()[-1].rstrip('.')}:a.txt") == "1"
    assert record.outcome == "delivered" and "a.txt" not in fleet.files_on(record.branch)


def test_a_file_that_the_run_made_unreadable_is_delivered(fleet):
    fleet.script = "echo 1 > a.txt; chmod 000 a.txt"
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    subprocess.run([*as_a_user, "./promptctl", "run"], cwd=fleet.repo.root, check=True)
    assert "a.txt" in fleet.files_on(fleet.state.pull_numbered(1).branch)


def test_a_run_packs_the_repository_once_git_thinks_it_due(fleet):
    repo = fleet.repo
    repo.git("config", "gc.autoPackLimit", "1")
    repo.git("-c", "gc.auto=0", "repack", "-dq")
    assert "packs: 2" in repo.git("count-objects", "-v")
    fleet.run()
    assert "packs: 1" in repo.git("count-objects", "-v")


def test_a_fetch_of_the_journal_does_not_wade_through_the_owners_own_commits(fleet, bare, monkeypatch):
    fleet.run()
    other = fleet.on_another_machine()
    fleet.run()
    other.repo.git("commit", "-q", "--allow-empty", "-m", "Unpushed")
    monkeypatch.setenv("GIT_TRACE_PACKET", str(trace := fleet.outside / "trace"))
    other.project.view()
    assert "fetch> have" in trace.read_text()
    assert f"have {other.repo.git('rev-parse', 'HEAD')}" not in trace.read_text()


def test_editor_settings_are_work_unless_setup_made_them_and_a_placeholder_is_not(fleet):
    fleet.repo.set_wiring(setup="mkdir .idea; echo 1 > .idea/made")
    record = fleet.run("mkdir .vscode; echo {} > .vscode/launch.json; touch .bashrc; git add -A")
    found = fleet.files_on(record.branch) & {".vscode/launch.json", ".bashrc", ".idea/made"}
    assert found == {".vscode/launch.json"}


def test_a_blocked_run_keeps_its_task_even_if_its_tests_fail(fleet):
    fleet.repo.set_wiring(test="! ls work-*")
    record = fleet.run(f"{WORK}; ./promptctl finish --summary Half --outcome blocked --blocked-by-tooling DB")
    assert record.outcome == "blocked" and "backlog/task-1.md" in fleet.files_on(record.branch)
    assert fleet.state.pull_numbered(1).failing
