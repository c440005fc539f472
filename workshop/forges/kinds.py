"""What is known of each `forge.kind` before any request is made."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from workshop.forges.address import Location

_GITHUB_COM = "https://api.github.com"
_GITEA_PATH = "/api/v1"


@dataclass(frozen=True)
class Kind:
    name: str
    token_variable: str
    """It starts with ROTA_, so coders and gates never inherit it."""
    token_advice: str
    likely_api: Callable[[Location], str]
    own_api: str | None
    """The one address that gets the token without the user naming it."""
    api_path: str
    """What follows a server's address, for a user who gives only that."""
    host_names: str
    """A pattern for hosts that are probably of this kind."""
    issue_prefix: str
    workflow_folders: tuple[str, ...]
    """Its CI reads the first that exists."""

    def token(self) -> str:
        return os.environ.get(self.token_variable, "").strip()

    def task_of_issue(self, number: int) -> str:
        return f"{self.issue_prefix}-{number}"

    @property
    def issue_tasks(self) -> str:
        """A pattern for the ids of imported issues."""
        return f"^{self.issue_prefix}-([1-9][0-9]{{0,8}})$"

    def issue_of_task(self, task: str) -> int | None:
        named = re.fullmatch(self.issue_tasks, task)
        return int(named[1]) if named else None


def _github_api(location: Location) -> str:
    if location.host in ("github.com", "www.github.com", "ssh.github.com"):
        return _GITHUB_COM
    if location.host.endswith(".ghe.com"):
        return f"https://api.{location.host}"
    return f"{location.site}/api/v3"


def _gitea_api(location: Location) -> str:
    """What comes before `owner/name` is taken for the folder that the server lives in."""
    folders = location.path.split("/")[:-2] if location.is_web else []
    return "/".join([location.site, *folders]) + _GITEA_PATH


KINDS = {
    "github": Kind(
        name="GitHub",
        token_variable="ROTA_GITHUB_TOKEN",
        token_advice="`export ROTA_GITHUB_TOKEN=$(gh auth token)` is one way",
        likely_api=_github_api,
        own_api=_GITHUB_COM,
        api_path="",
        host_names=r"github|\.ghe\.com$",
        issue_prefix="gh",
        workflow_folders=(".github/workflows",),
    ),
    "gitea": Kind(
        name="Gitea",
        token_variable="ROTA_GITEA_TOKEN",
        token_advice=(
            "make one under Settings, Applications, that may write repositories and issues"
        ),
        likely_api=_gitea_api,
        own_api=None,
        api_path=_GITEA_PATH,
        host_names=r"gitea|forgejo|^codeberg\.org$",
        issue_prefix="gitea",
        workflow_folders=(".forgejo/workflows", ".gitea/workflows", ".github/workflows"),
    ),
}
