"""What `connect slack` writes. No image is built: its entry command runs as a plain process."""

import json
import re
import subprocess
import sys

import pytest
import yaml

from promptctl.guard.paths import is_protected
from promptctl.setup.connect_slack import FOLDER, connect_slack
from tests.support.credentials import github_token


def compose(team):
    return yaml.safe_load(team.repo.read(f"{FOLDER}/compose.yaml"))


def test_it_writes_only_where_no_run_can_and_holds_no_token(team, slack):
    team.connect(
        slack, personas=[{"trigger": "@dev"}, {"trigger": "@QA", "function": "qa", "env": ["STAGING"]}]
    )
    team.repo.git("remote", "add", "origin", f"https://me:{github_token()}@forge.example/me/acme.git")
    assert "Write prompts/functions/qa.md" in team.repo.promptctl("connect", "slack").stdout
    written = team.repo.git("ls-files", "--others", "--exclude-standard").split()
    assert len(written) == 4 and all(is_protected(path, []) for path in written)
    assert not re.search(f"{github_token()}|{slack.token}", "".join(map(team.repo.read, written)))
    dev, qa = compose(team)["services"].values()
    assert (dev["command"], qa["command"]) == (["dev"], ["qa"]) and "ports" not in dev
    assert qa["environment"].keys() - dev["environment"].keys() == {"STAGING"}
    assert "https://forge.example/me/acme.git" in dev["environment"]["REPOSITORY_URL"]
    assert re.findall(r"(?m)^USER (.*)", team.repo.read(f"{FOLDER}/Dockerfile")) == ["node"]
    manifest = yaml.safe_load(team.repo.read(f"{FOLDER}/slack-app.yaml"))
    assert manifest["oauth_config"]["scopes"] == {"bot": ["channels:history", "chat:write"]}
    check = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec"]
    subprocess.run([*check, team.repo.root / FOLDER / "compose.yaml"], check=True)


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github-work:me/biz.git", "https://github.com/me/biz.git"),
        ("git@github.com:123/biz", "https://github.com/123/biz"),
        ("ssh://git@forge.example:2222/group/sub/biz.git", "https://forge.example/group/sub/biz.git"),
        ("https://me:p@ss@forge.example:8443/biz.git", "https://forge.example:8443/biz.git"),
        ("https://forge.example/me/${HOME}.git", None),
        ("../backups/biz.git", None),
        ("file:///backups/biz.git", None),
    ],
)
def test_the_container_clones_the_remote_over_https_or_asks_where(team, remote, address):
    team.repo.git("remote", "add", "origin", remote)
    connect_slack(team.project)
    written = compose(team)["services"]["dev"]["environment"]["REPOSITORY_URL"]
    assert written.startswith(f"${{REPOSITORY_URL:-{address}}}" if address else "${REPOSITORY_URL:?")


def test_again_it_follows_the_settings_and_keeps_the_owners_edits(team, slack):
    team.repo.set_wiring(chat=None)
    assert "channel: C0123" in "\n".join(connect_slack(team.project))
    edited = team.repo.read(f"{FOLDER}/Dockerfile").replace("socat", "socat ruby")
    team.repo.write(f"{FOLDER}/Dockerfile", edited)
    team.connect(slack)
    assert f"Kept {FOLDER}/Dockerfile" in connect_slack(team.project)[0]
    assert team.repo.read(f"{FOLDER}/Dockerfile") == edited
    assert list(compose(team)["services"]) == ["dev", "test"]


def test_the_entry_command_serves_its_persona_and_replaces_a_corrupt_checkout(team, slack, spawn):
    connect_slack(team.project)
    dockerfile, home = team.repo.read(f"{FOLDER}/Dockerfile"), team.outside / "volume"
    source, target = re.search(r"(?m)^COPY (\S+) (\S+)", dockerfile).groups()
    entry = json.loads(
        re.search(r"(?m)^ENTRYPOINT (.*)", dockerfile)[1].replace(target, f"{FOLDER}/{source}")
    )
    command = [*entry, *compose(team)["services"]["dev"]["command"]]
    env = {"HOME": str(home), "REPOSITORY_URL": f"file://{team.repo.add_remote()}"}

    def serve(expected):
        ts, daemon = slack.say("@dev add a footer"), spawn(*command, **env)
        team.wait_for(lambda: expected in slack.shown(ts))
        daemon.terminate()
        assert daemon.wait() == 0

    serve("#1 is ready")
    assert spawn(*command, **env | {"REPOSITORY_URL": f"file://{home}/away"}).wait() == 2
    assert not list(home.glob("checkouts/*broken*"))
    for pack in home.glob("checkouts/dev/.git/objects/pack/*.pack"):
        pack.unlink()
    serve("#2 is ready")
    assert team.starts == 2 and len(list(home.glob("checkouts/*broken*"))) == 1
