from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from sqlalchemy import event, text

from persistence.backlog import importing
from persistence.project import overview
from rota import BadInput, TaskStatus
from tests.support.repo import TARGET
from tests.support.waiting import until


def load(project, rows):
    sheet = "id,title,depends_on,story\n" + "".join(f"{row}\n" for row in rows)
    project.rota.import_backlog("b.csv", text=sheet)


def test_an_overview_and_pages_say_of_their_tasks_what_the_whole_status_says(project):
    project.add("good")
    project.add("bad", command="exit 1")
    project.crew().settle()
    project.rota.import_backlog("b.yaml", text="stories: [{id: later, ready: false}]")
    chain = [f"c{n},Chain,{f'c{n + 1}' if n < 9 else 'bad'}," for n in range(10)]
    load(project, [*chain, "held,Held,good,later", "free,Free,good,", "next,Next,free,", "x,X,,"])
    project.rota.cancel("x")

    status, brief = project.rota.status(), project.rota.overview(most=2)
    assert +Counter(brief.counts) == Counter(task.status for task in status.tasks)
    assert [task.id for task in brief.tasks] == ["c0", "c1", "good", "bad", "x"]
    assert brief.tasks[0].waiting == "waits for bad, which is blocked"
    assert all(task in status.tasks for task in brief.tasks)
    pages = [project.rota.tasks(offset=offset, limit=3) for offset in range(0, 18, 3)]
    assert [task for page in pages for task in page.items] == status.tasks
    assert {page.total for page in pages} == {16}
    assert brief.cost_unknown


def test_only_tasks_that_could_start_make_a_suggestion(project):
    project.crew()
    project.rota.import_backlog("b.yaml", text="stories: [{id: later, ready: false}]")
    load(project, ["a,A,,", "b,B,a,", "c,C,,later"])
    assert not project.rota.overview().suggestions
    project.rota.promote("later")
    [hint] = project.rota.overview().suggestions
    assert (hint.module, hint.claimable, hint.free_agents) == ("main", 2, 1)


def test_an_approval_is_listed_though_approved_tasks_are_ahead_of_it(project):
    project.configure({"approvals.merge": "manual"})
    project.add("a", "b")
    project.crew().settle()
    project.rota.approve("a")
    assert [t.id for t in project.rota.overview(most=1).tasks if t.approval] == ["b"]
    assert project.rota.overview(most=1).approvals == 1


def test_a_search_ignores_case_and_takes_no_character_for_a_pattern(project):
    load(project, ["a,Émile's 100% (new),,", "b,Other,,Accounts", "c,a.c,,"])

    def found(text, **more):
        return [task.id for task in project.rota.tasks(text=text, **more).items]

    assert found("(NEW éMILE") == found("%") == ["a"]
    assert found("accounts", status=TaskStatus.TODO, module="main") == ["b"]
    assert found(".") == ["c"]
    assert found("\\") == found("a", module="other") == []


def test_a_cycle_through_stored_tasks_that_the_file_leaves_out_is_refused(project):
    load(project, ["a,A,,", "b,B,a,", "c,C,b,"])
    with pytest.raises(BadInput, match="dependency cycle"):
        load(project, ["a,A,new,", "new,New,c,"])


@contextmanager
def rows_read(*databases):
    """Of tasks, links and events, by the queries made meanwhile."""
    read = []

    def count(connection, cursor, statement, parameters, *_):
        if not statement.lstrip("(\n ").startswith(("SELECT", "WITH RECURSIVE")):
            return
        plan = cursor.connection.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", parameters)
        nodes = [plan.fetchone()[0][0]["Plan"]]
        for node in nodes:
            nodes += node.get("Plans", [])
            if node.get("Relation Name") in ("tasks", "dependencies", "events"):
                rows = node["Actual Rows"] + node.get("Rows Removed by Filter", 0)
                read.append(rows * node["Actual Loops"])

    for db in databases:
        event.listen(db._engine, "before_cursor_execute", count)
    yield read
    for db in databases:
        event.remove(db._engine, "before_cursor_execute", count)


def test_an_overview_reads_only_a_small_part_of_a_large_backlog(project):
    project.crew()
    project.rota.import_backlog("b.yaml", text="stories: [{id: later, ready: false}]")
    load(project, [f"t{n},Task,{f't{n - 1}' if n else ''},big" for n in range(4000)])
    load(project, ["dropped,D,,", "stranded,S,dropped,", "held,H,,later"])
    project.rota.cancel("dropped")
    project.sql("ANALYZE rota.tasks, rota.dependencies")
    with rows_read(project.db) as read:
        assert overview.overview(project.db, 20).needs.total == 2
    assert 0 < sum(read) < 1000


def test_a_large_import_waits_for_a_vacuum_rather_than_go_on_without_statistics(project):
    project.crew()
    waiting = "SELECT 1 FROM pg_locks WHERE relation = 'rota.tasks'::regclass AND NOT granted"
    with ThreadPoolExecutor() as pool, project.db.begin() as vacuum:
        vacuum.execute(text("LOCK rota.tasks IN SHARE UPDATE EXCLUSIVE MODE"))
        loading = pool.submit(load, project, [f"t{n},Task,," for n in range(1000)])
        until(lambda: loading.done() or vacuum.scalar(text(waiting)))
    loading.result()
    known = "SELECT most_common_vals::text FROM pg_stats WHERE tablename = 'tasks' AND attname = :a"
    assert project.name in str(project.sql(known, a="project"))


def test_landing_a_task_and_adding_one_read_their_own_links_and_not_the_graph(project):
    crew = project.crew()
    graph = [f"t{n},Task,{';'.join(f't{each}' for each in range(n))}," for n in range(200)]
    load(project, graph)
    with rows_read(project.rota._db, *(worker.db for worker in crew.workers.values())) as read:
        crew.step("merger", "dev-main", "gate-1", "dev-main", "merger", "dev-main")
        project.add("next", depends_on=["t1"])
    assert [e.task for e in project.events("task.claimed")] == ["t0", "t1"]
    assert 0 < sum(read) < 5000  # of 19,900 links


def test_a_task_is_claimed_once_the_dependencies_that_it_has_now_are_merged(project):
    project.add("done", "lost")
    crew = project.crew()
    crew.settle()
    project.add("stuck", command="exit 1")
    project.add("freed", depends_on=["done", "stuck"])
    project.add("held", depends_on=["done"])
    project.add("behind", depends_on=["lost"])
    project.rota.edit("freed", not_after=["stuck"])
    project.rota.edit("held", after=["stuck"])
    project.repo.git("branch", "-f", TARGET, f"{TARGET}~")
    crew.step("merger")
    crew.settle()
    assert [name for name, status in project.statuses().items() if status == "todo"] == [
        "held",
        "behind",
    ]


def test_too_many_links_are_refused(project, monkeypatch):
    monkeypatch.setattr(importing, "MAX_LINKS", 2)
    with pytest.raises(BadInput, match="has 3 dependencies, and one import takes at most 2"):
        load(project, ["a,A,,", "b,B,a,", "c,C,a;b,"])
