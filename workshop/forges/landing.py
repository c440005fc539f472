"""Moving the target: by a push, or by the host's merge API where that gives the tested tree."""

import re
from dataclasses import replace

from lifecycle.backlog.graph import TASK_BRANCHES, branch_name
from lifecycle.landing.target import Landing
from workshop.errors import AwaitsPullRequest, PushRejected
from workshop.forges import catching_up, merge_commits
from workshop.forges.api import Refusal
from workshop.forges.host import PullRequest
from workshop.forges.local import LocalForge
from workshop.forges.merged import commit_of_task
from workshop.forges.pulls import PullRequests
from workshop.forges.rules import Rules, needs_merge_queue

_REFUSED_BY_A_RULE = re.compile(r"\bGH0(06|13)\b|protected branch", re.IGNORECASE)
_THROUGH_THE_QUEUE = "through the merge queue"


class _CannotMerge(PushRejected):
    """The merge API was not asked."""


def land(pulls: PullRequests, landing: Landing) -> Landing:
    try:
        if len(landing.commits) > 1 or landing.expected is None:
            return _push(pulls, landing)
        return (_land_one if landing.commits else _land_the_base)(pulls, landing)
    except PushRejected as refusal:
        if _THROUGH_THE_QUEUE in str(refusal):  # GitHub's API shows this only of a ruleset
            raise PushRejected(needs_merge_queue(landing.target)) from None
        raise


def _push(pulls: PullRequests, landing: Landing) -> Landing:
    return LocalForge(pulls.clone.remote).land(landing)


def _land_the_base(pulls: PullRequests, landing: Landing) -> Landing:
    rules = pulls.host.rules(landing.target)
    if not rules.pull_request_only:
        try:
            return _push(pulls, landing)
        except PushRejected as refusal:
            if not (rules.checks_the_head and _REFUSED_BY_A_RULE.search(str(refusal))):
                raise
    return catching_up.land(pulls, landing, rules)


def _land_one(pulls: PullRequests, landing: Landing) -> Landing:
    rules = pulls.host.rules(landing.target)
    if rules.prefers_merging:
        try:
            return _merge(pulls, landing, rules)
        except _CannotMerge:
            if rules.pull_request_only:
                raise
            return _push(pulls, landing)
    try:
        return _push(pulls, landing)
    except PushRejected as refusal:
        if not _REFUSED_BY_A_RULE.search(str(refusal)):
            raise
        try:
            return _merge(pulls, landing, rules)
        except _CannotMerge as cause:
            advice = f"Rota does not fall back on the merge API, because {cause}."
            raise PushRejected(f"{advice} {refusal}") from None


def _merge(pulls: PullRequests, landing: Landing, rules: Rules) -> Landing:
    """The request pins the head, and the method the target. So the tree is the tested one."""
    clone, expected = pulls.clone, landing.expected
    ((task, commit),) = landing.commits.items()
    assert expected

    def tip() -> str:
        return clone.target_tip(landing.target, pulls.settings.project.base)[0]

    # No method notices a target that was moved back. And a first try's answer may have been lost.
    if (before := tip()) != expected:
        if made := commit_of_task(clone, task, before, expected):
            return replace(landing, commits={task: made})
        raise PushRejected(f"{landing.target} has moved")
    pull, method = _way_to_merge(pulls, landing, rules)
    message = clone.git("rev-list", "-1", "--no-commit-header", "--format=%B", commit)
    subject, _, rest = message.strip().partition("\n\n")
    try:
        pulls.merge(pull, expected, method, subject, rest)
    except Refusal as refusal:
        is_shown = pulls.host.pull(pull.number).obstacle
        raise (AwaitsPullRequest if is_shown else PushRejected)(str(refusal)) from None
    if (after := tip()) == expected:
        raise PushRejected(f"merging {pull.url} has left {landing.target} where it was")
    return replace(landing, commits={task: commit_of_task(clone, task, after, expected) or after})


def _way_to_merge(pulls: PullRequests, landing: Landing, rules: Rules) -> tuple[PullRequest, str]:
    ((task, commit),) = landing.commits.items()
    branch = branch_name(pulls.settings.project.name, task)
    if not rules.methods or rules.merge_queue:
        raise _CannotMerge(rules.obstacle(landing.target) or rules.why_no_method)
    for pull in pulls.host.open_pulls(base=landing.target, branch=branch):
        if pull.head == commit:
            return pull, rules.methods[0]
        if merge_commits.carried(pulls.clone, branch, pull.head) == commit:
            if "squash" in rules.methods:  # any other would bring the replaced commits along
                return pull, "squash"
            raise _CannotMerge(
                f"its branch holds commits that were replaced, and it can't be squashed safely. "
                f"Allow force pushes to {TASK_BRANCHES}*"
            )
    raise _CannotMerge(f"no pull request into {landing.target} has {commit[:12]} at its head")
