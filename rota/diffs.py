"""Reading a task's change from the repository, whether or not the fleet is up."""

from collections.abc import Iterator
from contextlib import contextmanager

from lifecycle.errors import RotaError
from lifecycle.review import Diff
from lifecycle.work import SavedCommit
from persistence.db.database import Database
from persistence.reads import task_history
from persistence.writes import projects
from workshop.errors import Outage, WorkspaceError
from workshop.jobs import diffs, probe
from workshop.workspace import Workspace


def patch_of(db: Database, task: str) -> str:
    work, branch = task_history.task_work(db, task)
    if work is None:
        return ""
    with _reading(db, work) as workspace:
        return diffs.diff_of(workspace, work, branch)


def changed_files(db: Database, task: str, path: str | None) -> Diff:
    work, branch = task_history.task_work(db, task)
    if work is None:
        return Diff(None)
    with _reading(db, work) as workspace:
        return diffs.files_of(workspace, work, branch, path)


@contextmanager
def _reading(db: Database, work: SavedCommit) -> Iterator[Workspace]:
    project = projects.load_project(db)
    try:
        with probe.trial_workspace(project.slug, project.settings) as workspace:
            yield workspace
    except (WorkspaceError, Outage, OSError) as error:
        raise RotaError(f"commit {work.commit[:12]} can't be read: {error}") from None
