"""Gitea, and Forgejo, whose API began as Gitea's."""

from typing import TYPE_CHECKING

from workshop.forges.address import Location
from workshop.forges.kind import Kind

if TYPE_CHECKING:
    from workshop.forges.api import Api
    from workshop.forges.host import Host

_API_PATH = "/api/v1"


def _likely_api(location: Location) -> str:
    """What comes before `owner/name` is taken for the folder that the server lives in."""
    folders = location.path.split("/")[:-2] if location.is_web else []
    return "/".join([location.site, *folders]) + _API_PATH


def _host(api: "Api") -> "Host":
    from workshop.forges.gitea.host import Gitea

    return Gitea(api)


KIND = Kind(
    name="Gitea",
    token_variable="ROTA_GITEA_TOKEN",
    token_advice="make one under Settings, Applications, that may write repositories and issues",
    likely_api=_likely_api,
    own_api=None,
    api_path=_API_PATH,
    host_names=r"gitea|forgejo|^codeberg\.org$",
    issue_prefix="gitea",
    workflow_folders=(".forgejo/workflows", ".gitea/workflows", ".github/workflows"),
    host=_host,
)
