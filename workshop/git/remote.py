"""The user's repository, seen from outside: Rota only lists, fetches and pushes its branches."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workshop.errors import CredentialsRejected, Outage, PushRejected, WorkspaceError
from workshop.git.command import Git

_CONTACT_TIMEOUT = 20
_HEADS = "refs/heads/"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow")
KEPT = "refs/rota-gated/"
_MOST_REFS = 200
_TOO_MANY_REFS = re.compile(r"can ?not update more than ([1-9]\d*) branch")  # GitHub's push policy
# Whatever that repository's config says: never update its checkout, nor repack it.
_LOCAL_RECEIVER = (
    "--receive-pack=git -c receive.denyCurrentBranch=refuse -c receive.denyNonFastForwards=false "
    "-c receive.denyDeletes=false -c receive.autogc=false receive-pack"
)


@dataclass(frozen=True)
class _Update:
    """An empty commit stands for no ref."""

    ref: str
    new: str
    old: str | None = None
    """None replaces whatever is there."""


@dataclass(frozen=True)
class Remote:
    url: str
    git: Git
    followed: Mapping[str, str] = field(default_factory=dict)
    """Branches that are read from another repository, each with its URL."""
    patience: float = field(default_factory=lambda: _CONTACT_TIMEOUT)
    """Seconds for a listing. As the first contact, that also bounds a prompt for a password."""

    @property
    def local_path(self) -> Path | None:
        path = self.url.removeprefix("file://")
        return Path(path) if path.startswith("/") else None

    def tips(self, *branches: str) -> dict[str, str]:
        """The commit of each of these branches that exists. A name may end in `*`."""
        lines = self._list("--heads", "--", self.url, *(_HEADS + name for name in branches))
        tips = {ref.removeprefix(_HEADS): commit for commit, ref in lines}
        for branch in self.followed.keys() & branches:
            tips.pop(branch, None)
            tips |= Remote(self.followed[branch], self.git, {}, self.patience).tips(branch)
        return tips

    def branches_and_tags(self) -> dict[str, str]:
        """By their full names."""
        return {ref: oid for oid, ref in self._list("--heads", "--tags", "--refs", "--", self.url)}

    def refs(self, *patterns: str) -> dict[str, str]:
        return {ref: oid for oid, ref in self._list("--", self.url, *patterns)}

    def default_branch(self) -> str | None:
        lines = self._list("--symref", "--", self.url, "HEAD")
        named = [value for value, ref in lines if value.startswith("ref: ") and ref == "HEAD"]
        return named[0].removeprefix(f"ref: {_HEADS}") if named else None

    def fetch(self, branch: str, into: str) -> None:
        Remote(self.followed.get(branch, self.url), self.git)._fetch(_HEADS + branch, into)

    def fetch_commit(self, commit: str, into: str) -> None:
        """Not every server gives out a commit by its id. Then it must be on a branch or tag."""
        try:
            self._fetch(commit, into)
        except WorkspaceError as error:
            # From a checkout that plainly lacks it, this would only copy private branches.
            if not (self.local_path and "not our ref" in str(error)):
                self.fetch_objects(self.branches_and_tags().values())
            if self.git.run("cat-file", "-e", commit, allowed=(0, 1)).code:
                raise WorkspaceError(f"{self.url} does not have it") from None
            self.git("update-ref", into, commit)

    def fetch_objects(self, tips: Iterable[str]) -> None:
        wanted = "".join(f"{tip}\n" for tip in tips).encode()
        self.git.run(*_FETCH, "--stdin", "--", self.url, stdin=wanted, remote=True)

    def fetch_kept(self, branch: str, into: str) -> None:
        self._fetch(KEPT + branch, into)

    def keep(self, commits: Mapping[str, str]) -> None:
        """Hold on to the commit of each branch, out of sight, before that branch is moved."""
        self._update([_Update(KEPT + branch, commit) for branch, commit in commits.items()])

    def swap(self, branch: str, expected: str | None, commit: str) -> None:
        """Move a branch, only if it is where we expect. None expects that it does not exist."""
        self.swap_all({branch: (expected, commit)})

    def swap_all(self, moves: Mapping[str, tuple[str | None, str]]) -> None:
        self._update([_Update(_HEADS + b, new, old or "") for b, (old, new) in moves.items()])

    def try_push(self, branch: str, commit: str) -> None:
        """Raises CredentialsRejected if we may not push at all. It changes nothing."""
        words = ["push", "--dry-run", "--force", "--", self.url, f"{commit}:{_HEADS}{branch}"]
        try:
            self.git.run(*words, remote=True, timeout=self.patience)
        except WorkspaceError as error:  # over SSH, each host has its own words for it
            raise CredentialsRejected(str(error)) from None

    def delete(self, branches: Mapping[str, str]) -> None:
        """Each only if it is still at this tip."""
        self.delete_refs({_HEADS + name: tip for name, tip in branches.items()})

    def delete_refs(self, refs: Mapping[str, str]) -> None:
        self._update([_Update(ref, "", tip) for ref, tip in refs.items()])

    def delete_kept(self, branches: Sequence[str]) -> None:
        self._update([_Update(KEPT + name, "") for name in branches])

    def kept_branches(self) -> list[str]:
        return [ref.removeprefix(KEPT) for ref in self.refs(f"{KEPT}*")]

    def _update(self, updates: Sequence[_Update], most: int = _MOST_REFS) -> None:
        """In as many pushes as it takes. Only a refusal tells how many refs a host takes in one."""
        for start in range(0, len(updates), most):
            try:
                self._push(updates[start : start + most])
            except PushRejected as refusal:
                limit = _TOO_MANY_REFS.search(str(refusal))
                if not limit or int(limit[1]) >= most:
                    raise
                self._update(updates[start:], int(limit[1]))
                return

    def _fetch(self, ref: str, into: str) -> None:
        self.git.run(*_FETCH, "--", self.url, f"+{ref}:{into}", remote=True)

    def _push(self, updates: Sequence[_Update]) -> None:
        options = [f"--force-with-lease={u.ref}:{u.old}" for u in updates if u.old is not None]
        refspecs = [f"{'+' if u.old is None else ''}{u.new}:{u.ref}" for u in updates]
        receiver = [_LOCAL_RECEIVER] if self.local_path else []
        words = ["push", "--porcelain", *receiver, *options, "--", self.url, *refspecs]
        if self.url.startswith(("http://", "https://")):
            # Where anyone may read, a push is the first to ask for credentials.
            trial = ["push", "--dry-run", *words[1:]]
            self.git.run(*trial, allowed=(0, 1), remote=True, timeout=self.patience)
        result = self.git.run(*words, allowed=(0, 1), remote=True)
        if result.code:
            report = result.stdout.decode(errors="replace").splitlines()
            refusals = [line.rpartition("\t")[2] for line in report if line.startswith("!")]
            message = "\n".join([f"git push: {', '.join(refusals)}", result.stderr])
            is_unanswered = all(each.startswith("[remote failure]") for each in refusals)
            raise (Outage if refusals and is_unanswered else PushRejected)(message)

    def _list(self, *arguments: str) -> list[tuple[str, str]]:
        result = self.git.run("ls-remote", *arguments, remote=True, timeout=self.patience)
        lines = map(os.fsdecode, result.stdout.splitlines())
        return [(value, ref) for value, _, ref in (line.partition("\t") for line in lines)]
