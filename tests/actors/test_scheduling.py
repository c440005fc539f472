"""No coder is paid for work that was bound to conflict."""

APPEND = 'echo "$ROTA_TASK_ID" >> shared'
AGENTS = ("dev-main", "dev-main-2", "dev-main-3", "dev-main-4")


def four_agents(project, keys=None):
    fast = {"gates.secops.enabled": False, "gates.guard.mode": "off", "gates.concurrency": 1}
    project.configure({"modules.main.agents": 4, **fast, **(keys or {})})
    return project.crew()


def coder_runs(project):
    return sum(row.attempts for row in project.rota.report())


def test_tasks_that_overlap_are_coded_one_after_another_and_others_beside_them(project):
    project.add("a", "b", "c", command=APPEND, touches=["shared"])
    project.add("free", touches=["free.txt"])
    crew = four_agents(project)
    crew.step(*AGENTS)
    assert project.statuses() == {"a": "in_review", "b": "todo", "c": "todo", "free": "in_review"}
    wait = project.task("b").wait
    assert (wait.kind, wait.cause) == ("overlap", "waits for a, which changes the same files")
    assert not project.rota.status().suggestions
    crew.settle()
    assert (project.repo.read("shared").split(), coder_runs(project)) == (["a", "b", "c"], 4)


def test_a_task_says_that_it_waits_behind_another_modules_and_goes_on_after_it(project):
    crew = four_agents(project, {"modules.web.agents": 1})
    project.rota.check()
    project.add("a", module="main", touches=["x"])
    crew.step("dev-main")
    project.add("b", module="web", touches=["x", "y"], priority=1)
    project.add("c", module="main", touches=["y"])
    crew.step("dev-web", "dev-main-2")
    assert project.task("c").waiting == "waits for b, which goes first and changes the same files"
    crew.settle()
    assert sorted(project.repo.landed()) == ["a", "b", "c"]


def test_twelve_tasks_that_append_to_one_file_all_merge_on_four_agents(project):
    names = [f"t{number:02}" for number in range(12)]
    project.add(*names, command=APPEND)
    four_agents(project).settle()
    assert sorted(project.repo.read("shared").split()) == names
    assert coder_runs(project) <= 20, "tasks that keep conflicting come to run one at a time"
    assert not project.events("dev.idle_tripped")


def test_a_task_that_waits_for_a_person_holds_up_no_other(project):
    project.add("a", "b", touches=["*.txt"])
    four_agents(project, {"approvals.merge": "manual"}).settle()
    assert project.statuses() == {"a": "passed", "b": "passed"}


def test_the_task_that_mends_a_red_target_does_not_wait_for_one_that_waits_for_it(project):
    project.repo.commit({"broken": ""})
    project.add("a", touches=["*"])
    project.add("cure", command="rm broken", touches=["broken"])
    four_agents(project).settle()
    assert project.repo.landed() == ["cure", "a"]


def test_cancelling_a_task_wakes_the_agents_for_one_that_it_held_up(project):
    project.add("a", "b", touches=["*.txt"])
    crew = four_agents(project)
    crew.settle(*AGENTS)
    project.rota.cancel("a")
    crew.settle(*AGENTS[1:])
    assert project.task("b").status == "in_review"


def test_among_equal_priorities_the_longest_chain_starts_first(project):
    project.add("short", "head", "edited")
    project.add("middle", depends_on=["head"])
    project.add("tail", depends_on=["middle"])
    project.add("urgent", priority=1)
    project.rota.edit("head", after=["edited"])
    project.crew().settle()
    claimed = [event.task for event in project.events("task.claimed")]
    assert claimed[:2] == ["urgent", "edited"]


def with_a_passed_head(project, keys=None, busy=("dev-main-2",)):
    project.add("head", "other", "short")
    project.add("middle", depends_on=["head"])
    project.add("tail", depends_on=["middle"])
    crew = four_agents(project, keys)
    crew.step("merger", "dev-main", "gate-1", *busy, "dev-main")
    assert project.task("head").status == "passed"
    return crew


def waits_of_agents(project):
    return [agent.waiting for agent in project.rota.status().agents if agent.waiting]


def test_an_agent_stays_free_for_the_link_that_its_task_is_about_to_release(project):
    crew = with_a_passed_head(project)
    [wait] = waits_of_agents(project)
    assert wait.startswith("stays free for middle")
    crew.settle("merger")
    crew.settle("dev-main")
    assert [event.task for event in project.events("task.claimed")] == ["head", "other", "middle"]
    assert not waits_of_agents(project)


def test_a_landing_that_does_not_come_keeps_no_agent_for_long(project):
    crew = with_a_passed_head(project)
    agent = crew.workers["dev-main"]
    agent.rest()
    assert 0 < agent.rest_seconds <= 60
    crew.step("dev-main")
    assert project.task("short").status == "in_review"


def test_no_agent_stays_free_for_a_landing_that_waits_for_a_person(project):
    with_a_passed_head(project, {"approvals.merge": "manual"})
    assert project.task("short").status == "in_review"


def test_an_agent_that_works_alone_goes_straight_on(project):
    with_a_passed_head(project, busy=())
    assert project.task("other").status == "in_review"
