"""The client: everything that a person can see of a project, or do to it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from drain import notifier
from lifecycle.backlog.graph import Backlog
from lifecycle.backlog.order import Order
from lifecycle.errors import BadInput, Refused
from lifecycle.settings.limits import Limits
from lifecycle.settings.schema import Settings
from lifecycle.task.review import MOST_COMMENT_TEXT, Comment, Diff, Line
from lifecycle.task.state import Approval, TaskStatus
from lifecycle.text import plain
from lifecycle.views.command_results import Imported, Plan, Rebase, Revert, Shipment, Started
from lifecycle.views.costs import ReportRow, Spend, Stint
from lifecycle.views.project import Event, Need, Overview, Page, Pulse, Status
from lifecycle.views.tasks import StoryView, TaskDetail, TaskView
from persistence.agents import roster
from persistence.backlog import importing, order
from persistence.db.database import Database, DatabaseUnavailable
from persistence.project import needs, overview, projects, reports
from persistence.project.requests import Requests
from persistence.tasks import comments, decisions, editing, history, lists
from rota.client import forgetting
from rota.client.logs import Transcript
from rota.project import preflight
from rota.project.connection import Connection
from rota.project.project_file import checked_limits, find_project_file
from rota.stack.fleet import Fleet, FleetLost

_MOST_RECOVERIES = 3
_MAX_HINT = 100_000


class Rota:
    """The project whose rota.toml is in this folder or above it. Close it when done."""

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        self._connection = Connection(find_project_file(Path(folder)))
        self._fleet = Fleet(self._connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """A fleet that is up stays up."""
        self._connection.close()

    @property
    def name(self) -> str:
        return self._connection.file.settings.project.name

    @property
    def state_folder(self) -> Path:
        """Where this machine keeps the project's clone, logs and tokens."""
        return self._connection.folder.path

    @property
    def requests(self) -> Requests:
        """Where the HTTP API keeps its idempotency keys."""
        return Requests(self._db)

    def check(self, **limits: object) -> None:
        """Raise what `up` would about the settings or the repository, and start nothing."""
        self._activation(limits)

    def test_notifications(self) -> dict[str, str | None]:
        """For each endpoint in rota.toml: None if it took a test message, and otherwise why not."""
        file = self._connection.file
        if not file.settings.notify:
            raise file.blame(
                "notify", 'name an endpoint there, such as phone = "ntfy://host/topic"'
            )
        outcomes: dict[str, str | None] = dict.fromkeys(file.settings.notify)
        for name, url in file.settings.notify.items():
            try:
                notifier.send(url, self.name, ["This is a test. Rota can reach you here."])
            except notifier.Undeliverable as error:
                outcomes[name] = str(error)
        return outcomes

    def up(
        self, *, on_progress: Callable[[str], None] = lambda _: None, **limits: object
    ) -> Started:
        """Start what is missing, and return when it is ready. Limits given outrank rota.toml's."""
        return self._fleet.up(*self._activation(limits), on_progress)

    def down(self, *, finish: bool = False) -> None:
        """Shut the fleet down; with `finish`, after the tasks in hand."""
        self._fleet.down(finish=finish)

    def wait(self, timeout: float | None = None) -> Status:
        """Return when nothing can move without a person. After a time-out, `moving` is true."""
        self._fleet.wait(timeout)
        return self.status()

    def run(
        self,
        backlog: str | os.PathLike[str] | None = None,
        *,
        on_progress: Callable[[str], None] = lambda _: None,
        on_start: Callable[[Started], None] = lambda _: None,
        on_change: Callable[[Pulse], None] = lambda _: None,
        **limits: object,
    ) -> Status:
        """Import, start what is missing, wait, and stop what was started, also on an exception."""
        settings, flags = self._activation(limits)
        if backlog is not None:
            self.import_backlog(backlog)
        started = self._fleet.up(settings, flags, on_progress)
        try:
            on_start(started)
            for recoveries_left in reversed(range(_MOST_RECOVERIES + 1)):
                try:
                    self._fleet.wait(watch=on_change)
                    break
                except FleetLost:
                    if not recoveries_left:
                        raise
                    self._fleet.up(settings, {})
            waits = self.status()
        finally:
            if not started.already_up:
                self._connection.revive()
                self._fleet.down()
        # What passed tasks were waiting for is known only to a running merger.
        return replace(self.status(), tasks=waits.tasks, needs=waits.needs)

    def import_backlog(
        self,
        file: str | os.PathLike[str],
        *,
        dry_run: bool = False,
        text: str | None = None,
        mapping: Sequence[str] = (),
    ) -> Imported:
        """Add what is new and update what has not started, or change nothing at all.

        With `text`, no file is read: `file` only names its format. `mapping` says what a sheet's
        headers and values mean, as `rota import --map` does.
        """
        from rota.backlogs import read_backlog  # commands that only look need no parser

        modules, labels = self._connection.file.settings.modules, importing.labels(self._db)
        read = read_backlog(Path(file), modules, text, labels, self._checkout, mapping)
        return (importing.preview_import if dry_run else importing.import_backlog)(self._db, read)

    def _checkout(self) -> str:
        return preflight.resolved(self._connection.file).project.checkout

    def import_issues(
        self,
        *labels: str,
        module: str | None = None,
        accept: Sequence[str] = (),
        dry_run: bool = False,
    ) -> Imported:
        """Import the forge's open issues that have all these labels: 12 as gh-12, or gitea-12.

        One that was edited is left out. The notes show its text, and the mark to `accept` it by.
        """
        from rota.backlogs.issues import read_issues

        file, texts_of = self._connection.file, partial(importing.texts, self._db)
        read = read_issues(file, preflight.resolved(file), labels, module, accept, texts_of)
        return (importing.preview_import if dry_run else importing.import_backlog)(self._db, read)

    def add(
        self,
        title: str,
        *,
        id: str | None = None,
        module: str | None = None,
        depends_on: Sequence[str] = (),
        description: str = "",
        acceptance: Sequence[str] = (),
        check: str = "",
        command: str = "",
        priority: int = 0,
        story: str | None = None,
        touches: Sequence[str] = (),
        may_change: Sequence[str] = (),
    ) -> str:
        """Add one task, and return its id."""
        values = {
            "title": title,
            "id": id,
            "module": module,
            "depends_on": depends_on,
            "description": description,
            "acceptance": acceptance,
            "check": check,
            "command": command,
            "priority": priority,
            "story": story,
            "touches": touches,
            "may_change": may_change,
        }
        return self.add_all([values])[0]

    def add_all(self, tasks: Sequence[Mapping[str, object]]) -> list[str]:
        """Add all of these tasks or none, and return their ids. Each has the keywords of `add`."""
        from rota.backlogs.entries import Entry, to_spec

        modules, specs = self._connection.file.settings.modules, []
        for number, task in enumerate(tasks, 1):
            if "sealed" in task:
                raise BadInput(f"task {number}: a sealed check comes only from a backlog file")
            values = {**task, "priority": str(task.get("priority", 0))}
            specs.append(
                to_spec(Entry(f"task {number}" if len(tasks) > 1 else "", values), modules)
            )
        return importing.add_tasks(self._db, specs)

    def plan(
        self,
        goal: str,
        *,
        existing: str | os.PathLike[str] | None = None,
        output: str | os.PathLike[str] = "plan.yaml",
        budget_usd: float | None = None,
        on_progress: Callable[[str], None] = lambda _: None,
    ) -> Plan:
        """Have the coder write a backlog file, or add to `existing`. The budget is one task's."""
        from rota.backlogs import read_backlog
        from rota.client.planning import Planning

        if not (goal := _checked_hint(goal).strip()):
            raise BadInput("say what the goal is")
        settings, _ = self._activation({})
        limits = projects.limits_with(self._db, settings)
        if budget_usd is not None:
            limits = limits.model_copy(update=checked_limits({"task_budget_usd": budget_usd}))
        given = Backlog([])
        if existing is not None:
            labels = importing.labels(self._db)
            given = read_backlog(Path(existing), settings.modules, None, labels, self._checkout)
        planning = Planning(self._db, settings, given, on_progress)
        return planning.write(goal, Path(output), limits)

    def promote(self, story: str) -> None:
        importing.promote(self._db, plain(story))

    def status(self) -> Status:
        lost = self._fleet.is_lost()
        status = overview.status(self._db, lost=lost)
        return status.with_fleet_lost() if lost else status

    def overview(self, most: int = 20) -> Overview:
        """As `status`, with the first `most` tasks of each status and of those to approve."""
        lost = self._fleet.is_lost()
        found = overview.overview(self._db, most, lost=lost)
        return found.with_fleet_lost() if lost else found

    def needs(self, *, offset: int = 0, limit: int = 100) -> Page[Need]:
        """A page of all that needs a person, with what holds up the most first."""
        return needs.need_page(self._db, offset, limit, lost=self._fleet.is_lost())

    def tasks(
        self,
        *,
        status: TaskStatus | None = None,
        module: str = "",
        text: str = "",
        offset: int = 0,
        limit: int = 100,
    ) -> Page[TaskView]:
        """A page of tasks. `text` is looked for in their ids, titles and stories."""
        return lists.task_page(self._db, status, plain(module), plain(text), offset, limit)

    def stories(
        self, *, ready: bool | None = None, offset: int = 0, limit: int = 100
    ) -> Page[StoryView]:
        return lists.story_page(self._db, ready, offset, limit)

    def timeline(self, *, offset: int = 0, limit: int = 200) -> Page[Stint]:
        """Who worked on what, latest first."""
        return reports.timeline(self._db, offset, limit)

    def spend(self) -> list[Spend]:
        """What each agent's attempts have cost."""
        return reports.spend(self._db)

    def report(self) -> list[ReportRow]:
        """Every task, with its attempts and times."""
        return reports.report(self._db)

    def show(self, task: str) -> TaskDetail:
        return history.task_detail(self._db, plain(task))

    def diff(self, task: str) -> str:
        """The task's whole change as a patch, empty if it has none. The fleet may be down."""
        from rota.client.diffs import patch_of

        return patch_of(self._db, plain(task))

    def changed_files(self, task: str, path: str | None = None) -> Diff:
        """Each file of the change. Large and generated ones have a patch only if asked for."""
        from rota.client.diffs import changed_files

        return changed_files(self._db, plain(task), path)

    def order(self, most: int = 300) -> Order:
        """The unfinished tasks that depend on each other, earliest first."""
        return order.order(self._db, most)

    def logs(self, task: str, *, follow: bool = False) -> Iterator[str]:
        """The output of each attempt, in pieces. Following ends when the task comes to rest."""
        transcript = self.transcript(task)
        return transcript.follow() if follow else transcript.more()

    def transcript(self, task: str, *, returns: bool = False) -> Transcript:
        """With `returns` it keeps carriage returns, for a reader that rewrites a line at each."""
        return Transcript(self._db, self._fleet, plain(task), returns=returns)

    def events(self, after: int = 0, *, follow: bool = False) -> Iterator[Event]:
        """The events whose id is above `after`, oldest first. Following never ends."""
        if not follow:
            while page := overview.events_after(self._db, after):
                yield from page
                after = page[-1].id
            return
        with closing(self._fleet.changes()) as changes:
            for _ in changes:
                with suppress(DatabaseUnavailable):
                    for event in self.events(after):
                        after = event.id
                        yield event

    def event_page(
        self, after: int = 0, *, limit: int = 1000, task: str | None = None
    ) -> list[Event]:
        return overview.events_after(self._db, after, limit, task and plain(task))

    def last_event_id(self) -> int:
        return overview.last_event_id(self._db)

    def unblock(self, task: str, hint: str = "", *, fresh: bool = False) -> None:
        """With `fresh`, from the target's tip and without the work so far."""
        decisions.unblock(self._db, plain(task), _checked_hint(hint), fresh=fresh)

    def unblock_all(self, hint: str = "", *, fresh: bool = False) -> dict[str, str | None]:
        """For each blocked task: None if it was unblocked, and otherwise why not.

        One whose coder waits for an answer stays blocked.
        """
        return decisions.unblock_all(self._db, _checked_hint(hint), fresh=fresh)

    def answer(self, task: str, text: str) -> None:
        """Answer a coder's question. The task goes on from the work that it has."""
        if not (text := _checked_hint(text).strip()):
            raise BadInput("the answer is empty")
        decisions.answer(self._db, plain(task), text)

    def cancel(self, task: str) -> None:
        decisions.cancel(self._db, plain(task))

    def done(self, task: str, why: str = "") -> None:
        """Say that a task is done. It counts as merged, with no commit."""
        decisions.mark_done(self._db, plain(task), _checked_hint(why))

    def edit(
        self,
        task: str,
        *,
        title: str | None = None,
        description: str | None = None,
        priority: int | None = None,
        module: str | None = None,
        check: str | None = None,
        after: Sequence[str] = (),
        not_after: Sequence[str] = (),
    ) -> None:
        """Change a task that has not ended. `after` adds dependencies; `not_after` drops some."""
        from rota.backlogs.entries import edited

        given = {"title": title, "description": description, "module": module, "check": check}
        values = {**given, "priority": None if priority is None else str(priority)}
        changes = {key: value for key, value in values.items() if value is not None}
        if not (changes or after or not_after):
            raise BadInput("name something to change, such as the title")
        modules = self._connection.file.settings.modules
        editing.edit(
            self._db, plain(task), lambda spec: edited(spec, changes, after, not_after, modules)
        )

    def revise(self, task: str, text: str, comments: Sequence[int] = ()) -> str:
        """Ask for a change, in words and by the ids of comments on its lines.

        Returns the task that makes it: a new one, if this has merged.
        """
        if not ((text := _checked_hint(text).strip()) or comments):
            raise BadInput("say what should change")
        return decisions.revise(self._db, plain(task), text, comments)

    def comment(self, task: str, line: Line, text: str) -> Comment:
        """Keep a comment on a line of the task's diff, until `revise` sends it."""
        if not (text := plain(text).strip()) or len(text) > MOST_COMMENT_TEXT:
            raise BadInput(f"a comment holds between 1 and {MOST_COMMENT_TEXT:,} characters")
        commit, path, code = (plain(part)[:1000] for part in (line.commit, line.path, line.code))
        return comments.add(
            self._db, plain(task), replace(line, commit=commit, path=path, code=code), text
        )

    def remove_comment(self, task: str, comment: int) -> None:
        comments.remove(self._db, plain(task), comment)

    def revert(self, task: str) -> Revert:
        """Add a task that takes a merged one out again, through the gates and with no coder."""
        return editing.revert(self._db, plain(task))

    def rebase(self) -> Rebase:
        """Have the merger start the target again from the base, now or at the next start."""
        from rota.client.rebase import want_rebase

        return want_rebase(self._db)

    def ship(self, *, dry_run: bool = False) -> Shipment:
        """Open or update one pull request from the target to the base. The fleet may be down.

        With plain git, the answer holds the commands to type. A dry run changes nothing.
        """
        from rota.client.ship import ship

        return ship(self._db, self._connection.file, dry_run=dry_run)

    def forget(self) -> Path | None:
        """Remove this project's state, clone and logs. Its branches stay. The client closes.

        Work that no branch holds stays too. Returns its folder, if there is any.
        """
        folder = self._connection.folder
        if self._fleet.is_up():
            raise Refused("the fleet is up; `rota down` comes first")
        self._fleet.down()
        forgetting.keep_unpushed(self._db, folder)
        projects.forget(self._db)
        self.close()
        return forgetting.remove_the_rest(folder)

    def approve(self, task: str, commit: str | None = None) -> Approval:
        """Let a task be pushed or merged. With `commit`, only if that is still its commit."""
        return decisions.approve(self._db, plain(task), commit)

    def deny(self, task: str, why: str = "") -> None:
        decisions.deny(self._db, plain(task), _checked_hint(why))

    def rearm(self, agent: str) -> None:
        roster.rearm(self._db, plain(agent))

    def parallelize(self, module: str) -> str:
        """Add an agent with every limit of the module's base agent, and return its name."""
        return roster.parallelize(self._db, plain(module))

    def start(self, agent: str) -> None:
        roster.start_agent(self._db, plain(agent))

    def stop(self, agent: str) -> None:
        roster.stop_agent(self._db, plain(agent))

    def set(self, key: str, value: object) -> Limits:
        """Change a limit for every agent. It holds until that key changes in rota.toml."""
        return self.set_limits(**{key: value})

    def set_limits(self, /, **limits: object) -> Limits:
        """Change several limits, or none of them."""
        changes = checked_limits(limits)
        return projects.set_limits(self._db, changes)

    @property
    def _db(self) -> Database:
        return self._connection.db

    def _activation(self, limits: dict[str, object]) -> tuple[Settings, dict[str, object]]:
        flags = checked_limits(limits)
        file = find_project_file(self._connection.file.path.parent)
        if file.settings.project.name != self.name:
            raise file.blame("project.name", "it changed while this client was open")
        self._connection.file = file
        return preflight.runnable(file), flags


def _checked_hint(hint: str) -> str:
    if len(hint) > _MAX_HINT:
        raise BadInput(f"a message holds at most {_MAX_HINT:,} characters")
    return plain(hint)
