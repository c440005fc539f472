"""Steps that only run the project's checks, and so give a coder nothing to change."""

import re

_WHICH = (
    r"(?:(?:that|the|all|full|whole|entire|complete|final|existing|new|unit|integration|e2e"
    r"|end-to-end|regression|backend|frontend|project) )*"
)
_CHECKS = (
    rf"{_WHICH}(?:tests?(?: suites?)?|lint(?:ers?|ing)?|type.?check(?:s|er|ing)?|build|pytest"
    r"|(?:npm|pnpm|yarn|cargo|go|make) (?:run )?(?:test|lint|build)|quickstart(?:\.md)?"
    r"(?: validation)?)"
)
_CONFIRM = r"(?:ensure|make sure|validate|check|verify|confirm)"
_CLAUSE = "|".join(
    [
        rf"(?:(?:re-?)?run |execute )?{_CHECKS}",
        rf"{_CONFIRM} (?:{_CHECKS}|{_WHICH}(?:they|it|everything|project)) (?:all |still )?"
        r"(?:pass(?:es)?|succeeds?|builds|compiles|(?:is|are) green)",
        rf"{_CONFIRM} (?:there are )?no regressions",
        r"ask the user if questions arise",
        r"final (?:validation|verification|review|check)",
        r"manual(?:ly)? (?:test(?:ing)?|qa)(?: (?:on|in) (?:an? |the )?\w+)?",
        r"(?:commit|push)(?: all| the)? changes",
        r"(?:open|create) (?:a |the )?(?:pr|pull request)",
    ]
)
_BETWEEN = re.compile(r"(?:[,;:]| [-\u2013\u2014]| and| then| to)+ ")
_CHECKPOINT = re.compile(
    rf"(?:final )?checkpoint(?: \d+)?(?:$|(?::| [-\u2013\u2014]) (?={_CONFIRM} |all |.* complete$))"
)
_CHANGES = re.compile(r"\b(?:add|create|write|update|implement|document|remove|fix)\b")


def only_verifies(title: str) -> bool:
    """Only if every part of the title is known to change nothing. In doubt it is work."""
    text = " ".join(re.sub(r"[`*]", "", title).lower().split()).rstrip(".")
    if len(text) > 300:
        return False
    if _CHECKPOINT.match(text):
        return not _CHANGES.search(text)
    first, *rest = _BETWEEN.split(text)
    # "Unit tests" alone asks for them to be written.
    return not re.fullmatch(_CHECKS, first) and all(
        re.fullmatch(_CLAUSE, part) for part in (first, *rest)
    )
