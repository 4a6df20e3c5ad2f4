"""Files that Claude Code's sandbox plants in the workspace.

`git add -A` fails on them while a command runs, and a killed engine leaves them behind.
"""

from pathlib import Path

PLACEHOLDERS = (
    ".bash_profile",
    ".bashrc",
    ".gitconfig",
    ".gitmodules",
    ".idea",
    ".mcp.json",
    ".profile",
    ".ripgreprc",
    ".vscode",
    ".zprofile",
    ".zshrc",
)


def exclude_placeholders(git_dir: Path, workspace: Path) -> None:
    """A placeholder is empty. What has content under such a name is the run's work."""
    names = [name for name in PLACEHOLDERS if not _has_content(workspace / name)]
    (git_dir / "info").mkdir(exist_ok=True)
    (git_dir / "info/exclude").write_text("".join(f"/{name}\n" for name in (".claude/*", *names)))


def _has_content(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and path.stat().st_size > 0)
