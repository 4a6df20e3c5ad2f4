"""Which paths a run may not change. The hook and deliver share these rules."""

PROTECTED = (
    "prompts/goals.md",
    "prompts/dismissed-branches.txt",
    "promptctl",
    "promptctl.yml",
    "ops/promptctl",
    ".claude",
    ".mcp.json",
    ".github",
    ".copier-answers.yml",
    ".git",
)
OWNER_MERGES = ("prompt.md", "claude.md", "claude.local.md")
# An editor or git may run or fetch what these name, with nobody asking it to.
ACT_BY_THEMSELVES = (".vscode", ".idea", ".gitmodules")
# Code points that HFS+ leaves out when it compares names.
IGNORABLE = dict.fromkeys([*range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x206A, 0x2070), 0xFEFF])


def fold(path: str) -> str:
    """One spelling for all the names that macOS, or a Windows drive under WSL, takes for the same file."""
    if not path.isascii():
        from unicodedata import normalize

        path = normalize("NFD", normalize("NFD", path.translate(IGNORABLE)).casefold())
    return "/".join(part.rstrip(". ") or part for part in path.lower().split("/"))


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def patterns(also_protected: list[str]) -> list[str]:
    tidy = (pattern.strip().removeprefix("./").strip("/") for pattern in also_protected)
    return [*PROTECTED, *filter(None, tidy)]


def is_protected(path: str, also_protected: list[str]) -> bool:
    """`path` is relative to the repository's root."""
    folded = fold(path)
    # Claude Code loads skills and settings from a `.claude` at any depth.
    return ".claude" in folded.split("/") or any(
        _matches(folded, fold(pattern)) for pattern in patterns(also_protected)
    )


def _matches(path: str, pattern: str) -> bool:
    if within(path, pattern):
        return True
    if not is_glob(pattern):
        return False
    from fnmatch import fnmatchcase

    forms = {pattern, pattern.replace("**/", "")}  # `**/` also stands for no folder at all
    return any(fnmatchcase(path, form) or fnmatchcase(path, form + "/*") for form in forms)


def waits_for_owner(path: str) -> bool:
    """Delivered, but merged by no policy."""
    folded = fold(path)
    parts = folded.split("/")
    return folded in OWNER_MERGES or parts[-1] in OWNER_MERGES[1:] or parts[0] in ACT_BY_THEMSELVES
