"""The parts of GitHub's own replies that Rota reads. They are the same in every API version."""

from datetime import datetime

from pydantic import BaseModel

from workshop.forges.common import Comment, Permissions


class Repository(BaseModel):
    archived: bool = False
    permissions: Permissions = Permissions()
    allow_squash_merge: bool = True
    allow_rebase_merge: bool = True
    allow_merge_commit: bool = True


class Review(Comment):
    state: str


class Event(BaseModel):
    event: str
    created_at: datetime


class Output(BaseModel):
    title: str | None
    summary: str | None
    text: str | None
    annotations_count: int


class App(BaseModel):
    slug: str = ""


class Suite(BaseModel):
    id: int


class Job(BaseModel):
    id: int
    name: str
    conclusion: str | None
    html_url: str | None


class CheckRun(Job):
    output: Output
    app: App | None
    check_suite: Suite | None


class WorkflowRun(BaseModel):
    id: int
    name: str | None = None
    workflow_id: int
    check_suite_id: int | None = None
    conclusion: str | None


class Annotation(BaseModel):
    path: str
    start_line: int
    message: str | None


class Status(BaseModel):
    context: str
    state: str
    description: str | None
    target_url: str | None


class RequiredChecks(BaseModel):
    contexts: list[str] = []
    strict: bool = False


class RequiredReviews(BaseModel):
    required_approving_review_count: int = 0
    dismiss_stale_reviews: bool = False
    require_code_owner_reviews: bool = False
    require_last_push_approval: bool = False


class Switch(BaseModel):
    enabled: bool = False


class Protection(BaseModel):
    enabled: bool = False
    required_status_checks: RequiredChecks | None = None
    required_pull_request_reviews: RequiredReviews | None = None
    enforce_admins: Switch = Switch()
    allow_force_pushes: Switch = Switch()
    allow_deletions: Switch = Switch()
    required_linear_history: Switch = Switch()
    required_signatures: Switch = Switch()
    required_conversation_resolution: Switch = Switch()
    lock_branch: Switch = Switch()


class Branch(BaseModel):
    protected: bool
    protection: Protection = Protection()


class RuleCheck(BaseModel):
    context: str


class Team(BaseModel):
    id: int


class RequiredReviewer(BaseModel):
    file_patterns: list[str]
    minimum_approvals: int
    reviewer: Team


class RuleParameters(BaseModel):
    required_status_checks: list[RuleCheck] = []
    strict_required_status_checks_policy: bool = False
    required_approving_review_count: int = 0
    dismiss_stale_reviews_on_push: bool = False
    require_last_push_approval: bool = False
    require_code_owner_review: bool = False
    required_review_thread_resolution: bool = False
    required_reviewers: list[RequiredReviewer] | None = None
    allowed_merge_methods: list[str] | None = None


class Rule(BaseModel):
    type: str
    ruleset_id: int | None = None
    parameters: RuleParameters = RuleParameters()


class Ruleset(BaseModel):
    current_user_can_bypass: str = "always"
