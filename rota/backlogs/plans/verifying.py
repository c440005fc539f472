"""Steps that only look at the work, and so give a coder nothing to change."""

import re

_TESTS = r"(?:tests?|testing|suites?|quickstart|validation|lint\w*|type.?check\w*|builds?|checks)"
_LOOKS = re.compile(
    "|".join(
        [
            r"(?:\w+ )?checkpoint(?: final)?(?: \d+)? ?(?:$|[:(\u2013\u2014]|- )",
            rf"(?:re-?)?(?:run|execute) (?:\S+ ){{0,5}}?{_TESTS}\b",
            r"(?:re-?)?(?:run|execute) .*\b(?:and|to) (?:verify|confirm|ensure|validate)\b",
            r"(?:ensure|make sure|validate|check|verify|confirm) .*"
            r"\b(?:tests? (?:\S+ ){0,2}(?:pass|fail)|builds\b|compiles\b|quickstart)",
            r"(?:perform |do |final )?manual(?:ly)? (?:\S+ )?(?:test|verif|validat|qa\b|check\b)",
            r"(?:perform )?final (?:\w+ )?(?:validation|verification|review|check)"
            r"(?:$| ?[:(-]| (?:and|of|for) )",
            r"(?:commit|push) (?:all |the )?changes",
            r"(?:open|create) (?:a |the )?(?:pr|pull request)$",
        ]
    )
)
# "Verify that it works" looks. "Verify signatures" and "... in app/auth.py" are features.
_CONFIRMS = re.compile(
    r"(?:verify|confirm) .*?"
    r"\b(?:that|all|works?|pass(?:es)?|match(?:es)?|still|already|correctly|exists?|[sf][cr]-\d+)\b"
)
_SOURCE_FILE = re.compile(r"\bin \S+\.(?!md\b)[a-z]{1,6}\b")
_ALSO_CHANGES = re.compile(
    r"(?:\band|\bthen|[,;&+]) (?:add|create|write|update|implement|document|record|remove)\b"
    r"|\bin (?:ci|parallel|github actions)\b|\bon (?:every|each)\b"
)


def only_verifies(title: str) -> bool:
    """In doubt it is work: a task with nothing to change is seen, and can be marked as done."""
    text = " ".join(re.sub(r"[`*]", "", title[:300]).lower().split())
    if _ALSO_CHANGES.search(text):
        return False
    return bool(_LOOKS.match(text) or (_CONFIRMS.match(text) and not _SOURCE_FILE.search(text)))
