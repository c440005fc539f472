"""What each release stored opens whole, and a fleet runs on from it. `record.py` made the files."""

import shutil
from pathlib import Path

import psycopg
import pytest

from rota import Rota
from tests.support.repo import Repo

STATUSES = ["merged", "blocked", "cancelled", "passed", "in_review", "in_progress", "todo"]
FIRST = {
    **{status: status for status in STATUSES},
    **dict.fromkeys(["hinted", "rejected", "refused"], "todo"),
    "withheld": "in_review",
    "approved": "passed",
    "denied": "blocked",
}
LATER = {
    **dict.fromkeys(["answered", "revised", "sealed", "edited", "revert-to-revert"], "todo"),
    "stubborn": "todo",
    **dict.fromkeys(["shipped", "to_revert", "revert-reverted"], "merged"),
    "asking": "blocked",
    "reverted": "cancelled",
}
"""What the first release could not make."""
RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/database.sql"))


def restore(release, folder, url):
    with psycopg.connect(url) as connection:
        connection.execute("SET check_function_bodies = false")
        connection.execute((release / "database.sql").read_text().replace("<folder>", str(folder)))
        [(events,)] = connection.execute("SELECT count(*) FROM rota.events")
    repo = Repo(folder / "repo")
    repo.path.mkdir()
    repo.git("init", "-q", "-b", "main")
    repo.git("fetch", "-q", "-u", str(release / "repo.bundle"), "refs/heads/*:refs/heads/*")
    repo.git("reset", "-q", "--hard")
    shutil.copy(release / "rota.toml", repo.path)
    return repo, events


def check_whole(rota, is_first):
    show, tasks = rota.show, rota.status().tasks
    assert {task.id: task.status for task in tasks} == FIRST | ({} if is_first else LATER)
    assert {t.id: t.approval for t in tasks if t.approval} == {
        "passed": "merge",
        "withheld": "publish",
    }
    assert [(v.gate, v.ruling) for v in show("merged").verdicts[:2]] == [
        ("secops", "passed"),
        ("qa", "passed"),
    ]
    assert "merged.txt" in rota.diff("merged")
    assert "withheld.txt" in rota.diff("withheld")
    assert show("hinted").hint == "Try the side door."
    assert "It is broken." in show("rejected").findings
    assert show("rejected").corrections == 1
    assert "Not this week." in show("denied").reason
    if is_first:
        return
    assert show("asking").question == "Which colour?"
    assert [(a.question, a.answer) for a in show("answered").answers] == [
        ("Which colour?", "Use blue.")
    ]
    revised = show("revised")
    assert "Say it more gently." in revised.findings
    assert [(c.line.commit, c.line.path, c.text, c.sent) for c in revised.comments] == [
        (revised.commit, "revised.txt", "This line is too loud.", True),
        (revised.commit, "revised.txt", "A thought for later.", False),
    ]
    assert show("revert-reverted").reverts == "reverted"
    assert show("revert-to-revert").reverts == "to_revert"
    edited = show("edited").spec
    assert (edited.description, edited.check) == ("The second words.", "test -e edited.txt")
    assert [task.id for task in tasks if task.shipped] == ["shipped"]


def approve_all(rota):
    """Until the fleet rests. Returns the tasks that were asked about."""
    asked = set()
    while waiting := [task.id for task in rota.wait().tasks if task.approval]:
        asked.update(waiting)
        for task in waiting:
            rota.approve(task)
    return asked


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_fleet_runs_on_from_it(release, tmp_path, empty_database_url, shared_ray, monkeypatch):
    repo, events = restore(release, tmp_path, url := empty_database_url())
    is_first = release == RELEASES[0]
    variables = {"ROTA_DATABASE_URL": url, "RAY_ADDRESS": shared_ray.address}
    for name, value in (variables | shared_ray.variables).items():
        monkeypatch.setenv(name, value)
    with Rota(repo.path) as rota:
        assert len(list(rota.events())) == events
        check_whole(rota, is_first)

        rota.unblock("blocked", "Go on.")
        if not is_first:
            rota.answer("asking", "Use blue.")
        try:
            rota.up()
            rota.wait()
            assert "Interrupted" in rota.show("in_progress").reason
            rota.unblock("in_progress", "Go on.")
            assert "approved" not in approve_all(rota)
        finally:
            rota.down()

        left = {task.id: task.status for task in rota.status().tasks if task.status != "merged"}
        unmerged = {"refused", "denied", "cancelled"}
        assert set(left) == unmerged | (
            set() if is_first else {"reverted", "to_revert", "stubborn"}
        )
        assert len(repo.landed()) == len(set(repo.landed()))
        for task in ("passed", "approved", "withheld", "in_review"):
            assert len(rota.show(task).attempts) == 1
        # Each file holds the prompt of the coder that wrote it.
        assert "Try the side door." in repo.read("hinted.txt")
        assert "It is broken." in repo.read("rejected.txt")
        if is_first:
            return
        for task in ("asking", "answered"):
            assert "Which colour?" in repo.read(f"{task}.txt")
        assert "Say it more gently." in (prompt := repo.read("revised.txt"))
        assert "This line is too loud." in prompt
        assert "A thought for later." not in prompt
        assert "The second words." in repo.read("edited.txt")
        assert not {"reverted.txt", "to_revert.txt", "seal.sh"} & set(repo.files())
        assert ("sealed", "passed") in [(v.gate, v.ruling) for v in rota.show("sealed").verdicts]
        assert left["stubborn"] == "blocked"  # it sent again what a person had turned down


def test_an_upgrade_restores_a_task_whose_revert_is_gone_and_keeps_a_hint_in_its_place(
    tmp_path, empty_database_url, monkeypatch
):
    repo, _ = restore(RELEASES[1], tmp_path, url := empty_database_url())
    with psycopg.connect(url) as connection:
        connection.execute("""
            UPDATE rota.tasks SET status = 'cancelled' WHERE id = 'revert-reverted';
            INSERT INTO rota.dependencies (project, task, needs)
                VALUES ('released', 'todo', 'reverted'), ('released', 'todo', 'asking');
            INSERT INTO rota.events (project, type, actor, task, data) VALUES
                ('released', 'task.revised', 'user', 'hinted', '{"findings": "Use the front."}'),
                ('released', 'task.unblocked', 'user', 'hinted', '{}');
        """)
    monkeypatch.setenv("ROTA_DATABASE_URL", url)
    with Rota(repo.path) as rota, psycopg.connect(url) as connection:
        assert rota.show("reverted").status == "merged"
        said = (
            "SELECT text FROM rota.feedback WHERE task = 'hinted' AND author = 'user' ORDER BY id"
        )
        texts = [text for (text,) in connection.execute(said) if text]
        assert texts == ["Try the side door.", "Use the front."]
        waiting = "SELECT id, unmet_needs FROM rota.tasks WHERE unmet_needs <> 0"
        assert connection.execute(waiting).fetchall() == [("todo", 3)]  # two were there before
