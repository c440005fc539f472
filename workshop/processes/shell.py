"""Running the user's commands in a worktree, each with a time-out."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from socket import socket
from threading import Event
from typing import Protocol

from lifecycle.settings import hosts
from workshop.errors import Stopped, WorkspaceError
from workshop.processes.disk import Places
from workshop.processes.environment import command_environment
from workshop.processes.log import Log
from workshop.processes.strays import MARK, end_strays
from workshop.processes.watch import Watch
from workshop.processes.wrappers import wrapper
from workshop.sandbox import Launch, Sandbox
from workshop.sandbox.access import Access

_CHECK_SECONDS = 0.1
_UNRUNNABLE = (126, 127)
_NO_SANDBOX = ("bwrap: ", "sandbox network: ")
_KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL)


def under_reaper(
    command: Sequence[str], lifeline: int = -1, seconds: float = 0, ceilings: str = ""
) -> list[str]:
    return wrapper("reaper", [str(lifeline), str(seconds), ceilings, *command])


def run_outside(
    command: str, folder: Path, variables: Mapping[str, str]
) -> subprocess.CompletedProcess[bytes]:
    """One of the user's own, with no sandbox and for a minute at most."""
    return subprocess.run(
        under_reaper(["/bin/sh", "-c", command], seconds=60),
        cwd=folder,
        env={**command_environment(), **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )


@dataclass(frozen=True)
class Exit:
    code: int
    output: str
    """The end of what it printed."""
    timed_out: bool = False
    stopped: bool = False

    @property
    def ok(self) -> bool:
        return self.code == 0 and not (self.timed_out or self.stopped)

    @property
    def unrunnable(self) -> bool:
        """The shell's codes for a program that is missing or not executable."""
        return self.code in _UNRUNNABLE

    @property
    def crashed(self) -> bool:
        """A signal ended it."""
        return not 0 <= self.code <= 128

    @property
    def described(self) -> str:
        return "timed out" if self.timed_out else f"exited with {self.code}"


class RunningServices(Protocol):
    variables: Mapping[str, str]

    def check(self) -> None:
        """Raise if one of them has died."""


@dataclass(frozen=True)
class Shell:
    folder: Path
    log: Log
    stop: Event
    timeout: float
    heartbeat: Callable[[], None] = lambda: None
    """Called often while a command runs."""
    sandbox: Sandbox | None = None
    access: Access = field(default_factory=Access)
    places: Places | None = None
    began: datetime = field(default_factory=datetime.now)
    """What was written since then counts as its commands' use of the disk."""
    services: RunningServices | None = None

    def granted(self, more: Access) -> "Shell":
        return replace(self, access=self.access | more)

    def outside(self, folder: Path) -> Path:
        """Where Rota finds what a command wrote to one of its private folders."""
        return self.sandbox.backing(folder, self.access) if self.sandbox else folder

    def run(
        self,
        command: str,
        variables: Mapping[str, str] | None = None,
        stdin: Path | None = None,
        *,
        stdout: Callable[[bytes], None] | socket | None = None,
        enough: Callable[[], bool] = lambda: False,
    ) -> Exit:
        """Run a command line. When this returns, nothing that it started is left.

        Its standard output goes to the log, unless `stdout` takes it. A socket is its input too.
        It is ended early once `enough` says so.
        """
        start = self.log.size
        deadline = time.monotonic() + self.timeout
        lifeline, held = os.pipe()
        channel = stdout.fileno() if isinstance(stdout, socket) else None
        watch = Watch(self.places or Places([self.folder]), self.began.timestamp())
        with (
            os.fdopen(lifeline, "rb"),
            os.fdopen(held, "wb") as our_end,
            Path(stdin or os.devnull).open("rb") as source,
            self._launch(command, variables or {}) as launch,
            subprocess.Popen(
                self._reaped(launch.words, lifeline, watch),
                # The loader may search this folder, for programs that are outside the sandbox.
                cwd="/" if self.sandbox else self.folder,
                env=launch.environment,
                stdin=channel or source,
                stdout=channel or subprocess.PIPE,
                stderr=subprocess.PIPE if stdout else subprocess.STDOUT,
                pass_fds=[lifeline, *launch.descriptors],
                start_new_session=True,
            ) as process,
        ):

            def is_over() -> bool:
                self.heartbeat()
                is_late = time.monotonic() >= deadline
                return (
                    self.stop.is_set()
                    or is_late
                    or enough()
                    or watch.objects(process.pid, self.log.note)
                )

            takers = (stdout if callable(stdout) else self.log.write, self.log.write)
            pipes = zip((process.stdout, process.stderr), takers, strict=True)
            sinks = {pipe.fileno(): taker for pipe, taker in pipes if pipe}
            with our_end:
                finished = self._pump(process, sinks, is_over)
            if not finished:
                self._pump(process, sinks, lambda: False)
        self.log.flush()
        if excess := watch.settle():
            raise WorkspaceError(excess)
        if launch.refused and process.returncode:
            self.log.note(hosts.refusal(launch.refused))
        output = self.log.tail(start)
        if self.sandbox and process.returncode == 1 and output.startswith(_NO_SANDBOX):
            raise WorkspaceError(f"the sandbox could not start: {output.strip()}")
        stopped = not finished and self.stop.is_set()
        if self.services and process.returncode and not stopped:
            self.services.check()
        late = (process.returncode != 0 or not finished) and time.monotonic() >= deadline
        return Exit(process.returncode, output, late and not stopped, stopped)

    def run_to_end(self, command: str, variables: Mapping[str, str] | None = None) -> Exit:
        """A person's command line, with the program that it names. Raises Stopped."""
        result = self.granted(Access.to_run(command)).run(command, variables)
        if result.stopped:
            raise Stopped
        if self.services:
            self.services.check()  # tests may have passed by skipping themselves
        return result

    def environment(self) -> dict[str, str]:
        every = self.sandbox.environment(self.access) if self.sandbox else command_environment()
        return {name: value for name, value in every.items() if name not in self.access.withheld}

    def _launch(self, command: str, variables: Mapping[str, str]) -> AbstractContextManager[Launch]:
        words = ["/bin/sh", "-c", command]
        variables = {**variables, MARK: str(self.folder)}
        environment = {**self.environment(), **variables}
        if not self.sandbox:
            return nullcontext(Launch(words, environment))
        # Not part of `environment`, whose passwords are taken for secrets that must not land.
        offered = self.services.variables if self.services else {}
        for_tests = {
            name: value
            for name, value in offered.items()
            if not (name in variables or self.access.decides(name))
        }
        return self.sandbox.enclose(words, environment, self.access, for_tests)

    def _reaped(self, words: Sequence[str], lifeline: int, watch: Watch) -> list[str]:
        # The reaper has its own clock, in case this process is frozen. The outer shell is there
        # because Ray kills a dying worker's direct children, which must not be the reaper.
        reaped = under_reaper(words, lifeline, self.timeout + 5, watch.ceilings)
        return ["/bin/sh", "-c", '"$@"; exit $?', "sh", *reaped]

    def _pump(
        self,
        process: subprocess.Popen[bytes],
        sinks: dict[int, Callable[[bytes], None]],
        give_up: Callable[[], bool],
    ) -> bool:
        """Pass output on. True if the command ended, False if we gave up on it."""
        output = select.poll()
        for pipe in sinks:
            output.register(pipe, select.POLLIN)
        while not give_up():
            ended = process.poll() is not None
            if process.returncode in _KILLED:
                end_strays(self.folder)  # it may have been the reaper that was killed
            if not (sinks or ended):  # it may have closed its output, and go on
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_CHECK_SECONDS)
                continue
            ready = output.poll(0 if ended else _CHECK_SECONDS * 1000)
            if ended and not ready:
                return True
            for pipe, _ in ready:
                if chunk := os.read(pipe, 1 << 16):
                    sinks[pipe](chunk)
                else:
                    output.unregister(pipe)
                    del sinks[pipe]
        return False
