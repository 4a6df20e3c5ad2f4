"""Writes what `listen` needs to run in a container, and says what only the owner can do."""

import re
import zlib
from pathlib import Path

import yaml

from promptctl.adapters.engines.claude_cli import BILLING
from promptctl.adapters.github.address import https_address
from promptctl.adapters.slack.tokens import ROTATION
from promptctl.core.chat import name_of, served
from promptctl.core.settings import WIRING_FILE, Chat, Persona, Wiring, brief_path
from promptctl.store.project import Project
from promptctl.store.settings import brief_paths, load_wiring
from promptctl.store.trees import FolderTree

# Under a protected path, so no run can change what the container executes, and clear of the project's own.
FOLDER = "ops/promptctl/chat"
TEMPLATES = Path(__file__).with_name("container")
STAMP = "# Written by `./promptctl connect slack`, which keeps this file once you edit it. ({:08x})\n"
EXAMPLE = """     chat:
       channel: C0123  # at the foot of the channel's details
       users: [U0123]  # "Copy member ID", in a profile"""


def connect_slack(project: Project) -> list[str]:
    tree = FolderTree(project.root)
    wiring = load_wiring(tree)
    personas = served(wiring.chat or Chat(channel="", users=[]), None)
    files = {name: (TEMPLATES / name).read_text() for name in ("Dockerfile", "entry.sh", "slack-app.yaml")}
    files["compose.yaml"] = _compose(project, wiring, personas)
    lines = [_write(project.root, f"{FOLDER}/{name}", text) for name, text in files.items()]
    lines += [
        f"{persona.trigger} has no brief yet. Write {brief_path(persona.function)}."
        for persona in personas
        if persona.function not in brief_paths(tree)
    ]
    steps = _steps(wiring, personas, has_address=bool(_clone_address(project, wiring)))
    return [*lines, "", *(f"{number}. {step}" for number, step in enumerate(steps, 1))]


def _steps(wiring: Wiring, personas: list[Persona], *, has_address: bool) -> list[str]:
    needed = [*([] if has_address else ["REPOSITORY_URL (the https address to clone)"]), "GH_TOKEN"]
    needed += [*_model_keys(wiring)[:1], *_own_keys(wiring), *(name for p in personas for name in p.env)]
    settings = f"In {WIRING_FILE}, replace `chat: null` with:\n{EXAMPLE}"
    return [
        f"At https://api.slack.com/apps, create an app from the manifest {FOLDER}/slack-app.yaml, "
        "and install it. Export its bot token as SLACK_BOT_TOKEN.",
        "In the channel, write: /invite @promptctl",
        *([] if wiring.chat else [settings]),
        "Commit these files, and push them if there is a remote.",
        f"Run `./promptctl listen`, and write in the channel: {personas[0].trigger} fix a typo in the README",
        f"To keep it running in containers, export {', '.join(dict.fromkeys(needed))} too, then: "
        f"cd {FOLDER} && docker compose up --build --detach",
    ]


def _compose(project: Project, wiring: Wiring, personas: list[Persona]) -> str:
    passed = ["SLACK_BOT_TOKEN", *ROTATION, "GH_TOKEN", *_model_keys(wiring), *_own_keys(wiring)]
    address = _clone_address(project, wiring)
    repository = (
        f"${{REPOSITORY_URL:-{address}}}" if address else "${REPOSITORY_URL:?the https address to clone}"
    )
    services = {
        _identifier(name_of(persona)): {
            "build": ".",
            "command": [name_of(persona)],
            "environment": {
                "REPOSITORY_URL": repository,
                "BRANCH": wiring.default_branch.replace("$", "$$"),
                **dict.fromkeys([*passed, *persona.env]),  # no value: it is taken from the shell
            },
            "volumes": ["home:/home/node"],
            "init": True,
            "restart": "unless-stopped",
            "stop_grace_period": "5m",
            "cap_drop": ["ALL"],
            # The engine's sandbox needs a user namespace, which Docker's default profiles forbid.
            "security_opt": [
                "no-new-privileges:true",
                *(f"{profile}=unconfined" for profile in ("seccomp", "apparmor", "systempaths")),
            ],
        }
        for persona in personas
    }
    name = f"promptctl-{_identifier(project.root.name)}"
    return yaml.safe_dump({"name": name, "services": services, "volumes": {"home": {}}}, sort_keys=False)


def _model_keys(wiring: Wiring) -> tuple[str, ...]:
    return BILLING[wiring.engine.billing] if wiring.engine.kind == "claude" else ()


def _own_keys(wiring: Wiring) -> list[str]:
    return [*wiring.engine.env, *(["LINEAR_API_KEY"] if wiring.uses_linear else [])]


def _identifier(name: str) -> str:
    """As Compose allows, and still distinct for names in another script."""
    kept = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    return kept if kept and name.isascii() else f"{kept}{zlib.crc32(name.encode(errors='replace')):08x}"


def _clone_address(project: Project, wiring: Wiring) -> str | None:
    """None where there is none that Compose would take as plain text."""
    if not ((project.root / ".git").exists() and project.origin.remote):
        return None
    address = https_address(project.git.run("remote", "get-url", project.origin.remote), wiring.forge)
    return address if address and re.fullmatch(r"[\w.:/~%-]+", address) else None


def _write(root: Path, path: str, text: str) -> str:
    file = root / path
    if file.exists():
        stamp, _, body = file.read_text(encoding="utf-8", errors="replace").partition("\n")
        if f"{stamp}\n" != _stamp(body):
            return f"Kept {path}, which you have edited. For a fresh one, delete it and run this again."
        if body == text:
            return f"{path} is up to date."
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(_stamp(text) + text, encoding="utf-8")
    return f"Wrote {path}"


def _stamp(text: str) -> str:
    return STAMP.format(zlib.crc32(text.encode()))
