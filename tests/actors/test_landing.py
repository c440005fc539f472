"""What may land and what it waits for, when people, settings and the target change meanwhile."""

import pytest

from tests.actors.test_merge_queue import passed
from tests.support.repo import TARGET
from workshop.errors import WorkspaceError
from workshop.git.worktree import Worktree

PASS = """echo '{"verdict": "pass"}'"""
REJECT = """echo '{"verdict": "reject", "findings": [{"problem": "not like this"}]}'"""


def reviewer(command):
    return {"gates.review.qa.coder.kind": "command", "gates.review.qa.coder.command": command}


def counting(project, command='touch "$ROTA_TASK_ID"'):
    return f"{project.counted('coder')}; {command}"


def test_a_persons_fix_up_becomes_part_of_the_change_and_is_gated_and_approved_with_it(project):
    project.configure({"approvals.merge": "manual"})
    project.add("a", command=counting(project))
    crew = passed(project)
    theirs = project.repo.commit_to(project.task("a").branch, {"fix-up": ""})
    project.rota.approve("a")
    crew.settle()
    task = project.task("a")
    assert (task.approval, project.repo.tip()) == ("merge", None)
    assert "fix-up" in project.rota.diff("a")
    gates = {v.gate for v in task.verdicts if v.commit == task.commit}
    assert gates == {"secops", "qa", "guard", "proof"}

    project.rota.approve("a", task.commit)
    crew.settle()
    crew.workers["merger"].rest()
    assert (project.repo.files(), project.count("coder")) == (["README", "a", "fix-up"], 1)
    assert project.repo.git("for-each-ref", "--contains", theirs)
    assert task.branch not in project.repo.branches()


def test_a_fix_up_that_breaks_qa_does_not_land_and_one_that_comes_too_late_is_not_deleted(project):
    project.add("a", "b")
    crew = passed(project, max_gate_corrections=0)
    project.repo.commit_to(project.task("a").branch, {"broken": ""})
    crew.step("merger", "merger")
    late = project.repo.commit_to(project.task("b").branch, {"late": ""})
    crew.settle()
    crew.workers["merger"].rest()
    assert project.statuses() == {"a": "blocked", "b": "merged"}
    assert project.repo.tip(project.task("b").branch) == late


def test_the_clean_half_of_a_conflict_is_not_the_task_even_after_an_unblock(project):
    project.add("a", command="echo a > README")
    project.add("b", command="test -e clean || echo b | tee README clean")
    crew = passed(project, max_gate_corrections=0)
    crew.settle()
    assert "sent again as it was" in project.task("b").reason
    project.rota.unblock("b")
    crew.settle()
    assert (project.task("b").status, project.repo.files()) == ("blocked", ["README"])


def test_a_reviewers_rejection_stands_until_the_change_is_another(project):
    seen = project.signals / "seen"
    project.configure(reviewer(f"test -e {seen} && {PASS} || {{ touch {seen}; {REJECT}; }}"))
    project.add("a", command="touch a; ! grep -q 'add more' || touch more")
    crew = project.crew(max_gate_corrections=1)
    crew.settle()
    assert "not like this" in project.task("a").reason
    project.repo.commit_to(TARGET, {"theirs": ""})
    project.rota.unblock("a")
    crew.settle()
    assert project.task("a").status == "blocked"
    project.rota.unblock("a", "add more")
    crew.settle()
    assert project.repo.landed() == ["a"]


def test_a_flaky_qa_is_rerun_and_the_coder_is_not(project):
    once = project.signals / "failed"
    project.configure({"gates.qa.command": f"test -e {once} || {{ touch {once}; exit 1; }}"})
    project.add("a", command=counting(project))
    project.crew().settle()
    assert (project.repo.landed(), project.count("coder")) == (["a"], 1)
    assert project.events("task.flaky")


@pytest.mark.parametrize(("says", "ends"), [(PASS, "merged"), (REJECT, "blocked")])
def test_a_gate_that_is_switched_on_runs_before_a_passed_task_lands(project, says, ends):
    project.configure({"gates.qa.command": project.counted("qa"), "approvals.merge": "manual"})
    project.add("a")
    crew = passed(project, max_gate_corrections=0)
    project.rota.approve("a")
    project.configure(reviewer(says))
    crew.up()
    crew.settle("merger")
    assert (project.task("a").status, project.repo.tip()) == ("in_review", None)
    crew.settle()
    assert (project.task("a").status, project.count("qa")) == (ends, 1)


def test_a_task_that_goes_first_does_not_hold_back_the_one_that_mends_the_target(project):
    project.repo.commit({"web-broken": "", "shared": "1\n2\n3\n4\n5\n"})
    project.configure({"modules.main.agents": 1, "modules.web.qa.command": "test ! -e web-broken"})
    project.add("first", module="main", command="sed -i s/1/one/ shared")
    crew = passed(project)
    project.sql(
        "WITH each AS (UPDATE rota.tasks SET conflicts = 2 WHERE project = :project) "
        "UPDATE rota.changes SET contested = '{shared}' WHERE project = :project"
    )
    project.add("cure", module="web", command="rm web-broken; sed -i s/5/five/ shared")
    crew.settle()
    assert project.repo.landed() == ["cure", "first"]


@pytest.mark.parametrize("mended_by", ["task", "person"])
def test_work_waits_out_a_red_target_after_one_coder_run(project, mended_by):
    project.repo.commit({"broken": ""})
    project.add("a", command=counting(project))
    crew = project.crew()
    crew.settle()
    status = project.rota.status()
    assert "QA is already red on" in status.tasks[0].waiting
    assert (status.moving, project.agent().status) == (False, "idle")
    assert len(project.events("target.red")) == 1

    crew.crash("merger")
    crew.start_missing()
    if mended_by == "task":
        project.add("cure", command="rm broken")
    else:
        project.repo.git("rm", "-q", "broken")
        project.repo.git("commit", "-qm", "Mend it")
    crew.settle()
    task = project.task("a")
    assert (task.status, task.corrections, project.count("coder")) == ("merged", 0, 1)


def test_a_task_that_fails_its_own_check_is_corrected_even_on_a_red_target(project):
    project.repo.commit({"broken": ""})
    mends = 'if [ "$ROTA_ATTEMPT" = 1 ]; then touch tried; else rm broken; fi'
    project.add("cure", command=mends, check="test ! -e broken")
    project.crew().settle()
    assert (project.task("cure").status, project.task("cure").corrections) == ("merged", 1)


@pytest.mark.parametrize("fault", ["refused push", "full disk", "broken gate"])
def test_an_unblock_repeats_only_the_step_that_failed(project, monkeypatch, fault):
    def no_room(*_):
        raise WorkspaceError("git add: unable to write loose object file: No space left on device")

    hook, tool = project.repo.path / ".git/hooks/pre-receive", project.signals / "tool"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755 if fault == "refused push" else 0o644)
    tool.write_text("#!/bin/sh\n")
    tool.chmod(0o644 if fault == "broken gate" else 0o755)
    project.configure({"gates.qa.command": str(tool)})
    project.add("a", command=counting(project))
    crew = project.crew()
    with monkeypatch.context() as patch:
        if fault == "full disk":
            patch.setattr(Worktree, "final_tree", no_room)
        crew.settle()
    assert project.task("a").status == "blocked"

    hook.unlink()
    tool.chmod(0o755)
    project.rota.unblock("a")
    crew.settle()
    assert (project.repo.files(), project.count("coder")) == (["README", "a"], 1)
