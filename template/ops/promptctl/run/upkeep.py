"""What every tick does around its run, whoever drives it: replies, merges, a deploy, alerts and the inbox."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from promptctl.core.errors import BadFile, Problem, explain
from promptctl.core.settings import Settings
from promptctl.run.alerts import send_alerts
from promptctl.run.deploy import Deployed, deploy
from promptctl.run.merging import Merging
from promptctl.store.project import Project
from promptctl.store.settings import load_settings
from promptctl.store.trees import CommitTree


def known_settings(project: Project) -> Settings | None:
    try:
        return load_settings(CommitTree(project.git, project.last_seen_ref))
    except BadFile:
        return None


@dataclass
class Upkeep:
    merging: Merging
    notices: list[str]
    may_deploy: bool = True
    deployed: Deployed | None = None
    _current: bool = field(default=False, init=False)

    def before_routing(self) -> None:
        """Merges first, so that the run starts from them and finds their slots free."""
        project = self.merging.project
        if not (project.root / ".git").exists():
            return
        settings = known_settings(project) or project.view().settings
        if settings.wiring.forge.kind == "github":
            from promptctl.run.inbox_issue import take_replies  # slow to import

            take_replies(project)
        if settings.wiring.uses_linear:
            from promptctl.run.ticket_replies import take_ticket_replies

            take_ticket_replies(project)
        self._merge_and_deploy(settings)

    def after(self, *, ran: bool, failed: bool = False) -> None:
        """Never raises, since the tick's own result matters more."""
        project = self.merging.project
        if not (project.root / ".git").exists():
            return
        settings = None
        with self._noting("The merge policy was not applied"):
            settings = known_settings(project)
            if not failed and (ran or not self._current):
                self._merge_and_deploy(settings)
        self.notices += send_alerts(project)
        if ran:
            project.git.tidy()
        if settings and settings.wiring.forge.kind == "github":
            from promptctl.run.inbox_issue import publish_inbox

            with self._noting("The inbox issue was not updated"):
                publish_inbox(project)

    def _merge_and_deploy(self, settings: Settings | None) -> None:
        if settings and (settings.limits.merge != "owner" or settings.wiring.deploy):
            merging, view = self.merging, self.merging.do()
            if self.may_deploy:
                self.deployed = deploy(merging.project, view, merging.watcher) or self.deployed
            self._current = True

    @contextmanager
    def _noting(self, what: str) -> Iterator[None]:
        try:
            yield
        except (Problem, OSError) as problem:
            self.notices.append(f"{what}: {explain(problem)}")
