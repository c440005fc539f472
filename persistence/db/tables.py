"""The schema. Changing it takes a new migration; a test compares the two."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, cast, get_type_hints

from sqlalchemy import (
    CheckConstraint,
    ForeignKeyConstraint,
    Index,
    UniqueConstraint,
    select,
)
from sqlalchemy.dialects.postgresql import JSON

from lifecycle.agents.fleet import Duty, FleetMode, Phase, Role
from lifecycle.agents.state import HOLDING, AgentStatus, Answer
from lifecycle.backlog.reimport import HoldKind
from lifecycle.gates.guard import Concern
from lifecycle.gates.proof import Proof
from lifecycle.gates.qa_probe import ProbeResult
from lifecycle.gates.verdict import Ruling
from lifecycle.task.state import CHECKED, HELD, Ask, Origin, ProofRequest, Stage, TaskStatus
from persistence.db.declaring import (
    Json,
    Key,
    Serial,
    SmallInt,
    Stamp,
    among,
    index,
    one_of,
    or_default,
    refers,
    table,
)

if TYPE_CHECKING:
    from persistence.db.declaring import TableOf


class _OfProject:
    project: Key[str]


class _OfTask(_OfProject):
    """At most one for each task."""

    task: Key[str]


class _Numbered:
    id: Key[Serial[int]]
    project: str


def _of_attempt() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["attempt"], ["attempts.id"])


# The project


class ProjectRow:
    name: Key[str]
    slug: str  # its Ray namespace, and its folder on a node
    root: str
    first_commit: str = ""  # by which its repository is known
    settings: Json
    file_limits: Json
    mode: str = FleetMode.DOWN
    cluster: str = ""  # the Ray that its fleet was last started on
    dashboard: str | None  # that Ray's
    catching_up: bool = False  # claims wait while the merger brings the base into the target
    base_try: Json | None  # the last try at that, if it failed
    reconciled: Json | None  # the tips with which the records agree
    rebase_wanted: bool = False
    rebase_is_automatic: bool = False  # nobody asked for the one that is wanted
    rebase_leaves: list[str] = []  # the commits that its command said it would leave behind
    replay: Json | None  # what is to be put back on the target since it started again
    throttles: Json = {}  # by module
    held_back: list[str] = []  # modules whose agents found only tasks that overlap work under way
    target_tip: str | None  # as the merger last saw it; the base's until the target exists
    red_target: Json | None  # the last tip found to fail QA by itself
    has_links: bool = False  # a task of it has depended on another project's
    spent: int = 0
    reserved: int = 0
    planning: int = 0  # the part of `spent` that is no task's
    downtimes: Json = {}  # of coders with a fallback


projects = table(
    "projects",
    ProjectRow,
    UniqueConstraint("slug"),
    one_of("mode", FleetMode),
    CheckConstraint("spent >= 0 AND reserved >= 0", name="money_is_not_negative"),
)


class ModuleRow(_OfProject):
    name: Key[str]


modules = table("modules", ModuleRow)


class StoryRow(_OfProject):
    id: Key[str]
    ready: bool


stories = table("stories", StoryRow)


# A task's record: what is asked, what was submitted for it, and what was said in reply


class _Task(_OfProject):
    id: Key[str]
    position: Serial[int]
    title: str
    description: str = ""
    acceptance: list[str] = []
    check: str = ""
    command: str = ""
    touches: list[str] = []
    may_change: list[str] = []
    seal: str = ""  # the label of its sealed check
    module: str
    story: str | None
    priority: int = 0
    chain: int = 0  # the length of the longest chain of tasks that wait for it
    unmet_needs: int = 0  # its dependencies that have not merged, as triggers count them
    branch: str
    proposed_by: str | None  # the task whose coder did
    reverts: str | None  # the task that it takes out
    status: str = TaskStatus.TODO
    status_since: Stamp
    moved_at: Stamp  # when something last happened to it
    owner: str | None
    checker: str | None  # the gatekeeper or merger that has it in hand
    attempt: int | None  # its latest
    change: int | None  # its present one
    open_findings: int | None  # the first of the findings that are still to fix
    rework: bool = False
    corrections: int = 0
    conflicts: int = 0
    resumes: int = 0
    first_coder: int = 0
    resume_at: str | None
    proof_request: str | None
    reason: str | None
    origin: str | None
    asks: str | None
    spent: int = 0
    reserved: int = 0
    cost_unknown: bool = False


class ChangeState:
    """How far a change has got. A commit that is made anew, with no coder, keeps this."""

    withheld: bool = False
    approved_for: str | None
    gate_errors: int = 0
    lost_checks: int = 0
    red_on: str | None  # the red tip of the target on which it waits
    stale: bool = False  # its branch or the target has moved, so it may have to be made anew
    suspect: bool = False  # it was in a red batch whose culprit is not found yet
    contested: list[str] = []  # the task's files, when it last conflicted
    landed_at: datetime | None  # while it is lost, reverted or landing again: when it first did
    held_in: str | None  # once merged: its own commit, or a person's squash or rebase of it
    shipped: bool = False  # the base holds it
    was_shipped: bool = False  # the base has held it since it landed
    undone: bool = False  # it is a revert, and a person has reverted it in turn


class _Change(ChangeState):
    """A task that was done already has one with no commit, held in the tip that showed it."""

    commit: str | None  # once it has landed, the one that it landed as
    submitted: str | None  # the commit that its verdicts name
    summary: str = ""
    digest: str = ""  # the same for the same change on another parent
    paths: list[str] | None  # unless there are very many
    concern: str | None  # the guard's
    proof: str | None


class TaskRow(_Task, _Change):
    """A task is read with its present change. If it has none, these columns are empty."""

    has_bundle: bool


class ChangeRow(_Change, _Numbered):
    task: str
    attempt: int | None
    at: Stamp
    asked: Json  # the wording that it was coded from
    files: list[Json] = []  # with their counts of lines
    bundle: bytes | None  # the commit itself, while it may not be pushed
    standing: bytes | None  # the same, while a request for its proof is open
    qa_runs: float = 0  # a batch's are shared


UNSHIPPED = "held_in IS NOT NULL AND NOT shipped"

tasks = cast(
    "TableOf[TaskRow]",
    table(
        "tasks",
        _Task,
        refers("module", "modules", "name"),
        refers("story", "stories"),
        one_of("status", TaskStatus),
        one_of("origin", Origin),
        one_of("resume_at", Stage),
        one_of("asks", Ask),
        one_of("proof_request", ProofRequest),
        CheckConstraint("asks IS NULL OR status = 'blocked'", name="asks_while_blocked"),
        CheckConstraint(
            "(status = 'blocked') = (reason IS NOT NULL) AND (reason IS NULL) = (origin IS NULL)",
            name="blocked_with_reason",
        ),
        CheckConstraint(f"owner IS NULL OR {among('status', HELD)}", name="owned_while_held"),
        CheckConstraint(f"checker IS NULL OR {among('status', CHECKED)}", name="checked_in_turn"),
        CheckConstraint(f"change IS NOT NULL OR NOT {among('status', CHECKED)}", name="has_change"),
        CheckConstraint(f"reserved = 0 OR {among('status', HELD)}", name="reserved_while_held"),
        index(
            "tasks_claim_order",
            "module",
            "unmet_needs",
            "rework DESC",
            "priority DESC",
            "chain DESC",
            "position",
            where="status = 'todo'",
        ),
        index("tasks_by_status", "status", "status_since", "position"),
        index(
            "tasks_to_do_by_story",
            "story",
            "priority",
            where="status = 'todo' AND story IS NOT NULL",
        ),
        index("tasks_in_order", "position"),
        index("tasks_in_hand", where="checker IS NOT NULL"),
        index("tasks_conflicted", "status", where="conflicts > 0"),
        index("tasks_proposed", "proposed_by", where="proposed_by IS NOT NULL"),
        index("tasks_reverting", "reverts", where="reverts IS NOT NULL"),
        index("tasks_by_branch", "branch", unique=True),
        index("tasks_by_change", "change", where="change IS NOT NULL", unique=True),
    ),
)

changes = table(
    "changes",
    ChangeRow,
    refers("task", "tasks"),
    _of_attempt(),
    one_of("concern", Concern),
    one_of("proof", Proof),
    CheckConstraint("(commit IS NULL) = (submitted IS NULL)", name="has_commit"),
    CheckConstraint("held_in IS NOT NULL OR NOT shipped", name="shipped_once_merged"),
    index("changes_by_task", "task"),
    index("changes_withheld", where="withheld"),
    index("changes_approved", where="approved_for IS NOT NULL AND held_in IS NULL"),
    index("changes_of_concern", where="concern IS NOT NULL"),
    index("changes_unshipped", where=UNSHIPPED),
)

WITH_CHANGE = tasks.outerjoin(changes, changes.c.id == tasks.c.change)
tasks.info["rows"] = select(
    tasks,
    *(or_default(changes.c[name]) for name in get_type_hints(_Change)),
    changes.c.bundle.is_not(None).label("has_bundle"),
).select_from(WITH_CHANGE)


class FeedbackRow(_Numbered):
    """Append-only, like the events."""

    task: str
    attempt: int | None  # the task's latest at the time
    at: Stamp
    author: str
    kind: str
    text: str
    data: Json


feedback = table(
    "feedback",
    FeedbackRow,
    refers("task", "tasks"),
    _of_attempt(),
    index("feedback_by_task", "task", "id"),
)


class AttemptRow(_Numbered):
    task: str
    number: SmallInt[int]
    agent: str
    epoch: int
    is_correction: bool = False
    coder: str = ""
    coder_place: int = 0
    worked: float = 0  # seconds, if it handed over
    coder_time: float = 0  # seconds, if its cost is unknown
    denied: list[str] = []
    refused_hosts: list[str] = []
    no_coder: bool = False  # it ended without one having been started
    node: str = ""
    log_path: str = ""
    log_tail: str = ""
    started_at: Stamp
    ended_at: datetime | None
    outcome: str | None
    answer: str | None
    corrections: int = 0  # those that its work cost the task
    orphaned_by: str | None  # how its agent died, if under it
    stranded: bool = False  # its worktree holds edits that could not be saved
    unsaved: Json | None  # where finished edits are that could not be committed
    commit: str | None
    summary: str = ""
    cost: int | None
    cost_partial: bool = False
    review_cost: int = 0


attempts = table(
    "attempts",
    AttemptRow,
    refers("task", "tasks"),
    one_of("answer", Answer),
    CheckConstraint("(ended_at IS NULL) = (outcome IS NULL)", name="ended_with_outcome"),
    index("attempts_by_task", "task", "number", unique=True),
    index("attempts_one_open_per_task", "task", where="ended_at IS NULL", unique=True),
    index("attempts_in_order", "id"),
    index("attempts_stranded", where="stranded"),
)


class CheckpointRow(_OfTask):
    """How far the built-in coder has got."""

    conversation: bytes


checkpoints = table("checkpoints", CheckpointRow, refers("task", "tasks"))


class AutosaveRow(_OfTask):
    """The edits of its open attempt, in case that attempt's node is lost. They are unscanned."""

    commit: str
    bundle: bytes
    saved_at: Stamp


autosaves = table("autosaves", AutosaveRow, refers("task", "tasks"))


# The backlog


class TaskCountRow(_OfProject):
    """Kept by triggers on `tasks`, so that a look at the project never has to count them."""

    status: Key[str]
    tasks: int = 0
    cost_unknown: int = 0


task_counts = table("task_counts", TaskCountRow)


class DependencyRow(_OfTask):
    needs: Key[str]


dependencies = table(
    "dependencies",
    DependencyRow,
    refers("task", "tasks"),
    refers("needs", "tasks"),
    index("dependencies_by_need", "needs"),
)


class ForeignDependencyRow(DependencyRow):
    """No key leads to the other task: checking one would lock its row against claims."""

    other_project: str
    other_task: str
    is_met: bool = False  # as our merger last found
    missed_at: datetime | None  # the task's `moved_at`, if it was merged and not in its target
    last_held_in: str | None  # once it is no longer met: the commit that was used until then


foreign_dependencies = table(
    "foreign_dependencies",
    ForeignDependencyRow,
    refers("task", "tasks"),
    Index("foreign_dependencies_by_other", "other_project"),
)


class ImportRow(_OfTask):
    source: str = ""  # the backlog file that the task came from
    imported: Json | None  # its fields, as that file last had them
    hold: str = ""  # why that file does not ask for it to run
    hold_kind: str = HoldKind.OTHER


imports = table("imports", ImportRow, refers("task", "tasks"), one_of("hold_kind", HoldKind))


# The gates


class SealRow(_OfTask):
    check: str
    paths: list[str]
    contents: list[bytes]
    sources: list[str]
    tried: bool = False  # it has been run on the target


seals = table("seals", SealRow, refers("task", "tasks"))


class VerdictRow(_Numbered):
    attempt: int | None  # none for a merge of the base
    at: Stamp
    gate: str
    ruling: str
    commit: str
    tree: str = ""
    setup: str = ""
    used: Json | None  # by used project, its commit
    commands: list[str]
    findings: str = ""
    guard: Json | None
    proof: Json | None
    notes: Json | None
    exam: Json | None
    seconds: float = 0
    setup_seconds: float = 0


verdicts = table(
    "verdicts",
    VerdictRow,
    _of_attempt(),
    one_of("ruling", Ruling),
    Index("verdicts_by_attempt", "attempt"),
    index("verdicts_by_tree", "tree"),
)


class JUnitReportRow(_Numbered):
    """The tests that passed on a recent tree, so that the guard need not run them again."""

    tree: str
    key: str  # of the settings under which it was written
    report: Json


junit_reports = table("junit_reports", JUnitReportRow, index("junit_reports_by_tree", "tree"))


class QaProbeRow(_OfProject):
    """Whether QA can fail, for each setting of it that a fleet has run with."""

    key: Key[str]
    checker: str | None  # the gatekeeper that is finding out
    result: str | None
    detail: str = ""


qa_probes = table("qa_probes", QaProbeRow, one_of("result", ProbeResult))


# Landing, and the forge


class LandingRow(_OfProject):
    """The push that the merger is making, or died making."""

    target: str
    expected: str | None
    commit: str
    bundle: bytes | None
    commits: Annotated[Json, {"type_": JSON}]  # not JSONB, which would lose their order
    in_doubt: bool = False  # a merger died with it, and its push may still be under way


landings = table("landings", LandingRow)


class PullRequestRow(_OfTask):
    """Until a forge has one, it is only a number of Rota's own: no repository, and finished."""

    repository: str
    number: int
    url: str
    commit: str
    finished: bool = False  # the forge has nothing more to hear of it
    answered: list[int] = []  # the reviews that the coder was given
    attempt: int | None  # the one that the rest is about
    restacked: list[str] = []
    wait_kind: str | None
    waiting: str = ""
    person_after: datetime | None


pull_requests = table(
    "pull_requests",
    PullRequestRow,
    refers("task", "tasks"),
    index("pull_requests_by_number", "number"),
)


class ClosedIssueRow(_OfTask):
    """Rota has closed the task's issue."""


closed_issues = table("closed_issues", ClosedIssueRow, refers("task", "tasks"))


# The fleet


class ActorRow(_OfProject):
    """Every actor of a project, and its latest incarnation."""

    name: Key[str]
    role: str
    duty: str = Duty.ON
    epoch: int = 0
    phase: str = Phase.GONE
    leaving: bool = False  # this incarnation was told to go, so its death is no crash
    standby: bool = False  # on duty, and not to be started until there is work for it
    pid: SmallInt[int | None]
    node: str | None
    crashes: list[datetime] = []
    crash_total: int = 0
    last_crash: str | None
    waiting: str | None
    waiting_until: datetime | None
    waiting_since: datetime | None  # it outlasts the tries between two waits
    wait_ended_at: datetime | None
    needs_person: bool = False
    step: str | None  # of the check that it is running
    step_since: datetime | None


actors = table(
    "actors",
    ActorRow,
    one_of("role", Role),
    one_of("duty", Duty),
    one_of("phase", Phase),
    CheckConstraint("(phase = 'alive') = (pid IS NOT NULL)", name="alive_with_pid"),
)


class AgentRow(_OfProject):
    """The roster: what an agent keeps through a crash."""

    name: Key[str]
    module: str
    extra: bool = False
    limits: Json
    consecutive_blocked: int = 0
    tripped: bool = False
    trip_total: int = 0


agents = table(
    "agents", AgentRow, refers("name", "actors", "name"), refers("module", "modules", "name")
)


class AgentStateRow(_OfProject):
    """What a shutdown keeps and a crash deletes."""

    name: Key[str]
    status: str
    task: str | None
    attempt: int | None
    paused_because: str | None


agent_states = table(
    "agent_states",
    AgentStateRow,
    refers("name", "agents", "name"),
    refers("task", "tasks"),
    _of_attempt(),
    UniqueConstraint("attempt"),
    one_of("status", [s for s in AgentStatus if s not in ("stopped", "crashed")]),
    CheckConstraint(
        f"{among('status', HOLDING)} = (task IS NOT NULL) AND (task IS NULL) = (attempt IS NULL)",
        name="holds_with_status",
    ),
)


# Messages


class EventRow(_Numbered):
    """Append-only: a trigger refuses updates, and deletes but those of `rota forget`."""

    at: Stamp
    type: str
    actor: str
    task: str | None
    agent: str | None
    data: Json


events = table(
    "events", EventRow, index("events_in_order", "id"), index("events_by_task", "task", "id")
)


class MessageRow(_Numbered):
    at: Stamp
    kind: str
    addressee: str | None
    attempt: int | None
    epoch: int | None
    notice: str | None  # what to tell a person
    done_at: datetime | None
    failures: int = 0
    error: str | None
    set_aside: bool = False


outbox = table("outbox", MessageRow, index("outbox_undelivered", "id", where="done_at IS NULL"))


class SentNoticeRow(_OfProject):
    """A need that a person has been told of, for as long as it lasts."""

    need: Key[str]


sent_notices = table("sent_notices", SentNoticeRow)


class RequestRow(_OfProject):
    """An HTTP request that came with an idempotency key, and its answer once it has one."""

    key: Key[str]
    at: Stamp
    status: SmallInt[int | None]
    body: bytes | None


requests = table("requests", RequestRow)
