"""Reading the order in which the unfinished tasks can run."""

from lifecycle.backlog.order import Node, Order, held_up_by, rounds_of
from lifecycle.task.state import FINAL, TaskStatus
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import dependencies, tasks
from persistence.db.transaction import reading

_MOST_COUNTED = 20_000


def order(db: Database, most: int) -> Order:
    """The `most` tasks of the earliest rounds, and in each round, those that hold up the most."""
    with reading(db) as tx:
        query = tx.query(tasks, tasks.c.status != TaskStatus.MERGED).order_by(tasks.c.position)
        statuses = {
            r.id: r.status for r in tx.fetch(query.with_only_columns(tasks.c.id, tasks.c.status))
        }
        needs: dict[str, list[str]] = {}
        for link in tx.rows(dependencies):
            if link.needs in statuses and statuses.get(link.task, FINAL[0]) not in FINAL:
                needs.setdefault(link.task, []).append(link.needs)
                needs.setdefault(link.needs, [])
        rounds = rounds_of({name: needs[name] for name in statuses if name in needs})
        weights = held_up_by({name: needs[name] for name in list(rounds)[:_MOST_COUNTED]})
        listed = sorted(weights, key=lambda name: (rounds[name], -weights[name]))[:most]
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
