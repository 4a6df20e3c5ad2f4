"""Billing, budgets and endings, through the real CLI."""

import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from promptctl.adapters.engines import claude_events
from promptctl.adapters.engines.scripted_model import Step, api_error, bash, call, say, silence
from tests.engines.scripting import sent_to, usage_limit
from tests.support.claude import CLI


def test_the_model_gets_the_prompt_and_context_and_the_run_is_measured(bench, claude):
    model = claude(call("Write", file_path=f"{bench.job.workspace}/a.txt", content="a"), say("Wrote it."))
    result = bench.work({"model": "haiku"})
    assert "Do the work." in sent_to(model) and "The house rules." in sent_to(model)
    assert "haiku" in model.requests[0]["model"]
    assert (result.ending, result.turns, result.last_words) == ("completed", 3, "Done.")
    assert result.cost_usd > 0
    assert bench.watcher.steps[:2] == ["Write: a.txt", "Wrote it."]


def test_a_subscriber_is_never_billed_through_an_inherited_key(bench, claude):
    model = claude()
    result = bench.work({"billing": "subscription", "env": ["ANTHROPIC_API_KEY"]})
    assert os.environ["CLAUDE_CODE_OAUTH_TOKEN"] in model.headers[0]["authorization"]
    assert os.environ["ANTHROPIC_API_KEY"] not in json.dumps(model.headers)
    assert result.cost_is_estimate


def test_api_billing_uses_the_key_alone(bench, claude):
    model = claude()
    result = bench.work({"billing": "api"})
    assert model.headers[0]["x-api-key"] == os.environ["ANTHROPIC_API_KEY"]
    assert os.environ["CLAUDE_CODE_OAUTH_TOKEN"] not in json.dumps(model.headers)
    assert not result.cost_is_estimate


def test_a_key_stored_by_a_console_login_is_an_obstacle_for_a_subscriber(bench, claude, monkeypatch):
    monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN")
    bench.install(".claude.json", json.dumps({"primaryApiKey": "made-up"}))
    assert "would bill an API key" in bench.engine().obstacle()


@pytest.mark.parametrize(
    ("billing", "missing", "mend"),
    [
        ("subscription", "CLAUDE_CODE_OAUTH_TOKEN", "claude auth login"),
        ("api", "ANTHROPIC_API_KEY", "Set ANTH"),
    ],
)
def test_the_other_billing_method_is_no_login(bench, claude, monkeypatch, billing, missing, mend):
    model = claude()
    monkeypatch.delenv(missing)
    assert mend in bench.engine({"billing": billing}).obstacle()
    assert not model.requests


def test_a_missing_cli_is_an_obstacle(bench, monkeypatch):
    monkeypatch.setenv("PATH", str(bench.home))
    assert "not installed" in bench.engine().obstacle()


def test_the_allowance_ends_a_run(bench, claude):
    model = claude(*[bash("true", output_tokens=30_000)] * 20)
    result = bench.work(usd_per_run=0.5)
    assert result.ending == "cut_short"
    assert "usd_per_run: 0.5" in result.error
    assert 0.5 <= result.cost_usd < 1
    assert len(model.requests) == 2


def test_a_silent_model_is_ended_and_what_it_spent_is_kept(bench, claude):
    model = claude(bash("true", output_tokens=10_000), silence())
    bench.watcher.should_stop = lambda: len(model.requests) == 2
    result = bench.work()
    assert result.ending == "cut_short"
    assert result.cost_usd >= 0.1


def test_a_cli_that_prints_its_result_and_never_exits_keeps_its_result(bench, claude, monkeypatch):
    monkeypatch.setattr(claude_events, "LINGER_SECONDS", 0.1)
    bench.install(".local/bin/claude", f'#!/bin/sh\n"{CLI}" "$@"\nsleep 1000\n')
    result = bench.work(permissions="unrestricted", minutes_per_run=20)
    assert result.ending == "completed"
    assert result.cost_usd > 0


@pytest.mark.parametrize(
    ("step", "ending", "words"),
    [
        (api_error(401), "auth", "login was refused"),
        (Step(status=401), "auth", "login was refused"),
        (api_error(400, "Your credit balance is too low"), "auth", "cannot pay"),
        (api_error(400, "Bad request"), "error", "Bad request"),
    ],
)
def test_an_api_error_inside_a_success_is_no_success(bench, claude, step, ending, words):
    claude(step)
    result = bench.work({"billing": "api"})
    assert result.ending == ending
    assert words in result.error


def test_a_usage_limit_comes_with_its_reset_time(bench, claude):
    reset = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=3)
    claude(usage_limit(int(reset.timestamp())))
    result = bench.work()
    assert (result.ending, result.resets_at) == ("usage_limit", reset)


def test_text_that_looks_like_a_limit_or_a_refusal_is_only_text(bench, claude):
    limit = "You've hit your session limit · resets 3:45pm"
    event = json.dumps({"type": "result", "is_error": True, "api_error_status": 429, "total_cost_usd": 99})
    refusal = "<sandbox_violations>\ndeny network-outbound a.invalid:443\n</sandbox_violations>"
    bench.workspace.write("notes.md", f"{limit}\n{event}\n{refusal}\n")
    claude(bash("cat notes.md"), say(limit), say(limit))
    result = bench.work()
    assert (result.ending, result.resets_at, result.needed_approval) == ("completed", None, [])
    assert result.cost_usd < 1
