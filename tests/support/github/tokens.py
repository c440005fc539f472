"""Kinds of token, and the permission that each endpoint asks of those that have permissions."""

import re
from dataclasses import dataclass

_NEEDED = [
    (r"GET /commits/\w+/check-runs|GET /check-runs/", "checks=read"),
    (r"GET /actions/", "actions=read"),
    (r"GET /branches/.+/protection", "administration=read"),
    (r"PUT /pulls/\d+/merge|POST /git/", "contents=write"),
    (r"POST /statuses/|GET /commits/\w+/status", "statuses=write"),
    (r"\w+ /pulls|GET /issues/\d+/(comments|events)", "pull_requests=write"),
    (r"\w+ /issues|POST /api/graphql", "issues=write"),
]
EVERY_PERMISSION = frozenset(permission for _, permission in _NEEDED)


@dataclass(frozen=True)
class Token:
    holder: str = "personal access token"
    permissions: frozenset = EVERY_PERMISSION
    scopes: str | None = None
    """Of a classic token, or an OAuth app's."""

    def lacks(self, request):
        needed = next((name for pattern, name in _NEEDED if re.match(pattern, request)), None)
        return None if needed in self.permissions else needed

    def without(self, *permissions):
        return Token(self.holder, self.permissions - set(permissions))


CLASSIC = Token(scopes="repo, workflow")
OF_GH = Token(scopes="gist, read:org, repo")
FINE_GRAINED = CLASSIC.without("checks=read")
"""GitHub's form for one does not offer that permission."""
APP = Token("integration")
