"""Bringing the base into a target whose rules refuse a push: through a pull request of its own."""

from contextlib import suppress

from lifecycle.gates.policy import QA
from lifecycle.landing.pulls import Objection
from lifecycle.landing.target import Landing
from lifecycle.text import one_line
from workshop.errors import AwaitsPullRequest, PushRejected
from workshop.forges import merge_commits
from workshop.forges.adopting import own_pull
from workshop.forges.api import Refusal
from workshop.forges.checks import OUR_CONTEXTS, judge_checks, matches, required_checks
from workshop.forges.host import PullRequest
from workshop.forges.pulls import PullRequests
from workshop.forges.reviews import judge_reviews
from workshop.forges.rules import Rules
from workshop.git import history
from workshop.git.clone import Clone

_TEXT = (
    "Rota opened this, because the rules of this branch refuse a push. The result has passed QA, "
    "and Rota merges it once the rules are met. If you merge it yourself, don't squash it. To get "
    "no more of these, set `merge.follow_base = false`."
)


def land(pulls: PullRequests, landing: Landing, rules: Rules) -> Landing:
    """It keeps no state: the merger calls it at each poll, until it stops raising."""
    clone, host, branch = pulls.clone, pulls.host, f"rota/catch-up/{landing.target}"
    assert landing.expected
    # As by a first try whose answer was lost.
    if clone.remote.tips(landing.target).get(landing.target) != landing.expected:
        raise PushRejected(f"{landing.target} has moved")
    head = _publish(clone, branch, landing.work.commit)
    title = f"Merge {pulls.settings.project.base} into {landing.target}"
    with pulls.just_pushed(branch):
        found = own_pull(host, branch, landing.target)
        pull = found or host.create_pull(branch, landing.target, title, _TEXT)
        if not any(check.name == OUR_CONTEXTS + QA for check in host.checks(head)):
            host.set_status(head, OUR_CONTEXTS + QA, "success", "Passed")
    if waiting := _waiting(pulls, pull, head, rules):
        raise AwaitsPullRequest(f"{pull.url} brings it in, and {waiting}")
    try:
        if method := rules.method_that_keeps_history:
            pulls.merge(pull, landing.expected, method, title, "")
        else:
            clone.remote.swap(landing.target, landing.expected, head)
    except (Refusal, PushRejected) as refusal:
        cause = f"waits for you to merge it without a squash, since Rota may not: {refusal}"
        raise AwaitsPullRequest(f"{pull.url} brings it in, and {one_line(cause, 500)}") from None
    with suppress(PushRejected):
        clone.remote.delete({branch: head})
    return landing


def _publish(clone: Clone, branch: str, commit: str) -> str:
    """The same merge from an earlier try stays, with its checks and approvals."""
    if tip := clone.remote.tips(branch).get(branch):
        tip = tip if clone.has(tip) else clone.fetch(branch, "task")
        if _is_same(clone, tip, commit):
            return tip
        carried = merge_commits.carried(clone, branch, tip)
        if _is_same(clone, carried, commit) and _may_carry(clone, tip, commit):
            return tip
        if not (clone.made(tip) or clone.contains(commit, tip)):
            raise AwaitsPullRequest(f"someone has pushed to {branch}; merge or delete that branch")
    try:
        clone.remote.swap(branch, tip, commit)
    except PushRejected as refusal:
        if not (tip and merge_commits.is_about_force(refusal)):
            raise
        if not _may_carry(clone, tip, commit):
            raise AwaitsPullRequest(f"{branch} is out of date; delete that branch") from None
        return merge_commits.push(clone, branch, tip, commit)
    return commit


def _is_same(clone: Clone, one: str, other: str) -> bool:
    has_same_parents = clone.parents_of(one) == clone.parents_of(other)
    return has_same_parents and clone.tree_of(one) == clone.tree_of(other)


def _may_carry(clone: Clone, tip: str, commit: str) -> bool:
    """This carrier lands, so it must bring back nothing that the target or the base has dropped."""
    return all(entry.is_ours and entry.is_merge for entry in history.since(clone, tip, [commit]))


def _waiting(pulls: PullRequests, pull: PullRequest, head: str, rules: Rules) -> str:
    if pull.head != head or pull.is_draft:
        return "is not ready"
    required = required_checks(rules.checks)
    checks = judge_checks(pulls.reported(pull.branch, head, required), required, 0)
    reviews = judge_reviews(pulls.host.reviews(pull), "", (), rules.approvals)
    if isinstance(checks, Objection) or isinstance(reviews, Objection):
        return "has a failed check, or a request for changes"
    if wait := checks.wait or reviews.wait:
        return wait.cause
    ours = (check for check in sorted(rules.checks) if check.startswith(OUR_CONTEXTS))
    if lacking := ", ".join(check for check in ours if not matches(OUR_CONTEXTS + QA, check)):
        return f"waits for you to merge it without a squash, since only tasks get {lacking}"
    # Asked here because an administrator's token might be let through.
    found = pulls.host.pull(pull.number)
    return rules.waiting(pull.base) if found.is_blocked else found.obstacle
