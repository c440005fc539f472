"""Nothing that is typed is lost, or sent to something else."""

import json
import shlex

from playwright.sync_api import expect

from tests.support.board import click, go, region


def test_comments_typed_or_saved_go_with_whatever_sends_the_task_back(page, board, project):
    project.configure({"approvals.merge": "manual", "gates.guard.mode": "off"})
    prompt = project.signals / "prompt"
    project.add("a", command=f"cat > '{prompt}'; seq -f \"$ROTA_ATTEMPT %g\" 200 > a.txt")
    crew = project.crew()
    crew.settle()
    page.goto(f"{board.link}#/tasks/a")

    def type_on(line, text):
        click(page, f"Comment on line {line}")
        page.keyboard.type(text)

    type_on(120, "Saved one.")
    scrolled = page.evaluate("scrollY")
    page.keyboard.press("Control+Enter")
    expect(region(page, "Your review")).to_contain_text("Saved one.")
    line = page.get_by_role("button", name="Comment on line 120")
    expect(line).to_be_focused()
    expect(line).to_be_in_viewport()
    assert page.evaluate("scrollY") == scrolled > 0
    type_on(2, "Typed one.")
    click(page, "Request changes")
    expect(page.get_by_label("Your comment")).to_have_count(0)
    expect(page.get_by_text("a goes back to its coder.")).to_be_visible()
    crew.settle()
    assert "a.txt:2\n> 1 2\nTyped one." in prompt.read_text() and "Saved one." in prompt.read_text()

    expect(region(page, "Change")).to_contain_text("+2 3")
    type_on(3, "About the second.")
    page.get_by_label("Why not").fill("Not the second.")
    project.rota.revise("a", "Again.")
    crew.settle()
    expect(region(page, "Change")).to_contain_text("+3 3")
    expect(page.get_by_label("Your comment")).to_have_count(0)
    expect(page.get_by_label("Why not")).to_be_empty()
    left = region(page, "Typed and not sent")
    expect(left.locator(".prose")).to_have_text(["Not the second.", "About the second."])

    go(page, "Overview")
    click(page, "Deny")
    expect(page.get_by_text("Denied a, with 1 comment.")).to_be_visible()
    page.go_back()
    type_on(4, "Saved while blocked.")
    click(page, "Comment")
    expect(region(page, "Your review")).to_contain_text("Saved while blocked.")
    click(left, "Discard")
    expect(left).to_be_hidden()
    click(page, "Unblock")
    expect(page.get_by_text("Unblocked a, with 1 comment.")).to_be_visible()
    crew.settle()
    assert "a.txt:3\n> 2 3\nAbout the second." in prompt.read_text()
    assert "a.txt:4\n> 3 4\nSaved while blocked." in prompt.read_text()


def test_an_answer_stays_with_its_question_and_a_dialog_keeps_its_text(page, board, project):
    asks = shlex.quote(json.dumps({"question": "Use `<b>%s</b>`?"}))
    project.add("a", command=f'printf {asks} "$ROTA_ATTEMPT" > "$ROTA_RESULT_FILE"')
    crew = project.crew()
    crew.settle()
    page.goto(f"{board.link}#/tasks/a")
    expect(page.locator(".need code")).to_have_text("<b>1</b>")
    page.get_by_label("Your answer").fill("To the first.")

    page.route("**/status?*", lambda route: route.abort())  # so the page is behind
    expect(page.get_by_text("Fleet unknown")).to_be_visible()
    project.rota.answer("a", "From elsewhere.")
    crew.settle()
    click(page, "Answer")
    expect(page.locator(".toast.bad")).to_contain_text("now asks another question")
    page.unroute("**/status?*")
    expect(page.locator(".need code")).to_have_text("<b>2</b>")
    expect(page.get_by_label("Your answer")).to_be_empty()
    expect(region(page, "Typed and not sent")).to_contain_text("Use <b>1</b>?To the first.")
    assert page.locator("main b").count() == 0

    description = page.get_by_role("dialog").get_by_label("Description")
    click(page, "Edit")
    description.fill("At length.")
    click(page, "Close")
    go(page, "Tasks")
    click(page, "Add a task")
    expect(description).to_be_empty()
    page.go_back()
    page.reload()
    click(page, "Edit")
    expect(description).to_have_value("At length.")
    click(page, "Save")
    expect(region(page, "Description")).to_contain_text("At length.")
    click(page, "Edit")
    expect(page.get_by_role("dialog")).not_to_contain_text("typed earlier")
