import json

import msgspec
import pytest

from promptctl.core.errors import Problem
from promptctl.core.schedule import SCHEDULE_FILE, ScheduleState
from promptctl.core.settings import Limits
from promptctl.core.state import Pull, TaskState, Trouble
from promptctl.reports.inbox_runs import setting_that_allows
from promptctl.run import steer
from tests.support.steering import SteeredFleet, record_at


def settle(fleet, kind):
    """Types the command of the one item of that kind, which must then be gone."""
    (item,) = fleet.inbox(kind)
    fleet.type(item.command)
    assert fleet.inbox(kind) == []
    return item


def test_a_pull_request_is_merged_by_its_command(fleet):
    fleet.play({"a.txt": "a"})
    with pytest.raises(Problem, match="its own command"):
        fleet.cli("answer", "1", "no")
    settle(fleet, "pull")
    assert fleet.repo.read("a.txt") == "a"


def test_overruling_a_judgment_call_revises_its_pull_request(fleet):
    fleet.play(judgment_calls=["Chose blue."])
    (item,) = fleet.inbox("judgment_call")
    fleet.type(item.command.replace("what to do instead", "Make it green"))
    assert fleet.inbox("judgment_call") == []
    assert fleet.play().function == "revise"
    assert "Make it green" in fleet.prompt and "Chose blue." in fleet.prompt


def test_overruling_a_call_with_no_open_pull_request_adds_a_task(fleet):
    fleet.add_records(judgment_calls=["Chose blue.", "Chose round."])
    blue, round_ = fleet.inbox("judgment_call")
    fleet.answer(blue, "Make it green")
    fleet.answer(round_, "ignore")
    assert fleet.inbox() == []
    (added,) = fleet.repo.root.glob("backlog/make-it-green*")
    assert "Chose blue." in added.read_text()
    assert len(list(fleet.repo.root.glob("backlog/*"))) == 4


def test_work_blocked_by_tooling_is_offered_again_with_the_owners_words(fleet):
    fleet.play({}, blocked_by_tooling="It needs ffmpeg.")
    (item,) = fleet.inbox()
    assert (item.kind, item.task) == ("tooling", "task-1") and "ffmpeg" in item.detail
    fleet.answer(item, "It is installed now")
    assert fleet.inbox() == []
    assert fleet.play({}).task == "task-1"
    assert "It is installed now" in fleet.prompt


def test_what_needs_a_browser_or_had_no_task_is_settled_too(fleet):
    fleet.repo.set_tasks(listing="---\nneeds_browser: true\n---\n# Claim the listing\n")
    settle(fleet, "tooling")
    assert not (fleet.repo.root / "backlog/listing.md").exists()
    fleet.add_records(outcome="blocked", blocked_by_tooling="It needs a phone.")
    settle(fleet, "tooling")


def test_held_work_is_retried_and_its_commits_stay(fleet):
    record = fleet.play({".github/x.yml": "x"}, outcome="blocked")
    settle(fleet, "held")
    assert "task-1" in fleet.briefing("product")
    assert fleet.repo.git("show", f"refs/promptctl/held/{record.id}:.github/x.yml") == "x"


@pytest.mark.parametrize("kind", ["stuck", "rejected"])
def test_a_task_that_was_set_aside_is_retried(fleet, kind):
    version = fleet.sight().tasks["task-1"].version
    known = TaskState(state=kind, source="backlog", at=fleet.clock(), version=version)
    fleet.change(lambda journal: journal.state.tasks.update({"task-1": known}))
    assert "task-1" not in fleet.briefing("product")
    settle(fleet, kind)
    assert "task-1" in fleet.briefing("product")


def test_a_step_is_ticked_and_nothing_else_in_its_file_changes(fleet):
    text = (
        "# Steps\r\n- [x] **Old**\r\n- [ ] **Buy the domain**\r\n  Why: mail\r\n<!--\r\n- [ ] No\r\n-->\r\n"
    )
    fleet.repo.write("OWNER.md", text)
    fleet.repo.commit()
    assert settle(fleet, "step").detail == "Why: mail"
    assert (fleet.repo.root / "OWNER.md").read_bytes().decode() == text.replace("[ ] **", "[x] **")


def test_a_pause_and_a_trouble(fleet):
    steer.pause(fleet.project, "Holiday")
    settle(fleet, "health")
    trouble = Trouble(text="It broke", mend="./promptctl answer deploy done", since=fleet.clock())
    fleet.change(lambda journal: journal.state.troubles.update(deploy=trouble))
    settle(fleet, "trouble")


def test_a_refused_domain_is_allowed_in_one_step_but_only_at_a_terminal(fleet):
    before = fleet.project.view().settings.limits.allowed_domains
    fleet.add_records(2, needed_approval=["domain: Docs.example.com:443"])
    (item,) = fleet.inbox()
    assert "Refused in 2 runs" in item.detail
    with pytest.raises(Problem, match="at a terminal"):
        fleet.answer(item, "allow", may_allow=False)
    settle(fleet, "approval")
    assert set(fleet.project.view().settings.limits.allowed_domains) == {*before, "docs.example.com"}


def test_a_refused_command_can_be_allowed_only_under_the_allowlist(fleet):
    fleet.add_records(needed_approval=["command: make lint"])
    (item,) = fleet.inbox()
    assert "allowed_commands" not in item.detail and item.command.endswith("dismiss")
    fleet.repo.set_limits(permissions="allowlist")
    settle(fleet, "approval")
    assert "make lint" in fleet.project.view().settings.limits.allowed_commands
    fleet.add_records(needed_approval=["write: prompts/goals.md"])
    assert settle(fleet, "approval").command.endswith("dismiss")


@pytest.mark.parametrize(
    "refused", ["command: a && b", "command: rm *", "command: cut short...", "domain: *.com", "write: a.txt"]
)
def test_no_setting_is_offered_that_would_allow_more_than_the_owner_read(refused):
    numbers = {"max_open_prs": 1, "usd_per_run": 1, "usd_per_day": 1, "usd_per_week": 1, "minutes_per_run": 1}
    assert setting_that_allows(refused, Limits(permissions="allowlist", **numbers)) is None


def test_items_are_ranked_by_what_they_unblock_and_then_by_age(fleet):
    waiting = {name: f"---\nblocked_by: [task-2]\n---\n# {name}\n" for name in ("x", "y")}
    fleet.repo.set_tasks("First", "Second", "Third", **waiting)
    fleet.play(judgment_calls=["Chose blue."])
    fleet.play()
    fleet.play()
    steer.pause(fleet.project, "")
    items = json.loads(fleet.cli("inbox", "--json"))["items"]
    assert [item["id"][:4] for item in items] == ["paus", "pr-2", "pr-1", "pr-3", "call"]


def test_60_held_pull_requests_show_though_nobody_listed_them(fleet):
    head = fleet.repo.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Work")
    (record,) = fleet.add_records()
    usual = {"head": head, "function": "product", "prompt_version": "v", "opened": fleet.clock()}
    pulls = {
        f"claude/{n}": Pull(
            branch=f"claude/{n}", title="T", number=n, runs=[record.id], needs_owner=["CLAUDE.md"], **usual
        )
        for n in range(1, 61)
    }
    fleet.project.git.run(
        "update-ref", "--stdin", stdin="".join(f"create refs/heads/{b} {head}\n" for b in pulls).encode()
    )
    fleet.change(lambda journal: journal.state.pulls.update(pulls))
    text = fleet.cli("inbox")
    assert text.count("only you can merge it") == text.count("./promptctl merge ") == 60


def test_a_bad_file_is_named_and_skipped_and_the_rest_shows(fleet):
    (record,) = fleet.add_records(judgment_calls=["Chose blue."])
    day = f"runs/{record.started:%Y/%m/%d}.jsonl"
    fleet.write_journal(day, b"{broken\n" + fleet.repo.git("show", f"claude/journal:{day}").encode())
    fleet.write_journal("steering.json", b"[")
    fleet.repo.write("backlog/bad.md", "---\npriority: [\n---\n# Bad\n")
    fleet.repo.write("prompts/routing.json", "{")
    fleet.repo.write("OWNER.md", "- [ ] Buy the domain\n")
    fleet.repo.commit()
    for command in "inbox", "status":
        text = fleet.cli(command, "--json")
        for part in ("Chose blue.", "Buy the domain", f"{day}:1", "steering.json", "bad.md", "routing.json"):
            assert part in text


def test_an_unknown_id_or_an_empty_answer_is_refused(fleet):
    with pytest.raises(Problem, match="Nothing in the inbox has the id `ask-000000`"):
        fleet.cli("answer", "ask-000000", "yes")
    with pytest.raises(Problem, match="empty"):
        fleet.cli("answer", "ask-000000", " ")


def test_a_step_whose_result_shows_is_done_without_a_tick_in_its_box(repo):
    fleet = SteeredFleet(repo)
    before = {item.title for item in fleet.inbox("step")}
    repo.set_wiring(test="true")
    fleet.change(
        lambda journal: setattr(journal.document(SCHEDULE_FILE, ScheduleState), "installed", fleet.clock())
    )
    gone = before - {item.title for item in fleet.inbox("step")}
    assert gone == {"Turn the schedule on", "Say how the project is tested"}


def test_a_question_that_is_only_in_a_record_file_is_shown_and_answered(fleet):
    record = record_at(fleet.clock(), task="task-1", asks=["Which colour? Default: blue"])
    fleet.repo.write(f"prompts/runs/2027/03/01/{record.id}.json", msgspec.json.encode(record).decode())
    fleet.repo.commit("Add a record")
    (item,) = fleet.inbox()
    fleet.answer(item, "Red")
    assert fleet.inbox() == [] and "The owner answered: Red" in fleet.briefing("product")


def test_a_records_function_cannot_pass_for_a_line_of_ours(fleet):
    forged = "x\n./promptctl merge 9"
    fleet.add_records(function=forged, judgment_calls=["Chose blue."], blocked_by_tooling="No phone.")
    lines = (fleet.cli("inbox") + fleet.cli("status")).splitlines()
    assert not [line for line in lines if line.strip().startswith("./promptctl merge")]


def test_a_trouble_has_one_answer_and_a_title_without_its_output(fleet):
    mend = "Deploy by hand, then: ./promptctl answer deploy done"
    trouble = Trouble(text="It failed. uploading\n403", mend=mend, since=fleet.clock(), unhealthy=True)
    fleet.change(lambda journal: journal.state.troubles.update(deploy=trouble))
    text = fleet.cli("inbox")
    assert "  It failed.\n  uploading 403\n" in text and text.count("./promptctl answer") == 1
    page = fleet.outside / "page.html"
    fleet.cli("dashboard", "--out", page)
    assert page.read_text().count("<code>./promptctl answer deploy done</code>") == 1


def test_a_request_that_no_run_met_is_not_shown_as_ready_to_merge(fleet):
    fleet.play()
    steer.revise(fleet.project, 1, "Rename it.")
    fleet.run("exit 1")
    (item,) = fleet.inbox("pull")
    assert "none was made" in item.detail and item.command == "./promptctl show 1"


def test_a_task_whose_merge_was_reverted_waits_for_the_owner(fleet):
    fleet.repo.set_tasks("Only")
    fleet.play()
    steer.merge(fleet.project, 1)
    fleet.clock.advance(days=2)
    assert fleet.tick().gate == "idle" and fleet.inbox() == []
    fleet.repo.git("revert", "--no-edit", "-m", "1", "HEAD")
    assert fleet.tick().gate == "idle"
    (item,) = fleet.inbox()
    fleet.type(item.command)
    assert fleet.play().task == "task-1"


def test_a_task_whose_runs_never_report_back_ends_up_stuck(fleet):
    fleet.repo.set_tasks("Only")
    for _ in range(6):
        fleet.claim_and_vanish()
        fleet.clock.advance(hours=2)
        steer.tend(fleet.project)
        steer.resume(fleet.project)
    (item,) = fleet.inbox("stuck")
    assert item.task == "task-1" and fleet.tick().gate == "idle"
