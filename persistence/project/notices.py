"""Telling a person what needs them: the record of what was told, and its outbox rows."""

from lifecycle.agents.fleet import Incarnation
from lifecycle.events import Kind
from lifecycle.waiting.needs import need_id
from lifecycle.waiting.notices import ADDRESSEE_PREFIX, News, news
from lifecycle.waiting.wait import NeedKind
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import TaskRow, outbox, sent_notices
from persistence.db.transaction import Transaction, reading, transaction
from persistence.project import needs


def untold(db: Database) -> News:
    """With no endpoint nothing is told, so one that is added later hears of every need."""
    with reading(db) as tx:
        if not tx.settings.notify:
            return News({}, set())
        state, _ = needs.project_state(tx)
        known = {row.need for row in tx.rows(sent_notices)}
        return news(state, needs.new_rest(tx, state, known), known)


def tell(db: Database, by: Incarnation | str) -> None:
    """Post a notice of each new need to each endpoint. The reading holds no lock."""
    found = untold(db)
    if not (found.fresh or found.over):
        return
    with transaction(db, by) as tx:
        tx.delete(sent_notices, among(sent_notices.c.need, found.over))
        meanwhile = {
            row.need for row in tx.rows(sent_notices, among(sent_notices.c.need, found.fresh))
        }
        fresh = {key: notice for key, notice in found.fresh.items() if key not in meanwhile}
        tx.insert_many(sent_notices, [{"need": key} for key in fresh])
        rows: list[dict[str, object]] = [
            {"kind": Kind.NOTICE, "addressee": ADDRESSEE_PREFIX + endpoint, "notice": notice}
            for notice in fresh.values()
            for endpoint in tx.settings.notify
        ]
        tx.insert_many(outbox, rows)
        if rows:
            tx.ring_drain()


def forget(tx: Transaction, agent: str, *kinds: NeedKind) -> None:
    """A person has seen to it. It may return before anyone looks, and is news again even then."""
    tx.delete(sent_notices, among(sent_notices.c.need, [need_id(kind, agent) for kind in kinds]))


def keep_quiet(tx: Transaction, blocked: TaskRow) -> None:
    """A person has just blocked this task on purpose, and so knows."""
    key = need_id(NeedKind.BLOCKED, blocked.id, blocked.status_since, blocked.commit)
    tx.insert_many(sent_notices, [{"need": key}])


def unsent(db: Database, addressee: str) -> dict[int, str]:
    """Each row's text by its id, oldest first."""
    with reading(db) as tx:
        query = tx.query(
            outbox, kind=Kind.NOTICE, addressee=addressee, done_at=None, set_aside=False
        )
        return {row.id: row.notice for row in tx.fetch(query.order_by(outbox.c.id))}
