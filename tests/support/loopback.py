"""What every HTTP server of the tests shares."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


class LoopbackServer(ThreadingHTTPServer):
    """Serves from when it is made until it is closed."""

    def __init__(self, handler, address=("127.0.0.1", 0)):
        super().__init__(address, handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = Event()
        """A handler that stalls waits for this."""
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.close()


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass
