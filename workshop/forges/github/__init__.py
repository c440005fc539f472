"""GitHub and GitHub Enterprise."""

from typing import TYPE_CHECKING

from workshop.forges.address import Location
from workshop.forges.kind import Kind

if TYPE_CHECKING:
    from workshop.forges.api import Api
    from workshop.forges.host import Host

_API = "https://api.github.com"


def _likely_api(location: Location) -> str:
    if location.host in ("github.com", "www.github.com", "ssh.github.com"):
        return _API
    if location.host.endswith(".ghe.com"):
        return f"https://api.{location.host}"
    return f"{location.site}/api/v3"


def _host(api: "Api") -> "Host":
    from workshop.forges.github.host import GitHub

    return GitHub(api)


KIND = Kind(
    name="GitHub",
    token_variable="ROTA_GITHUB_TOKEN",
    token_advice="`export ROTA_GITHUB_TOKEN=$(gh auth token)` is one way",
    likely_api=_likely_api,
    own_api=_API,
    api_path="",
    host_names=r"github|\.ghe\.com$",
    issue_prefix="gh",
    workflow_folders=(".github/workflows",),
    host=_host,
)
