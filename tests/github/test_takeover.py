"""A run that loses its task in the middle of its delivery leaves no second pull request."""

import pytest


class Killed(BaseException):
    pass


@pytest.fixture
def after_opening(fleet, monkeypatch):
    """Does something once, between a pull request's opening and the journal's hearing of it."""
    forge = type(fleet.forge)
    really_open = forge.open

    def arrange(interruption):
        def interrupted(self, pull, body):
            monkeypatch.setattr(forge, "open", really_open)
            opened = really_open(self, pull, body)
            interruption()
            return opened

        monkeypatch.setattr(forge, "open", interrupted)

    return arrange


def take_over(fleet):
    fleet.clock.advance(hours=3)
    assert fleet.on_another_machine().run().task == "task-1"


def kill():
    raise Killed


def assert_stood_down(fleet, late):
    assert (late.outcome, late.pr) == ("abandoned", None) and late.branch in fleet.project.view().tips
    assert fleet.pull.branch != late.branch


def states(github):
    return [pull["state"] for pull in github.pulls.values()]


@pytest.mark.parametrize("fleet", ["git", "github"], indirect=True)
def test_a_machine_that_sleeps(fleet, github, after_opening):
    after_opening(lambda: take_over(fleet))
    assert_stood_down(fleet, fleet.run())
    assert states(github) == (["closed", "open"] if fleet.pull.url else [])


def test_a_machine_that_crashes_and_comes_back(fleet, github, after_opening):
    after_opening(kill)
    with pytest.raises(Killed):
        fleet.tick()
    take_over(fleet)
    assert_stood_down(fleet, *fleet.tick().rescued)
    assert states(github) == ["closed", "open"]


def test_a_refusal_to_close_it_is_tried_again(fleet, github, after_opening):
    after_opening(lambda: take_over(fleet))
    github.fail(502, "PATCH .*/pulls/")
    assert "the next tick delivers it" in fleet.tick().reason
    github.faults.clear()
    assert_stood_down(fleet, *fleet.tick().rescued)
    assert states(github) == ["closed", "open"]
