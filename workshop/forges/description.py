"""A pull request's text, in Markdown."""

import hashlib
import re

from lifecycle.task.evidence import Evidence
from lifecycle.task.spec import TaskSpec
from lifecycle.text import clip, one_line, plain

REVISE = "/revise"
MOST_CHARACTERS = 65_536  # GitHub's limit
_INTRODUCTION = (
    "Rota opened this. A review that requests changes goes to the coder. If you are shown as the "
    f"author, start a comment with `{REVISE}` instead. The task:"
)


def of_task(task: TaskSpec, issue: int | None) -> str:
    criteria = "\n".join(f"- {criterion}" for criterion in task.acceptance)
    text = fenced(f"{task.id}\n\n{task.description}\n\n{criteria}")
    link = f"\n\nFor #{issue}" if issue else ""  # "Closes" would do that before it has shipped
    return f"{_INTRODUCTION}\n\n{text}{link}"


def with_note(body: str, note: str) -> str:
    new = f"{note}\n\n{body}"
    return body if note in body or len(new) > MOST_CHARACTERS else new


def with_evidence(body: str, evidence: Evidence) -> str:
    heading = "Look at this" if evidence.is_in_doubt else "Evidence"
    text = fenced("\n".join(evidence.lines()))
    return _with_section(body, "evidence", f"### {heading}\n\n{text}")


def with_report(body: str, report: str) -> str:
    return _with_section(body, "report", report)


def _with_section(body: str, name: str, text: str) -> str:
    """Ours goes first. What people have written around it stays."""
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    start, end = f"<!-- rota-{name} {digest} -->", f"<!-- /rota-{name} -->"
    theirs = re.sub(rf"(?ms)^<!-- rota-{name} \w+ -->.*?^{end}\s*", "", body, count=1)
    new = f"{start}\n{text}\n{end}\n\n{theirs}"
    return body if start in body or len(new) > MOST_CHARACTERS else new


def fenced(text: str) -> str:
    """In a code block, users' and agents' words mention nobody and close nothing."""
    text = clip(plain(text).strip(), 15_000).replace("<!--", "<! --")
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}text\n{text}\n{fence}"


def spanned(text: str) -> str:
    """The same within a line, or a cell of a table."""
    text = one_line(text, 300).replace("|", "¦").replace("<!--", "<! --")
    marks = "`" * (_longest_run(text) + 1)
    return text and (f"{marks} {text} {marks}" if "`" in text else f"`{text}`")


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
