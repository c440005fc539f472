"""The steps of a plan in Markdown, be they boxes or headings, with all the text around them."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from lifecycle.backlog.graph import MAX_TASKS
from lifecycle.errors import BadInput
from lifecycle.text import clip, first_ten
from rota.backlogs.links import Kind
from rota.backlogs.markdown import blocks_of, lines_of, quoted_lines, refuse_swallowed
from rota.backlogs.plans.plan import Item, Source, sections

BULLET = r"[ \t]*+(?:#{1,6} +)?(?:(?:[-*+•]|\d{1,9}[.)])[ \t]*+)?"
BOX = r"\[(?P<mark>[^\]\n]{0,2})\]"
_OPEN_BOX = re.compile(rf"{BULLET}\[[ ~/-]?\](?![(\[])")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_LIKE_A_FIELD = re.compile(r"^(?:check|command|may[ _-]change): *`", re.I | re.M)
_ANY_BOX = re.compile(rf"{BULLET}{BOX}(?![(\[])")
_MOST_SHARED = 50_000
_MOST_SHARED_IN_ALL = 50_000_000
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
    boxes: list[str] = field(default_factory=list)
    """The marks in the boxes under it."""
    shared: str = ""
    """What the plan says outside its steps, but for the parts that hold only other steps."""

    @property
    def level(self) -> int:
        """Of its heading, or 0 for a box."""
        return len(own[1]) if (own := _HEADING.match(self.match.string)) else 0

    @property
    def part(self) -> str:
        return next((text for level, text in self.headings.items() if level > 1), "")

    @property
    def text(self) -> str:
        return textwrap.dedent("\n".join(self.lines)).strip("\n").removesuffix("---").rstrip()

    def item(self, name: str, title: str) -> Item:
        mark = self.match["mark"]
        if mark is None:  # a heading is ticked by hand, or once all the boxes under it are
            is_ticked = bool(re.search(r"✅|\[[xX]\]", self.match.string))
            is_ticked |= bool(self.boxes) and all(map(_TICK.search, self.boxes))
        else:
            is_ticked = bool(_TICK.search(mark))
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


@dataclass(frozen=True)
class Outline:
    steps: list[Step]
    notes: list[str]
    is_mostly_steps: bool
    """Rather than a checklist in which something happens to have a number."""


def read_steps(source: Source, pattern: re.Pattern[str]) -> Outline:
    """The lines that `pattern` matches, each with what stands under it."""
    lines = lines_of(source.text)
    if next(islice(filter(pattern.match, lines), MAX_TASKS, None), None):
        raise BadInput(f"{source.path}: more than {MAX_TASKS:,} tasks")
    tokens = blocks_of(lines)
    refuse_swallowed(pattern, lines, tokens, str(source.path))
    quoted = quoted_lines(tokens)
    steps: list[Step] = []
    stray: list[int] = []
    above: dict[int, int] = {}  # the line of each heading, by level
    outside: dict[int, tuple[int, ...]] = {}
    within: list[tuple[int, ...]] = []
    headings: dict[int, str] = {}
    section, step = 0, None
    for number, line in enumerate(lines):
        is_live = number not in quoted
        heading = _HEADING.match(line) if is_live else None
        if is_live and (found := pattern.match(line)):
            steps.append(step := Step(f"{source.path}:{number + 1}", found, headings, section))
            within.append(tuple(above.values()))
        elif step and _is_under(step, line, heading, follows_text=bool(lines[number - 1].strip())):
            step.lines.append(line.rstrip())
            if is_live and (box := _ANY_BOX.match(line)):
                step.boxes.append(box["mark"])
        else:
            step = None
            if heading:
                level, section = len(heading[1]), number
                above = {n: at for n, at in above.items() if n < level} | {level: number}
                headings = {n: text for n, text in headings.items() if n < level}
                headings[level] = heading[2].strip()
            elif is_live and _OPEN_BOX.match(line):
                stray.append(number + 1)
            outside[number] = tuple(above.values())
    notes = _share(lines, outside, steps, within)
    if stray:
        notes.append(f"Boxes without a step's number are not tasks (line {first_ten(stray)}).")
    known = {step.match["id"] for step in steps}
    hidden = [
        n + 1 for n in sorted(quoted) if (m := pattern.match(lines[n])) and m["id"] not in known
    ]
    if hidden:
        notes.append(f"Steps in a code block or comment are not tasks (line {first_ten(hidden)}).")
    if fields := [step.match["id"] for step in steps if _LIKE_A_FIELD.search(step.text)]:
        notes.append(f"A plan's check or command is only text, and never run: {first_ten(fields)}.")
    return Outline(steps, notes, sum(1 + len(step.boxes) for step in steps) > len(stray) + 1)


def _is_under(step: Step, line: str, heading: re.Match[str] | None, *, follows_text: bool) -> bool:
    if step.level:
        return not heading or len(heading[1]) > step.level
    if not line.strip() or line[0] in " \t":
        return True
    return follows_text and not (heading or _OPEN_BOX.match(line) or line.startswith("---"))


def _share(
    lines: Sequence[str],
    outside: Mapping[int, tuple[int, ...]],
    steps: Sequence[Step],
    within: Sequence[tuple[int, ...]],
) -> list[str]:
    """Text that is in no step goes to each step under the nearest heading that has any.

    `outside` has the headings above each such line, and `within` those above each step.
    """
    holding = {heading for headings in within for heading in headings}
    passages: defaultdict[int | None, list[int]] = defaultdict(list)
    for number, headings in outside.items():
        passages[next((at for at in reversed(headings) if at in holding), None)].append(number)
    texts = {
        heading: "\n".join(lines[n].rstrip() for n in numbers).strip("\n")
        for heading, numbers in passages.items()
        if any(lines[n].strip("- \t") for n in numbers if n != heading)
    }
    room = min(_MOST_SHARED, _MOST_SHARED_IN_ALL // max(len(steps), 1))
    shared, is_cut = {}, False
    for headings in set(within):
        whole = "\n\n".join(texts[at] for at in (None, *headings) if at in texts)
        shared[headings], is_cut = clip(whole, room), is_cut or len(whole) > room
    for step, headings in zip(steps, within, strict=True):
        step.shared = shared[headings]
    note = f"Each task gets only {room:,} characters of the text that is outside the steps."
    return [note] if is_cut else []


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
    """Spec Kit and Kiro keep a plan in `specs/<feature>/`."""
    folder = path.absolute().parent
    return folder.name if folder.parent.name.lower() == "specs" else ""


def with_context(item: Item, step: Step, folder: str) -> str:
    """The description, with what the tool's own agent would have been told."""
    plan = f"the plan in {folder}. Read the documents there first" if folder else "a plan"
    where = f"This is step {item.id} of {plan}. "
    where += "Do only this step, and leave the plan's boxes as they are."
    is_test = re.search(r"\btests?\b", item.title, re.I)
    return sections(
        ("", item.description),
        ("The plan also says", step.shared),
        ("", where if folder or step.shared else ""),
        ("", _ABOUT_TESTS if is_test else ""),
    )
