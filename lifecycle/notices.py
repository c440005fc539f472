"""Which events need a person, and what to tell them."""

from collections.abc import Mapping

from lifecycle.events import EventType
from lifecycle.task import Origin
from lifecycle.text import one_line

ADDRESSEE_PREFIX = "notify."
"""With an endpoint's name, this is its key in rota.toml and the addressee of its outbox rows."""

_TOLD = {
    EventType.TASK_BLOCKED: "Task {task} is blocked: {reason}",
    EventType.TASK_APPROVAL_WANTED: "Task {task} waits for your approval to {approval}.",
    EventType.DEV_PAUSED: "Agent {agent} is paused: {reason}",
    EventType.DEV_CRASHED: "Agent {agent} keeps crashing, and waits to be started: {cause}",
    EventType.TARGET_RED: "{reason}",
    EventType.BASE_NOT_FOLLOWED: "{reason}",
}


def notice_of(type: EventType, facts: Mapping[str, object]) -> str | None:
    mends_itself, own_doing = facts.get("restarts"), facts.get("origin") == Origin.PERSON
    if type not in _TOLD or mends_itself or own_doing:
        return None
    return one_line(_TOLD[type].format_map({"reason": "", **facts}), 400)
