"""The environment of everything that a run starts. A variable that is not listed does not pass."""

import os
import re
from pathlib import Path

from promptctl.adapters.engines.protocol import Job
from promptctl.core.settings import Settings
from promptctl.store.git import IDENTITY
from promptctl.store.runtime import runtime_variables

PASSED = re.compile(
    r"""HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|CI|XDG_(CONFIG|DATA)_HOME
    |SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|NIX_SSL_CERT_FILE
    |(PYENV|RBENV|NODENV|GOENV|DOTNET)_(ROOT|VERSION)|(NVM|FNM|SDKMAN|ASDF|ASDF_DATA|MISE_DATA)_DIR
    |(JAVA|RUSTUP|VOLTA|PNPM|GEM|ANDROID|COREPACK)_HOME|RUSTUP_TOOLCHAIN|BUN_INSTALL|GEM_PATH|CONDA_PREFIX
    |GO(ROOT|PROXY|FLAGS|PRIVATE|SUMDB|TOOLCHAIN)|CC|CXX|SDKROOT|DEVELOPER_DIR|LD_LIBRARY_PATH|PKG_CONFIG_PATH
    |PLAYWRIGHT_BROWSERS_PATH|(PIP|UV)_(\w*INDEX(_URL)?|CERT|TRUSTED_HOST|NATIVE_TLS|PYTHON_INSTALL_DIR)
    |(?i:NPM_CONFIG_(REGISTRY|CAFILE))""",
    re.VERBOSE,
)
PROXY = re.compile(r"(HTTPS?|ALL|NO)_PROXY", re.IGNORECASE)
LOGIN_IN_URL = re.compile(r"://[^/\s]+@")
TOKENS = re.compile(r"(GH|GITHUB|GITLAB|LINEAR|SLACK|ACTIONS)_\w*(TOKEN|KEY|SECRET|PAT)")
GIT_LOGINS = re.compile(r"SSH_AUTH_SOCK|SSH_AGENT_PID|(SSH|GIT)_ASKPASS|GIT_CONFIG\w*")
MODEL_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")

BROWSER_FOLDERS = (".cache/ms-playwright", "Library/Caches/ms-playwright")
CACHES = {
    "XDG_CACHE_HOME": "cache",
    "PIP_CACHE_DIR": "cache/pip",
    "UV_CACHE_DIR": "cache/uv",
    "POETRY_CACHE_DIR": "cache/poetry",
    "npm_config_cache": "cache/npm",
    "YARN_CACHE_FOLDER": "cache/yarn",
    "BUN_INSTALL_CACHE_DIR": "cache/bun",
    "GOCACHE": "cache/go-build",
    "GOPATH": "cache/go",
    "CARGO_HOME": "cache/cargo",
    "GRADLE_USER_HOME": "cache/gradle",
    "GH_CONFIG_DIR": "gh",
}
# Each would call home from the sandbox, and the owner would be asked to allow its domain.
NO_CHECKING_IN = {
    "npm_config_update_notifier": "false",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "NEXT_TELEMETRY_DISABLED": "1",
    "DO_NOT_TRACK": "1",
}
GIT_WITHOUT_LOGINS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "credential.helper",
    "GIT_CONFIG_VALUE_0": "",
    "GIT_SSH_COMMAND": "false",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_EDITOR": "true",
}


def run_environment(job: Job, settings: Settings) -> dict[str, str]:
    """For the engine, `setup` and `test`. The `claude` engine adds its billing method itself."""
    return {
        **machine_environment(),
        **{name: str(job.scratch / folder) for name, folder in CACHES.items()},
        **NO_CHECKING_IN,
        **named_environment(settings, job.env_names),
        **GIT_WITHOUT_LOGINS,
        **IDENTITY,
        "PROMPTCTL_RUN": str(job.mailbox),
        **runtime_variables(),
    }


def machine_environment() -> dict[str, str]:
    """Where this machine keeps its tools, and how it reaches the network."""
    passed = {
        name: value
        for name, value in os.environ.items()
        if PROXY.fullmatch(name) or (PASSED.fullmatch(name) and not LOGIN_IN_URL.search(value))
    }
    browsers = [path for name in BROWSER_FOLDERS if (path := Path.home() / name).is_dir()]
    if browsers:
        passed.setdefault("PLAYWRIGHT_BROWSERS_PATH", str(browsers[0]))  # else it would follow the cache
    return passed | {"PATH": _search_path()}


def _search_path() -> str:
    """Without relative folders, which a run could fill, and the checkout's, which `setup` would change."""
    root = os.environ.get("PROMPTCTL_ROOT")
    # By their real names, as the sandbox hides the links in the home folder.
    folders = dict.fromkeys(Path(folder).resolve() for folder in os.get_exec_path() if os.path.isabs(folder))
    return os.pathsep.join(
        str(folder) for folder in folders if not (root and folder.is_relative_to(Path(root).resolve()))
    )


def named_environment(settings: Settings, more_names: list[str]) -> dict[str, str]:
    """What the owner asked to pass on, less the supervisor's own tokens under whatever name."""
    engine = settings.wiring.engine
    tokens = {value for name, value in os.environ.items() if TOKENS.fullmatch(name) and value}
    return {
        name: os.environ[name]
        for name in (*engine.env, *more_names)
        if name in os.environ
        and os.environ[name] not in tokens
        and not GIT_LOGINS.fullmatch(name)
        and not (engine.kind == "claude" and name in MODEL_KEYS)
    }
