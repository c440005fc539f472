"""Which tasks each task depends on. There may be a million links, so none is a row in Python."""

import json
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, text

from lifecycle.task.spec import TaskSpec
from persistence.db.tables import dependencies
from persistence.db.transaction import Reading, Transaction

_ADD = text("""
    INSERT INTO rota.dependencies (project, task, needs)
    SELECT :project, key, json_array_elements_text(value) FROM json_each(CAST(:needs AS json))
""")


def of(tx: Reading, *where: ColumnElement[bool]) -> defaultdict[str, tuple[str, ...]]:
    query = tx.query(dependencies, *where).group_by(dependencies.c.task)
    columns = dependencies.c.task, func.json_agg(dependencies.c.needs)
    rows = tx.fetch(query.with_only_columns(*columns))
    return defaultdict(tuple, {task: tuple(sorted(names)) for task, names in rows})


def add(tx: Transaction, specs: Sequence[TaskSpec]) -> None:
    if needs := {task.id: task.depends_on for task in specs if task.depends_on}:
        tx.connection.execute(_ADD, {"project": tx.project, "needs": json.dumps(needs)})
