"""The HTTP side: tokens, pages, ETags, rate limits, and whatever failure a test asks for."""

import hashlib
import json
import re
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from email.utils import formatdate
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.github.model import TOKEN
from tests.support.github.routes import ROOT, ROUTES, Failure, Redirect, stored_log
from tests.support.loopback import LoopbackServer, QuietHandler

CLOCK_SKEW = -3600
"""GitHub's clock need not be the client's."""


@dataclass(frozen=True)
class Request:
    line: str
    status: int
    at: float


class Server(LoopbackServer):
    def __init__(self, hub):
        super().__init__(_Handler)
        self.hub = hub
        self.url += "/api/v3"
        self.log_host = f"http://localhost:{self.server_port}"
        self.token = TOKEN
        self.page_size = 100
        self.requests = []
        self.bugs = []
        self._interruptions = []

    def close(self):
        super().close()
        assert not self.bugs, self.bugs[0]

    def now(self):
        return time.time() + CLOCK_SKEW

    def once(self, pattern, action):
        """Leave the next matching request to `action`, which may call the usual `answer`."""
        self._interruptions.append((re.compile(pattern), action))

    def fail(self, pattern, status, message="Failed", headers=None):
        self.once(pattern, lambda answer: (status, {"message": message}, headers or {}))

    def stall(self, pattern, *, after_acting):
        def action(answer):
            reply = answer() if after_acting else (503, {"message": "Too late"}, {})
            self.closing.wait()
            return reply

        self.once(pattern, action)

    def before(self, pattern, event):
        def action(answer):
            event()
            return answer()

        self.once(pattern, action)

    def seen(self, pattern=""):
        return [request for request in self.requests if re.search(pattern, request.line)]

    def interruption(self, line):
        with self.hub.lock:
            for entry in self._interruptions:
                if entry[0].search(line):
                    self._interruptions.remove(entry)
                    return entry[1]
        return lambda answer: answer()


class _Handler(QuietHandler):
    def _serve(self):
        at, url = time.monotonic(), urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = (json.loads(body) if body else None) or dict(parse_qsl(url.query))
        line = f"{self.command} {unquote(url.path)}"
        try:
            action = self.server.interruption(line)
            status, reply, headers = action(lambda: self._answer(unquote(url.path), asked))
        except Exception:
            self.server.bugs.append(traceback.format_exc())
            status, reply, headers = 400, {"message": "The stand-in failed"}, {}
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        if self.command == "GET" and status == 200:
            headers["ETag"] = f'W/"{hashlib.sha256(data).hexdigest()}"'
            if self.headers.get("If-None-Match") == headers["ETag"]:
                status, data, headers = 304, b"", {"ETag": headers["ETag"]}
        if scopes := self.server.hub.token.scopes:
            headers = {**headers, "X-OAuth-Scopes": scopes}
        self.server.requests.append(Request(line, status, at))
        date = formatdate(self.server.now(), usegmt=True)
        with suppress(ConnectionError):
            self.send_response_only(status)
            for name, value in {"Date": date, "Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = _serve

    def _answer(self, path, asked):
        hub = self.server.hub
        if path.startswith("/logs/"):
            assert "Authorization" not in self.headers, "the token went to another host"
            return 200, stored_log(hub, path.removeprefix("/logs/")), {}
        try:
            if self.headers.get("Authorization", "").split()[-1:] != [self.server.token]:
                raise Failure(401, "Bad credentials")
            if lacking := hub.token.lacks(f"{self.command} {path.removeprefix(ROOT)}"):
                wanted = {"X-Accepted-GitHub-Permissions": lacking}
                raise Failure(403, f"Resource not accessible by {hub.token.holder}", None, wanted)
            for method, pattern, handler in ROUTES:
                if method == self.command and (matched := pattern.fullmatch(path)):
                    with hub.lock:
                        hub.catch_up()
                        return self._paged(path, asked, handler(hub, asked, *matched.groups()))
            raise Failure(404, "Not Found")
        except Failure as failure:
            return failure.status, failure.body, failure.headers
        except Redirect as redirect:
            return 302, "", {"Location": f"{self.server.log_host}{redirect}"}

    def _paged(self, path, asked, reply):
        lists = ("check_runs", "statuses", "workflow_runs", "workflows", "jobs")
        key = next((k for k in lists if isinstance(reply, dict) and k in reply), None)
        items = reply[key] if key else reply
        if not isinstance(items, list):
            return 201 if self.command == "POST" else 200, reply, {}
        size = min(int(asked.get("per_page", 30)), self.server.page_size)
        page, headers = int(asked.get("page", 1)), {}
        if len(items) > page * size:
            query = urlencode({**asked, "page": page + 1})
            headers["Link"] = f'<http://{self.headers["Host"]}{path}?{query}>; rel="next"'
        items = items[(page - 1) * size : page * size]
        return 200, {**reply, key: items} if key else items, headers
