"""What GitHub requires of a branch, from both its rulesets and its branch protection."""

from contextlib import suppress
from urllib.parse import quote

from lifecycle.text import counted, first_ten, one_line
from workshop.forges.api import Api, Unavailable
from workshop.forges.github import replies
from workshop.forges.rules import Rules

_NEEDS_UP_TO_DATE = (
    "GitHub could merge onto a tip that was never tested. Turn on “Require branches to be up "
    "to date before merging” with at least one required check (rota/qa will do), and don't let "
    "the token's user bypass it. If that is a branch protection rule and not a ruleset, the token "
    "must be able to read it (Administration: read)"
)
_FLAGS = {
    "merge_queue": "merge_queue",
    "non_fast_forward": "no_force_push",
    "deletion": "no_deletion",
    "creation": "no_creation",
    "update": "no_update",
    "required_linear_history": "linear",
    "required_signatures": "signed",
}
_HARMLESS = ("copilot_code_review", "tag_name_pattern")


def rules_of(api: Api, name: str) -> Rules:
    rules, branch = Rules(methods=_allowed_methods(api)), quote(name)
    # The merge API pins only the head. It takes a rule that binds this token to pin the target.
    pins_target = False
    # Old servers have no rulesets, and some plans have neither kind for a private repository.
    with suppress(Unavailable):
        for rule in api.every(replies.Rule, f"rules/branches/{branch}"):
            _add_rule(rules, rule)
            pins_target = pins_target or _binds_to_the_tip(api, rule)
    with suppress(Unavailable):  # or the branch does not exist yet
        summary = api.get(replies.Branch, f"branches/{branch}")
        if summary.protected:
            pins_target |= _add_protection(rules, api, branch, summary.protection)
    if rules.linear and "merge" in rules.methods:
        rules.methods.remove("merge")
    rules.why_no_method = "the repository and its rules agree on no merge method"
    if not pins_target:
        rules.methods, rules.why_no_method = [], _NEEDS_UP_TO_DATE
    return rules


def _allowed_methods(api: Api) -> list[str]:
    repository = api.get(replies.Repository, "")
    allowed = {
        "squash": repository.allow_squash_merge,
        "rebase": repository.allow_rebase_merge,
        "merge": repository.allow_merge_commit,
    }
    return [method for method, is_allowed in allowed.items() if is_allowed]


def _add_rule(rules: Rules, rule: replies.Rule) -> None:
    asked = rule.parameters
    if rule.type in _FLAGS:
        setattr(rules, _FLAGS[rule.type], True)
    elif rule.type == "pull_request":
        dismisses = asked.dismiss_stale_reviews_on_push or asked.require_last_push_approval
        _add_reviews(rules, asked.required_approving_review_count, dismisses)
        _add_conditions(
            rules, asked.required_review_thread_resolution, asked.require_code_owner_review
        )
        for each in asked.required_reviewers or ():
            if each.minimum_approvals:
                approvals = counted(each.minimum_approvals, "approval")
                files = one_line(first_ten(each.file_patterns), 200)
                rules.add_condition(f"{approvals} by team {each.reviewer.id}, for {files}")
        allowed = asked.allowed_merge_methods or rules.methods
        rules.methods = [method for method in rules.methods if method in allowed]
    elif rule.type == "required_status_checks":
        rules.checks |= {check.context for check in asked.required_status_checks}
    elif rule.type not in _HARMLESS:
        rules.others.append(rule.type.replace("_", " "))


def _binds_to_the_tip(api: Api, rule: replies.Rule) -> bool:
    asked = rule.parameters
    if asked.strict_required_status_checks_policy and asked.required_status_checks:
        with suppress(Unavailable):
            ruleset = api.get(replies.Ruleset, f"rulesets/{rule.ruleset_id}")
            return ruleset.current_user_can_bypass == "never"
    return False


def _add_protection(rules: Rules, api: Api, branch: str, summary: replies.Protection) -> bool:
    """Anyone may read the summary; the whole takes an administrator. True if it pins the target."""
    try:
        protection = api.get(replies.Protection, f"branches/{branch}/protection")
    except Unavailable:
        protection, rules.partly_hidden = summary, summary.enabled
        if summary.enabled:
            rules.advice.append("its protection rule can be read only with Administration: read")
    else:
        rules.no_force_push |= not protection.allow_force_pushes.enabled
        rules.no_deletion |= not protection.allow_deletions.enabled
        rules.no_update |= protection.lock_branch.enabled
        rules.linear |= protection.required_linear_history.enabled
        rules.signed |= protection.required_signatures.enabled
    if reviews := protection.required_pull_request_reviews:
        dismisses = reviews.dismiss_stale_reviews or reviews.require_last_push_approval
        _add_reviews(rules, reviews.required_approving_review_count, dismisses)
        threads = protection.required_conversation_resolution.enabled
        _add_conditions(rules, threads, reviews.require_code_owner_reviews)
    required = protection.required_status_checks or replies.RequiredChecks()
    rules.checks |= set(required.contexts)
    return required.strict and protection.enforce_admins.enabled and bool(required.contexts)


def _add_conditions(rules: Rules, threads: bool, owners: bool) -> None:
    if threads:
        rules.add_condition("every review thread resolved")
    if owners:
        rules.add_condition("a code owner's approval, for files that have one")


def _add_reviews(rules: Rules, approvals: int, dismisses: bool) -> None:
    rules.pull_request_only = True
    rules.approvals = max(rules.approvals, approvals)
    rules.dismisses_approvals |= dismisses
