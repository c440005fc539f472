"""The board in a real Chromium."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.board import click, go, press_twice, region, without_timed_looks

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def test_a_task_is_added_and_moves_across_the_board_without_a_reload(page, board, project):
    crew = project.crew()
    project.rota.import_backlog(
        "b.yaml", text="stories: {later: no}\ntasks: [{title: Held, story: later}]"
    )
    without_timed_looks(page)
    page.goto(f"{board.link}#/tasks")
    page.evaluate("window.neverReloaded = true")
    click(page, "Add a task")
    page.get_by_label("Title").fill("Write it")
    page.get_by_label("Depends on").fill("nothing")
    click(page, "Add")
    expect(page.get_by_role("dialog")).to_contain_text("there is no such task")
    page.get_by_label("Depends on").clear()
    page.keyboard.press("Enter")
    expect(region(page, "To do")).to_contain_text("Write it")
    for worker, column in [("dev-main", "In review"), ("gate-1", "Passed"), ("merger", "Merged")]:
        crew.step(worker)
        expect(region(page, column)).to_contain_text("Write it")
    expect(region(page, "To do")).to_contain_text("Waits for story later")
    page.get_by_text("1 story is held back").click()
    click(page, "Promote later")
    expect(region(page, "To do")).not_to_contain_text("Waits for story")
    assert page.evaluate("window.neverReloaded")
    assert board.token not in page.url


def test_a_person_unblocks_rearms_approves_denies_and_changes_a_limit(page, board, project):
    project.configure({"approvals.merge": "manual", "limits.max_consecutive_blocked": 1})
    project.add("good", "unwanted")
    project.add("stuck", command="echo no idea; exit 1")
    crew = project.crew()
    crew.settle()
    page.goto(board.link)
    needs = region(page, "Needs you").get_by_role("article")
    expect(needs).to_have_count(4)

    stuck = needs.filter(has_text="Task stuck")
    expect(stuck).to_contain_text("no idea")
    stuck.get_by_role("textbox").fill("Look in")
    project.rota.deny("unwanted")
    expect(needs.filter(has_text="A person denied")).to_be_visible()
    page.keyboard.type(" the README")  # what was typed, and the focus, outlive an update
    click(stuck, "Unblock")
    expect(needs.filter(has_text="no agent that takes work")).to_contain_text("rota rearm dev-main")
    click(needs, "Rearm")
    click(needs, "Approve")
    expect(needs).to_have_count(1)
    assert project.task("stuck").hint == "Look in the README"
    project.rota.cancel("stuck")
    click(needs, "Unblock")
    expect(needs).to_have_count(0)
    crew.settle()
    expect(region(page, "Latest landed")).to_contain_text("Task good")
    page.get_by_label("Why not").fill("Still no")
    click(needs, "Deny")
    expect(needs).to_contain_text("A person denied its merge: Still no")

    go(page, "Settings")
    page.get_by_label("Breaker limit").fill("0")
    click(page, "Save")
    expect(page.locator(".toast.bad")).to_contain_text("Breaker limit should be greater than")
    page.get_by_label("Breaker limit").fill("6")
    page.get_by_label("Task budget").fill("101")
    click(page, "Save")
    expect(page.get_by_text("Task budget: $101 is above the project's")).to_be_visible()
    page.get_by_label("Task budget").fill("5")
    project.rota.set("max_gate_corrections", 9)
    click(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    limits = project.agent().limits
    assert (limits.max_consecutive_blocked, limits.max_gate_corrections) == (6, 9)


def test_agents_are_added_stopped_and_started(page, board, project):
    crew = project.crew()
    project.add("done")
    crew.settle()
    page.goto(f"{board.link}#/agents")
    expect(region(page, "Timeline").get_by_role("link", name="done, attempt 1")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="dev-main")).to_contain_text("unknown")
    press_twice(page, page.get_by_role("button", name="Add an agent"))
    added = page.get_by_role("row").filter(has_text="dev-main-2")
    expect(added).to_contain_text("Starting")
    click(added, "Stop")
    click(added, "Start")
    expect(added.get_by_role("button")).to_have_text("Stop")
    told = [event.type for event in project.events(agent="dev-main-2")]
    assert told == ["dev.added", "dev.stopped", "dev.started"]
    assert len(project.events("dev.added")) == 2
    crew.down()
    expect(page.get_by_role("row").filter(has_text="dev-main").first).to_contain_text("Shut down")
    click(added, "Stop")
    click(added, "Start")
    expect(page.locator(".toast", has_text="fleet is down").locator("code")).to_have_text("rota up")
    project.rota.stop("dev-main")
    assert "fleet is down" in project.cli("start", "dev-main")


def test_a_task_page_is_live_and_every_page_keeps_markup_as_text_and_fits_a_phone(
    page, board, project
):
    project.configure(
        {"gates.qa.command": "! cat made 2>/dev/null", "limits.max_gate_corrections": 0}
    )
    command = f"echo '{MARKUP}' | tee made; {project.hold('coder')}; echo the end"
    project.rota.add(MARKUP + "W" * 200, id=f"a/{MARKUP}", description=MARKUP, command=command)
    crew = project.crew()
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{board.link}#/tasks")
    region(page, "To do").get_by_role("link").click()
    expect(region(page, "Description")).to_contain_text(MARKUP)
    coding = crew.step_in_background("dev-main")
    expect(region(page, "Transcript")).to_contain_text(MARKUP)
    project.release("coder")
    coding.result()
    crew.settle()
    expect(region(page, "Transcript")).to_contain_text("the end")
    expect(region(page, "Change").locator(".added")).to_have_text(f"1+{MARKUP}")
    expect(region(page, "History").locator("pre")).to_contain_text(MARKUP)
    expect(region(page, "History")).to_contain_text("Rejected")

    for name in (None, "Overview", "Tasks", "Order", "Agents", "Settings", "API"):
        if name:
            go(page, name)
            expect(page.get_by_role("heading", level=1)).to_contain_text(name)
        assert page.locator("main img, main b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name
    page.get_by_text("/needs", exact=True).click()
    expect(page.locator("details[open]")).to_contain_text("default 100; at least 1; at most 1000")
    go(page, "Overview")
    with page.expect_download() as download:
        click(page, "CSV")
    assert MARKUP in Path(download.value.path()).read_text()


def test_ten_thousand_tasks_are_paged_and_filtered(page, board, project):
    project.configure({"modules.api.agents": 1, "modules.web.agents": 1})
    project.rota.check()
    rows = "".join(f"t{n},Job {n},{'web' if n % 100 else 'api'}\n" for n in range(10_000))
    project.rota.import_backlog("b.csv", text=f"id,title,module\n{rows}")
    project.crew()
    page.goto(f"{board.link}#/tasks")
    todo = region(page, "To do")
    expect(todo.get_by_role("heading")).to_contain_text("10,000")
    click(todo, "Next page")
    expect(todo.get_by_role("link").first).to_contain_text("Job 25")
    expect(todo.get_by_role("link")).to_have_count(25)
    todo.get_by_role("link").last.scroll_into_view_if_needed()
    click(todo, "Next page")
    expect(todo.get_by_role("link").first).to_contain_text("Job 50")
    expect(todo.get_by_role("link").first).to_be_in_viewport()
    expect(todo.get_by_label("Next page")).to_be_in_viewport()
    click(todo, "Previous page")
    expect(todo.get_by_role("link").first).to_contain_text("Job 25")
    todo.get_by_role("link").last.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Job 49")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(todo.get_by_role("link").last).to_contain_text("Job 49")
        expect(todo.get_by_role("link").last).to_be_in_viewport()
    page.get_by_label("Filter by module").select_option("api")
    page.get_by_label("Filter by text").fill("job 99")
    expect(todo.get_by_role("link")).to_contain_text(["Job 9900"])
    page.reload()
    expect(todo.get_by_role("link")).to_have_count(1)
