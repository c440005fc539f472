"""Asking for a rebase, and saying beforehand what it will leave behind."""

from lifecycle.errors import Refused, RotaError
from lifecycle.landing.reconciled import Tips
from lifecycle.text import one_line
from lifecycle.views.command_results import Rebase
from persistence.db.database import Database
from persistence.landing import shipping
from persistence.project import projects
from workshop.errors import WorkspaceError
from workshop.git.history import Entry
from workshop.jobs.checking import probe
from workshop.jobs.landing import purging, reconciling


def want_rebase(db: Database) -> Rebase:
    project, known = projects.load_project(db), shipping.known(db).tips
    try:
        with probe.trial_workspace(project.slug, project.settings) as workspace:
            target, base = reconciling.current_tips(workspace)
            if target in (None, base):
                raise Refused(f"{project.settings.merge.into} has nothing that the base lacks")
            left = reconciling.left_behind(
                workspace, Tips(target, base, known.followed if known else "")
            )
            going = (
                purging.given_up_by_people(workspace, target or base, base, known) if known else []
            )
    except (WorkspaceError, OSError) as error:
        raise RotaError(f"the repository can't be read: {error}") from None
    again = {task.task for task in shipping.landed(db, False)}
    lost = (entry for entry in left if not entry.is_ours and again.isdisjoint(entry.tasks))
    kept_as = reconciling.old_target_branch(target or "")
    return Rebase(shipping.want_rebase(db), kept_as, [*map(_line, lost)], [*map(_line, going)])


def _line(entry: Entry) -> str:
    return f"{entry.commit[:12]} {one_line(entry.subject)}"
