"""Having a coder read the repository and draft tasks for a goal."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from lifecycle.agents.fallback import Chain
from lifecycle.errors import BadInput, RotaError
from lifecycle.text import clip, one_line
from workshop.coders import Ending
from workshop.coders.meter import Meter
from workshop.coders.reading import Question, ask, chain_of
from workshop.coders.results import TEXT, closing_object, object_schema
from workshop.jobs.attempt.preparation import agents_md
from workshop.processes.log import Log
from workshop.prompts import render
from workshop.workspace import Workspace

T = TypeVar("T")
MOST_TRIES = 3
MOST_TASKS = 200

_TEXTS: Mapping[str, object] = {"type": "array", "items": TEXT}
# No check, command or may_change: a person who wants one writes it into the file.
_FIELDS: dict[str, Mapping[str, object]] = {
    **dict.fromkeys(["id", "title", "module", "description"], TEXT),
    **dict.fromkeys(["acceptance", "depends_on", "touches"], _TEXTS),
}
_SCHEMA = object_schema(tasks={"type": "array", "items": object_schema(**_FIELDS)})


@dataclass(frozen=True)
class Planner(Generic[T]):
    workspace: Workspace
    meter: Meter
    log: Log
    check: Callable[[Sequence[Mapping[str, object]]], T]
    """Raises BadInput, whose message goes back to the coder."""
    tell: Callable[[str], None]

    def plan(self, goal: str, existing: Sequence[str]) -> T:
        workspace, settings = self.workspace, self.workspace.settings
        tip, branch = workspace.starting_tip()
        chain, rules = Chain(settings.coder), agents_md(workspace, tip)
        coders = chain_of(settings.coder)
        variables = {"ROTA_TASK_ID": "plan", "ROTA_TASK_TITLE": one_line(goal)}
        self.tell(f"The coder ({chain.name(0)}) is reading {branch}.")
        values = {"settings": settings, "goal": goal, "existing": existing, "agents_md": rules}
        fault = reply = ""
        for _ in range(MOST_TRIES):
            if fault:
                self.tell(f"The plan goes back to the coder: {one_line(fault, 300)}")
            prompt = render("plan", **values, fault=fault, last_reply=clip(reply, 200_000))
            question = Question(prompt, tip, branch, variables, _SCHEMA)
            report = ask(workspace, coders, question, self.meter, self.log)
            if report.ending is Ending.OVER_BUDGET:
                raise RotaError("the budget is spent; --budget-usd gives it more")
            if report.ending is not Ending.DONE:
                raise RotaError(report.cause)
            try:
                return self.check(_tasks_in(reply := report.summary))
            except BadInput as error:
                fault = str(error)
                self.log.note(f"the plan is refused: {fault}")
        raise RotaError(f"the plan was still faulty after {MOST_TRIES} tries: {fault}")


def _tasks_in(reply: str) -> list[dict[str, object]]:
    found = closing_object(reply, "tasks")
    tasks = found.get("tasks") if isinstance(found, dict) else None
    if not (isinstance(tasks, list) and all(isinstance(task, dict) for task in tasks)):
        raise BadInput('the reply does not end with a JSON object that lists the "tasks"')
    if len(tasks) > MOST_TASKS:
        raise BadInput(f"a plan holds at most {MOST_TASKS} tasks")
    return [{key: task[key] for key in _FIELDS if key in task} for task in tasks]
