"""Whole runs that take their task from Linear."""

import pytest

from tests.support.runs import WORK, Fleet

PLAN = "./promptctl plan 'Write a CSV.'"
ASK = "./promptctl finish --summary Stuck. --outcome blocked --ask 'Which separator?'"


@pytest.fixture
def fleet(repo, linear):
    repo.set_wiring(tasks=[linear.source()])
    return Fleet(repo)


def test_a_supervised_run_moves_the_ticket_along_and_never_holds_the_key(fleet, linear, github):
    github.host(fleet.repo)
    ticket, worked, late = linear.add("Export for Initech"), fleet.outside / "env", []
    linear.fail(
        500, when=lambda request: "mutation" in request.json["query"] and late.append(worked.exists())
    )
    finish = "./promptctl finish --summary Done. --judgment-call 'Used commas.'"
    fleet.run(f"{PLAN}; env > {worked}; {WORK}; {finish}")
    (pull,) = fleet.state.pulls.values()
    _, plan, ending = linear.comments_on(ticket)
    assert late[:4] == [False, False, False, True]  # the plan and the move came before the work
    assert "Write a CSV." in plan and "Used commas." in ending and pull.url in ending
    assert linear.state_of(ticket) == "In Review" and list(linear.attachments) == [(ticket, pull.url)]
    assert linear.key not in worked.read_text()
    assert "Initech" not in fleet.repo.git("log", "-p", "origin/claude/journal") + str(github.pulls)


def test_a_failed_run_puts_the_ticket_back_even_if_linear_hears_of_it_late(fleet, linear):
    ticket, failed = linear.add("Export", state="Backlog"), fleet.outside / "failed"
    linear.fail(503, when=lambda request: failed.exists())
    assert fleet.run(f"{PLAN}; touch {failed}; exit 1").outcome == "failed"
    assert linear.state_of(ticket) == "In Progress"
    linear.faults.clear()
    fleet.clock.advance(minutes=5)
    fleet.tick()
    assert linear.state_of(ticket) == "Backlog"


def test_a_ticket_waits_on_its_question_until_a_member_replies(fleet, linear):
    ticket = linear.add("Export")
    fleet.run(f"{PLAN}; {ASK}")
    (question,) = (comment for comment in linear.comments if "Which separator?" in comment["body"])
    linear.comment(ticket, "Any news?")
    linear.comment(ticket, "Pipes", parent=question, user={"guest": True, "app": False})
    assert "waiting on the owner's answer" in fleet.tick().reason
    linear.comment(ticket, "Semicolons", parent=question)
    assert fleet.run(WORK).task == ticket
    assert "Semicolons" in fleet.prompt and "Pipes" not in fleet.prompt


def test_a_ticket_that_needs_a_browser_is_marked_once(fleet, linear):
    ticket = linear.add("Renew the domain", labels=["needs-browser"])
    assert [fleet.tick().gate for _ in range(2)] == ["idle", "idle"]
    (comment,) = linear.comments_on(ticket)
    assert comment.startswith("**Blocked by tooling.**") and linear.state_of(ticket) == "Todo"


def test_a_hosted_routine_does_it_all_with_the_key_in_its_environment(fleet, linear):
    other, ticket = linear.add("Import"), linear.add("Export")
    fleet.repo.add_remote()
    routine = fleet.repo.clone("routine", "--depth=1")
    assert [task["id"] for task in routine.json("route")["tasks"]] == [other, ticket]
    routine.promptctl("plan", "Write a CSV.", "--task", ticket)
    assert (linear.state_of(other), linear.state_of(ticket)) == ("Todo", "In Progress")
    routine.write("export.csv", "a,b\n")
    routine.promptctl("finish", "--summary", "Done.", "--judgment-call", "Used commas.")
    plan, ending = linear.comments_on(ticket)
    assert "Write a CSV." in plan and "Used commas." in ending and "show 1" in ending
    assert linear.state_of(ticket) == "In Review" and not linear.comments_on(other)


def test_each_team_has_its_own_state_names(fleet, linear):
    linear.add_team("WEB", {"Next": "unstarted", "Doing": "started", "QA": "started"})
    web = linear.source(team="WEB", states={"in_progress": "Doing", "in_review": "QA"})
    fleet.repo.set_wiring(tasks=[linear.source(), web])
    ticket = linear.add("Export", team="WEB", state="Next")
    assert not fleet.run(f"{PLAN}; {WORK}").errors
    assert linear.state_of(ticket) == "QA"


def test_a_ticket_that_is_given_to_another_team_holds_up_no_tick(fleet, linear):
    linear.add_team("OPS", {"Next": "unstarted"})
    ticket, worked = linear.add("Export"), fleet.outside / "worked"
    linear.fail(500, when=lambda _: worked.exists() and linear.issues[ticket].update(team={"key": "OPS"}))
    fleet.run(f"{PLAN}; {WORK}; touch {worked}")
    fleet.clock.advance(minutes=5)
    assert fleet.tick().gate == "idle" and not fleet.state.notices


def test_the_ticket_is_in_progress_though_the_engine_states_no_plan(fleet, linear):
    first, worked = linear.add("Import"), fleet.outside / "worked"
    states = []
    linear.fail(500, when=lambda _: worked.exists() and states.append(linear.state_of(first)))
    fleet.run(f"touch {worked}; exit 1")
    assert states[0] == "In Progress" and linear.state_of(first) == "Todo"


@pytest.mark.parametrize(("reply", "merged"), [("Yes.", [1]), ("No, Initech wants tabs", [])])
def test_a_reply_on_a_ticket_in_review_is_read_before_any_merge(fleet, linear, reply, merged):
    fleet.repo.set_wiring(test="true")
    fleet.repo.set_limits(merge="checks")
    ticket = linear.add("Export")
    fleet.run(f"{WORK}; ./promptctl finish --summary Done. --ask 'Which separator? Default: commas'")
    (question,) = (comment for comment in linear.comments if "Which separator?" in comment["body"])
    linear.comment(ticket, reply, parent=question)
    fleet.clock.advance(days=2)
    assert (fleet.tick().merged, fleet.starts) == (merged, 1)
    assert "Initech" not in fleet.repo.git("log", "-p", "claude/journal")
