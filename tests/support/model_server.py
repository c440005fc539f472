"""A scripted model on loopback. It also fails, stalls and cuts its answers short."""

import json
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tests.support.loopback import LoopbackServer, QuietHandler
from tests.support.model_wire import FORMATS, Turn, bedrock_frame

# Each agent's name for its shell tool, and for that tool's argument.
_SHELLS = {"Bash": "command", "bash": "command", "run": "command", "exec_command": "cmd"}
_ERRORS = {
    400: ("invalid_request_error", "The request is malformed"),
    401: ("authentication_error", "Incorrect API key provided"),
    402: ("billing_error", "Payment is required"),
    403: ("permission_error", "Not permitted"),
    404: ("not_found_error", "The model does not exist"),
    429: ("rate_limit_error", "Rate limit reached"),
    500: ("api_error", "Internal server error"),
}


def say(text):
    return Turn(text)


def call(tool, **arguments):
    return Turn(tool=tool, arguments=arguments)


def refuse():
    return Turn(refused=True)


@dataclass(frozen=True)
class Run:
    """Calls whichever shell tool the agent offers."""

    command: str


@dataclass(frozen=True)
class Fail:
    status: int
    headers: dict = field(default_factory=dict)
    error: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Stall:
    """Never answers."""


@dataclass(frozen=True)
class Cut:
    """Starts an answer, and closes the connection."""

    after_events: int = 2


@dataclass(frozen=True)
class Request:
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def tools(self):
        return [t.get("function", t).get("name") for t in self.body.get("tools") or []]


class ModelServer(LoopbackServer):
    """Each request takes the next reply of the script; the last one repeats.

    A reply may be a function, which is given the request and returns the reply.
    """

    def __init__(self):
        super().__init__(_Handler)
        self.requests = []
        self.answered = 0
        self.refused_hosts = []
        """As a proxy it forwards nothing, and lists what it was asked for."""
        self._script = deque([say("Nothing was scripted.")])

    def script(self, *replies):
        self._script = deque(replies)

    def reply_to(self, request):
        if not request.tools:
            return say("A title")  # agents ask for these on the side
        self.requests.append(request)
        reply = self._script.popleft() if len(self._script) > 1 else self._script[0]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Run):
            tool = next(name for name in request.tools if name in _SHELLS)
            reply = call(tool, **{_SHELLS[tool]: reply.command})
        self.answered += isinstance(reply, Turn)
        return reply


class _Handler(QuietHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError):  # agents are killed in mid-request
            super().handle()

    def do_CONNECT(self):
        self.server.refused_hosts.append(self.path)
        self.send_error(403)

    def do_GET(self):
        self.send_error(404)

    do_HEAD = do_GET

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        ending = urlsplit(self.path).path.rpartition("/")[2]
        on_bedrock = ending == "invoke-with-response-stream"
        encode = FORMATS.get("messages" if on_bedrock else ending)
        if encode is None:
            self.send_error(404)
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        match reply := self.server.reply_to(Request(headers, body)):
            case Stall():
                self.server.closing.wait()
                self.close_connection = True
            case Fail(status, extra, error):
                kind, message = _ERRORS[status]
                error = {"type": kind, "message": message, **error}
                self._send(status, [json.dumps({"type": "error", "error": error})], extra)
            case _:
                cut = reply.after_events if isinstance(reply, Cut) else None
                model = self.path.split("/")[2] if on_bedrock else body["model"]
                whole, events = encode(model, say("Half of") if cut else reply)
                if on_bedrock:
                    kind = {"Content-Type": "application/vnd.amazon.eventstream"}
                    self._send(200, [bedrock_frame(event) for event in events], kind, cut)
                elif body.get("stream"):
                    kind = {"Content-Type": "text/event-stream", **getattr(reply, "headers", {})}
                    self._send(200, [_event(event) for event in events], kind, cut)
                else:
                    self._send(200, [json.dumps(whole)[:9], "", json.dumps(whole)[9:]], {}, cut)

    def _send(self, status, parts, headers, cut=None):
        self.send_response(status)
        parts = [part if isinstance(part, bytes) else part.encode() for part in parts]
        length = len(b"".join(parts))
        usual = {"Content-Type": "application/json", "Content-Length": length}
        for name, value in {**usual, **headers, "Connection": "close"}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"".join(parts[:cut]))


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
