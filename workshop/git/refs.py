"""The repository's branches and tags as a job first found them, fetched into the node's clone."""

from lifecycle.backlog import TASK_BRANCHES
from workshop.errors import CredentialsRejected, WorkspaceError
from workshop.git.clone import Clone

# Named by object, so that actors which fetch at the same time agree, and need no lock.
_HELD = "refs/held/"
_MOST_LOOSE = 50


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
    listed = clone.remote.branches_and_tags()
    refs = {r: oid for r, oid in listed.items() if not r.startswith(f"refs/heads/{TASK_BRANCHES}")}
    lines = clone.git("for-each-ref", "--format=%(refname) %(objectname)").split("\n")
    here = dict(line.split(" ") for line in lines if line)
    wanted = set(refs.values())
    if missing := wanted - set(here.values()):
        clone.remote.fetch_objects(missing)
    # No ref may keep history that the repository has dropped. Other actors see to their own.
    copies = (_HELD, "refs/heads/", "refs/tags/", clone.own_refs)
    moves = {ref: "" for ref, oid in here.items() if ref.startswith(copies) and oid not in wanted}
    if (base := f"refs/heads/{clone.base}") in moves and base in refs:
        moves[base] = refs[base]  # the clone's HEAD names it
    moves |= {_HELD + oid: oid for oid in missing}
    if orders := [f"update {r} {oid}\n" if oid else f"delete {r}\n" for r, oid in moves.items()]:
        # If another actor holds one of these locked, the next checkout makes up for it.
        clone.git.run("update-ref", "--stdin", stdin="".join(orders).encode(), allowed=(0, 128))
    if len(missing) > _MOST_LOOSE:
        clone.git.run("pack-refs", "--all", allowed=(0, 128))
    return refs
