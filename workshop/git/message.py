"""The message of a task's commit."""

import re

from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from lifecycle.task.spec import TaskSpec
from lifecycle.text import clip, one_line, plain
from workshop.errors import WorkspaceError
from workshop.git.clone import TRAILER

# What a forge would obey in a coder's words: closing an issue, and skipping its checks.
_CLOSES = re.compile(r"(?i)\b((?:clos|fix|resolv)\w*:?\s+)(?=\S*#\d|https?://)")
_SKIPS = re.compile(r"(?i)\[((?:skip|no)[ -]\w+|\w+[ -]skip)\]")
_SKIP_TRAILER = re.compile(r"(?i)(skip-checks):")
_OUR_TRAILER = re.compile(rf"(?i)({TRAILER}):")


def commit_message(task: TaskSpec, template: str = "", summary: str = "") -> str:
    summary = harmless(clip(plain(summary).strip(), 2000))
    text = _rendered(template, task, summary) if template else ""
    text = text.strip() or f"{one_line(task.title)}\n\n{summary}".strip()
    # No text can pose as another task's trailer, or as the start of a patch.
    text = _OUR_TRAILER.sub(r"\1", text)
    text = re.sub(r"(?m)^---(?=\s|$)", "- - -", text)
    ends_in_trailers = re.search(r"\n\n([\w-]+: .+\n)+\Z", f"{text}\n")
    gap = "\n" if template and ends_in_trailers else "\n\n"
    return f"{text}{gap}{TRAILER}: {task.id}\n"


def harmless(text: str) -> str:
    """As part of a commit's message, it closes no issue, skips no check and names no task."""
    text = _SKIPS.sub(r"(\1)", _CLOSES.sub(r"\1issue ", text))
    return _OUR_TRAILER.sub(r"\1", _SKIP_TRAILER.sub(r"\1", text))


def _rendered(template: str, task: TaskSpec, summary: str) -> str:
    try:
        compiled = SandboxedEnvironment(undefined=StrictUndefined).from_string(template)
        return clip(plain(compiled.render(task=task, summary=summary)), 60_000)
    except Exception as error:  # a template's expressions can raise anything
        raise WorkspaceError(f"commit.message can't be used: {error}") from None
