"""Git LFS. Its filter downloads at checkout; uploads are ours to make, since no hook is run."""

import os
import re
from pathlib import Path

from workshop.folders import write_whole
from workshop.git.command import Git

_OBJECT = re.compile(r"[0-9a-f]{64}")


def follow_repository(git: Git, url: str) -> None:
    """git-lfs asks the clone's `origin`, and `project.repo` may have changed since the cloning."""
    if _store(git).exists():
        words = ["config", "--local", "remote.origin.url"]
        if git(*words, allowed=(0, 1)) != url:
            git(*words, url)


def upload(git: Git, commit: str) -> None:
    """Send the large files that a commit adds, before the commit that points at them."""
    objects = _changed_by(git, commit)
    for start in range(0, len(objects), 500):
        some = objects[start : start + 500]
        git.run("lfs", "push", "--object-id", "origin", *some, remote=True)


def as_tree(git: Git, commit: str, most_bytes: int) -> str | None:
    """A tree of the large files that a commit adds, for a bundle. None unless all of them fit."""
    files = [_stored(git, name) for name in _changed_by(git, commit)]
    files = [file for file in files if file.exists()]
    if not files or sum(file.stat().st_size for file in files) > most_bytes:
        return None
    paths = b"".join(os.fsencode(file) + b"\n" for file in files)
    blobs = git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=paths).split()
    entries = (f"100644 blob {b}\t{file.name}\n" for b, file in zip(blobs, files, strict=True))
    return git("mktree", stdin="".join(entries).encode())


def restore(git: Git, tree: str) -> None:
    """Put the files of such a tree where git-lfs looks for them."""
    for name in filter(_OBJECT.fullmatch, git("ls-tree", "--name-only", tree).split()):
        if not (file := _stored(git, name)).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, git.blob(f"{tree}:{name}"))


def _changed_by(git: Git, commit: str) -> list[str]:
    if not _store(git).exists():
        return []
    listed = git("lfs", "ls-files", "--long", f"{commit}^", commit)
    return list(dict.fromkeys(line.split()[0] for line in listed.split("\n") if line))


def _stored(git: Git, name: str) -> Path:
    return _store(git) / "objects" / name[:2] / name[2:4] / name


def _store(git: Git) -> Path:
    return Path(git.variables["GIT_DIR"], "lfs")
