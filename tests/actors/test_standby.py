"""Gatekeepers, and agents that reserve CPUs, run only while there is work for them."""

from persistence.agents import supervision
from persistence.gates import checks
from tests.support.waiting import until


def called(project):
    services = project.rota.status().services
    return [s.name for s in services if s.name.startswith("gate-") and not s.standby]


def at_rest(project, agents):
    """A crew whose one gatekeeper has proved QA and left."""
    project.configure({"modules.main.agents": agents})
    crew = project.crew(standby=True)
    assert called(project) == ["gate-1"]
    assert not crew.workers["gate-1"].stands_by()
    crew.settle()
    assert crew.workers["gate-1"].stands_by()
    crew.leave("gate-1")
    assert called(project) == []
    return crew


def test_the_pool_grows_with_the_changes_that_wait_and_at_most_doubles(project):
    crew = at_rest(project, agents=6)
    project.add(*"abcde")
    crew.step("dev-main", *(f"dev-main-{number}" for number in range(2, 6)))
    sizes = []
    for _ in range(4):
        sizes.append(len(called(project)))
        crew.start_missing()
    assert sizes == [1, 2, 4, 5]
    crew.settle()
    assert project.rota.status().finished


def test_a_gatekeeper_stays_while_a_change_waits_or_is_being_coded(project):
    project.add("a", command=f"touch a; {project.hold('it')}")
    crew = project.crew(standby=True)
    crew.settle("gate-1")
    coding = crew.step_in_background("dev-main")
    project.await_held("it")
    assert not crew.workers["gate-1"].stands_by()
    project.release("it")
    coding.result()
    assert not crew.workers["gate-1"].stands_by()


def test_a_change_that_comes_as_the_last_gatekeeper_leaves_gets_its_successor(project):
    crew = project.crew(standby=True)
    crew.settle()
    assert crew.workers["gate-1"].stands_by()
    project.add("a")
    crew.step("dev-main")
    assert checks.take_change(project.db, crew.workers["gate-1"].me) is None
    crew.leave("gate-1")
    crew.start_missing()
    crew.settle()
    assert project.repo.landed() == ["a"]


def test_the_monitor_lets_an_idle_gatekeeper_go_and_starts_it_for_the_next_change(fleet):
    fleet.configure({"supervision.standby_after": "1s"})
    fleet.rota.up()
    until(lambda: not (called(fleet) or fleet.pid("gate-1")), "the gatekeeper to leave")
    fleet.add("a")
    assert fleet.rota.wait().finished
    assert not fleet.events("service.crashed")


def test_agents_that_reserve_cpus_run_only_for_tasks_and_show_their_wait_for_a_node(project):
    def called_agents():
        return [agent.name for agent in project.rota.status().agents if not agent.standby]

    project.configure({"modules.main.agents": 3, "modules.main.cpus": 2})
    project.configure({"limits.max_consecutive_blocked": 1})
    crew = project.crew(standby=True)
    assert (called_agents(), project.agent().status) == ([], "idle")

    project.add("bad", command="exit 1")
    assert called_agents() == ["dev-main"]
    coming = supervision.reserve_epoch(project.db, crew.monitor, "dev-main")
    assert project.agent().waiting == "a node with 2 free CPUs"
    supervision.record_death(project.db, crew.monitor, coming, "never came", on_purpose=True)
    crew.start_missing()
    assert project.agent().waiting is None
    assert not crew.workers["dev-main"].stands_by()

    crew.settle()
    project.add("a")
    assert called_agents() == ["dev-main", "dev-main-2"], "the first has tripped"
    crew.start_missing()
    crew.settle()
    assert project.repo.landed() == ["a"]
    assert all(crew.workers[name].stands_by() for name in called_agents())
