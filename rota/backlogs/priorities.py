"""Priorities from trackers, where each team makes up its own."""

import re

from lifecycle.text import first_ten, one_line
from rota.backlogs.entries import priority_of
from rota.backlogs.meanings import Meanings, as_options

_RANK_AND_WORD = re.compile(r"(p?\d)\W+([a-z]+)\)?", re.I)
_MEANT_AS_NUMBER = re.compile(r"[\d\s.,+-]+")


class Priorities:
    def __init__(self, meanings: Meanings) -> None:
        self._meanings = meanings
        self._unknown: dict[str, None] = {}

    def read(self, written: str) -> str:
        """An unknown word counts as no priority. A faulty number is kept, to be refused."""
        text = self._meanings.of_priority(written)
        if both := _RANK_AND_WORD.fullmatch(text):  # in "1 - High", 1 is not Rota's 1
            text = both[2] if both[1].isdigit() else both[1]
        if priority_of(text) is not None or _MEANT_AS_NUMBER.fullmatch(text):
            return text
        self._unknown[one_line(written, 40)] = None
        return ""

    def notes(self) -> list[str]:
        if not (names := list(self._unknown)):
            return []
        option = as_options(names[:1], "high")
        return [f"Unknown priority, taken as medium: {first_ten(names)}. To rank one: {option}"]
