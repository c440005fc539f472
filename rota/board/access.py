"""Who may ask. A task can run commands, so the API is as powerful as a shell.

The token travels in a header and never in a cookie: a browser would send a cookie to every other
server on this host too, and along with requests that other sites make. What a browser stores
can be read by the next server on this port, so it gets a session, which ends with this board.
"""

import hmac
import os
import re
import secrets
import time
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lifecycle.errors import BadInput
from rota.stack.daemons import write_private

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_TICKET_SECONDS = 120
_PAGE_FILES = re.compile(r"/|/static/[\w-]+\.\w+")
"""They hold no data, and must load before the page can present its token."""
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Token:
    """Kept between runs, so that a script goes on working after a restart."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "board-token"
        self._secret = secrets.token_bytes(32)
        self._tickets: dict[str, float] = {}
        self._chosen = os.environ.get("ROTA_BOARD_TOKEN")
        if self._chosen is None:
            if not self._file.exists():
                self.renew()
        elif not re.fullmatch(r"[\w.~-]{16,}", self._chosen, re.ASCII):
            raise BadInput("ROTA_BOARD_TOKEN: use at least 16 letters, digits, '_', '-' or '.'")

    def renew(self) -> None:
        if self._chosen:
            raise BadInput("ROTA_BOARD_TOKEN sets the token; change or unset it")
        write_private(self._file, secrets.token_urlsafe(32))

    def read(self) -> str:
        """Each time, so that a new token ends the old one in every board of the project."""
        try:
            return self._chosen or self._file.read_text()
        except OSError:
            return ""

    def session(self) -> str:
        """Good until this board ends, or the token is replaced."""
        return hmac.new(self._secret, self.read().encode(), "sha256").hexdigest()

    def new_ticket(self) -> str:
        """It can be traded for a session once, and soon."""
        ticket = secrets.token_urlsafe(32)
        self._tickets[ticket] = time.monotonic() + _TICKET_SECONDS
        return ticket

    def take_ticket(self, headers: Headers) -> bool:
        return self._tickets.pop(_bearer(headers), 0) > time.monotonic()

    def is_in(self, headers: Headers) -> bool:
        given, token = _bearer(headers).encode(), self.read()
        good = (token, self.session()) if token else ()
        return any(secrets.compare_digest(given, one.encode()) for one in good)


class Guard:
    def __init__(self, app: ASGIApp, token: Token, hosts: Collection[str]) -> None:
        self._app = app
        self._token = token
        self._hosts = {*_LOOPBACK, *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        scope = {**scope, "path": _with_slashes_in_names(scope["raw_path"])}
        answer = self._own_answer(scope["path"], Headers(scope=scope)) or self._app
        await answer(scope, receive, send_with_headers)

    def _own_answer(self, path: str, headers: Headers) -> JSONResponse | None:
        host = headers.get("host", "").lower()
        if re.sub(r":\d+$", "", host) not in self._hosts:
            return _refuse(403, "this Host is not the board's; see `rota board --allow-host`")
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return _refuse(403, "requests from other sites are refused")
        if path == "/session" and (self._token.take_ticket(headers) or self._token.is_in(headers)):
            return JSONResponse({"session": self._token.session()})
        if not self._token.is_in(headers) and not _PAGE_FILES.fullmatch(path):
            cause = "send `Authorization: Bearer TOKEN`, with the token that `rota board` prints"
            return _refuse(401, cause, {"WWW-Authenticate": "Bearer"})
        return None


def _bearer(headers: Headers) -> str:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return given if scheme.lower() == "bearer" else ""


def _with_slashes_in_names(raw_path: bytes) -> str:
    """Leaves %2F and %25 for the routes to decode, so that an id such as web/login is one part."""
    parts = (unquote(part) for part in raw_path.decode("latin-1").split("/"))
    return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in parts)


def _refuse(status: int, cause: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": cause}, status, headers)
