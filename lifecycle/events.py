"""What the event log records, and what the outbox carries."""

from dataclasses import dataclass
from enum import StrEnum


class EventType(StrEnum):
    TASK_CREATED = "task.created"
    TASK_UPDATED = "task.updated"
    TASK_BECAME_CLAIMABLE = "task.became_claimable"
    TASK_CLAIMED = "task.claimed"
    TASK_SUBMITTED = "task.submitted"
    TASK_APPROVAL_WANTED = "task.approval_wanted"
    TASK_APPROVED = "task.approved"
    TASK_DENIED = "task.denied"
    TASK_PROOF_REQUESTED = "task.proof_requested"
    TASK_STANDS_UNPROVEN = "task.stands_unproven"
    TASK_FLAKY = "task.flaky"
    TASK_FLAGGED = "task.flagged"
    TASK_VERDICT = "task.verdict"
    TASK_CHANGES_REQUESTED = "task.changes_requested"
    TASK_GATE_RESOLVED = "task.gate_resolved"
    TASK_BLOCKED = "task.blocked"
    TASK_UNBLOCKED = "task.unblocked"
    TASK_CANCELLED = "task.cancelled"
    TASK_CONFLICTED = "task.conflicted"
    TASK_RESUMED = "task.resumed"
    TASK_HANDED_OVER = "task.handed_over"
    TASK_ANSWERED = "task.answered"
    TASK_RELEASED = "task.released"
    TASK_REOPENED = "task.reopened"
    TASK_AMENDED = "task.amended"
    TASK_AWAITS_GREEN = "task.awaits_green"
    TASK_LANDING = "task.landing"
    TASK_MERGED = "task.merged"
    TASK_DONE = "task.done"
    TASK_REVISED = "task.revised"
    TASK_RESTORED = "task.restored"
    TASK_SHIPPED = "task.shipped"
    PULL_REQUEST_OPENED = "pull_request.opened"
    PULL_REQUEST_ENDED = "pull_request.ended"
    ISSUE_UPDATED = "issue.updated"
    MERGE_BISECTING = "merge.bisecting"
    TARGET_RED = "target.red"
    REBASE_WANTED = "target.rebase_wanted"
    TARGET_RESTARTED = "target.restarted"
    QA_PROVED = "qa.proved"
    BASE_FOLLOWED = "base.followed"
    BASE_NOT_FOLLOWED = "base.not_followed"
    STORY_PROMOTED = "story.promoted"
    DEV_ADDED = "dev.added"
    DEV_IDLE = "dev.idle"
    DEV_WORKING = "dev.working"
    DEV_AWAITING_APPROVAL = "dev.awaiting_approval"
    DEV_AWAITING_GATE = "dev.awaiting_gate"
    DEV_IDLE_TRIPPED = "dev.idle_tripped"
    DEV_PAUSED = "dev.paused"
    DEV_REARMED = "dev.rearmed"
    DEV_STARTED = "dev.started"
    DEV_STOPPED = "dev.stopped"
    DEV_SHUTDOWN = "dev.shutdown"
    DEV_CRASHED = "dev.crashed"
    DEV_REHYDRATED = "dev.rehydrated"
    SERVICE_CRASHED = "service.crashed"
    ACTOR_WAITING = "actor.waiting"
    FLEET_UP = "fleet.up"
    FLEET_FINISHING = "fleet.finishing"
    FLEET_DOWN = "fleet.down"
    LIMITS_CHANGED = "limits.changed"
    OUTBOX_SET_ASIDE = "outbox.set_aside"


class Kind(StrEnum):
    """The kinds of outbox row."""

    CLAIMABLE = "task.became_claimable"
    CHANGES_REQUESTED = "task.changes_requested"
    GATE_RESOLVED = "task.gate_resolved"
    REVIEW_WANTED = "review.wanted"
    CHECK_UNWANTED = "check.unwanted"
    MERGE_QUEUE_CHANGED = "merge_queue.changed"
    ROSTER_CHANGED = "roster.changed"
    NUDGE = "actor.nudge"
    STOP = "actor.stop"
    NOTICE = "person.notice"


@dataclass(frozen=True)
class Message:
    kind: Kind
    addressee: str | None = None
    """Left out where the kind alone says who reads it."""
    attempt: int | None = None
    epoch: int | None = None
