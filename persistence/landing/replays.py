"""What has yet to be put back on a target that has started again."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace

from lifecycle.agents.fleet import Incarnation
from lifecycle.events import EventType
from lifecycle.landing.replay import Piece, Replay
from lifecycle.task.state import CHECKED, FINAL, TaskStatus
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import changes, dependencies, tasks
from persistence.db.transaction import Reading, Transaction, reading, transaction
from persistence.others import reading as others


def load(db: Database) -> Replay:
    with reading(db) as tx:
        return replay_of(tx)


def replay_of(tx: Reading) -> Replay:
    if not (pieces := _pieces(tx)):
        return Replay()
    place = {piece.name: number for number, piece in enumerate(pieces)}
    query = tx.query(tasks, among(tasks.c.id, list(place)), tasks.c.status.not_in(FINAL))
    columns = tasks.c.id, tasks.c.status, tasks.c.unmet_needs, changes.c.landed_at, changes.c.red_on
    rows = tx.fetch(query.with_only_columns(*columns))
    links = tx.rows(dependencies, among(dependencies.c.task, [row.id for row in rows]))
    later = [link for link in links if place.get(link.needs, len(place)) > place[link.task]]
    named = among(tasks.c.id, [link.needs for link in later])
    unmet = tx.ids(tasks, named, tasks.c.status != TaskStatus.MERGED)
    # One that waits for a new task, or for a green target, may be waiting for those behind it.
    waiting = {link.task for link in later if link.needs in unmet}
    waiting |= others.awaited(tx).keys()
    rows = [row for row in rows if not (row.red_on or row.id in waiting)]
    sent_back = [row for row in rows if not (row.landed_at and row.status in CHECKED)]
    blocked = frozenset(row.id for row in rows if row.status == TaskStatus.BLOCKED)
    return Replay(
        tuple(pieces),
        frozenset(row.id for row in rows),
        frozenset(row.id for row in sent_back),
        blocked,
        frozenset(row.id for row in sent_back if not row.unmet_needs) - blocked,
    )


def yet_to_land_again(db: Database) -> list[str]:
    with reading(db) as tx:
        named = among(tasks.c.id, [piece.name for piece in _pieces(tx) if not piece.is_new])
        return sorted(tx.ids(tasks, named, tasks.c.status.not_in(FINAL)))


def begin(tx: Transaction, new: Sequence[Piece]) -> None:
    """What an earlier restart has yet to put back comes after the work that overtook it."""
    returned = tx.ids(tasks, tasks.c.status.in_(CHECKED), changes.c.landed_at.is_not(None))
    first = {piece.name: piece for piece in new if piece.kept_as or piece.name in returned}
    _store(tx, [*first.values(), *(piece for piece in _pieces(tx) if piece.name not in first)])


def defer(tx: Transaction, task: str, after: Sequence[str]) -> None:
    pieces = _pieces(tx)
    if all(piece.name != task for piece in pieces):
        pieces.append(Piece(task, is_new=True))
    _store(tx, (replace(p, after=(*p.after, *after)) if p.name == task else p for p in pieces))


def record_tries(
    db: Database, me: Incarnation, settled: Collection[str], failed: Sequence[Piece] = ()
) -> None:
    """`settled` are the commits that the target now holds, or that a person has given up."""
    with transaction(db, me) as tx:
        tried, left = {piece.name: piece for piece in failed}, list[Piece]()
        for old in _pieces(tx):
            piece = tried.get(old.name, old)
            if piece.is_stuck and not old.is_stuck:
                reason = f"{piece.title} can't be carried over: {piece.problem}"
                tx.emit(EventType.COMMIT_NOT_CARRIED, commit=piece.name, reason=reason)
            # One that is settled keeps its place, since others may build on it.
            left.append(Piece(piece.name, piece.after) if piece.name in settled else piece)
        named = among(tasks.c.id, [piece.name for piece in left])
        is_open = any(p.kept_as for p in left) or tx.has(tasks, named, tasks.c.status.not_in(FINAL))
        _store(tx, left if is_open else [])


def _pieces(tx: Reading) -> list[Piece]:
    stored = (tx.project_row.replay or {}).get("pieces", ())
    return [Piece(**each | {"after": tuple(each["after"])}) for each in stored]


def _store(tx: Transaction, pieces: Iterable[Piece]) -> None:
    stored = [asdict(piece) | {"after": list(piece.after)} for piece in pieces]
    if (replay := {"pieces": stored} if stored else None) != tx.project_row.replay:
        tx.update_project(replay=replay)
