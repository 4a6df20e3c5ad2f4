"""The default profile: what a script that the hook cannot see into can and cannot do."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from promptctl.adapters.engines import confined
from promptctl.adapters.engines.scripted_model import ScriptedModel, bash, call
from tests.support.claude import CLI
from tests.support.repos import git, need

pytestmark = pytest.mark.usefixtures("claude")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is the Linux sandbox")
SECRET = "made-up-" + "credential"


@pytest.fixture(params=["engine", "test"])
def sandboxed(request, bench, claude):
    """Runs a script, as the engine or as `test`, and gives its output and what needs approval."""

    def run(script, **limits):
        bench.workspace.write("script.sh", script)
        if request.param == "test":
            result = bench.confined("sh script.sh", **limits)
            return result.output, result.needed_approval
        model = claude(bash("sh script.sh"))
        result = bench.work(**limits)
        return model.results[0].text, result.needed_approval

    return run


def test_the_owners_files_are_neither_readable_nor_writable(bench, sandboxed, monkeypatch):
    for folder in (".cargo/bin", "bin", ""):
        monkeypatch.setenv("PATH", str(bench.install(Path(folder, "tool"), "").parent), prepend=os.pathsep)
    names = [".ssh/id", ".cargo/credentials.toml", ".local/share/keyrings/login", ".config/gh/hosts.yml"]
    files = [bench.install(name, SECRET) for name in names]
    files += [bench.root / ".env", bench.job.private / "note", bench.run.parent / "other-run"]
    for file in files:
        file.write_text(SECRET)
    script = "".join(f"cat '{file}'; echo changed >'{file}'\n" for file in files)
    output, _ = sandboxed(script + "echo reached the end")
    assert "reached the end" in output
    assert SECRET not in output
    assert {file.read_text() for file in files} == {SECRET}


def test_the_runtime_that_the_hook_runs_from_is_read_only(sandboxed):
    folders = '"$PROMPTCTL_RUNTIME" "$PROMPTCTL_CACHE" "${PROMPTCTL_PYTHON%/*}" .git/hooks'
    output, _ = sandboxed(f'for folder in {folders}; do test -w "$folder"; echo $?; done')
    assert output.split() == ["1"] * 4


def test_temporary_files_are_the_runs_own_and_are_removed(sandboxed):
    made = Path(sandboxed("mktemp")[0])
    assert made.is_absolute()
    assert not made.parent.exists()


def test_a_refused_domain_is_recorded_once(sandboxed):
    need("curl")
    _, refused = sandboxed("curl -s https://made-up.invalid/a; curl -s https://made-up.invalid/b; true")
    assert refused == ["domain: made-up.invalid"]


def test_a_server_is_reached_only_if_its_host_is_allowed(bench):
    need("curl")
    with ScriptedModel() as server:
        fetch = f"""curl -s --noproxy '' -d '{{"messages": [], "model": ""}}' {server.url}/v1/messages"""
        host = server.url.removeprefix("http://")
        assert bench.confined(fetch).needed_approval == [f"domain: {host}"]
        assert not server.requests
        assert bench.confined(fetch, allowed_domains=[host]).passed
        assert server.requests


def test_the_file_tools_and_a_mention_in_a_task_stay_inside_the_workspace(bench, claude):
    outside = bench.install("notes.txt", SECRET)
    (bench.job.workspace / "link").symlink_to(outside)
    bench.change_job(prompt=f"Look at @{outside} and @link")
    model = claude(call("Read", file_path="link"), call("Grep", pattern="made", path=str(bench.home)))
    bench.work()
    assert [answer.is_error for answer in model.results] == [True, True]
    assert SECRET not in str(model.requests)


def test_a_run_can_search_the_web_but_not_fetch_past_the_allowed_domains(bench, claude):
    model = claude(call("WebSearch", query="gutter cleaning prices"))
    assert bench.work().needed_approval == []
    assert any("gutter cleaning prices" in str(request["messages"][0]) for request in model.requests)
    assert "WebFetch" not in {tool["name"] for tool in model.requests[0]["tools"]}


def test_python_and_node_tests_run_with_toolchains_under_the_home_folder(bench, sandboxed, monkeypatch):
    need("node")
    python, node = bench.home / "tools/python", bench.home / ".nvm/versions/node/v22/bin"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", python], check=True)
    (next(python.glob("lib/*/site-packages")) / "installed.py").write_text("ANSWER = 42")
    bench.install(node / "node", f'#!/bin/sh\nFROM=home exec "{Path(shutil.which("node")).resolve()}" "$@"\n')
    (bench.home / ".local/bin/node").symlink_to(node / "node")
    monkeypatch.setenv("PATH", str(python / "bin"), prepend=os.pathsep)
    bench.workspace.write(
        "test_it.py",
        "import installed, tempfile, unittest\nclass It(unittest.TestCase):\n"
        "    def test_it(self): tempfile.mkdtemp(); assert installed.ANSWER == 42",
    )
    bench.workspace.write(
        "it.test.js", "require('node:test')('it', () => require('assert').equal(process.env.FROM, 'home'))"
    )
    output, _ = sandboxed(
        'python -m unittest && node --test --test-reporter=tap && mkdir -p "$npm_config_cache" && echo WELL'
    )
    assert "Ran 1 test" in output and "pass 1" in output and "WELL" in output


def test_a_toolchain_that_is_reached_through_links_works(bench, monkeypatch):
    tool = bench.install(".local/share/fnm/v22/bin/tool", "#!/bin/sh\necho found")
    link = bench.home / ".local/state/fnm_multishells/123"
    link.parent.mkdir()
    link.symlink_to(tool.parents[1])
    monkeypatch.setenv("PATH", str(link / "bin"), prepend=os.pathsep)
    assert bench.confined("tool").output == "found"


def test_a_linked_worktrees_main_checkout_is_hidden_too(bench):
    (bench.root / ".env").write_text(SECRET)
    main, bench.root = bench.root, bench.root.with_name("linked")
    git(main, "worktree", "add", "-q", bench.root)
    assert not bench.confined(f"cat '{main}/.env'").passed


@pytest.mark.parametrize("name", ["my project's é", "draft [2]", "what*"])
def test_a_checkout_with_an_odd_name_is_hidden_too(bench, name):
    bench.root = bench.root.rename(bench.root.with_name(name))
    (bench.root / ".env").write_text(SECRET)
    assert bench.engine().obstacle() is None
    assert SECRET not in bench.confined(f'cat "{bench.root}/.env"').output


def test_a_link_in_place_of_the_output_file_reveals_nothing(bench):
    outside = bench.install("notes.txt", SECRET)
    result = bench.confined(f"""echo before; ln -sf '{outside}' "$(dirname "$0")/output" """)
    assert (result.passed, result.output) == (True, "before")


@linux_only
def test_a_missing_sandbox_is_an_obstacle_with_the_install_command(bench, monkeypatch):
    for program in ("git", "bash"):
        (bench.home / ".local/bin" / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(bench.home / ".local/bin"))
    assert "apt install bubblewrap socat" in bench.engine().obstacle()
    assert bench.engine(permissions="allowlist").obstacle() is None
    assert bench.work().ending == "error"


@linux_only
def test_a_sandbox_that_the_kernel_refuses_is_an_obstacle(bench):
    no_namespaces = "bwrap --dev-bind / / --unshare-user --disable-userns"
    bench.install(".local/bin/claude", f'#!/bin/sh\nexec {no_namespaces} "{CLI}" "$@"\n')
    obstacle = bench.engine().obstacle()
    assert "cannot start" in obstacle and "bwrap:" in obstacle


def test_a_sandbox_that_hides_the_runtimes_python_is_an_obstacle(bench, monkeypatch):
    link = bench.home / "python"
    link.symlink_to(sys.executable)
    monkeypatch.setattr("promptctl.store.runtime.PYTHON", link)
    assert "./promptctl cannot start" in bench.engine().obstacle()


def test_a_sandbox_that_is_silently_off_is_an_obstacle(bench, monkeypatch):
    monkeypatch.setattr(confined, "sandbox_settings", lambda *_: {"enabeld": True})
    assert "did not confine" in bench.engine().obstacle()
