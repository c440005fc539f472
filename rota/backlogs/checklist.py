"""Backlogs as Markdown checklists: a box is a task, and the heading above it is its story."""

import re
import textwrap
from collections.abc import Sequence

from markdown_it.token import Token

from lifecycle.backlog.graph import MAX_TASKS
from lifecycle.errors import BadInput
from lifecycle.text import first_ten, one_line
from rota.backlogs.entries import MAX_ID, Entry, Written, key_of, split_ids
from rota.backlogs.markdown import (
    MAX_LEVEL,
    blocks_of,
    lines_of,
    quoted_lines,
    refuse_swallowed,
    span_of,
)

_MARKER = r"[ \t>]*+(?:[-*+]|\d{1,9}[.)])"
_ITEM = re.compile(rf"{_MARKER}[ \t]+\[([ xX]?| [xX]|[xX] )\](?![(\[])(.*)")
_MEANT_AS_ITEM = re.compile(rf"(?:{_MARKER}[ \t]*+|[ \t]*+[•\u2013]?[ \t]*+)\[ ?\]\s+\S")
_FIELD = re.compile(
    r"(?:[-*+] +)?(id|module|priority|depends[ _-]on|check|command|touches|may[ _-]change):(.*)",
    re.I,
)
_PROSE = ("paragraph_open", "fence", "code_block")
_CODE_SPAN = re.compile(r"(`++)(.+)\1")


def read_checklist(text: str, file: str) -> Written:
    lines = lines_of(text)
    boxes = [number for number, line in enumerate(lines, 1) if _ITEM.match(line)]
    if len(boxes) > MAX_TASKS:
        raise BadInput(f"{file}:{boxes[MAX_TASKS]}: more than {MAX_TASKS:,} tasks")
    return _Checklist(lines, blocks_of(lines), file).read()


def sets_fields(text: str) -> bool:
    """Whether a box has a field right under it, which shows that it was written for Rota."""
    is_under_box = False
    for line in text.split("\n"):
        if is_under_box and line.startswith((" ", "\t")) and "`" * 3 not in line:
            if _field(line.strip()):
                return True
        elif line.strip():
            is_under_box = bool(_ITEM.match(line))
    return False


class _Checklist:
    def __init__(self, lines: Sequence[str], tokens: Sequence[Token], file: str) -> None:
        self._lines = lines
        self._tokens = tokens
        self._file = file
        self._quoted = quoted_lines(tokens)

    def read(self) -> Written:
        entries: list[Entry] = []
        plain_items: list[int] = []
        prose: list[int] = []
        understood = set(self._quoted)
        headings: dict[str, str] = {}
        title = self._document_title()
        end_of_item = end_of_task = 0
        for index, token in enumerate(self._tokens):
            span = span_of(token)
            if token.level > MAX_LEVEL and span:
                raise self._fault(span.start, f"nested more than {MAX_LEVEL // 2} levels deep")
            if token.type == "heading_open" and not token.level and token is not title:
                headings = {tag: text for tag, text in headings.items() if tag < token.tag}
                headings[token.tag] = one_line(self._tokens[index + 1].content, MAX_ID)
            if token.type in _PROSE and not token.level:
                prose.append(span.start + 1)
            if token.type != "list_item_open" or span.start < end_of_task:
                continue
            if item := _ITEM.match(self._lines[span.start]):
                done = bool(item[1].strip())
                entries.append(self._entry(span, item[2], list(headings.values()), done=done))
                understood.update(n for n in span if n == span.start or self._is_indented(n))
                end_of_item = span.stop
                if not done:  # an open box under a ticked one is still work, so it is a task
                    end_of_task = span.stop
            elif span.start >= end_of_item:
                plain_items.append(span.start + 1)
        self._refuse_stray_boxes(understood)
        refuse_swallowed(_ITEM, self._lines, self._tokens, self._file)
        if not entries:
            raise BadInput(f"{self._file}: it has no checklist; write each task as `- [ ] title`")
        return Written(entries, notes=_about_unread(plain_items, prose))

    def _document_title(self) -> Token | None:
        headings = [t for t in self._tokens if t.type == "heading_open" and not t.level]
        top = [heading for heading in headings if heading.tag == "h1"]
        return top[0] if len(top) == 1 and top[0] is headings[0] else None

    def _entry(self, span: range, title: str, headings: list[str], *, done: bool) -> Entry:
        values: dict[str, object] = {"title": title, "story": headings[-1] if headings else None}
        below = self._lines[span.start + 1 : span.stop]
        if self._lines[span.start].lstrip().startswith(">"):
            below = [line.lstrip().removeprefix(">") for line in below]
        description = []
        for number, line in enumerate(
            textwrap.dedent("\n".join(below)).split("\n"), span.start + 1
        ):
            if number in self._quoted or not (field := _field(line)):
                description.append(line.rstrip())
            elif field[0] not in values:
                values[field[0]] = field[1]
            elif not done:
                raise self._fault(number, f"{field[0]} is given twice")
        values["description"] = "\n".join(description).strip("\n")
        return Entry(f"{self._file}:{span.start + 1}", values, done, headings[::-1])

    def _is_indented(self, number: int) -> bool:
        return self._lines[number].startswith((" ", "\t", ">"))

    def _refuse_stray_boxes(self, understood: set[int]) -> None:
        for number, line in enumerate(self._lines):
            if number not in understood and _MEANT_AS_ITEM.match(line):
                raise self._fault(
                    number,
                    "Markdown does not read this box as a list item; "
                    "write `- [ ] title` at the margin, after an empty line",
                )

    def _fault(self, number: int, cause: str) -> BadInput:
        return BadInput(f"{self._file}:{number + 1}: {cause}")


def _field(line: str) -> tuple[str, object] | None:
    found = _FIELD.fullmatch(line)
    if not found:
        return None
    key, value = key_of(found[1]), found[2].strip()
    if key in ("check", "command"):
        # Without backticks it may be prose ("Check: that it works"), which must never be run.
        code = _CODE_SPAN.fullmatch(value)
        return (key, code[2]) if code and code[1] not in code[2] else None
    if key in ("touches", "may_change"):  # prose here must allow nothing
        return (key, paths) if (paths := re.findall(r"`([^`]+)`", value)) else None
    value = value.replace("`", "")
    return key, split_ids(value) if key == "depends_on" else value


def _about_unread(plain_items: list[int], prose: list[int]) -> list[str]:
    unread = {
        "List items without a box are not tasks": plain_items,
        "Text that is not indented under a box reaches no coder": prose,
    }
    return [f"{what} (line {first_ten(lines)})." for what, lines in unread.items() if lines]
