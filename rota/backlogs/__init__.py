"""Backlog files. Each format's reader gives entries, and `entries` checks them all alike."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lifecycle.backlog.graph import Backlog, Label
from lifecycle.errors import BadInput
from lifecycle.text import plain
from rota.backlogs.checklist import read_checklist
from rota.backlogs.entries import UNSTORABLE, Written, to_backlog
from rota.backlogs.meanings import Meanings
from rota.backlogs.plans import backlog_md, beads, numbered, ralph, spec_kit, task_master
from rota.backlogs.plans.converting import to_written
from rota.backlogs.plans.plan import Plan, Source
from rota.backlogs.sealed import SealReader
from rota.backlogs.sheet import read_sheet
from rota.backlogs.structured import parse_json, read_tree, read_yaml
from rota.files import read_text

MAX_FILE_MIB = 256

_SUFFIXES = (".md", ".markdown", ".csv", ".tsv", ".yaml", ".yml", ".json", ".jsonl")


def read_backlog(
    path: Path,
    modules: Collection[str],
    text: str | None = None,
    stored: Mapping[str, Label] = {},
    checkout: Callable[[], str] = str,
    mapping: Sequence[str] = (),
) -> Backlog:
    """With `text`, the path only names the format and the source of errors.

    `checkout` finds the user's, in which no sealed file may be tracked. `mapping` holds what
    was given to `--map`.
    """
    meanings = Meanings(mapping, modules)
    seals = SealReader(path, checkout) if text is None else None
    if text is None and os.path.isdir(path):  # noqa: PTH112 (Path's raises in a closed folder)
        read: Plan | Written = backlog_md.read_folder(path, meanings)
    else:
        read = _read(Source(path, _text(path, text), meanings, text is None), stored)
    written = to_written(read, stored, meanings) if isinstance(read, Plan) else read
    written = replace(written, notes=[*written.notes, *meanings.about_unused(str(path))])
    if module := meanings.module:
        entries = [replace(entry, groups=[*entry.groups, module]) for entry in written.entries]
        written = replace(written, entries=entries)
    backlog = to_backlog(written, modules, stored, seals)
    if text is None:
        backlog = replace(backlog, source=plain(str(path.resolve())))
    if backlog.seals and seals and seals.is_tracked(path.resolve()):
        note = f"git tracks {path}, so coders can read each sealed `check` command, not its files."
        return replace(backlog, notes=(*backlog.notes, note))
    return backlog


def _text(path: Path, given: str | None) -> str:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise BadInput(f"{path}: save the sheet as CSV (UTF-8), and import that")
    if suffix not in _SUFFIXES:
        raise BadInput(
            f"{path}: a backlog's name must end in one of {', '.join(_SUFFIXES)}, "
            "or be that of Backlog.md's folder"
        )
    if given is None:
        return read_text(path, MAX_FILE_MIB)
    text = given.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if found := UNSTORABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise BadInput(f"{path}:{line}: a NUL character, or text that is not valid Unicode")
    return text


def _read(source: Source, stored: Mapping[str, Label]) -> Plan | Written:
    text, file = source.text, str(source.path)
    match source.path.suffix.lower():
        case ".csv" | ".tsv":
            return read_sheet(text, file, stored, source.meanings)
        case ".yaml" | ".yml":
            return read_yaml(text, file)
        case ".jsonl":
            return beads.read(source)
        case ".json":
            tree = parse_json(text, file)
            return (
                ralph.read(tree, source) or task_master.read(tree, source) or read_tree(tree, file)
            )
        case _:
            plan = backlog_md.read(source) or spec_kit.read(source) or numbered.read(source)
            return plan or read_checklist(text, file)
