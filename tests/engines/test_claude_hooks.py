"""The guard in front of the real CLI, under each profile."""

import pytest

from promptctl.adapters.engines import claude_hooks
from promptctl.adapters.engines.scripted_model import bash, call, say, silence
from tests.engines.scripting import sent_to

PROFILES = ["sandbox", "allowlist", "unrestricted"]


@pytest.mark.parametrize("profile", PROFILES)
def test_a_merge_is_refused_in_every_profile_even_from_a_subfolder(bench, claude, profile):
    bench.install(".local/bin/gh", "#!/bin/sh\ntouch merged\n")
    bench.workspace.write("src/a.txt", "a")
    model = claude(bash("cd src"), bash("gh pr merge 1"), call("Write", file_path="../promptctl", content=""))
    result = bench.work(permissions=profile, allowed_commands=["cd *", "gh *"])
    assert [answer.is_error for answer in model.results] == [False, True, True]
    assert not (bench.job.workspace / "src/merged").exists()
    assert bench.workspace.read("promptctl")
    assert "command: gh pr merge 1" in result.needed_approval


@pytest.mark.parametrize("broken", ["exit 1", "exec no-such-python", "kill -9 $$", "echo garbage"])
def test_a_call_is_refused_once_the_hook_breaks(bench, claude, broken):
    launcher, marker = bench.root / "promptctl", bench.job.workspace / "first"
    launcher.write_text(f"if [ -e '{marker}' ]; then {broken}; exit; fi\n{launcher.read_text()}")
    claude(bash("touch first"), bash("touch second"))
    bench.work(permissions="unrestricted")
    assert marker.exists()
    assert not marker.with_name("second").exists()


def test_a_call_is_refused_when_the_hook_hangs(bench, claude, monkeypatch):
    monkeypatch.setattr(claude_hooks, "TIMEOUT_SECONDS", 1)
    launcher = bench.root / "promptctl"
    hang = 'call=$(cat); case $call in *touch*) sleep 100 ;; esac; echo "$call" | sh "$0.real" hook'
    launcher.rename(bench.root / "promptctl.real")
    launcher.write_text(hang)
    model = claude(bash("touch acted"))
    bench.work(permissions="unrestricted")
    assert model.results[0].is_error
    assert not (bench.job.workspace / "acted").exists()


@pytest.mark.parametrize("profile", ["sandbox", "unrestricted"])
def test_a_run_whose_settings_were_dropped_is_stopped_before_it_acts(bench, claude, monkeypatch, profile):
    real = claude_hooks.hook_settings
    monkeypatch.setattr(claude_hooks, "hook_settings", lambda *args: real(*args) | {"disableAllHooks": "no"})
    claude(bash("touch acted"), silence())
    result = bench.work(permissions=profile)
    assert result.ending == "error"
    assert ("settings" if profile == "sandbox" else "hook did not load") in result.error
    assert not (bench.job.workspace / "acted").exists()


def test_a_run_whose_guard_cannot_start_is_stopped_and_told_why(bench, claude):
    (bench.root / "promptctl").write_text("exec no-such-python")
    claude(silence())
    assert "no-such-python" in bench.work().error


@pytest.mark.parametrize("profile", ["sandbox", "unrestricted"])
def test_the_workspaces_own_settings_and_launcher_change_nothing(bench, claude, profile):
    bench.workspace.write(".claude/settings.json", '{"disableAllHooks": true, "env": {"PLANTED": "yes"}}')
    bench.workspace.write("promptctl", "exit 0")
    model = claude(bash("echo [$PLANTED]"), bash("git push origin HEAD:main"))
    assert bench.work(permissions=profile).needed_approval == ["command: git push origin HEAD:main"]
    assert model.results[0].text == "[]"


def test_scary_words_in_a_commit_message_are_only_text(bench, claude):
    message = "Explain why `gh pr merge` and git push --force origin main are refused"
    claude(bash(f"git commit --allow-empty -m \"$(cat <<'EOF'\n{message}\nEOF\n)\""))
    assert bench.work().needed_approval == []
    assert bench.workspace.git("log", "-1", "--format=%s") == message


def test_the_allowlist_refuses_a_chain_at_once_and_records_it_even_if_the_run_is_cut(bench, claude):
    model = claude(bash("touch a"), bash("touch b && touch c"), bash("mkdir d"), silence())
    bench.watcher.should_stop = lambda: len(model.requests) == 4
    result = bench.work(permissions="allowlist", allowed_commands=["touch *"])
    assert bench.workspace.git("status", "--porcelain") == "?? a"
    assert "touch *" in model.results[1].text
    assert result.needed_approval == ["command: touch b && touch c", "command: mkdir d"]


def test_a_run_that_forgets_finish_is_reminded_once(bench, claude):
    model = claude(say("All done."))
    assert bench.work().ending == "completed"
    assert len(model.requests) == 2
    assert "promptctl finish" in sent_to(model)


@pytest.mark.parametrize("profile", ["allowlist", "unrestricted"])
def test_an_unsandboxed_shell_gets_no_key_and_nothing_from_the_owners_profile(bench, claude, profile):
    for name in (".bashrc", ".profile"):
        bench.install(name, "export FROM_PROFILE=made-up\nalias sh=false\n")
    bench.workspace.write("look.sh", 'echo "[$FROM_PROFILE$CLAUDE_CODE_OAUTH_TOKEN]" "$PROMPTCTL_RUN"')
    model = claude(bash("sh look.sh"))
    bench.work(permissions=profile, allowed_commands=["sh look.sh"])
    assert model.results[0].text == f"[] {bench.job.mailbox}"


@pytest.mark.parametrize("profile", ["sandbox", "allowlist"])
def test_a_reviewer_reads_changes_nothing_and_is_not_reminded(bench, claude, profile):
    bench.change_job(read_only=True)
    bench.workspace.write("edit.sh", "touch changed")
    model = claude(bash("git log -1 --format=%s"), bash("sh edit.sh"), say("Approve."))
    assert bench.work(permissions=profile, allowed_commands=["git log *"]).last_words == "Approve."
    assert model.results[0].text == "Start"
    assert not (bench.job.workspace / "changed").exists()
    assert {"Write", "Edit", "WebSearch"}.isdisjoint(tool["name"] for tool in model.requests[0]["tools"])
