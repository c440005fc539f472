"""Real deaths of real actors, seen by the Monitor."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

from persistence.agents import roster
from tests.support.processes import is_alive, with_argument
from tests.support.waiting import until

STATE_ROWS = "SELECT name, status FROM rota.agent_states WHERE project = :project"


def kill_and_await_successor(fleet, name, how=signal.SIGKILL):
    pid = until(lambda: fleet.pid(name), f"{name} to be there")
    os.kill(pid, how)
    until(lambda: fleet.pid(name) not in (None, pid), f"a successor to {name}")
    return pid


def test_a_killed_agent_leaves_no_process_and_loses_no_edit(fleet):
    daemon = f"setsid sh -c 'sleep 999; :' {fleet.name} &"
    fleet.add("a", command=f"echo line >> notes; {daemon} {fleet.hold('it')}")
    fleet.add("b")
    fleet.rota.up()
    fleet.await_held("it")
    until(lambda: with_argument(fleet.name), "the stray to start")
    kill_and_await_successor(fleet, "dev-main")
    fleet.rota.wait()
    assert fleet.statuses() == {"a": "blocked", "b": "merged"}
    assert not with_argument(fleet.name)
    assert "killed" in fleet.events("dev.crashed")[0].data["cause"]

    fleet.release("it")
    fleet.rota.unblock("a")
    assert fleet.rota.wait().finished
    assert fleet.repo.read("notes") == "line\nline"


def test_a_shutdown_keeps_the_state_row_and_a_crash_loop_ends_without_it(fleet):
    fleet.add("bad", command="exit 1")
    fleet.add("a")
    fleet.rota.up(max_consecutive_blocked=1)
    fleet.await_agent("idle_tripped")
    pid = fleet.pid("dev-main")
    assert fleet.rota.up().already_up
    assert fleet.pid("dev-main") == pid

    fleet.rota.down()
    assert fleet.sql(STATE_ROWS) == [("dev-main", "idle_tripped")]
    assert not fleet.events("dev.crashed") + fleet.events("service.crashed")
    fleet.rota.up()
    for _ in range(4):
        kill_and_await_successor(fleet, "dev-main")
        assert fleet.agent().status == "idle_tripped"
    os.kill(fleet.pid("dev-main"), signal.SIGKILL)
    fleet.await_agent("crashed")
    assert fleet.sql(STATE_ROWS) == []
    fleet.rota.up()
    assert not fleet.rota.wait().moving
    assert fleet.agent().status == "crashed"

    fleet.rota.start("dev-main")
    fleet.await_agent("idle_tripped")
    fleet.rota.rearm("dev-main")
    fleet.await_task("a", "merged")


def test_a_slow_agent_lives_on_and_a_frozen_one_is_replaced(fleet):
    fleet.add("a", command=f"touch a; {fleet.hold('it')}")
    fleet.rota.up(on_interrupt="resume")
    fleet.await_held("it")
    slow = fleet.pid("dev-main")
    os.kill(slow, signal.SIGSTOP)
    kill_and_await_successor(fleet, "monitor")  # whose first look at the agent gets no answer
    os.kill(slow, signal.SIGCONT)
    fleet.release("it")
    assert fleet.rota.wait().finished
    assert fleet.pid("dev-main") == slow

    fleet.configure({"supervision.frozen_after": "5s"})
    fleet.rota.up()
    fleet.add("b", command=f"touch b; {fleet.hold('again')}")
    fleet.await_held("again")
    frozen = kill_and_await_successor(fleet, "dev-main", signal.SIGSTOP)
    assert "frozen" in fleet.events("dev.crashed")[0].data["cause"]
    fleet.release("again")
    assert fleet.rota.wait().finished
    until(lambda: not is_alive(frozen), "the frozen process to be ended")
    assert fleet.repo.landed() == ["a", "b"]


def test_a_stopped_agent_stays_stopped_and_finishing_lands_only_what_is_in_flight(fleet):
    fleet.rota.up()
    fleet.rota.stop("dev-main")
    until(lambda: not fleet.pid("dev-main"), "the agent to leave")
    fleet.add("a", command=f"touch a; {fleet.hold('it')}")
    fleet.add("b")
    fleet.rota.up()
    assert not fleet.rota.wait().moving
    assert fleet.agent().status == "stopped"

    fleet.rota.start("dev-main")
    fleet.await_held("it")
    with ThreadPoolExecutor() as threads:
        finishing = threads.submit(fleet.cli, "down", "--finish")
        until(lambda: fleet.events("fleet.finishing"), "claims to stop")
        fleet.release("it")
    finishing.result()
    assert fleet.statuses() == {"a": "merged", "b": "todo"}


def test_up_mends_a_shutdown_that_was_cut_short(fleet):
    fleet.rota.up()
    roster.take_down(fleet.db)  # all that `rota down` had done when it was killed
    fleet.rota.up()
    fleet.add("a")
    assert fleet.rota.wait().finished


def test_a_long_serving_agent_finishes_its_task_and_makes_way_for_a_fresh_process(
    project, monkeypatch
):
    monkeypatch.setattr("actors.worker.RENEW_AFTER_JOBS", 1)
    first = "echo built > .gitignore; touch built broken"
    correction = "rm built broken"
    project.add("last", command=f"if [ $ROTA_ATTEMPT = 1 ]; then {first}; else {correction}; fi")
    project.add("next")
    crew = project.crew()
    living = crew.live("dev-main")

    def has_left():
        crew.settle("gate-1", "merger")
        return living.done()

    until(has_left, "the agent to leave")
    living.result()
    crew.settle("merger")
    assert project.statuses() == {"last": "merged", "next": "todo"}, "it kept the ignored file"
    assert crew.workers["dev-main"].parting_cause == "it made way for a fresh process"
