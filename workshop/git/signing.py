"""Signing a commit with the user's own settings, and never with a prompt."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from workshop.errors import WorkspaceError
from workshop.git.command import Git

_SECONDS = 30  # a hardware key may be waiting to be touched


def settings_in(folder: Path) -> dict[str, str]:
    """With no key named, git would look for one of the committer's, and that is Rota."""
    pattern = r"^(user\.(signingkey|email)|gpg\.(format|program|.*\.(program|defaultkeycommand)))$"
    listed = Git(folder)("config", "-z", "--get-regexp", pattern, allowed=(0, 1))
    found = dict(pair.partition("\n")[::2] for pair in listed.split("\0") if pair)
    address = found.pop("user.email", "")
    if address and found.get("gpg.format") != "ssh":
        found.setdefault("user.signingkey", address)
    return found


def commit_tree(git: Git, settings: Mapping[str, str], words: list[str], message: bytes) -> str:
    program = settings.get("gpg.openpgp.program") or settings.get("gpg.program") or "gpg"
    with TemporaryDirectory() as scratch:
        quiet = Path(scratch, "gpg")
        quiet.write_text(
            f'#!/bin/sh\nexec {shlex.quote(program)} --batch --pinentry-mode error "$@"\n'
        )
        quiet.chmod(0o700)
        git = git.with_config(
            {**settings, "gpg.program": str(quiet), "gpg.openpgp.program": str(quiet)}
        )
        try:
            made = git.run("commit-tree", "-S", *words, stdin=message, timeout=_SECONDS)
            return made.stdout.decode().strip()
        except WorkspaceError as error:
            raise WorkspaceError(f"a commit can't be signed without a prompt: {error}") from None
