import pytest

from drain import notifier
from lifecycle.agents.fleet import CRASH_CAP, USER
from persistence.project import notices
from persistence.project.outbox import MAX_FAILURES
from rota import BadInput
from tests.support.waiting import until


def test_a_person_is_told_of_what_needs_them_and_of_the_end_and_of_nothing_else(project, inbox):
    project.configure(
        {"notify.me": inbox.url, "approvals.merge": "manual", "limits.max_consecutive_blocked": 1}
    )

    def news():
        inbox.messages.clear()
        notifier.send_last(project.db)
        return inbox.lines

    project.add("a", "b")
    crew = project.crew()
    crew.settle()
    assert news() == [
        "Task a waits for your approval to merge. Next: rota show a",
        "Task b waits for your approval to merge. Next: rota show b",
        "Nothing more can move without you. 2 tasks: 2 passed. Cost: unknown.",
    ]
    project.rota.deny("b")
    assert news() == []
    project.rota.cancel("b")
    assert news() == []
    project.rota.approve("a")
    crew.settle()
    assert news() == ["The backlog is finished. 2 tasks: 1 merged, 1 cancelled. Cost: unknown."]

    project.add("c", command="echo no idea; exit 1")
    crew.settle()
    tripped, blocked, stuck = news()
    assert blocked.startswith("Task c is blocked:") and "no idea" in blocked
    assert stuck.startswith("Nothing more can move without you. 3 tasks")
    assert tripped.startswith("Agent dev-main has tripped")
    for _ in range(CRASH_CAP):
        crew.start_missing()
        crew.crash("dev-main")
    assert [line.partition(",")[0] for line in news()] == ["Agent dev-main keeps crashing"]


def test_a_failing_endpoint_is_set_aside_without_its_secret_and_tried_again(
    project, inbox, monkeypatch
):
    monkeypatch.setenv("ROTA_HOOK", "hush-hush")
    project.configure({"notify.me": f"{inbox.url}/${{ROTA_HOOK}}"})
    project.add("a")
    crew = project.crew()
    crew.settle()
    inbox.status = 500
    notices.tell(project.db, USER)
    for _ in range(MAX_FAILURES):
        assert not notifier.send_unsent(project.db, USER, "notify.me")
    assert [row.addressee for row in project.rota.status().set_aside] == ["notify.me"]
    stored = project.sql("SELECT settings FROM rota.projects WHERE name = :project")
    assert "hush-hush" not in str([stored, project.events(), project.rota.status()])
    inbox.status = 200
    crew.up()
    notifier.send_last(project.db)
    assert inbox.lines[0].startswith("The backlog is finished")


@pytest.mark.parametrize(
    ("url", "cause"),
    [("nonsense://hush", "does not accept"), ("${ROTA_UNSET}", "ROTA_UNSET is not set")],
)
def test_an_endpoint_that_can_never_work_is_refused_before_the_start(project, url, cause):
    project.configure({"notify.me": url})
    with pytest.raises(BadInput, match=rf"rota.toml:\d+: notify.me: .*{cause}") as caught:
        project.rota.check()
    assert "hush" not in str(caught.value)


def test_the_test_message_says_which_endpoint_failed(project, inbox):
    project.configure({"notify.good": inbox.url, "notify.bad": "nonsense://"})
    assert project.cli("notify", code=1).startswith("good: sent\nbad: Apprise does not")
    assert len(inbox.messages) == 1


def test_an_endpoint_that_hangs_delays_neither_the_work_nor_another_endpoint(fleet, inbox):
    fleet.configure({"notify.dead": f"{inbox.url}/stalls?rto=600", "notify.me": inbox.url})
    fleet.add("a", command="exit 1")
    fleet.rota.up()
    try:
        until(inbox.stalled.is_set, "a message to the dead endpoint")
        fleet.rota.cancel("a")
        fleet.add("b")
        until(lambda: "The backlog is finished" in str(inbox.lines), "the last notice")
        assert fleet.repo.landed() == ["b"]
    finally:
        inbox.closing.set()
