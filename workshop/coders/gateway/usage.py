"""What one response costs, read from it as it passes: Anthropic's, or either of OpenAI's."""

import json
from contextlib import suppress
from typing import Any

from lifecycle.settings.schema import CoderSettings, Price
from lifecycle.task.attempt import Cost
from workshop.coders.prices import Tokens, cost_of, is_priced
from workshop.processes.lines import MAX_LINE_BYTES, Lines

_BYTES_A_TOKEN = 4
_DEAR = Price(input=15, output=75)
"""For a provider's own model that the price list lacks, so that a budget still ends its use."""


class Usage:
    def __init__(self, model: str, asked_bytes: int, coder: CoderSettings, is_paid: bool) -> None:
        """A server other than a provider's own may well be free, and is not taken to be paid."""
        self._model, self._asked_bytes, self._is_paid = model, asked_bytes, is_paid
        # The coder's price, which may be a local model's, is not that of whatever its tests call.
        is_other = is_paid and not (model and coder.model.endswith(model))
        self._price = None if is_other and coder.price and is_priced(model, None) else coder.price
        self.has_begun = False
        """Whether the provider may be billing for it."""
        self._counts: dict[str, int] = {}
        self._is_final = self._is_news = self._is_settled = False
        self._events = 0
        self._lines = Lines(self._take_line)
        self._whole = bytearray()
        self.charged = 0

    def read(self, data: bytes) -> Cost | None:
        """Returns what is to be charged besides the earlier amounts, if anything."""
        self._lines.write(data)
        if not self._events and len(self._whole) < 4 * MAX_LINE_BYTES:
            self._whole += data
        is_news, self._is_news = self._is_news, False
        return self._more(self._tokens(), is_exact=True) if is_news else None

    def at_the_end(self) -> Cost | None:
        """One that was cut short, or told no usage, is estimated from its size."""
        if self._is_settled:
            return None
        self._is_settled = True
        self._lines.flush()
        if not self._events:
            self._take(bytes(self._whole))
        if self._is_final:
            return self._more(self._tokens(), is_exact=True)
        self._counts.setdefault("input_tokens", self._asked_bytes // _BYTES_A_TOKEN)
        self._counts["output_tokens"] = self._events or len(self._whole) // _BYTES_A_TOKEN
        return self._more(self._tokens(), is_exact=False)

    def _take_line(self, line: bytes) -> None:
        if line.startswith(b"data:"):
            self._events += 1
            if b'"usage"' in line:
                self._take(line.removeprefix(b"data:"))

    def _take(self, text: bytes) -> None:
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            event = json.loads(text)
            response = event.get("response") or event.get("message") or event
            self._model = str(response.get("model") or self._model)
            if usage := response.get("usage"):
                self._count(usage)
                self._is_news, self._is_final = True, event.get("type") != "message_start"

    def _count(self, usage: dict[str, Any]) -> None:
        details = usage.get("input_tokens_details") or usage.get("prompt_tokens_details") or {}
        for name, count in {**details, **usage}.items():
            name = name.replace("prompt", "input").replace("completion", "output")
            if isinstance(count, int):
                self._counts[name] = max(count, self._counts.get(name, 0))

    def _tokens(self) -> Tokens:
        """Anthropic counts cached tokens beside the input, and OpenAI as part of it."""

        def count(name: str) -> int:
            return self._counts.get(f"{name}_tokens", 0)

        read, written = count("cache_read_input"), count("cache_creation_input")
        return Tokens(
            count("input") + read + written,
            count("output"),
            read + count("cached"),
            written + count("cache_write"),
        )

    def _more(self, tokens: Tokens, *, is_exact: bool) -> Cost:
        cost = cost_of(tokens, self._model, self._price)
        if cost is None:  # a model newer than the list counts as the first of its generation
            is_exact, cost = False, cost_of(tokens, self._model.rpartition("-")[0], None)
        if cost is None and self._is_paid:
            cost = cost_of(tokens, "", _DEAR)
        more = max((cost or 0) - self.charged, 0)
        self.charged += more
        return Cost(more, partial=not is_exact)
