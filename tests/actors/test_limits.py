"""The breaker, and which limits are in force."""

import shlex

import pytest

from lifecycle.errors import Refused


def test_the_breaker_trips_and_only_a_rearm_resets_it(project):
    project.configure({"limits.max_consecutive_blocked": 2})
    project.add("x", "y", command="exit 1")
    project.add("good")
    crew = project.crew()
    crew.settle()
    assert project.agent().status == "idle_tripped"

    crew.crash("dev-main")
    crew.start_missing()
    crew.down()
    crew.up()
    project.rota.set("max_consecutive_blocked", "10")
    project.add("new")
    crew.settle()
    assert (project.agent().status, project.repo.landed()) == ("idle_tripped", [])
    assert not project.rota.status().moving

    project.rota.rearm("dev-main")
    with pytest.raises(Refused, match="not tripped"):
        project.rota.rearm("dev-main")
    crew.settle()
    assert project.repo.landed() == ["good", "new"]
    assert [event.actor for event in project.events("dev.rearmed")] == ["user"]


def test_a_pass_resets_the_count(project):
    project.configure({"limits.max_consecutive_blocked": 2})
    for name in ("x", "good", "y"):
        project.add(name, command=None if name == "good" else "exit 1")
    project.crew().settle()
    assert (project.agent().status, project.agent().consecutive_blocked) == ("idle", 1)


def test_limits_chosen_at_activation_hold_after_many_tasks_and_in_an_extra_agent(project):
    project.configure({"limits.max_gate_corrections": 7, "limits.task_budget_usd": 9})
    project.add(*"abcd")
    crew = project.crew(task_budget_usd=2, max_consecutive_blocked=5)
    chosen = project.agent().limits
    assert (chosen.task_budget_usd, chosen.max_consecutive_blocked) == (2, 5)
    assert (chosen.max_gate_corrections, chosen.max_agents) == (7, 16)
    crew.settle()
    project.rota.parallelize("main")
    crew.down()
    crew.up()
    assert project.agent().limits == project.agent("dev-main-2").limits == chosen


def test_only_a_changed_key_overrides_what_was_set_while_running(project):
    project.configure({"limits.max_gate_corrections": 7, "limits.task_budget_usd": 9})
    crew = project.crew()
    project.rota.parallelize("main")
    project.rota.set_limits(max_gate_corrections=1, task_budget_usd=1)
    project.configure({"limits.task_budget_usd": 8})
    crew.up()
    for agent in project.rota.status().agents:
        assert (agent.limits.max_gate_corrections, agent.limits.task_budget_usd) == (1, 8)


def test_an_extra_agent_is_refused_without_a_base_agent_or_past_the_cap(project):
    project.configure({"limits.max_agents": 2})
    project.add("a")
    before = project.events()
    project.cli("parallelize", "main", code=3)
    assert project.events() == before
    project.crew()
    project.rota.parallelize("main")
    with pytest.raises(Refused, match="max_agents"):
        project.rota.parallelize("main")


def test_more_agents_are_suggested_only_for_work_that_could_start(project):
    project.add("a")
    project.add("b", "c", depends_on=["a"])
    crew = project.crew()
    assert not project.rota.status().suggestions
    crew.settle("dev-main", "gate-1")
    crew.settle("merger")
    assert "rota parallelize main" in project.cli("status")


def test_a_task_budget_above_the_projects_is_refused_wherever_it_is_set(project):
    cause = "$200 is above the project's budget of $100"
    project.configure({"limits.task_budget_usd": 200})
    assert cause in project.cli("status", code=3)
    project.configure({"limits.task_budget_usd": 5})
    assert cause in project.cli("set", "task_budget_usd", 200, code=3)
    assert cause in project.cli("up", "--task-budget-usd", 200, code=3)
    project.configure({"limits.task_budget_usd": 200})
    assert cause in project.cli("up", code=3)

    project.configure({"limits.task_budget_usd": 5})
    project.add("a", command="""echo '{"cost_usd": 6}' > "$ROTA_RESULT_FILE"; exit 1""")
    crew = project.crew()
    crew.settle()
    project.cli("set", "project_budget_usd", 1)  # which stops new work, and nothing else
    crew.up(max_gate_corrections=1)
    for step in project.task("a").wait.steps:
        project.cli(*shlex.split(step.command)[1:])
    assert project.task("a").status == "todo"
