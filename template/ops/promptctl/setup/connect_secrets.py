"""What only the owner can give to GitHub Actions, and how."""

from typing import NamedTuple

from promptctl.adapters.github.api import GitHub
from promptctl.adapters.github.shapes import Named
from promptctl.adapters.http import Refused
from promptctl.core.settings import Settings, Wiring
from promptctl.setup.workflows import LOGIN_SECRETS, engine_secrets

APP = """Automatic merging under Actions needs a GitHub App: the checks of a pull request that Actions
opens with its own token wait for a person.
1. Make one at {account}/settings/apps/new, with no webhook.
2. Repository permissions. Read and write: Contents, Issues, Pull requests. Read only: Checks,
   Commit statuses. Never Workflows or Administration: with those a run could change its own checks.
3. Install it on {repo} alone, and generate a private key.
4. {commands}"""
REVIEWER = """Optional. To show model review {number} as an approval and not a comment, make an App
at {account}/settings/apps/new with Pull requests: read and write.
A rule that requires approvals counts it only if it may write Contents too. Install it on {repo}, then:
   {commands}"""


class Need(NamedTuple):
    name: str
    secrets: list[str]
    variables: list[str]
    how: str
    optional: bool = False


def pasted_secrets(wiring: Wiring) -> list[Need]:
    engine, found = wiring.engine, []
    if engine.kind == "claude":
        name = LOGIN_SECRETS[engine.billing]
        source = "an API key" if engine.billing == "api" else "the token that `claude setup-token` prints"
        found.append(Need("the engine's login", [name], [], f"Paste {source}: gh secret set {name}"))
    found += [
        Need("`engine.env`", [name], [], f"Paste what `engine.env` names: gh secret set {name}")
        for name in engine_secrets(wiring)
        if name in engine.env and not any(name in need.secrets for need in found)
    ]
    if wiring.uses_linear:
        found.append(Need("Linear's key", ["LINEAR_API_KEY"], [], "Paste it: gh secret set LINEAR_API_KEY"))
    return found


def needs(api: GitHub, settings: Settings) -> list[Need]:
    found = pasted_secrets(settings.wiring)
    if settings.limits.merge != "owner":
        found.append(_app(api, "the App that merges", "PROMPTCTL_APP", APP))
    if settings.limits.merge == "reviews":
        found += [_app(api, f"reviewer App {n}", f"PROMPTCTL_REVIEWER_{n}", REVIEWER, n) for n in (1, 2)]
    return found


def unmet(api: GitHub, wanted: list[Need]) -> list[Need]:
    """Raises where the token may not list secrets. GitHub never shows their values."""
    secrets, variables = _names(api, "secrets"), _names(api, "variables")
    return [need for need in wanted if not (secrets >= {*need.secrets} and variables >= {*need.variables})]


def _app(api: GitHub, name: str, prefix: str, guide: str, reviewer: int = 0) -> Need:
    secret, variable = f"{prefix}_PRIVATE_KEY", f"{prefix}_CLIENT_ID"
    commands = f"gh variable set {variable} --body ITS_CLIENT_ID\n   gh secret set {secret} < ITS_KEY.pem"
    site, owner = api.repository.html_url.rsplit("/", 2)[0], api.repository.owner
    # A private App can be installed only on the account that made it.
    account = f"{site}/organizations/{owner.login}" if owner and owner.type == "Organization" else site
    how = guide.format(account=account, repo=api.name, commands=commands, number=reviewer)
    return Need(name, [secret], [variable], how, optional=bool(reviewer))


def _names(api: GitHub, kind: str) -> set[str]:
    listed = api.all(f"actions/{kind}", Named, kind)
    try:
        listed += api.all(f"actions/organization-{kind}", Named, kind)
    except Refused as refusal:
        if refusal.status not in (403, 404, 422):  # no organization, or none that the token may ask
            raise
    return {item.name for item in listed}
