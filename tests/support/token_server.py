"""An OAuth server on loopback, whose refresh tokens work once."""

import base64
import json
from threading import Lock
from urllib.parse import parse_qsl

from tests.support.loopback import LoopbackServer, QuietHandler

FAR_FUTURE = 4 * 10**9
_REFUSALS = {
    "anthropic": (400, {"error": "invalid_grant", "error_description": "Refresh token not found"}),
    "openai": (401, {"error": {"code": "refresh_token_reused"}}),
}


def jwt(**claims):
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.c2ln"


def tokens(generation, expires=FAR_FUTURE):
    return {
        "access_token": jwt(exp=expires, generation=generation),
        "refresh_token": f"dummy-refresh-{generation}",
    }


class TokenServer(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.url += "/oauth/token"
        self.generation = 0
        self.refused = 0
        self.before_answer = lambda: None
        self._lock = Lock()

    def renew(self, refresh_token, for_claude):
        self.before_answer()
        with self._lock:
            if refresh_token != tokens(self.generation)["refresh_token"]:
                self.refused += 1
                return _REFUSALS["anthropic" if for_claude else "openai"]
            self.generation += 1
            terms = {"expires_in": 8 * 3600, "scope": "user:inference user:profile"}
            return 200, tokens(self.generation) | terms

    def accepts(self, request):
        """Whether a request to the model carries the newest token that was issued here."""
        newest = f"Bearer {tokens(self.generation)['access_token']}"
        return self.generation > 0 and request.headers.get("authorization") == newest


class _Handler(QuietHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        asked = json.loads(text) if text.startswith("{") else dict(parse_qsl(text))
        for_claude = self.path == "/v1/oauth/token"
        status, answer = self.server.renew(asked["refresh_token"], for_claude)
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
