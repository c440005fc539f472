"""New files that a coder meant for its change, and that an ignore rule keeps out of it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from lifecycle.gates.paths import glob_of, matching
from workshop.errors import SetupFailed
from workshop.gates.running import run_commands
from workshop.git import trees
from workshop.git.changes import changed_files
from workshop.workspace import Workspace

# What tools write, and what is ignored so that it stays private.
_NO_WORK = """
    .* __pycache__/ node_modules/ vendor/ target/ build/ _build/ dist/ out/ obj/ deps/ coverage*
    htmlcov/ *.egg-info/ *cache*/ *generated*/ tmp/ temp/ log/ logs/ *.log *.tmp *.bak *.orig *.out
    *.pyc *.so *.o *.a *.class *.map *.d.ts *.min.* *.tsbuildinfo *.lock *-lock.* *.db *.sqlite*
    *.pid *.env *.pem *.key *.local *.local.* *secret* *credential*
""".split()  # noqa: SIM905
_NOT_ENTERED = (".git", "pyvenv.cfg", "CACHEDIR.TAG")
_MOST_DEPTH = 50
_COMPILED = (".js", ".mjs", ".cjs", ".css", ".html", ".c")


def left_out(workspace: Workspace, commit: str) -> list[str]:
    """Those that the change speaks of or has beside its own, and that no tool is seen to write."""
    clone, began = workspace.clone, workspace.worktree.began()
    if began is None:
        return []
    tracked = {*trees.entries(clone, commit)}
    known = tracked.union(trees.compared(clone, clone.parent_of(commit), commit))
    since, trailer = began
    found = [*_written(workspace, known, since)]
    with suppress(ValueError, re.error):  # the user's own rules are for what is nobody's work
        personal = set(matching(found, workspace.settings.commit.ignored.splitlines()))
        found = [path for path in found if path not in personal]
    if not found:
        return []
    said = clone.git("log", "-1", "--format=%B", commit)
    if trailer not in said.splitlines():
        return []  # these files are another task's
    for file in changed_files(clone, commit):
        added = "\n".join(file.added.values())
        if PurePosixPath(file.path).name != ".gitignore":
            said += f"\n{added}"
        else:  # the coder's own rule says that it meant this
            folder = file.path.removesuffix(".gitignore")
            with suppress(ValueError, re.error):
                ruled = matching([path.removeprefix(folder) for path in found], added.splitlines())
                found = [path for path in found if path.removeprefix(folder) not in ruled]
    words, files = set(re.findall(r"[\w-]+", said)), list(map(PurePosixPath, tracked))
    stems, kinds = {file.stem for file in files}, {(f.parent, f.suffix) for f in files}
    meant = [
        str(file)
        for file in map(PurePosixPath, found)
        if file.suffix
        and not (file.suffix in _COMPILED and file.stem in stems)
        and (file.stem in words or (file.parent.parts and (file.parent, file.suffix) in kinds))
    ]
    return _not_made_by_qa(workspace, commit, meant) if meant else []


def _written(workspace: Workspace, known: set[str], since: float) -> Iterator[str]:
    root, settings = workspace.worktree.files, workspace.settings
    aside = [*_NO_WORK, *map(glob_of, [*settings.kept_paths, *settings.copied_paths])]
    for folder, inner, names in os.walk(root):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        is_apart = any(mark in inner or mark in names for mark in _NOT_ENTERED)
        if prefix.count("/") > _MOST_DEPTH:  # os.walk would run out of stack
            inner.clear()
        if prefix and (is_apart or matching([prefix], aside)):
            inner.clear()
            continue
        for path in (prefix + name for name in names if prefix + name not in known):
            if (root / path).lstat().st_ctime >= since and not matching([path], aside):
                yield path


def _not_made_by_qa(workspace: Workspace, commit: str, paths: list[str]) -> list[str]:
    """A run of set-up and QA in a clean checkout costs less than a coder's."""
    with workspace.apart("trial") as apart:
        with suppress(SetupFailed):  # perhaps for want of these very files
            shell = apart.check_out_for_gate(commit, workspace.settings.merge.into)
            run_commands(shell, workspace.settings.qa_commands())
        return sorted(path for path in paths if not os.path.lexists(apart.worktree.files / path))
