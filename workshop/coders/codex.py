"""Codex, through its stream of JSON events."""

import json
from dataclasses import dataclass, replace

from lifecycle.settings.schema import CoderSettings
from workshop.coders import Ending, Job, Report, failures, prices, results, streams
from workshop.coders.codex_quiet import quiet_options
from workshop.coders.codex_sessions import Sessions, tokens_of
from workshop.coders.profiles.codex import folder_of
from workshop.coders.streams import Event
from workshop.folders import way_to_root

_NAME = "Codex"
# A login shell would reset PATH, and lose the project's tools.
_ALWAYS = ("--json", "-c", 'approval_policy="never"', "-c", "allow_login_shell=false")
_ERRORS = {
    Ending.GAVE_UP: (
        *("cyber_policy", "bio_policy", "misalignment_policy_violation", "invalid_prompt"),
        *("inference_hook_denied", "context_window_exceeded", "session_budget_exceeded"),
    ),
    Ending.OUTAGE: ("server_overloaded", "internal_server_error", "policy_capacity_unavailable"),
    Ending.NO_CREDIT: (
        "api_key_spend_limit_exceeded",
        "project_spend_limit_exceeded",
        "organization_spend_limit_exceeded",
    ),
    Ending.UNABLE: ("unauthorized", "model_not_found"),
}
"""By Codex's names for them. Any other goes by its status and words."""


@dataclass(frozen=True)
class CodexCoder:
    settings: CoderSettings

    def run(self, job: Job) -> Report:
        folder = job.shell.outside(folder_of(job.variables))
        turn = _Turn(job, self.settings, Sessions(folder / "sessions", job.continues))
        job.meter.read(0)
        command = streams.command_line(self.settings.program, self._arguments(job))
        ended = streams.follow(job, command, turn.take, turn.must_end)
        turn.count()
        if job.log.answered_at and not turn.responses:
            job.meter.read(None)
        if turn.unpriced:
            return Report(Ending.UNABLE, f"{_NAME}: {prices.unpriced(turn.unpriced)}")
        if turn.report:
            return turn.explained(turn.report)
        return failures.unfinished(job, _NAME, ended)

    def _arguments(self, job: Job) -> list[str]:
        own_sandbox = "read-only" if job.read_only else "workspace-write"
        # Inside bubblewrap its own sandbox can't start, and every command would fail.
        mode = "danger-full-access" if job.shell.sandbox else own_sandbox
        model = ["--model", self.settings.model] if self.settings.model else []
        quiet = quiet_options(folder_of(job.variables), self.settings.args)
        options = [*_ALWAYS, *quiet, "--sandbox", mode, *model]
        if mode == "workspace-write" and (root := way_to_root(job.shell.folder)):
            options.append(f"--add-dir={root}")
        if job.schema:
            schema = job.scratch_file("schema.json", json.dumps(job.schema))
            options.append(f"--output-schema={schema}")
        resume = ["resume", job.continues] if job.continues else []
        return ["exec", *options, *self.settings.args, *resume, "-"]


@dataclass
class _Turn:
    job: Job
    settings: CoderSettings
    sessions: Sessions
    report: Report | None = None
    last_words: str = ""
    unpriced: str = ""
    cost: int = 0
    responses: int = 0

    def must_end(self) -> bool:
        self.count()
        return bool(self.unpriced) or (self.job.meter.spent and not self.report)

    def count(self) -> None:
        for model, tokens in self.sessions.new_responses():
            self._add(model, tokens)
        model = self.sessions.model
        if model and not self.responses and not prices.is_priced(model, self.settings.price):
            self.unpriced = model

    def explained(self, report: Report) -> Report:
        """Its events give an error's words. Only its session file, written later, has the kind."""
        if (error := self.sessions.error) == "usage_limit_exceeded":
            return failures.until_reset(report, self.sessions.resets_at)
        known = (ending for ending, errors in _ERRORS.items() if error in errors)
        return replace(report, ending=next(known, report.ending))

    def take(self, event: Event) -> None:
        match event["type"]:
            case "thread.started":
                self.sessions.thread = event["thread_id"]
                self.job.name_session(event["thread_id"])
            case "item.started" | "item.completed":
                self._take_item(event["item"], event["type"] == "item.completed")
            case "error" if event["message"].startswith("Reconnecting"):
                ending = failures.ending_of(event["message"].partition("(")[2])
                if ending not in (Ending.UNABLE, Ending.NO_CREDIT):
                    self.job.log.retrying(f"{_NAME}: {event['message']}")
            case "turn.failed":
                self.report = failures.failed(self.job, _NAME, event["error"]["message"])
            case "turn.completed":
                self.report = results.report_of(self.job, self.last_words)
                self.count()
                # With no record there is only this total, which is of the whole conversation.
                if not (self.responses or self.sessions.is_continued):
                    self._add(self.sessions.model or self.settings.model, tokens_of(event["usage"]))

    def _add(self, model: str, tokens: prices.Tokens) -> None:
        cost = prices.cost_of(tokens, model, self.settings.price)
        self.responses += 1
        self.cost += cost or 0
        if cost is None:
            self.unpriced = model or "its default model"
        self.job.meter.read(self.cost, partial=bool(self.unpriced))

    def _take_item(self, item: Event, complete: bool) -> None:
        log = self.job.log
        if item["type"] == "error":
            log.said(f"[{_NAME}: {item['message']}]")
            return
        log.answered()
        match item["type"], complete:
            case "agent_message", True:
                self.last_words = item["text"]
                log.said(item["text"])
            case "command_execution", False:
                log.called("run", item["command"])
            case "command_execution", True:
                log.returned(item["aggregated_output"])
            case "file_change", True:
                log.called("edit", ", ".join(change["path"] for change in item["changes"]))
            case "mcp_tool_call" | "web_search", True:
                log.called(item.get("tool", "search"), item.get("arguments") or item)
