"""`rota ship`, and the pull requests that wait while the target is shipped or started again."""

from tests.support.forges import shown_commits, states
from tests.support.repo import TARGET


def test_the_target_ships_in_one_pull_request_and_waiting_tasks_go_on_without_it(project, hub):
    project.configure({"approvals.merge": "manual"})
    issue = hub.open_issue("Still to do")
    summary = f'{{"summary": "This fixes #{issue}, @owner"}}'
    project.configure({"gates.guard.mode": "flag"})
    project.add("a", command=f"touch CODEOWNERS; echo '{summary}' > $ROTA_RESULT_FILE")
    project.add("waiting", depends_on=["a"])
    crew = project.crew()
    crew.settle()
    project.rota.approve("a")
    crew.settle()

    assert project.rota.ship(dry_run=True).tasks == ["a"] and len(states(hub)) == 2
    opened = project.rota.ship()
    pull = hub.every_pull()[-1]
    assert (opened.url, pull.branch, pull.base) == (pull.url, TARGET, "main")
    assert "read this one (1 approved already):**\n\n- **`a`** (approved)" in pull.body

    hub.describe(pull, f"{pull.body}\n\nA person's note.")
    hub.push(TARGET, {"theirs": ""})
    assert f"Updated {pull.url}" in project.cli("ship")
    body = hub.every_pull()[-1].body
    assert body.count("## Tasks") == 1 and "A person's commit" in body and body.endswith("note.")

    hub.merge(hub.every_pull()[-1], "squash", delete_branch=True)
    assert project.rota.ship().commit is None
    crew.settle()
    assert project.task("a").shipped and hub.is_open(issue)
    assert (hub.pull("waiting").base, shown_commits(hub, "waiting")) == (TARGET, 1)

    project.rota.approve("waiting")
    crew.settle()
    assert states(hub) == ["merged"] * 3
    assert hub.repo.tip(f"{TARGET}~") == hub.repo.tip("main")


def test_the_pull_request_of_the_target_stays_open_when_a_conflict_restarts_that(project, hub):
    project.add("a", command="echo ours >> notes")
    crew = project.crew()
    crew.settle()
    url = project.rota.ship().url
    hub.push("main", {"notes": "theirs\n"})
    crew.settle()
    [pull] = [pull for pull in hub.every_pull() if pull.state == "open"]
    assert (pull.url, project.rota.ship().url) == (url, url)
    hub.merge(pull, "squash")
    assert hub.repo.read("notes", "main") == "theirs\nours"


def test_deleting_the_target_cancels_only_what_a_person_closed(project, hub):
    project.configure({"approvals.merge": "manual"})
    project.add("closed", "waiting")
    crew = project.crew()
    crew.settle("dev-main", "gate-1")
    hub.close(hub.pull("closed"))
    hub.delete_branch(TARGET)
    crew.settle()

    assert project.statuses() == {"closed": "cancelled", "waiting": "passed"}
    assert [(p.state, p.base) for p in hub.every_pull()] == [("closed", TARGET), ("open", TARGET)]
