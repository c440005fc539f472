"""What needs a person is read from the whole backlog, told once, and ended by its commands."""

import shlex
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from lifecycle.agents.fleet import CRASH_CAP, USER
from persistence.agents import supervision
from persistence.db.transaction import Reading
from persistence.project import notices, outbox
from rota.cli.main import build
from tests.support.board import client_of, serving

COSTS_TWO = """touch "$ROTA_TASK_ID"; echo '{"cost_usd": 2}' > $ROTA_RESULT_FILE"""


@pytest.fixture(autouse=True)
def endpoint(project, monkeypatch):
    """Notices are read from the outbox here, and never sent."""
    project.configure({"notify.me": "json://127.0.0.1"})
    monkeypatch.chdir(project.folder)


def needs(project):
    return [(need.kind, need.subject) for need in project.rota.needs().items]


def told(project):
    notices.tell(project.db, USER)
    unsent = notices.unsent(project.db, "notify.me")
    outbox.mark_delivered(project.db, USER, list(unsent))
    return list(unsent.values())


def follow(need):
    for step in [step for step in need.steps if not step.why.startswith("or ")]:
        done = CliRunner().invoke(build(), shlex.split(step.command)[1:], catch_exceptions=False)
        assert done.exit_code == 0, done.output


def test_a_spent_budget_is_told_and_its_command_lets_the_work_go_on(project):
    project.configure({"limits.task_budget_usd": 3, "limits.project_budget_usd": 4})
    project.add("a", "b", command=COSTS_TWO)
    crew = project.crew()
    crew.step("dev-main")
    assert project.task("b").wait.kind == "budget"
    assert not project.task("a").wait.needs_person
    crew.settle()
    assert told(project) == [
        "The project's budget is used up: $2.00 of $4.00 is spent, and a new task reserves $3.00."
        " Next: rota set limits.project_budget_usd 8",
        "Nothing more can move without you. 2 tasks: 1 todo, 1 merged. Cost: $2.00.",
    ]
    assert told(project) == []
    follow(*project.rota.needs().items)
    crew.settle()
    assert told(project) == ["The backlog is finished. 2 tasks: 2 merged. Cost: $4.00."]
    crew.down()
    crew.up()
    crew.settle()
    assert told(project) == []


def test_a_task_that_has_spent_its_budget_is_unblocked_by_its_commands(project):
    project.configure({"limits.task_budget_usd": 2})
    project.add("a", command=f"{COSTS_TWO}; exit 1")
    crew = project.crew()
    crew.settle()
    told(project)
    follow(*project.rota.needs().items)
    assert project.statuses() == {"a": "todo"}
    crew.settle()
    assert told(project)[0].startswith("Task a is blocked")


def test_needs_far_down_the_backlog_are_found_and_paged(project):
    project.configure({"modules.main.agents": 1, "modules.web.agents": 0})
    project.rota.import_backlog("b.yaml", text="stories: {later: no, empty: no}")
    rows = [f"t{n},Task,main,," for n in range(200)]
    rows += ["held,Held,main,,later", "w,W,web,,", "x,X,main,,", "y,Y,main,x,", "z,Z,main,y,"]
    project.rota.import_backlog(
        "b.csv", text="\n".join(["id,title,module,depends_on,story", *rows])
    )
    project.rota.cancel("x")
    project.sql(
        "UPDATE rota.tasks SET status = 'blocked', reason = 'no idea', origin = 'work' "
        "WHERE project = :project AND id IN ('t1', 't2', 't3')"
    )
    blocked = [("blocked", f"t{n}") for n in (1, 2, 3)]
    rest = [("cancelled_dependency", "y"), ("story", "later")]
    assert needs(project) == [("no_agent", "web"), *blocked, *rest]
    brief = project.rota.overview(most=1).needs
    assert ([need.subject for need in brief.items], brief.total) == (["web", "t1", "y", "later"], 6)
    with serving(project.rota) as board, client_of(board, project) as api:
        pages = [api.get(f"/needs?offset={n}&limit=1").json() for n in range(7)]
    assert [(i["kind"], i["subject"]) for page in pages for i in page["items"]] == needs(project)
    assert {page["total"] for page in pages} == {6}

    for need in project.rota.needs(offset=1).items:
        follow(need)
    assert needs(project) == [("no_agent", "web")]


def test_a_crash_loop_is_told_again_if_it_returns_before_anyone_looks(project):
    project.add("a")
    crew = project.crew()
    for _ in range(2):
        for _ in range(CRASH_CAP):
            crew.start_missing()
            crew.crash("dev-main")
        assert "Agent dev-main keeps crashing" in told(project)[0]
        assert needs(project) == [("crash_loop", "dev-main"), ("no_agent", "main")]
        follow(project.rota.needs().items[1])
    for _ in range(CRASH_CAP):
        assert needs(project) == []
        crew.start_missing()
        crew.crash("merger")
    assert told(project) == ["merger keeps crashing: ended by a test. Next: rota doctor"]


def test_a_red_target_is_told_once_for_all_its_tasks(project):
    project.repo.commit({"broken": ""})
    project.add("a", "b")
    project.crew().settle()
    red, stuck = told(project)
    assert red.startswith("QA is red on rota/integration itself, which holds up 2 tasks")
    assert stuck.startswith("Nothing more can move")


@pytest.mark.parametrize("kind", ["held_up", "long_wait"])
def test_a_wait_is_told_once_however_often_it_is_tried_again(project, monkeypatch, kind):
    project.configure({"supervision.tell_after": "1h"})
    merger = project.crew().workers["merger"].me

    clock = [datetime.now(UTC)]
    monkeypatch.setattr(Reading, "now", lambda _: clock[0])

    def wait(minutes):
        supervision.record_wait(project.db, merger, "no route", 5, kind == "held_up")
        clock[0] += timedelta(minutes=minutes)
        heard = told(project)
        supervision.record_wait(project.db, merger, None)
        return len(heard + told(project))

    assert [wait(25) for _ in range(4)] == ([1, 0, 0, 0] if kind == "held_up" else [0, 0, 1, 0])
    clock[0] += timedelta(minutes=11)
    assert wait(61) == 1


def test_what_holds_up_the_merger_is_told_though_the_fleet_stops_at_once(project):
    crew = project.crew()
    supervision.record_wait(project.db, crew.workers["merger"].me, "no token", needs_person=True)
    crew.down()
    assert told(project) == ["merger is held up: no token. Next: rota up"]


def test_the_commands_for_a_persons_commit_that_fails_with_the_base_bring_it_back(project):
    project.configure({"gates.qa.command": "! grep -qs ours file || ! cat theirs"})
    project.repo.commit_to("rota/integration", {"file": "ours\n"})  # no coder could mend that
    crew = project.crew()
    crew.settle()
    project.repo.commit({"theirs": "Multiple head revisions\n"})
    crew.step("merger")
    [need] = project.rota.needs().items
    assert told(project)[0].endswith("Multiple head revisions. Next: git switch rota/integration")
    switch, pick, away, _ = (shlex.split(step.command)[1:] for step in need.steps)
    project.repo.git(*switch)
    project.repo.git(*pick)
    project.repo.commit({"file": "both\n"})
    project.repo.git(*away)
    crew.step("merger")
    assert needs(project) == []


def test_tasks_say_that_they_wait_for_the_merger_to_catch_up_with_the_base(project):
    project.add("a")
    crew = project.crew()
    crew.settle()
    crew.down()
    project.repo.commit({"theirs": ""})
    project.add("b")
    crew.up()
    crew.step("dev-main")
    waiting = "waits for the merger to bring rota/integration up to date with main"
    assert (project.task("b").waiting, project.rota.status().moving) == (waiting, True)
    crew.settle()
    assert project.repo.landed() == ["a", "b"]


def test_a_change_that_the_guard_holds_is_an_approval_with_its_reason(project):
    project.repo.commit({"tests/test_a.py": "def test_a():\n    assert 1\n"})
    project.configure({"gates.guard.mode": "hold"})
    project.add("a", command="rm tests/test_a.py")
    crew = project.crew()
    crew.settle()
    status = project.rota.status()
    assert (status.approvals, status.moving) == (1, False)
    assert told(project)[0].startswith("Task a waits for your approval to merge: a gate holds")
    follow(*status.needs.items)
    crew.settle()
    assert project.repo.landed() == ["a"]
