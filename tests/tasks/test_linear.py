from datetime import UTC, datetime
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from promptctl.adapters.tasks.linear import Linear
from promptctl.core.errors import Unreachable
from promptctl.core.record import Record
from promptctl.core.settings import SourceSettings, TicketStates
from promptctl.store.git import Git
from promptctl.store.journal import Journal
from promptctl.store.project import View
from tests.support.fake_linear import checked

RUN = "20270301T050000Z-0a0a0a0a"
PULL = "https://forge.example/acme/pull/7"


def source(linear, **settings):
    return Linear(View({}, "", None, Journal(Git(Path()), None)), SourceSettings(**linear.source(**settings)))


def titles(linear, **settings):
    return [task.title for task in source(linear, **settings).tasks().tasks]


def record(outcome="delivered", **fields):
    now = datetime.now(UTC)
    return Record(
        id=RUN, started=now, ended=now, function="product", prompt_version="", outcome=outcome, **fields
    )


@pytest.mark.parametrize(
    "query",
    ["{ issues { nodes { headline } } }", '{ issues(filter: {team: {slug: {eq: "A"}}}) { nodes { id } } }'],
)
def test_the_schema_refuses_what_linear_does_not_have(query):
    with pytest.raises(AssertionError, match=r"headline|slug"):
        checked(query)


def test_the_active_project_goes_first_then_priority_then_age(linear):
    linear.add("none")
    linear.add("low", priority=4)
    linear.add("urgent", priority=1, project={"name": "Later", "status": {"type": "planned"}})
    linear.add("urgent, newer", priority=1, state="Backlog")
    linear.add("active", priority=4, project={"name": "Launch", "status": {"type": "started"}})
    assert titles(linear) == ["active", "urgent", "urgent, newer", "low", "none"]
    assert titles(linear, project="later ") == ["urgent", "urgent, newer", "low", "active", "none"]


def test_only_the_teams_ready_tickets_are_tasks(linear):
    linear.add_team("OPS")
    linear.add("theirs", team="OPS")
    for state in ("Triage", "In Progress", "In Review", "Done", "Canceled", "Todo"):
        linear.add(state, state=state)
    assert titles(linear, team="eng") == ["Todo"]


def test_a_blocker_counts_while_it_is_open_however_many_relations_come_first(linear):
    done, doing = ([linear.add("blocker", state=state)] for state in ("Done", "In Progress"))
    related = [{"type": "related", "issue": linear.issues[doing[0]]}]
    linear.add("free", blocked_by=done, relations=related)
    linear.add("held", blocked_by=done * 120 + doing)
    assert [task.blocked_by for task in source(linear).tasks().tasks] == [[], doing]


def test_labels_name_the_function_the_size_and_the_need_for_a_browser(linear):
    linear.add("one", labels=[*"abcdefghijkl", "Function: Red-Team", "Small", "Needs browser"])
    (task,) = source(linear).tasks().tasks
    assert (task.function, task.small, task.needs_browser, task.private) == ("red-team", True, True, True)


def test_an_outsiders_ticket_waits_until_a_member_lets_it_in(linear):
    for origin in (
        {"externalUserCreator": {"id": "x"}},
        {"botActor": {"type": "x"}},
        {"creator": {"guest": True, "app": False}},
        {"creator": {"guest": False, "app": True}},
    ):
        linear.add("raw", **origin)
    linear.add("triaged", botActor={"type": "x"}, triagedAt="2027-03-01T00:00:00Z")
    linear.add("labelled", creator={"guest": True, "app": False}, labels=["Agent"])
    assert titles(linear) == ["triaged", "labelled"]


def test_a_task_has_members_comments_and_not_a_runs_or_an_outsiders(linear):
    ticket = linear.add("Export", "As CSV.")
    before = source(linear).tasks().tasks[0].version
    source(linear).blocked_by_tooling(ticket, "run's words")
    linear.comment(ticket, "With a header.")
    linear.comment(ticket, "guest's words", user={"guest": True, "app": False})
    linear.comment(ticket, "app's words", user={"guest": False, "app": True})
    linear.comment(ticket, "customer's words", user=None, externalUser={"id": "x"})
    (task,) = source(linear).tasks().tasks
    assert task.body == "As CSV.\n\nA team member commented:\nWith a header."
    assert task.version == before


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"team": "NOPE"}, "no team `NOPE`"),
        ({"states": TicketStates(in_review="QA")}, "no started state `QA`.*In Progress, In Review"),
        ({"states": TicketStates(in_review="Done")}, "no started state `Done`"),
    ],
)
def test_wrong_settings_are_named_before_any_run(linear, settings, cause):
    with pytest.raises(Unreachable, match=cause):
        titles(linear, **settings)


def test_state_names_are_settings(linear):
    linear.add_team("WEB", {"Next": "unstarted", "Doing": "started", "QA": "started"})
    ticket = linear.add("Export", team="WEB", state="Next")
    web = source(linear, team="WEB", states=TicketStates(in_progress="doing", in_review="QA"))
    web.started(ticket, RUN, "Plan")
    assert linear.state_of(ticket) == "Doing"
    web.ended(ticket, record(pr=7), PULL)
    assert linear.state_of(ticket) == "QA"
    assert list(linear.attachments) == [(ticket, PULL)]


@pytest.mark.parametrize("state", ["Backlog", "Todo"])
@pytest.mark.parametrize("ending", [record("failed"), record("blocked", pr=7)], ids=["failed", "blocked"])
def test_unfinished_work_puts_the_ticket_back_where_it_was(linear, state, ending):
    ticket = linear.add("Export", state=state)
    source(linear).started(ticket, RUN, "Plan")
    source(linear).ended(ticket, ending, None)
    assert linear.state_of(ticket) == state


def test_a_persons_move_stands(linear):
    cancelled, taken = linear.add("One"), linear.add("Two", state="In Progress")
    source(linear).started(cancelled, RUN, "Plan")
    linear.move(cancelled, "Canceled")
    source(linear).ended(cancelled, record(pr=7), PULL)
    source(linear).ended(taken, record("failed"), None)
    assert (linear.state_of(cancelled), linear.state_of(taken)) == ("Canceled", "In Progress")


def test_a_ticket_stays_in_progress_until_its_pull_request_opens(linear):
    ticket = linear.add("Export")
    source(linear).started(ticket, RUN, "Plan")
    source(linear).ended(ticket, record(branch="claude/x"), None)
    assert linear.state_of(ticket) == "In Progress"


def test_a_deleted_ticket_holds_nothing_up(linear):
    source(linear).ended("ENG-404", record(pr=7), PULL)
    assert not linear.comments


def test_a_lost_reply_posts_no_second_comment(linear):
    ticket = linear.add("Export")
    linear.lose_reply(when=lambda request: "commentCreate" in request.json["query"])
    with pytest.raises(Unreachable):
        source(linear).started(ticket, RUN, "Plan")
    source(linear).started(ticket, RUN, "Plan")
    assert (len(linear.comments), linear.state_of(ticket)) == (1, "In Progress")


def test_a_runs_words_stay_text(linear):
    ticket = linear.add("Export")
    words = '```\n@owner ![x](https://a.example/x.png)\n````\n# Done "}) { issueDelete }'
    source(linear).started(ticket, RUN, words)
    source(linear).ended(
        ticket, record("failed", summary=words, judgment_calls=[words], errors=[words]), None
    )
    for body in linear.comments_on(ticket):
        tokens = MarkdownIt().parse(body)
        assert any(words in token.content for token in tokens if token.type == "fence")
        assert not any("@owner" in token.content for token in tokens if token.type != "fence")
