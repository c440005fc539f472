"""An endpoint for notifications."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event


class Inbox(ThreadingHTTPServer):
    """Takes Apprise's json:// messages. The path /stalls never answers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"json://127.0.0.1:{self.server_port}"
        self.status = 200
        self.messages = []
        self.stalled, self.released = Event(), Event()

    @property
    def lines(self):
        return [line for message in self.messages for line in message.splitlines()]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/stalls":
            self.server.stalled.set()
            self.server.released.wait()
        elif self.server.status == 200:
            self.server.messages.append(sent["message"])
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        """Quietly."""
