"""The file in which a `command` coder reports. Its cost counts, whatever else is wrong in it."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lifecycle.settings.limits import to_micros
from lifecycle.task.attempt import FollowUp
from lifecycle.text import plain

_MAX_BYTES = 16 * 1024 * 1024
_MOST_USD = 1e9
_NOT_DONE = re.compile(r"""question["']?\s*:\s*(?!null|""|\s)|already_done["']?\s*:\s*true""", re.I)


@dataclass(frozen=True)
class Result:
    summary: str = ""
    micros: int | None = None
    question: str = ""
    already_done: bool = False
    follow_ups: tuple[FollowUp, ...] = ()
    is_unreadable: bool = False


def path_in(scratch: Path, spent: int) -> Path:
    """Named by what the attempt had cost before, so that a rescue can work out its total."""
    return scratch / f"result-{spent}.json"


def read(file: Path, note: Callable[[str], None] = lambda _: None) -> Result:
    if file.is_symlink() or not file.is_file():
        return Result()
    with file.open(encoding="utf-8-sig", errors="replace") as source:
        text = source.read(_MAX_BYTES)
    try:
        fields = dict(json.loads(text, strict=False))
    except (ValueError, TypeError, RecursionError) as error:
        note(f"ROTA_RESULT_FILE is not a JSON object, so the cost is unknown: {error}")
        # It may not have meant "done", and only that goes to the gates.
        is_doubtful = _NOT_DONE.search(text)
        question = f"Its result can't be read: {_text(text)}" if is_doubtful else ""
        return Result(question=question, is_unreadable=True)
    micros = _micros(fields.get("cost_usd"))
    if micros is None and fields.get("cost_usd") is not None:
        note("ROTA_RESULT_FILE: cost_usd is not an amount, so the cost is unknown")
    listed = fields.get("follow_ups") or []
    proposed = [_follow_up(each) for each in (listed if isinstance(listed, list) else [listed])]
    if not all(each.title for each in proposed):
        note("ROTA_RESULT_FILE: a follow-up that has no title is left out")
    return Result(
        _text(fields.get("summary")),
        micros,
        _text(fields.get("question")).strip(),
        str(fields.get("already_done")).lower() in ("true", "yes", "1"),
        tuple(proposed),
    )


def _follow_up(written: object) -> FollowUp:
    fields = written if isinstance(written, dict) else {"title": written}
    return FollowUp(_text(fields.get("title")), _text(fields.get("description")))


def _text(written: object) -> str:
    return plain(str(written or "").encode(errors="replace").decode())


def unread_total(scratch: Path) -> int | None:
    """The attempt's cost, if its agent died between the coder's report and the reading of it."""
    for file in scratch.glob("result-*.json"):
        spent, micros = file.stem.removeprefix("result-"), read(file).micros
        if spent.isdecimal() and len(spent) < 18 and micros is not None:
            return int(spent) + micros
    return None


def _micros(written: object) -> int | None:
    try:
        usd = float(str(written))
    except ValueError:
        return None
    return to_micros(usd) if 0 <= usd <= _MOST_USD else None
