"""Pull requests of tasks that are lost, rebased, reverted, or done by hand."""

from tests.support.repo import TARGET


def states(hub):
    return [pull.state for pull in hub.pulls.values()]


def test_a_lost_task_lands_again_through_a_new_pull_request(project, hub):
    project.add("a", "b", command=f"{project.counted('coder')}; touch $ROTA_TASK_ID")
    crew = project.crew()
    crew.settle()
    crew.workers["merger"].rest()
    hub.repo.git("branch", "-f", TARGET, f"{TARGET}~")
    crew.settle()
    project.rota.unblock("b")
    crew.settle()
    assert (hub.repo.landed(), project.count("coder")) == (["a", "b"], 2)
    assert states(hub) == ["merged"] * 3


def test_a_rebase_with_required_checks_needs_no_coder(project, hub):
    project.configure({"forge.required_checks": ["ci"]})
    crew = project.crew()
    for name in "ab":
        project.add(name, command=f"{project.counted('coder')}; echo {name} > notes")
        crew.settle()
        hub.check(name, "ci", "success")
        crew.settle()
    crew.workers["merger"].rest()
    hub.repo.commit_to("main", {"theirs": ""})
    project.rota.rebase()
    crew.settle()
    assert (hub.repo.landed(), project.count("coder")) == (["a", "b"], 2)
    assert states(hub) == ["merged"] * 4


def test_done_closes_a_pull_request_and_a_revert_has_its_own(project, hub):
    project.add("a", "b")
    crew = project.crew()
    crew.settle("dev-main", "gate-1")
    project.rota.done("b")
    crew.settle()
    project.rota.revert("a")
    crew.settle()
    assert (states(hub), hub.repo.files()) == (["merged", "closed", "merged"], ["README"])
    assert project.statuses() == {"a": "cancelled", "b": "merged", "revert-a": "merged"}


def test_a_task_that_a_person_squashed_is_reverted_and_not_what_came_after(project, hub):
    project.add("a")
    crew = project.crew()
    crew.settle("dev-main", "gate-1")
    hub.merge(hub.pull("a"), "squash", "In their own words")
    hub.repo.commit_to(TARGET, {"theirs": ""})
    crew.settle()
    project.rota.revert("a")
    crew.settle()
    assert hub.repo.files() == ["README", "theirs"]
