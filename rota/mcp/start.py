"""What a fleet would lack if the MCP server started it. Clients pass on few variables."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from lifecycle.errors import RotaError
from lifecycle.settings.schema import CoderSettings
from persistence.project import projects
from rota.doctor import coder_checks
from rota.project import coders, preflight
from rota.project.connection import Connection
from rota.project.project_file import find_project_file
from workshop.coders import logins
from workshop.errors import Outage, WorkspaceError
from workshop.jobs.checking import probe
from workshop.processes.environment import is_secret_name
from workshop.workspace import Workspace

_USUAL_KEYS = {"claude": "ANTHROPIC_API_KEY", "codex": "OPENAI_API_KEY"}
_REMEDY = (
    "The fleet gets only the variables that this server was given. The user can run `rota up` in "
    "a terminal, or pass them on: for Codex, with env_vars under [mcp_servers.rota] in config.toml."
)


def require_working_coders(folder: Path) -> None:
    if os.environ.get("RAY_ADDRESS"):
        return  # that cluster's nodes have their own variables
    file = find_project_file(folder)
    settings = preflight.runnable(file)
    with closing(Connection(file)) as connection:
        slug = projects.load_project(connection.db).slug
    try:
        with probe.trial_workspace(slug, settings) as workspace:
            tip, exists = workspace.target_tip()
            branch = settings.merge.into if exists else settings.project.base
            workspace.check_out(tip, branch)
            missing = [
                f"{key}: {fault}"
                for key, coder in coders.by_key(settings).items()
                for fault in _faults(coder, workspace, branch)
            ]
    except (WorkspaceError, Outage, OSError) as error:
        missing = [str(error)]
    if missing:
        raise RotaError("\n".join(["The fleet was not started.", *missing, _REMEDY]))


def _faults(coder: CoderSettings, workspace: Workspace, branch: str) -> Iterator[str]:
    health, problem = coder_checks.finding(coder, workspace, branch)
    if health == "failed":
        named = [name for name in logins.variables_of_program(coder) if is_secret_name(name)]
        keys = dict.fromkeys([*named, _USUAL_KEYS.get(coder.kind, "")])
        unset = ", ".join(key for key in keys if key and key not in os.environ)
        yield f"{problem}. Not set: {unset}" if unset else problem
