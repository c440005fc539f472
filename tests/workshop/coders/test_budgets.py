import pytest

from lifecycle.errors import BadInput, Refused
from tests.support.agents import RESPONSE_USD, done
from tests.support.model_server import Cut, Fail, Run, Stall
from tests.support.waiting import until


def costing(usd):
    return f"""echo '{{"cost_usd": {usd}}}' > "$ROTA_RESULT_FILE"; touch "$ROTA_TASK_ID\""""


def test_eight_agents_race_for_a_budget_that_covers_three_tasks(project):
    project.configure(
        {"modules.main.agents": 8, "limits.task_budget_usd": 1, "limits.project_budget_usd": 3}
    )
    project.configure({"gates.concurrency": 1, "gates.secops.enabled": False})
    project.add(*"abcdefgh", command=f"{project.hold('coder')}; {costing(0.6)}")
    crew = project.crew()
    steps = [crew.step_in_background(name) for name in crew.workers if name.startswith("dev-")]
    until(lambda: sum(step.done() for step in steps) >= 5)
    assert list(project.statuses().values()).count("in_progress") == 3
    project.release("coder")
    assert sum(step.result() for step in steps) == 3

    crew.settle()
    status = project.rota.status()
    assert list(project.statuses().values()).count("merged") == 4, "what was left paid for a fourth"
    assert status.spent_usd == pytest.approx(2.4)
    assert project.sql("SELECT reserved FROM rota.projects WHERE name = :project") == [(0,)]
    assert "the project has $0.60 left" in project.task("h").waiting

    project.rota.set_limits(project_budget_usd=3.5)
    assert project.events("task.became_claimable")[-1].data["cause"] == "budget"
    crew.settle()
    assert list(project.statuses().values()).count("merged") == 5


def test_a_budget_covers_all_attempts_and_holds_the_unblock_until_it_is_raised(project):
    project.configure({"limits.task_budget_usd": 1})
    project.add("a", command=f"{costing(0.6)}; test $ROTA_ATTEMPT = 4 && rm broken || touch broken")
    crew = project.crew()
    crew.settle()
    task = project.task("a")
    assert (task.origin, task.spent_usd, task.cost_unknown) == ("budget", 1.2, False)
    with pytest.raises(Refused, match=r"has spent \$1.20 of its \$1.00"):
        project.rota.unblock("a")
    project.rota.set_limits(task_budget_usd=2)
    project.rota.unblock("a")
    crew.settle()
    assert (project.task("a").status, project.task("a").spent_usd) == ("merged", 1.8)


def test_a_cost_that_nobody_reported_is_not_shown_as_zero(project):
    project.add("a")
    project.crew().settle()
    shown = project.cli("show", "a")
    assert "cost unknown" in shown
    assert "$0.00" not in shown


@pytest.mark.parametrize("answers", [[], [Cut(after_events=3)]], ids=["none", "without usage"])
def test_codex_costs_nothing_only_if_it_got_no_answer(project, server, use, answers):
    use("codex")
    project.add("a")
    server.script(*answers, Fail(401))
    project.crew().settle()
    task = project.task("a")
    assert (task.spent_usd > 0, task.cost_unknown) == (bool(answers), bool(answers))


@pytest.mark.parametrize("agent", ["claude", "model"])
@pytest.mark.parametrize(("before", "after", "status"), [(1.5, 9, "merged"), (9, 1.5, "blocked")])
def test_a_budget_that_is_set_meanwhile_holds_for_the_running_attempt(
    project, server, use, agent, before, after, status
):
    def change_it(_):
        project.rota.set_limits(task_budget_usd=after * RESPONSE_USD)
        return Run("touch b")

    use(agent)
    project.configure({"limits.task_budget_usd": before * RESPONSE_USD})
    project.add("a")
    server.script(Run("touch a"), change_it, done("Done.") if status == "merged" else Stall())
    project.crew().settle()
    assert project.task("a").status == status


def test_claude_is_held_to_the_price_in_the_settings(project, server, use):
    use("claude")
    project.configure({"coder.price.input": 3000, "coder.price.output": 0})
    project.add("a")
    server.script(Run("touch a"), Run("touch b"), Stall())
    project.crew().settle()
    assert (project.task("a").origin, project.task("a").spent_usd) == ("budget", 6)


def test_a_model_with_no_price_is_refused(project, server, use, home):
    use("codex")
    project.configure({"coder.price.input": None, "coder.price.output": None, "coder.model": "new"})
    with pytest.raises(BadInput, match=r"coder\.model: no price is known for new"):
        project.crew()

    project.configure({"coder.model": None, "coder.args": ["--model", "new"]})
    project.add("a")
    server.script(Stall())
    project.crew().settle()
    assert (project.agent().status, project.task("a").status) == ("paused", "todo")
    assert "no price is known for new" in project.agent().waiting


@pytest.mark.parametrize(
    "result",
    [
        '{"summary": null, "cost_usd": 2}',
        '{"summary": "Half an emoji: \\ud83d, and a NUL: \\u0000", "cost_usd": 2}',
        '{"summary": ["a list"], "cost_usd": "2.0", "other": NaN}',
    ],
)
def test_a_cost_is_charged_whatever_else_is_wrong_in_the_result(project, result):
    project.add("a", command=f"touch a; printf %s '{result}' > $ROTA_RESULT_FILE")
    project.crew().settle()
    assert (project.task("a").status, project.task("a").spent_usd) == ("merged", 2)


def test_a_cost_that_was_written_before_its_agent_crashed_is_charged_once(project):
    ran = project.signals / "ran"
    outage_at_first = f"[ -e '{ran}' ] || {{ touch '{ran}'; exit 75; }}"
    project.add("a", command=f"{costing(2)}; {outage_at_first}; {project.hold('it')}")
    crew = project.crew()
    running = crew.step_in_background("dev-main")
    project.await_held("it")
    assert project.task("a").spent_usd == 2
    crew.crash("dev-main")
    running.exception()
    assert (project.task("a").status, project.task("a").spent_usd) == ("blocked", 4)


def test_a_model_that_stalls_every_time_is_one_long_wait(project, use, server, run_out_of_time):
    use("model")
    project.configure({"supervision.tell_after": "1m"})
    project.add("a")
    server.script(Stall(), Stall())
    crew = project.crew()
    working = crew.step_in_background("dev-main")
    until(lambda: server.requests)
    run_out_of_time()
    until(lambda: len(server.requests) == 2)
    an_hour_ago = "waiting_since = waiting_since - interval '1 hour'"
    project.sql(f"UPDATE rota.actors SET {an_hour_ago} WHERE project = :project")
    [need] = project.rota.needs().items
    assert (need.kind, need.subject) == ("long_wait", "dev-main")
    project.rota.cancel("a")
    crew.deliver()
    working.result()
