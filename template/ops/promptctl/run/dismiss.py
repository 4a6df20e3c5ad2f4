"""Lets a stranded branch go."""

import difflib

from promptctl.core.errors import Problem
from promptctl.reports.unlanded_dismissed import DISMISSED_FILE, read_dismissed
from promptctl.reports.unlanded_refs import every_tip
from promptctl.store.project import Project
from promptctl.store.trees import FolderTree, read_text


def dismiss_branch(project: Project, name: str) -> list[str]:
    """Notes where the branch stands, here and on the remote. Returns the lines that were not there yet."""
    tips = every_tip(project, project.view())
    names = {tip.branch for tip in tips}
    branch = name if name in names else name.removeprefix(f"{project.origin.remote}/")
    if branch not in names:
        close = "".join(f" Did you mean `{other}`?" for other in difflib.get_close_matches(name, names, n=1))
        raise Problem(f"There is no branch `{name}` to dismiss.{close} See: ./promptctl unlanded --sweep")
    tree = FolderTree(project.root)
    known = read_dismissed(tree, [])[branch]
    lines = [f"{branch} {tip.commit}" for tip in tips if tip.branch == branch and tip.commit not in known]
    before = read_text(tree, DISMISSED_FILE) or "\n"
    with (project.root / DISMISSED_FILE).open("a", encoding="utf-8") as file:
        file.write("\n" * (not before.endswith("\n")) + "".join(f"{line}\n" for line in lines))
    return lines
