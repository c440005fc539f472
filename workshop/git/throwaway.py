"""The `.git` that commands find in a worktree. It answers as a fresh clone would.

It borrows the objects of the node's clone, and names no other path of Rota's, so it can be
mounted anywhere. It is written as plain files, which takes no git process.
"""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from workshop.git import trees
from workshop.git.clone import Clone
from workshop.git.command import Git

_HEADS, _ORIGIN = "refs/heads/", "refs/remotes/origin/"
_ALTERNATES = "objects/info/alternates"
_FOLDERS = ("hooks", "info", "objects/pack", "refs/tags")
_CONFIG = """\
[core]
\trepositoryFormatVersion = {version}
\tbare = false
\tautocrlf = false
\tsplitIndex = false
\texcludesFile = /dev/null
\tattributesFile = /dev/null
[user]
\tname = Rota
\temail = rota@localhost
[commit]
\tgpgSign = false
[gc]
\tauto = 0
"""
_SHA256 = "[extensions]\n\tobjectFormat = sha256\n"
_LFS = '[filter "lfs"]\n\tprocess = git-lfs filter-process\n'
# A coder's own push would go round the secret scan.
_REMOTE = """\
[remote "origin"]
\turl = {url}
\tpushurl = /dev/null/rota-pushes-the-change-itself
\tfetch = +refs/heads/*:refs/remotes/origin/*
[branch {base}]
\tremote = origin
\tmerge = {upstream}
"""


def lay_out(
    folder: Path, clone: Clone, commit: str, branch: str, index: Path, refs: Mapping[str, str]
) -> None:
    """`refs` are those of the user's repository. A submodule has none."""
    config = _CONFIG.format(version=0) if len(commit) == 40 else _CONFIG.format(version=1) + _SHA256
    if (clone.path / "lfs").exists():
        config += _LFS
    contents = {
        "HEAD": f"ref: {_HEADS}{branch}\n",
        _HEADS + branch: f"{commit}\n",
        _ALTERNATES: f"{clone.path / 'objects'}\n",
        "info/exclude": clone.commits.ignored,
    }
    if refs:
        base = clone.base
        url = _quoted(without_login(clone.remote.url))
        config += _REMOTE.format(url=url, base=_quoted(base), upstream=_quoted(_HEADS + base))
        cloned = {re.sub(f"^{_HEADS}", _ORIGIN, ref): oid for ref, oid in refs.items()}
        if tip := refs.get(_HEADS + base):
            cloned[_HEADS + base] = tip
            contents[f"{_ORIGIN}HEAD"] = f"ref: {_ORIGIN}{base}\n"
        contents["packed-refs"] = "".join(f"{cloned[ref]} {ref}\n" for ref in sorted(cloned))
    for name in _FOLDERS:
        (folder / name).mkdir(parents=True)
    for name, text in {**contents, "config": config}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(os.fsencode(text))
    for name, copied in (("index", index), ("shallow", clone.path / "shallow")):
        if copied.exists():
            shutil.copy2(copied, folder / name)


def staged(files: Path, git: Git, start: str) -> dict[str, trees.Difference]:
    """What `git add` and `git rm` did there, submodules apart.

    The index is all that Rota reads of a throwaway, and with its own git and configuration.
    """
    folder = files.resolve() / ".git"
    index = folder / "index"
    if not (index.is_file() and index.resolve() == index and (folder / _ALTERNATES).exists()):
        return {}  # the coder has replaced it
    own = Path(git.variables["GIT_INDEX_FILE"])
    if index.stat().st_size == own.stat().st_size and index.read_bytes() == own.read_bytes():
        return {}
    words = ["diff-index", "--cached", "-z", "--ignore-submodules", "--diff-filter=ADM", start]
    listed = git.with_variables(GIT_INDEX_FILE=index)(*words, allowed=(0, 128))
    return {
        path: difference
        for path, difference in trees.parse_differences(listed).items()
        if not any(side and side.is_submodule for side in (difference.old, difference.new))
    }


def without_login(url: str) -> str:
    """Over HTTP, a user's name may be a token. Over SSH it is only a name."""
    url = re.sub(r"^(https?://)[^/]*@([^?#]*).*", r"\1\2", url)
    return re.sub(r"^(\w+://[^/:]*):[^/]*@", r"\1@", url)


def _quoted(value: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", value).replace("\n", r"\n") + '"'
