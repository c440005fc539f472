"""Whether a pull request's reviewers let it land."""

import re
from collections.abc import Collection, Sequence

from lifecycle.landing.pulls import Objection, Open, on_forge
from lifecycle.text import clip, counted, one_line, plain
from workshop.forges.description import REVISE
from workshop.forges.host import Review, Stance

_ASKS = re.compile(rf"\s*{REVISE}(?!\S)", re.IGNORECASE)


def judge_reviews(
    reviews: Sequence[Review], author: str, answered: Collection[int], approvals: int
) -> Objection | Open:
    latest = {r.login: r for r in reviews if r.counts and r.stance is not Stance.COMMENTS}
    against = [review for review in latest.values() if review.stance is Stance.OBJECTS]
    own = [r for r in reviews if r.login == author and r.id not in answered]
    if new := [*(r for r in against if r.id not in answered), *_asked_by_author(own)]:
        findings = "\n\n".join(map(_request, new))
        return Objection(clip(plain(findings), 40_000), tuple(review.id for review in new))
    if against:
        names = ", ".join(review.login for review in against)
        return Open(on_forge(one_line(f"waits for {names} to review it again")))
    lacking = approvals - sum(review.stance is Stance.APPROVES for review in latest.values())
    if lacking > 0:
        return Open(
            on_forge(f"waits for {counted(lacking, 'approving review')}"), for_approval=True
        )
    return Open()


def _asked_by_author(own: Sequence[Review]) -> Sequence[Review]:
    """Hosts let an author only comment. One word turns all their new comments into a request."""
    texts = (text for r in own for text in (r.body, *(c.body for c in r.line_comments())))
    return own if any(map(_ASKS.match, texts)) else ()


def _request(review: Review) -> str:
    parts = [f"{review.login} asks for changes to its pull request.", _said(review.body)]
    for comment in review.line_comments():
        context = "\n".join(comment.hunk.splitlines()[-4:])
        parts.append(
            f"\nIn {comment.path}, at the end of:\n{context}\nComment: {_said(comment.body)}"
        )
    return "\n".join(filter(None, parts))


def _said(text: str) -> str:
    word = _ASKS.match(text)
    return text[word.end() :].strip() if word else text
