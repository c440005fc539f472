"""PostgreSQL, started on a copy of a data folder that `initdb` made once."""

import hashlib
import json
import shlex
import time
from contextlib import suppress
from pathlib import Path

from lifecycle.errors import RotaError
from workshop.errors import Stopped
from workshop.folders import remove
from workshop.locks import locked
from workshop.sandbox.access import Access
from workshop.services.command import CommandService
from workshop.services.postgres_programs import find_programs

_UNUSED_SECONDS = 24 * 3600
_SERVER_SETTINGS = {
    "listen_addresses": "localhost",
    "unix_socket_directories": "",
    "fsync": "off",
    "full_page_writes": "off",
    "lc_messages": "C",
}
# The locale and time zone are those of PostgreSQL's own image, as far as the machine has them.
# Small WAL files make the folder a third smaller to copy.
_CREATE = """
set -e
: "${LOCALE:=$(locale -a 2>/dev/null | grep -ix -m1 'en_US.utf-\\?8' || echo C.UTF-8)}"
printf '%s\\n' "${PASSWORD:-unused}" >/tmp/password
TZ=UTC "$PROGRAMS/initdb" -D . --no-sync --wal-segsize=1 --encoding=UTF8 --locale="$LOCALE" \\
    --username="$ROLE" --pwfile=/tmp/password --auth="$AUTH"
test "$DATABASE" = postgres || echo "CREATE DATABASE \\"$DATABASE\\"" |
    "$PROGRAMS/postgres" --single -D . -F -c exit_on_error=on postgres >/dev/null
"""


class Postgres(CommandService):
    ready_line = "database system is ready to accept connections"
    keeps_state = True

    @staticmethod
    def program() -> Path:
        try:
            return find_programs() / "postgres"
        except RotaError:
            raise FileNotFoundError(
                "PostgreSQL's server is not installed (Debian or Ubuntu: `apt install postgresql`)"
            ) from None

    def command(self) -> str:
        settings = {**_SERVER_SETTINGS, "port": self.settings.port}
        options = [f"--{name}={value}" for name, value in settings.items()]
        return shlex.join(["exec", str(self.program()), "-D", ".", *options])

    def access(self) -> Access:
        return Access(programs=(str(self.program()),), not_root=True)

    def template(self) -> Path:
        program, settings = self.program(), self.settings
        variables = {
            **settings.env,
            "PROGRAMS": str(program.parent),
            "ROLE": settings.user,
            "PASSWORD": settings.password,
            "AUTH": "scram-sha-256" if settings.password else "trust",
            "DATABASE": settings.database,
        }
        recipe = json.dumps([_CREATE, variables, program.stat().st_mtime_ns], sort_keys=True)
        template = self.site.templates / hashlib.sha256(recipe.encode()).hexdigest()[:16]
        template.parent.mkdir(exist_ok=True)
        with locked(template.parent, 2 * settings.ready_timeout, self.site.stop):
            if not template.exists():
                self._create(template, variables)
            template.touch()
        return template

    def _create(self, template: Path, variables: dict[str, str]) -> None:
        for other in template.parent.iterdir():
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                    remove(other.rename(other.with_suffix(".old")))
        self.data.mkdir(mode=0o700, parents=True)
        result = self.shell(self.site.stop, self.settings.ready_timeout).run(_CREATE, variables)
        if result.stopped:
            raise Stopped
        if not result.ok:
            raise self.failure(f"could not be created: initdb {result.described}")
        self.data.rename(template)
