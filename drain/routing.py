"""From an outbox row to the name of the actor or endpoint that must hear it."""

from typing import assert_never

from lifecycle.agents.fleet import MERGER, MONITOR
from lifecycle.events import Kind, Message


def recipient(message: Message) -> str:
    """A new kind of row fails the type check here until it has a route."""
    match message.kind:
        case (
            Kind.CLAIMABLE
            | Kind.CHANGES_REQUESTED
            | Kind.GATE_RESOLVED
            | Kind.REVIEW_WANTED
            | Kind.CHECK_UNWANTED
            | Kind.NUDGE
            | Kind.STOP
            | Kind.NOTICE
        ):
            if message.addressee is None:
                raise ValueError(f"a {message.kind} row must name its addressee")
            return message.addressee
        case Kind.MERGE_QUEUE_CHANGED:
            return MERGER
        case Kind.ROSTER_CHANGED:
            return MONITOR
        case _:
            assert_never(message.kind)
