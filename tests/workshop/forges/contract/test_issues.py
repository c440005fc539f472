"""A forge's issues as a backlog."""

import pytest

from lifecycle.errors import BadInput


def test_labelled_issues_become_tasks_and_are_closed_when_they_land(project, hub):
    project.configure({"modules.api.agents": 1, "modules.web.agents": 0})
    first = hub.open_issue("WIP: fix $(touch x)", "One\r\nTwo", labels=["rota", "api"])
    other = hub.open_issue("Not for Rota", labels=["question"])
    page = hub.open_issue("No body", labels=["rota", "module:web"])
    task, later = (f"{hub.issue_prefix}-{number}" for number in (first, page))
    assert not project.rota.import_issues("no-such-label").added
    project.rota.import_issues("rota")
    assert project.task(task).spec.description == "One\nTwo"
    project.crew().settle()

    assert project.statuses() == {task: "merged", later: "todo"}
    assert project.task(later).module == "web"
    assert hub.pull(task).body.endswith("Closes #1")
    assert (hub.is_open(first), hub.is_open(other)) == (False, True)
    assert not project.rota.import_issues("rota").added

    neither = hub.open_issue("In neither module")
    with pytest.raises(BadInput, match=f"issues/{neither}"):
        project.rota.import_issues("rota")
