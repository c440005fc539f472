"""What is known of a commit or a tree from the verdicts so far."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from lifecycle.gates.guard import GuardReport
from lifecycle.gates.policy import TARGET, report_key, setup_of
from lifecycle.gates.proof import ProofReport
from lifecycle.gates.results import Results
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.settings.schema import Settings
from persistence.db.database import Database
from persistence.db.tables import TaskRow, VerdictRow, junit_reports, verdicts
from persistence.db.transaction import Reading, reading

T = TypeVar("T")
_FLAKES_KEPT = 100
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def rulings(tx: Reading, task: TaskRow) -> dict[str, Ruling]:
    """Each gate's latest on the task's present commit."""
    return {row.gate: Ruling(row.ruling) for row in _on_its_change(tx, task)}


def passed_gates(tx: Reading, task: TaskRow) -> set[str]:
    return {row.gate for row in _on_its_change(tx, task) if row.ruling == Ruling.PASSED}


def _on_its_change(tx: Reading, task: TaskRow) -> list[VerdictRow]:
    rows = tx.rows(verdicts, attempt=task.attempt)
    return sorted(
        (r for r in rows if r.commit in (task.commit, task.submitted)), key=lambda r: r.id
    )


def commands_passed(tx: Reading, settings: Settings, tree: str) -> frozenset[str]:
    """The commands that this very tree has passed, after this set-up."""
    rows = tx.rows(verdicts, tree=tree, setup=setup_of(settings), ruling=Ruling.PASSED)
    return frozenset(command for row in rows for command in row.commands)


def has_passed(db: Database, settings: Settings, tree: str) -> bool:
    with reading(db) as tx:
        return commands_passed(tx, settings, tree).issuperset(settings.qa_commands())


def known_flakes(db: Database) -> list[str]:
    with reading(db) as tx:
        flaky = verdicts.c.notes["flaky"]
        query = tx.query(verdicts, flaky[0].astext.is_not(None)).with_only_columns(flaky)
        latest = tx.connection.scalars(query.order_by(verdicts.c.id.desc()).limit(_FLAKES_KEPT))
        return sorted({name for names in latest for name in names})


def known_pass(
    db: Database, settings: Settings, tree: str, commands: Sequence[str]
) -> Verdict | None:
    """This tree's pass of these commands, if it is on record with any reports that they write."""
    with reading(db) as tx:
        if not commands_passed(tx, settings, tree).issuperset(commands):
            return None
        rows = tx.rows(junit_reports, tree=tree, key=report_key(settings))
        stored = {row.report["command"]: row.report for row in rows}
        if settings.gates.guard.report and not stored.keys() >= set(commands):
            return None
    reports = tuple(parsed(Results, map(stored.get, commands)))
    return Verdict(TARGET, Ruling.PASSED, "", tree, commands=tuple(commands), reports=reports)


def known_findings(tx: Reading, attempt: int, commit: str) -> dict[str, str | None]:
    """A task can return to an earlier commit, whose gates are then not run again."""
    rows = tx.rows(verdicts, attempt=attempt, commit=commit, ruling=Ruling.PASSED)
    guard = sum(parsed(GuardReport, (row.guard for row in rows)), GuardReport())
    proof = next(parsed(ProofReport, (row.proof for row in rows)), None)
    return {"concern": guard.concern, "proof": proof.proof if proof else None}


def parsed(kind: type[T], reports: Iterable[object]) -> Iterator[T]:
    """Those that are there, from their stored form."""
    return (_adapter(kind).validate_python(each) for each in reports if each is not None)
