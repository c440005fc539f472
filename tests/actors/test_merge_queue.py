"""From passed to merged."""

import pytest

from lifecycle.errors import Refused
from persistence.db.transaction import Fenced
from tests.support.repo import TARGET


def passed(project, **flags):
    """A crew that has taken every task as far as the merge queue."""
    crew = project.crew(**flags)
    crew.settle("dev-main", "gate-1")
    return crew


def on_push(project, script):
    """Have the repository run a script when the target is about to move, or has just moved."""
    hook = project.repo.path / ".git/hooks/reference-transaction"
    hook.write_text(f"#!/bin/sh\ngrep -q ' refs/heads/{TARGET}$' || exit 0\n{script}\nexit 0\n")
    hook.chmod(0o755)
    return hook


def test_a_batch_lands_with_one_run_of_qa_and_one_commit_each(project):
    project.configure({"gates.qa.command": project.counted("qa")})
    project.add(*"abcde")
    crew = passed(project)
    crew.settle()
    assert (project.repo.landed(), project.count("qa")) == (list("abcde"), 5 + 1)
    assert project.repo.git("rev-list", "--count", f"main..{TARGET}") == "5"
    assert project.task("e").commit == project.repo.tip()
    assert len(project.events("task.gate_resolved")) == len(project.events("task.merged")) == 5


def test_the_very_tree_that_passed_is_not_tested_again_unless_the_commands_differ(project):
    project.configure({"gates.qa.command": project.counted("qa")})
    project.add("a")
    crew = passed(project)
    crew.settle()
    assert (project.repo.landed(), project.count("qa")) == (["a"], 1)

    project.add("b")
    crew.settle("dev-main", "gate-1")
    project.configure({"gates.qa.command": "test ! -e b.txt"})
    crew.up()
    crew.settle("merger")
    assert (project.repo.landed(), project.task("b").status) == (["a"], "todo")


def test_a_change_must_pass_the_qa_of_other_modules_to_land(project):
    project.configure(
        {"modules.api.qa.command": "true", "modules.web.qa.command": "test ! -e a.txt"}
    )
    project.add("a", module="api")
    project.crew(max_gate_corrections=0).settle()
    assert (project.task("a").status, project.repo.tip()) == ("blocked", None)


def test_one_bad_task_among_32_costs_at_most_13_runs(project):
    culprit = 21
    names = [f"t{number}" for number in range(32)]
    qa = f"{project.counted('qa')}; test ! -e theirs -o ! -e t{culprit}.txt"
    project.configure({"gates.qa.command": qa, "gates.secops.enabled": False})
    project.add(*names)
    crew = passed(project)
    project.repo.commit_to(TARGET, {"theirs": ""})
    crew.settle("merger")
    assert project.count("qa") - 32 <= 13
    assert sorted(project.repo.landed()) == sorted(set(names) - {names[culprit]})
    assert (project.task(names[culprit]).status, project.task(names[culprit]).corrections) == (
        "todo",
        1,
    )


def test_of_two_changes_that_fail_together_one_lands_and_one_returns_with_the_failure(project):
    qa = "test ! -e a.txt -o ! -e b.txt || { echo BOTH | tr A-Z a-z; exit 1; }"
    project.configure({"gates.qa.command": qa})
    project.add("a")
    project.add("b", command="if grep -qx both; then mv b.txt other.txt; else touch b.txt; fi")
    crew = passed(project)
    crew.settle("merger")
    assert project.statuses() == {"a": "merged", "b": "todo"}
    crew.settle()
    assert project.repo.files() == ["README", "a.txt", "other.txt"]


def test_a_conflict_returns_with_its_clean_part_and_no_markers(project):
    seen = project.signals / "seen"
    project.add("a", command="echo a > README")
    rework = f"cat README clean - > '{seen}'; echo b >> README"
    project.add("b", command=f"if [ -e clean ]; then {rework}; else echo b | tee README clean; fi")
    passed(project).settle()
    assert seen.read_text().startswith("a\nb\n")
    assert "+b" in seen.read_text()
    assert project.repo.read("README") == "a\nb"
    assert (project.task("b").conflicts, project.task("b").corrections) == (1, 0)


def test_a_push_between_the_test_and_the_landing_is_kept_and_tested_with(project):
    project.add("a", "b")
    crew = passed(project)
    project.configure({"gates.qa.command": f"{project.counted('qa')}; {project.hold('qa')}"})
    crew.up()
    merging = crew.step_in_background("merger")
    project.await_held("qa")
    theirs = project.repo.commit_to(TARGET, {"theirs": ""})
    project.release("qa")
    merging.result(60)
    assert project.repo.tip() == theirs
    crew.settle()
    assert (project.repo.files(), project.count("qa")) == (
        ["README", "a.txt", "b.txt", "theirs"],
        2,
    )


def test_a_task_cancelled_during_its_batchs_test_does_not_land(project):
    project.add("a", "b")
    crew = passed(project)
    project.configure({"gates.qa.command": project.hold("qa")})
    crew.up()
    merging = crew.step_in_background("merger")
    project.await_held("qa")
    project.rota.cancel("a")
    project.release("qa")
    merging.result(60)
    crew.settle()
    assert project.repo.files() == ["README", "b.txt"]


@pytest.mark.parametrize("moment", ["prepared", "committed"])
def test_a_merger_that_dies_around_its_push_is_succeeded_and_the_task_lands_once(project, moment):
    project.add("a", "b")
    crew = passed(project)
    refuse = "exit 1" if moment == "prepared" else "true"
    hook = on_push(project, f'if [ "$1" = {moment} ]; then {project.hold("push")}; {refuse}; fi')
    merging = crew.step_in_background("merger")
    project.await_held("push")
    crew.crash("merger")
    hook.unlink()
    project.release("push")
    assert isinstance(merging.exception(60), Fenced)
    with pytest.raises(Refused, match="too late"):
        project.rota.cancel("a")

    crew.start_missing()
    crew.settle()
    assert project.repo.landed() == ["a", "b"]
    assert len(project.events("task.merged")) == len(project.events("task.claimed")) == 2


def test_an_inherited_landing_that_the_remote_keeps_refusing_can_be_cancelled(project, monkeypatch):
    monkeypatch.setattr("actors.merger._REFUSAL_RETRY_SECONDS", 0.01)
    project.add("a")
    crew = passed(project)
    on_push(project, f"{project.hold('push')}; exit 1")
    merging = crew.step_in_background("merger")
    project.await_held("push")
    crew.crash("merger")
    project.release("push")
    assert isinstance(merging.exception(60), Fenced)

    crew.start_missing()
    crew.step("merger", "merger")
    project.rota.cancel("a")
    assert project.repo.landed() == []


def test_a_flaky_failure_is_rerun_once_and_reported(project):
    project.add("a", "b")
    crew = passed(project)
    once = project.signals / "failed"
    qa = f"test -e '{once}' || {{ touch '{once}'; exit 1; }}"
    project.configure({"gates.qa.command": qa, "merge.rerun_failures": True})
    crew.up()
    crew.settle()
    assert project.repo.landed() == ["a", "b"]
    assert project.events("task.flaky")
    assert not project.events("merge.bisecting")


def test_a_target_that_is_red_for_another_module_holds_passed_tasks_until_one_mends_it(project):
    project.repo.commit({"web-broken": ""})
    project.configure({"modules.main.agents": 1, "modules.web.qa.command": "test ! -e web-broken"})
    project.add("a", "b", module="main")
    crew = project.crew()
    crew.settle()
    status = project.rota.status()
    assert [(task.status, task.corrections) for task in status.tasks] == [("passed", 0)] * 2
    assert not status.moving
    assert "QA is already red on" in status.tasks[0].waiting

    project.add("cure", module="web", command="rm web-broken")
    crew.settle("dev-web", "gate-1")
    assert project.rota.status().moving
    crew.settle()
    assert sorted(project.repo.landed()) == ["a", "b", "cure"]


def test_a_branch_that_a_person_merged_by_hand_is_not_worked_again(project):
    project.add("a")
    crew = passed(project)
    project.repo.git("branch", TARGET, project.task("a").branch)
    crew.settle()
    assert project.statuses() == {"a": "merged"}
    assert len(project.events("task.claimed")) == 1
