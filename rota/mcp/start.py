"""What a fleet would lack if the MCP server started it. Clients pass on few variables."""

import os
from contextlib import closing
from pathlib import Path

from lifecycle.errors import RotaError
from lifecycle.settings.schema import CoderSettings
from persistence.project import projects
from rota.doctor.coder_checks import coder_findings
from rota.project import coders, preflight
from rota.project.connection import Connection
from rota.project.project_file import find_project_file
from workshop.coders import logins
from workshop.coders.provider_hosts import PROVIDERS
from workshop.errors import Outage, WorkspaceError
from workshop.jobs.checking import probe
from workshop.processes.environment import is_secret_name

_MAKERS = {"claude": "anthropic", "codex": "openai"}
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
            missing = [
                f"{key}: {problem}{_unset(coders.by_key(settings)[key])}"
                for key, (health, problem) in coder_findings(workspace)
                if health == "failed"
            ]
    except (WorkspaceError, Outage, OSError) as error:
        missing = [str(error)]
    if missing:
        raise RotaError("\n".join(["The fleet was not started.", *missing, _REMEDY]))


def _unset(coder: CoderSettings) -> str:
    named = [name for name in logins.variables_of_program(coder) if is_secret_name(name)]
    usual = PROVIDERS[_MAKERS[coder.kind]].keys[:1] if coder.kind in _MAKERS else ()
    unset = ", ".join(key for key in dict.fromkeys([*named, *usual]) if key not in os.environ)
    return unset and f". Not set: {unset}"
