"""Runs Beancount, in an environment that only a repository with books installs."""

import subprocess
from pathlib import Path

from promptctl.core.errors import Problem
from promptctl.store.runtime import RUNTIME

LEDGER = "books/main.beancount"
TIMEOUT_SECONDS = 600


def install_beancount() -> str:
    """Returns an interpreter that has it."""
    script = '. "$1/environment.sh" && pinned_python "$1/requirements-books.txt" && printf %s "$python"'
    return _run("Beancount could not be installed", "sh", "-c", script, "sh", str(RUNTIME))


def with_beancount(script: Path, *arguments: str) -> str:
    return _run("Beancount failed", install_beancount(), "-I", "-B", str(script), *arguments)


def _run(failure: str, *command: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise Problem(f"{LEDGER} was not checked. {failure} within {TIMEOUT_SECONDS} seconds.") from None
    if done.returncode:
        cause = "\n".join(done.stderr.strip().splitlines()[-6:])
        raise Problem(f"{LEDGER} was not checked. {failure}:\n{cause}")
    return done.stdout
