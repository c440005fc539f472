"""A board that is served from a thread, and a real browser to look at it."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import httpx

from rota.board.server import Board

_OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
    "--disable-sync",
]


@contextmanager
def serving(rota, port=0, hosts=(), new_token=False):
    board = Board(rota, port, hosts, new_token=new_token)
    thread = Thread(target=board.serve)
    thread.start()
    try:
        yield board
    finally:
        board.stop()
        thread.join()


def client_of(board, project):
    return httpx.Client(
        base_url=f"{board.url}/api/projects/{project.name}",
        headers={"Authorization": f"Bearer {board.token}"},
        timeout=120,
        trust_env=False,
    )


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    places = [Path(sys.prefix, "chromium", "run"), "chromium", "google-chrome", "chromium-browser"]
    program = next(filter(None, map(shutil.which, places)), None)
    assert program, "there is no Chromium; `make test` installs it"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield browser
        browser.close()
