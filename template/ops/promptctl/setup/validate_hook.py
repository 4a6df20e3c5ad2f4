"""Whether Claude Code, given this repository's settings, would call the guard."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field

from promptctl.core.errors import Fault
from promptctl.setup.validate_checkout import Checkout
from promptctl.store.documents import parse_exact_json
from promptctl.store.trees import require_text

CLAUDE_SETTINGS = ".claude/settings.json"
EVENTS = ("PreToolUse", "Stop", "ConfigChange")
GUARD = re.compile(r"""promptctl["']? +hook\b""")
CALL = re.compile(rf"""["']?[^\s#]*{GUARD.pattern}""")


class Hook(Struct):
    type: Literal["command", "prompt", "agent", "http", "mcp_tool"]
    command: str = ""
    timeout: float = 0
    in_background: bool = field(default=False, name="async")


class Group(Struct):
    hooks: list[Hook]
    matcher: str = ""


class Permissions(Struct):
    allow: list[str] = []
    ask: list[str] = []
    deny: list[str] = []


class ClaudeSettings(Struct, rename="camel"):
    """Claude Code silently drops the whole file, hooks included, over one field of the wrong type."""

    hooks: dict[str, list[Group]] = {}
    permissions: Permissions = field(default_factory=Permissions)
    disable_all_hooks: bool = False


def is_called(checkout: Checkout) -> Iterator[Fault]:
    settings = parse_exact_json(require_text(checkout.tree, CLAUDE_SETTINGS), ClaudeSettings, CLAUDE_SETTINGS)
    if settings.disable_all_hooks:
        message = "`disableAllHooks` switches the guard off. Remove it."
        yield checkout.fault(CLAUDE_SETTINGS, ("disableAllHooks",), message)
    for event in EVENTS:
        groups = (group for group in settings.hooks.get(event, []) if group.matcher in ("", "*", ".*"))
        hooks = (hook for group in groups for hook in group.hooks if not hook.in_background)
        if not any(hook.type == "command" and CALL.match(hook.command) for hook in hooks):
            message = (
                f"`{event}` no longer calls `promptctl hook` every time. "
                f"Restore its entry, which this shows: git log -p -- {CLAUDE_SETTINGS}"
            )
            yield checkout.fault(CLAUDE_SETTINGS, ("hooks", event), message)
