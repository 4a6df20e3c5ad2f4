"""Loads the settings and briefs from a tree."""

import re
from pathlib import PurePosixPath

from promptctl.core.errors import BadFile, Fault
from promptctl.core.settings import GOALS_FILE, ROUTING_FILE, WIRING_FILE, Limits, Routing, Settings, Wiring
from promptctl.store.documents import line_of, parse_json, parse_yaml, split_front_matter
from promptctl.store.trees import Tree, markdown, require_text

SETTINGS_FILES = (GOALS_FILE, WIRING_FILE, ROUTING_FILE)
NO_PATH = re.compile(r"[,;\\\uff0c]|^[-~`\u2013\u2022]|^\.\./| - ")
# Only keys with an underscore, since a sentence may begin with `Merge:`.
STRAY_LIMIT = re.compile(rf"(?im)^({'|'.join(key for key in Limits.__struct_fields__ if '_' in key)}) *:")


def load_limits(tree: Tree) -> Limits:
    text = require_text(tree, GOALS_FILE)
    front_matter, body = split_front_matter(text, GOALS_FILE)
    if front_matter is None:
        raise BadFile([Fault(GOALS_FILE, 1, "must begin with the limits, between two lines of `---`.")])
    if stray := STRAY_LIMIT.search(text, len(text) - len(body)):
        advice = "is below the limits, where nothing enforces it. Move it between the two lines of `---`."
        raise BadFile([Fault(GOALS_FILE, text.count("\n", 0, stray.start()) + 1, f"`{stray[1]}` {advice}")])
    limits = parse_yaml(front_matter, Limits, GOALS_FILE)
    if typed := next((path for path in limits.also_protected if _is_no_path(path, front_matter)), None):
        advice = 'Write paths from the repository\'s root, with `/`, as a list: [infra, "docs/tax forms"]'
        line = line_of(front_matter, "also_protected")
        raise BadFile([Fault(GOALS_FILE, line, f"`also_protected` cannot hold `{typed[:60]}`. {advice}")])
    return limits


def _is_no_path(entry: str, front_matter: str) -> bool:
    """It would protect nothing. YAML joins a mistyped list into one entry, with spaces in it."""
    spaces_are_meant = re.search(rf"""(["']|- +){re.escape(entry)}""", front_matter)
    return bool(NO_PATH.search(entry) or (" " in entry and not spaces_are_meant))


def load_wiring(tree: Tree) -> Wiring:
    return parse_yaml(require_text(tree, WIRING_FILE), Wiring, WIRING_FILE)


def load_routing(tree: Tree) -> Routing:
    return parse_json(require_text(tree, ROUTING_FILE), Routing, ROUTING_FILE)


def load_settings(tree: Tree) -> Settings:
    tree.read(SETTINGS_FILES)  # one git process for the three
    return Settings(load_limits(tree), load_wiring(tree), load_routing(tree))


def brief_paths(tree: Tree) -> dict[str, str]:
    """Each function that has a brief, with the brief's path."""
    # Deepest first, so that an old copy in a subfolder never replaces the brief itself.
    paths = sorted(markdown(tree.paths("prompts/functions")), key=lambda path: -path.count("/"))
    return {PurePosixPath(path).stem.lower(): path for path in paths}


def past_intake(routing: bytes) -> bytes:
    """routing.json at the build stage, with its layout as the owner has it."""
    return re.sub(rb'(?i)("stage"\s*:\s*)"intake"', rb'\1"build"', routing)
