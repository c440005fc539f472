"""Removing a project from Rota, except for work that exists nowhere else."""

from pathlib import Path

from lifecycle.backlog.graph import branch_name
from persistence.db.database import Database
from persistence.tasks.unpushed import unpushed
from workshop.folders import ProjectFolder, remove


def keep_unpushed(db: Database, folder: ProjectFolder) -> None:
    """Put it all under `unsaved`, beside the edits that are there already."""
    bundles, worktrees = unpushed(db)
    for task, data in bundles.items():
        folder.unsaved.mkdir(exist_ok=True)
        name = Path(branch_name(db.project, task)).name
        (folder.unsaved / f"{name}.bundle").write_bytes(data)
    for name in worktrees:
        if (files := folder.worktrees / name / "files").is_dir():
            folder.unsaved.mkdir(exist_ok=True)
            files.rename(folder.unsaved / name)


def remove_the_rest(folder: ProjectFolder) -> Path | None:
    """Returns the folder that stays, if it holds anything."""
    if not any(folder.unsaved.glob("*")):
        remove(folder.path)
        return None
    for path in set(folder.path.iterdir()) - {folder.unsaved}:
        remove(path)
    return folder.unsaved
