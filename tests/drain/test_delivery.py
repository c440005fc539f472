import os
import signal

from sqlalchemy import text

from lifecycle.events import Kind
from persistence.db.transaction import transaction
from tests.support.waiting import until

WAITING = """SELECT addressee FROM rota.outbox
WHERE project = :project AND done_at IS NULL AND NOT set_aside"""


def post(fleet, kind, addressee):
    with transaction(fleet.db) as tx:
        tx.post(kind, addressee)


def await_waiting(fleet, *addressees):
    expected = set(addressees)
    until(lambda: {name for (name,) in fleet.sql(WAITING)} == expected, f"rows only for {expected}")


def test_a_row_is_done_only_when_acknowledged_and_an_absent_actor_delays_nobody(fleet):
    fleet.configure({"modules.main.agents": 2})
    fleet.rota.up()
    fleet.rota.stop("dev-main-2")
    until(lambda: not fleet.pid("dev-main-2"), "the agent to leave")
    for _ in range(100):
        post(fleet, Kind.NUDGE, "dev-main-2")
    silent = fleet.pid("gate-1")
    os.kill(silent, signal.SIGSTOP)
    try:
        post(fleet, Kind.NUDGE, "gate-1")
        post(fleet, Kind.NUDGE, "dev-main")
        await_waiting(fleet, "dev-main-2", "gate-1")
    finally:
        os.kill(silent, signal.SIGCONT)
    await_waiting(fleet, "dev-main-2")
    fleet.rota.start("dev-main-2")
    await_waiting(fleet)

    # Ids commit out of order.
    with fleet.db.begin() as late:
        row = "INSERT INTO rota.outbox (project, kind, addressee) VALUES (:p, :kind, 'dev-main')"
        late.execute(text(row), {"p": fleet.name, "kind": Kind.NUDGE})
        post(fleet, Kind.NUDGE, "merger")
        await_waiting(fleet)
    post(fleet, Kind.NUDGE, "merger")
    await_waiting(fleet)

    post(fleet, Kind.NUDGE, None)
    until(lambda: fleet.rota.status().set_aside, "a row without a route to be set aside")
    await_waiting(fleet)


def test_the_drain_catches_up_after_a_gap_and_rows_delivered_twice_act_once(fleet):
    fleet.add("a", command="if [ -e broken ]; then mv broken a; else touch broken; fi")
    fleet.rota.up()
    assert fleet.rota.wait().finished
    fleet.add("b", command=f"touch b; {fleet.hold('it')}")
    fleet.await_held("it")
    before = fleet.events()
    fleet.sql("UPDATE rota.outbox SET done_at = NULL WHERE project = :project")
    assert fleet.sql(WAITING)
    cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = :name"
    fleet.sql(cut, name=fleet.db.actors_application)  # nothing rings: only the reconnection looks
    await_waiting(fleet)
    assert fleet.events() == before

    os.kill(fleet.pid("drain"), signal.SIGKILL)
    fleet.release("it")
    assert fleet.rota.wait().finished
    assert [len(fleet.task(name).attempts) for name in "ab"] == [2, 1]
    assert [event.data["service"] for event in fleet.events("service.crashed")] == ["drain"]
