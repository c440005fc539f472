"""Whether a status means that the work is finished."""

import re
from collections.abc import Mapping

from lifecycle.errors import BadInput
from lifecycle.text import first_ten, one_line
from rota.backlogs.meanings import Meanings, as_options

CANCELLED = "cancelled in its file"
PARENT = "an epic or a parent in its file"
"""Why an item is left out although nobody has done it."""

_CANCELLED = {"cancelled", "canceled", "duplicate", "rejected", "archived", "wontdo", "wontfix"}
_FINISHED = {
    *("done", "closed", "resolved", "complete", "completed", "finished", "fixed", "merged"),
    *("released", "shipped", *_CANCELLED),
}
_OPEN = {
    *("open", "opened", "reopened", "unresolved", "new", "todo", "backlog", "triage", "planned"),
    *("pending", "ready", "next", "notstarted", "selectedfordevelopment", "started", "active"),
    *("doing", "wip", "inprogress", "review", "inreview", "testing", "blocked", "waiting"),
    *("onhold", "deferred", ""),
}
_MOST_SHOWN = 20


def is_finished(status: str, meanings: Meanings) -> bool | None:
    """None if the status is not known."""
    word = _word(status, meanings)
    return True if word in _FINISHED else False if word in _OPEN else None


def is_cancelled(status: str, meanings: Meanings) -> bool:
    return _word(status, meanings) in _CANCELLED


def _word(status: str, meanings: Meanings) -> str:
    return meanings.of_value(status) or re.sub(r"[\s_'\u2019-]", "", status.lower())


def refusal(unknown: Mapping[str, str]) -> BadInput:
    """`unknown` has the place where each status is first used."""
    names = first_ten([one_line(status, 40) for status in unknown])
    return BadInput(
        f"{next(iter(unknown.values()))}: is this work finished? Unknown status: {names}. "
        "Give `rota import` these options, with done in place of open where it is: "
        + as_options(list(unknown)[:_MOST_SHOWN], "open")
    )


def about_unknown(unknown: Mapping[str, str]) -> str:
    names = first_ten([one_line(status, 40) for status in unknown])
    option = as_options(list(unknown)[:1], "done")
    return f"Unknown status: {names}. Say what it means with `rota import`: {option} (or =open)"
