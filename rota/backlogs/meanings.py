"""What `--map` says that a file's own words mean."""

import shlex
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from lifecycle.errors import BadInput
from lifecycle.text import one_line
from rota.backlogs.entries import key_of, priority_of
from rota.files import suggestion

COLUMNS = (
    *("title", "id", "description", "acceptance", "status", "done", "priority", "story", "type"),
    *("depends_on", "blocks", "parent", "issue_id", "labels", "module", "ignore"),
    *("check", "command", "touches", "may_change"),
)
_VALUES = ("open", "done", "epic")
_ANY_TASK = "*"


class Meanings:
    def __init__(self, pairs: Sequence[str] = (), modules: Collection[str] = ()) -> None:
        self._meanings: dict[str, str] = {}
        self._unused: dict[str, str] = {}
        self.module: str | None = None
        """For the tasks that name none."""
        for pair in pairs:
            word, _, meaning = (part.strip() for part in pair.rpartition("="))
            if not (word and meaning):
                raise _fault(pair, "write the file's word, = and its meaning, as in Resumen=title")
            if word == _ANY_TASK:
                if meaning not in modules:
                    raise BadInput(f"unknown module {meaning}{suggestion(meaning, modules)}")
                self.module = meaning
                continue
            meaning = meaning.lower() if priority_of(meaning) is not None else key_of(meaning)
            if meaning not in (*COLUMNS, *_VALUES) and priority_of(meaning) is None:
                raise _fault(pair, f"unknown meaning{suggestion(meaning, (*_VALUES, *COLUMNS))}")
            if self._meanings.setdefault(_folded(word), meaning) != meaning:
                raise _fault(pair, f"{one_line(word, 60)} is given two meanings")
            self._unused[_folded(word)] = pair

    @property
    def names_columns(self) -> bool:
        return any(map(_is_only_a_column, self._meanings.values()))

    def of_column(self, header: str) -> str | None:
        return self._among(header, COLUMNS)

    def of_value(self, value: str) -> str | None:
        return self._among(value, _VALUES)

    def of_priority(self, value: str) -> str:
        meaning = self._meanings.get(_folded(value))
        if meaning is None or priority_of(meaning) is None:
            return value
        return self._among(value, [meaning]) or value

    def about_unused(self, file: str) -> list[str]:
        """A status may be absent from one export. A column that is absent was mistyped."""
        for word, pair in self._unused.items():
            if _is_only_a_column(self._meanings[word]):
                raise _fault(pair, f"{file} has no such column")
        unused = one_line(", ".join(self._unused.values()), 300)
        return [f"--map matched nothing with {unused}."] if unused else []

    def _among(self, word: str, wanted: Collection[str]) -> str | None:
        if not self._meanings or (meaning := self._meanings.get(_folded(word))) not in wanted:
            return None
        self._unused.pop(_folded(word), None)
        return meaning


def as_options(words: Iterable[str], meaning: str) -> str:
    """Ready to paste into a shell."""
    return " ".join(f"--map {shlex.quote(f'{one_line(word)}={meaning}')}" for word in words)


def _is_only_a_column(meaning: str) -> bool:
    return meaning in COLUMNS and meaning not in _VALUES


def _folded(word: str) -> str:
    return " ".join(unicodedata.normalize("NFC", word).casefold().split())


def _fault(pair: str, cause: str) -> BadInput:
    return BadInput(f"--map {one_line(pair, 80)}: {cause}")
