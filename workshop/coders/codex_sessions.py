"""Reading Codex's session files as they grow. Its events tell usage only once, at the end."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from workshop.coders import streams
from workshop.coders.prices import Tokens
from workshop.coders.streams import Event
from workshop.processes.lines import Lines

_CHUNK = 1 << 20
_MOST_CHUNKS = 64
"""At one look, so that a file that grows without end can't hold up the time-out."""


def tokens_of(usage: Event) -> Tokens:
    names = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
    return Tokens(*(max(int(usage.get(name, 0)), 0) for name in names))


@dataclass
class _File:
    lines: Lines | None = None
    offset: int = 0
    model: str = ""
    is_ours: bool | None = None
    is_subagents: bool = False


class Sessions:
    """The files of one thread and of its sub-agents, in a folder that others may share."""

    def __init__(self, folder: Path, continued: str = "") -> None:
        """With a thread to be continued, the folder holds its earlier records and no others."""
        self.thread = continued
        self.is_continued = bool(continued)
        self.model = ""
        self.resets_at = 0.0
        """When the usage windows that are full end."""
        self.error = ""
        """Codex's name for the error that ended the thread's turn."""
        self._folder = folder
        self._files = {path: _File(is_ours=False) for path in self._recent()}
        self._earlier = list(folder.glob("*/*/*/rollout-*.jsonl")) if continued else []
        for path in self._earlier:
            is_subagents = continued not in path.name
            self._files[path] = _File(None, path.stat().st_size, "", True, is_subagents)
        self._responses: list[tuple[str, Tokens]] = []

    def new_responses(self) -> list[tuple[str, Tokens]]:
        for path in [*self._earlier, *self._recent()] if self.thread else []:
            file = self._files.setdefault(path, _File(is_subagents=self.thread not in path.name))
            if file.is_ours is not False:
                self._read_on(path, file)
        found, self._responses = self._responses, []
        return found

    def _recent(self) -> list[Path]:
        days = sorted(self._folder.glob("*/*/*"))[-2:]
        return [path for day in days for path in day.glob("rollout-*.jsonl")]

    def _read_on(self, path: Path, file: _File) -> None:
        file.lines = file.lines or Lines(partial(self._take_line, file))
        try:
            # The agent can write here, so this may be a pipe or a link.
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
            with os.fdopen(descriptor, "rb") as source:
                source.seek(file.offset)
                for _ in range(_MOST_CHUNKS):
                    if not (chunk := source.read(_CHUNK)):
                        break
                    file.offset += len(chunk)
                    file.lines.write(chunk)
        except OSError:
            return

    def _take_line(self, file: _File, line: bytes) -> None:
        if file.is_ours is None:
            file.is_ours = self.thread.encode() in line
        if file.is_ours:
            streams.parsed(line, partial(self._take, file))

    def _take(self, file: _File, record: Event) -> None:
        payload = record["payload"]
        if record["type"] == "turn_context":
            file.model = str(payload["model"])
            self.model = self.model or file.model
        elif record["type"] == "token_usage_record":
            model = str(payload.get("model") or file.model)
            self._responses.append((model, tokens_of(payload["usage"])))
        elif payload.get("type") == "task_complete" and not file.is_subagents:
            self.error = str((payload.get("error") or {}).get("codex_error_info", ""))
        elif limits := payload.get("rate_limits"):
            windows = filter(None, [limits.get("primary"), limits.get("secondary")])
            full = [float(w["resets_at"]) for w in windows if w["used_percent"] >= 100]
            self.resets_at = max(full, default=0)
