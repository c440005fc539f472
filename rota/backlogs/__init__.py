"""Backlog files. Each format's reader gives entries, and `entries` checks them all alike."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from lifecycle.backlog import Backlog, Label
from lifecycle.errors import BadInput
from rota.backlogs.checklist import read_checklist
from rota.backlogs.entries import UNSTORABLE, Written, to_backlog
from rota.backlogs.sealed import SealReader
from rota.backlogs.sheet import read_sheet
from rota.backlogs.structured import read_json, read_yaml
from rota.files import read_text

MAX_FILE_MIB = 256

Reader = Callable[[str, str], Written]
"""Takes a file's text and its name."""

_READERS: dict[str, Reader] = {
    ".md": read_checklist,
    ".markdown": read_checklist,
    ".csv": read_sheet,
    ".tsv": read_sheet,
    ".yaml": read_yaml,
    ".yml": read_yaml,
    ".json": read_json,
}


def read_backlog(
    path: Path,
    modules: Collection[str],
    text: str | None = None,
    stored: Mapping[str, Label] = {},
    checkout: Callable[[], str] = str,
    mapping: Sequence[str] = (),
) -> Backlog:
    """With `text`, the path only names the format and the source of errors.

    `checkout` finds the user's, in which no sealed file may be tracked.
    """
    reader, seals = _reader_for(path), SealReader(path, checkout) if text is None else None
    if text is None:
        text = read_text(path, MAX_FILE_MIB)
    else:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if found := UNSTORABLE.search(text):
            line = text.count("\n", 0, found.start()) + 1
            raise BadInput(f"{path}:{line}: a NUL character, or text that is not valid Unicode")
    backlog = to_backlog(reader(text, str(path)), modules, stored, seals)
    if backlog.seals and seals and seals.is_tracked(path.resolve()):
        note = f"git tracks {path}, so coders can read each sealed `check` command, not its files."
        return replace(backlog, notes=(*backlog.notes, note))
    return backlog


def _reader_for(path: PurePath) -> Reader:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise BadInput(f"{path}: save the sheet as CSV (UTF-8), and import that")
    if suffix not in _READERS:
        raise BadInput(f"{path}: a backlog's name must end in one of {', '.join(_READERS)}")
    return _READERS[suffix]
