"""The result that every coder ends with: done, a question, already done, or can't."""

import json
import re
from collections.abc import Mapping
from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from lifecycle.task.attempt import FollowUp
from workshop.coders import Ending, Job, Report

_MOST_REPLY = 1_000_000
_MOST_OPENINGS = 200
_GAVE_UP = re.compile(r"^[*#\s]{0,8}BLOCKED:\**(.*)", re.M | re.S)
"""A project's own prompt may ask for this line."""

Outcome = Literal["done", "question", "already_done", "cannot"]
TEXT = {"type": "string"}


def object_schema(**properties: Mapping[str, object]) -> dict[str, object]:
    """OpenAI takes only schemas in which every key is required, and no other is allowed."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


SCHEMA = object_schema(
    outcome={**TEXT, "enum": get_args(Outcome)},
    summary=TEXT,
    question=TEXT,
    follow_ups={"type": "array", "items": object_schema(title=TEXT, description=TEXT)},
)


class Result(BaseModel):
    outcome: Outcome
    summary: str = ""
    question: str | None = None
    follow_ups: list[FollowUp] | None = None

    def report(self) -> Report:
        question = (self.question or "").strip()
        ending, cause = {
            "done": (Ending.DONE, ""),
            "question": (Ending.ASKED, question or self.summary),
            "already_done": (Ending.ALREADY_DONE, ""),
            "cannot": (Ending.GAVE_UP, f"The coder gave up: {self.summary}"),
        }[self.outcome]
        return Report(ending, cause, self.summary, follow_ups=tuple(self.follow_ups or ()))


def report_of(job: Job, last_words: str) -> Report:
    """Only a result that says "done" is done. A job that only reads gets the words as they are."""
    if job.read_only:
        return Report(Ending.DONE, summary=last_words)
    return stated_in(last_words) or Report(Ending.NO_RESULT, last_words.strip())


def stated_in(last_words: str) -> Report | None:
    try:
        return Result.model_validate(closing_object(last_words, *Result.model_fields)).report()
    except ValidationError:
        found = _GAVE_UP.search(last_words)
        return Result(outcome="cannot", summary=found[1].strip()).report() if found else None


def closing_object(reply: str, *first_keys: str) -> object:
    """Only what ends the reply counts: an object elsewhere may be a quotation."""
    text = reply.strip().removesuffix("```").rstrip()[-_MOST_REPLY:]
    openings = re.finditer(rf'\{{\s*"(?:{"|".join(first_keys)})"', text)
    for opening in list(openings)[-_MOST_OPENINGS:]:
        try:
            return json.loads(text[opening.start() :], strict=False)
        except (ValueError, RecursionError):
            continue
    return None
