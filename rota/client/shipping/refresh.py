"""While the fleet is down, no merger notices what people ship, push or reset."""

from contextlib import closing
from dataclasses import replace
from functools import partial

from lifecycle.agents.fleet import USER, FleetMode
from lifecycle.text import one_line
from persistence.db.database import Database
from persistence.landing import shipping
from persistence.others import reading as others
from persistence.project import projects
from workshop.errors import Outage, WorkspaceError

_PATIENCE_SECONDS = 4


def refresh(db: Database) -> str | None:
    """Make the records agree with git. Returns why that could not be done."""
    project = projects.load_project(db)
    if project.mode is not FleetMode.DOWN or not (tips := shipping.known(db).tips):
        return None
    from workshop.jobs.checking import probe  # slow to import
    from workshop.jobs.landing.reconciling import reconcile

    settings = project.settings
    branches = settings.merge.into, settings.project.base
    try:
        with probe.trial_workspace(project.slug, settings) as workspace:
            listed = replace(workspace.clone.remote, patience=_PATIENCE_SECONDS).tips(*branches)
            if tuple(map(listed.get, branches)) != (tips.target, tips.base):
                landed = partial(shipping.landed, db)
                found = reconcile(workspace, tips, landed, shipping.undone_reverts(db))
                shipping.record(db, USER, settings, tips, found)
    except (WorkspaceError, Outage, OSError) as error:
        return f"The repository can't be read, so this may be out of date: {one_line(str(error))}"
    return None


def refresh_others(db: Database) -> None:
    """The same for the projects that this one builds on."""
    for name in others.built_on(db):
        with closing(db.of(name)) as theirs:
            refresh(theirs)
