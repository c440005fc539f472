"""The forges that have pull requests, by `forge.kind`."""

from typing import TYPE_CHECKING

from lifecycle.settings.schema import ForgeSettings
from workshop.forges import gitea, github
from workshop.forges.kind import Kind

if TYPE_CHECKING:
    from workshop.forges.host import Host

KINDS: dict[str, Kind] = {"github": github.KIND, "gitea": gitea.KIND}


def host_of(settings: ForgeSettings) -> "Host":
    """Raises CredentialsRejected if there is no token."""
    from workshop.forges.api import api_of  # commands that only look need no HTTP client

    kind = KINDS[settings.kind]
    return kind.host(api_of(kind, settings))
