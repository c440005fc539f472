"""Reaching the forge that the settings name."""

from collections.abc import Callable
from functools import cache

from lifecycle.settings.schema import ForgeSettings
from workshop.errors import CredentialsRejected
from workshop.forges.api import Api
from workshop.forges.gitea.host import Gitea
from workshop.forges.github.host import GitHub
from workshop.forges.host import Host
from workshop.forges.kinds import KINDS

_HOSTS: dict[str, Callable[[Api], Host]] = {"github": GitHub, "gitea": Gitea}
_shared_api = cache(Api)  # one for each process, so that ETags and limits outlast a job


def host_of(settings: ForgeSettings) -> Host:
    """Raises CredentialsRejected if there is no token."""
    kind = KINDS[settings.kind]
    if not (token := kind.token()):
        raise CredentialsRejected(f"{kind.token_variable} is not set; {kind.token_advice}")
    if not (token.isascii() and token.isprintable()):
        raise CredentialsRejected(f"{kind.token_variable} holds more than a token")
    api = _shared_api(kind, settings.api_url, settings.repository, token, settings.timeout)
    return _HOSTS[settings.kind](api)
