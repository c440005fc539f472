"""Claude Code, through its stream of JSON events."""

import json
import os
import time
from dataclasses import dataclass, field, replace

from lifecycle.settings.limits import to_micros, to_usd
from lifecycle.settings.schema import CoderSettings
from workshop.coders import Ending, Job, Report, failures, results, streams
from workshop.coders.prices import Tokens, cost_of
from workshop.coders.profiles.claude import conversations
from workshop.coders.streams import Event
from workshop.folders import way_to_root

_NAME = "Claude Code"
_ALWAYS = (
    *("-p", "--output-format=stream-json", "--verbose", "--include-partial-messages"),
    "--disallowedTools=EnterWorktree,Agent(isolation:worktree)",
)
_DEFAULTS = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    # A command in the background outlasts the result, and its end starts another turn.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    # They reach the account's mail and files, and nobody is there to be asked.
    "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
}
"""Variables, unless the user has set them."""
# Work in another worktree is no part of the change. The definition of a sub-agent or a workflow
# can ask for one too, which no rule on tools sees.
_STAY = {"type": "command", "command": "echo 'Work in the current folder.' >&2; exit 1"}
_HOOKS = {"WorktreeCreate": [{"hooks": [_STAY]}]}
_TOOLS = "--allowedTools=Bash,Read,WebFetch,WebSearch"
_TO_EDIT = ("--permission-mode=acceptEdits", _TOOLS)
# The tools are named too, because an organisation may forbid this mode.
_IN_SANDBOX = ("--permission-mode=bypassPermissions", "--allowedTools=Edit,Write", _TOOLS)
# The branch under review gives its reviewer no settings, hooks or servers.
_TO_READ = ("--tools=Read,Grep,Glob", "--setting-sources=user", "--strict-mcp-config")
_MAY_BE_OUTAGES = ("org_verify_failed", "remote_settings_required_unavailable")
"""Of its reasons not to start, those that depend on its provider."""
_LOGIN_TRIES = 3
"""It renews a login after the first refusal, and would try a bad key for minutes."""
_TRIES_BEFORE_FALLBACK = 4
_COST_RECORD = b'"type":"cost-state"'
_MOST_DENIED = 20
_SECONDS_TO_EXIT = 2
_COUNTS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
_TOTALS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


@dataclass(frozen=True)
class ClaudeCoder:
    settings: CoderSettings

    def run(self, job: Job) -> Report:
        job = replace(job, variables=_variables(job))
        session = _Session(job, self.settings)
        job.meter.read(0)
        if job.continues:
            _forget_earlier_cost(job)
        command = streams.command_line(self.settings.program, self._arguments(job))
        ended = streams.follow(job, command, session.take, session.must_end)
        return session.report or failures.unfinished(job, _NAME, ended)

    def _arguments(self, job: Job) -> list[str]:
        to_edit = _IN_SANDBOX if job.shell.sandbox else _TO_EDIT
        arguments = [*_ALWAYS, *(_TO_READ if job.read_only else to_edit)]
        # Its own sandbox can't be relied on to start inside Rota's.
        walls = {"sandbox": {"enabled": False}} if job.shell.sandbox else {}
        arguments.append(f"--settings={json.dumps({'hooks': _HOOKS, **walls})}")
        if job.session is None:
            arguments.append("--no-session-persistence")
        elif job.continues:
            arguments.append(f"--resume={job.continues}")
        if job.schema:
            arguments.append(f"--json-schema={json.dumps(job.schema)}")
        if root := way_to_root(job.shell.folder):
            arguments.append(f"--add-dir={root}")
        if self.settings.model:
            arguments.append(f"--model={self.settings.model}")
        if self.settings.price is None:
            arguments.append(f"--max-budget-usd={to_usd(job.meter.left):.6f}")
        return [*arguments, *self.settings.args]


def _forget_earlier_cost(job: Job) -> None:
    """Or its total, and so its cap, would include the earlier runs, which have been charged."""
    folder, [name] = conversations(job.variables)
    for file in (job.shell.outside(folder) / name).glob("*/*.jsonl"):
        lines = file.read_bytes().splitlines(keepends=True)
        file.write_bytes(b"".join(line for line in lines if _COST_RECORD not in line))


def _variables(job: Job) -> dict[str, str]:
    # With no background, a long test run has to fit into one call.
    defaults = {**_DEFAULTS, "BASH_MAX_TIMEOUT_MS": str(int(job.shell.timeout * 1000))}
    variables = {name: os.environ.get(name, value) for name, value in defaults.items()}
    # As root, it drops its prompts only when told of a sandbox.
    return {**variables, **job.variables, **({"IS_SANDBOX": "1"} if job.shell.sandbox else {})}


@dataclass
class _Session:
    job: Job
    settings: CoderSettings
    report: Report | None = None
    ends_at: float | None = None
    """Once the report is final: when the program is ended, if it is still there."""
    refusals: int = 0
    retries: int = 0
    last_words: str = ""
    has_subagents: bool = False
    limit: Event = field(default_factory=dict)
    """What it last said of the subscription's usage limits."""
    responses: dict[str, tuple[str, dict[str, int]]] = field(default_factory=dict)
    """The model and usage of each response, by its id."""
    costs: dict[str, int | None] = field(default_factory=dict)
    streaming: str = ""

    def must_end(self) -> bool:
        """By its own prices it stops by itself, and then tells the exact cost."""
        overran = self.job.meter.spent and (self.settings.price or self.job.meter.was_cut)
        return bool(overran) or (self.ends_at is not None and time.monotonic() >= self.ends_at)

    def take(self, event: Event) -> None:
        match event["type"], event.get("subtype"):
            case "stream_event", _:
                self._take_part(event["event"])
            case "assistant", _ if event["message"]["model"] != "<synthetic>":
                self.has_subagents |= bool(event.get("parent_tool_use_id"))
                self._take_answer(event["message"])
            case "user", _:
                self._take_results(event["message"]["content"])
            case "system", "init":
                self.job.name_session(event["session_id"])
            case "system", "api_retry" if self.ends_at is None:
                self._take_retry(event)
            case "rate_limit_event", _:
                self.limit = dict(event["rate_limit_info"])
            case "result", _:
                self._take_total(event)
                if self.ends_at is None:
                    self._take_end(event)

    def _take_part(self, part: Event) -> None:
        if part["type"] == "message_start":
            self.streaming = part["message"]["id"]
            self._count(self.streaming, part["message"]["model"], part["message"]["usage"])
        elif part["type"] == "message_delta":
            self._count(self.streaming, self.responses[self.streaming][0], part["usage"])

    def _take_answer(self, message: Event) -> None:
        self.refusals = self.retries = 0
        self.job.log.answered()
        for block in message["content"]:
            if block["type"] == "text":
                self.last_words = block["text"]
                self.job.log.said(block["text"])
            elif block["type"] == "tool_use":
                self.has_subagents |= block["name"] in ("Agent", "Task")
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
        if status in (401, 403):
            self.refusals += 1
            if self.refusals >= _LOGIN_TRIES:
                self._give_up(Ending.UNABLE, f"its login or key was rejected: {cause}")
            return
        self.retries += 1
        seconds = event["retry_delay_ms"] / 1000
        self.job.log.retrying(f"{_NAME}: {cause}", seconds)
        if self.job.has_fallback and (self.retries > _TRIES_BEFORE_FALLBACK or seconds > 60):
            self._give_up(Ending.OUTAGE, cause, seconds if seconds > 60 else 0)

    def _give_up(self, ending: Ending, cause: str, retry_after: float = 0) -> None:
        self.report = Report(ending, f"{_NAME}: {cause}", retry_after=retry_after)
        self.ends_at = 0

    def _take_end(self, event: Event) -> None:
        if event["subtype"] == "error_max_budget_usd":
            report = Report(Ending.OVER_BUDGET)
        elif event["subtype"] == "error_max_structured_output_retries":
            report = results.report_of(self.job, self.last_words)
        elif event["is_error"]:  # its subtype says "success" even then
            report = self._failure(event)
        elif (structured := event.get("structured_output")) is not None:
            report = results.report_of(self.job, json.dumps(structured, ensure_ascii=False))
        else:
            report = results.report_of(self.job, event.get("result") or self.last_words)
        calls = (event.get("permission_denials") or [])[:_MOST_DENIED]
        denied = (self.job.log.described(c["tool_name"], c["tool_input"]) for c in calls)
        self.report = replace(report, denied=tuple(dict.fromkeys(denied)))
        if report.ending is not Ending.NO_RESULT:  # else a later turn may yet state one
            self.ends_at = time.monotonic() + _SECONDS_TO_EXIT

    def _failure(self, event: Event) -> Report:
        text = event.get("result") or " ".join(event.get("errors", [])) or event["subtype"]
        status = event.get("api_error_status")
        report = failures.failed(self.job, _NAME, text, status)
        if event.get("stop_reason") == "refusal":
            return replace(report, ending=Ending.GAVE_UP)
        if (reason := event.get("startup_failure_reason")) and reason not in _MAY_BE_OUTAGES:
            return replace(report, ending=Ending.UNABLE)
        # A full window stops nothing while extra usage pays, and "overage" is a cap on that.
        is_full = self.limit.get("status") == "rejected" and not self.limit.get("isUsingOverage")
        if status == 429 and is_full and self.limit.get("rateLimitType") != "overage":
            return failures.until_reset(report, float(self.limit.get("resetsAt") or 0))
        return report

    def _take_total(self, event: Event) -> None:
        """Only this counts all: the stream leaves out most of what sub-agents use."""
        if self.settings.price is None:
            self.job.meter.read(max(to_micros(event["total_cost_usd"]), 0))
        elif by_model := event.get("modelUsage"):
            costs = (
                cost_of(_tokens(*(int(used[key]) for key in _TOTALS)), model, self.settings.price)
                for model, used in by_model.items()
            )
            self.job.meter.read(max(sum(filter(None, costs)), self._counted))

    @property
    def _counted(self) -> int:
        return sum(cost or 0 for cost in self.costs.values())

    def _count(self, response: str, model: str, usage: Event) -> None:
        """Its own total comes only at the end, and an attempt may not get there."""
        _, counts = self.responses.setdefault(response, (model, {}))
        for name, count in usage.items():
            if isinstance(count, int):
                counts[name] = max(count, counts.get(name, 0))
        tokens = _tokens(*(counts.get(key, 0) for key in _COUNTS))
        self.costs[response] = self._estimate(tokens, model)
        is_partial = self.settings.price is None or self.has_subagents
        self.job.meter.read(self._counted, partial=is_partial)

    def _estimate(self, tokens: Tokens, model: str) -> int | None:
        """A model newer than the price list is counted as the first of its generation."""
        cost = cost_of(tokens, model, self.settings.price)
        return cost_of(tokens, model.rpartition("-")[0], None) if cost is None else cost


def _tokens(uncached: int, output: int, read: int, written: int) -> Tokens:
    return Tokens(uncached + read + written, output, read, written)
