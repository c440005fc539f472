"""The endpoints of GitHub's API that Rota calls."""

import re

from tests.support.github.schemas import check_request, conforming

ROUTES = []
ROOT = "/api/v3/repos/acme/shop"
_TEAM = {"file_patterns": ["*.txt"], "minimum_approvals": 1, "reviewer": {"id": 42, "type": "Team"}}


class Failure(Exception):
    def __init__(self, status, message, error=None, headers=()):
        self.status, self.headers = status, dict(headers)
        self.body = conforming("ValidationError", message=message, errors=[error] if error else [])


class Redirect(Exception):
    """To this path on another host."""


def route(method, path, root=ROOT):
    def register(handler):
        ROUTES.append((method, re.compile(root + path), handler))
        return handler

    return register


def _pull(hub, pull, detailed=True):
    fields = {
        "number": pull.number,
        "html_url": pull.url,
        "user": {"login": pull.author},
        "closed_at": pull.closed_at,
        "title": pull.title,
        "body": pull.body,
        "draft": pull.draft,
        "state": "open" if pull.state == "open" else "closed",
        "merged_at": "2026-01-01T00:00:00Z" if pull.state == "merged" else None,
        "head": {"ref": pull.branch, "sha": pull.head, "repo": {"id": 1}},
        "base": {"ref": pull.base, "sha": pull.base_tip, "repo": {"id": 1}},
    }
    if not detailed:
        return conforming("PullRequestSimple", **fields)
    known = hub.mergeability_known and pull.state == "open"
    state = hub.merge_state(pull) if known else "unknown"
    mergeable = state != "dirty" if known else None
    return conforming("PullRequest", **fields, mergeable=mergeable, mergeable_state=state)


def _invalid(message):
    return Failure(422, "Validation Failed", {"code": "custom", "message": message})


def _rules(hub, branch, *, ruleset):
    rules = hub.protection
    return rules if rules and rules.branch == branch and rules.ruleset == ruleset else None


def _review(hub, number, review):
    return next(r for r in hub.pulls[int(number)].reviews if r["id"] == int(review))


def _run(hub, run):
    return next(r for runs in hub.runs.values() for r in runs if r["id"] == int(run))


@route("GET", "")
def repository(hub, asked):
    names = {"squash": "squash_merge", "rebase": "rebase_merge", "merge": "merge_commit"}
    allowed = {f"allow_{name}": method in hub.merge_methods for method, name in names.items()}
    has_account = hub.token.holder != "integration"
    permissions = {"pull": has_account, "push": has_account}
    return conforming("FullRepository", permissions=permissions, **allowed)


@route("GET", "/pulls")
def list_pulls(hub, asked):
    return [
        _pull(hub, pull, detailed=False)
        for pull in reversed(hub.pulls.values())
        if asked.get("state", "open") in ("all", pull.state)
        and asked.get("head") in (None, f"acme:{pull.branch}")
        and asked.get("base") in (None, pull.base)
    ]


@route("POST", "/pulls")
def create_pull(hub, asked):
    check_request("ReposOwnerRepoPullsPostBody", asked)
    branch, base = asked["head"], asked["base"]
    for end in ("head", "base"):
        if not hub.repo.tip(asked[end]):
            raise Failure(422, "Validation Failed", {"field": end, "code": "invalid"})
    if hub.holds(base, branch):
        raise _invalid(f"No commits between {base} and {branch}")
    if any(p.branch == branch and p.state == "open" for p in hub.pulls.values()):
        raise _invalid(f"A pull request already exists for acme:{branch}.")
    if len(asked["title"]) > 256 or len(asked["body"]) > 65536:
        raise _invalid("It is too long")
    return _pull(hub, hub.open_pull(asked["title"], asked["body"], branch, base))


@route("GET", r"/pulls/(\d+)")
def get_pull(hub, asked, number):
    return _pull(hub, hub.pulls[int(number)])


@route("PATCH", r"/pulls/(\d+)")
def edit_pull(hub, asked, number):
    check_request("ReposOwnerRepoPullsPullNumberPatchBody", asked)
    pull = hub.pulls[int(number)]
    if pull.state != "open" and "base" in asked:
        raise _invalid("Cannot change the base branch of a closed pull request.")
    if pull.state != "open" and asked.get("state") == "open":
        if not hub.repo.tip(pull.base):
            raise _invalid(f"state cannot be changed. The {pull.base} branch has been deleted.")
        if not hub.holds(pull.branch, pull.head):
            raise _invalid(f"state cannot be changed. The {pull.branch} branch was force-pushed.")
    if asked.get("state") == "closed":
        hub.close(pull)
    vars(pull).update(asked)
    return get_pull(hub, asked, number)


@route("PUT", r"/pulls/(\d+)/merge")
def merge_pull(hub, asked, number):
    check_request("ReposOwnerRepoPullsPullNumberMergePutBody", asked)
    pull, method = hub.pulls[int(number)], asked["merge_method"]
    if asked.get("sha", pull.head) != pull.head:
        raise Failure(409, "Head branch was modified")
    if hub.protection.merge_queue:
        raise Failure(405, "Changes must be made through the merge queue")
    allowed = ("clean", "unstable", *(("behind", "blocked") if hub.protection.bypass else ()))
    if (
        pull.state != "open"
        or method not in hub.merge_methods
        or hub.merge_state(pull) not in allowed
    ):
        raise Failure(405, "Pull Request is not mergeable")
    workflows = hub.repo.git("diff", "--name-only", pull.base, pull.head, "--", ".github/workflows")
    if workflows and "workflow" not in (hub.token.scopes or ""):
        said = f"refusing to allow an OAuth App to create or update workflow `{workflows}`"
        raise Failure(403, f"{said} without `workflow` scope")
    message = "commit_title" in asked and f"{asked['commit_title']}\n\n{asked['commit_message']}"
    return conforming("PullRequestMergeResult", sha=hub.merge(pull, method, message), merged=True)


@route("GET", r"/pulls/(\d+)/reviews")
def list_reviews(hub, asked, number):
    return [
        conforming(
            "PullRequestReview",
            id=r["id"],
            user={"login": r["login"]},
            state=r["state"],
            body=r["body"],
        )
        for r in hub.pulls[int(number)].reviews
    ]


@route("GET", r"/pulls/(\d+)/reviews/(\d+)/comments")
def list_comments(hub, asked, number, review):
    head = hub.pulls[int(number)].head
    return [
        conforming(
            "ReviewComment",
            path=path,
            body=body,
            diff_hunk=f"@@ -0,0 +1 @@\n+{hub.repo.read(path, head).splitlines()[0]}",
        )
        for path, body in _review(hub, number, review)["comments"]
    ]


@route("GET", r"/issues/(\d+)/comments")
def list_conversation(hub, asked, number):
    return [
        conforming("IssueComment", id=c["id"], user={"login": c["login"]}, body=c["body"])
        for c in hub.pulls[int(number)].comments
    ]


@route("GET", r"/issues/(\d+)/events")
def list_events(hub, asked, number):
    times = hub.pulls[int(number)].base_deleted_at
    return [conforming("IssueEvent", event="base_ref_deleted", created_at=at) for at in times]


@route("POST", "/(?:issues|git/refs)")
def create_nothing(hub, asked):
    assert not any(asked.values()), "only a request that must fail is expected here"
    raise Failure(422, "Invalid request.")


@route("GET", "/collaborators/([^/]+)/permission")
def permission(hub, asked, login):
    if login not in hub.permissions:
        raise Failure(404, f"{login} is not a user")
    return conforming("RepositoryCollaboratorPermission", permission=hub.permissions[login])


@route("POST", r"/statuses/(\w+)")
def create_status(hub, asked, commit):
    check_request("ReposOwnerRepoStatusesShaPostBody", asked)
    if not hub.repo.tip(f"{commit}^{{commit}}"):
        raise Failure(422, f"No commit found for SHA: {commit}")
    hub.statuses[commit][asked["context"]] = asked
    hub.note_if_green(commit)
    return conforming("Status", **asked)


@route("GET", r"/commits/(\w+)/status")
def combined_status(hub, asked, commit):
    return conforming("CombinedCommitStatus", statuses=list(hub.statuses[commit].values()))


@route("GET", r"/commits/(\w+)/check-runs")
def check_runs(hub, asked, commit):
    """The default filter, "latest", keeps one run of a name in each suite: so all of these."""
    runs = [
        {
            "id": run["id"],
            "name": run["name"],
            "check_suite": {"id": run["id"]},
            "status": "completed" if run["conclusion"] else "in_progress",
            "conclusion": run["conclusion"],
            "output": {
                "summary": run.get("summary"),
                "annotations_count": len(run.get("notes", ())),
            },
            "app": {"slug": "github-actions" if "log" in run else "other-ci"},
        }
        for run in reversed(hub.runs[commit])
    ]
    return conforming("ReposOwnerRepoCommitsRefCheckRunsGetResponse200", check_runs=runs)


@route("GET", r"/check-runs/(\d+)/annotations")
def annotations(hub, asked, run):
    return [conforming("CheckAnnotation", **note) for note in _run(hub, run)["notes"]]


@route("GET", r"/actions/jobs/(\d+)/logs")
def job_log(hub, asked, run):
    raise Redirect(f"/logs/{run}")


def stored_log(hub, run):
    return _run(hub, run)["log"]


@route("GET", "/actions/workflows")
def list_workflows(hub, asked):
    """Those of the default branch, numbered from 1."""
    paths = hub.repo.git("ls-tree", "--name-only", "main", ".github/workflows/").split()
    found = [
        {"id": n, "path": p, "state": "disabled_manually" if p in hub.disabled else "active"}
        for n, p in enumerate(paths, 1)
    ]
    return conforming("ReposOwnerRepoActionsWorkflowsGetResponse200", workflows=found)


@route("GET", "/actions/runs")
def workflow_runs(hub, asked):
    runs = [
        {
            "id": r["id"],
            "check_suite_id": r["id"],
            "workflow_id": r["workflow"],
            "conclusion": r["conclusion"],
        }
        for r in reversed(hub.runs[asked.get("head_sha")])
        if "log" in r
    ]
    return conforming("ReposOwnerRepoActionsRunsGetResponse200", workflow_runs=runs)


@route("GET", r"/actions/runs/(\d+)/jobs")
def jobs(hub, asked, run):
    job = {key: _run(hub, run)[key] for key in ("id", "name", "conclusion")}
    return conforming("ReposOwnerRepoActionsRunsRunIdJobsGetResponse200", jobs=[job])


@route("GET", "/issues")
def list_issues(hub, asked):
    """As on GitHub, pull requests are among them. Here they have every label."""
    wanted = set(asked["labels"].split(","))
    issues = [
        conforming(
            "Issue",
            number=i.number,
            title=i.title,
            body=i.body,
            labels=[{"name": name} for name in i.labels],
            html_url=f"https://github.example/acme/shop/issues/{i.number}",
        )
        for i in hub.issues.values()
        if i.state == asked["state"] and wanted <= set(i.labels)
    ]
    return issues + [conforming("Issue", number=n, pull_request={}) for n in hub.pulls]


@route("POST", "/graphql", root="/api")
def issue_history(hub, asked):
    where = asked["variables"]
    assert (where["owner"], where["name"]) == ("acme", "shop")
    issue = hub.issues[where["number"]]
    history = {"lastEditedAt": issue.edited_at, "timelineItems": {"nodes": issue.events}}
    return {"data": {"repository": {"issue": history}}}


@route("PATCH", r"/issues/(\d+)")
def edit_issue(hub, asked, number):
    check_request("ReposOwnerRepoIssuesIssueNumberPatchBody", asked)
    if int(number) not in hub.issues:
        raise Failure(404, "Not Found")
    hub.issues[int(number)].state = asked["state"]
    return conforming("Issue", number=int(number), state=asked["state"])


@route("GET", "/rules/branches/(.+)")
def branch_rules(hub, asked, branch):
    rules = _rules(hub, branch, ruleset=True)
    found = [] if hub.force_pushes else [conforming("RepositoryRuleDetailedOneof9", ruleset_id=8)]
    if rules is None:
        return found
    checks = {
        "required_status_checks": [{"context": name} for name in rules.checks],
        "strict_required_status_checks_policy": rules.up_to_date,
    }
    found.append(conforming("RepositoryRuleDetailedOneof8", ruleset_id=7, parameters=checks))
    if rules.approvals is not None:
        reviews = {
            "required_approving_review_count": rules.approvals,
            "dismiss_stale_reviews_on_push": rules.dismisses,
            "required_review_thread_resolution": rules.conditions,
            "require_code_owner_review": rules.conditions,
            "required_reviewers": [_TEAM] if rules.conditions else [],
        }
        found.append(conforming("RepositoryRuleDetailedOneof7", ruleset_id=7, parameters=reviews))
    return found


@route("GET", "/rulesets/7")
def ruleset(hub, asked):
    bypass = "always" if hub.protection.bypass else "never"
    return conforming("RepositoryRuleset", current_user_can_bypass=bypass)


@route("GET", "/branches/(.+)/protection")
def protection(hub, asked, branch):
    rules = _rules(hub, branch, ruleset=False)
    if not (rules and rules.readable):
        raise Failure(404, "Not Found")
    fields = {
        "required_status_checks": {"contexts": list(rules.checks), "strict": rules.up_to_date},
        "enforce_admins": {"enabled": not rules.bypass},
        "required_conversation_resolution": {"enabled": rules.conditions},
    }
    if rules.approvals is not None:
        fields["required_pull_request_reviews"] = {
            "required_approving_review_count": rules.approvals,
            "dismiss_stale_reviews": rules.dismisses,
            "require_code_owner_reviews": rules.conditions,
        }
    return conforming("BranchProtection", **fields)


@route("GET", "/branches/(.+)")
def get_branch(hub, asked, branch):
    if not hub.repo.tip(branch):
        raise Failure(404, "Branch not found")
    rules = _rules(hub, branch, ruleset=False)
    checks = {"contexts": list(rules.checks if rules else ())}
    summary = {"enabled": bool(rules), "required_status_checks": checks}
    protected = bool(rules or _rules(hub, branch, ruleset=True))
    return conforming("BranchWithProtection", protected=protected, protection=summary)
