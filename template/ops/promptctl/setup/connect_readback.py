"""Reads back from GitHub what `connect` set up, since rules that were never applied protect nothing."""

from collections.abc import Callable
from typing import Any

from promptctl.adapters.github.api import GitHub
from promptctl.adapters.github.checks import checks_in, rules_of
from promptctl.core.errors import Problem
from promptctl.core.settings import Settings
from promptctl.core.state import JOURNAL_BRANCH
from promptctl.setup import connect_rules
from promptctl.setup.connect_rules import ADMINS, Ruleset
from promptctl.setup.connect_secrets import needs, unmet
from promptctl.setup.workflows import AGENTS
from promptctl.store.project import Project

Reading = tuple[bool | None, str]

CONNECT = "Run: ./promptctl connect"
NO_RULESETS = (
    "GitHub has no rulesets for a private repository on a free plan, so it enforces nothing here. "
    "The guard and deliver's inspection still hold. For the third wall, upgrade the plan and connect again."
)
WORKFLOWS = (".github/workflows/validate.yml", ".github/workflows/boundary.yml")


def read_back(project: Project, settings: Settings) -> list[tuple[str, bool | None, str]]:
    """Each row is a name, whether it holds (None: cannot tell), and a detail with the mend."""
    reader = _Reader(project, settings)
    try:
        rows = [("GitHub repository", *reader.repository())]
    except Problem as problem:
        return [("GitHub repository", False, str(problem))]
    default, journal = connect_rules.wanted_rulesets(reader.api, settings.wiring)
    readings: dict[str, Callable[[], Reading]] = {
        "GitHub ruleset": lambda: reader.rules(settings.wiring.default_branch, default),
        "GitHub journal ruleset": lambda: reader.rules(JOURNAL_BRANCH, journal),
        "GitHub workflows": reader.workflows,
        "GitHub labels": reader.labels,
        "GitHub Actions settings": reader.actions,
        "GitHub Actions secrets": reader.secrets,
    }
    for name, read in readings.items():
        try:
            rows.append((name, *read()))
        except Problem as problem:
            rows.append((name, None, str(problem)))
    return rows


class _Reader:
    def __init__(self, project: Project, settings: Settings) -> None:
        self.project, self.settings, self.api = project, settings, GitHub(project, settings.wiring.forge)

    def repository(self) -> Reading:
        found, branch = self.api.repository, self.settings.wiring.default_branch
        if found.default_branch != branch:
            return False, (
                f"Workflows run from GitHub's default branch, {found.default_branch}, and promptctl.yml "
                f"names {branch}. Make them the same: {found.html_url}/settings"
            )
        public = "" if found.private else ", and so are its journal and its inbox issue"
        return True, f"{found.full_name} is {'private' if found.private else 'public'}{public}."

    def rules(self, branch: str, wanted: Ruleset) -> Reading:
        in_force = rules_of(self.api, branch)
        if in_force is None:
            return None, NO_RULESETS
        lacking = sorted({rule.type for rule in wanted.rules} - {rule.type for rule in in_force})
        lacking += [f"the check `{name}`" for name in sorted(checks_in(wanted.rules) - checks_in(in_force))]
        if lacking:
            return False, f"{branch} is not held to: {', '.join(lacking)}. {CONNECT}"
        ours = connect_rules.find_ruleset(self.api, wanted.name)
        if ours is None or ours.bypass_actors is None:
            return None, f"The rules on {branch} are in force. To see who may bypass them, ask as an admin."
        if others := [actor["actor_type"] for actor in ours.bypass_actors if not _is_admin(actor)]:
            return False, (
                f"More than admins may bypass the rules on {branch} ({', '.join(others)}), so a run's token "
                f"might. Take them off the list: {self.api.repository.html_url}/settings/rules/{ours.id}"
            )
        return True, f"The rules on {branch} are in force, and only admins may bypass them."

    def workflows(self) -> Reading:
        contents = self.project.view().tree.read(WORKFLOWS)
        if gone := [path for path, content in zip(WORKFLOWS, contents, strict=True) if content is None]:
            return False, f"{', '.join(gone)} is missing, so its check never reports. Restore it from git."
        return True, "`validate` and `boundary` are on the default branch."

    def labels(self) -> Reading:
        if missing := connect_rules.missing_labels(self.api, self.settings.wiring):
            return False, f"Missing: {', '.join(missing)}. {CONNECT}"
        return True, "All are there."

    def actions(self) -> Reading:
        page = f"{self.api.repository.html_url}/settings/actions"
        if not self.api.get("actions/permissions", dict[str, Any]).get("enabled"):
            return False, f"Actions is off, so no check reports. Turn it on: {page}"
        if not self.api.get(connect_rules.WORKFLOW_PERMISSIONS, dict[str, Any]).get(
            connect_rules.MAY_OPEN_PULLS
        ):
            return (
                False,
                f"Actions may not open pull requests. Allow it, in the organization first if any: {page}",
            )
        return True, "Actions is on, and may open pull requests."

    def secrets(self) -> Reading:
        if self.project.view().tree.read([AGENTS]) == [None]:
            return True, "None is needed until runs are scheduled under Actions."
        missing = unmet(self.api, [need for need in needs(self.api, self.settings) if not need.optional])
        if names := [name for need in missing for name in (*need.variables, *need.secrets)]:
            return False, f"Missing: {', '.join(names)}. For the steps, run: ./promptctl connect"
        return True, "All are set."


def _is_admin(actor: dict[str, Any]) -> bool:
    role = actor["actor_type"] == ADMINS["actor_type"] and actor.get("actor_id") == ADMINS["actor_id"]
    return role or actor["actor_type"] in ("OrganizationAdmin", "EnterpriseOwner")
