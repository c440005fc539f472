"""What a stored task asks."""

from lifecycle.task.spec import TaskSpec
from persistence.db.tables import TaskRow


def spec_of(task: TaskRow, depends_on: tuple[str, ...] = ()) -> TaskSpec:
    return TaskSpec(
        id=task.id,
        title=task.title,
        module=task.module,
        description=task.description,
        acceptance=tuple(task.acceptance),
        check=task.check,
        command=task.command,
        priority=task.priority,
        story=task.story,
        depends_on=depends_on,
        touches=tuple(task.touches),
        may_change=tuple(task.may_change),
    )
