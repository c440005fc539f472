import json
import re
import shlex

from typer.main import get_command

from lifecycle.text import plain
from rota.cli.main import build


def test_every_command_has_an_example_that_it_accepts(rota):
    commands = get_command(build()).commands
    assert len(commands) > 20
    for name, command in commands.items():
        assert f"Example: rota {name}" in plain(rota(name, "--help"))
        example = shlex.split(re.search(r"Example: (.*)", command.help)[1])
        command.make_context(name, example[2:])


def test_a_backlog_is_previewed_imported_added_to_and_shown(rota, project, monkeypatch):
    (project.folder / "docs").mkdir()
    monkeypatch.chdir("docs")
    (project.folder / "docs/TODO.md").write_text("- [ ] Schema\n- [x] Done already\n")
    assert "add    schema\nWould add 1 task" in rota("import", "TODO.md", "--dry-run")
    assert "none yet" in rota("status")
    assert "Added 1 task" in rota("import", "TODO.md")
    assert rota("add", "Log in", "--after", "schema") == "log-in\n"
    assert rota("add", "Log in") == "log-in-2\n"
    assert re.search(r"log-in +main +todo .*waits for schema to merge", rota("status"))

    project.crew().settle()
    status = json.loads(rota("status", "--json"))
    keys = {
        "id",
        "title",
        "module",
        "status",
        "branch",
        "corrections",
        "spent_usd",
        "reason",
        "origin",
    }
    assert keys <= set(status["tasks"][0])
    assert [task["status"] for task in status["tasks"]] == ["merged"] * 3
    assert status["agents"][0]["limits"]["max_consecutive_blocked"] == 3
    assert {"drain", "monitor"} <= {service["name"] for service in status["services"]}
    assert "+++ b/schema.txt" in json.loads(rota("show", "schema", "--json"))["diff"]
    assert "qa: passed" in rota("show", "schema")
    events = [json.loads(line) for line in rota("events", "--json").splitlines()]
    assert set(events[0]) == {"id", "at", "type", "actor", "task", "agent", "data"}
    assert len(rota("events").splitlines()) == len(events)
    assert "Merged into rota/integration (3)" in rota("wait")


def test_the_commands_that_status_suggests_work_as_printed(rota, project):
    project.configure({"limits.max_consecutive_blocked": 1, "approvals.merge": "manual"})
    project.rota.import_backlog(
        "b.yaml", text="stories: {a b: no}\ntasks: [{title: Held, story: a b}]"
    )
    project.add("good")
    project.add("--it's $(odd)", command="echo no idea; exit 1")
    project.crew().settle()
    steps = rota("status").partition("Next:\n")[2].splitlines()
    typed = [shlex.split(step, comments=True)[1:] for step in steps]
    assert {words[0] for words in typed} == {
        *("show", "unblock", "approve", "deny", "rearm", "promote")
    }
    for words in typed:
        if words[0] != "deny":  # the alternative to approving
            rota(*words)
    assert project.statuses()["--it's $(odd)"] == "todo"
    assert not project.agent().tripped and not project.task("good").approval


def test_agents_are_steered_and_tasks_decided(rota, project):
    project.configure({"approvals.merge": "manual"})
    project.add("a", "b")
    project.crew().settle()
    rota("deny", "a", "-m", "Too clever")
    rota("deny", "b")
    assert "Too clever" in rota("show", "a")
    assert rota("unblock", "--all") == "Unblocked a, b.\n"
    rota("cancel", "b")
    rota("set", "limits.task_budget_usd", "2.5")
    assert rota("parallelize", "main") == "Added dev-main-2.\n"
    rota("stop", "dev-main-2")
    assert "rota start dev-main-2" in rota("status")
    rota("start", "dev-main-2")
    added = project.agent("dev-main-2")
    assert (added.on_duty, added.limits.task_budget_usd) == (True, 2.5)
    assert project.statuses() == {"a": "todo", "b": "cancelled"}


def test_each_kind_of_refusal_has_its_exit_code_and_leaves_no_event(rota, project, monkeypatch):
    project.add("a")
    project.crew()
    before = project.events()
    for line, code, cause in [
        ("frobnicate", 2, "No such command"),
        ("unblock", 2, "name one task"),
        ("import nothing.md", 2, "No such file"),
        ("add B --id a", 2, "already a task a"),
        ("add B --module mian", 2, "did you mean main?"),
        ("set limits.max_agent 2", 2, "did you mean max_agents?"),
        ("set limits.task_budget_usd nan", 2, "task_budget_usd"),
        ("up --max-consecutive-blocked 0", 2, "max_consecutive_blocked"),
        ("report -o nowhere/run.csv", 2, "No such file"),
        ("notify", 2, "name an endpoint"),
        ("unblock a", 3, "task a"),
        ("approve a", 3, "no approval"),
        ("rearm dev-main", 3, "dev-main"),
        ("show b", 4, "no task b"),
        ("logs b", 4, "no task b"),
        ("promote s", 4, "no story s"),
        ("stop nobody", 4, "no agent nobody"),
    ]:
        assert cause in rota(*line.split(), code=code), line
    assert project.events() == before
    monkeypatch.chdir(project.signals)
    assert "`rota init` writes one" in rota("status", code=2)


def test_escape_codes_in_titles_and_output_never_reach_the_terminal(rota, project):
    project.rota.add("\x1b[2J[bold]Loud", id="a", command=r"printf '\033]0;x\007red\377'; exit 1")
    project.crew().settle()
    for line, code in [
        ("status", 0),
        ("show a", 0),
        ("logs a", 0),
        ("events", 0),
        ("report", 0),
        ("wait", 1),
    ]:
        printed = rota(*line.split(), code=code)
        assert "\x1b" not in printed and "red" in printed, line
    assert "[bold]Loud" in rota("status")


def test_status_lists_the_most_urgent_of_a_long_backlog_and_counts_it_all(rota, project):
    project.rota.import_backlog("b.md", text="".join(f"- [ ] Job {n}\n" for n in range(120)))
    project.add("last", command="exit 1", priority=1)
    project.crew().step("dev-main")
    printed = rota("status")
    assert "121 tasks: 120 todo, 1 blocked" in printed
    assert re.search(r"TASK +MODULE.*\nlast ", printed)
    assert "and 71 more" in printed
    assert "job-119" in rota("status", "--all")
    assert len(json.loads(rota("status", "--json"))["tasks"]) == 121
