"""Running git: with a time-out, never at a prompt, and with its failures told apart."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event
from typing import BinaryIO, cast

from lifecycle.text import clip, plain
from workshop.errors import CredentialsRejected, MissingParent, Outage, Stopped, WorkspaceError
from workshop.processes.environment import repository_variables

TIMEOUT = 1800
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "120",
}
_CREDENTIALS = re.compile(
    r"Authentication failed|Permission denied \(|could not read (Username|Password)"
    r"|Host key verification failed|returned error: 40[13]|Permission to \S+ denied"
)
_NO_LFS = re.compile(r"git-lfs: (command )?not found|cannot run git-lfs")
NEEDS_LFS = "the repository has files in Git LFS, and git-lfs is not installed or not on PATH"
_PARTIAL = re.compile(r"lazy fetching disabled|from promisor remote")
PARTIAL_CLONE = (
    "the repository is a partial clone (made with --filter), and lacks objects that Rota needs. "
    "Set project.repo to the URL that it was cloned from, or complete it with "
    "`git config --unset remote.origin.partialCloneFilter && git fetch --refetch origin`"
)
# git says "hung up" after these too.
_REFUSAL = re.compile(
    r"(returned error:|HTTP) 4(?!08|29)\d\d|aborted by hook|repository corruption"
)
_OUTAGE = re.compile(
    r"Could not resolve host|Temporary failure in name|(Failed|unable|Couldn't) (to )?connect"
    r"|Connection (refused|reset|closed|timed out)|Operation (timed out|too slow)|No route to host"
    r"|Network is unreachable|(returned error:|HTTP) (429|5\d\d)|Empty reply|early EOF"
    r"|hung up unexpectedly|unexpected disconnect|Recv failure|i/o timeout|no such host"
    r"|gnutls_handshake\(\) failed|GnuTLS recv error|TLS connection was non-properly terminated"
    r"|SSL_ERROR_SYSCALL|unexpected eof while reading|Send failure|was not closed cleanly"
    r"|kex_exchange_identification|transfer closed with outstanding",
    re.IGNORECASE,
)
# The server's own failure, which reaches us as if a hook had refused. Only a whole line counts.
_SERVER_FAULT = re.compile(
    r"^remote: ((error|fatal|Gitea): )?(Internal Server (Connection )?Error|Service Unavailable"
    r"|Bad Gateway|fatal error in commit_refs)( \(no message for end users\))?[. ]*$",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Result:
    code: int
    stdout: bytes
    stderr: str


@dataclass(frozen=True)
class Git:
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    stop: Event | None = None
    """Ends a command that talks to a remote. Local ones finish, so edits can still be saved."""

    config: Mapping[str, str] = field(default_factory=dict)
    """Outranks every configuration file."""

    def with_config(self, config: Mapping[str, str]) -> "Git":
        return replace(self, config={**self.config, **config})

    def with_variables(self, **variables: str | Path) -> "Git":
        added = {name: str(value) for name, value in variables.items()}
        return replace(self, variables={**self.variables, **added})

    def __call__(
        self, *arguments: str | Path, stdin: bytes | None = None, allowed: Collection[int] = (0,)
    ) -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin, allowed=allowed).stdout).rstrip("\n")

    def blob(self, name: str) -> bytes:
        return self.run("cat-file", "blob", name).stdout

    def run(
        self,
        *arguments: str | Path,
        stdin: bytes | None = None,
        allowed: Collection[int] = (0,),
        remote: bool = False,
        timeout: float = TIMEOUT,
    ) -> Result:
        words = [str(argument) for argument in arguments]
        try:
            result = self._execute(words, stdin, timeout, self.stop if remote else None)
        except TimeoutError:
            kind = Outage if remote else WorkspaceError
            raise kind(f"git {words[0]} had no answer in {timeout:g} s") from None
        message = f"git {words[0]}: {result.stderr}"
        if result.code != 0 and _NO_LFS.search(result.stderr):
            raise WorkspaceError(NEEDS_LFS)
        if result.code != 0 and _PARTIAL.search(result.stderr):
            raise WorkspaceError(f"{PARTIAL_CLONE}\n{message}")
        if words[0] == "bundle" and "lacks these prerequisite commits" in result.stderr:
            raise MissingParent(message)
        if result.code != 0 and remote:
            # Lines from the remote's hooks can say anything.
            own = "\n".join(x for x in result.stderr.splitlines() if not x.startswith("remote:"))
            if _CREDENTIALS.search(own):
                raise CredentialsRejected(message)
            is_down = _OUTAGE.search(own) or _SERVER_FAULT.search(result.stderr)
            if is_down and not _REFUSAL.search(own):
                raise Outage(message)
        if result.code not in allowed:
            raise WorkspaceError(message)
        return result

    def _execute(
        self, words: list[str], stdin: bytes | None, timeout: float, stop: Event | None
    ) -> Result:
        import git  # imported late: it is slow, and an idle actor has no use for it

        unset = [word for name in repository_variables() for word in ("-u", name)]
        ours = {**_NO_PROMPTS, **self.variables}
        # GitPython can add variables, and not take any away.
        clean = ["env", *unset, *(f"{name}={value}" for name, value in ours.items())]
        config = [word for key, value in self.config.items() for word in ("-c", f"{key}={value}")]
        try:
            with _input(stdin) as stream:
                handle = git.Git(self.folder).execute(
                    [*(clean if unset else []), "git", *config, *words],
                    env=ours,
                    istream=stream,
                    as_process=True,
                    start_new_session=True,  # no terminal to prompt on, and one group to end
                )
        except git.GitCommandNotFound as error:
            raise WorkspaceError(f"git could not start in {self.folder}: {error.status}") from None
        process = cast("subprocess.Popen[bytes]", handle.proc)
        deadline = time.monotonic() + timeout
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    stdout, stderr = process.communicate(timeout=0.2)
                    text = clip(plain(stderr.decode(errors="replace")).strip(), 4000)
                    return Result(process.returncode, stdout, text)
                if stop and stop.is_set():
                    raise Stopped
                if time.monotonic() >= deadline:
                    raise TimeoutError
        finally:
            _end(process)


@contextmanager
def _input(data: bytes | None) -> Iterator[BinaryIO | None]:
    """As a file and not a pipe, so that nothing is left to write while we wait for git."""
    if data is None:
        yield None
        return
    with TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield file


def _end(process: subprocess.Popen[bytes]) -> None:
    for ending in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, ending)
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)
