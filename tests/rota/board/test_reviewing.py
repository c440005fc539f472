"""Reviewing a night's work in a real Chromium."""

import json
import shlex
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from rota.report import Format, write_report
from tests.support.board import click, go, press_twice, region
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def quick(project):
    project.configure({"gates.secops.enabled": False, "gates.guard.mode": "off"})
    project.configure({"gates.proof.mode": "off"})


def result(**fields):
    return f'echo {shlex.quote(json.dumps(fields))} > "$ROTA_RESULT_FILE"'


def heading(page):
    return page.get_by_role("heading", level=1)


def test_comments_on_lines_go_to_the_coder_together_and_the_change_lands(page, board, project):
    project.configure({"approvals.merge": "manual"})
    first = "seq 6000 > a.lock; printf 'one\\ntwo\\n' > z.txt; echo new > README"
    mend = "grep -A2 -e ^z.txt:2 -e ^README:1 > asked"
    project.add("a", command=f"test -e z.txt && {mend} || {{ {first}; }}; {result(summary='Hi.')}")
    crew = project.crew()
    crew.settle()
    page.route("**/files", lambda route: route.abort(), times=1)
    page.goto(board.link)
    expect(region(page, "Needs you")).to_contain_text("Hi.Passed: qa")
    page.keyboard.press("n")
    expect(region(page, "Evidence")).to_contain_text("The coder saysHi.")

    files = region(page, "Change").locator("summary")
    expect(files).to_contain_text(["README +1", "a.lock +6,000 \u22120 generated", "z.txt +2"])
    assert page.evaluate("document.documentElement.scrollHeight") < 3000
    for file, line, text in [
        ("z.txt", "line 2", "Say three."),
        ("README", "removed line 1", "Why?"),
    ]:
        click(page.locator("details", has_text=file), f"Comment on {line}")
        page.keyboard.type(text)
        click(page, "Comment")
        expect(region(page, "Your review")).to_contain_text(text)
    page.reload()
    expect(region(page, "Change").locator(".comment")).to_contain_text(["Why?", "Say three."])
    files.nth(1).click()
    expect(region(page, "Change").locator(".added")).to_have_count(6003)
    files.nth(1).click()

    click(region(page, "Your review"), "Request changes")
    expect(heading(page)).to_contain_text("To do")
    crew.settle()
    expect(region(page, "Change")).to_contain_text("has been replaced")
    click(page, "Approve")
    until(lambda: project.events("task.approved"))
    crew.settle()
    expect(heading(page)).to_contain_text("Merged")
    assert "z.txt:2\n> two\nSay three." in project.repo.read("asked")
    assert "README:1, a line that was removed" in project.repo.read("asked")
    assert (len(project.events("task.revised")), project.task("a").corrections_made) == (1, 0)
    page.keyboard.press("n")
    expect(page.get_by_text("That was all there is to review.")).to_be_visible()


def test_nothing_is_decided_twice_or_unread_and_nothing_typed_is_lost(page, board, project):
    project.configure({"approvals.merge": "manual"})
    project.add("a", "b")
    crew = project.crew()
    crew.settle()
    page.goto(board.link)
    cards = region(page, "Needs you").get_by_role("article")
    approve = cards.first.get_by_role("button", name="Approve")
    place = approve.bounding_box()
    press_twice(page, approve, between=lambda: expect(cards).to_have_count(1))
    assert approve.bounding_box() == place

    page.on("dialog", lambda question: question.dismiss())
    page.route("**/files", lambda route: route.abort())
    page.keyboard.press("n")
    expect(page.get_by_role("button", name="Approve")).to_be_disabled()
    page.unroute("**/files")
    click(page, "Comment on line 1")
    page.keyboard.type("Half a")
    click(page, "Approve")  # which asks about that, and is told no
    page.get_by_label("Your comment").focus()
    project.rota.approve("b")
    crew.settle()
    expect(heading(page)).to_contain_text("Merged")
    page.keyboard.type(" note")
    click(page, "Comment")
    expect(region(page, "Your review")).to_contain_text("Half a note")
    page.route("**/revise", lambda route: (route.fetch(), route.abort()), times=1)
    click(page, "Request changes")
    expect(region(page, "Change")).to_contain_text("Sent")
    click(page, "Request changes")
    expect(heading(page)).to_contain_text("Revise")

    go(page, "Tasks")
    page.route("**/tasks", lambda route: (route.fetch(), route.abort()), times=1)
    click(page, "Add a task")
    page.get_by_label("Title").fill("Once")
    click(page, "Add")
    expect(page.get_by_role("dialog")).to_contain_text("does not answer")
    click(page, "Add")
    expect(page.get_by_text("Added once.")).to_be_visible()
    assert list(project.statuses()) == ["a", "b", "revise-b", "once"]


def test_every_decision_can_be_made_on_a_tasks_page(page, board, project):
    project.configure({"limits.max_consecutive_blocked": 9, "modules.main.agents": 1})
    project.add("landed")
    project.add("asks", command=result(question="Which?"))
    project.add("there", command=result(already_done=True))
    project.add("failed", command="touch half; exit 1")
    project.add("costly", command=f"{result(cost_usd=6)}; exit 1")
    project.add("unwanted", depends_on=["asks"])
    project.crew().settle()
    page.on("dialog", lambda question: question.accept())

    def decide(task, *buttons, becomes, **typed):
        page.goto(f"{board.url}/#/tasks/{task}")
        expect(heading(page)).to_contain_text(f"Task {task}")
        for number, name in enumerate(buttons, 1):
            for label, text in typed.items() if number == len(buttons) else ():
                page.get_by_label(label).fill(text)
            click(page, name)
        expect(page.locator("body")).to_contain_text(becomes)

    page.goto(board.link)
    expect(region(page, "Needs you")).to_contain_text("Which?")
    decide("asks", "Answer", answer="That one.", becomes="Answered asks.")
    decide("there", "Edit", "Save", Priority="7", becomes="Edited there.")
    page.locator(".need").get_by_role("button", name="Mark as done").click()
    click(page, "It is done")
    expect(heading(page)).to_contain_text("Merged")
    decide("failed", "Start afresh", becomes="failed will start again.")
    decide("costly", "Raise and unblock", becomes="Each task may now spend $12.00.")
    decide("landed", "Revert", becomes="Added revert-landed.")
    decide("unwanted", "Cancel task", becomes="Cancelled unwanted.")
    expect(heading(page)).to_contain_text("Cancelled")
    expect(page.locator("main")).to_be_focused()
    assert project.task("asks").answers[0].answer == "That one."
    assert (project.task("there").priority, project.task("failed").commit) == (7, None)
    assert project.task("costly").status == "todo"

    go(page, "Overview")
    click(page, "Ship")
    expect(page.get_by_role("dialog")).to_contain_text("1 task that main lacks")
    expect(page.get_by_role("dialog")).to_contain_text(f"merge {project.repo.tip()[:12]}")
    click(page, "Close")
    click(page, "Rebase")
    click(page, "Start it again")
    expect(page.get_by_role("dialog")).to_contain_text("Up to 1 task will land again")


def test_after_a_conflict_the_ship_dialog_gives_commands_that_work_as_copied(page, board, project):
    project.add("a")
    crew = project.crew()
    crew.settle()
    project.repo.commit({"a.txt": "theirs"})
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(board.link)

    def follow_the_dialog(count):
        click(page, "Ship")
        copying = page.get_by_role("dialog").get_by_role("button", name="Copy")
        expect(copying).to_have_count(count)
        for button in copying.all():
            button.click()
            expect(button).to_have_text("Copied")
            program, *words = shlex.split(page.evaluate("navigator.clipboard.readText()"))
            if words == ["run"]:
                crew.settle()
            else:
                (project.cli if program == "rota" else project.repo.git)(*words)
        click(page, "Close")

    follow_the_dialog(2)
    assert project.repo.landed("main") == []
    follow_the_dialog(3)
    assert project.repo.landed("main") == ["a"]


def test_a_stalled_backlog_needs_you_and_shows_its_order(page, board, project):
    project.configure({"modules.main.agents": 1, "modules.web.agents": 0})
    tasks = [{"id": f"t{n}", "title": "After", "depends_on": ["root"]} for n in range(12)]
    tasks += [{"id": "root", "title": "שורש!"}, {"id": "last", "title": "L", "depends_on": ["t0"]}]
    tasks += [{"title": f"Held {n}", "story": f"s{n:02}"} for n in range(61)]
    tasks += [{"title": "Not of s57", "story": "s01"}]
    stories = {f"s{n:02}": False for n in range(61)}
    backlog = {"stories": stories, "tasks": [{**task, "module": "main"} for task in tasks]}
    project.rota.check()
    project.rota.import_backlog("b.json", text=json.dumps(backlog))
    project.crew()
    project.rota.set("project_budget_usd", 1)
    project.rota.stop("dev-main")
    project.rota.cancel("held-0")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(board.link)
    expect(region(page, "Needs you").locator(".pill")).to_contain_text(["Budget", "No agent"])

    go(page, "Order")
    expect(region(page, "What holds up the most")).to_contain_text("שורש!Holds up 13 tasks")
    expect(region(page, "Graph").locator("path")).to_have_count(13)
    title = region(page, "Graph").get_by_text("שורש!")
    assert title.evaluate("title => getComputedStyle(title).direction") == "rtl"

    go(page, "Tasks")
    expect(region(page, "Cancelled")).to_be_in_viewport(ratio=1)
    page.get_by_text("61 stories are held back").click()
    for shown in ("26\u201350", "51\u201361"):
        click(page.locator(".stories"), "Next page")
        expect(page.locator(".stories")).to_contain_text(shown)
    expect(page.locator(".stories").get_by_label("Next page")).to_be_focused()
    expect(page.get_by_text("s50", exact=True)).to_be_in_viewport()
    click(page, "Promote s57")
    until(lambda: project.events("story.promoted"))
    page.goto(f"{board.url}/#/tasks?story=s57")
    expect(page.get_by_text("Story s57 has 1 task.")).to_be_visible()
    expect(region(page, "To do").get_by_role("link")).to_contain_text(["Held 57"])
    expect(page.locator("a.task")).to_have_count(1)
    page.get_by_text("60 stories are held back").click()
    page.get_by_role("link", name="Read its 2 tasks").click()
    expect(page.locator("a.task")).to_contain_text(["Held 1", "Not of s57"])

    page.get_by_label("Filter by module").select_option("web")
    click(page, "Add a task")
    expect(page.get_by_role("dialog").get_by_label("Module")).to_have_value("web")
    page.goto(f"{board.url}/#/tasks/100%")
    expect(page.get_by_text("There is no task 100%.")).to_be_visible()


def test_blocked_tasks_are_ranked_and_drawn_however_many_chains_there_are(page, board, project):
    project.add("lone", "stuck", command="exit 1")
    project.crew().settle()
    chains = [
        {"id": f"c{n}-{step}", "title": "Link", "depends_on": [f"c{n}-{step - 1}"] if step else []}
        for n in range(301)
        for step in range(3)
    ]
    project.rota.add_all([*chains, {"title": "Next", "depends_on": ["stuck"]}])
    page.goto(f"{board.link}#/order")
    ranked = region(page, "Blocked, by what they hold up").locator(".row")
    expect(ranked).to_contain_text(["Task stuckHolds up 1 task", "Task lone"])
    expect(region(page, "Graph").locator(".node.bad")).to_have_count(2)
    expect(region(page, "What holds up the most").locator(".row")).to_have_count(5)


def test_costs_add_up_and_a_failure_is_in_view(page, board, project):
    reviewer = result(cost_usd=0.125, summary='{"verdict": "pass"}')
    project.configure({"gates.review.qa.coder": {"kind": "command", "command": reviewer}})
    qa = "test ! -e broken || { seq -f 'ok %g' 150; echo 'not ok 151'; seq 30; false; }"
    project.configure({"gates.qa.command": qa, "limits.max_gate_corrections": 0})
    project.add("good", command=f"touch a; {result(cost_usd=0.5)}")
    project.add("bad", command=f"touch broken; {result(cost_usd=0)}")
    project.add("dropped")
    project.rota.cancel("dropped")
    project.crew().settle()
    report = write_report(project.rota.overview(), project.rota.report(), Format.MARKDOWN)
    assert "3 tasks" in report and "Cost: $0.63 (" in report
    page.goto(board.link)
    expect(page.locator(".figure")).to_contain_text(["of 3 tasks", "", "$0.63"])
    expect(region(page, "Needs you").locator("mark")).to_have_text("not ok 151")
    expect(region(page, "Needs you").locator("mark")).to_be_in_viewport()
    go(page, "Agents")
    expect(page.get_by_role("row").filter(has_text="dev-main")).to_contain_text("$0.63$0.13 of it")
    page.goto(f"{board.url}/#/tasks/good")
    expect(region(page, "History")).to_contain_text("cost $0.50 · reviews $0.13")


def test_a_long_live_transcript_redraws_only_its_end_and_keeps_a_selection(page, board, project):
    command = "seq -f 'line %050g' 6000; echo chosen; printf '10%%\\r'"
    project.add("a", command=f"{command}; {project.hold(1)}; printf '55%%\\r99%%\\r\\nend\\n'; >a")
    coding = project.crew().step_in_background("dev-main")
    page.goto(f"{board.link}#/tasks/a")
    transcript = region(page, "Transcript").locator("pre")
    expect(transcript).to_contain_text("10%")
    transcript.evaluate(
        """(box) => {
            const text = [...box.children].find((b) => b.textContent.includes("chosen")).firstChild;
            const start = text.data.indexOf("chosen");
            getSelection().setBaseAndExtent(text, start, text, start + 6);
            window.touched = new Set();
            new MutationObserver((changes) => changes.forEach(({ target, addedNodes }) =>
                (target === box ? addedNodes : [target]).forEach((node) => touched.add(node)),
            )).observe(box, { subtree: true, childList: true, characterData: true });
        }"""
    )
    project.release(1)
    coding.result()
    expect(heading(page)).to_contain_text("In review")
    expect(transcript).to_contain_text("pushed")
    assert 290_000 < len(transcript.text_content()) <= 300_000
    assert 0 < page.evaluate("[...touched].map((node) => node.textContent).join('').length") < 9000
    assert "6000\nchosen\n99%\nend\n" in transcript.text_content()
    assert page.evaluate("String(getSelection())") == "chosen"
    assert "chosen\n99%\nend\n" in "".join(project.rota.logs("a"))


def test_a_transcript_comes_from_another_node_or_else_from_its_stored_end(
    fleet, page, board, monkeypatch
):
    fleet.add("a", command="echo the start; seq 9000; touch a")
    fleet.crew().step("dev-main")
    # The board believes that it is on another machine, so it asks Ray for the log.
    monkeypatch.setattr("rota.client.logs.read_log", lambda *_: None)
    monkeypatch.setattr(
        "rota.client.logs.socket", SimpleNamespace(gethostname=lambda: "the-boards")
    )
    page.goto(f"{board.link}#/tasks/a")
    expect(region(page, "Transcript")).to_contain_text("the start")

    fleet.sql("UPDATE rota.attempts SET node = 'gone' WHERE project = :project")
    page.reload()
    expect(region(page, "Transcript")).to_contain_text("the log on gone is out of reach")
    expect(region(page, "Transcript")).to_contain_text("9000")


@pytest.mark.long
def test_either_side_of_a_dispute_can_be_taken(page, board, project):
    examiner = {"kind": "command", "command": "mkdir tests; echo 'test -e wanted' > tests/a.sh"}
    project.configure({"gates.examiner": {"enabled": True, "coder": examiner}})
    project.configure({"gates.qa.command": "test ! -e tests/a.sh || sh tests/a.sh"})
    project.add("a", command="touch a")
    crew = project.crew()
    page.goto(board.link)
    for side, then in ("examiner", "Unblocked a."), ("coder", "a goes on without those tests."):
        crew.settle()
        page.reload()
        expect(region(page, "Needs you")).to_contain_text("test -e wanted")
        click(page, f"Side with the {side}")
        expect(page.locator("body")).to_contain_text(then)
    crew.settle()
    assert project.repo.files() == ["README", "a"]
    page.goto(f"{board.url}/#/tasks/a")
    expect(page.locator("body")).to_contain_text("A person sided with the coder")
