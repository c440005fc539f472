"""A project is moved, has a module renamed, or is forgotten."""

import shutil

import pytest

from rota import Rota
from tests.support.project import Project
from tests.support.repo import Repo


@pytest.fixture
def crew(project):
    project.add("a")
    project.add("b", depends_on=["a"])
    crew = project.crew()
    crew.settle()
    return crew


def test_a_project_is_known_by_its_repository(project, crew, tmp_path):
    crew.down()
    moved = project.repo.path.rename(tmp_path / "moved")
    stranger = Repo.create(project.repo.path, files={"other": "Another repository.\n"})
    shutil.copy(moved / "rota.toml", stranger.path)
    assert "Choose another name" in project.cli("status", code=2)
    assert "Choose another name" in project.cli("forget", "--yes", code=2)
    shutil.rmtree(stranger.path)
    with Rota(moved) as rota:
        assert len(rota.status().tasks) == 2


def test_a_task_of_a_renamed_module_is_named_and_can_be_moved(project):
    project.add("a", command="grep -q 'A hint' && touch a")
    crew = project.crew()
    crew.settle()
    project.configure({"modules.web.agents": 1})
    project.rota.unblock("a", "Go on.")
    crew.down()
    crew.up()
    crew.settle()
    [need] = project.rota.needs().items
    assert [step.command for step in need.steps] == ["rota edit --module web a"]
    project.cli("edit", "--module", "web", "a")
    crew.settle()
    assert project.repo.landed() == ["a"]


def test_forgetting_removes_this_project_and_no_other(project, crew, tmp_path):
    with Project(Repo.create(tmp_path / "other")) as other:
        other.add("kept")
        folder = project.rota.state_folder
        assert "`rota down` comes first" in project.cli("forget", "--yes", code=3)
        crew.down()
        assert "nothing was removed" in project.cli("forget", code=3)
        project.cli("forget", "--yes")
        assert not folder.exists()
        assert other.sql("SELECT 1 FROM rota.events WHERE project = :it", it=project.name) == []
        assert other.statuses() == {"kept": "todo"} and other.events()
        assert project.repo.landed() == ["a", "b"]


def test_forgetting_keeps_the_work_that_no_branch_holds(project):
    project.add("../a", command="echo half > begun; exit 1")
    crew = project.crew()
    crew.step("dev-main")
    crew.down()
    unsaved = project.rota.state_folder / "unsaved"
    (unsaved / "earlier").mkdir(parents=True)
    assert f"is kept in {unsaved}." in project.cli("forget", "--yes")
    assert list(unsaved.parent.iterdir()) == [unsaved] and (unsaved / "earlier").exists()
    [bundle] = unsaved.glob("*.bundle")
    commit = project.repo.git("bundle", "unbundle", str(bundle)).split()[0]
    assert project.repo.git("show", f"{commit}:begun") == "half"
