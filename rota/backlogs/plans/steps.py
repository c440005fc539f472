"""The numbered steps of a `tasks.md`, which Spec Kit and Kiro write alike."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from lifecycle.backlog.graph import MAX_TASKS
from lifecycle.errors import BadInput
from lifecycle.text import first_ten
from rota.backlogs.links import Kind
from rota.backlogs.markdown import blocks_of, lines_of, quoted_lines, refuse_swallowed
from rota.backlogs.plans.plan import Item, Source, sections

BULLET = r"[ \t]*+(?:#{1,6} +)?(?:(?:[-*+•]|\d{1,9}[.)])[ \t]*+)?"
BOX = r"\[(?P<mark>[^\]\n]{0,2})\]"
_OPEN_BOX = re.compile(rf"{BULLET}\[[ ~/-]?\](?![(\[])")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_LIKE_A_FIELD = re.compile(r"^(?:check|command|may[ _-]change): *`", re.I | re.M)
_TICK = re.compile(r"[xX✓✔✅]")
_ABOUT_TESTS = (
    "QA must pass after this step. Mark a test whose code comes in a later step as expected to "
    "fail, in a way that still passes once that code is there."
)


@dataclass
class Step:
    place: str
    match: re.Match[str]
    headings: dict[int, str]
    """Those above it, by level."""
    section: int
    """The line of the nearest of them."""
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return textwrap.dedent("\n".join(self.lines)).strip("\n").removesuffix("---").rstrip()

    def item(self, name: str, title: str) -> Item:
        mark = self.match["mark"]
        # A heading has no box, so people tick it by hand.
        is_ticked = _TICK.search(mark) if mark is not None else re.search(r"✅|\[[xX]\]", title)
        is_struck = "~~" in self.match.string[: self.match.start("title") + 2]
        return Item(
            self.place,
            name,
            title.strip(),
            Kind.FINISHED if is_ticked or is_struck else Kind.TASK,
            is_cancelled=is_struck and not is_ticked,
            description=self.text,
            labels=list(self.headings.values())[::-1],
            line=self.match.string[self.match.end("mark") + 1 :].strip() if mark else "",
        )


def read_steps(source: Source, pattern: re.Pattern[str]) -> tuple[list[Step], list[str]]:
    """The lines that `pattern` matches, each with what stands under it, and notes."""
    lines = lines_of(source.text)
    if next(islice(filter(pattern.match, lines), MAX_TASKS, None), None):
        raise BadInput(f"{source.path}: more than {MAX_TASKS:,} tasks")
    tokens = blocks_of(lines)
    refuse_swallowed(pattern, lines, tokens, str(source.path))
    quoted = quoted_lines(tokens)
    steps: list[Step] = []
    stray: list[int] = []
    headings: dict[int, str] = {}
    section, step = 0, None
    for number, line in enumerate(lines):
        is_live = number not in quoted
        heading = _HEADING.match(line) if is_live else None
        if is_live and (found := pattern.match(line)):
            steps.append(step := Step(f"{source.path}:{number + 1}", found, headings, section))
        elif step and _is_under(step, line, heading, follows_text=bool(lines[number - 1].strip())):
            step.lines.append(line.rstrip())
        else:
            step = None
            if heading:
                level, section = len(heading[1]), number
                headings = {n: text for n, text in headings.items() if n < level}
                headings[level] = heading[2].strip()
            elif is_live and _OPEN_BOX.match(line):
                stray.append(number + 1)
    notes = []
    if stray:
        notes.append(f"Boxes without a step's number are not tasks (line {first_ten(stray)}).")
    if fields := [step.match["id"] for step in steps if _LIKE_A_FIELD.search(step.text)]:
        notes.append(f"A plan's check or command is only text, and never run: {first_ten(fields)}.")
    return steps, notes


def _is_under(step: Step, line: str, heading: re.Match[str] | None, *, follows_text: bool) -> bool:
    if own := _HEADING.match(step.match.string):
        return not heading or len(heading[1]) > len(own[1])
    if not line.strip() or line[0] in " \t":
        return True
    return follows_text and not (heading or _OPEN_BOX.match(line) or line.startswith("---"))


def number_repeats(items: Sequence[Item]) -> list[str]:
    """Models give two steps one number now and then, and both are work. Returns notes."""
    seen: Counter[str] = Counter()
    renamed = []
    for item in items:
        seen[item.id] += 1
        if seen[item.id] > 1:
            item.id = f"{item.id}-{seen[item.id]}"
            renamed += [item.id] if item.kind is Kind.TASK else []
    note = f"A step whose number was taken has a suffix: {first_ten(renamed)}."
    return [note] if renamed else []


def feature_of(path: Path) -> str:
    """Both tools keep a plan in `specs/<feature>/`."""
    folder = path.absolute().parent
    return folder.name if folder.parent.name.lower() == "specs" else ""


def with_context(item: Item, folder: str) -> str:
    """The description, with what the tool's own agent would have been told."""
    where = f"This is step {item.id} of the plan in {folder}. Read the documents there first. "
    where += "Do only this step, and leave the plan's boxes as they are."
    is_test = re.search(r"\btests?\b", item.title, re.I)
    return sections(
        ("", item.description), ("", where if folder else ""), ("", _ABOUT_TESTS if is_test else "")
    )
