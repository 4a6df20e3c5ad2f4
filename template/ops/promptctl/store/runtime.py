"""Where this runtime, its interpreter and its installed dependencies are."""

import os
import sys
from pathlib import Path

RUNTIME = Path(__file__).resolve().parents[1]
PYTHON = Path(sys.executable).parent.resolve() / Path(sys.executable).name  # the last link makes it a venv


def runtime_cache() -> Path:
    """As environment.sh finds it."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("PROMPTCTL_CACHE") or caches / "promptctl").resolve()


def runtime_variables() -> dict[str, str]:
    """They make the launcher of any other checkout start this runtime."""
    return {
        "PROMPTCTL_RUNTIME": str(RUNTIME),
        "PROMPTCTL_PYTHON": str(PYTHON),
        "PROMPTCTL_CACHE": str(runtime_cache()),
    }
