"""From a running gate to the lines that no test needs, on the page and in the terminal."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.support.board import region

SHOP = "".join(f"{name} = 1\n" for name in "ABCDEFGH")
SAYS = """echo '{"summary": "Fully <b>tested</b>."}' > $ROTA_RESULT_FILE"""


def test_an_unproven_change_is_listed_and_marked_where_its_lines_have_landed(page, board, project):
    project.repo.commit({"shop.py": SHOP, "tests/test_shop.py": "import shop\nassert shop.A\n"})
    qa = f"{project.hold('qa')}; PYTHONPATH=. {sys.executable} -BS tests/test_shop.py"
    project.configure({"gates.qa.command": qa, "gates.guard.mode": "off"})
    project.add("comment", command="sed -i '1i # One\\n# Two' shop.py")
    project.add("unused", command=f"echo 'UNUSED = 2' >> shop.py; {SAYS}")
    crew = project.crew()
    project.release("qa")
    crew.step("dev-main")
    crew.step("gate-1")
    crew.step("dev-main")
    for signal in project.signals.glob("qa.*"):
        signal.unlink()
    with ThreadPoolExecutor() as threads:
        checking = threads.submit(crew.step, "gate-1")
        try:
            project.await_held("qa")
            assert re.search(r"unused .* qa: test run 1, for \d", project.cli("status"))
            page.goto(board.link)
            expect(region(page, "Agents")).to_contain_text(re.compile(r"test run 1, for \d+ s"))
        finally:
            project.release("qa")
        checking.result()
    crew.settle()
    assert not any(service.step for service in project.rota.status().services)

    line = "2 landed: 0 proven, 1 needs no proof; read this one"
    assert project.cli("ship").startswith(f"{line}:\n  unused: Task unused\n      Unproven")
    expect(page.locator(".headline")).to_have_text(line)
    expect(region(page, "To read")).to_contain_text("shop.py:9The coder says: Fully <b>tested</b>.")
    page.keyboard.press("n")
    expect(region(page, "Look at this")).to_contain_text("Unproven")
    expect(page.locator(".unneeded")).to_have_text("11+UNUSED = 2")
    marked = project.rota.diff("unused", marked=True).splitlines()
    assert [line for line in marked[1:] if line.startswith("?")] == ["? +UNUSED = 2"]
    assert "\n+UNUSED = 2" in project.cli("show", "unused")

    project.repo.git("merge", "-q", "rota/integration")
    crew.down()
    assert project.rota.status().reading.headline == ""
