"""Plans in Markdown, whose steps are numbered boxes or headings."""

from pathlib import Path

import pytest

from lifecycle.backlog.graph import Label
from rota.backlogs import read_backlog
from rota.backlogs.plans.verifying import only_verifies
from tests.support.backlogs import read, refusal

LOANS = "specs/001-loans/tasks.md"
SPEC_KIT = """\
# Tasks: Loans

## Phase 1: Setup

- [x] T001 Create the package
- [ ] T002 Add the books table
- [ ] T003 [P] Add the members table

## Phase 2: Lending

- [ ] T004 [P] [US1] Model a loan
- [ ] **T005** [P] [US1] Model a fine
  - [ ] In whole cents
- [ ] T006 [P] [US1] Charge a fine (depends on T005)
- [ ] T007 Run the test suite

```
- [ ] T099 An example
```

## Phase 3: Polish

- [ ] T008 [P] Describe loans
"""
KIRO = """\
# Implementation Plan

- [ ] 1. Keep books
  - Use one schema
- [x] 1.1 Create the package
- [-] 1.2 Add the books table
  - _Requirements: 1.1_
- [ ] 2. Lend a book
  - For three weeks
  - [ ]* 2.1 Write property tests
- [ ] 3. Checkpoint - Ensure all tests pass
- [ ] 4. Return a book
"""
SECTIONS = """\
# Loans

**Goal:** Members can borrow.

### Task 1: Keep books

- [x] **Step 1: Add the table**

### Task 2: Lend a book

- [x] Write the test

```markdown
```sh
make
```
### Task 9: An example
```

#### Then

- [ ] Make it pass

## Fines

In cents.

### Task 3 - Charge a fine

## Notes

Never delete a loan.
"""


def order(backlog):
    return {task.id: " ".join(task.depends_on) for task in backlog.tasks}


def stored_after(*backlogs):
    return {t.id: Label(t.title, t.story) for backlog in backlogs for t in backlog.tasks}


def again(name, text, stored, *mapping):
    return read_backlog(Path(name), ["main"], text, stored, mapping=mapping)


def test_spec_kit_runs_phases_in_turn_and_marked_steps_together():
    backlog = read(LOANS, SPEC_KIT)
    assert backlog.format == "Spec Kit"
    assert order(backlog) == {
        "T002": "",
        "T003": "T002",
        "T004": "T003",
        "T005": "T003",
        "T006": "T004 T005",
        "T008": "T006",
    }
    fine = backlog.tasks[3]
    assert (fine.title, fine.story) == ("Model a fine", "001-loans: Phase 2: Lending")
    assert fine.description.startswith("- [ ] In whole cents\n\nThe plan also says")
    assert "T099 An example" in fine.description and "This is step T005" in fine.description
    assert "--map T007=open\n  T007: Run the test suite" in backlog.notes[1]
    assert backlog.notes[0] == "Steps in a code block or comment are not tasks (line 18)."


def test_kiro_has_stories_optional_steps_and_checkpoints():
    backlog = read("tasks.md", KIRO)
    assert backlog.format == "Kiro"
    assert order(backlog) == {"1.2": "", "2": "1.2", "2.1": "2", "4": "2"}
    assert [task.story for task in backlog.tasks] == ["Keep books", None, "optional", None]
    assert backlog.stories == {"optional": False}
    assert "Use one schema" in backlog.tasks[0].description
    assert "expected to fail" in backlog.tasks[2].description


def test_kiros_waves_count_only_if_they_hold_all_the_work():
    graph = (
        '\n```json\n{"waves": [{"tasks": ["1.2", "4"]}, {"tasks": ["2"]}, {"tasks": [%s]}]}\n```'
    )
    in_waves = {"1.2": "", "2": "1.2 4", "2.1": "2", "4": ""}
    assert order(read("tasks.md", KIRO + graph % '"2.1"')) == in_waves
    assert order(read("tasks.md", KIRO + graph % "")) == order(read("tasks.md", KIRO))


@pytest.mark.parametrize("text", [SPEC_KIT, KIRO], ids=["Spec Kit", "Kiro"])
@pytest.mark.parametrize(
    "saved", [str.upper, str.lower, lambda text: "\ufeff" + text.replace("\n", "\r\n")]
)
def test_how_a_plan_was_saved_does_not_change_its_order(text, saved):
    assert order(read("plan.md", saved(text))) == order(read("plan.md", text))


def test_a_heading_that_is_a_task_holds_its_steps_and_the_text_around_them():
    backlog = read("2026-01-05-loans.md", SECTIONS)
    assert order(backlog) == {"2": "", "3": "2"}
    lend, fine = (task.description for task in backlog.tasks)
    assert lend.startswith(SECTIONS[SECTIONS.index("- [x] Write") : SECTIONS.index("\n\n## Fines")])
    for everywhere in ("Members can borrow.", "Never delete a loan.", "Do only this step"):
        assert everywhere in lend and everywhere in fine
    assert "In cents." in fine and "In cents." not in lend
    assert [(task.title, task.story) for task in backlog.tasks][1] == ("Charge a fine", "Fines")


@pytest.mark.parametrize("folder", ["openspec/changes/loans", "docs"])
def test_numbered_boxes_run_in_turn(folder):
    text = "## 1. Books\n- [ ] 1.1 Add books\n- [x] 1.2 Add ISBNs\n## 2. Loans\n\nThree weeks.\n\n"
    backlog = read(f"{folder}/tasks.md", text + "- [ ] 2.1 Lend\n- [ ] 2.2 Run the test suite\n")
    assert order(backlog) == {"1.1": "", "2.1": "1.1"}
    books, lend = (task.description for task in backlog.tasks)
    assert "Three weeks." in lend and "Three weeks." not in books
    assert (f"the plan in {folder}." in books) is (backlog.format == "OpenSpec")


def test_new_steps_in_a_reused_file_are_not_taken_for_the_old_ones():
    first = read("TODO.md", "## Shop\n- [ ] 1. Buy\n- [ ] 2. Sell")
    second = again("TODO.md", "## Shop\n- [ ] 1. Lend\n- [ ] 2. Fine", stored_after(first))
    assert order(second) == {"todo-1": "", "todo-2": "todo-1"}


@pytest.mark.parametrize(
    "text",
    [
        "- [ ] 1. Buy\n- [ ] 2. Sell\n  check: `true`",
        "- [ ] 2.0 release notes\n- [ ] Nuts",
        "- [ ] T100 screws\n- [ ] Nuts",
    ],
)
def test_a_checklist_with_numbers_is_still_a_checklist(text):
    backlog = read("tasks.md", text)
    assert (backlog.format, list(order(backlog).values())) == ("", ["", ""])


def test_steps_as_headings_repeats_and_stray_boxes_are_all_accounted_for():
    text = (
        "## Phase 1\n### - [x] T001 A\n### T002: B\nSome text\n- [ ] A criterion\n"
        "## Phase 2\n- [ ] T002 C\n- [ ] ~~T003 D~~\n- [ ] No number\n## Scope\n- [ ] T001 A\n"
    )
    backlog = read("tasks.md", text)
    assert order(backlog) == {"T002": "", "T002-2": "T002"}
    assert backlog.tasks[0].description == "Some text\n- [ ] A criterion"
    for note, subject in zip(backlog.notes, ["line 9", "once: T001", "T002-2"], strict=False):
        assert subject in note
    assert "tasks.md:3: this code" in refusal(
        "tasks.md", "# Tasks: A\n- [ ] T001 A\n```\n- [ ] T002 B"
    )


def test_a_plans_text_never_becomes_a_command_or_a_permission():
    backlog = read(LOANS, "- [ ] T001 A\n  check: `true`\n  command: `true`\n  may change: `*`")
    (task,) = backlog.tasks
    assert (task.check, task.command, task.may_change) == ("", "", ())
    assert "never run: T001" in backlog.notes[0]


def test_a_step_that_was_kept_once_stays():
    kept = again(LOANS, SPEC_KIT, {}, "T007=open", "T003=done")
    assert (order(kept)["T008"], order(kept)["T004"]) == ("T007", "T002")
    assert order(again(LOANS, SPEC_KIT, stored_after(kept)))["T008"] == "T007"


def test_a_step_that_is_ticked_after_its_import_is_still_known_to_its_followers():
    ticked = again(
        LOANS, SPEC_KIT.replace("[ ] T003", "[x] T003"), stored_after(read(LOANS, SPEC_KIT))
    )
    assert ticked.finished["T003"] == ["T004", "T005"]
    assert order(ticked)["T004"] == "T002"


def test_a_second_feature_gets_a_prefix_and_each_is_found_again():
    name, text = "specs/002-fines/tasks.md", "- [ ] T001 Create the package\n- [ ] T002 Add fines"
    first = read(LOANS, SPEC_KIT)
    second = again(name, text, stored_after(first))
    assert order(second) == {"002-fines-T001": "", "002-fines-T002": "002-fines-T001"}
    assert "start with 002-fines-" in second.notes[0]
    stored = stored_after(first, second)
    assert again(LOANS, SPEC_KIT, stored).tasks == first.tasks
    assert order(again(name, "- [ ] T001 Retitled\n- [ ] T002 Also", stored)) == order(second)


def test_steps_that_were_imported_as_a_checklist_are_not_added_twice():
    stored = {"t001-p-add-books": Label("T001 [P] Add books", None)}
    backlog = again(LOANS, "- [ ] T001 [P] Add books\n- [ ] T002 Lend", stored)
    assert order(backlog) == {"t001-p-add-books": "", "T002": "t001-p-add-books"}


def test_wide_phases_keep_their_order_without_a_dependency_for_each_pair():
    lines = [f"## Phase {n}\n" * (n % 100 == 0) + f"- [ ] T{n:03} [P] Add it" for n in range(200)]
    tasks = read("tasks.md", "\n".join(lines)).tasks
    assert len(tasks[100].depends_on) == 100
    assert {task.depends_on for task in tasks[101:]} == {("T100",)}


@pytest.mark.parametrize(
    ("title", "is_a_check"),
    [
        ("Final checkpoint", True),
        ("Run quickstart.md validation", True),
        ("Ensure all tests pass", True),
        ("Checkpoint - Ensure all tests pass, ask the user if questions arise.", True),
        ("Run the full test suite and confirm no regressions", True),
        ("Run `npm test` to verify everything passes", True),
        ("Verify that the webhook signature matches before processing", False),
        ("Verify all uploads are under 5 MB", False),
        ("Confirm email address exists before sending invite", False),
        ("Run the linter and fix all warnings", False),
        ("Run validation on imported rows", False),
        ("Ensure the build fails when a test fails", False),
        ("Manual verification of members' documents", False),
        ("Final review screen for the order", False),
        ("Commit changes to the ledger in one transaction", False),
        ("Checkpoint: save the queue to disk", False),
        ("Integration tests", False),
        ("Commit", False),
        ("Manual test on a phone", True),
        ("Checkpoint the queue to disk", False),
        ("Run the tests in CI", False),
        ("Run the tests and update the snapshots", False),
        ("Run reminders at night", False),
        ("Verify a member's email address", False),
        ("Verify that the token is signed in auth/token.py", False),
        ("Ensure a loan has a due date", False),
    ],
)
def test_only_a_step_that_just_looks_is_left_out(title, is_a_check):
    assert only_verifies(title) is is_a_check
