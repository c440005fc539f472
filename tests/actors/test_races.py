"""Narrow windows in which a person acts, each found by the simulation."""

import pytest

from persistence.agents import claims, supervision
from persistence.project import notices
from tests.actors.test_merge_queue import passed
from workshop.git.remote import Remote


def just_before(monkeypatch, method, act):
    """Act once, between Rota's look at a branch and its push."""
    real, results = getattr(Remote, method), []

    def late(remote, *args):
        if not results:
            results.append(act())
        real(remote, *args)

    monkeypatch.setattr(Remote, method, late)
    return results


@pytest.mark.parametrize("ending", ["blocked", "merged"])
def test_a_push_that_comes_just_before_rotas_is_not_overwritten(project, monkeypatch, ending):
    project.configure({"notify.team": "json://127.0.0.1:9"})
    project.add("a")
    branch = project.task("a").branch
    if ending == "merged":  # the gatekeeper is about to push what it made of an earlier fix-up
        crew = passed(project)
        project.repo.commit_to(branch, {"first": ""})
    else:
        crew = project.crew()
    theirs = just_before(monkeypatch, "swap", lambda: project.repo.commit_to(branch, {"late": ""}))
    crew.settle()
    assert project.task("a").status == ending
    if ending == "merged":
        assert project.repo.files() == ["README", "a.txt", "first", "late"]
    else:
        assert [project.repo.tip(branch)] == theirs
        assert "Task a is blocked: A person pushed" in str(notices.untold(project.db).fresh)


def test_a_push_that_comes_just_before_a_branch_is_deleted_keeps_it(project, monkeypatch):
    project.add("a")
    crew, branch = project.crew(), project.task("a").branch
    crew.settle()
    theirs = just_before(monkeypatch, "delete", lambda: project.repo.commit_to(branch, {"x": ""}))
    crew.workers["merger"].rest()
    assert [project.repo.tip(branch)] == theirs


def test_a_task_that_is_cancelled_while_its_claim_goes_unanswered_leaves_no_open_attempt(project):
    project.add("a")
    crew = project.crew()
    assert claims.next_assignment(project.db, crew.workers["dev-main"].me, "logs")
    project.rota.cancel("a")
    crew.settle()
    crew.down()
    assert not supervision.has_leftovers(project.db)


def test_an_agent_that_is_stopped_before_it_has_started_is_recorded_as_gone(project):
    crew = project.crew()
    crew.crash("dev-main")
    supervision.reserve_epoch(project.db, crew.monitor, "dev-main")
    project.rota.stop("dev-main")
    assert supervision.reserve_epoch(project.db, crew.monitor, "dev-main") is None
    assert supervision.members(project.db)["dev-main"].phase == "gone"  # or the Monitor would spin
