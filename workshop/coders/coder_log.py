"""What a coder is doing, told in one way whichever coder it is."""

import json
import textwrap
import time
from collections.abc import Callable, Mapping

from lifecycle.text import as_last_drawn, clip, one_line
from workshop.processes.log import Log

_MOST_OUTPUT = 1200
_TELLING_ARGUMENTS = ("command", "pattern", "file_path", "path", "url", "query", "description")


class CoderLog:
    """Text is masked before it is cut, or half a secret could be left."""

    def __init__(self, log: Log, show_wait: Callable[[str | None, float], None]) -> None:
        self._log = log
        self._show_wait = show_wait
        self.answered_at: float | None = None
        """When the model last answered in this run."""
        self.trouble = ""
        """Why the coder is trying its last request again, if it is."""
        self.waited = 0.0
        """Seconds that it spent on such tries before the last answer."""
        self._troubled_at = 0.0
        self._is_shown = False

    def answered(self) -> None:
        self.answered_at = time.monotonic()
        if self.trouble:
            self.waited += self.answered_at - self._troubled_at
        self.end_wait()

    def said(self, text: str) -> None:
        if text.strip():
            self._write(clip(self._log.mask(text.strip()), 20_000))

    def called(self, tool: str, arguments: object) -> None:
        self._write(f"> {self.described(tool, arguments)}")

    def described(self, tool: str, arguments: object) -> str:
        if isinstance(arguments, Mapping):
            telling = (arguments[name] for name in _TELLING_ARGUMENTS if name in arguments)
            arguments = next(telling, None) or json.dumps(arguments, ensure_ascii=False)
        return one_line(self._log.mask(f"{tool}: {arguments}"), 400)

    def returned(self, output: str) -> None:
        if (output := as_last_drawn(output)).strip():
            self._write(textwrap.indent(clip(self._log.mask(output.rstrip()), _MOST_OUTPUT), "  "))

    def retrying(self, cause: str, seconds: float = 0) -> None:
        """The coder's own program waits out an outage, and keeps its conversation."""
        if not self.trouble:
            self._troubled_at = time.monotonic()
        self.trouble = one_line(self._log.mask(cause))
        self._log.note(f"outage: {self.trouble}")
        self.show_wait(f"outage: {self.trouble}", seconds)

    def show_wait(self, reason: str, seconds: float = 0) -> None:
        """Until the model answers."""
        self._is_shown = True
        self._show_wait(reason, seconds)

    def end_wait(self) -> None:
        if self._is_shown:
            self.trouble, self._is_shown = "", False
            self._show_wait(None, 0)

    def _write(self, text: str) -> None:
        self._log.write(f"{text}\n".encode())
