"""Claude Code, through its stream of JSON events."""

import time
from dataclasses import dataclass, field, replace

from lifecycle.limits import to_micros, to_usd
from lifecycle.settings import CoderSettings
from workshop.coders import Coder, Ending, Job, Report, failures, streams
from workshop.coders.prices import Tokens, cost_of
from workshop.coders.streams import Event
from workshop.folders import way_to_root

_NAME = "Claude Code"
_ALWAYS = (
    *("-p", "--output-format=stream-json", "--verbose", "--include-partial-messages"),
    "--no-session-persistence",
)
# Not --dangerously-skip-permissions, which it refuses to take as root.
_TO_EDIT = ("--permission-mode=acceptEdits", "--allowedTools=Bash,Read,WebFetch,WebSearch")
# The branch under review gives its reviewer no settings, hooks or servers.
_TO_READ = ("--tools=Read,Grep,Glob", "--setting-sources=user", "--strict-mcp-config")
_LOGIN_TRIES = 3
"""It renews a login after the first refusal, and would try a bad key for minutes."""


@dataclass(frozen=True)
class ClaudeCoder:
    settings: CoderSettings

    def run(self, job: Job) -> Report:
        session = _Session(job, self.settings)
        job.meter.read(0)
        command = streams.command_line(self.settings.program, self._arguments(job))
        ended = streams.follow(job, job.shell, command, session.take, session.must_end)
        return session.report or failures.unfinished(job, _NAME, ended)

    def _arguments(self, job: Job) -> list[str]:
        arguments = [*_ALWAYS, *(_TO_READ if job.read_only else _TO_EDIT)]
        if root := way_to_root(job.shell.folder):
            arguments.append(f"--add-dir={root}")
        if self.settings.model:
            arguments.append(f"--model={self.settings.model}")
        if self.settings.price is None:
            arguments.append(f"--max-budget-usd={to_usd(job.meter.left):.6f}")
        return [*arguments, *self.settings.args]


def create(settings: CoderSettings) -> Coder:
    return ClaudeCoder(settings)


@dataclass
class _Session:
    job: Job
    settings: CoderSettings
    report: Report | None = None
    refusals: int = 0
    resets_at: float = 0
    responses: dict[str, tuple[str, dict[str, int]]] = field(default_factory=dict)
    """The model and usage of each response, by its id."""
    costs: dict[str, int | None] = field(default_factory=dict)
    streaming: str = ""

    def must_end(self) -> bool:
        """By its own prices it stops by itself, and then tells the exact cost."""
        overran = self.job.meter.spent and (self.settings.price or self.job.meter.was_cut)
        return self.refusals >= _LOGIN_TRIES or bool(overran)

    def take(self, event: Event) -> None:
        match event["type"], event.get("subtype"):
            case "stream_event", _:
                self._take_part(event["event"])
            case "assistant", _ if event["message"]["model"] != "<synthetic>":
                self._take_answer(event["message"])
            case "user", _:
                self._take_results(event["message"]["content"])
            case "system", "api_retry":
                self._take_retry(event)
            case "rate_limit_event", _ if event["rate_limit_info"]["status"] == "rejected":
                self.resets_at = float(event["rate_limit_info"]["resetsAt"])
            case "result", _:
                self._take_end(event)

    def _take_part(self, part: Event) -> None:
        if part["type"] == "message_start":
            self.streaming = part["message"]["id"]
            self._count(self.streaming, part["message"]["model"], part["message"]["usage"])
        elif part["type"] == "message_delta":
            self._count(self.streaming, self.responses[self.streaming][0], part["usage"])

    def _take_answer(self, message: Event) -> None:
        self.refusals = 0
        self.job.log.answered()
        for block in message["content"]:
            if block["type"] == "text":
                self.job.log.said(block["text"])
            elif block["type"] == "tool_use":
                self.job.log.called(block["name"], block["input"])
        self._count(message["id"], message["model"], message["usage"])

    def _take_results(self, content: str | list[Event]) -> None:
        for block in content if isinstance(content, list) else []:
            if isinstance(output := block.get("content", ""), list):
                output = "\n".join(part.get("text", "") for part in output)
            self.job.log.returned(output)

    def _take_retry(self, event: Event) -> None:
        status = event["error_status"]
        cause = f"status {status}, {event['error']}" if status else "no answer from the provider"
        if status not in (401, 403):
            self.job.log.retrying(f"{_NAME}: {cause}", event["retry_delay_ms"] / 1000)
            return
        self.refusals += 1
        if self.refusals >= _LOGIN_TRIES:
            self.report = Report(Ending.UNABLE, f"{_NAME}: its login or key was rejected: {cause}")

    def _take_end(self, event: Event) -> None:
        if self.settings.price is None:
            self.job.meter.read(max(to_micros(event["total_cost_usd"]), 0))
        text = event.get("result") or " ".join(event.get("errors", [])) or event["subtype"]
        if event["subtype"] == "error_max_budget_usd":
            self.report = Report(Ending.OVER_BUDGET)
        elif event["is_error"]:  # its subtype says "success" even then
            report = failures.failed(self.job, _NAME, text, event.get("api_error_status"))
            self.report = replace(report, retry_after=self.resets_at - time.time())
        else:
            self.report = failures.finished(event.get("result") or "")

    def _count(self, response: str, model: str, usage: Event) -> None:
        """Its own total comes only at the end, and an attempt may not get there."""
        _, counts = self.responses.setdefault(response, (model, {}))
        for name, count in usage.items():
            if isinstance(count, int):
                counts[name] = max(count, counts.get(name, 0))
        read = counts.get("cache_read_input_tokens", 0)
        written = counts.get("cache_creation_input_tokens", 0)
        given = counts.get("input_tokens", 0) + read + written
        tokens = Tokens(given, counts.get("output_tokens", 0), read, written)
        self.costs[response] = self._estimate(tokens, model)
        total = sum(cost or 0 for cost in self.costs.values())
        self.job.meter.read(total, partial=self.settings.price is None)

    def _estimate(self, tokens: Tokens, model: str) -> int | None:
        """A model newer than the price list is counted as the first of its generation."""
        cost = cost_of(tokens, model, self.settings.price)
        return cost_of(tokens, model.rpartition("-")[0], None) if cost is None else cost
