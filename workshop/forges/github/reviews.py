"""What a pull request's reviewers say. Only those who may write to the repository are heard."""

from urllib.parse import quote

from lifecycle.pulls import Objection, Pull, PullWait
from lifecycle.text import clip, counted, one_line, plain
from workshop.forges.github import replies
from workshop.forges.github.api import Api, Unavailable

_DECISIVE = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")


def judge_reviews(api: Api, pull: Pull, approvals: int) -> Objection | PullWait:
    latest = {
        review.user.login: review
        for review in api.every(replies.Review, f"pulls/{pull.number}/reviews")
        if review.user and review.state in _DECISIVE
    }
    heard = {login: review for login, review in latest.items() if _may_write(api, login)}
    against = {who: review for who, review in heard.items() if review.state == "CHANGES_REQUESTED"}
    if new := {who: review for who, review in against.items() if review.id not in pull.answered}:
        findings = "\n\n".join(_request(api, pull, who, review) for who, review in new.items())
        return Objection(clip(plain(findings), 40_000), tuple(r.id for r in new.values()))
    if against:
        return PullWait(one_line(f"waits for {', '.join(against)} to review it again"))
    lacking = approvals - sum(review.state == "APPROVED" for review in heard.values())
    return PullWait(f"waits for {counted(lacking, 'approving review')}" if lacking > 0 else "")


def _may_write(api: Api, login: str) -> bool:
    try:
        access = api.get(replies.Access, f"collaborators/{quote(login, safe='')}/permission")
    except Unavailable as refusal:
        if refusal.status == 404:  # a bot, or an account that is gone
            return False
        raise
    return access.permission in ("admin", "write")


def _request(api: Api, pull: Pull, login: str, review: replies.Review) -> str:
    parts = [f"{login} requested changes on GitHub.", review.body]
    path = f"pulls/{pull.number}/reviews/{review.id}/comments"
    for comment in api.every(replies.ReviewComment, path):
        context = "\n".join(comment.diff_hunk.splitlines()[-4:])  # it ends at the line in question
        parts.append(f"\nIn {comment.path}, at the end of:\n{context}\nComment: {comment.body}")
    return "\n".join(filter(None, parts))
