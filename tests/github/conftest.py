import pytest

from promptctl.adapters.forges.select import forge_for
from tests.support.fake_github import github  # noqa: F401
from tests.support.runs import Fleet


class Hosted(Fleet):
    @property
    def forge(self):
        return forge_for(self.project, self.project.view().settings)

    def survey(self):
        return self.forge.survey(self.project.view())

    @property
    def pull(self):
        (pull,) = self.state.pulls.values()
        return pull

    @property
    def status(self):
        (status,) = self.survey().pulls.values()
        return status

    def push_to(self, branch, path="by-hand.txt", text="By hand\n"):
        """A person's commit on a branch, which is made from `main` if it is new."""
        view = self.project.view(branch)
        commit = self.project.git.commit_files(
            view.tips.get(branch, view.base), {path: text.encode()}, "Edit"
        )
        self.project.origin.push(commit, branch)
        return commit


@pytest.fixture
def local(repo):
    """One task, and no remote yet."""
    repo.set_tasks("First")
    repo.set_limits(usd_per_day=300, usd_per_week=900)
    return Hosted(repo)


@pytest.fixture
def fleet(request, local, github):  # noqa: F811
    """On GitHub, unless a test asks for "git"."""
    local.repo.add_remote() if getattr(request, "param", None) == "git" else github.host(local.repo)
    return local
