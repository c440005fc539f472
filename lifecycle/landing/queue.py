"""Which of the tasks that may land are tried next, and how many together."""

from collections.abc import Mapping, Sequence
from math import inf

from lifecycle.landing.snapshot import Queued, Snapshot
from lifecycle.landing.target import BaseFault, BaseMergeResult
from lifecycle.waiting.wait import Wait, WaitKind

FIRST_AFTER_CONFLICTS = 2
_ALONE_AFTER_LOST_CHECKS = 3


def in_order(snapshot: Snapshot, held: Mapping[str, Wait]) -> list[Queued]:
    free = [queued for queued in snapshot.queue if queued.task not in held]
    free.sort(key=lambda q: (q.conflicts < FIRST_AFTER_CONFLICTS, not q.suspect, -q.conflicts))
    return sorted(free, key=lambda q: q.landed_at or inf)  # in the order in which they first did


def batch_size(limit: int, free: Sequence[Queued]) -> int:
    """The members of a red batch are suspects. Trying half of them at a time finds the culprit."""
    if any(queued.lost_checks >= _ALONE_AFTER_LOST_CHECKS for queued in free):
        return 1  # a change whose tests kill the merger must not take the others with it
    suspects = sum(queued.suspect for queued in free)
    return min(limit, max(suspects // 2, 1)) if suspects else limit


def one_at_a_time(snapshot: Snapshot, held: Mapping[str, Wait]) -> list[Queued]:
    """Where each head must be checked on the tip, any other landing would void that check."""
    free = in_order(snapshot, held)
    if any(queued.restacked for queued in free):
        return sorted(free, key=lambda queued: not queued.restacked)
    ahead = (held[queued.task] for queued in snapshot.queue if queued.restacked)
    return [] if any(w.kind is WaitKind.FORGE and not w.needs_person for w in ahead) else free


def is_worth_following(
    lag: BaseMergeResult, failed: BaseMergeResult | None, *, is_idle: bool
) -> bool:
    """A task that landed may have cured a failure, but tasks that wait come before a retry."""
    if failed is None or failed.base != lag.base:
        return True
    if failed.target == lag.target:
        return failed.fault == BaseFault.PULL_REQUEST  # which may be ready by now
    return is_idle or failed.halts
