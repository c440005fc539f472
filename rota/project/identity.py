"""Telling a project's own repository from another that has taken its name."""

from pathlib import Path

from lifecycle.errors import RotaError
from persistence.db.database import Database
from persistence.project import projects
from persistence.project.projects import Project
from rota.project import preflight
from rota.project.project_file import FILE_NAME, ProjectFile
from rota.stack.other_release import is_running
from workshop.errors import WorkspaceError
from workshop.git import survey


def register(db: Database, file: ProjectFile) -> None:
    """Create the project, or make sure that it is this repository's."""
    root, known = str(file.path.parent), projects.find_project(db)
    if known is None:
        projects.register(db, root, preflight.storable(file))
        known = projects.load_project(db)
    stored = known.settings.project
    if known.root == root and not stored.repo.startswith("/"):
        return
    # A purge of history changes the first commit. The target's branch then still marks it as ours.
    marks = [known.first_commit, known.last_tip, f"refs/heads/{known.settings.merge.into}"]
    if (
        known.root == root
        and known.first_commit
        and survey.has_any(stored.repo, [known.first_commit])
    ):
        return
    try:
        now = preflight.resolved(file).project
    except RotaError:
        if known.root == root:
            return  # its records can be read with the repository away
        raise
    if now.repo != stored.repo and known.root != root and _is_in_use(db, known):
        cause = f"{db.project} is the name of the project in {known.root}; choose another"
        raise file.blame("project.name", cause)
    if not now.repo.startswith("/"):
        return
    if known.first_commit and not survey.has_any(now.repo, list(filter(None, marks))):
        raise file.blame(
            "project.name",
            f"{db.project} is the name of a project of another repository, last seen in "
            f"{known.root}. Choose another name for this one. To free the name instead, run "
            "`rota forget` where that repository is now",
        )
    try:
        projects.record_first_commit(db, survey.first_commit(now.repo, now.base))
    except WorkspaceError as error:
        raise RotaError(f"{now.repo} can't be read: {error}") from None


def _is_in_use(db: Database, known: Project) -> bool:
    """Or else its folder was moved. A branch that lacks rota.toml may lack that folder too."""
    repo = known.settings.project.repo
    is_there = Path(repo if repo.startswith("/") else known.root).exists()
    return Path(known.root, FILE_NAME).exists() or (is_there and is_running(db))
