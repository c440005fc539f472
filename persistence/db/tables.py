"""The schema. Changing it takes a new migration; a test compares the two."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON, JSONB
from sqlalchemy.schema import SchemaItem

from lifecycle.agents.fleet import Duty, FleetMode, Phase, Role
from lifecycle.agents.state import HOLDING, AgentStatus, Answer
from lifecycle.gates.guard import Concern
from lifecycle.gates.qa_probe import ProbeResult
from lifecycle.gates.verdict import Ruling
from lifecycle.task.state import CHECKED, HELD, Ask, Origin, Stage, TaskStatus
from persistence.db import rows

# Everything lives in a schema of its own, so Rota can share a database with other programs.
SCHEMA = "rota"
metadata = MetaData(schema=SCHEMA, naming_convention={"ck": "%(table_name)s_%(constraint_name)s"})

UNSHIPPED = "status = 'merged' AND NOT shipped AND commit IS NOT NULL"

R = TypeVar("R")

if TYPE_CHECKING:

    class TableOf(Table, Generic[R]):
        """A table whose rows have this type."""


def _table(row: Callable[[], R], name: str, *items: SchemaItem) -> "TableOf[R]":
    return cast("TableOf[R]", Table(name, metadata, *items, info={"row": row}))


def _among(column: str, values: Iterable[str]) -> str:
    return f"{column} IN ({', '.join(repr(str(value)) for value in values)})"


def _one_of(column: str, values: Iterable[str]) -> CheckConstraint:
    return CheckConstraint(_among(column, values), name=f"known_{column}")


def _project(*, key: bool = True) -> Column[str]:
    return Column("project", Text, ForeignKey("projects.name"), primary_key=key, nullable=False)


def _serial() -> Column[int]:
    return Column("id", BigInteger, Identity(), primary_key=True)


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False, server_default="")


def _count(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, server_default="0")


def _flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default="false")


def _stamp(name: str) -> Column[Any]:
    now = func.clock_timestamp()
    return Column(name, DateTime(timezone=True), nullable=False, server_default=now)


def _refers(column: str, table: str, key: str = "id") -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["project", column], [f"{table}.project", f"{table}.{key}"])


projects = _table(
    rows.ProjectRow,
    "projects",
    Column("name", Text, primary_key=True),
    Column("slug", Text, nullable=False, unique=True),  # its Ray namespace and folder on a node
    Column("root", Text, nullable=False),
    _text("first_commit"),  # by which its repository is known
    Column("settings", JSONB, nullable=False),
    Column("file_limits", JSONB, nullable=False),
    Column("mode", Text, nullable=False, server_default=FleetMode.DOWN.value),
    _text("cluster"),  # the Ray that its fleet was last started on
    Column("dashboard", Text),  # that Ray's
    _flag("catching_up"),  # claims wait while the merger brings the base into the target
    Column("base_try", JSONB(none_as_null=True)),  # the last try at that, if it failed
    Column("reconciled", JSONB(none_as_null=True)),  # the tips with which the records agree
    _flag("rebase_wanted"),
    Column("throttles", JSONB, nullable=False, server_default="{}"),  # by module
    # Modules in which an agent found only tasks that overlap work under way.
    Column("held_back", ARRAY(Text), nullable=False, server_default="{}"),
    Column("target_tip", Text),  # as the merger last saw it; the base's until the target exists
    Column("red_target", JSONB(none_as_null=True)),  # the last tip found to fail QA by itself
    _count("spent"),
    _count("reserved"),
    _count("planning"),  # the part of `spent` that is no task's
    Column("downtimes", JSONB, nullable=False, server_default="{}"),  # of coders with a fallback
    _one_of("mode", FleetMode),
    CheckConstraint("spent >= 0 AND reserved >= 0", name="money_is_not_negative"),
)

modules = _table(rows.ModuleRow, "modules", _project(), Column("name", Text, primary_key=True))

stories = _table(
    rows.StoryRow,
    "stories",
    _project(),
    Column("id", Text, primary_key=True),
    Column("ready", Boolean, nullable=False),
)

tasks = _table(
    rows.TaskRow,
    "tasks",
    _project(),
    Column("id", Text, primary_key=True),
    Column("position", BigInteger, Identity(), nullable=False),
    Column("title", Text, nullable=False),
    _text("description"),
    Column("acceptance", ARRAY(Text), nullable=False, server_default="{}"),
    _text("check"),
    _text("command"),
    Column("touches", ARRAY(Text), nullable=False, server_default="{}"),
    Column("may_change", ARRAY(Text), nullable=False, server_default="{}"),
    _text("seal"),  # the label of its sealed check
    _text("source"),  # the backlog file that it came from
    Column("imported", JSONB(none_as_null=True)),  # its fields, as that file last had them
    _text("hold"),  # why that file does not ask for it to run
    Column("module", Text, nullable=False),
    Column("story", Text),
    _count("priority"),
    _count("chain"),  # the length of the longest chain of tasks that wait for it
    Column("qa_runs", Double, nullable=False, server_default="0"),  # a batch's are shared
    Column("branch", Text, nullable=False),
    Column("status", Text, nullable=False, server_default=TaskStatus.TODO.value),
    _stamp("status_since"),
    Column("owner", Text),
    Column("checker", Text),  # the gatekeeper or merger that has it in hand
    Column("attempt", BigInteger),  # its latest
    _flag("rework"),
    _count("corrections"),
    _count("corrections_made"),  # an unblock does not reset this one
    _count("conflicts"),
    _count("gate_errors"),
    _count("lost_checks"),
    _count("resumes"),
    _flag("withheld"),
    Column("approved_for", Text),
    Column("concern", Text),  # the guard's, about its commit
    _flag("suspect"),  # it was in a red batch whose culprit is not found yet
    Column("contested", ARRAY(Text), nullable=False, server_default="{}"),  # its files, on conflict
    Column("paths", ARRAY(Text)),  # the files that its commit changes, unless there are very many
    Column("red_on", Text),  # the red tip of the target on which it waits
    _flag("stale"),  # its branch or the target has moved, so its commit may have to be made anew
    Column("resume_at", Text),
    Column("unsaved", JSONB(none_as_null=True)),  # finished edits that could not be committed
    Column("refusals", JSONB, nullable=False, server_default="[]"),
    Column("reason", Text),
    Column("origin", Text),
    Column("asks", Text),
    _text("findings"),
    _text("hint"),
    Column("answers", JSONB, nullable=False, server_default="[]"),  # to its coders' questions
    Column("proposed_by", Text),  # the task whose coder did
    _count("first_coder"),
    Column("commit", Text),
    Column("held_in", Text),  # a person's commit that holds its change, in place of its own
    _flag("shipped"),  # the base holds it
    Column("gated", Text),  # while it lands again: the commit that its verdicts name
    Column("landed_at", DateTime(timezone=True)),  # and when it first did
    Column("reverts", Text),  # the task that it takes out
    _count("spent"),
    _count("reserved"),
    _flag("cost_unknown"),
    Column("coder_time", Double, nullable=False, server_default="0"),  # seconds, of unknown cost
    _refers("module", "modules", "name"),
    _refers("story", "stories"),
    _one_of("status", TaskStatus),
    _one_of("origin", Origin),
    _one_of("resume_at", Stage),
    _one_of("concern", Concern),
    _one_of("asks", Ask),
    CheckConstraint("asks IS NULL OR status = 'blocked'", name="asks_while_blocked"),
    CheckConstraint(
        "(status = 'blocked') = (reason IS NOT NULL) AND (reason IS NULL) = (origin IS NULL)",
        name="blocked_with_reason",
    ),
    CheckConstraint(f"owner IS NULL OR {_among('status', HELD)}", name="owned_while_held"),
    CheckConstraint(f"checker IS NULL OR {_among('status', CHECKED)}", name="checked_in_turn"),
    CheckConstraint(
        f"commit IS NOT NULL OR NOT {_among('status', CHECKED)}",
        name="checked_with_commit",
    ),
    CheckConstraint("NOT withheld OR status = 'in_review'", name="withheld_in_review"),
    CheckConstraint(
        f"approved_for IS NULL OR {_among('status', CHECKED)}", name="approved_while_checked"
    ),
    CheckConstraint(f"red_on IS NULL OR {_among('status', CHECKED)}", name="red_while_checked"),
    CheckConstraint(f"reserved = 0 OR {_among('status', HELD)}", name="reserved_while_held"),
    Index(
        "tasks_claim_order",
        "project",
        "module",
        text("rework DESC"),
        text("priority DESC"),
        text("chain DESC"),
        "position",
        postgresql_where=text("status = 'todo'"),
    ),
    Index("tasks_by_status", "project", "status", "status_since", "position"),
    Index(
        "tasks_to_do_by_story",
        "project",
        "story",
        "priority",
        postgresql_where=text("status = 'todo' AND story IS NOT NULL"),
    ),
    Index("tasks_in_order", "project", "position"),
    Index("tasks_in_hand", "project", postgresql_where=text("checker IS NOT NULL")),
    Index("tasks_withheld", "project", postgresql_where=text("withheld")),
    Index("tasks_approved", "project", postgresql_where=text("approved_for IS NOT NULL")),
    Index("tasks_of_concern", "project", "status", postgresql_where=text("concern IS NOT NULL")),
    Index("tasks_unshipped", "project", postgresql_where=text(UNSHIPPED)),
    Index("tasks_conflicted", "project", "status", postgresql_where=text("conflicts > 0")),
    Index(
        "tasks_proposed", "project", "proposed_by", postgresql_where=text("proposed_by IS NOT NULL")
    ),
    Index("tasks_by_branch", "project", "branch", unique=True),
)

# Kept by triggers on `tasks`, so that a look at the project never has to count them.
task_counts = _table(
    rows.TaskCountRow,
    "task_counts",
    _project(),
    Column("status", Text, primary_key=True),
    _count("tasks"),
    _count("cost_unknown"),
)

dependencies = _table(
    rows.DependencyRow,
    "dependencies",
    _project(),
    Column("task", Text, primary_key=True),
    Column("needs", Text, primary_key=True),
    _refers("task", "tasks"),
    _refers("needs", "tasks"),
    Index("dependencies_by_need", "project", "needs"),
)

# The HTTP requests that came with an idempotency key, each with its answer once it has one.
requests = _table(
    rows.RequestRow,
    "requests",
    _project(),
    Column("key", Text, primary_key=True),
    _stamp("at"),
    Column("status", Integer),
    Column("body", LargeBinary),
)

# A task's latest commit, while it may not be pushed.
bundles = _table(
    rows.BundleRow,
    "bundles",
    _project(),
    Column("task", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
    _refers("task", "tasks"),
)

seals = _table(
    rows.SealRow,
    "seals",
    _project(),
    Column("task", Text, primary_key=True),
    Column("check", Text, nullable=False),
    Column("paths", ARRAY(Text), nullable=False),
    Column("contents", ARRAY(LargeBinary), nullable=False),
    Column("sources", ARRAY(Text), nullable=False),
    _flag("tried"),  # it has been run on the target
    _refers("task", "tasks"),
)

# How far a coder has got: its conversation, and the edits that go with it.
checkpoints = _table(
    rows.CheckpointRow,
    "checkpoints",
    _project(),
    Column("task", Text, primary_key=True),
    Column("conversation", LargeBinary, nullable=False),
    Column("commit", Text),
    Column("bundle", LargeBinary),
    _refers("task", "tasks"),
)

attempts = _table(
    rows.AttemptRow,
    "attempts",
    _serial(),
    _project(key=False),
    Column("task", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("agent", Text, nullable=False),
    Column("epoch", BigInteger, nullable=False),
    _flag("is_correction"),
    _text("coder"),
    _count("coder_place"),
    Column("worked", Double, nullable=False, server_default="0"),  # seconds, if it handed over
    Column("denied", ARRAY(Text), nullable=False, server_default="{}"),
    Column("refused_hosts", ARRAY(Text), nullable=False, server_default="{}"),
    _flag("no_coder"),  # it ended without one having been started
    _text("node"),
    _text("log_path"),
    _text("log_tail"),
    _stamp("started_at"),
    Column("ended_at", DateTime(timezone=True)),
    Column("outcome", Text),
    Column("answer", Text),
    Column("orphaned_by", Text),  # how its agent died, if under it
    _flag("stranded"),  # its worktree holds edits that could not be saved
    Column("commit", Text),
    _text("digest"),  # of what that commit changes
    Column("files", JSONB, nullable=False, server_default="[]"),  # with their counts of lines
    _text("summary"),
    Column("cost", BigInteger),
    _flag("cost_partial"),
    _count("review_cost"),
    _refers("task", "tasks"),
    _one_of("answer", Answer),
    CheckConstraint("(ended_at IS NULL) = (outcome IS NULL)", name="ended_with_outcome"),
    Index("attempts_by_task", "project", "task", "number", unique=True),
    Index(
        "attempts_one_open_per_task",
        "project",
        "task",
        unique=True,
        postgresql_where=text("ended_at IS NULL"),
    ),
    Index("attempts_in_order", "project", "id"),
    Index("attempts_stranded", "project", postgresql_where=text("stranded")),
)

verdicts = _table(
    rows.VerdictRow,
    "verdicts",
    _serial(),
    _project(key=False),
    Column("attempt", BigInteger, ForeignKey("attempts.id")),  # none for a merge of the base
    _stamp("at"),
    Column("gate", Text, nullable=False),
    Column("ruling", Text, nullable=False),
    Column("commit", Text, nullable=False),
    _text("tree"),
    _text("setup"),
    Column("commands", ARRAY(Text), nullable=False),
    _text("findings"),
    Column("guard", JSONB(none_as_null=True)),
    _one_of("ruling", Ruling),
    Index("verdicts_by_attempt", "attempt"),
    Index("verdicts_by_tree", "project", "tree"),
)

# A person's, on lines of a task's diff.
comments = _table(
    rows.CommentRow,
    "comments",
    _serial(),
    _project(key=False),
    Column("task", Text, nullable=False),
    Column("line", JSONB, nullable=False),
    Column("text", Text, nullable=False),
    _flag("sent"),  # to the coder
    _refers("task", "tasks"),
    Index("comments_by_task", "project", "task"),
)

# The tests that passed on the latest trees, so that the guard need not run the target's again.
junit_reports = _table(
    rows.JUnitReportRow,
    "junit_reports",
    _serial(),
    _project(key=False),
    Column("tree", Text, nullable=False),
    Column("key", Text, nullable=False),  # of the settings under which it was written
    Column("report", JSONB, nullable=False),
    Index("junit_reports_by_tree", "project", "tree"),
)

# Whether QA can fail, for each setting of it that a fleet has run with.
proofs = _table(
    rows.ProofRow,
    "proofs",
    _project(),
    Column("key", Text, primary_key=True),
    Column("checker", Text),  # the gatekeeper that is finding out
    Column("result", Text),
    _text("detail"),
    _one_of("result", ProbeResult),
)

pull_requests = _table(
    rows.PullRequestRow,
    "pull_requests",
    _project(),
    Column("task", Text, primary_key=True),
    Column("number", BigInteger, nullable=False),
    Column("commit", Text, nullable=False),
    Column("state", Text, nullable=False),
    _refers("task", "tasks"),
    _one_of("state", ["open", "merged", "closed"]),
    Index("pull_requests_by_number", "project", "number", unique=True),
)

# A task's pull request on a forge.
forge_pulls = _table(
    rows.ForgePullRow,
    "forge_pulls",
    _project(),
    Column("task", Text, primary_key=True),
    Column("repository", Text, nullable=False),
    Column("number", BigInteger, nullable=False),
    Column("url", Text, nullable=False),
    Column("attempt", BigInteger),  # the one that the next three columns are about
    Column("restacked", ARRAY(Text), nullable=False, server_default="{}"),
    _text("waiting"),
    Column("person_after", DateTime(timezone=True)),
    Column("answered", ARRAY(BigInteger), nullable=False, server_default="{}"),
    _flag("finished"),
    _refers("task", "tasks"),
)

# The push that the merger is making, or died making.
landings = _table(
    rows.LandingRow,
    "landings",
    _project(),
    Column("target", Text, nullable=False),
    Column("expected", Text),
    Column("commit", Text, nullable=False),
    Column("bundle", LargeBinary),
    Column("commits", JSON, nullable=False),  # not JSONB, which would lose their order
    _flag("in_doubt"),  # a merger died with it, and its push may still be under way
)

# Every actor of a project, and its latest incarnation.
actors = _table(
    rows.ActorRow,
    "actors",
    _project(),
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("duty", Text, nullable=False, server_default=Duty.ON.value),
    _count("epoch"),
    Column("phase", Text, nullable=False, server_default=Phase.GONE.value),
    _flag("leaving"),  # this incarnation was told to go, so its death is no crash
    _flag("standby"),  # on duty, and not to be started until there is work for it
    Column("pid", Integer),
    Column("node", Text),
    Column("crashes", ARRAY(DateTime(timezone=True)), nullable=False, server_default="{}"),
    _count("crash_total"),
    Column("last_crash", Text),
    Column("waiting", Text),
    Column("waiting_until", DateTime(timezone=True)),
    Column("waiting_since", DateTime(timezone=True)),  # it outlasts the tries between two waits
    Column("wait_ended_at", DateTime(timezone=True)),
    _flag("needs_person"),
    _one_of("role", Role),
    _one_of("duty", Duty),
    _one_of("phase", Phase),
    CheckConstraint("(phase = 'alive') = (pid IS NOT NULL)", name="alive_with_pid"),
)

# The roster: what an agent keeps through a crash.
agents = _table(
    rows.AgentRow,
    "agents",
    _project(),
    Column("name", Text, primary_key=True),
    Column("module", Text, nullable=False),
    _flag("extra"),
    Column("limits", JSONB, nullable=False),
    _count("consecutive_blocked"),
    _flag("tripped"),
    _count("trip_total"),
    _refers("name", "actors", "name"),
    _refers("module", "modules", "name"),
)

# What a shutdown keeps and a crash deletes.
agent_states = _table(
    rows.AgentStateRow,
    "agent_states",
    _project(),
    Column("name", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("task", Text),
    Column("attempt", BigInteger, ForeignKey("attempts.id"), unique=True),
    Column("paused_because", Text),
    _refers("name", "agents", "name"),
    _refers("task", "tasks"),
    _one_of("status", [s for s in AgentStatus if s not in ("stopped", "crashed")]),
    CheckConstraint(
        f"{_among('status', HOLDING)} = (task IS NOT NULL) AND (task IS NULL) = (attempt IS NULL)",
        name="holds_with_status",
    ),
)

# The needs that a person has been told of, for as long as they last.
told = _table(rows.ToldRow, "told", _project(), Column("need", Text, primary_key=True))

# Append-only: a trigger refuses updates, and deletes but those of `rota forget`.
events = _table(
    rows.EventRow,
    "events",
    _serial(),
    _project(key=False),
    _stamp("at"),
    Column("type", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("task", Text),
    Column("agent", Text),
    Column("data", JSONB, nullable=False),
    Index("events_in_order", "project", "id"),
    Index("events_by_task", "project", "task", "id"),
)

outbox = _table(
    rows.MessageRow,
    "outbox",
    _serial(),
    _project(key=False),
    _stamp("at"),
    Column("kind", Text, nullable=False),
    Column("addressee", Text),
    Column("attempt", BigInteger),
    Column("epoch", BigInteger),
    Column("notice", Text),  # what to tell a person
    Column("done_at", DateTime(timezone=True)),
    _count("failures"),
    Column("error", Text),
    _flag("set_aside"),
    Index("outbox_undelivered", "project", "id", postgresql_where=text("done_at IS NULL")),
)
