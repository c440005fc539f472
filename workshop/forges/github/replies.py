"""The parts of GitHub's replies that Rota reads.

githubkit's own models require every field of today's github.com, some of which an Enterprise
server lacks. These fields are the same in every version of the API.
"""

from pydantic import BaseModel


class Ignored(BaseModel):
    pass


class User(BaseModel):
    login: str


class Permissions(BaseModel):
    push: bool = True


class Repository(BaseModel):
    archived: bool = False
    permissions: Permissions = Permissions()
    allow_squash_merge: bool = True
    allow_rebase_merge: bool = True
    allow_merge_commit: bool = True


class Ref(BaseModel):
    ref: str
    sha: str


class PullRequest(BaseModel):
    number: int
    html_url: str
    state: str
    merged_at: str | None
    head: Ref
    base: Ref
    body: str | None = None
    draft: bool = False
    # Lists leave these two out.
    mergeable: bool | None = None
    mergeable_state: str = "unknown"


class Review(BaseModel):
    id: int
    user: User | None
    state: str
    body: str


class ReviewComment(BaseModel):
    path: str
    body: str
    diff_hunk: str


class Access(BaseModel):
    permission: str


class Output(BaseModel):
    title: str | None
    summary: str | None
    text: str | None
    annotations_count: int


class App(BaseModel):
    slug: str = ""


class CheckRun(BaseModel):
    id: int
    name: str
    conclusion: str | None
    html_url: str | None
    output: Output
    app: App | None


class Annotation(BaseModel):
    path: str
    start_line: int
    message: str | None


class Status(BaseModel):
    context: str
    state: str
    description: str | None
    target_url: str | None


class Label(BaseModel):
    name: str = ""


class Issue(BaseModel):
    number: int
    title: str
    html_url: str
    body: str | None = None
    labels: list[Label | str]
    pull_request: Ignored | None = None


class RequiredChecks(BaseModel):
    contexts: list[str] = []
    strict: bool = False


class RequiredReviews(BaseModel):
    required_approving_review_count: int = 0


class Switch(BaseModel):
    enabled: bool = False


class Protection(BaseModel):
    enabled: bool = False
    required_status_checks: RequiredChecks | None = None
    required_pull_request_reviews: RequiredReviews | None = None
    enforce_admins: Switch = Switch()


class Branch(BaseModel):
    protected: bool
    protection: Protection = Protection()


class RuleCheck(BaseModel):
    context: str


class RuleParameters(BaseModel):
    required_status_checks: list[RuleCheck] = []
    strict_required_status_checks_policy: bool = False
    required_approving_review_count: int = 0
    allowed_merge_methods: list[str] | None = None


class Rule(BaseModel):
    type: str
    ruleset_id: int | None = None
    parameters: RuleParameters = RuleParameters()


class Ruleset(BaseModel):
    current_user_can_bypass: str = "always"
