import pytest

from tests.support.backlogs import read, refusal


def titles(text):
    return [task.title for task in read("TODO.md", text).tasks]


def test_every_usual_marker_and_box_is_understood():
    text = "- [ ] a\n* [] b\n+ [X] done\n\n1. [ ] c\n2) [x ] done too\n\n> - [ ] d\n\n- [\xa0] e\n"
    assert titles(text) == ["a", "b", "c", "d", "e"]


def test_code_comments_links_and_front_matter_hold_no_tasks():
    text = (
        "---\ntags: todo\n---\n```\n- [ ] example\n```\n<!--\n- [ ] later\n-->\n\n"
        "- [x](notes.md)\n- [ ] real\n"
    )
    backlog = read("TODO.md", text)
    assert [(task.title, task.story) for task in backlog.tasks] == [("real", None)]
    assert backlog.notes == (
        "List items without a box are not tasks (line 11).",
        "Text that is not indented under a box reaches no coder (line 4).",
    )


def test_the_nearest_heading_is_the_story_but_the_documents_title_is_none():
    text = "# Plan\n- [ ] a\n## Shop\n### Cart\n- [ ] b\n\nMail\n----\n- [ ] c\n"
    assert [task.story for task in read("TODO.md", text).tasks] == [None, "Cart", "Mail"]
    assert [t.story for t in read("TODO.md", "# A\n- [ ] a\n# B\n- [ ] b").tasks] == ["A", "B"]


def test_a_heading_that_names_a_module_chooses_it():
    text = "## Web\n### Forms\n- [ ] a\n- [ ] b\n  module: api\n## API\n- [ ] c\n"
    assert [t.module for t in read("TODO.md", text, ["api", "web"]).tasks] == ["web", "api", "api"]


def test_boxes_under_an_open_task_are_its_description_and_under_anything_else_tasks():
    text = "- [ ] a\n  - [ ] step\n  - [x] other\n- [x] b\n  - [ ] rest\n- Group\n\t- [ ] c\n"
    tasks = read("TODO.md", text).tasks
    assert [task.title for task in tasks] == ["a", "rest", "c"]
    assert tasks[0].description == "- [ ] step\n- [x] other"


def test_prose_and_code_in_a_description_never_become_a_command():
    below = ["Check: that `rm` and `ls` work", "command: `a` or `b`", "```", "id: 5", "```"]
    (task,) = read("TODO.md", "- [ ] a\n" + "".join(f"  {line}\n" for line in below)).tasks
    assert (task.id, task.check, task.command) == ("a", "", "")
    assert task.description.split("\n") == below


def test_ticking_an_item_renames_no_other_and_frees_those_that_wait_for_it():
    text = "- [{}] Add tests\n- [ ] Add tests\n  depends on: add-tests\n"
    before, after = (read("TODO.md", text.format(box)) for box in " x")
    assert [(t.id, t.depends_on) for t in before.tasks[1:]] == [("add-tests-2", ("add-tests",))]
    assert [(t.id, t.depends_on) for t in after.tasks] == [("add-tests-2", ())]
    assert after.notes == ("Left out 1 item: ticked, closed or epic.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- [ ] a\n-[ ] b\n", "TODO.md:2: Markdown does not read this box"),
        ("- [ ] a\n\n[ ] b\n", "TODO.md:3: Markdown does not read this box"),
        ("Tasks\n\n    - [ ] a\n", "TODO.md:3: Markdown does not read this box"),
        ("<details>\n- [ ] a\n</details>\n", "TODO.md:2: Markdown does not read this box"),
        ("- [ ] a\n- [/] b\n", None),
        ("- [ ] a\n- [ ]\n", "TODO.md:2: the task has no title"),
        ("- [ ] a\n  id: x\n  ID: y\n", "TODO.md:3: id is given twice"),
        ("- [ ] a\n\n```\n- [ ] b\n", "TODO.md:3: this code block is never closed"),
        ("- [ ] a\n\n<!-- note\n- [ ] b", "TODO.md:3: this comment is never closed"),
        ("- a\n- b\n", "TODO.md: it has no checklist"),
        ("".join("  " * n + "- [ ] a\n" for n in range(60)), "nested more than 20 levels"),
        ("- [ ] a\n" * 100_001, "TODO.md:100001: more than 100,000 tasks"),
    ],
    ids=range(12),
)
def test_nothing_that_looks_like_a_task_is_dropped_in_silence(text, message):
    if message:
        assert message in refusal("TODO.md", text)
    else:
        assert "line 2" in read("TODO.md", text).notes[0]
