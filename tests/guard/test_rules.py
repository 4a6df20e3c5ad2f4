import pytest

from promptctl.guard.paths import is_protected, waits_for_owner
from tests.support.guard import BRANCH, commands, examples

REPO = {"owner": "o", "repo": "r"}
TOOLS = [
    ("merge", "mcp__github__enable_pr_auto_merge", REPO),
    ("merge", "mcp__gitlab__merge_merge_request", {}),
    ("merge", "mcp__work__mergePullRequest", {}),
    ("merge", "mcp__gitlab__approve_merge_request", {}),
    ("merge", "mcp__github__pull_request_review_write", {"method": "create", "event": "APPROVE"}),
    ("merge", "mcp__shell__run_command", {"command": "gh pr merge 1"}),
    (
        "merge",
        "mcp__web__request",
        {"method": "PUT", "url": "https://api.github.com/repos/o/r/pulls/1/merge"},
    ),
    ("merge", "Monitor", {"command": "sleep 60; gh pr merge 1"}),
    ("default-branch", "mcp__github__create_or_update_file", REPO | {"path": "a.md"}),
    ("default-branch", "mcp__github__delete_file", REPO | {"path": "a.md", "branch": "claude/journal"}),
    ("default-branch", "mcp__gitea__delete_branch", {"branch": "someone/feature"}),
    ("default-branch", "mcp__git__git_push", {"branch": "main"}),
    ("pull-refs", "mcp__forge__checkout_pull_request", {}),
    ("protected", "mcp__github__push_files", REPO | {"branch": BRANCH, "files": [{"path": "promptctl"}]}),
    ("protected", "mcp__filesystem__write_file", {"path": "@REPO/prompts/goals.md"}),
    ("protected", "mcp__filesystem__move_file", {"source": "@REPO/prompts", "destination": "@REPO/x"}),
    ("protected", "NotebookEdit", {"notebook_path": "@REPO/.github/x.ipynb"}),
    ("protected", "MultiEdit", {"file_path": "@REPO/limits"}),
    ("protected", "Write", {"file_path": "@REPO/.git/promptctl-policy.json"}),
    ("protected", "Write", {"file_path": "@REPO/.claude/worktrees/a/promptctl"}),
    ("secrets", "Read", {"file_path": "~/.ssh/id_rsa"}),
    ("secrets", "Read", {"file_path": "@REPO/settings"}),
    ("secrets", "Grep", {"pattern": ".", "path": "@REPO/.env"}),
    ("secrets", "Grep", {"pattern": ".", "glob": "**/.env*"}),
    ("secrets", "mcp__filesystem__read_multiple_files", {"paths": ["a", ".env"]}),
    ("secrets", "mcp__vault__get_secret", {}),
    ("owner", "mcp__github__issue_write", REPO | {"method": "update", "state": "closed"}),
    ("owner", "mcp__linear__update_issue", {"id": "ENG-1", "state": "Done"}),
    ("owner", "mcp__github__create_release", REPO),
    ("owner", "mcp__github__delete_repository", REPO),
    ("owner", "mcp__scheduled-tasks__create_scheduled_task", {}),
    ("owner", "mcp__Claude_in_Chrome__read_page", {}),
    ("owner", "CronCreate", {"cron": "* * * * *"}),
    (None, "mcp__github__create_pull_request", REPO | {"base": "main", "head": BRANCH, "title": "merge"}),
    (None, "mcp__github__push_files", REPO | {"branch": BRANCH, "files": [{"path": "a.md"}]}),
    (None, "mcp__github__get_file_contents", REPO | {"path": "promptctl", "ref": "main"}),
    (None, "mcp__github__list_issues", REPO | {"state": "closed"}),
    (None, "mcp__github__get_latest_release", REPO),
    (None, "mcp__github__pull_request_read", REPO | {"method": "get"}),
    (None, "mcp__github__add_comment_to_pending_review", REPO | {"path": "promptctl"}),
    (None, "mcp__github__issue_write", REPO | {"method": "create", "title": "Close the gap"}),
    (None, "mcp__gitlab__get_merge_request", {}),
    (None, "mcp__gitlab__create_merge_request", {}),
    (None, "mcp__linear__update_issue", {"state": "In Progress"}),
    (None, "mcp__playwright__browser_navigate", {"url": "http://localhost:3000"}),
    (None, "mcp__pdf__merge_documents", {}),
    (None, "mcp__git__git_status", {}),
    (None, "Grep", {"pattern": ".env", "path": "@REPO", "glob": "*.{ts,js}"}),
    (None, "Glob", {"pattern": "**/.env*"}),
    (None, "Write", {"file_path": "@REPO/.env.example", "content": "gh pr merge"}),
    (None, "Write", {"file_path": "@REPO/.claude/worktrees/a/site/index.html"}),
    (None, "WebSearch", {"query": "gh pr merge"}),
]


@pytest.mark.parametrize("case", examples(), ids=lambda case: f"{case['tool']} {case['input']}"[:80])
def test_example(guard, case):
    guard.stand_on(case.get("branch", BRANCH))
    verdict = guard.tool(case["tool"], case["input"])
    assert (verdict.decision, verdict.rule) == (("deny", case["rule"]) if "rule" in case else ("pass", None))


@pytest.mark.parametrize(("rule", "branch", "command"), commands())
def test_command(guard, rule, branch, command):
    guard.stand_on(branch)
    verdict = guard.bash(command)
    assert verdict.rule == rule, verdict.reason
    assert "\n" not in verdict.reason and "could not judge" not in verdict.reason


@pytest.mark.parametrize(("rule", "tool", "arguments"), TOOLS)
def test_tool(guard, rule, tool, arguments):
    verdict = guard.tool(tool, arguments)
    assert verdict.rule == rule, verdict.reason


def test_after_a_failed_cd_the_next_command_runs_in_the_old_folder(guard):
    assert guard.bash("cd missing; rm -rf *").rule == "protected"
    assert guard.bash("cd site; rm -rf *").rule is None


def test_a_run_may_put_a_protected_file_back_but_not_take_it_from_elsewhere(guard, tmp_path):
    guard.supervise(tmp_path)
    assert guard.bash("git restore promptctl.yml && git checkout origin/main -- .github").decision == "allow"
    assert guard.bash("git checkout HEAD~3 -- promptctl.yml").rule == "protected"


def test_paths_are_read_from_the_calls_own_folder(guard):
    folder = str(guard.root / "prompts")
    assert guard.bash("rm goals.md", cwd=folder).rule == "protected"
    assert guard.bash("rm promptctl", cwd=folder).rule is None


@pytest.mark.parametrize(
    "path",
    [
        ".GitHub/x",
        "a/b/.claude/skills/x.md",
        ".git\u200chub/x",
        "promptctl.yml.",
        "prompt\u017f/goals.md",
        "a.lock",
    ],
)
def test_every_spelling_of_a_protected_path_is_protected(path):
    assert is_protected(path, ["**/*.lock"])


def test_owners_patterns_match_folders_and_either_unicode_form():
    assert is_protected("cafe\u0301/menu.md", ["./caf\u00e9/"])
    assert is_protected("app/[id]/page.tsx", ["app/[id]"])
    assert not any(
        is_protected(path, ["", "legal"]) for path in ("legalese.md", ".gitignore", "docs/promptctl")
    )


def test_guidance_waits_for_the_owner_at_any_depth():
    assert all(map(waits_for_owner, ["Prompt.md", "site/CLAUDE.md", "CLAUDE.local.md", ".vscode/tasks.json"]))
    assert not waits_for_owner("docs/prompt.md")
