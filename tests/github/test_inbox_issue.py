"""The inbox as an issue, and what an idle tick costs."""

import pytest

from promptctl.core.replies import answers_in
from promptctl.run.inbox_issue import publish_inbox, take_replies
from tests.support.fake_github import APP, STRANGER

ASK = "./promptctl finish --summary Stuck. --ask 'Which colour, @everyone?'"


def whole_tick(fleet):
    take_replies(fleet.project)
    result = fleet.tick()
    publish_inbox(fleet.project)
    return result


def the_ask(fleet):
    (ask,) = fleet.state.asks.values()
    return ask


def test_a_writers_reply_is_an_answer_once(fleet, github):
    github.add_issue("Inbox: what waits on you", by=STRANGER, labels=["promptctl inbox"])
    github.lose_reply("POST .*/issues", times=2)
    fleet.run(ASK)
    publish_inbox(fleet.project)
    name, inbox = the_ask(fleet).id, github.issues[2]
    assert name in inbox["body"] and "Which colour" in inbox["body"] and "@everyone" not in inbox["body"]
    for login in STRANGER, APP:
        github.comment(2, f"{name} Red", login)
    take_replies(fleet.project)
    assert the_ask(fleet).answer is None

    github.comment(2, f"{name.capitalize()}: Blue\r\n\r\nSent from my phone")
    for _ in range(2):
        take_replies(fleet.project)
        publish_inbox(fleet.project)

    assert the_ask(fleet).answer == "Blue"
    assert len(github.issues) == 2 and name not in inbox["body"]
    assert len(github.comments(2)) == 4 and "Answered" in github.comments(2)[-1]


def test_a_reply_that_settles_nothing_is_told_so_and_a_bare_one_answers_the_only_question(fleet, github):
    fleet.run(ASK)
    publish_inbox(fleet.project)
    github.comment(1, "ask-000000 Red")
    take_replies(fleet.project)
    assert "Not done" in github.comments(1)[-1] and the_ask(fleet).answer is None

    github.comment(1, "Blue")
    github.comment(1, "Thanks")
    take_replies(fleet.project)

    assert the_ask(fleet).answer == "Blue" and "names no item" in github.comments(1)[-1]


def test_a_failed_deploy_is_settled_from_a_phone_though_the_issue_is_locked(local, github):
    github.host(local.repo, deploy="false")
    github.merge(local.run().pr)
    local.tick()
    inbox = github.issues[2]
    assert "by hand first.\n\nReply: `deploy done`" in inbox["body"]
    github.comment(2, "deploy done")
    inbox["locked"] = True

    assert local.tick().gate == "idle" and not local.state.troubles


def test_a_task_waits_for_the_reply_on_its_own_issue(local, github):
    github.host(local.repo, tasks=[{"kind": "github"}])
    github.add_issue("Paint it", labels=["agent"])
    local.run(ASK)
    assert "Which colour" in github.comments(1)[-1]
    assert "waiting on the owner's answer" in whole_tick(local).reason

    github.comment(1, "Blue")
    local.script = "true"

    assert whole_tick(local).started and "The owner answered: Blue" in local.prompt


def test_a_deleted_inbox_issue_is_replaced_and_a_closed_one_reopens_with_news(fleet, github):
    publish_inbox(fleet.project)
    github.issues[1]["state"] = "deleted"
    take_replies(fleet.project)
    publish_inbox(fleet.project)
    github.close(2)
    publish_inbox(fleet.project)
    assert github.issues[2]["state"] == "closed"

    fleet.run(ASK)
    publish_inbox(fleet.project)

    assert github.issues[2]["state"] == "open" and len(github.issues) == 2


def test_an_idle_tick_at_the_default_cap_costs_at_most_five_requests(local, github):
    github.host(local.repo, tasks=[{"kind": "github"}])
    for number in range(5):
        github.add_issue(f"Task {number}", labels=["agent"])
    for _ in range(3):
        number = local.run().pr
        github.pass_checks(number)
        github.comment(number, "Nice", STRANGER)
    assert not whole_tick(local).started
    local.push_to("anything")  # each push changes every reply that embeds the repository
    github.requests.clear()

    assert not whole_tick(local).started

    paid = [f"{request.method} {request.path}" for request in github.requests if request.status != 304]
    assert len(paid) <= 5, paid
    assert all(request.method == "GET" for request in github.requests)


@pytest.mark.parametrize(
    ("comment", "answers"),
    [
        ('`./promptctl answer ask-12ab34 "Blue, I think"`', [("ask-12ab34", "Blue, I think")]),
        (
            "Hello\n- `ask-12ab34` Blue\nred is out\n#4: Shorter",
            [("ask-12ab34", "Blue\nred is out"), ("#4", "Shorter")],
        ),
        ("> ### Question `ask-12ab34`\n> Which?\n\nBlue", [("ask-12ab34", "Blue")]),
        ("Blue\n\nOn Monday, a run\nwrote:\n> Which?", [(None, "Blue")]),
        ("well-faded blue", [(None, "well-faded blue")]),
        ("> Which?", []),
    ],
)
def test_replies_as_people_write_them(comment, answers):
    assert answers_in(comment, ["ask-12ab34", "red"]) == answers


def test_a_question_that_has_left_the_inbox_takes_no_reply(fleet, github):
    fleet.run("./promptctl finish --summary Stuck. --ask 'Which colour? Default: blue'")
    publish_inbox(fleet.project)
    fleet.clock.advance(days=9)
    github.comment(1, "Thanks")
    take_replies(fleet.project)
    assert the_ask(fleet).answer is None and "names no item" in github.comments(1)[-1]
