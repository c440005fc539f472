"""Reading a task's sealed check, with its files from beside the backlog."""

import os
import posixpath
from collections.abc import Callable
from functools import cache
from pathlib import Path

from lifecycle.gates.seal import Seal
from lifecycle.text import one_line
from rota.backlogs.entries import MAX_COMMAND_BYTES, UNSTORABLE, known_keys
from workshop.git.command import Git

MAX_SEAL_MIB = 10
MAX_FILES = 1000
"""In one backlog: each is a mount in every sandbox."""
_KEYS = ("check", "files")
_EXAMPLE = "{tests/test_rounding.py: sealed/rounding.py}"


class SealReader:
    def __init__(self, backlog: Path, checkout: Callable[[], str]) -> None:
        self._backlog = backlog.resolve()
        self._folder = backlog.absolute().parent
        self._checkout = cache(checkout)
        self._sources: set[Path] = set()

    def __call__(self, written: object) -> Seal:
        if not isinstance(written, dict):
            raise ValueError(f"give a `check`, and its `files`, such as {_EXAMPLE}")
        values = known_keys(written, _KEYS)
        check, files = values.get("check"), values.get("files") or {}
        if not (isinstance(check, str) and check.strip()) or UNSTORABLE.search(check):
            raise ValueError("check: give the command that runs the sealed tests")
        if len(check.encode()) > MAX_COMMAND_BYTES:
            raise ValueError(f"check: longer than {MAX_COMMAND_BYTES:,} bytes")
        if not isinstance(files, dict) or not all(map(_is_path, [*files, *files.values()])):
            raise ValueError(f"files: say where each goes and where it is now, as in {_EXAMPLE}")
        try:
            sources = {_place(path): self._source(source) for path, source in files.items()}
            if sum(file.stat().st_size for file in sources.values()) > MAX_SEAL_MIB << 20:
                raise ValueError(f"files: more than {MAX_SEAL_MIB} MiB")
            contents = {path: file.read_bytes() for path, file in sources.items()}
        except OSError as error:
            raise ValueError(f"files: {error.filename}: {error.strerror}") from None
        return Seal(check.strip(), contents, (*map(str, [self._backlog, *sources.values()]),))

    def _source(self, written: str) -> Path:
        file = Path(os.path.realpath(self._folder / written))
        if file not in self._sources:
            if not file.is_file():
                raise ValueError(f"files: there is no file {file}")
            if self.is_tracked(file):
                raise ValueError(
                    f"files: git tracks {written}, so the coder could read it. Keep it outside the "
                    "repository, or ignore it; what was ever committed stays in the history"
                )
            self._sources.add(file)
        if len(self._sources) > MAX_FILES:
            raise ValueError(f"files: a backlog holds at most {MAX_FILES:,} sealed files")
        return file

    def is_tracked(self, file: Path) -> bool:
        if not (self._checkout() and file.is_relative_to(self._checkout())):
            return False
        git = Git(Path(self._checkout())).with_variables(GIT_LITERAL_PATHSPECS="1")
        return bool(git("ls-files", "--", file) or git("rev-list", "-1", "--all", "--", file))


def _is_path(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and value.isprintable()


def _place(written: str) -> str:
    path = posixpath.normpath(written)
    if path.split("/")[0] in ("", ".", "..") or ".git" in path.lower().split("/"):
        raise ValueError(f"files: {one_line(written, 80)} is not a path in the project's folder")
    if written.endswith("/") or "\\" in written:
        raise ValueError(f"files: {one_line(written, 80)} must name a file, with forward slashes")
    return path
