"""A request that is sent again under one `Idempotency-Key` takes effect once."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MOST_KEPT = 1000


@dataclass
class _Answer:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    messages: list[Message] = field(default_factory=list)


class Repeats:
    """Only a success is remembered: a refusal changed nothing, and may not be one next time."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._answers: OrderedDict[tuple[str, str, str], _Answer] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        key = Headers(scope=scope).get("idempotency-key")
        if not key or scope["method"] in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return
        answer = self._answers.setdefault((scope["method"], scope["path"], key), _Answer())
        if len(self._answers) > _MOST_KEPT:
            self._answers.popitem(last=False)
        async with answer.turn:
            messages = answer.messages or await self._answer(scope, receive)
            answer.messages = messages if messages[0]["status"] < 300 else []
        for message in messages:
            await send({**message, "headers": list(message.get("headers", ()))})

    async def _answer(self, scope: Scope, receive: Receive) -> list[Message]:
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        await self._app(scope, receive, keep)
        return messages
