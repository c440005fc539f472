"""The plans of Task Master, beads, Backlog.md and Ralph."""

import json
import re
from pathlib import Path

import pytest

from lifecycle.backlog.graph import Label
from rota import BadInput
from rota.backlogs import read_backlog
from tests.support.backlogs import read, refusal


def order(backlog):
    return {task.id: " ".join(task.depends_on) for task in backlog.tasks}


def task(number, status="pending", *after, **more):
    return {"id": number, "title": f"T{number}", "status": status, "dependencies": after, **more}


def test_task_master_keeps_order_across_finished_tasks_and_subtasks_in_the_text():
    subtasks = [task(1, "done"), task(2, details="By ISBN")]
    tasks = [
        task(1, priority="high", testStrategy="Lend one", subtasks=subtasks),
        task(2, "done", 1),
        task(3, "in-progress", 2, 9),
        task(4, "deferred", "3.1"),
    ]
    backlog = read("tasks.json", json.dumps({"tasks": tasks}))
    assert (backlog.format, order(backlog)) == ("Task Master", {"1": "", "3": "1", "4": "3"})
    text = "Test strategy:\nLend one\n\nSubtasks:\n- T2\n  Details:\n  By ISBN"
    assert (backlog.tasks[0].description, backlog.tasks[0].priority) == (text, 1)
    assert backlog.stories == {"master: deferred": False}
    assert backlog.holds == {"3": "blocked by 9"}


def test_only_task_masters_current_tag_is_ready(tmp_path):
    tags = {tag: {"tasks": [task(1), task(2, "pending", 1)]} for tag in ("master", "fines")}
    file = tmp_path / ".taskmaster/tasks/tasks.json"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps(tags))
    backlog = read_backlog(file, ["main"])
    assert order(backlog) == {"1": "", "2": "1", "fines-1": "", "fines-2": "fines-1"}
    assert backlog.stories == {"fines": False}
    (tmp_path / ".taskmaster/state.json").write_text('{"currentTag": "fines"}')
    assert read_backlog(file, ["main"]).stories == {"master": False}


def bead(name, *links, **more):
    links = [{"type": link.split()[0], "depends_on_id": link.split()[1]} for link in links]
    return json.dumps({"id": name, "title": name, "status": "open", "dependencies": links, **more})


def test_beads_orders_work_through_epics_and_leaves_out_what_is_no_work():
    issues = [
        bead("a", "related z", priority=0, acceptance_criteria="- Fast\n- Small"),
        bead("e", "blocks a", "blocks e.2", issue_type="epic"),
        bead("e.1", priority=4),
        bead("e.2", "parent-child e", "blocks e"),
        bead("z", "blocks e", status="deferred"),
        bead("gone", status="tombstone"),
        bead("mail", issue_type="message"),
        '{"_type": "memory", "key": "k"}',
    ]
    backlog = read("issues.jsonl", "\n".join(issues))
    assert order(backlog) == {"a": "", "e.1": "a", "e.2": "a", "z": "a e.2 e.1"}
    assert [(t.priority, t.story) for t in backlog.tasks[:2]] == [(3, None), (-1, "e")]
    assert backlog.tasks[0].acceptance == ("Fast", "Small")
    assert (backlog.format, backlog.stories) == ("beads", {"deferred": False})
    assert "records: mail" in backlog.notes[0]


def test_a_long_chain_of_finished_issues_hands_on_its_order():
    chain = [bead(f"n{n}", f"blocks n{n - 1}", status="closed") for n in range(1, 1100)]
    backlog = read("issues.jsonl", "\n".join([bead("n0"), *chain, bead("z", "blocks n1099")]))
    assert order(backlog) == {"n0": "", "z": "n0"}


def prd(branch, *stories):
    stories = [{"id": f"US-{s['priority']}", "title": branch, **s} for s in stories]
    return json.dumps({"branchName": f"ralph/{branch}", "userStories": stories})


def test_ralph_runs_by_priority_unless_it_lists_dependencies():
    stories = [{"priority": 10}, {"priority": 2, "passes": True}, {"priority": 1, "passes": False}]
    assert order(read("prd.json", prd("loans", *stories))) == {"US-1": "", "US-10": "US-1"}
    backlog = read("prd.json", prd("loans", *stories, {"priority": 3, "dependsOn": ["US-10"]}))
    assert (backlog.format, order(backlog)) == ("Ralph", {"US-1": "", "US-3": "US-10", "US-10": ""})
    assert [task.priority for task in backlog.tasks] == [0, -2, -9]


def test_ralphs_next_feature_does_not_replace_the_last():
    text, stored = prd("fines", {"priority": 1}), {"US-1": Label("loans", "loans")}
    assert order(read_backlog(Path("prd.json"), ["main"], text, stored)) == {"fines-US-1": ""}


@pytest.fixture
def folder(tmp_path):
    def write(name, fields, body=""):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        number = name.split("/")[1].split()[0]
        text = f"---\nid: {number}\ntitle: Do it\nassignee: @me\n{fields}\n---\n{body}"
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")

    (tmp_path / "config.yml").write_text('project_name: Library\nstatuses: ["Idea", "Live"]\n')
    body = (
        "## Description\nBy ISBN\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Is unique\n"
    )
    write("completed/lib-1 - A.md", "status: Live")
    write("tasks/lib-2 - B.md", "status: Live")
    write("tasks/lib-3 - C.md", "status: Idea\ndependencies:\n  - task-01\n  - lib-2", body)
    write("tasks/lib-10 - D.md", "status: To Do\ndependencies: [lib-3]\npriority: high")
    write("tasks/lib-10.1 - E.md", "status: Idea\nparent_task_id: lib-10")
    (tmp_path / "tasks/readme.md").write_text("# Tasks")
    return tmp_path


def test_backlog_md_imports_from_its_folder(folder):
    backlog = read_backlog(folder, ["main"])
    assert backlog.format == "Backlog.md"
    assert order(backlog) == {"LIB-3": "", "LIB-10": "LIB-3 LIB-10.1", "LIB-10.1": "LIB-3"}
    assert (backlog.tasks[0].description, backlog.tasks[0].acceptance) == (
        "By ISBN",
        ("Is unique",),
    )
    assert backlog.notes == ("Left out 2 items: ticked, closed or epic.",)
    assert read_backlog(folder / "tasks", ["main"]).tasks == backlog.tasks
    assert read_backlog(folder / "tasks/lib-3 - C.md", ["main"]).tasks == backlog.tasks[:1]


def test_a_fault_in_one_file_of_the_folder_is_named(folder):
    (folder / "tasks/lib-4 - F.md").write_text(
        "---\nid: lib-4\nlabels: []\ntitle: Fix: this\n---\n"
    )
    with pytest.raises(BadInput, match=re.escape("lib-4 - F.md:4:11: not valid YAML")):
        read_backlog(folder, ["main"])


REFUSED = {
    "a.jsonl:2:1: not valid JSON": bead("a") + "\n<<<<<<< HEAD",
    "a.jsonl:1: expected an issue of beads": '{"prompt": "Hello"}',
    "a.jsonl:2: duplicate id a, as at a.jsonl:1": bead("a") + "\n" + bead("a"),
    "a.jsonl:1: is this work finished? Unknown status: live": bead("a", status="live"),
    "a.jsonl: it has no issues": "\n",
    "a.json: story 1: passes: expected true or false": prd("a", {"priority": 1, "passes": "half"}),
    "a.json: story 1: priority: expected a whole number": prd("a", {"priority": "soon"}),
    "a.json: master: task 1: expected an object": '{"master": {"tasks": ["A"]}}',
    "a.json: master: task 1: the task has no id": '{"master": {"tasks": [{"title": "A"}]}}',
    "a.json: task 1: unknown key dependencies": '{"tasks": [{"title": "A", "dependencies": []}]}',
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_broken_plan_is_refused_with_its_place_and_cause(message):
    assert message in refusal(message.partition(":")[0], REFUSED[message])
