"""From a goal to a backlog file, for a person to read. Nothing is imported."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

import yaml

from lifecycle.backlog.graph import Backlog
from lifecycle.backlog.rounds import in_order
from lifecycle.errors import BadInput, Refused, RotaError
from lifecycle.settings.limits import Limits, to_usd
from lifecycle.settings.schema import Settings
from lifecycle.task.attempt import Cost
from lifecycle.task.spec import TaskSpec
from lifecycle.text import one_line
from lifecycle.views.command_results import Plan
from lifecycle.wording import money
from persistence.backlog import importing
from persistence.db.database import Database
from persistence.gates import seals
from persistence.project import projects
from persistence.tasks import spending
from rota.backlogs.entries import Entry, Written, to_backlog
from workshop.coders.meter import Meter
from workshop.errors import Outage, WorkspaceError
from workshop.folders import ProjectFolder
from workshop.jobs.checking import probe
from workshop.jobs.planning import Planner
from workshop.processes.log import Log
from workshop.workspace import NoActor

_MOST_LISTED = 500
_PATIENCE_SECONDS = 300
_KEY_ORDER = ("id", "title", "module", "story", "priority", "description", "acceptance")


@dataclass(frozen=True)
class Planning:
    db: Database
    settings: Settings
    existing: Backlog
    """From a file. Its tasks are written out again, with the new ones."""
    tell: Callable[[str], None]

    def write(self, goal: str, output: Path, limits: Limits) -> Plan:
        if self.settings.coder.kind == "command" and not self.settings.coder.command:
            raise BadInput("coder.command is empty, so there is no coder to write a plan")
        importing.preview_import(self.db, self.existing)  # its faults are not the coder's to mend
        account = _Account(self.db, limits)
        if (left := account.record(Cost(0))) <= 0:
            raise Refused(
                "the project's budget is used up; see `rota set limits.project_budget_usd`"
            )
        meter = Meter(left, account.record)
        with _new_file(output) as file:
            new = self._draft(goal, meter)
            whole = [*self.existing.tasks, *new]
            if new:
                file.write(f"# Goal: {one_line(goal, 500)}\n")
                file.write("# A model wrote the new tasks. Read them before you import them.\n")
                yaml.safe_dump(
                    self._tree(whole), file, sort_keys=False, allow_unicode=True, width=100
                )
        return Plan(
            str(output) if new else None,
            [task.id for task in new],
            tuple(in_order(whole)),
            to_usd(meter.total.micros or 0),
            not meter.total.is_exact,
        )

    def _draft(self, goal: str, meter: Meter) -> Sequence[TaskSpec]:
        slug = projects.load_project(self.db).slug
        path = ProjectFolder.of(slug).logs / f"plan-{time.strftime('%Y%m%d-%H%M%S')}.log"
        hidden = [source for seal in self.existing.seals.values() for source in seal.sources]
        hooks = _Hooks(self.tell, [*seals.sources(self.db), *hidden])
        self.tell(f"The coder's output goes to {path}")
        try:
            with probe.trial_workspace(slug, self.settings) as trial, Log(path) as log:
                planner = Planner(replace(trial, hooks=hooks), meter, log, self._checked, self.tell)
                return planner.plan(goal, self._listed())
        except (RotaError, WorkspaceError, Outage, OSError) as error:
            cost = money(to_usd(meter.total.micros or 0), incomplete=not meter.total.is_exact)
            raise RotaError(f"no plan was written: {error}\nCost: {cost}.") from None

    def _listed(self) -> list[str]:
        stored = list(importing.labels(self.db).items())[-_MOST_LISTED:]
        texts = {name: label.title for name, label in stored}
        texts |= {task.id: f"{task.title}. {task.description}" for task in self.existing.tasks}
        return [f"{name}: {one_line(text, 400)}" for name, text in texts.items()]

    def _checked(self, drafted: Sequence[Mapping[str, object]]) -> Sequence[TaskSpec]:
        """By the importer, against the project as it is."""
        known = {*importing.labels(self.db), *(task.id for task in self.existing.tasks)}
        entries = [Entry(f"entry {number}", values) for number, values in enumerate(drafted, 1)]
        new = to_backlog(Written(entries), self.settings.modules)
        if not (new.tasks or known):
            raise BadInput("the plan has no task")
        for task in new.tasks:
            if task.id in known:
                raise new.blame(task.id, "it exists already; leave it out, or choose another id")
            if not task.acceptance:
                raise new.blame(task.id, "it has no acceptance criteria")
        whole = replace(self.existing, tasks=[*self.existing.tasks, *new.tasks], places=new.places)
        importing.preview_import(self.db, whole)
        return new.tasks

    def _tree(self, tasks: Sequence[TaskSpec]) -> dict[str, object]:
        stories = [{"id": name, "ready": ready} for name, ready in self.existing.stories.items()]
        return {**({"stories": stories} if stories else {}), "tasks": list(map(self._keys, tasks))}

    def _keys(self, task: TaskSpec) -> dict[str, object]:
        values = {**dict.fromkeys(_KEY_ORDER), **vars(task)}
        if len(self.settings.modules) == 1:
            del values["module"]
        if seal := self.existing.seals.get(task.id):
            files = dict(zip(seal.files, seal.sources[1:], strict=True))
            values["sealed"] = {"check": seal.check, "files": files}
        return {key: list(v) if isinstance(v, tuple) else v for key, v in values.items() if v}


@dataclass
class _Account:
    """Charges the project as the cost grows. A reservation would outlive a killed command."""

    db: Database
    limits: Limits
    charged: int = 0

    def record(self, cost: Cost) -> int:
        total = self.charged if cost.micros is None else cost.micros
        taken = spending.charge_planning(self.db, total - self.charged)
        self.charged = total
        return min(self.limits.task_budget - total, self.limits.project_budget - taken)


@dataclass
class _Hooks(NoActor):
    tell: Callable[[str], None]
    hidden: list[str]
    waited: float = 0

    def show_wait(self, reason: str | None, seconds: float = 0, needs_person: bool = False) -> None:
        """Somebody is at the terminal, so only a short outage is waited out."""
        self.waited += max(seconds, 1) if reason else 0
        if reason and (needs_person or self.waited > _PATIENCE_SECONDS):
            raise WorkspaceError(reason)
        if reason:
            self.tell(f"Waiting: {reason}")

    def sealed_sources(self) -> list[str]:
        return self.hidden


@contextmanager
def _new_file(path: Path) -> Iterator[TextIO]:
    """Made before anything is spent, and removed if it stays empty."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise BadInput(f"{path}: a plan is YAML, so its name must end in .yaml")
    try:
        file = path.open("x", encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; name another file with -o") from None
    try:
        with file:
            yield file
    finally:
        if path.is_file() and not path.stat().st_size:
            path.unlink()
