"""The built-in coder: a loop of requests to a model and calls of its tools.

The requests are made by Rota itself, so the provider's key never enters the sandbox.
"""

import asyncio
import time
from dataclasses import dataclass

from pydantic_ai.messages import ModelResponse, ToolCallPart
from pydantic_ai.models import Model

from lifecycle.settings.schema import CoderSettings
from workshop.coders import Ending, Job, Report, Unusable, failures, prices, results
from workshop.coders.model import provider
from workshop.coders.model.history import History
from workshop.coders.model.tools import Toolbox
from workshop.prompts import render

_CHECK_SECONDS = 0.1
_INTERRUPTED = "The work was interrupted, so this call may not have run, or only in part. Check."
_NUDGE = "Go on with the tools. To finish, call one of the report tools."
_MOST_NUDGES = 2


@dataclass(frozen=True)
class ModelCoder:
    settings: CoderSettings

    def run(self, job: Job) -> Report:
        job.meter.read(0)
        if not prices.is_priced(self.settings.model, self.settings.price):
            return Report(Ending.UNABLE, prices.unpriced(self.settings.model))
        try:
            model = provider.connect(self.settings, job.variables)
        except Unusable as error:
            return Report(Ending.UNABLE, str(error))
        return asyncio.run(_Loop(job, self.settings, model).run())


class _Loop:
    def __init__(self, job: Job, settings: CoderSettings, model: Model) -> None:
        self._job = job
        self._settings = settings
        self._model = model
        self._deadline = time.monotonic() + job.shell.timeout
        self._tools = Toolbox(job, provider.without_key(job.variables), self._deadline)
        self._history = History(job.conversation.saved, render("model", read_only=job.read_only))
        self._room = settings.context_tokens or model.context_window or 100_000
        self._cost = 0

    async def run(self) -> Report:
        if self._history.messages:
            self._job.shell.log.note(f"going on after turn {self._history.turns}")
        else:
            self._history.tell(self._job.prompt)
        report = self._answer(resumed=True)
        async with self._model:
            while report is None:
                report = self._limit() or await self._turn()
        return report

    def _limit(self) -> Report | None:
        if report := self._interruption():
            return report
        if self._job.meter.spent:
            return Report(Ending.OVER_BUDGET)
        if self._history.turns >= self._settings.max_turns:
            cause = f"The coder was not done after {self._settings.max_turns} turns (max_turns)."
            return Report(Ending.GAVE_UP, cause)
        return None

    def _interruption(self) -> Report | None:
        self._job.shell.heartbeat()
        if self._job.shell.stop.is_set():
            return Report(Ending.STOPPED)
        if time.monotonic() >= self._deadline:
            return failures.timed_out(self._job, self._settings.model)
        return None

    async def _turn(self) -> Report | None:
        self._history.fit(self._room)
        request = asyncio.create_task(
            provider.ask(self._model, self._settings, self._history.messages, self._tools.offered)
        )
        while not (await asyncio.wait([request], timeout=_CHECK_SECONDS))[0]:
            if report := self._interruption():
                request.cancel()
                return report
        try:
            response = request.result()
        except Exception as error:  # each provider's library has its own
            if provider.is_too_large(error) and self._history.shorten():
                return None
            return provider.report_of(self._job, self._settings.model, error)
        self._take(response)
        if response.finish_reason == "content_filter":
            return Report(Ending.GAVE_UP, f"{self._settings.model}: the provider refused the task")
        return self._answer(resumed=False)

    def _take(self, response: ModelResponse) -> None:
        """Saved before any tool runs: it is paid for."""
        usage = response.usage
        tokens = prices.Tokens(
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_read_tokens,
            usage.cache_write_tokens,
        )
        self._cost += prices.cost_of(tokens, self._settings.model, self._settings.price) or 0
        self._history.messages.append(response)
        self._job.meter.note(self._cost, partial=self._history.lacks_usage)
        self._job.conversation.save(self._history.encoded(), edited=False)
        self._job.meter.flush()
        self._job.log.answered()
        self._job.log.said(response.text or "")

    def _answer(self, *, resumed: bool) -> Report | None:
        """Deal with the model's last response, unless that has been done."""
        response = self._history.messages[-1]
        if not isinstance(response, ModelResponse):
            return None
        if not response.tool_calls:
            if self._job.read_only or self._history.idle_turns > _MOST_NUDGES:
                return results.report_of(self._job, response.text or "")
            self._history.tell(_NUDGE)
            return None
        given: list[tuple[ToolCallPart, str]] = []
        for call in response.tool_calls:
            repeatable = not resumed or self._tools.is_harmless(call)
            result = self._tools.use(call) if repeatable else _INTERRUPTED
            if isinstance(result, Report):
                return result
            given.append((call, result))
        self._history.give(given)
        edited = not all(map(self._tools.is_harmless, response.tool_calls))
        self._job.conversation.save(self._history.encoded(), edited=edited)
        return None
