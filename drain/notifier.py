"""Sending notices to people through Apprise. A URL holds a secret, so no message quotes one."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any

from lifecycle.agents.fleet import USER, Incarnation
from lifecycle.errors import RotaError
from lifecycle.waiting.notices import ADDRESSEE_PREFIX
from persistence.db.database import Database
from persistence.project import notices, outbox, projects

if TYPE_CHECKING:
    from apprise import Apprise

_MOST_LINES = 10


class Undeliverable(RotaError):
    pass


def endpoint(url: str) -> "Apprise":
    """With each ${VARIABLE} filled in from this process's environment."""
    from apprise import Apprise

    target = Apprise()
    if not target.add(re.sub(r"\$\{(\w+)\}", _variable, url)):
        raise Undeliverable("Apprise does not accept this URL; one looks like ntfy://host/topic")
    return target


def holds_secret(url: str) -> bool:
    """Whether it is written out whole, with a part that Apprise would mask."""
    from apprise import Apprise

    service: Any = None if "${" in url else Apprise.instantiate(url)
    return service is not None and service.url(privacy=True) != service.url(privacy=False)


def _variable(found: re.Match[str]) -> str:
    if value := os.environ.get(found[1]):
        return value
    raise Undeliverable(f"the variable {found[1]} is not set")


def send(url: str, project: str, lines: list[str]) -> None:
    if len(lines) > _MOST_LINES:
        lines = [
            f"… {len(lines) - _MOST_LINES} earlier notices; see `rota status`.",
            *lines[-_MOST_LINES:],
        ]
    if not endpoint(url).notify("\n".join(lines), f"Rota: {project}", body_format="text"):
        raise Undeliverable("the service could not be reached, or refused the message")


def send_unsent(db: Database, by: Incarnation | str, addressee: str) -> bool:
    """Send all that waits for an endpoint as one message. False if that failed."""
    unsent = notices.unsent(db, addressee)
    if not unsent:
        return True
    url = projects.load_project(db).settings.notify.get(addressee.removeprefix(ADDRESSEE_PREFIX))
    try:
        if url:  # otherwise it has been taken out of rota.toml
            send(url, db.project, list(unsent.values()))
    except Undeliverable as error:
        for row in unsent:
            outbox.record_failure(db, by, row, str(error))
        return False
    outbox.mark_delivered(db, by, list(unsent))
    return True


def send_last(db: Database) -> None:
    """One more try once the drain is gone: `rota run` stops the fleet the moment it is finished."""
    notices.tell(db, USER)
    addressees = [ADDRESSEE_PREFIX + name for name in projects.load_project(db).settings.notify]
    with ThreadPoolExecutor() as threads:
        list(threads.map(partial(send_unsent, db, USER), addressees))
