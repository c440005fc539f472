"""A real Gitea, on loopback, with all that would reach outside turned off."""

import getpass
import os
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.waiting import until

PROGRAM = Path(__file__).parents[3] / ".tools/gitea/bin/gitea"
PASSWORD = "only-for-tests"
# Each push starts the program three times, as a hook. This halves what that costs.
_SELDOM_COLLECT = {"GOGC": "off", "GOMEMLIMIT": "768MiB"}
_SETTINGS = """
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[i18n]
LANGS = en-US
NAMES = English
[log]
LEVEL = Warn
"""


class Server:
    """`owner` administers it and every repository. `rota` may write to those, `visitor` read."""

    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        settings = _SETTINGS.format(user=getpass.getuser(), folder=folder, port=port)
        (folder / "app.ini").write_text(settings)
        self._http = httpx.Client(base_url=f"{self.url}/api/v1", trust_env=False, timeout=60)
        assert self._run("migrate").wait() == 0, (folder / "gitea.log").read_text()
        account = ["--username=owner", f"--password={PASSWORD}", "--email=owner@localhost.test"]
        self._run("admin", "user", "create", "--admin", *account).wait()
        self.start()
        self.tokens = {"owner": self.new_token("owner", "all")}
        for login in ("rota", "visitor"):
            account = {"username": login, "password": PASSWORD, "email": f"{login}@localhost.test"}
            self.call("POST", "admin/users", **account, must_change_password=False)
            self.tokens[login] = self.new_token(login, "write:repository", "write:issue")
        self._settings = (folder / "app.ini").read_text()  # with the secrets that Gitea has added
        credentials = folder / "credentials"
        credentials.write_text(f"http://rota:{self.tokens['rota']}@127.0.0.1:{port}\n")
        self.git_config = folder / "gitconfig"
        self.git_config.write_text(f"[credential]\nhelper = store --file {credentials}\n")

    def start(self):
        self._process = self._run("web")
        until(self._answers, "Gitea to answer")

    def stop(self):
        self._process.kill()
        self._process.wait()

    def restart(self, more_settings=""):
        self.stop()
        (self.folder / "app.ini").write_text(self._settings + more_settings)
        self.start()

    def new_token(self, login, *scopes):
        body = {"name": os.urandom(4).hex(), "scopes": scopes}
        reply = self._http.post(f"users/{login}/tokens", json=body, auth=(login, PASSWORD))
        return reply.raise_for_status().json()["sha1"]

    def request(self, method, path, login="owner", /, **body):
        headers = {"Authorization": f"token {self.tokens[login]}"}
        return self._http.request(method, path, json=body or None, headers=headers)

    def call(self, method, path, login="owner", /, **body):
        reply = self.request(method, path, login, **body)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def _answers(self):
        assert self._process.poll() is None, (self.folder / "gitea.log").read_text()
        with suppress(httpx.TransportError):
            return self._http.get("version").is_success

    def _run(self, *words):
        with (self.folder / "gitea.log").open("a") as log:
            return subprocess.Popen(
                [PROGRAM, "--config", self.folder / "app.ini", *words],
                env={"PATH": os.environ["PATH"], "HOME": str(self.folder), **_SELDOM_COLLECT},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
