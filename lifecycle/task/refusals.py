"""Work that was turned down does not land by being sent again as it was."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

_MOST = 20


@dataclass(frozen=True)
class Refusal:
    of: str
    """The tree that was turned down, or the digest of the change, whatever it is applied to."""
    findings: str
    under: str | None = None
    """The key of the gates' settings: other settings judge afresh. None holds under any."""
    lasting: bool = False
    """Whether it outlasts an unblock. A failed test doesn't: the machine may have been mended."""


def in_force(refusals: Sequence[Refusal], key: str) -> tuple[Refusal, ...]:
    return tuple(refusal for refusal in refusals if refusal.under in (None, key))


def standing(refusals: Sequence[Refusal], names: Collection[str]) -> Refusal | None:
    """The refusal of the work that has this tree or digest, if there is one."""
    return next((refusal for refusal in reversed(refusals) if refusal.of in names), None)


def with_more(refusals: Sequence[Refusal], more: Sequence[Refusal]) -> list[Refusal]:
    """The oldest go once there are many, and those that last go last."""
    every = [*(refusal for refusal in refusals if refusal not in more), *more]
    return sorted(every, key=lambda refusal: refusal.lasting)[-_MOST:]


def after_unblock(refusals: Sequence[Refusal]) -> list[Refusal]:
    return [refusal for refusal in refusals if refusal.lasting]
