"""Reading the order in which the unfinished tasks can run."""

from lifecycle.backlog.rounds import Node, Order, held_up_by, rounds_of
from lifecycle.task.state import FINAL, TaskStatus
from persistence.backlog import links
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import tasks
from persistence.db.transaction import reading

_MOST_COUNTED = 20_000


def order(db: Database, most: int) -> Order:
    """Blocked tasks take the first of the `most` places, then the earliest and the heaviest."""
    with reading(db) as tx:
        query = tx.query(tasks, tasks.c.status != TaskStatus.MERGED).order_by(tasks.c.position)
        statuses = {
            r.id: r.status for r in tx.fetch(query.with_only_columns(tasks.c.id, tasks.c.status))
        }
        blocked = {name for name, status in statuses.items() if status == TaskStatus.BLOCKED}
        needs: dict[str, list[str]] = {name: [] for name in blocked}
        for name, needed in links.of(tx).items():
            unmet = [each for each in needed if each in statuses]
            if unmet and statuses.get(name, FINAL[0]) not in FINAL:
                needs |= {each: [] for each in unmet if each not in needs} | {name: unmet}
        rounds = rounds_of({name: needs[name] for name in statuses if name in needs})
        counted = sorted(rounds, key=lambda name: name not in blocked)[:_MOST_COUNTED]
        weights = held_up_by({name: needs[name] for name in counted})
        ranked = sorted(counted, key=lambda n: (0 if n in blocked else rounds[n], -weights[n]))
        listed = sorted(ranked[:most], key=rounds.__getitem__)
        query = tx.query(tasks, among(tasks.c.id, listed))
        titles = {
            r.id: r.title for r in tx.fetch(query.with_only_columns(tasks.c.id, tasks.c.title))
        }
    nodes = (
        Node(n, titles[n], tuple(sorted(needs[n])), rounds[n], TaskStatus(statuses[n]), weights[n])
        for n in listed
    )
    unlinked = sum(name not in needs and status not in FINAL for name, status in statuses.items())
    return Order(tuple(nodes), len(needs), unlinked)
