"""What a person typed is never lost, and work is shown beside the words that it was done for."""

import pytest

from rota import Line

KEEP_PROMPT = 'cat > "prompt-$ROTA_ATTEMPT"; echo $ROTA_ATTEMPT > work'


def history(project, name="a"):
    return [(entry.kind, entry.attempt) for entry in project.task(name).history]


def test_all_that_a_person_said_is_in_every_later_prompt_and_in_the_history(project):
    project.configure({"approvals.merge": "manual"})
    breaks_once = "rm -f broken; test $ROTA_ATTEMPT != 2 || touch broken"
    project.add("a", command=f"{KEEP_PROMPT}; {breaks_once}")
    rota, crew = project.rota, project.crew()
    crew.settle()
    rota.revise("a", "Use tabs.")
    crew.settle()
    line = Line(project.task("a").commit, "work", 1, code="3")
    kept, dropped = (rota.comment("a", line, text).id for text in ("Why three?", "Never mind."))
    rota.remove_comment("a", dropped)
    rota.deny("a", "Too long.", comments=[kept])
    rota.unblock("a", "Start small.")
    crew.settle()
    rota.deny("a")
    rota.unblock("a", "Start again.", fresh=True)
    crew.settle()
    rota.approve("a")
    crew.settle()

    prompt = project.repo.read("prompt-5")
    said = ["Use tabs.", "Too long.", "Why three?", "Start small.", "Start again."]
    assert sorted(said, key=prompt.index) == said
    assert "Never mind." not in prompt and "Findings to fix" not in prompt
    assert [(comment.id, comment.sent) for comment in project.task("a").comments] == [(kept, True)]
    assert history(project) == [
        *[("asked", None), ("change", 1), ("request", 1), ("change", 2), ("finding", 2)],
        *[("change", 3), ("denial", 3), ("hint", 3), ("change", 4), ("denial", 4), ("hint", 4)],
        *[("change", 5), ("approval", 5)],
    ]


@pytest.mark.parametrize("when", ["coded", "in review", "approved", "blocked with finished work"])
def test_work_that_was_done_for_other_words_is_coded_again(project, when):
    project.configure({"approvals.merge": "manual"})
    project.add("a", description="Old words.", command=f"{KEEP_PROMPT}; {project.hold('coder')}")
    rota, crew = project.rota, project.crew()
    coding = crew.step_in_background("dev-main")
    project.await_held("coder")
    if when == "coded":
        rota.edit("a", description="New words.")
    project.release("coder")
    coding.result()
    if when == "approved":
        crew.step("gate-1")
        rota.approve("a")
    if when == "blocked with finished work":
        crew.step("gate-1")
        rota.approve("a")
        crew.settle()
        project.repo.git("branch", "-f", "rota/integration", "main")
        crew.settle()
    if when != "coded":
        rota.edit("a", description="New words.")
    if when == "blocked with finished work":
        rota.unblock("a")
    crew.settle()

    task = project.task("a")
    assert (task.approval, task.corrections_made, project.repo.landed()) == ("merge", 0, [])
    assert "+New words." in rota.diff("a") and "text has changed" in rota.diff("a")
    changes = [entry.asked for entry in task.history if entry.kind == "change"]
    assert changes == ["Task a\n\nOld words.", None]
    wordings = [entry.text for entry in task.history if entry.kind == "asked"]
    assert wordings == ["Task a\n\nOld words.", "Task a\n\nNew words."]


def test_a_change_has_its_own_summary_and_a_task_names_its_revision_and_revert(project):
    says = """test $ROTA_ATTEMPT = 2 || echo '{"summary": "First."}' > "$ROTA_RESULT_FILE" """
    project.add("a", command=f"{KEEP_PROMPT}; {says}")
    rota, crew = project.rota, project.crew()
    crew.step("dev-main", "gate-1")
    assert project.task("a").evidence.summary == "First."
    rota.revise("a", "Again.")
    crew.settle()
    revision, revert = rota.revise("a", "Once more."), rota.revert("a").task
    task = project.task("a")
    assert (task.evidence.summary, task.revised_by, task.reverted_by) == ("", (revision,), revert)
    assert (project.task(revision).revises, task.history[-1].task) == ("a", revision)
