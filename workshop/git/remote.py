"""The user's repository, seen from outside: Rota only lists, fetches and pushes its branches."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workshop.errors import PushRejected, WorkspaceError
from workshop.git.command import Git

# Listing is the first contact, so this also bounds a credential helper that waits for a person.
_CONTACT_TIMEOUT = 20
_HEADS = "refs/heads/"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow")
KEPT = "refs/rota-gated/"
# Whatever that repository's config says: never update its checkout, nor repack it.
_LOCAL_RECEIVER = (
    "--receive-pack=git -c receive.denyCurrentBranch=refuse -c receive.denyNonFastForwards=false "
    "-c receive.denyDeletes=false -c receive.autogc=false receive-pack"
)


@dataclass(frozen=True)
class Remote:
    url: str
    git: Git
    followed: Mapping[str, str] = field(default_factory=dict)
    """Branches that are read from another repository, each with its URL."""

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
            tips |= Remote(self.followed[branch], self.git).tips(branch)
        return tips

    def branches_and_tags(self) -> dict[str, str]:
        """By their full names."""
        return {ref: oid for oid, ref in self._list("--heads", "--tags", "--refs", "--", self.url)}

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
        except WorkspaceError:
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
        self._push([], [f"+{commit}:{KEPT}{branch}" for branch, commit in commits.items()])

    def swap(self, branch: str, expected: str | None, commit: str) -> None:
        """Move a branch, only if it is where we expect. None expects that it does not exist."""
        self.swap_all({branch: (expected, commit)})

    def swap_all(self, moves: Mapping[str, tuple[str | None, str]]) -> None:
        leases = [f"--force-with-lease={_HEADS}{b}:{old or ''}" for b, (old, _) in moves.items()]
        self._push(leases, [f"{new}:{_HEADS}{branch}" for branch, (_, new) in moves.items()])

    def delete(self, branches: Mapping[str, str]) -> None:
        """Each only if it is still at this tip."""
        self._delete({_HEADS + name: tip for name, tip in branches.items()})

    def delete_kept(self, branches: Sequence[str]) -> None:
        self._delete({KEPT + name: None for name in branches})

    def kept_branches(self) -> list[str]:
        return [ref.removeprefix(KEPT) for _, ref in self._list("--", self.url, f"{KEPT}*")]

    def _delete(self, refs: Mapping[str, str | None]) -> None:
        every = list(refs.items())
        for start in range(0, len(every), 200):
            some = every[start : start + 200]
            leases = [f"--force-with-lease={ref}:{tip}" for ref, tip in some if tip is not None]
            self._push(leases, [f":{ref}" for ref, _ in some])

    def _fetch(self, ref: str, into: str) -> None:
        self.git.run(*_FETCH, "--", self.url, f"+{ref}:{into}", remote=True)

    def _push(self, options: list[str], refspecs: list[str]) -> None:
        receiver = [_LOCAL_RECEIVER] if self.local_path else []
        words = ["push", "--porcelain", *receiver, *options, "--", self.url, *refspecs]
        if self.url.startswith(("http://", "https://")):
            # Where anyone may read, a push is the first to ask for credentials.
            trial = ["push", "--dry-run", *words[1:]]
            self.git.run(*trial, allowed=(0, 1), remote=True, timeout=_CONTACT_TIMEOUT)
        result = self.git.run(*words, allowed=(0, 1), remote=True)
        if result.code:
            report = result.stdout.decode(errors="replace").splitlines()
            refusals = [line.rpartition("\t")[2] for line in report if line.startswith("!")]
            raise PushRejected("\n".join([f"git push: {', '.join(refusals)}", result.stderr]))

    def _list(self, *arguments: str) -> list[tuple[str, str]]:
        result = self.git.run("ls-remote", *arguments, remote=True, timeout=_CONTACT_TIMEOUT)
        lines = map(os.fsdecode, result.stdout.splitlines())
        return [(value, ref) for value, _, ref in (line.partition("\t") for line in lines)]
