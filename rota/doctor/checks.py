"""Checking all that a run needs."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from lifecycle.errors import RotaError
from lifecycle.settings.schema import Settings
from persistence.project import projects
from persistence.tasks.evidence import refused_hosts
from rota.doctor import coder_checks
from rota.doctor.forge_checks import forge_findings
from rota.doctor.qa_checks import qa_findings
from rota.doctor.sandbox_checks import sandbox_findings
from rota.project import coders, preflight
from rota.project.connection import Connection
from rota.project.project_file import find_project_file
from rota.stack.fleet import Fleet
from workshop.errors import Outage, WorkspaceError
from workshop.git import survey
from workshop.jobs.checking import probe
from workshop.workspace import Workspace


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Check:
    subject: str
    health: Health
    detail: str


def examine(folder: Path, *, smoke: bool = False) -> Iterator[Check]:
    """Bad settings raise BadInput, as they would in a run."""
    file = find_project_file(folder)
    settings = preflight.runnable(file)
    project = settings.project
    yield Check("settings", Health.OK, str(file.path))
    yield Check("git", Health.OK, survey.git_version())
    yield Check("repository", Health.OK, f"{project.repo}: {project.base} -> {settings.merge.into}")
    for omission in survey.not_honoured(project.repo, is_signing=settings.commit.sign):
        yield Check("git", Health.WARNING, omission)
    with closing(Connection(file)) as connection:
        try:
            slug = projects.load_project(connection.db).slug
            connection.db.require_notifications()
        except RotaError as error:
            yield Check("database", Health.FAILED, str(error))
            return
        yield Check("database", Health.OK, "reached, and its schema is current")
        for health, detail in sandbox_findings(settings, refused_hosts(connection.db)):
            yield Check("sandbox", Health(health), detail)
        with probe.trial_workspace(slug, settings) as workspace:
            try:
                yield from _try_the_target(workspace)
            except (WorkspaceError, Outage, OSError) as error:
                yield Check("workspace", Health.FAILED, str(error))
        fleet = Fleet(connection)
        if fleet.lacks_keeper():
            cause = "it is gone, so nothing would restart Rota's own servers; `rota up` starts it"
            yield Check("keeper", Health.WARNING, cause)
        if smoke:
            yield from _smoke(fleet, settings)


def _try_the_target(workspace: Workspace) -> Iterator[Check]:
    settings = workspace.settings
    tip, exists = workspace.target_tip()
    branch = settings.merge.into if exists else settings.project.base
    if settings.forge.has_pull_requests:
        for subject, (health, detail) in forge_findings(workspace, tip, exists=exists):
            yield Check(subject, Health(health), detail)
    elif obstacle := workspace.forge.obstacle(settings.merge.into):
        yield Check("target", Health.WARNING, f"merges will wait: {obstacle}")
    for health, detail in qa_findings(workspace, tip, branch):
        yield Check("QA", Health(health), detail)
    workspace.check_out(tip, branch)
    for key, coder in coders.by_key(settings).items():
        health, detail = coder_checks.finding(coder, workspace, branch)
        yield Check(key, Health(health), detail)


def _smoke(fleet: Fleet, settings: Settings) -> Iterator[Check]:
    try:
        nodes = fleet.smoke(settings)
    except RotaError as error:
        yield Check("Ray", Health.FAILED, str(error))
        return
    for node in nodes:
        worked = ", ".join(node.passed) or "nothing"
        if node.failure:
            yield Check(f"node {node.node}", Health.FAILED, f"after {worked}: {node.failure}")
        else:
            yield Check(f"node {node.node}", Health.OK, worked)
