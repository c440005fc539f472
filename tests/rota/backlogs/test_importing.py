from dataclasses import replace
from importlib import import_module

import pytest

from rota import BadInput


def load(project, text, **options):
    return project.rota.import_backlog("b.yaml", text=text, **options)


def test_importing_again_adds_updates_and_leaves_started_work_alone(project):
    load(project, "- {id: begun, title: A}")
    project.crew().settle()
    load(project, "[{id: same, title: B}, {id: edited, title: C}]")
    text = "[{id: begun, title: Z}, {id: same, title: B}, {id: edited, title: Y}, New]"
    before = project.events()

    preview = load(project, text, dry_run=True)
    assert project.events() == before
    assert load(project, text) == replace(preview, order=())
    assert (preview.added, preview.updated) == (["new"], ["edited"])
    assert (preview.unchanged, preview.started) == (["same"], ["begun"])
    assert [task.title for task in project.rota.status().tasks] == ["A", "B", "Y", "New"]


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- Fine\n- {title: b, depends_on: x}", "b.yaml:2: task b: depends on x, and there is no"),
        ("- Fine\n- {title: b, depends_on: b}", "b.yaml:2: task b: dependency cycle: b -> b"),
        ("- Fine\n- {id: first, title: a, depends_on: second}", "b.yaml:2: .* dependency cycle"),
    ],
)
def test_a_bad_graph_imports_nothing(project, text, message, dry_run):
    project.add("first")
    project.add("second", depends_on=["first"])
    before = project.rota.status(), project.events()
    with pytest.raises(BadInput, match=message):
        load(project, text, dry_run=dry_run)
    assert (project.rota.status(), project.events()) == before


def test_a_file_that_is_missing_a_folder_or_too_large_is_refused_unread(project, tmp_path):
    (tmp_path / "folder.md").mkdir()
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(257 << 20)
    causes = {"no.md": "No such file", "folder.md": "Is a directory", "huge.csv": "256 MiB"}
    for name, cause in causes.items():
        with pytest.raises(BadInput, match=f"{name}: .*{cause}"):
            project.rota.import_backlog(tmp_path / name)


def test_tasks_without_ids_are_found_again_when_lines_and_headings_change(project):
    def added(text):
        return project.rota.import_backlog("TODO.md", text=text).added

    def stories():
        return {task.id: project.task(task.id).spec.story for task in project.rota.status().tasks}

    assert added("## B\n- [ ] Test\n- [ ] Support C++") == ["test", "support-c"]
    assert added("## A\n- [ ] Test\n## B\n- [ ] Test\n- [ ] Support C#") == [
        "test-2",
        "support-c-2",
    ]
    assert added("## A\n- [ ] test.\n## C\n- [ ] Support C#") == []
    assert stories() == {"test": "B", "test-2": "A", "support-c": "B", "support-c-2": "C"}


@pytest.fixture
def save(project, tmp_path):
    def save(text, name="TODO.md", **options):
        (tmp_path / name).write_text(text)
        return project.rota.import_backlog(tmp_path / name, **options)

    return save


def held(project):
    """Each task that a story holds back, with the start of that story's name."""
    tasks = [t for t in project.rota.status().tasks if t.status == "todo"]
    unready = {story.id for story in project.rota.stories(ready=False).items}
    return {t.id: t.story.partition(" /")[0] for t in tasks if t.story in unready}


def test_only_what_the_file_still_asks_for_is_claimed_and_the_file_can_take_that_back(
    project, save
):
    whole = "## S\n- [ ] Ticked\n- [ ] Deleted\n- [ ] Kept\n  depends on: ticked\n"
    less = whole.replace("[ ] Ticked", "[x] Ticked").replace("- [ ] Deleted\n", "")
    save(whole)
    save("- [ ] Elsewhere\n  priority: low", "other.md")
    preview = save(less, dry_run=True)
    assert held(project) == {}
    assert save(less).notes == preview.notes
    assert "Marked as done, as they are in the file: ticked." in preview.notes
    assert "deleted. To run all the same: rota promote 'removed from" in preview.notes[-1]
    assert held(project) == {"deleted": "removed from"}
    assert project.task("ticked").status == "merged"
    events = project.events()
    assert save(less).unchanged == ["kept"] and project.events() == events

    save("## S\n- [ ] Kept\n")
    assert save(whole).updated == ["ticked", "deleted", "kept"]
    assert {t.story for t in project.rota.status().tasks} == {"S", None}
    assert set(project.statuses().values()) == {"todo"}
    save(less)
    project.crew().settle("merger", "dev-main")
    assert [name for name in project.statuses() if project.task(name).attempts] == ["kept"]


def test_a_promotion_stands_and_releases_no_task_that_is_removed_later(project, save):
    save("- [ ] One\n- [ ] Two\n- [ ] Three")
    save("- [ ] Two\n- [ ] Three")
    project.rota.promote(project.task("one").spec.story)
    save("- [ ] Three")
    project.rota.import_backlog("TODO.md", text="- [ ] Text is no file, so it removes nothing")
    assert held(project) == {"two": "removed from"}


def test_an_item_ticked_in_another_file_is_held_back_and_still_waited_for(project, save):
    text = "- [{}] a\n- [ ] b\n  depends on: a\n"
    save(text.format(" "))
    again = save(text.format("x"), "copy.md")
    assert (again.unchanged, held(project)) == (["b"], {"a": "finished in its file"})
    assert "open here until you say so: `rota done a`." in again.notes[-1]


def test_what_is_cancelled_or_becomes_a_parent_is_not_done(project, save):
    text = "Key,Summary,Issue Type,Status,Canceled,Inward issue link (Blocks)\n"
    text += "A,a,Task,{},,\nB,b,{},Open,,\nC,c,Task,Open,{},\nD,d,Task,Open,,A;B;C\n"
    plan = "# Implementation Plan\n- [{}] 1. Store\n{}  - _Requirements: 1.1_\n"
    save(text.format("Open", "Task", ""), "jira.csv")
    [parent] = save(plan.format(" ", ""), "tasks.md").added
    for _ in range(2):
        again = save(text.format("Won't Do", "Epic", "2025-01-02"), "jira.csv")
        save(plan.format(" ", "  - [ ] 1.1 Tables\n  "), "tasks.md")
        assert held(project) == {
            **dict.fromkeys("AC", "cancelled in its file"),
            **dict.fromkeys(["B", parent], "an epic or a parent in its file"),
        }
        assert project.task("D").spec.depends_on == ("A", "B", "C")
    assert again.notes == ["Left out 3 items: ticked, closed or epic."]
    save(text.format("Done", "Task", ""), "jira.csv")
    assert [project.statuses()[name] for name in "ABC"] == ["merged", "todo", "todo"]
    assert list(held(project)) == [parent]


def test_of_items_with_one_title_the_open_one_gets_the_open_task(project, save):
    save("## API\n- [ ] Test\n")
    assert save("## API\n- [x] Test\n- [ ] Test\n").unchanged == ["test"]
    assert save("## Old\n- [x] Test\n## Backend\n- [ ] Test\n").updated == ["test"]
    project.rota.done("test")
    assert save("## Next\n- [ ] Test\n## Old\n- [x] Test\n").added == ["test-2"]


def test_after_an_upgrade_a_task_follows_its_file_and_keeps_its_edits(project, save):
    text = "- {id: a, title: A}\n- {id: b, title: B%s}\n- {id: c, title: C, check: weak}"
    save(text % "", "b.yaml")
    project.rota.edit("b", check="overwritten")
    save(text % ", depends_on: [a], check: old, may_change: [tests]", "b.yaml")
    project.rota.edit("c", check="strict", title="Mine")
    record = import_module("persistence.migrations.versions.0010_sources").RECORD_IMPORTS
    record = record.replace("tasks t SET", "imports i SET").replace(
        "FROM (", "FROM rota.tasks t, ("
    )
    project.sql(f"{record} AND (i.project, i.task, t.project) = (t.project, t.id, :project)")
    first = save(text % "", "b.yaml")
    b = project.task("b").spec
    assert (first.updated, b.check, b.depends_on, b.may_change) == (["b"], "", (), ())
    assert first.notes[-1].endswith("file: rota edit --title=C --check=weak c")
    assert not save(text % "", "b.yaml").notes and project.task("c").spec.check == "strict"


def test_an_exemption_that_a_started_task_keeps_is_named(project, save):
    save("- {id: a, title: A, command: touch a, may_change: [tests]}", "b.yaml")
    project.crew().step("dev-main")
    assert "may still change tests" in save("- {id: a, title: A}", "b.yaml").notes[-1]


def test_a_retitled_task_does_not_run_twice_and_keeps_its_edits(project, save):
    save("- [ ] Add the login form\n- [ ] Send recipts")
    project.rota.done("add-the-login-form")
    project.rota.edit("send-recipts", check="true")
    for _ in range(2):
        save("- [ ] Add a login form\n- [ ] Send receipts\n- [ ] Export orders")
        assert held(project) == {
            "send-recipts": "removed from",
            "add-a-login-form": "maybe the same as add-the-login-form",
        }
        assert project.task("send-receipts").spec.check == "true"


def test_a_plan_that_is_written_anew_takes_the_place_of_the_old_one(project, save):
    save("# Tasks: A\n## Phase 1\n- [ ] T001 Lend books\n- [ ] T002 Charge fines", "tasks.md")
    project.rota.done("T001")
    new = "# Tasks: B\n## Phase 1\n- [ ] T001 Keep members\n- [ ] T002 Lend books"
    assert save(new, "tasks.md").added == save(new, "tasks.md").unchanged == ["b-T001", "b-T002"]
    assert held(project) == {"T002": "removed from", "b-T002": "maybe the same as T001"}


def test_a_row_is_held_back_until_its_status_and_its_blocker_are_known(project, save):
    text = "Key,Summary,Status,Inward issue link (Blocks)\nA,a,Open,X\nB,b,Live,\nC,c,Open,\n"
    save(text, "jira.csv")
    assert held(project) == {"A": "blocked by X", "B": "unknown status Live"}
    save(text + "X,x,Open,\n", "jira.csv", mapping=["Live=open"])
    assert (held(project), project.task("A").spec.depends_on) == ({}, ("X",))


def test_a_field_changes_only_if_the_file_changed_it(project, save):
    text = "- [ ] a\n- [ ] b\n- [ ] c\n  depends on: a\n  priority: {}\n"
    save(text.format(1))
    project.rota.add("Typed", check="true")
    project.rota.edit("c", title="C!", check="true", priority=7, after=["b"], not_after=["a"])
    edited = project.task("c").spec
    assert save(text.format(1) + "- [ ] Typed").unchanged == ["a", "b", "c", "typed"]
    assert save(text.format(2) + "- [ ] Typed").updated == ["c"]
    assert project.task("c").spec == replace(edited, priority=2)


def test_the_command_names_a_plans_format_and_passes_its_options_on(project, tmp_path):
    plan = tmp_path / "tasks.md"
    plan.write_text("# Tasks: Loans\n- [ ] T001 Lend\n- [ ] T002 Run the tests\n")
    printed = project.cli("import", str(plan), "--map", "T002=open", "--module", "main")
    assert "Read as a plan from Spec Kit.\nAdded 2 tasks" in printed
    assert project.task("T002").spec.depends_on == ("T001",)
