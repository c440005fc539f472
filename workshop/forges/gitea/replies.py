"""The parts of Gitea's own replies that Rota reads."""

from datetime import datetime

from pydantic import BaseModel

from workshop.forges.common import Comment, Label, Permissions


class Repository(BaseModel):
    archived: bool = False
    mirror: bool = False
    has_pull_requests: bool = True
    permissions: Permissions = Permissions()
    allow_fast_forward_only_merge: bool = False
    allow_manual_merge: bool = False
    autodetect_manual_merge: bool = False


class Review(Comment):
    state: str
    official: bool
    dismissed: bool = False


class Event(BaseModel):
    type: str
    old_ref: str = ""
    label: Label | None = None
    created_at: datetime


class Status(BaseModel):
    context: str
    status: str
    description: str = ""
    target_url: str = ""


class Run(BaseModel):
    id: int


class Job(BaseModel):
    id: int
    name: str
    conclusion: str = ""


class Requirements(BaseModel):
    required_approvals: int = 0
    enable_status_check: bool = False
    status_check_contexts: list[str] | None = None


class Branch(Requirements):
    protected: bool
    user_can_push: bool
    user_can_merge: bool
    effective_branch_protection_name: str = ""


class Protection(Requirements):
    rule_name: str
    enable_push: bool = False
    enable_force_push: bool = False
    require_signed_commits: bool = False
    block_on_official_review_requests: bool = False
    protected_file_patterns: str = ""
