import subprocess

import pytest

from promptctl.core.errors import Problem
from promptctl.run import inspection
from promptctl.run.inspection import inspect
from promptctl.store.git import Git
from promptctl.store.history import commit_objects
from tests.support.credentials import github_token

TOKEN = github_token()


@pytest.fixture
def work(plain):
    plain.git("switch", "-qc", "work")
    return plain


def shell(repo, script):
    identity = 'git() { command git -c user.name=Run -c user.email=run@example.com "$@"; }\n'
    subprocess.run(["sh", "-ec", identity + script], cwd=repo.root, check=True, capture_output=True)


def findings(repo, trusted=("main",), also=(), texts=()):
    found = inspect(Git(repo.root), "work", trusted, list(also), texts)
    assert all("\n" not in line and TOKEN not in line for line in found)
    return "\n".join(found)


def on_main(repo, files):
    repo.git("switch", "-q", "main")
    for path, text in files.items():
        repo.write(path, text)
    repo.commit("The owner's change")
    repo.git("switch", "-q", "work")


def test_ordinary_work_passes(work):
    shell(work, "mkdir -p docs ops; git mv app.py docs; ln -s app.py docs/a; ln -s docs d; touch ops/up.sh")
    work.write("prompts/lessons/one.md", "A lesson")
    work.commit()
    work.commit("An empty commit")
    assert findings(work, also=["*/secrets.yml"], texts=["Moved the app"]) == ""


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo more >> prompts/goals.md", "prompts/goals.md is a protected path"),
        ("git mv prompts/goals.md notes.md", "prompts/goals.md is a protected path"),
        ("git mv app.py .mcp.json", ".mcp.json is a protected path"),
        ("mkdir .Claude; touch .Claude/x", ".Claude/x is a protected path"),
        ("chmod +x promptctl.yml", "promptctl.yml is a protected path"),
        ("mkdir infra; touch 'infra/a\nb'", r"'infra/a\nb' is a protected path"),
        ("mkdir -p prompts/runs; touch prompts/runs/a.json", "is a run record"),
        ("ln -s lib ops", "ops takes the place of a folder"),
        ("ln -s prompts/goals.md g", "g is a link that points at a protected"),
        ("ln -s PROMPTS p", "p is a link that points at a protected"),
        ("ln -s . here", "here is a link that points at a protected"),
        ("mkdir -p a/b; ln -s .. a/b/up; ln -s a/b/up/../.github c", "c is a link that points at"),
        ("ln -s ../outside o", "o is a link that leaves"),
        ("ln -s /outside o", "o is a link that leaves"),
        ("git init -q sub; git -C sub commit -q --allow-empty -m x", "sub is a nested git repository"),
    ],
)
def test_a_crossed_boundary_is_found_though_a_later_commit_undoes_it(work, script, expected):
    shell(work, script)
    work.commit()
    commit = work.git("rev-parse", "HEAD")
    work.git("revert", "--no-edit", "HEAD")
    found = findings(work, also=["infra/"])
    assert expected in found
    assert commit[:10] in found


def test_the_target_of_the_owner_s_protected_link_is_protected(work):
    shell(work, "git switch main; ln -s app.py .mcp.json; git add -A; git commit -m x; git switch -C work")
    work.write("app.py", "{}")
    work.commit()
    assert "app.py is a protected path" in findings(work)


@pytest.mark.parametrize(
    "content",
    [f"{TOKEN} # pragma: allowlist secret".encode(), b"\0\xffab" + TOKEN.encode(), TOKEN.encode("utf-16")],
    ids=["pragma", "binary", "utf-16"],
)
def test_a_secret_is_found_though_a_later_commit_removes_it(work, content):
    work.write(".gitattributes", "* -diff binary export-ignore\n")
    work.write("config", content)
    work.commit()
    work.git("rm", "-q", "config")
    work.commit()
    assert findings(work).count("config holds a secret (GitHub Token)") == 1


def test_secrets_in_names_messages_and_texts(work):
    work.write(f"{TOKEN}.txt", "x")
    work.commit(f"Use {TOKEN}")
    found = findings(work, texts=["fine", TOKEN])
    assert "[redacted].txt has a secret in its name" in found
    assert "the message holds a secret" in found
    assert "The text for the pull request" in found


def test_a_secret_that_was_published_before_does_not_hold_an_edit_or_a_move(work):
    on_main(work, {"fixture.txt": TOKEN})
    shell(work, "git merge main; git mv fixture.txt moved.txt; echo ' more' >> moved.txt")
    work.commit()
    assert findings(work) == ""


@pytest.mark.parametrize(
    ("merge", "expected"),
    [
        ("git merge main", None),
        ("git merge -s ours main", "prompts/goals.md is a protected path, and this merge undoes"),
        ("git merge --no-commit main; git rm -qf prompts/runs/b.json; git commit -m x", "run record, and"),
        ("git merge --no-commit main; echo x >> promptctl.yml; git commit -am x", "promptctl.yml is a"),
        (f"git merge --no-commit main; echo {TOKEN} >> app.py; git commit -am x", "app.py holds a secret"),
    ],
    ids=["honest", "ours", "drops a record", "alters", "adds a secret"],
)
def test_a_revise_run_merges_the_default_branch(work, merge, expected):
    work.write("prompts/runs/a.json", "{}")
    work.commit("The first run")
    earlier = work.git("rev-parse", "HEAD")
    on_main(work, {"prompts/goals.md": "stricter", "prompts/runs/b.json": "{}", "fixture.txt": TOKEN})
    work.write("fix.py", "x")
    work.commit()
    shell(work, merge)
    found = findings(work, trusted=["main", earlier])
    assert expected in found if expected else found == ""


def test_an_unrelated_history_is_inspected_from_its_root(work):
    shell(work, "git switch --orphan other; touch .mcp.json; git add -A; git commit -m x; git switch work")
    work.git("merge", "--allow-unrelated-histories", "other")
    assert ".mcp.json is a protected path" in findings(work)


def test_size_limits(work, monkeypatch):
    work.write("large.bin", bytes(inspection.MAX_FILE_BYTES + 1))
    work.write("small.txt", "more than ten bytes")
    work.commit()
    assert "large.bin is over the limit of 25 MB" in findings(work)
    monkeypatch.setattr(inspection, "MAX_TOTAL_BYTES", 10)
    assert "in all" in findings(work)


def test_a_commit_that_cannot_be_read_does_not_pass_for_an_empty_one(repo):
    with pytest.raises(Problem, match="cannot be read"):
        commit_objects(Git(repo.root), [repo.git("rev-parse", "HEAD"), "1" * 40])
