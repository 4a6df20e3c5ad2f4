"""A shell command in the engine's own sandbox: the CLI makes one Bash call for the scripted model."""

import os
import shlex
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from promptctl.adapters.engines.claude_cli import HEADLESS, cli_environment, write_json
from promptctl.adapters.engines.claude_events import parse, refused_domains
from promptctl.adapters.engines.environment import run_environment
from promptctl.adapters.engines.process import LOCK_FILE, TAIL_CHARACTERS, last_lines, one_line, run_process
from promptctl.adapters.engines.protocol import CommandResult, Job
from promptctl.adapters.engines.sandbox import sandbox_settings
from promptctl.adapters.engines.scripted_model import ScriptedModel, call
from promptctl.core.settings import GOALS_FILE, Settings
from promptctl.store.runtime import PYTHON

PROBE_SECONDS = 120
RUNTIME_WORKS = (
    """test -r "$PROMPTCTL_RUNTIME/__main__.py" && "$PROMPTCTL_PYTHON" -IBc 'import msgspec' """
    "&& echo closed || echo blind"
)
LINUX_MEND = (
    "Install it: sudo apt install bubblewrap socat. It also needs unprivileged user namespaces, "
    "which a container or AppArmor may withhold."
)


def run_sandboxed(
    cli: str,
    root: Path,
    settings: Settings,
    job: Job,
    command: str,
    seconds: float,
    should_stop: Callable[[], bool] = lambda: False,
) -> CommandResult:
    # A provider switch named in `engine.env` would send the call to a real model.
    env = {
        name: value for name, value in run_environment(job, settings).items() if "CLAUDE_CODE_USE" not in name
    }
    profile = {
        "permissions": {"allow": ["Bash"]},
        "sandbox": sandbox_settings(root, job, settings.limits, env, cli),
    }
    argv = [cli, *HEADLESS, "--restricted", "--tools", "Bash", "--max-turns", "2"]
    argv += ["--settings", write_json(job.private / "confined.json", profile)]
    env["CLAUDE_CONFIG_DIR"] = str(job.private / "no-login")
    domains: list[str] = []
    # The output is read through our own descriptor, as the command could put a link in the file's place.
    with (
        tempfile.TemporaryDirectory(dir=job.scratch, ignore_cleanup_errors=True) as folder,
        Path(folder, "output").open("w+b") as output,
    ):
        script = Path(folder, "command")
        script.write_text(f"exec >>{shlex.quote(output.name)} 2>&1 </dev/null\n{command}\n")
        step = call("Bash", command=shlex.join(["/bin/sh", str(script)]), timeout=int(seconds + 30) * 1000)
        with ScriptedModel(step) as model, cli_environment(env | model.environment, seconds) as env:
            done = run_process(
                argv,
                cwd=job.workspace,
                env=env,
                seconds=seconds,
                stdin="Run it.",
                on_line=lambda line: domains.extend(refused_domains(parse(line))),
                should_stop=should_stop,
                lock=job.private / LOCK_FILE,
            )
        output.seek(max(0, output.seek(0, os.SEEK_END) - TAIL_CHARACTERS))
        text = last_lines(output.read(TAIL_CHARACTERS).decode(errors="replace"))
    if done.ended_by:
        return done._replace(tail=text).as_command(seconds)
    if not model.results:
        return CommandResult(False, "\n".join(line for line in done.tail.splitlines() if not parse(line)))
    answer, domains = model.results[0], list(dict.fromkeys(domains))
    lines = [text or (answer.text if answer.is_error else "")]
    lines += [f"The sandbox refused {domain}" for domain in domains]
    return CommandResult(not answer.is_error, "\n".join(lines).strip(), domains)


def sandbox_obstacle(cli: str, root: Path, settings: Settings) -> str | None:
    """Tries the sandbox, since a setting that the CLI does not understand turns it off without a word."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        workspace, scratch, private = folders = [
            folder / part for part in ("workspace", "scratch", "private")
        ]
        for path in folders:
            path.mkdir()
        job = Job(workspace, scratch, scratch, private, function="", branch="", prompt="", context="")
        launcher, outside = shlex.quote(str(root / "promptctl")), shlex.quote(str(folder / "outside"))
        probe = (
            f"if (cat {launcher} || touch {outside}) 2>/dev/null; then echo open; else {RUNTIME_WORKS}; fi"
        )
        result = run_sandboxed(cli, root, settings, job, probe, PROBE_SECONDS)
    verdict = result.output.rpartition("\n")[2]
    if verdict == "closed":
        return None
    other_way = f"Or choose another `permissions` profile in {GOALS_FILE}."
    if verdict == "open":
        return f"Claude Code's sandbox did not confine a command. Run `claude update`. {other_way}"
    if verdict == "blind":
        cause = one_line(result.output.removesuffix(verdict), 200)
        return (
            f"./promptctl cannot start inside the sandbox ({cause}). "
            f"Its Python, {PYTHON}, must not be reached through a link in the home folder. {other_way}"
        )
    mend = LINUX_MEND if sys.platform == "linux" else "Run `claude update`."
    return f"The sandbox cannot start ({one_line(result.output, 200)}). {mend} {other_way}"
