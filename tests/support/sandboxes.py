"""Running commands in a sandbox with no database, and servers for them to reach."""

from threading import Event

from lifecycle.settings.schema import Settings
from tests.support.loopback import LoopbackServer, QuietHandler
from workshop.folders import ProjectFolder
from workshop.processes.log import Log
from workshop.sandbox.access import Access
from workshop.workspace import NoActor, Workspace


def settings_of(repo, tables=None, **sandbox):
    tables = {
        "project": {"name": "p", "repo": str(repo), "base": "main"},
        "coder": {"kind": "command"},
        "gates": {"qa": {"command": "true"}},
        "sandbox": sandbox,
        **(tables or {}),
    }
    return Settings.model_validate(tables)


def workspace_on(repo, name="one", tables=None, **sandbox):
    settings = settings_of(repo, tables, **sandbox)
    workspace = Workspace(ProjectFolder.of("p"), name, settings, Event(), NoActor())
    workspace.worktree.check_out(workspace.target_tip()[0], "task")
    return workspace


def run(workspace, command, access=None, *, network=False):
    return workspace.shell(Log()).granted(access or Access(network=network)).run(command)


class Site(LoopbackServer):
    """Answers every request with one text. As a proxy it forwards nothing, and answers itself."""

    def __init__(self, text, address=("127.0.0.1", 0)):
        super().__init__(_Handler, address)
        self.text, self.requests = text, []
        self.listed = f"localhost:{self.server_port}"


class _Handler(QuietHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((f"{self.command} {self.path}", dict(self.headers), body))
        self.send_response(200)
        self.end_headers()
        if self.command == "CONNECT":
            self.handle_one_request()
        else:
            self.wfile.write(self.server.text.encode())

    do_POST = do_CONNECT = do_GET
