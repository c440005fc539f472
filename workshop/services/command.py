"""A service that is a program of this machine, in a sandbox of its own."""

import socket
from pathlib import Path
from threading import Event, Thread

from workshop.errors import WorkspaceError
from workshop.processes.log import Log
from workshop.processes.shell import Exit, Shell
from workshop.sandbox.access import Access
from workshop.services.service import Service

_LONGEST_LIFE = 30 * 24 * 3600
"""It lasts as long as its coder, who may be waiting out a provider's weekly limit."""
# No signal gets into a sandbox. So the end of its input is turned into one, from within.
_INTERRUPTIBLE = "exec 3<&0 </dev/null >&2; ( (read _ <&3; kill -INT $$) & ); exec 3<&-\n"


class CommandService(Service):
    _thread: Thread | None = None
    _exit: Exit | None = None

    @staticmethod
    def program() -> Path:
        return Path("/bin/sh")

    def command(self) -> str:
        return self.settings.command

    def access(self) -> Access:
        return Access.to_run(self.command())

    def shell(self, stop: Event, timeout: float) -> Shell:
        """It has none of the task's files, so no change can keep a service from starting."""
        sandbox = self.site.sandbox.without_worktree(self.data)
        return Shell(self.data, self.log, stop, timeout, sandbox=sandbox, access=self.access())

    def launch(self) -> None:
        self.log, self._exit, self._kill = Log(), None, Event()
        self._input, theirs = socket.socketpair()
        shell = self.shell(self._kill, _LONGEST_LIFE)
        self._thread = Thread(target=self._run, args=(shell, theirs), daemon=True, name="service")
        self._thread.start()

    def is_running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def stop(self, patience: float = 0) -> bool:
        if not self._thread:
            return False
        self._input.close()
        self._thread.join(patience)
        self._kill.set()
        self._thread.join()
        return bool(self._exit and self._exit.ok)

    def _run(self, shell: Shell, channel: socket.socket) -> None:
        with channel:
            try:
                command = _INTERRUPTIBLE + self.command()
                self._exit = shell.run(command, self.settings.env, stdout=channel)
                self.log.note(f"it {self._exit.described}")
            except (WorkspaceError, OSError) as error:
                self.log.note(str(error))
