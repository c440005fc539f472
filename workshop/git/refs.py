"""The repository's branches and tags as a job first found them, fetched into the node's clone.

Coders can read all that the clone holds. So of a person's checkout, it takes only the base, the
target, and what the checkout has of its own remote.
"""

from pathlib import Path

from lifecycle.backlog.graph import TASK_BRANCHES
from workshop.errors import CredentialsRejected, WorkspaceError
from workshop.git.clone import Clone

# Named by object, so that actors which fetch at the same time agree, and need no lock.
_HELD = "refs/held/"
_MOST_LOOSE = 50
_HEADS, _TAGS, _REMOTES = "refs/heads/", "refs/tags/", "refs/remotes/"


def current(clone: Clone) -> dict[str, str]:
    """Each ref's object. Tasks' branches are left out: one task must not decide another's fate."""
    if not clone.listed:
        clone.note_listed(_fetched_patiently(clone))
    return clone.listed


def _fetched_patiently(clone: Clone) -> dict[str, str]:
    try:
        return _fetched(clone)
    except CredentialsRejected:
        raise
    except WorkspaceError:
        return _fetched(clone)  # a branch may have moved between the listing and the fetch


def _fetched(clone: Clone) -> dict[str, str]:
    path = clone.remote.local_path
    if path and (path / ".git").exists():
        listed = _shared(clone, path / ".git")
    else:
        listed = clone.remote.branches_and_tags()
    refs = {r: oid for r, oid in listed.items() if not r.startswith(f"{_HEADS}{TASK_BRANCHES}")}
    lines = clone.git("for-each-ref", "--format=%(refname) %(objectname)").split("\n")
    here = dict(line.split(" ") for line in lines if line)
    wanted = set(refs.values())
    if missing := wanted - set(here.values()):
        clone.remote.fetch_objects(missing)
    # No ref may keep history that the repository has dropped. Other actors see to their own.
    copies = (_HELD, _HEADS, _TAGS, clone.own_refs)
    moves = {ref: "" for ref, oid in here.items() if ref.startswith(copies) and oid not in wanted}
    if (base := f"{_HEADS}{clone.base}") in moves and base in refs:
        moves[base] = refs[base]  # the clone's HEAD names it
    moves |= {_HELD + oid: oid for oid in missing}
    if orders := [f"update {r} {oid}\n" if oid else f"delete {r}\n" for r, oid in moves.items()]:
        # If another actor holds one of these locked, the next checkout makes up for it.
        clone.git.run("update-ref", "--stdin", stdin="".join(orders).encode(), allowed=(0, 128))
    if len(missing) > _MOST_LOOSE:
        clone.git.run("pack-refs", "--all", allowed=(0, 128))
    return refs


def _shared(clone: Clone, git_folder: Path) -> dict[str, str]:
    """Git doesn't note which tags were pushed. Those of unpushed branches are left out."""
    listed = clone.remote.refs(f"{_HEADS}*", f"{_TAGS}*", f"{_REMOTES}*")
    remotes = {ref.split("/")[2] for ref in listed if ref.startswith(_REMOTES)}
    tracking = f"{_REMOTES}{remotes.pop() if len(remotes) == 1 else 'origin'}/"
    own = {_HEADS + clone.base, _HEADS + clone.target}
    pushed = {
        _HEADS + ref.removeprefix(tracking): oid
        for ref, oid in listed.items()
        if ref.startswith(tracking) and ref != f"{tracking}HEAD"
    }
    shown = {ref: oid for ref, oid in pushed.items() if ref not in own}
    shown |= {ref: listed[ref] for ref in own & listed.keys()}
    tags = {r: oid for r, oid in listed.items() if r.startswith(_TAGS) and not r.endswith("^{}")}
    known = {*shown.values(), *pushed.values()}
    private = {oid for ref, oid in listed.items() if ref.startswith(_HEADS)} - known
    if tags and private:
        filters = [*(f"--merged={o}" for o in private), *(f"--no-merged={o}" for o in known)]
        git = clone.git.with_variables(GIT_DIR=git_folder)
        for ref in git("for-each-ref", "--format=%(refname)", *filters, _TAGS).split("\n"):
            tags.pop(ref, None)
    return shown | tags
