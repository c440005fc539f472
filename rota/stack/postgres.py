"""The private PostgreSQL: one for each ROTA_HOME, on loopback, running while anyone needs it."""

import fcntl
import json
import os
import pwd
import secrets
import signal
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import psycopg
from filelock import FileLock

from lifecycle.errors import RotaError
from rota.stack import daemons
from workshop.folders import remove
from workshop.services.postgres_programs import find_programs

_START_SECONDS = 600
_SERVER_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "max_connections": "400",
    "dynamic_shared_memory_type": "mmap",
    "jit": "off",
    "log_min_error_statement": "panic",
}


class PrivatePostgres:
    def __init__(self, home: Path) -> None:
        self._folder = home / "postgres"
        self._data = self._folder / "data"
        self._access = self._folder / "access.json"
        self._users = self._folder / "users.lock"
        self._log = self._folder / "server.log"
        self._turn = FileLock(self._folder / "turn.lock")
        self._use = ExitStack()

    def acquire(self) -> str:
        """Start the server unless it runs, and keep it running until `release`. Returns its URL."""
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._users.touch()
        except OSError as error:
            raise RotaError(f"{self._folder}: {error.strerror}; set ROTA_HOME") from None
        with self._turn:
            self._use.close()
            self._use.enter_context(daemons.lock(self._users, fcntl.LOCK_SH))
            if not self._data.exists():
                self._create()
            if not daemons.eventually(self._serves, _START_SECONDS):
                raise daemons.failure("PostgreSQL does not answer", self._log)
            return self._url()

    def release(self, is_needed: Callable[[], bool]) -> None:
        """The last user to leave stops the server, unless a fleet needs it."""
        with self._turn:
            self._use.close()
            is_used = daemons.is_locked(self._users, fcntl.LOCK_EX)
            if not is_used and self.is_running() and not is_needed():
                self.stop()

    def is_running(self) -> bool:
        return daemons.is_locked(self._data)

    def stop(self) -> None:
        if self.is_running():
            with suppress(ProcessLookupError, FileNotFoundError):
                pid = int((self._data / "postmaster.pid").read_text().split()[0])
                os.kill(pid, signal.SIGINT)
            daemons.eventually(lambda: not self.is_running(), 60)

    def _url(self) -> str:
        access = json.loads(self._access.read_text())
        place = f"127.0.0.1:{access['port']}/postgres?sslmode=disable&gssencmode=disable"
        return f"postgresql://rota:{access['password']}@{place}"

    def _serves(self) -> bool:
        if not self.is_running():
            self._start()
        return self._answers()

    def _answers(self) -> bool:
        try:
            psycopg.connect(self._url(), connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True

    def _create(self) -> None:
        programs = find_programs()
        partial = self._folder / "data.partial"
        remove(partial)
        partial.mkdir(mode=0o700)
        if os.geteuid() == 0:
            os.chown(partial, *_unprivileged_user())
        password = secrets.token_hex(24)
        access = {"password": password, "port": daemons.free_ports(1)[0]}
        daemons.write_private(self._access, json.dumps(access))
        options = ["--username=rota", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
        with daemons.lock(partial) as folder, os.fdopen(os.memfd_create("password"), "w") as secret:
            print(password, file=secret, flush=True)
            source = f"--pwfile=/proc/self/fd/{secret.fileno()}"
            initdb = self._spawn([programs / "initdb", *options, source], folder, secret.fileno())
        daemons.eventually(lambda: initdb.poll() is not None, _START_SECONDS)
        if initdb.poll() != 0:
            initdb.kill()
            raise daemons.failure("PostgreSQL's initdb failed", self._log)
        partial.rename(self._data)

    def _start(self) -> None:
        programs = find_programs((self._data / "PG_VERSION").read_text().strip())
        access = json.loads(self._access.read_text())
        if not daemons.is_free(access["port"]):
            access["port"] = daemons.free_ports(1)[0]
            daemons.write_private(self._access, json.dumps(access))
        settings = {**_SERVER_SETTINGS, "port": access["port"]}
        options = [f"--{name}={value}" for name, value in settings.items()]
        with daemons.lock(self._data) as folder:
            (self._data / "postmaster.pid").unlink(missing_ok=True)
            server = self._spawn([programs / "postgres", *options], folder)
        daemons.eventually(lambda: server.poll() is not None or self._answers(), _START_SECONDS)
        if server.poll() is not None:
            raise daemons.failure("PostgreSQL did not start", self._log)

    def _spawn(self, command: list[str | Path], data: int, *more: int) -> subprocess.Popen[bytes]:
        """The data folder goes by descriptor, so PostgreSQL's user needs no way through ours."""
        as_user: dict[str, Any] = {}
        if os.geteuid() == 0:
            owner = os.fstat(data)
            as_user = {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
        with daemons.fresh_log(self._log) as log:
            try:
                return subprocess.Popen(
                    [*command, "-D", f"/proc/self/fd/{data}"],
                    cwd="/",
                    env={"PATH": os.defpath},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[data, *more],
                    start_new_session=True,
                    **as_user,
                )
            except PermissionError:
                raise RotaError(f"an unprivileged user must be able to run {command[0]}") from None


def _unprivileged_user() -> tuple[int, int]:
    """PostgreSQL refuses to run as root."""
    for name in ("postgres", "nobody"):
        with suppress(KeyError):
            user = pwd.getpwnam(name)
            return user.pw_uid, user.pw_gid
    raise RotaError("PostgreSQL can't run as root, and there is no user postgres or nobody")
