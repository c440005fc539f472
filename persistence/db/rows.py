"""The type of each table's rows, so that mypy checks their columns. A test compares the two."""

from datetime import datetime
from typing import Any, Protocol


class ProjectRow(Protocol):
    name: str
    slug: str
    root: str
    first_commit: str
    settings: dict[str, Any]
    file_limits: dict[str, Any]
    mode: str
    cluster: str
    dashboard: str | None
    catching_up: bool
    base_try: dict[str, Any] | None
    reconciled: dict[str, Any] | None
    rebase_wanted: bool
    throttles: dict[str, Any]
    held_back: list[str]
    target_tip: str | None
    red_target: dict[str, Any] | None
    spent: int
    reserved: int
    planning: int
    downtimes: dict[str, Any]


class ModuleRow(Protocol):
    project: str
    name: str


class StoryRow(Protocol):
    project: str
    id: str
    ready: bool


class TaskRow(Protocol):
    project: str
    id: str
    position: int
    title: str
    description: str
    acceptance: list[str]
    check: str
    command: str
    touches: list[str]
    may_change: list[str]
    seal: str
    source: str
    imported: dict[str, Any] | None
    hold: str
    module: str
    story: str | None
    priority: int
    chain: int
    qa_runs: float
    branch: str
    status: str
    status_since: datetime
    owner: str | None
    checker: str | None
    attempt: int | None
    rework: bool
    corrections: int
    corrections_made: int
    conflicts: int
    gate_errors: int
    lost_checks: int
    resumes: int
    withheld: bool
    approved_for: str | None
    concern: str | None
    suspect: bool
    contested: list[str]
    paths: list[str] | None
    red_on: str | None
    stale: bool
    resume_at: str | None
    unsaved: dict[str, Any] | None
    refusals: list[dict[str, Any]]
    reason: str | None
    origin: str | None
    asks: str | None
    findings: str
    hint: str
    answers: list[dict[str, Any]]
    proposed_by: str | None
    first_coder: int
    commit: str | None
    held_in: str | None
    shipped: bool
    gated: str | None
    landed_at: datetime | None
    reverts: str | None
    spent: int
    reserved: int
    cost_unknown: bool
    coder_time: float


class TaskCountRow(Protocol):
    project: str
    status: str
    tasks: int
    cost_unknown: int


class DependencyRow(Protocol):
    project: str
    task: str
    needs: str


class RequestRow(Protocol):
    project: str
    key: str
    at: datetime
    status: int | None
    body: bytes | None


class BundleRow(Protocol):
    project: str
    task: str
    data: bytes


class SealRow(Protocol):
    project: str
    task: str
    check: str
    paths: list[str]
    contents: list[bytes]
    sources: list[str]
    tried: bool


class CheckpointRow(Protocol):
    project: str
    task: str
    conversation: bytes
    commit: str | None
    bundle: bytes | None


class AttemptRow(Protocol):
    id: int
    project: str
    task: str
    number: int
    agent: str
    epoch: int
    is_correction: bool
    coder: str
    coder_place: int
    worked: float
    denied: list[str]
    refused_hosts: list[str]
    no_coder: bool
    node: str
    log_path: str
    log_tail: str
    started_at: datetime
    ended_at: datetime | None
    outcome: str | None
    answer: str | None
    orphaned_by: str | None
    stranded: bool
    commit: str | None
    digest: str
    files: list[dict[str, Any]]
    summary: str
    cost: int | None
    cost_partial: bool
    review_cost: int


class VerdictRow(Protocol):
    id: int
    project: str
    attempt: int | None
    at: datetime
    gate: str
    ruling: str
    commit: str
    tree: str
    setup: str
    commands: list[str]
    findings: str
    guard: dict[str, Any] | None


class CommentRow(Protocol):
    id: int
    project: str
    task: str
    line: dict[str, Any]
    text: str
    sent: bool


class JUnitReportRow(Protocol):
    id: int
    project: str
    tree: str
    key: str
    report: dict[str, Any]


class ProofRow(Protocol):
    project: str
    key: str
    checker: str | None
    result: str | None
    detail: str


class PullRequestRow(Protocol):
    project: str
    task: str
    number: int
    commit: str
    state: str


class ForgePullRow(Protocol):
    project: str
    task: str
    repository: str
    number: int
    url: str
    attempt: int | None
    restacked: list[str]
    waiting: str
    person_after: datetime | None
    answered: list[int]
    finished: bool


class LandingRow(Protocol):
    project: str
    target: str
    expected: str | None
    commit: str
    bundle: bytes | None
    commits: dict[str, Any]
    in_doubt: bool


class ActorRow(Protocol):
    project: str
    name: str
    role: str
    duty: str
    epoch: int
    phase: str
    leaving: bool
    standby: bool
    pid: int | None
    node: str | None
    crashes: list[datetime]
    crash_total: int
    last_crash: str | None
    waiting: str | None
    waiting_until: datetime | None
    waiting_since: datetime | None
    wait_ended_at: datetime | None
    needs_person: bool


class AgentRow(Protocol):
    project: str
    name: str
    module: str
    extra: bool
    limits: dict[str, Any]
    consecutive_blocked: int
    tripped: bool
    trip_total: int


class AgentStateRow(Protocol):
    project: str
    name: str
    status: str
    task: str | None
    attempt: int | None
    paused_because: str | None


class ToldRow(Protocol):
    project: str
    need: str


class EventRow(Protocol):
    id: int
    project: str
    at: datetime
    type: str
    actor: str
    task: str | None
    agent: str | None
    data: dict[str, Any]


class MessageRow(Protocol):
    id: int
    project: str
    at: datetime
    kind: str
    addressee: str | None
    attempt: int | None
    epoch: int | None
    notice: str | None
    done_at: datetime | None
    failures: int
    error: str | None
    set_aside: bool
