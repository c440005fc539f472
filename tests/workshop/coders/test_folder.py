"""An agent is told where it is inside the sandbox, which is not where its files are outside."""

import pytest

from tests.support.agents import done
from tests.support.model_server import Run, call


@pytest.fixture(autouse=True)
def in_a_folder(project):
    project.repo.commit({"cart/AGENTS.md": "Round to cents."})
    project.configure({"project.folder": "cart"})
    project.add("a")


def test_an_acp_agent_works_in_the_projects_folder(project, use, server):
    use("opencode")
    server.script(Run("pwd > place"), done("Done."))
    project.crew().settle()
    assert project.repo.read("cart/place") == str(project.repo.path / "cart")
    assert "Round to cents." in server.requests[0].text


def test_claude_code_may_edit_the_rest_of_the_repository(project, use, server):
    use("claude")
    lock = str(project.repo.path / "lock")
    server.script(call("Write", file_path=lock, content="new"), done("Done."))
    project.crew().settle()
    assert project.repo.read("lock") == "new"
