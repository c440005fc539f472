"""Checking that each node of the cluster can do a project's work."""

from collections.abc import Iterator
from functools import partial

import ray
from ray.exceptions import RayError

from actors.cluster.nodes import living_nodes, start_on
from lifecycle.errors import RotaError
from lifecycle.settings.schema import Settings
from lifecycle.text import one_line
from lifecycle.views.command_results import NodeCheck
from persistence.db.database import Address, Database
from persistence.project import projects
from workshop.errors import Outage, WorkspaceError
from workshop.jobs.checking import probe

_TIMEOUT = 900


def inspect_nodes(address: Address, settings: Settings, *, smoke: bool) -> list[NodeCheck]:
    """Reach the database and repository from every node. A smoke test also clones and pushes."""
    started = [
        (host, start_on(node, partial(_inspect, address, settings, host, smoke), "no-op agent"))
        for node, host in living_nodes().items()
    ]
    checks = []
    for host, call in started:
        try:
            checks.append(ray.get(call, timeout=_TIMEOUT))
        except RayError as error:
            cause = one_line(str(error).splitlines()[-1], 300)
            checks.append(
                NodeCheck(host, [], f"Rota could not run there; is it installed? {cause}")
            )
    return checks


def _inspect(address: Address, settings: Settings, host: str, smoke: bool) -> NodeCheck:
    passed: list[str] = []
    try:
        for step in _steps(address, settings, smoke):
            passed.append(step)
    except (RotaError, WorkspaceError, Outage, OSError) as error:
        return NodeCheck(host, passed, one_line(str(error), 600))
    return NodeCheck(host, passed, None)


def _steps(address: Address, settings: Settings, smoke: bool) -> Iterator[str]:
    db = Database(address)
    try:
        project = projects.load_project(db)
    finally:
        db.close()
    yield "database"
    with probe.trial_workspace(project.slug, settings) as workspace:
        probe.reach_repository(workspace)
        yield "repository"
        if smoke:
            yield from probe.prove_git(workspace)
            if settings.services:
                workspace.start_services()
                yield "services"
