"""Redis, or Valkey in its place."""

import shlex
import shutil
import sys
from pathlib import Path

from workshop.sandbox.access import Access
from workshop.services.command import CommandService

_NEVER = "2000000000 1"
"""With any rule for when to save, it also saves as it stops."""


class Redis(CommandService):
    ready_line = "Ready to accept connections"
    keeps_state = True

    @staticmethod
    def program() -> Path:
        for name in ("redis-server", "valkey-server"):
            if found := shutil.which(name) or shutil.which(name, path=Path(sys.prefix, "bin")):
                return Path(found)
        raise FileNotFoundError(
            "Redis is not installed (Debian or Ubuntu: `apt install redis-server`)"
        )

    def command(self) -> str:
        options = ["--port", str(self.settings.port), "--bind", "127.0.0.1", "-::1"]
        if password := self.settings.password:
            options += ["--requirepass", password]
        return shlex.join(["exec", str(self.program()), *options, "--save", *_NEVER.split()])

    def access(self) -> Access:
        return Access(programs=(str(self.program()),))
