import os
import signal
import subprocess
import sys

import plumbum
import pytest
import yaml

from scaffolding import files
from tests.support.repos import PROJECT
from tests.support.wrapper import BRIEF, new_business_cli, new_business_json, replace, snapshot, use_template


@pytest.fixture
def pending(project, template):
    """An update that adds, changes, merges and removes."""
    replace(project, "brief.md", "Rule 5.", "Mine.")
    template.write("template/new/file.md", "New.\n")
    template.write("template/goals.md", "usd_per_day: 99\n")
    template.git("rm", "template/logo.png")
    replace(template, "template/brief.md", "Rule 15.", "Theirs.")
    replace(template, "template/other.md", "Rule 1.", "Better.")
    replace(template, "CHANGELOG.md", "- The", "- Briefs are\n  sharper.\n- The")
    return project


def test_it_says_what_happened_and_leaves_the_owners_files(pending, template):
    said = new_business_cli("update", pending.root).output
    for section in (
        "Changelog:\n  - Briefs are sharper.\n\n",
        "Merged with your edits:\n  brief.md\n\n",
        "Changed:\n  other.md\n\n",
        "Added:\n  new/file.md\n\n",
        "Removed:\n  logo.png\n\n",
        "new-business update --diff goals.md",
    ):
        assert section in said
    assert pending.read("goals.md") == "usd_per_day: 15\n"
    assert pending.git("diff") == "", "all is staged"
    answers = yaml.safe_load(pending.read(".copier-answers.yml"))
    assert template.git("rev-parse", "HEAD").startswith(answers["_commit"])
    assert answers["_src_path"] == f"git+file://{template.root}", "this machine's, not the first one's"
    pending.commit()
    shown = new_business_cli("update", pending.root, "--diff", "goals.md").output
    assert "-usd_per_day: 15\n+usd_per_day: 99" in shown


def test_a_dry_run_shows_the_real_diff_and_touches_nothing(pending):
    before = snapshot(pending)
    diff = new_business_json("update", pending.root, "--dry-run")["diff"]
    assert snapshot(pending) == before and "+Theirs." in diff
    new_business_cli("update", pending.root)

    def changes(text):
        return [line for line in text.splitlines() if line.startswith(("+", "-"))]

    assert changes(diff) == changes(pending.git("diff", "--staged", "--no-renames"))


def test_the_users_git_settings_do_not_bend_the_merge(pending, tmp_path, monkeypatch):
    (tmp_path / "ignore").write_text("*.md\n")
    settings = f"[core]\nexcludesFile={tmp_path}/ignore\nautocrlf=true\n[commit]\ngpgSign=true\n"
    (tmp_path / ".gitconfig").write_text(settings)
    monkeypatch.setenv("HOME", str(tmp_path))
    with plumbum.local.env(HOME=str(tmp_path)):  # Copier starts git with its own copy of the environment
        new_business_cli("update", pending.root)
    expected = BRIEF.replace("Rule 5.", "Mine.").replace("Rule 15.", "Theirs.")
    assert (pending.root / "brief.md").read_bytes() == expected.encode()


@pytest.mark.parametrize(("failure", "status"), [(OSError(28, "No space left"), 2), (KeyboardInterrupt, 130)])
def test_a_failure_while_writing_leaves_the_repository_as_it_was(pending, monkeypatch, failure, status):
    write = files._write

    def fail_on_the_last(target, file):
        if target == pending.root / ".copier-answers.yml":
            assert "Theirs." in pending.read("brief.md")
            raise failure
        write(target, file)

    monkeypatch.setattr(files, "_write", fail_on_the_last)
    before = snapshot(pending)
    new_business_cli("update", pending.root, expect=status)
    assert snapshot(pending) == before


@pytest.mark.parametrize(
    ("script", "status"),
    [(f"kill -{int(signal.SIGTERM)} {os.getpid()}; exec sleep 9", 130), ("exit 2", 2)],
    ids=["killed", "cannot run"],
)
def test_a_failure_while_validating_leaves_the_repository_as_it_was(project, template, script, status):
    template.write("template/promptctl", f"#!/bin/sh\n{script}\n")
    template.commit()
    before = snapshot(project)
    new_business_cli("update", project.root, expect=status)
    assert snapshot(project) == before


def test_what_validate_finds_is_shown_with_exit_1(project, template):
    template.write("template/promptctl", '#!/bin/sh\necho "$1: goals.md:1: too vague"; exit 1\n')
    template.commit()
    assert "validate: goals.md:1: too vague" in new_business_cli("update", project.root, expect=1).output


def test_deletions_links_and_modes_of_the_owners_stand(project, template):
    project.git("rm", "other.md", "goals.md", "tone.md")
    (project.root / "tone.md").symlink_to("sales.md")
    (project.root / "brief.md").chmod(0o755)
    project.commit()
    for path in ("other.md", "goals.md", "brief.md", "tone.md.jinja"):
        template.write(f"template/{path}", "Changed.\n")
    template.commit()
    report = new_business_json("update", project.root)["files"]
    assert list(report["kept"]) == ["other.md", "tone.md"] and not report["improved"]
    assert not (project.root / "other.md").exists() and not (project.root / "goals.md").exists()
    assert project.read("tone.md") == BRIEF
    assert project.read("brief.md") == "Changed.\n" and os.access(project.root / "brief.md", os.X_OK)


@pytest.mark.parametrize("kind", [[], ["--annotate", "--message=One"]], ids=["lightweight", "annotated"])
def test_a_tagged_template_is_up_to_date_at_its_tag_and_past_it(project, template, kind):
    for tagged in True, False:
        template.write("template/other.md", f"Tagged: {tagged}\n")
        template.commit()
        if tagged:
            template.git("tag", *kind, "v1.0.0")
        report = new_business_json("update", project.root)
        assert not report["up_to_date"] and report["new"].startswith("v1.0.0")
        project.commit()
        assert new_business_json("update", project.root)["up_to_date"]


def test_nothing_new_returns_without_importing_copier(project, template):
    script = (
        "import sys, pathlib, new_business, scaffolding.source as source\n"
        f"source.PACKAGE = pathlib.Path({str(template.root)!r}, 'scaffolding')\n"
        f"new_business.app(['update', {str(project.root)!r}], standalone_mode=False)\n"
        "assert 'copier' not in sys.modules"
    )
    assert "Already up to date" in subprocess.check_output(
        [sys.executable, "-c", script], cwd=PROJECT, text=True
    )


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (None, "is missing"),
        ("<<<<<<< ours\n_commit: a\n", "not valid YAML"),
        ("_commit: 0123abc\n", "older than the repository"),
        ("_commit: --all\n", "does not have"),
    ],
)
def test_an_answers_file_that_cannot_be_used_is_explained(project, answers, message):
    project.git("rm", ".copier-answers.yml") if answers is None else project.write(
        ".copier-answers.yml", answers
    )
    project.commit()
    assert message in new_business_cli("update", project.root, expect=2).output


def test_it_works_from_a_partial_clone(pending, template, tmp_path, monkeypatch):
    template.git("config", "uploadpack.allowFilter", "true")
    template.git("clone", "-q", "--filter=blob:none", f"file://{template.root}", "../partial")
    use_template(monkeypatch, tmp_path / "partial")
    assert new_business_json("update", pending.root)["files"]["merged"] == ["brief.md"]


def test_a_dirty_tree_is_refused_by_name(pending):
    pending.write("brief.md", "Unsaved.\n")
    assert "uncommitted changes (brief.md)" in new_business_cli("update", pending.root, expect=2).output
    assert pending.read("brief.md") == "Unsaved.\n"


def test_a_new_file_does_not_shadow_the_owners_in_another_letter_case(project, template):
    project.write("Translation.md", "Mine.\n")
    project.commit()
    template.write("template/translation.md", "Theirs.\n")
    template.commit()
    report = new_business_json("update", project.root)["files"]
    assert list(report["kept"]) == ["Translation.md"] and not report["added"]
