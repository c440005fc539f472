"""The routes that look."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse

from lifecycle.backlog.rounds import Order
from lifecycle.settings.limits import Limits
from lifecycle.task.review import Diff
from lifecycle.task.state import TaskStatus
from lifecycle.views.costs import Spend, Stint
from lifecycle.views.project import AgentView, Event, Need, Overview, Page
from lifecycle.views.reading_list import MOST_COUNTED
from lifecycle.views.tasks import StoryView, TaskDetail, TaskView
from rota.board.parameters import MAX_EVENT_ID, Limit, Name, Offset, Project
from rota.report import Format, write_report

router = APIRouter(tags=["Look"])


@dataclass(frozen=True)
class EventPage:
    items: list[Event]
    next: int | None
    """The `after` of the next page, if there is one."""


@router.get("/status")
def status(project: Project, limit: Limit = 20) -> Overview:
    """Counts, cost, agents and services, with the first `limit` tasks of each status."""
    return project.overview(limit, fresh=True)


@router.get("/needs")
def list_needs(project: Project, offset: Offset = 0, limit: Limit = 100) -> Page[Need]:
    """All that needs a person, each with its cause and the commands to type."""
    return project.needs(offset=offset, limit=limit)


@router.get("/tasks")
def list_tasks(
    project: Project,
    status: TaskStatus | None = None,
    module: Annotated[str, Query(max_length=200)] = "",
    story: Annotated[str, Query(max_length=1000, description="A story's whole id.")] = "",
    text: Annotated[str, Query(max_length=200, description="Words in id, title or story.")] = "",
    offset: Offset = 0,
    limit: Limit = 100,
) -> Page[TaskView]:
    """Tasks in the order in which they were added, each with what it waits for.

    Of one status, finished tasks come latest first, and others longest waiting first.
    """
    return project.tasks(
        status=status, module=module, story=story, text=text, offset=offset, limit=limit
    )


@router.get("/tasks/{task}")
def show_task(project: Project, task: Name) -> TaskDetail:
    """One task, with its history, attempts and each gate's findings."""
    return project.show(task)


@router.get("/tasks/{task}/diff", response_class=PlainTextResponse)
def diff(project: Project, task: Name) -> str:
    """The task's whole change as a patch, empty if it has none."""
    return project.diff(task)


@router.get("/tasks/{task}/files")
def changed_files(
    project: Project,
    task: Name,
    path: Annotated[str | None, Query(description="Only this file, with its patch.")] = None,
) -> Diff:
    """Each file of the change with its counts, and the patch unless it is large or generated."""
    return project.changed_files(task, path)


@router.get("/order")
def order(project: Project, limit: Limit = 300) -> Order:
    """The tasks that are blocked or depend on each other, each with how many it holds up."""
    return project.order(limit)


@router.get("/stories")
def list_stories(
    project: Project, ready: bool | None = None, offset: Offset = 0, limit: Limit = 100
) -> Page[StoryView]:
    """Stories by id, each with how many tasks it has."""
    return project.stories(ready=ready, offset=offset, limit=limit)


@router.get("/agents")
def list_agents(project: Project, offset: Offset = 0, limit: Limit = 100) -> Page[AgentView]:
    """Each agent's status, task, node, breaker and limits."""
    agents = project.overview(most=1).agents
    return Page(agents[offset : offset + limit], len(agents))


@router.get("/spend")
def spend(project: Project, offset: Offset = 0, limit: Limit = 100) -> Page[Spend]:
    """What each agent's attempts have cost, with their reviews."""
    found = project.spend()
    return Page(found[offset : offset + limit], len(found))


@router.get("/timeline")
def timeline(project: Project, offset: Offset = 0, limit: Limit = 100) -> Page[Stint]:
    """Who worked on what, latest first."""
    return project.timeline(offset=offset, limit=limit)


@router.get("/events")
def list_events(
    project: Project,
    after: Annotated[int, Query(ge=0, le=MAX_EVENT_ID, description="An event's id.")] = 0,
    task: Annotated[str | None, Query(description="Only this task's events.")] = None,
    limit: Limit = 100,
) -> EventPage:
    """The event log, oldest first. Pass `next` as `after` until it is null."""
    found = project.event_page(after, limit=limit + 1, task=task)
    return EventPage(found[:limit], found[limit - 1].id if len(found) > limit else None)


@router.get("/settings")
def show_settings(project: Project) -> Limits:
    """The limits in force."""
    return project.overview(most=1).limits


@router.get(
    "/report",
    response_class=Response,
    responses={200: {"content": {each.media_type: {} for each in Format}}},
)
def report(project: Project, format: Format = Format.MARKDOWN) -> Response:
    """Every task's outcome, corrections, time and cost."""
    text = write_report(project.overview(MOST_COUNTED), project.report(), format)
    return Response(text, media_type=format.media_type)
