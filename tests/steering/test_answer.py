from datetime import timedelta

import pytest

from promptctl.core.asks import is_open, parse_ask
from promptctl.core.errors import Problem
from promptctl.run import steer
from tests.support.runs import Clock
from tests.support.steering import record_at


def test_a_question_is_asked_once_its_task_waits_and_the_next_run_is_told(fleet):
    fleet.repo.set_tasks("First", "Second")
    fleet.play({}, asks=["Which colour?"])
    assert fleet.play({}, asks=["which  colour ?"]).task == "task-2"
    assert "Which colour? Not answered yet." in fleet.prompt
    fleet.clock.advance(days=3)
    assert "2 waiting on the owner's answer" in fleet.tick().reason
    (item,) = fleet.inbox()
    fleet.type(item.command.replace("...", "Sea green"))
    assert fleet.play({}, asks=["Which colour?"]).task == "task-1"
    assert "The owner answered: Sea green" in fleet.prompt
    assert fleet.inbox("ask") == []


def test_a_default_applies_after_a_day_as_an_assumption_that_the_owner_can_overturn(fleet):
    fleet.repo.set_tasks("First", "Second")
    fleet.play({}, asks=["Which colour? Default: blue"])
    fleet.play({}, needs_owner=["Shall I go ahead? Default: yes"])
    fleet.clock.advance(hours=23)
    assert fleet.tick().gate == "idle"
    fleet.clock.advance(hours=2)
    briefing = fleet.briefing("product")
    assert "Assumption: blue" in briefing and "task-1" in briefing and "task-2" not in briefing
    never, assumed = fleet.inbox()
    assert "no default" in never.detail and "assumption: blue" in assumed.detail
    fleet.answer(assumed, "Red")
    briefing = fleet.briefing("product")
    assert "The owner answered: Red" in briefing and "Assumption" not in briefing


@pytest.mark.parametrize(
    ("question", "defaults"),
    [
        ("Tabs or spaces? Default: tabs", True),
        ("Raise the plan to $29? Default: yes", False),
        ("Which logo? Default: buy the second", False),
        ("May I open a Stripe account? Default: yes", False),
        ("Sign up for the directory? (default: yes)", False),
        ("Publish the article? Default: yes", False),
        ("Send the newsletter? Default: on Friday", False),
    ],
)
def test_money_accounts_and_publishing_never_default_even_as_a_plain_ask(question, defaults):
    now = Clock()()
    ask = parse_ask(question, record_at(now), None, may_default=True)
    assert is_open(ask, now + timedelta(days=365)) != defaults


@pytest.fixture
def asking(fleet):
    """A pull request that a merge policy would merge, but for its question."""
    fleet.repo.set_tasks("Only")
    fleet.repo.set_limits(merge="checks")
    fleet.repo.set_wiring(test="true")
    fleet.play({"page.txt": "x"}, needs_owner=["Publish the page?"])
    return fleet.inbox("ask")[0]


def test_a_yes_lets_the_policy_merge(fleet, asking):
    assert "#1 stays as it is" in fleet.answer(asking, "Yes!")
    assert fleet.tick().merged == [1]


def test_any_other_answer_goes_to_a_revise_run_and_the_commit_is_not_merged(fleet, asking):
    for _ in range(2):
        assert "a change to make in #1" in fleet.answer(asking, "no")
    assert fleet.play({}).function == "revise"
    assert fleet.prompt.count("Its run asked: Publish the page?") == 1
    assert fleet.tick().merged == []
    assert not (fleet.repo.root / "page.txt").exists()


def test_a_no_also_holds_a_revision_and_a_later_pull_request_that_asks_the_same(fleet, asking):
    fleet.answer(asking, "no")
    assert fleet.play().function == "revise"
    fleet.repo.set_tasks("Only", "Another")
    fleet.play(needs_owner=["Publish the page?"])
    assert ["not a plain yes" in pull.waits for pull in fleet.state.pulls.values()] == [True, True]


def test_a_command_pasted_with_its_placeholder_settles_nothing(fleet):
    fleet.play(needs_owner=["May I buy the domain?"], judgment_calls=["Chose blue."])
    before = fleet.inbox()
    for item in (*fleet.inbox("ask"), *fleet.inbox("judgment_call")):
        with pytest.raises(Problem, match="your own words"):
            fleet.type(item.command)
    assert fleet.inbox() == before and len(before) == 3


@pytest.mark.parametrize(("outcome", "is_over"), [(None, True), ("blocked", False)])
def test_the_revision_after_an_answer_may_finish_the_blocked_task(fleet, outcome, is_over):
    fleet.repo.set_tasks("Paint the shed")
    fleet.play(outcome="blocked", needs_owner=["Which colour?"])
    fleet.answer(*fleet.inbox("ask"), "Blue")
    assert fleet.play(outcome=outcome).function == "revise" and "Paint the shed" in fleet.prompt
    steer.merge(fleet.project, 1)
    assert fleet.tick().started != is_over
    assert (fleet.repo.root / "backlog/task-1.md").exists() != is_over


def test_a_revision_does_not_end_a_task_that_still_waits_on_its_question(fleet):
    fleet.play(outcome="blocked", needs_owner=["Which colour?"])
    steer.revise(fleet.project, 1, "Rename it.")
    assert "backlog/task-1.md" in fleet.files_on(fleet.play().branch)
