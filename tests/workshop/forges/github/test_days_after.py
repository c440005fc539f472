"""Pull requests of tasks that are lost, rebased, reverted, or done by hand."""

import pytest

from persistence.db.transaction import Fenced
from tests.support.forges import WORKERS, passed, shown_commits, states
from tests.support.repo import TARGET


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


def test_a_task_that_conflicts_after_a_restart_is_not_kept_from_its_coder_by_later_ones(
    project, hub
):
    crew = project.crew()
    for name in "ab":
        project.add(name, command=f"grep -q {name} notes || echo {name} >> notes")
        crew.settle()
    project.add("c", command="grep -q c notes || echo c >> notes")
    crew.settle("dev-main", "gate-1")
    hub.push("main", {"notes": "theirs\n"})
    crew.settle("merger", "gate-1")
    crew.settle()
    assert sorted(hub.repo.read("notes").split()) == ["a", "b", "c", "theirs"]


def test_after_a_rebase_every_pull_request_is_on_the_new_history_with_no_coder(
    project, hub, server
):
    project.configure({"forge.required_checks": ["ci"]})
    crew = project.crew()
    for name, file in {"a": "notes", "b": "notes", "c": "c", "waiting": "notes"}.items():
        project.add(name, command=f"{project.counted('coder')}; echo {name} > {file}")
        crew.settle()
        hub.check(name, "ci", None if name == "waiting" else "success")
        crew.settle()
    crew.workers["merger"].rest()
    hub.push("main", {"theirs": ""})
    project.rota.rebase()
    opened_with = []

    def note_commits(answer):
        reply = answer()
        pull = hub.every_pull()[-1]
        opened_with.append(hub.repo.git("rev-list", "--count", f"{TARGET}..{pull.head}"))
        return reply

    for _ in range(3):
        server.once("POST .*/pulls", note_commits)
    project.configure({"forge.required_checks": ["ci", "new"]})
    crew.up()
    crew.settle()
    assert project.task("b").waiting == "waits for a, which lands again first"
    for name in ("c", "a", "b", "waiting"):
        assert shown_commits(hub, name) == 1
        hub.check(name, "ci", "success")
        hub.check(name, "new", "success")
        crew.settle()

    assert (hub.repo.landed(), project.count("coder")) == (["c", "a", "b", "waiting"], 4)
    assert states(hub) == ["merged"] * 7 and opened_with == ["1"] * 3


def test_after_a_purge_no_pull_request_is_left_open_on_the_old_history(project, hub, server):
    leak = hub.push("main", {"leak": ""})
    project.add("a", command="if [ -e broken ]; then mv broken a; else touch broken; fi")
    crew = project.crew()
    crew.step(*WORKERS)
    crew.step("merger")
    hub.repo.git("branch", "-f", "main", f"{leak}~")
    project.rota.rebase()
    server.before("PATCH .*/pulls/1", lambda: crew.crash("merger"))
    with pytest.raises(Fenced):
        crew.settle("merger")
    assert states(hub) == ["closed"]

    crew.start_missing()
    crew.settle()
    assert (states(hub), hub.repo.files()) == (["closed", "merged"], ["README", "a"])
    assert not hub.holds(TARGET, leak)


def test_a_squash_that_keeps_the_target_moves_waiting_pull_requests_to_the_base(project, hub):
    project.configure({"approvals.merge": "manual"})
    project.add("a")
    project.add("waiting", depends_on=["a"])
    crew = project.crew()
    crew.settle()
    project.rota.approve("a")
    crew.settle()
    project.rota.ship()
    hub.merge(hub.every_pull()[-1], "squash", "In their own words")
    assert project.rota.ship().commit is None  # although the fleet has not looked yet
    project.configure({"forge.poll_every": "1h"})
    crew.up()
    crew.settle()

    assert hub.repo.tip() == hub.repo.tip("main") and shown_commits(hub, "waiting") == 1


def test_a_pull_request_that_closed_with_the_target_and_will_not_open_is_replaced(project, hub):
    project.add("a", command='if [ "$ROTA_ATTEMPT" = 1 ]; then touch broken; else mv broken a; fi')
    crew = project.crew()
    crew.step(*WORKERS)
    hub.delete_branch(TARGET)
    crew.settle(*WORKERS)
    crew.settle()

    assert (project.statuses(), states(hub)) == ({"a": "merged"}, ["closed", "merged"])


def test_a_pull_request_that_a_person_merges_into_the_base_is_shipped(project, hub):
    crew = passed(project, "a")
    hub.pull("a").base = "main"
    hub.merge(hub.pull("a"), "squash")
    crew.settle()

    assert project.statuses() == {"a": "merged"} and project.task("a").shipped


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
