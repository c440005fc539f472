from dataclasses import replace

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


def test_an_item_ticked_after_its_import_is_reported_and_still_waited_for(project):
    text = "- [{}] a\n- [ ] b\n  depends on: a\n"
    _, again = (project.rota.import_backlog("TODO.md", text=text.format(box)) for box in " x")
    assert again.unchanged == ["b"]
    assert "open here until you say so: `rota done a`." in again.notes[-1]


def test_the_command_names_a_plans_format_and_passes_its_options_on(project, tmp_path):
    plan = tmp_path / "tasks.md"
    plan.write_text("# Tasks: Loans\n- [ ] T001 Lend\n- [ ] T002 Run the tests\n")
    printed = project.cli("import", str(plan), "--map", "T002=open", "--module", "main")
    assert "Read as a plan from Spec Kit.\nAdded 2 tasks" in printed
    assert project.task("T002").spec.depends_on == ("T001",)
