"""A task's page and `rota show` tell one history, and each statement in it is true."""

import re

from playwright.sync_api import expect

from tests.support.board import region


def test_what_was_asked_submitted_and_said_is_told_in_order_on_the_page_and_by_show(
    page, board, project
):
    project.repo.commit({"old.txt": "".join(f"line {n}\n" for n in range(50))})
    project.configure({"gates.guard.mode": "hold"})
    says = r"""printf '{"summary": "Try %s."}' "$ROTA_ATTEMPT" > "$ROTA_RESULT_FILE" """
    work = 'mv old.txt new.txt; echo more >> new.txt; echo "$ROTA_ATTEMPT" > CODEOWNERS'
    project.add("a", description="First words.", command=f"{work}; {says}")
    crew = project.crew()
    crew.settle()
    page.goto(f"{board.link}#/tasks/a")
    history, evidence = region(page, "History"), region(page, "Look at this")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Awaits approval")
    expect(evidence).to_contain_text("Passed: secops, qa. 2 files, +2 \u22120")
    expect(history.locator(".verdict", has_text="guard")).to_contain_text("Has findings")
    shown = project.cli("show", "a")
    assert "2 files, +2 -0" in shown and "old.txt → new.txt (+1 -0)" in shown
    assert "guard: has findings" in shown and not re.search("Passed.*guard", shown)

    project.rota.deny("a", "Not so.")
    project.rota.edit("a", description="Second words.")
    expect(evidence).to_contain_text(re.compile("earlier words.*First words", re.DOTALL))
    assert "coded from earlier words" in project.cli("show", "a")
    project.rota.unblock("a", "A hint.")
    crew.settle()
    project.rota.approve("a")
    crew.settle()
    revision, revert = project.rota.revise("a", "And more."), project.rota.revert("a").task
    told = ["First words", "Attempt 1", "Try 1", "Denied", "Not so", "Reworded", "Second words"]
    told += ["A hint", "Attempt 2", "Try 2", "Approved", revision, "And more"]
    in_order = re.compile(".*".join(told), re.DOTALL)
    expect(history).to_contain_text(in_order)
    expect(evidence.locator("blockquote")).to_have_text("The coder saysTry 2.")
    expect(region(page, "Details").get_by_role("link")).to_have_text([revert, revision])
    shown = project.cli("show", "a")
    assert in_order.search(shown.partition("History:")[2])
    assert re.search(f"revert: +{revert}\n +revised by: +{revision}", shown)
    region(page, "Details").get_by_role("link", name=revision).click()
    expect(region(page, "Details")).to_contain_text("Revisesa")
