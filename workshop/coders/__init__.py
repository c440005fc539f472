"""Coders: whatever edits a worktree to do a task. One a file, chosen by `coder.kind`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from lifecycle.settings.schema import CoderSettings
from lifecycle.task.attempt import FollowUp
from workshop.coders.coder_log import CoderLog
from workshop.coders.meter import Meter
from workshop.folders import remove
from workshop.processes.shell import Shell


class Unusable(Exception):
    """The coder could do no task as it is set up."""


class Ending(Enum):
    DONE = auto()
    ASKED = auto()
    """Its question is the report's cause."""
    NO_RESULT = auto()
    """Its last words, which are the report's cause, state none."""
    ALREADY_DONE = auto()
    GAVE_UP = auto()
    OVER_BUDGET = auto()
    OUTAGE = auto()
    NO_CREDIT = auto()
    UNABLE = auto()
    """Its program is missing or its credentials were rejected: no task would fare better."""
    STOPPED = auto()


@dataclass
class Conversation:
    """What a coder has saved of its talk with a model, in a format of its own."""

    saved: bytes | None = None
    on_save: Callable[[bytes, bool], None] = lambda *_: None

    def save(self, messages: bytes, *, edited: bool) -> None:
        """Stores the edits and the meter's reading with it."""
        self.saved = messages
        self.on_save(messages, edited)


@dataclass
class Session:
    """A conversation that an agent's program keeps by itself, and can continue."""

    id: str = ""
    """The one to continue, if any. The coder sets it once its program has named one."""
    charged: int = 0
    """Micro-dollars, for its earlier runs."""
    reported: int = 0
    """The latest total that its program gave for the whole conversation."""


@dataclass(frozen=True)
class Job:
    prompt: str
    shell: Shell
    scratch: Path
    """A folder outside the worktree, for files that are no part of the change."""
    meter: Meter
    log: CoderLog
    variables: Mapping[str, str] = field(default_factory=dict)
    """To be set for whatever the coder runs."""
    command: str = ""
    """The task's own, for the command coder."""
    conversation: Conversation = field(default_factory=Conversation)
    schema: Mapping[str, object] | None = None
    """The JSON Schema of its last message, for a program that can enforce one."""
    has_fallback: bool = False
    """If so, the coder's program is not left to sit out a long outage by itself."""
    session: Session | None = None
    """None if its conversation is not to be kept."""

    @property
    def continues(self) -> str:
        return self.session.id if self.session else ""

    def name_session(self, name: str) -> None:
        if self.session:
            self.session.id = name

    @property
    def read_only(self) -> bool:
        return self.shell.access.read_only

    def scratch_file(self, name: str, text: str) -> Path:
        """A command may have left a link in its place."""
        remove(file := self.scratch / name)
        file.write_text(text, encoding="utf-8")
        return file


@dataclass(frozen=True)
class Report:
    ending: Ending
    cause: str = ""
    summary: str = ""
    retry_after: float = 0
    """For an outage: the seconds until it ends, if the provider said."""
    follow_ups: tuple[FollowUp, ...] = ()
    denied: tuple[str, ...] = ()
    """The calls of tools that its own program refused."""


class Coder(Protocol):
    def run(self, job: Job) -> Report: ...


def load_coder(settings: CoderSettings) -> Coder:
    """For the kind `codex`, the class `CodexCoder` in `codex.py`."""
    coder: Coder = resolve_name(f"{__name__}.{settings.kind}:{settings.kind.title()}Coder")(
        settings
    )
    return coder
