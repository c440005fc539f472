"""Putting the old target's work back after a restart, so that each piece finds what it built on."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Piece:
    """A task that lands again or waits for one that does, or a person's commit to carry over."""

    name: str
    """The task's id, or the commit's."""
    after: tuple[str, ...] = ()
    """The earlier pieces that it builds on."""
    is_new: bool = False
    """It was not on the old target, so that it builds on those is only a guess."""
    kept_as: str = ""
    """The branch that holds the commit. This and the rest are empty for a task."""
    subject: str = ""
    obstacle: str = ""
    """Why only a person can carry it over."""
    tried_on: str = ""
    problem: str = ""
    """Why it did not go on that tip."""
    is_stuck: bool = False
    """Nothing that could end the problem is on its way, so a person is asked."""

    @property
    def title(self) -> str:
        return f"{self.name[:12]} {self.subject}".strip()


@dataclass(frozen=True)
class Replay:
    pieces: tuple[Piece, ...] = ()
    """In their old order."""
    unfinished: frozenset[str] = frozenset()
    """Its tasks that have yet to land, less those that may be waiting for a later one."""
    sent_back: frozenset[str] = frozenset()
    """Those of them that did not land as they were."""
    blocked: frozenset[str] = frozenset()
    moving: frozenset[str] = frozenset()
    """Those sent back that are not blocked, and depend on nothing that is missing."""

    @property
    def commits(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kept_as]

    def held(self) -> dict[str, Piece]:
        """By name, what each waits for. Tasks that are in the queue keep their order there."""
        found, coming = self._behind(self._away()), self._coming()
        ahead = [piece for piece in self.pieces if piece.name in coming]
        for piece in (piece for piece in self.pieces if piece.is_new):
            found.pop(piece.name, None)
            if first := next((each for each in ahead if each.name in piece.after), None):
                found[piece.name] = first
        return found

    def is_new(self, task: str) -> bool:
        return all(piece.is_new for piece in self.pieces if piece.name == task)

    def away_before(self, task: str) -> tuple[str, ...]:
        """The earlier pieces for lack of which it may fail, through no fault of its own."""
        away = self._coming() if self.is_new(task) else self._away()
        return tuple(name for name in self._before(task) if name in away)

    def ready(self) -> list[Piece]:
        """The commits that build on no missing task, whose later landing could undo them."""
        waiting = self._behind(self.unfinished)
        return [piece for piece in self.commits if piece.name not in waiting]

    def is_last_try(self, piece: Piece) -> bool:
        return (self.unfinished - self.blocked).isdisjoint(self._before(piece.name))

    def is_due(self, tip: str, *, is_idle: bool = False) -> bool:
        """Whether to try the ready commits. Tasks that wait come before one that is stuck."""
        return any(
            (piece.tried_on != tip and is_idle)
            if piece.is_stuck
            else (piece.tried_on != tip or self.is_last_try(piece))
            for piece in self.ready()
        )

    def _away(self) -> set[str]:
        tasks = (p.name for p in self.pieces if p.name in self.sent_back and not p.is_new)
        return {*tasks, *(piece.name for piece in self.commits if not piece.is_stuck)}

    def _coming(self) -> set[str]:
        """On a mere guess, a new task waits only for what gets on by itself."""
        away = self._away()
        return away.intersection(self.moving).difference(self._behind(away))

    def _before(self, name: str) -> list[str]:
        names = [piece.name for piece in self.pieces]
        return names[: names.index(name)] if name in names else names

    def _behind(self, missing: Collection[str]) -> dict[str, Piece]:
        """By name, the first missing piece that each builds on, also by way of others."""
        causes: dict[str, Piece] = {}
        found: dict[str, Piece] = {}
        for piece in self.pieces:
            if cause := next((causes[name] for name in piece.after if name in causes), None):
                causes[piece.name] = found[piece.name] = cause
            elif piece.name in missing:
                causes[piece.name] = piece
        return found
