"""Markdown's blocks, and which of its lines are only quoted."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from lifecycle.errors import BadInput

MAX_LEVEL = 40
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*\n(?:.*\n){0,100}?---\n")
_FENCE = re.compile(r"[ \t]*+```(?P<language>\w*+)[ \t]*+")


def lines_of(text: str) -> list[str]:
    """Those of the front matter are empty."""
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    return text.replace("\xa0", " ").split("\n")  # editors put it in boxes, and people can't see it


def blocks_of(lines: Sequence[str]) -> list[Token]:
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_LEVEL}).disable("inline")
    return parser.parse("\n".join(_with_fences_nested(lines)))


def _with_fences_nested(lines: Sequence[str]) -> list[str]:
    """Plans quote Markdown that has code of its own, in fences that are all of one length.

    Markdown would end the quotation with the first piece of code, so its fences are made longer.
    """
    nested, opened = list(lines), list[int]()
    for number, line in enumerate(lines):
        if not (fence := _FENCE.fullmatch(line)):
            continue
        language, before = fence["language"].lower(), "".join(lines[max(number - 2, 0) : number])
        is_announced = len(opened) == 1 and before.rstrip("* ").endswith(":")
        if language in ("markdown", "md") or (opened and language) or is_announced:
            opened.append(number)
        elif opened:
            start = opened.pop()
            for end in () if opened else (start, number):
                nested[end] = lines[end].replace("```", "````", 1)
    return nested


def span_of(token: Token) -> range:
    return range(*token.map or [0])


def quoted_lines(tokens: Sequence[Token]) -> set[int]:
    """In code blocks and comments, from 0."""
    return {
        number
        for token in tokens
        if token.type == "fence" or token.content.lstrip().startswith("<!--")
        for number in span_of(token)
    }


def refuse_swallowed(
    box: re.Pattern[str], lines: Sequence[str], tokens: Sequence[Token], file: str
) -> None:
    for token in tokens:
        span = span_of(token)
        if token.type == "fence":
            last = lines[span.stop - 1].lstrip(" \t>")
            closed, what = last.startswith(token.markup[:3]), "code block"
        elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            closed, what = "-->" in token.content, "comment"
        else:
            continue
        if not closed and any(box.match(lines[number]) for number in span[1:]):
            cause = f"this {what} is never closed, and hides later boxes"
            raise BadInput(f"{file}:{span.start + 1}: {cause}")
