"""People keep pushing to the base."""

import pytest


@pytest.fixture
def crew(project):
    project.configure({"gates.qa.command": "test ! -e ours -o ! -e incompatible"})
    project.add("a", command="echo ours > ours")
    crew = project.crew()
    crew.settle()
    return crew


def test_the_base_is_brought_into_the_target_and_new_work_starts_from_it(project, crew):
    project.repo.commit({"theirs": "1\n"})
    project.add("b", command="cp theirs copy")
    crew.down()
    crew.up()
    crew.step("dev-main", "merger")
    crew.settle()
    assert project.repo.files() == ["README", "copy", "ours", "theirs"]
    assert project.repo.git("merge-base", "main", "rota/integration") == project.repo.tip("main")


@pytest.mark.parametrize("name", ["ours", "incompatible"])
def test_a_conflict_or_red_result_is_reported_once_for_each_base_commit(project, crew, name):
    before = project.repo.tip()
    project.repo.commit({name: "theirs\n"})
    crew.step("merger", "merger")
    assert project.repo.tip() == before
    project.add("b")
    crew.settle()
    crew.step("merger")
    assert project.repo.landed() == (["a"] if name == "ours" else ["a", "b"])  # a conflict halts
    assert len(project.events("base.not_followed")) == 1
    assert project.rota.status().base_problem

    project.repo.commit({"more": ""})
    crew.step("merger")
    assert len(project.events("base.not_followed")) == 2

    project.repo.git("rm", "-q", name)
    project.repo.commit({"more": "mended"})
    crew.step("merger")
    assert "more" in project.repo.files()
    assert not project.rota.status().base_problem


def test_a_task_that_cures_the_failure_lets_the_base_in_though_another_is_held(project, crew):
    project.configure({"gates.guard.mode": "hold"})
    project.add("held", command="touch CODEOWNERS")
    project.repo.commit({"incompatible": ""})
    crew.up()
    crew.settle()
    project.add("cure", command="rm ours")
    crew.settle()
    assert project.task("held").approval and "incompatible" in project.repo.files()
