"""A pull request's text, in Markdown."""

import hashlib
import re

from lifecycle.evidence import Evidence
from lifecycle.pulls import issue_of_task
from lifecycle.text import clip, plain
from lifecycle.work import TaskSpec

_MOST_CHARACTERS = 65_536  # GitHub's limit
_END = "<!-- /rota-evidence -->"
_SECTION = re.compile(rf"^<!-- rota-evidence \w+ -->.*?^{_END}\s*", re.MULTILINE | re.DOTALL)


def of_task(task: TaskSpec) -> str:
    criteria = "\n".join(f"- {criterion}" for criterion in task.acceptance)
    text = _fenced(f"{task.id}\n\n{task.description}\n\n{criteria}")
    closes = f"\n\nCloses #{issue}" if (issue := issue_of_task(task.id)) else ""
    return f"Opened by Rota for this task:\n\n{text}{closes}"


def with_evidence(body: str, evidence: Evidence) -> str:
    """The evidence goes first. What people have written around it stays."""
    heading = "Look at this" if evidence.found else "Evidence"
    text = _fenced("\n".join(evidence.lines()))
    start = f"<!-- rota-evidence {hashlib.sha256(text.encode()).hexdigest()[:12]} -->"
    new = f"{start}\n### {heading}\n\n{text}\n{_END}\n\n{_SECTION.sub('', body, count=1)}"
    return body if start in body or len(new) > _MOST_CHARACTERS else new


def _fenced(text: str) -> str:
    """In a code block, users' and agents' words mention nobody and close nothing."""
    text = clip(plain(text).strip(), 15_000).replace("<!--", "<! --")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
