"""While the fleet is down, no merger notices what people ship, push or reset."""

from contextlib import suppress
from functools import partial

from lifecycle.agents.fleet import USER, FleetMode
from persistence.db.database import Database
from persistence.landing import shipping
from persistence.project import projects
from workshop.errors import Outage, WorkspaceError


def refresh(db: Database) -> None:
    """Make the records agree with git. If it is out of reach, they stand."""
    project = projects.load_project(db)
    if project.mode is not FleetMode.DOWN or not (tips := shipping.known(db).tips):
        return
    from workshop.jobs.checking import probe  # slow to import
    from workshop.jobs.landing.reconciling import reconcile

    settings = project.settings
    branches = settings.merge.into, settings.project.base
    with (
        suppress(WorkspaceError, Outage, OSError),
        probe.trial_workspace(project.slug, settings) as workspace,
    ):
        if tuple(map(workspace.clone.remote.tips(*branches).get, branches)) != (
            tips.target,
            tips.base,
        ):
            found = reconcile(workspace, tips, partial(shipping.landed, db))
            shipping.record(db, USER, settings, tips, found)
