import multiprocessing
from contextlib import contextmanager

import pytest
from sqlalchemy import text

from persistence.agents.claims import next_assignment
from persistence.backlog import claimable
from persistence.db.database import Database, DatabaseError
from persistence.db.transaction import transaction
from tests.support.waiting import until


def claim_from_a_barrier(address, me, barrier, results):
    db = Database(address)
    barrier.wait()
    assignment = next_assignment(db, me, "logs")
    results.put(assignment and assignment.task.id)


@contextmanager
def failing(project, table):
    """Make every insert of this project into a table fail."""
    name = project.name.replace("-", "_")
    rule = f"CHECK (project <> '{project.name}') NOT VALID"
    project.sql(f"ALTER TABLE rota.{table} ADD CONSTRAINT {name} {rule}")
    try:
        yield
    finally:
        project.sql(f"ALTER TABLE rota.{table} DROP CONSTRAINT {name}")


@pytest.mark.parametrize("tasks", ["a", "abcdefgh"])
def test_eight_processes_that_claim_at_once_share_no_task_and_miss_none(project, tmp_path, tasks):
    backlog = tmp_path / "backlog.yaml"
    entries = ", ".join(f"{{id: {name}, title: Task, story: shared}}" for name in tasks)
    backlog.write_text(f"stories: [{{id: shared}}]\ntasks: [{entries}]")
    project.rota.import_backlog(backlog)
    crew = project.crew()
    for _ in range(7):
        project.rota.parallelize("main")
    crew.start_missing()

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["persistence.agents.claims", "pytest"])
    barrier, results = context.Barrier(8), context.Queue()
    claimants = [
        context.Process(
            target=claim_from_a_barrier, args=(project.db.address, worker.me, barrier, results)
        )
        for name, worker in crew.workers.items()
        if name.startswith("dev-")
    ]
    for claimant in claimants:
        claimant.start()
    claimed = [results.get(timeout=120) for _ in claimants]
    for claimant in claimants:
        claimant.join()
    assert sorted(filter(None, claimed)) == list(tasks)


def test_rework_comes_first_then_priority_then_age(project):
    project.add("reworked", command="grep -q hint && touch done", priority=0)
    crew = project.crew()
    crew.settle()
    project.add("older", "newer", priority=5)
    project.add("urgent", priority=9)
    project.rota.unblock("reworked", "a hint")
    crew.settle()
    assert project.repo.landed() == ["reworked", "urgent", "older", "newer"]


@pytest.mark.parametrize("table", ["attempts", "events"])
def test_a_claim_that_fails_midway_leaves_nothing_and_can_be_tried_again(project, table):
    project.add("a")
    crew = project.crew()
    before = project.rota.status(), project.events()
    with failing(project, table), pytest.raises(DatabaseError):
        next_assignment(project.db, crew.workers["dev-main"].me, "logs")
    assert (project.rota.status(), project.events()) == before
    crew.settle()
    assert project.repo.landed() == ["a"]


def test_an_agent_outlives_a_failed_claim(project):
    project.add("a")
    crew = project.crew()
    tries = "SELECT last_value, is_called FROM rota.attempts_id_seq"  # which no rollback undoes
    with failing(project, "attempts"):
        before = project.sql(tries)
        running = crew.step_in_background("dev-main")
        until(lambda: project.sql(tries) != before, "a claim to fail")
    assert running.result(60)
    assert project.task("a").status == "in_review"


def test_a_change_whose_outbox_row_cannot_be_written_does_not_happen(project):
    project.add("a", command="exit 1")
    project.crew().settle()
    before = project.events()
    with failing(project, "outbox"), pytest.raises(DatabaseError):
        project.rota.unblock("a")
    assert (project.task("a").status, project.events()) == ("blocked", before)


def test_a_claim_whose_reply_was_lost_is_found_again(project):
    project.add("a", "b")
    me = project.crew().workers["dev-main"].me
    assert next_assignment(project.db, me, "logs") == next_assignment(project.db, me, "logs")
    assert len(project.events("task.claimed")) == 1


def test_a_claim_reads_the_head_of_a_long_queue_and_not_all_of_it(project):
    # Another module's tasks lower the number of rows that PostgreSQL expects of this one.
    project.configure({"modules.main.agents": 1, "modules.web.agents": 1})
    rows = "".join(f"t{n},T,{'main' if n < 300 else 'web'}\n" for n in range(1000))
    project.rota.import_backlog("b.csv", text="id,title,module\n" + rows)
    rows_read = text(
        "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'tasks'"
    )
    with transaction(project.db) as tx:
        before = tx.connection.scalar(rows_read)
        assert claimable.lock_next(tx, "main").id == "t0"
        assert tx.connection.scalar(rows_read) - before < 10
