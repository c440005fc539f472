"""Finding the pull request that is open for a branch, and never taking a stranger's for it."""

from workshop.forges.host import Host, PullRequest


def own_pull(
    host: Host, branch: str, base: str, *, aimed_anywhere: bool = False
) -> PullRequest | None:
    """Anyone who may read can open one from our branch, and then edit it, close it and `/revise`.

    Theirs is closed if it stands in the way of ours.
    """
    for pull in host.open_pulls(branch=branch, base="" if aimed_anywhere else base):
        if pull.author and host.is_insider(pull.author):
            return pull
        if pull.base == base:
            host.edit_pull(pull.number, state="closed")
    return None
