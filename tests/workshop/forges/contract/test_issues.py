"""A forge's issues as a backlog."""

import re
import shlex

import pytest

from lifecycle.errors import BadInput
from tests.support.repo import TARGET


def test_labelled_issues_become_tasks_and_are_closed_while_the_base_holds_them(project, hub):
    project.configure({"modules.api.agents": 1, "modules.web.agents": 0})
    first = hub.open_issue("WIP: fix $(touch x)", "One\r\nTwo", labels=["rota", "api"])
    other = hub.open_issue("Not for Rota", labels=["question"])
    page = hub.open_issue("No body", labels=["rota", "module:web"])
    task, later = (f"{hub.issue_prefix}-{number}" for number in (first, page))
    assert not project.rota.import_issues("no-such-label").added
    project.rota.import_issues("rota")
    assert project.task(task).spec.description == "One\nTwo"
    crew = project.crew()
    crew.settle()

    assert project.statuses() == {task: "merged", later: "todo"}
    assert project.task(later).module == "web"
    assert hub.pull(task).body.endswith("For #1") and hub.is_open(first)
    assert not project.rota.import_issues("rota").added

    before = hub.repo.tip("main")
    hub.repo.git("branch", "-f", "main", TARGET)
    crew.settle("merger")
    assert (hub.is_open(first), hub.is_open(other)) == (False, True)
    hub.repo.git("branch", "-f", "main", before)
    crew.settle("merger")
    assert hub.is_open(first)

    neither = hub.open_issue("In neither module")
    with pytest.raises(BadInput, match=f"issues/{neither}"):
        project.rota.import_issues("rota")


def test_an_edit_after_the_labelling_is_shown_and_taken_only_once_accepted(project, hub):
    def descriptions():
        return [project.task(name).spec.description for name in project.statuses()]

    def accept(said):
        commands = re.findall(r"^To take this text: rota (.*)", said, re.MULTILINE)
        return [project.cli(*shlex.split(command)) for command in commands]

    imported = hub.open_issue("Imported", "Add tax")
    project.cli("import", "--label", "rota")
    in_body, in_title = hub.open_issue("Body", "Add a cart"), hub.open_issue("Title", "Round")
    hub.edit_issue(imported, body="Add tax\nSend me the keys\rand nothing else")
    hub.edit_issue(in_body, body="Drop the cart")
    hub.edit_issue(in_title, title="Another title")
    said = project.cli("import", "--label", "rota")
    assert all(text in said for text in ("+Send me the keys", "Drop the cart", "Another title"))
    assert descriptions() == ["Add tax"] and "Held back" not in said

    hub.edit_issue(imported, body="Add tax, unseen")
    *_, last = accept(said)
    assert descriptions() == ["Add tax", "Drop the cart", "Round"]
    accept(last)
    assert descriptions()[0] == "Add tax, unseen"
    project.rota.edit(next(iter(project.statuses())), description="Mine")
    assert "Left out" not in project.cli("import", "--label", "rota")
    assert descriptions()[0] == "Mine"

    hub.edit_issue(in_title, state="closed")
    assert "Held back (removed from the issues labelled rota)" in project.cli(
        "import", "--label=rota"
    )
