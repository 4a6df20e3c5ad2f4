"""The owner's list of branches whose work, up to a commit, is not wanted."""

import re
from collections import defaultdict

from promptctl.core.errors import Fault
from promptctl.store.trees import Tree, read_text

DISMISSED_FILE = "prompts/dismissed-branches.txt"
ENTRY = re.compile(r"(\S+)\s+([0-9a-fA-F]{7,64})(?:\s+#.*)?")


def read_dismissed(tree: Tree, faults: list[Fault]) -> defaultdict[str, list[str]]:
    """Each branch with its dismissed commits, which may be abbreviated."""
    dismissed = defaultdict(list)
    for number, line in enumerate(map(str.strip, (read_text(tree, DISMISSED_FILE) or "").split("\n")), 1):
        if entry := ENTRY.fullmatch(line):
            dismissed[entry[1]].append(entry[2].lower())
        elif line and not line.startswith("#"):
            advice = "Delete the line, then run: ./promptctl unlanded --dismiss BRANCH"
            faults.append(Fault(DISMISSED_FILE, number, f"must be a branch and then a commit. {advice}"))
    return dismissed
