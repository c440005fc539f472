"""Git LFS. Its filter downloads at checkout; uploads are ours to make, since no hook is run."""

import os
import re
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workshop.git.clone import Clone

_OBJECT = re.compile(r"[0-9a-f]{64}")


def follow_repository(clone: "Clone") -> None:
    """git-lfs asks the clone's `origin`, and `project.repo` may have changed since the cloning."""
    if (clone.path / "lfs").exists():
        words = ["config", "--local", "remote.origin.url"]
        if os.fsdecode(clone.git.run(*words, allowed=(0, 1)).stdout) != f"{clone.remote.url}\n":
            clone.git(*words, clone.remote.url)


def upload(clone: "Clone", commit: str) -> None:
    """Send the large files that a commit adds, before the commit that points at them."""
    objects = _changed_by(clone, commit)
    for start in range(0, len(objects), 500):
        some = objects[start : start + 500]
        clone.git.run("lfs", "push", "--object-id", "origin", *some, remote=True)


def as_tree(clone: "Clone", commit: str, most_bytes: int) -> str | None:
    """A tree of the large files that a commit adds, for a bundle. None unless all of them fit."""
    files = [_stored(clone, name) for name in _changed_by(clone, commit)]
    files = [file for file in files if file.exists()]
    if not files or sum(file.stat().st_size for file in files) > most_bytes:
        return None
    paths = b"".join(os.fsencode(file) + b"\n" for file in files)
    blobs = clone.git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=paths).split()
    entries = (f"100644 blob {b}\t{file.name}\n" for b, file in zip(blobs, files, strict=True))
    return clone.git("mktree", stdin="".join(entries).encode())


def restore(clone: "Clone", tree: str) -> None:
    """Put the files of such a tree where git-lfs looks for them."""
    for name in filter(_OBJECT.fullmatch, clone.git("ls-tree", "--name-only", tree).split()):
        if not (file := _stored(clone, name)).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=file.parent, delete=False) as partial:
                partial.write(clone.git.run("cat-file", "blob", f"{tree}:{name}").stdout)
            Path(partial.name).rename(file)


def _changed_by(clone: "Clone", commit: str) -> list[str]:
    if not (clone.path / "lfs").exists():
        return []
    listed = clone.git("lfs", "ls-files", "--long", f"{commit}^", commit)
    return list(dict.fromkeys(line.split()[0] for line in listed.split("\n") if line))


def _stored(clone: "Clone", name: str) -> Path:
    return clone.path / "lfs" / "objects" / name[:2] / name[2:4] / name
