"""What other projects must ship before this one does."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from lifecycle.settings.schema import Settings
from lifecycle.task.state import TaskStatus
from lifecycle.text import counted, first_ten
from lifecycle.views.command_results import ShipFirst
from persistence.db.database import Database
from persistence.landing import shipping
from persistence.others import reading as others
from persistence.project import projects
from rota.client.shipping.refresh import refresh_others


def ship_first(db: Database, settings: Settings, tasks: Sequence[str]) -> list[ShipFirst]:
    """Also a used project that no task names: the merge was tested with its target."""
    refresh_others(db)  # a person may have shipped them since their fleets went down
    links = others.needed_by(db, tasks).values()
    needed = dict.fromkeys((each.project, each.task) for own in links for each in own)
    found, folders = [], projects.folders(db)
    for name in sorted(others.built_on(db)):
        with closing(db.of(name)) as theirs:
            landed = shipping.landed(theirs, False)
        unshipped = [t.task for t in landed if t.is_own and not (t.is_lost or t.shipped)]
        wanted = [task for project, task in needed if project == name and task in unshipped]
        if wanted:
            reason = f"tasks here depend on its {first_ten(wanted)}"
        elif unshipped and name in settings.used_tips:
            reason = f"the merge was tested with {counted(len(unshipped), 'unshipped task')} of it"
        else:
            continue
        found.append(ShipFirst(name, folders[name], wanted, reason))
    return found


def warnings(db: Database, tasks: Sequence[str]) -> Iterator[str]:
    for task, needed in others.needed_by(db, tasks).items():
        for each in needed:
            if each.is_missing or each.status is not TaskStatus.MERGED:
                yield f"task {task} depends on {each.name}, which is now {each.state}"
