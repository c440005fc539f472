from playwright.sync_api import expect

from tests.support.board import click, region, serving
from tests.support.forges import passed


def test_a_pull_request_that_waits_has_a_card_and_the_target_is_shipped(project, hub, page):
    crew = passed(project, "draft", "landed")
    hub.make_draft(hub.pull("draft"))
    crew.settle()
    with serving(project.rota) as board:
        page.goto(board.link)
        card = region(page, "Needs you").get_by_role("article")
        expect(card).to_contain_text("ready for review")
        link = card.get_by_role("link", name="Its pull request")
        expect(link).to_have_attribute("href", hub.pull("draft").url)

        click(page, "Ship")
        click(page, "Open or update the pull request")
        link = page.get_by_role("link", name="The pull request is open")
        link.wait_for()
        assert link.get_attribute("href") == hub.every_pull()[-1].url
