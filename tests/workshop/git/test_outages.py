"""Telling a remote that is in trouble from one that refuses."""

import os

import pytest

from workshop.errors import Outage, WorkspaceError
from workshop.git.command import Git

ACCESS = "fatal: unable to access 'https://forge.test/a/b/':"


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("remote: Internal Server Error        \nerror: failed to push some refs", Outage),
        ("remote: fatal error in commit_refs", Outage),
        ("remote: error: Internal Server Error (no message for end users)", Outage),
        (f"{ACCESS} gnutls_handshake() failed: Error in the pull function.", Outage),
        (f"{ACCESS} OpenSSL SSL_connect: SSL_ERROR_SYSCALL in connection to forge.test", Outage),
        (f"{ACCESS} TLS connect error: error:0A000126:unexpected eof while reading", Outage),
        ("kex_exchange_identification: read: Software caused connection abort", Outage),
        (f"{ACCESS} server certificate verification failed", WorkspaceError),
        ("remote: error: the test for Internal Server Error pages failed", WorkspaceError),
    ],
)
def test_a_failure_of_the_server_or_the_connection_is_an_outage(tmp_path, monkeypatch, said, kind):
    git = Git(tmp_path, {"SAID": said})
    git("version")  # GitPython looks at the real one first
    (tmp_path / "git").write_text('#!/bin/sh\necho "$SAID" >&2\nexit 1\n')
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(kind):
        git.run("push", remote=True)
