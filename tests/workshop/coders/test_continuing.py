"""An agent's own conversation goes on where it can, and otherwise a new one starts."""

import os
import zipfile

import pytest

from tests.support.agents import RESPONSE_USD, done, ends
from tests.support.files import write
from tests.support.model_server import Fail, Run
from workshop.coders import Session
from workshop.coders.session_store import SessionStore


@pytest.mark.long
@pytest.mark.parametrize("agent", ["claude", "codex", "opencode"])
def test_an_answer_continues_it_and_an_unblock_or_a_lost_record_does_not(
    project, server, use, agent
):
    use(agent)
    project.configure({"limits.task_budget_usd": 1})
    project.add("a")
    crew = project.crew()

    def first_request(*replies):
        server.script(*replies)
        count = len(server.requests)
        crew.settle()
        return server.requests[count].text

    first_request(Run("echo first-look"), ends("question", question="Which?"))
    project.rota.answer("a", "The blue one.")
    text = first_request(ends("cannot", "Too hard."))
    assert "first-look" in text and "The blue one." in text

    project.rota.unblock("a", "Try harder.")
    text = first_request(Run("echo second-look"), ends("question", question="How?"))
    assert "first-look" not in text and "The blue one." in text and "Try harder." in text

    [kept] = project.rota.state_folder.glob("logs/*.conversation")
    with zipfile.ZipFile(kept) as whole:
        about = whole.read("about.json")
    with zipfile.ZipFile(kept, "w") as emptied:
        emptied.writestr("about.json", about)
    project.rota.answer("a", "Slowly.")
    text = first_request(Run("touch made"), done("Done."))
    assert "second-look" not in text and "The blue one." in text and "Slowly." in text
    task = project.task("a")
    assert (task.status, task.spent_usd) == ("merged", pytest.approx(7 * RESPONSE_USD))


@pytest.mark.long
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_with_no_gateway_it_is_charged_once_after_an_outage_and_a_refused_continuation(
    project, server, use, agent
):
    """Only the program's own account counts."""
    use(agent)
    project.configure({"coder.real_key": True, "coder.env.CLAUDE_CODE_MAX_RETRIES": "0"})
    project.configure({"gates.qa.command": "test ! -e wrong"})
    project.add("a")

    def correction(request):
        if "first-look" in request.text:
            return Fail(400)
        return done("Done.")(request) if "mv wrong" in request.text else Run("mv wrong right")

    server.script(Run("touch wrong # first-look"), *[Fail(500)] * 2, done("First try."), correction)
    project.crew().settle()
    task = project.task("a")
    assert "first-look" in server.requests[3].text
    assert (task.status, task.spent_usd) == ("merged", pytest.approx(4 * RESPONSE_USD))


def test_only_plain_files_are_kept_with_no_key_and_only_for_the_same_coder(tmp_path):
    folder, store = tmp_path / "own", SessionStore(tmp_path / "kept", "one coder")
    write(tmp_path / "outside" / "private", "not the coder's")
    write(folder / "talks" / "day" / "talk", "with a-secret in it")
    write(folder / "login", "no conversation")
    for link in ("talks-linked", "talks/linked"):
        (folder / link).symlink_to(tmp_path / "outside")
    (folder / "talks" / "file").symlink_to(tmp_path / "outside" / "private")
    os.mkfifo(folder / "talks" / "pipe")
    places = {"agent": (folder, ["talks*"])}

    store.keep(Session("id", 5), places, ["a-secret"])
    assert store.restore(places) == Session("id", 5)
    assert sorted(path.name for path in folder.rglob("*")) == ["day", "login", "talk", "talks"]
    assert (folder / "talks" / "day" / "talk").read_text() == "with ******** in it"
    assert SessionStore(store.file, "another").restore(places) == Session()
    store.file.write_text("damaged")
    assert store.restore(places) == Session() and (tmp_path / "outside" / "private").exists()
