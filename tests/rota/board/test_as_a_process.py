"""`rota board` on the private PostgreSQL, while other commands come and go."""

import signal
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.board import region
from tests.support.project import ROTA, Project


@contextmanager
def board_of(project, *options):
    with subprocess.Popen(
        [ROTA, "board", *options], cwd=project.folder, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, process.stdout.readline().split()[1]
        finally:
            process.send_signal(signal.SIGCONT)
            process.terminate()


def test_the_page_shows_the_true_state_of_its_server(page, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("ROTA_HOME", str(tmp_path / "home"))
    project, state = Project(repo), page.locator("#fleet")
    with board_of(project, "--port=0") as (process, old_link):
        url = old_link.partition("/?")[0]
        page.goto(f"{old_link}#/tasks")
        expect(state).to_have_text("Fleet down")
        project.cli("down")
        project.cli("add", "Added meanwhile")
        expect(region(page, "To do")).to_contain_text("Added meanwhile")

        process.send_signal(signal.SIGSTOP)
        expect(state).to_have_text("Fleet unknown")
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        process.send_signal(signal.SIGCONT)
        expect(state).to_have_text("Fleet down")
    expect(state).to_have_text("Fleet unknown")
    assert old_link.partition("=")[2] not in page.evaluate("JSON.stringify(localStorage)")

    with board_of(project, f"--port={url.rpartition(':')[2]}", "--new-token") as (_, link):
        expect(state).to_have_text("Signed out")
        expect(page.get_by_role("alert")).to_be_hidden()
        other = page.context.new_page()
        for opened in (link, old_link):
            other.goto(opened)
            expect(other.locator("#fleet")).to_have_text("Fleet down")
        other.close()
        expect(region(page, "To do")).to_contain_text("Added meanwhile")
    assert not (tmp_path / "home/postgres/data/postmaster.pid").exists()
