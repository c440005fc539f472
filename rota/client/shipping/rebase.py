"""Asking for a rebase, and saying beforehand what it will carry over and leave behind."""

from dataclasses import replace

from lifecycle.errors import Refused, RotaError
from lifecycle.text import one_line
from lifecycle.views.command_results import Rebase
from persistence.db.database import Database
from persistence.landing import shipping
from persistence.project import projects
from workshop.errors import WorkspaceError
from workshop.jobs.checking import probe
from workshop.jobs.landing import purging, reconciling, restarting


def want_rebase(db: Database) -> Rebase:
    project, known = projects.load_project(db), shipping.known(db).tips
    try:
        with probe.trial_workspace(project.slug, project.settings) as workspace:
            target, base = reconciling.current_tips(workspace)
            if target is None or target == base:
                raise Refused(f"{project.settings.merge.into} has nothing that the base lacks")
            tips = reconciling.with_followed(workspace, known, target, base)
            if known and not workspace.clone.contains(base, known.base):
                known = replace(known, given_up=[*known.given_up, known.base])
            tips = replace(tips, given_up=known.given_up if known else [])
            pieces = restarting.plan(workspace, tips, shipping.landed(db, True))
            going = purging.given_up_by_people(workspace, target, base, known) if known else []
    except (WorkspaceError, OSError) as error:
        raise RotaError(f"the repository can't be read: {error}") from None
    return Rebase(
        shipping.want_rebase(db, [piece.name for piece in pieces if piece.obstacle]),
        restarting.old_target_branch(target),
        left_behind=[piece.title for piece in pieces if piece.obstacle],
        given_up=[f"{entry.commit[:12]} {one_line(entry.subject)}" for entry in going],
        carried=[piece.title for piece in pieces if piece.kept_as and not piece.obstacle],
    )
