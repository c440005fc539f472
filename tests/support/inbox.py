"""An endpoint for notifications."""

import json
from threading import Event

from tests.support.loopback import LoopbackServer, QuietHandler


class Inbox(LoopbackServer):
    """Takes Apprise's json:// messages. The path /stalls never answers."""

    def __init__(self):
        super().__init__(_Handler)
        self.url = f"json://127.0.0.1:{self.server_port}"
        self.status = 200
        self.messages = []
        self.stalled = Event()

    @property
    def lines(self):
        return [line for message in self.messages for line in message.splitlines()]


class _Handler(QuietHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/stalls":
            self.server.stalled.set()
            self.server.closing.wait()
        elif self.server.status == 200:
            self.server.messages.append(sent["message"])
        self.send_response(self.server.status)
        self.end_headers()
