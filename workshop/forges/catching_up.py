"""Bringing the base into a target whose rules refuse a push: through a pull request of its own."""

from contextlib import suppress

from lifecycle.gates import QA
from lifecycle.pulls import Objection
from lifecycle.text import one_line
from lifecycle.work import Landing
from workshop.errors import AwaitsPullRequest, PushRejected
from workshop.forges.api import Refusal
from workshop.forges.checks import OUR_CONTEXTS, judge_checks
from workshop.forges.host import PullRequest
from workshop.forges.pulls import PullRequests
from workshop.forges.reviews import judge_reviews
from workshop.forges.rules import Rules

_TEXT = (
    "Rota opened this, because the rules of this branch refuse a push. The result has passed QA, "
    "and Rota merges it once the rules are met. If you merge it yourself, don't squash it. To get "
    "no more of these, set `merge.follow_base = false`."
)


def land(pulls: PullRequests, landing: Landing, rules: Rules) -> Landing:
    """It keeps no state: the merger calls it at each poll, until it stops raising."""
    clone, host, branch = pulls.clone, pulls.host, f"rota/catch-up/{landing.target}"
    head = _publish(pulls, branch, landing.work.commit)
    title = f"Merge {pulls.settings.project.base} into {landing.target}"
    with pulls.just_pushed(branch):
        found = host.open_pulls(base=landing.target, branch=branch)
        pull = found[0] if found else host.create_pull(branch, landing.target, title, _TEXT)
        if not any(check.name == OUR_CONTEXTS + QA for check in host.checks(head)):
            host.set_status(head, OUR_CONTEXTS + QA, "success", "Passed")
    if waiting := _waiting(pulls, pull, head, rules):
        raise AwaitsPullRequest(f"{pull.url} brings it in, and {waiting}")
    if clone.remote.tips(landing.target).get(landing.target) != landing.expected:
        raise PushRejected(f"{landing.target} has moved")
    try:
        if method := rules.method_that_keeps_history:
            pulls.merge(pull, method, title, "")
        else:
            clone.remote.swap(landing.target, landing.expected, head)
    except (Refusal, PushRejected) as refusal:
        cause = f"waits for you to merge it without a squash, since Rota may not: {refusal}"
        raise AwaitsPullRequest(f"{pull.url} brings it in, and {one_line(cause, 500)}") from None
    with suppress(PushRejected):
        clone.remote.delete({branch: head})
    return landing


def _publish(pulls: PullRequests, branch: str, commit: str) -> str:
    """The same merge from an earlier try stays, with its checks and approvals."""
    clone = pulls.clone
    if tip := clone.remote.tips(branch).get(branch):
        tip = tip if clone.has(tip) else clone.fetch(branch, "task")
        has_same_parents = clone.parents_of(tip) == clone.parents_of(commit)
        if has_same_parents and clone.tree_of(tip) == clone.tree_of(commit):
            return tip
        if not (clone.made(tip) or clone.contains(commit, tip)):
            raise AwaitsPullRequest(f"someone has pushed to {branch}; merge or delete that branch")
    clone.remote.swap(branch, tip, commit)
    return commit


def _waiting(pulls: PullRequests, pull: PullRequest, head: str, rules: Rules) -> str:
    if pull.head != head or pull.is_draft:
        return "is not ready"
    checks = judge_checks(pulls.host.checks(head), rules.checks, 0)
    reviews = judge_reviews(pulls.host.reviews(pull), "", (), rules.approvals)
    if isinstance(checks, Objection) or isinstance(reviews, Objection):
        return "has a failed check, or a request for changes"
    return checks.waiting or reviews.waiting
