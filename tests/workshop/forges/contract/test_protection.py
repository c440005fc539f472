"""A target that has rules."""

from tests.support.forges import passed, states
from tests.support.repo import TARGET


def test_required_checks_run_on_the_very_commit_that_lands(project, hub):
    hub.protect(TARGET, checks=("ci",))
    crew = passed(project, "a", "b")
    hub.check("a", "ci", "success")
    hub.check("b", "ci", "success")
    crew.settle()

    assert hub.repo.landed() == ["a"]
    assert "waits for checks: ci" in project.task("b").waiting
    hub.check("b", "ci", "success")
    crew.settle()
    assert hub.repo.tip() == hub.pull("b").head
    assert states(hub) == ["merged"] * 2


def test_a_target_that_takes_only_pull_requests_waits_for_approvals_and_follows_the_base(
    project, hub
):
    hub.take_only_pull_requests(TARGET, approvals=1)
    crew = passed(project, "a")
    hub.review("a", "visitor", "APPROVED")
    crew.settle()
    assert "waits for 1 approving review" in project.task("a").waiting

    hub.review("a", "owner", "APPROVED")
    crew.settle()
    assert (hub.repo.landed(), states(hub)) == (["a"], ["merged"])
    assert project.task("a").commit == hub.repo.tip()

    project.rota.ship()
    squash = hub.merge(hub.every_pull()[-1], "squash", "Ship it")
    crew.settle()
    catch_up = hub.pull(f"rota/catch-up/{TARGET}")
    [need] = project.rota.needs().items
    assert need.cause.endswith(f"{catch_up.url} brings it in, and waits for 1 approving review")

    hub.review(catch_up.branch, "owner", "APPROVED")
    crew.settle()
    assert hub.repo.git("merge-base", TARGET, "main") == squash and states(hub) == ["merged"] * 3
    assert not project.rota.needs().items and catch_up.branch not in hub.repo.branches()
