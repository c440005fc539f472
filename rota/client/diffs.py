"""Reading a task's change from the repository, whether or not the fleet is up."""

from collections.abc import Iterator
from contextlib import contextmanager

from lifecycle.errors import RotaError
from lifecycle.task.change import SavedCommit
from lifecycle.task.review import Diff
from persistence.db.database import Database
from persistence.project import projects
from persistence.tasks import history
from persistence.tasks.evidence import evidence_on
from workshop.errors import Outage, WorkspaceError
from workshop.jobs import diffs
from workshop.jobs.checking import probe
from workshop.workspace import Workspace


def patch_of(db: Database, task: str, marked: bool) -> str:
    work, branch = history.task_work(db, task)
    if work is None:
        return ""
    with _reading(db, work) as workspace:
        return diffs.diff_of(workspace, work, branch, evidence_on(db, task) if marked else None)


def changed_files(db: Database, task: str, path: str | None) -> Diff:
    work, branch = history.task_work(db, task)
    if work is None:
        return Diff(None)
    with _reading(db, work) as workspace:
        return diffs.files_of(workspace, work, branch, path, evidence_on(db, task))


@contextmanager
def _reading(db: Database, work: SavedCommit) -> Iterator[Workspace]:
    project = projects.load_project(db)
    try:
        with probe.trial_workspace(project.slug, project.settings) as workspace:
            yield workspace
    except (WorkspaceError, Outage, OSError) as error:
        raise RotaError(f"commit {work.commit[:12]} can't be read: {error}") from None
