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


@contextmanager
def watched_page(browser):
    """A script's error, or a request to another host, fails the test."""
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        faults = []
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield context.new_page()
    assert not faults


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def click(within, name):
    """As a person does who has read the page, so that the press counts as aimed."""
    button = within.get_by_role("button", name=name, exact=True)
    button.page.evaluate(
        "() => { let now = performance.now(); performance.now = () => now += 5e3; }"
    )
    button.click()


def press_twice(page, button, between=lambda: None):
    """At one place, and by the page's clock 450 ms apart, however long `between` takes."""
    box = button.bounding_box()
    place = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    _set_clock(page, "now + 5000")
    page.mouse.click(*place)
    between()
    _set_clock(page, "now + 450")
    page.mouse.click(*place)


def _set_clock(page, to):
    page.evaluate(f"() => {{ const now = performance.now(); performance.now = () => {to}; }}")


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def without_timed_looks(page):
    """So that only the event stream can bring news."""
    page.add_init_script("window.setInterval = () => {}")
