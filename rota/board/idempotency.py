"""A request that is sent again under one `Idempotency-Key` takes effect once."""

import asyncio
import hashlib
from contextlib import suppress
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lifecycle.errors import Refused, RotaError
from persistence.db.database import DatabaseError
from persistence.project.requests import Reply
from rota.client import Rota


class Idempotency:
    def __init__(self, app: ASGIApp, project: Rota) -> None:
        self._app = app
        self._project = project
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("idempotency-key")
        if not given or scope["method"] in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return
        key = hashlib.sha256(ascii([scope["method"], scope["path"], given]).encode()).hexdigest()
        try:
            async with self._turns.setdefault(key, asyncio.Lock()):
                reply = await self._once(key, scope, receive)
            kind = "application/json" if reply.body else None
            response = Response(reply.body, reply.status, media_type=kind)
        except RotaError as error:
            status = 409 if isinstance(error, Refused) else 503
            response = JSONResponse({"detail": str(error)}, status)
        await response(scope, receive, send)

    async def _once(self, key: str, scope: Scope, receive: Receive) -> Reply:
        requests = self._project.requests
        if reply := await run_in_threadpool(requests.begin, key):
            return reply
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        await self._app(scope, receive, keep)
        reply = Reply(messages[0]["status"], b"".join(m.get("body", b"") for m in messages[1:]))
        with suppress(DatabaseError):  # the answer is true all the same, and a repeat is refused
            await run_in_threadpool(requests.end, key, reply)
        return reply
