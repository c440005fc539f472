"""The routes that keep sending. Between looks they hold neither a thread nor a connection."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse, StreamingResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

from persistence.db.database import DatabaseUnavailable
from rota.board.parameters import MAX_EVENT_ID, Name, Project

router = APIRouter(tags=["Follow"])
_LOOK_SECONDS = 0.2


def _goes_on(request: Request) -> bool:
    """Not once the board closes, or the token that opened this stream has been replaced."""
    state = request.app.state
    return not state.is_closing() and state.token.is_in(request.headers)


def _start(
    project: Project,
    after: Annotated[int | None, Query(ge=0, le=MAX_EVENT_ID, description="Default: now.")] = None,
    last_event_id: Annotated[int | None, Header(ge=0, le=MAX_EVENT_ID)] = None,
) -> int:
    if last_event_id is not None:
        return last_event_id
    return project.last_event_id() if after is None else after


@router.get("/events/stream", response_class=EventSourceResponse)
async def follow_events(
    project: Project, after: Annotated[int, Depends(_start)], request: Request
) -> AsyncIterator[ServerSentEvent]:
    """The event log as server-sent events. Reconnect with `Last-Event-ID` to miss none."""
    # With no data this is no event, but a client that loses the line now knows where it was.
    yield ServerSentEvent(id=str(after), retry=1000)
    while _goes_on(request):
        events = []
        with suppress(DatabaseUnavailable):
            events = await run_in_threadpool(project.event_page, after)
        for event in events:
            after = event.id
            yield ServerSentEvent(id=str(event.id), data=event)
        if not events:
            await asyncio.sleep(_LOOK_SECONDS)


@router.get("/tasks/{task}/logs", response_class=PlainTextResponse)
def logs(
    project: Project,
    task: Name,
    request: Request,
    follow: bool = False,
    returns: Annotated[bool, Query(description="Keep carriage returns.")] = False,
) -> StreamingResponse:
    """Each attempt's output. With `follow`, it goes on until the task comes to rest."""
    transcript = project.transcript(task, returns=returns)
    first = "".join(transcript.more())

    async def pieces() -> AsyncIterator[str]:
        yield first
        while follow and not transcript.at_rest and _goes_on(request):
            await asyncio.sleep(transcript.pause)
            with suppress(DatabaseUnavailable):
                yield await run_in_threadpool(lambda: "".join(transcript.more()))

    return StreamingResponse(pieces(), media_type="text/plain")
