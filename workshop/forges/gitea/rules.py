"""What Gitea requires of a branch, and how a pull request can be made to show as merged there."""

from contextlib import suppress
from urllib.parse import quote

from workshop.forges.api import Api, Unavailable
from workshop.forges.gitea import replies
from workshop.forges.rules import Rules
from workshop.forges.workflows import is_included

FAST_FORWARD = "fast-forward-only"
_NO_FAST_FORWARD = (
    "no other merge style is sure to give the tested tree. Allow “Fast-forward only” in the "
    "repository's settings, under Pull Requests"
)
_FOR_BATCHES = (
    "turn on “Enable autodetect manual merge” in the repository's settings, under Pull Requests"
)


def rules_of(api: Api, name: str) -> Rules:
    repository = api.get(replies.Repository, "")
    rules = Rules(
        methods=[FAST_FORWARD] if repository.allow_fast_forward_only_merge else [],
        why_no_method=_NO_FAST_FORWARD,
        sees_pushes=repository.autodetect_manual_merge or repository.allow_manual_merge,
    )
    branch = None
    with suppress(Unavailable):  # it does not exist yet
        branch = api.get(replies.Branch, f"branches/{quote(name)}")
    is_open = branch is not None and not branch.protected
    whole = _protection(api, name, branch) if repository.permissions.admin and not is_open else None
    if branch and branch.protected:
        _require(rules, branch, may_push=branch.user_can_push)
        if not branch.user_can_merge:
            rules.methods = []
            rules.why_no_method = "the token's account is not on its allowlist for merging"
    elif whole:
        _require(rules, whole, may_push=whole.enable_push)
        rules.no_creation = not whole.enable_push
    if whole:
        _add_details(rules, whole)
    elif not (is_open or repository.permissions.admin):
        rules.advice.append(
            "only an administrator can read all of its protection rule"
            if branch
            else "it does not exist yet, so only an administrator can see whether it has rules"
        )
    if not (rules.sees_pushes or rules.checks_the_head):
        outcome = "for batches" if rules.methods else "so that landed pull requests show as merged"
        rules.advice.append(f"{outcome}, {_FOR_BATCHES}")
    return rules


def _protection(api: Api, name: str, branch: replies.Branch | None) -> replies.Protection | None:
    """The first that matches applies, and they are listed in that order."""
    every = api.every(replies.Protection, "branch_protections")
    if branch:
        return next(
            (r for r in every if r.rule_name == branch.effective_branch_protection_name), None
        )
    return next((rule for rule in every if is_included(name, [rule.rule_name])), None)


def _require(rules: Rules, asked: replies.Requirements, *, may_push: bool) -> None:
    rules.no_force_push = rules.no_deletion = True
    rules.pull_request_only = not may_push
    rules.approvals = asked.required_approvals
    if asked.enable_status_check:
        rules.checks = set(asked.status_check_contexts or ["*"])


def _add_details(rules: Rules, whole: replies.Protection) -> None:
    rules.no_force_push = not whole.enable_force_push
    rules.signed = whole.require_signed_commits
    if whole.block_on_official_review_requests:
        rules.others.append("block merge on official review requests")
    if whole.protected_file_patterns:
        rules.others.append(f"protected files ({whole.protected_file_patterns})")
