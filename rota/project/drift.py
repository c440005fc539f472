"""What `rota up` says about changes since the last run that Rota can't make up for."""

from collections.abc import Iterator

from lifecycle.settings.schema import Settings
from lifecycle.waiting.advice import to_type
from persistence.db.database import Database
from persistence.tasks import lists
from workshop.git import survey

_MOST_TASKS = 5


def warnings(db: Database, settings: Settings) -> Iterator[str]:
    project = settings.project
    is_local = project.repo.startswith("/") and not project.follow
    if is_local and (remote := survey.behind(project.repo, project.base)):
        yield (
            f"{project.base} is behind {remote}, and tasks start from yours. Pull it, or set "
            f'follow = "{remote}" under [project]'
        )
    for task, module in lists.outside_modules(db, list(settings.modules), _MOST_TASKS):
        command = to_type("rota", "edit", "--module", min(settings.modules), task)
        yield f"task {task} is in module {module}, which is not in rota.toml; move it: {command}"
