"""A network with nothing but a loopback, which a worktree's commands share with its services."""

import os
import subprocess
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from workshop.errors import WorkspaceError

_LISTEN = "0A"


class Loopback:
    """Only open files hold it, so it ends with this process. While closed, nothing is shared."""

    def __init__(self) -> None:
        self.descriptor: int | None = None
        self._reserved: Collection[int] = ()
        self._tables: dict[str, BinaryIO] = {}
        self._held = ExitStack()

    def open(self, in_new_network: Sequence[str], reserved: Collection[int]) -> None:
        """`in_new_network` runs the words that follow it in one."""
        self.close()
        with subprocess.Popen(
            [*in_new_network, "/bin/sh", "-c", "echo $$; read _"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as maker:
            assert maker.stdout
            if not (said := maker.stdout.readline().strip()).isdigit():
                raise WorkspaceError(f"the services' network could not be made: {said}")
            self.descriptor = os.open(f"/proc/{said}/ns/net", os.O_RDONLY)
            self._held.callback(os.close, self.descriptor)
            for name in ("dev", "tcp", "tcp6"):
                with suppress(FileNotFoundError):  # the machine may have no IPv6
                    table = Path(f"/proc/{said}/net/{name}").open("rb", buffering=0)  # noqa: SIM115
                    self._tables[name] = self._held.enter_context(table)
        self._reserved = reserved

    def close(self) -> None:
        self.descriptor, self._reserved, self._tables = None, (), {}
        self._held.close()

    def listening(self) -> set[int]:
        rows = [*self._rows("tcp"), *self._rows("tcp6")]
        return {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == _LISTEN}

    def taken(self) -> set[int]:
        """Ports that must not lead anywhere else, even if their service has died."""
        return {*self._reserved, *self.listening()}

    def packets(self) -> int:
        """How many it has carried."""
        return sum(int(row[2]) for row in self._rows("dev") if row[0] == "lo:")

    def _rows(self, name: str) -> list[list[str]]:
        if not (table := self._tables.get(name)):
            return []
        table.seek(0)
        return [line.split() for line in table.read().decode().splitlines()]
