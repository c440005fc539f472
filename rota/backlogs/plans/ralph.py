"""Ralph's `prd.json`: user stories that run one at a time, by priority, until each passes."""

from lifecycle.errors import BadInput
from rota.backlogs.entries import priority_of
from rota.backlogs.links import Kind
from rota.backlogs.plans.plan import Item, Plan, Source, sections
from rota.backlogs.plans.record import Record


def read(tree: object, source: Source) -> Plan | None:
    if not isinstance(tree, dict) or "userStories" not in (prd := Record(tree, str(source.path))):
        return None
    stories = sorted(prd.records("userStories", "story"), key=_rank)
    has_links = any("dependsOn" in story for story in stories)
    name = prd.text("branchName").removeprefix("ralph/")
    items = [
        Item(
            story.place,
            story.text("id"),
            story.text("title"),
            Kind.FINISHED if story.is_true("passes") else Kind.TASK,
            status="" if "passes" in story else story.text("status"),
            description=sections(
                ("", story.text("description")),
                ("Notes", story.text("notes")),
                ("The feature that it is part of", prd.text("description")),
            ),
            acceptance=story.texts("acceptanceCriteria"),
            priority=str(1 - _rank(story)[1]) if story.text("priority") else "",
            story=name or None,
            labels=story.texts("labels"),
            after=story.texts("dependsOn"),
            stage=None if has_links else number,
        )
        for number, story in enumerate(stories)
    ]
    return Plan("Ralph", items, name or "ralph")


def _rank(story: Record) -> tuple[bool, int]:
    """1 goes first, and a story without a priority last."""
    text = story.text("priority")
    if (number := priority_of(text)) is None:
        raise BadInput(f"{story.place}: priority: expected a whole number, where 1 goes first")
    return not text, 1 - number if text[:1].isalpha() else number
