import pytest

from tests.support.backlogs import read, refusal


def test_ids_stay_as_typed():
    ids = ["007", "1.10", "no", "1e3", "0x1F", "2026-01-02"]
    tasks = read("a.yaml", "".join(f"- {{id: {name}, title: {name}}}\n" for name in ids)).tasks
    assert [(task.id, task.title) for task in tasks] == list(zip(ids, ids, strict=True))
    assert read("a.json", '[{"id": 1.10, "title": "a"}]').tasks[0].id == "1.10"


def test_awkward_and_repeated_titles_get_distinct_ids_that_are_the_same_each_time():
    text = "".join(f"- '{t}'\n" for t in ["修复 login", "x" * 300, "?!", "--force", "Same", "Same"])
    ids = [task.id for task in read("a.yaml", text).tasks]
    assert len(set(ids)) == 6
    assert ids[3:] == ["force", "same", "same-2"]
    assert ids == [task.id for task in read("a.yaml", text).tasks]


def test_keys_in_any_case_and_merged_defaults():
    text = "Tasks:\n- &usual {Title: a, Priority: high}\n- {<<: *usual, Title: b, Depends-On: a}\n"
    assert [(t.id, t.priority, t.depends_on) for t in read("a.yaml", text).tasks] == [
        ("a", 1, ()),
        ("b", 1, ("a",)),
    ]


def test_a_story_in_another_case_is_the_same_story_and_stays_held_back():
    backlog = read("a.yaml", "stories: [{id: later, ready: no}]\ntasks: [{title: a, story: Later}]")
    assert (backlog.tasks[0].story, backlog.stories) == ("later", {"later": False})


ALIAS_BOMB = "- &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"- &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)
REFUSED = {
    "a.yaml:2: unknown key titel; did you mean title?": "- title: a\n- titel: b\n",
    "a.yaml: unknown key task; did you mean tasks?": "task: []\n",
    "a.yaml:2: title is given twice": "- title: a\n  title: b\n",
    "a.yaml:2: duplicate id x, as at a.yaml:1": "- {id: x, title: a}\n- {id: x, title: b}\n",
    "a.yaml:1: unknown module mian; did you mean main?": "- {title: a, module: mian}\n",
    "a.yaml:1: the task has no title": "- id: a\n",
    "a.yaml:1: id: .. can't be part of a web address": "- {id: .., title: a}\n",
    "a.yaml:1: title: expected text; quote it": "- title: [a]\n",
    "a.yaml:1:13: not valid YAML": "- title: Fix: this\n",
    "no-break space": "- id:\xa0a\n  title:\xa0b: c\n- a: b: c\xa0",
    "a.yaml:2: a second YAML document": "- a\n---\n- b\n",
    "a.yaml:1: a value that starts with ! is a YAML tag": "- !!python/name:os.getcwd ''\n",
    "a.yaml:1: ready: expected true or false": "stories: [{id: a, ready: soon}]\n",
    "a.yaml: the file is empty": "# nothing\n",
    "a.yaml:1: description: longer than 1 MiB": f"- {{title: a, description: {'é' * 600_000}}}",
    "a.yaml:1: nested more than 16 levels": "[" * 500,
    "aliases expand to more than 32 MiB": ALIAS_BOMB,
    "a.json: more than 100,000 tasks": "[" + '"a",' * 100_000 + '"a"]',
    "a.json: more than 100,000": "[" + "{}," * 500_000 + "not read",
    "a.json: more than 100,000 tasks, or 10,000,000 commas": "[" + "1," * 10_000_001,
    "a.yaml:100001: more than 100,000 tasks": "- a\n" * 100_001,
    "a.json: the file is empty": "",
    "JSON allows no comma after the last item": '["a",\n]',
    "a.json: id is given twice": '[{"id": 1, "id": 2}]',
    "a.json: task 2: title: holds a NUL": '["a", "b\\u0000"]',
    "a.json: nested more than 16 levels": "[" * 200_000,
    "a.xlsx: save the sheet as CSV": "",
    "a.txt: a backlog's name must end in one of": "",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_broken_backlog_is_refused_with_its_place_and_cause(message):
    named = message.partition(":")[0]
    file = named if named.startswith("a.") else "a.json" if "JSON" in message else "a.yaml"
    assert message in refusal(file, REFUSED[message])
