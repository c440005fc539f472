"""A real fleet on the real Gitea, with a person who checks, reviews, pushes and ships."""

import pytest

from tests.support.forges import states
from tests.support.repo import TARGET
from tests.support.waiting import until

pytestmark = [pytest.mark.gitea, pytest.mark.long, pytest.mark.timeout(1800)]

TASKS = [f"t{number:02}" for number in range(1, 13)]
FAILS_ITS_CHECK, IS_REVIEWED, IS_PUSHED_TO = "t02", "t05", "t07"


class Owner:
    """Plays CI and the reviewer, on each head that Rota's gates have passed."""

    def __init__(self, hub):
        self._hub, self._seen, self._tasks = hub, set(), set()

    def attend(self):
        hub = self._hub
        for pull in hub.every_pull():
            is_new = pull.state == "open" and pull.head not in self._seen
            if is_new and hub.statuses_of(pull.head).get("rota/qa") == "success":
                task = pull.branch.split("/")[-1].rpartition("-")[0]
                self._judge(task, pull, is_first=task not in self._tasks)
                self._seen.add(pull.head)
                self._tasks.add(task)

    def _judge(self, task, pull, *, is_first):
        hub = self._hub
        fails = is_first and task == FAILS_ITS_CHECK
        status = {"state": "failure" if fails else "success", "description": "The build"}
        hub.call("POST", f"statuses/{pull.head}", context="ci", **status)
        if is_first and task == IS_REVIEWED:
            hub.review(task, "owner", "CHANGES_REQUESTED", "No", [(f"{task}.txt", "Say more")])
        elif is_first and task == IS_PUSHED_TO:
            hub.push(pull.branch, {"by-hand.txt": "A person's\n"})
        elif not fails:
            hub.review(task, "owner", "APPROVED")


def test_twelve_tasks_land_and_ship_and_a_second_backlog_follows(project, hub, request):
    coder = 'cat > "$ROTA_TASK_ID.prompt"; echo "$ROTA_ATTEMPT" > "$ROTA_TASK_ID.txt"'
    project.configure({"modules.main.agents": 3, "forge.poll_every": "3s", "coder.command": coder})
    hub.protect(TARGET, checks=("ci",), approvals=1)
    project.add(*TASKS[:9])
    for task, needed in zip(TASKS[9:], TASKS, strict=False):
        project.add(task, depends_on=[needed])
    owner = Owner(hub)

    def have_landed(count):
        owner.attend()
        assert "blocked" not in project.statuses().values(), project.cli("status")
        return list(project.statuses().values()).count("merged") >= count

    request.addfinalizer(project.rota.down)
    project.rota.up()  # on a Ray of its own, which inherits the token
    until(lambda: have_landed(4), "four tasks to land", 900)
    hub.server.stop()
    until(lambda: "outage" in project.cli("status"), "Rota to notice the outage")
    hub.server.start()
    until(lambda: have_landed(12), "all to land", 900)
    project.rota.wait()

    assert sorted(hub.repo.landed()) == TASKS and states(hub) == ["merged"] * 12
    assert len({attempt.agent for task in TASKS for attempt in project.task(task).attempts}) == 3
    corrected = {
        task.id: task.corrections for task in project.rota.status().tasks if task.corrections
    }
    assert corrected == {FAILS_ITS_CHECK: 1, IS_REVIEWED: 1}
    assert "The build" in hub.repo.read(f"{FAILS_ITS_CHECK}.prompt")
    assert "Say more" in hub.repo.read(f"{IS_REVIEWED}.prompt")
    assert "by-hand.txt" in hub.repo.files()

    assert "has 12 tasks that main lacks" in project.cli("ship")
    hub.unprotect(TARGET)  # Gitea deletes no protected branch
    hub.merge(hub.every_pull()[-1], "squash", delete_branch=True)
    assert TARGET not in hub.repo.branches()
    fix = hub.push("main", {"t01.txt": "Mended on main\n"})
    project.add("u1", "u2")
    project.rota.wait()

    assert set(project.statuses().values()) == {"merged"}
    assert hub.repo.tip(f"{TARGET}~2") == fix
    assert sorted(project.rota.ship().tasks) == ["u1", "u2"]
