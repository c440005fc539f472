"""What is known of a kind of forge before any request is made."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workshop.forges.address import Location

if TYPE_CHECKING:
    from workshop.forges.api import Api
    from workshop.forges.host import Host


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
    host: "Callable[[Api], Host]"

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
