"""A project's row: registering it, and storing its settings and limits."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from sqlalchemy import exists, select, text
from sqlalchemy.dialects.postgresql import insert

from lifecycle.agents.fleet import FleetMode
from lifecycle.errors import Refused
from lifecycle.events import EventType, Kind
from lifecycle.settings.limits import Limits, limits_to_rewrite
from lifecycle.settings.schema import Settings, UsedProject
from lifecycle.task.state import HELD
from persistence.backlog import claimable
from persistence.db.database import Database
from persistence.db.declaring import metadata
from persistence.db.tables import ProjectRow, agents, modules, projects, task_counts, tasks
from persistence.db.transaction import Transaction, reading, stored_settings, transaction
from persistence.tasks import spending


@dataclass(frozen=True)
class Project:
    slug: str
    root: str
    mode: FleetMode
    cluster: str
    settings: Settings
    first_commit: str
    last_tip: str | None


def find_project(db: Database) -> Project | None:
    with db.snapshot() as connection:
        row = connection.execute(select(projects).where(projects.c.name == db.project)).first()
    return _project(cast("ProjectRow", row)) if row else None


def load_project(db: Database) -> Project:
    with reading(db) as tx:
        return _project(tx.project_row)


def _project(row: ProjectRow) -> Project:
    settings = stored_settings(row)
    return Project(
        row.slug,
        row.root,
        FleetMode(row.mode),
        row.cluster,
        settings,
        row.first_commit,
        row.target_tip,
    )


def record_cluster(db: Database, place: str) -> None:
    with transaction(db) as tx:
        tx.update_project(cluster=place)


def record_first_commit(db: Database, commit: str) -> None:
    with transaction(db) as tx:
        tx.update_project(first_commit=commit)


def forget(db: Database) -> None:
    with transaction(db) as tx:
        if tx.mode is not FleetMode.DOWN:
            raise Refused("the fleet is up; `rota down` comes first")
        tx.connection.execute(text("SET LOCAL rota.forgetting = 'on'"))
        others = [t for t in reversed(metadata.sorted_tables) if t not in (projects, task_counts)]
        for table in (*others, task_counts):  # deleting tasks writes to the counts
            tx.delete(table)
        tx.connection.execute(projects.delete().where(projects.c.name == db.project))


def record_dashboard(db: Database, address: str | None) -> None:
    with transaction(db) as tx:
        tx.update_project(dashboard=address)


def any_fleet_is_up(db: Database) -> bool:
    with db.snapshot() as connection:
        return bool(connection.scalar(select(exists().where(projects.c.mode != FleetMode.DOWN))))


def register(db: Database, root: str, settings: Settings) -> None:
    """Create the project, unless someone just did."""
    in_file = settings.limits.model_dump(exclude_unset=True)
    Limits().changed(in_file)  # refuses what a later change would be refused
    row = {
        "name": db.project,
        # The suffix keeps apart projects of one name, in different databases, on one cluster.
        "slug": f"{db.project}-{secrets.token_hex(3)}",
        "root": root,
        "settings": settings.model_dump(),
        "file_limits": in_file,
    }
    with db.begin() as connection:
        connection.execute(insert(projects).values(row).on_conflict_do_nothing())
        add_modules(Transaction(connection, db.project, ""), list(settings.modules))


def add_modules(tx: Transaction, names: list[str]) -> None:
    known = {row.name for row in tx.rows(modules)}
    tx.insert_many(modules, [{"name": name} for name in names if name not in known])


def store_settings(
    db: Database, root: str, settings: Settings, flags: Mapping[str, object]
) -> None:
    """Take over rota.toml. A limit changes only by a flag or by its key changing in the file."""
    with transaction(db) as tx:
        in_file = settings.limits.model_dump(exclude_unset=True)
        rewritten = limits_to_rewrite(tx.project_row.file_limits, in_file, flags)
        kept = settings.model_copy(update={"limits": tx.settings.limits})
        same = {each.name for each in settings.project.used if _is_used(tx.settings, each)}
        kept = kept.using({n: tip for n, tip in tx.settings.used_tips.items() if n in same})
        tx.update_project(root=root, settings=kept.model_dump(), file_limits=in_file, downtimes={})
        add_modules(tx, list(settings.modules))
        _rewrite_limits(tx, rewritten)
        tx.post(Kind.MERGE_QUEUE_CHANGED)  # what may land follows from the settings
        tx.before_commit(claimable.announce_held_back)  # and so does what is under way
        wanted = sum(module.agents for module in settings.modules.values())
        if wanted > (cap := tx.settings.limits.max_agents):
            raise Refused(f"the modules ask for {wanted} agents, and limits.max_agents is {cap}")


def _is_used(settings: Settings, project: UsedProject) -> bool:
    """Then its commit is the merger's to move, together with the dependencies that rest on it."""
    return any((u.name, u.repo) == (project.name, project.repo) for u in settings.project.used)


def folders(db: Database) -> dict[str, str]:
    """Of every project in the database, by name."""
    with db.snapshot() as connection:
        rows = connection.execute(select(projects.c.name, projects.c.root))
        return dict(sorted((name, root) for name, root in rows))


def limits_with(db: Database, settings: Settings) -> Limits:
    """Those that would be in force if these settings were stored."""
    with reading(db) as tx:
        in_file = settings.limits.model_dump(exclude_unset=True)
        return tx.settings.limits.changed(
            limits_to_rewrite(tx.project_row.file_limits, in_file, {})
        )


def set_limits(db: Database, changes: Mapping[str, object]) -> Limits:
    with transaction(db) as tx:
        _rewrite_limits(tx, changes)
        return tx.settings.limits


def _rewrite_limits(tx: Transaction, changes: Mapping[str, object]) -> None:
    before = tx.settings.limits
    after = before.changed(changes)
    changed = {key: getattr(after, key) for key in changes}
    changed = {key: value for key, value in changed.items() if value != getattr(before, key)}
    if not changed:
        return
    tx.update_project(settings=tx.settings.model_copy(update={"limits": after}).model_dump())
    tx.update(agents, {}, limits=agents.c.limits.concat(changed))
    tx.emit(EventType.LIMITS_CHANGED, limits=changed)
    if after.task_budget != before.task_budget:
        for task in tx.rows(tasks, tasks.c.status.in_(HELD), red_on=None):
            spending.refit(tx, task)
    if after.project_budget > before.project_budget or after.task_budget < before.task_budget:
        claimable.announce_budget(tx)
