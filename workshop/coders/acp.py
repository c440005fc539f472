"""Any agent that speaks the Agent Client Protocol, such as opencode and Gemini CLI."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, cast

import acp
from acp import schema

from lifecycle.settings.limits import to_micros
from lifecycle.settings.schema import CoderSettings
from workshop.coders import Ending, Job, Report, Session, failures, results, streams
from workshop.coders.prices import Tokens, cost_of
from workshop.processes.lines import MAX_LINE_BYTES

_AUTH_REQUIRED = -32000
_LOOKING = ("read", "search", "think")
_MOST_WORDS = 100_000
_LEAST_SILENCE = 120
_REPLAY_SECONDS = 0.1
"""For the library to hand over the old messages that an agent sent while it loaded a session."""
_REMINDER = "Reply with your result alone: the JSON object that the task describes at its end."


@dataclass(frozen=True)
class AcpCoder:
    settings: CoderSettings

    def run(self, job: Job) -> Report:
        client = _Client(job, self.settings, earlier=replace(job.session or Session()))
        command = streams.command_line(self.settings.program, self.settings.args)
        ours, theirs = socket.socketpair()
        # Closing the agent's end of the socket ends the talk, so that comes first.
        with ours, ThreadPoolExecutor(1) as thread, theirs:
            talk = thread.submit(asyncio.run, client.talk(ours))
            ended = job.shell.run(
                command,
                job.variables,
                stdout=theirs,
                enough=lambda: talk.done() or client.must_end(),
            )
        report = talk.result()
        client.settle()
        if report is None and ended.timed_out and not client.greeted:
            return Report(Ending.UNABLE, f"`{command}` does not answer in the protocol")
        if report is None and (client.fell_silent or (ended.timed_out and client.awaits_model())):
            return Report(Ending.OUTAGE, f"{client.name}: the model stopped answering")
        return report or failures.unfinished(job, client.name, ended)


@dataclass
class _Client:
    """It offers the agent no files and no terminal, which would be outside the sandbox."""

    job: Job
    settings: CoderSettings
    name: str = "The agent"
    greeted: bool = False
    has_asked: bool = False
    earlier: Session = field(default_factory=Session)
    """The conversation as this run found it."""
    words: str = ""
    """What it has said since its last call of a tool."""
    calls: dict[str, str] = field(default_factory=dict)
    """The title of each call that is not in the log yet."""
    running: set[str] = field(default_factory=set)
    cost: int | None = None
    tells_cost: bool = False
    cost_is_final: bool = False
    failure: Exception | None = None
    started: float = field(default_factory=lambda: time.monotonic())
    fell_silent: bool = False

    async def talk(self, channel: socket.socket) -> Report | None:
        """None if the agent went away."""
        reader, writer = await asyncio.open_unix_connection(sock=channel, limit=MAX_LINE_BYTES)
        agent = acp.connect_to_agent(cast(acp.Client, self), writer, reader)
        try:
            return await self._ask(agent)
        except acp.RequestError as error:
            if error.code == _AUTH_REQUIRED:
                return Report(Ending.UNABLE, f"{self.name}: {error}")
            status = error.code if 400 <= error.code < 600 else None
            details = error.data.get("details", "") if isinstance(error.data, dict) else ""
            return failures.failed(self.job, self.name, f"{error} {details}", status)
        except ValueError as error:
            return Report(Ending.UNABLE, f"{self.name} does not follow the protocol: {error}")
        except ConnectionError:
            return None
        finally:
            await asyncio.gather(agent.close(), return_exceptions=True)

    async def _ask(self, agent: Any) -> Report:
        greeting = await agent.initialize(acp.PROTOCOL_VERSION)
        self.greeted = True
        self.name = greeting.agent_info.name if greeting.agent_info else self.name
        name, options = await self._open(agent, greeting.agent_capabilities)
        if self.settings.model:
            choices = [o for o in options or [] if o.category == "model"]
            if not choices:
                cause = "takes no model through the protocol; name it in the coder's args"
                return Report(Ending.UNABLE, f"{self.name} {cause}")
            await agent.set_config_option(choices[0].id, name, self.settings.model)
        if stopped := await self._say(agent, name, self.job.prompt):
            return stopped
        report = results.report_of(self.job, self.words)
        if self.job.read_only or results.stated_in(self.words):
            return report
        # The protocol has no structured output, so an agent can forget its result.
        self.job.log.said(self.words)
        self.words = ""
        stopped = await self._say(agent, name, _REMINDER)
        return stopped or results.stated_in(self.words) or report

    async def _open(self, agent: Any, able: schema.AgentCapabilities | None) -> tuple[str, Any]:
        """The session's id, and its options."""
        job = self.job
        folder = str((job.shell.sandbox or job.shell).folder)
        can_resume = able and able.session_capabilities and able.session_capabilities.resume
        can_load = able and able.load_session
        if not job.continues:
            new = await agent.new_session(cwd=folder)
            job.name_session(new.session_id if can_resume or can_load else "")
            return new.session_id, new.config_options
        reopen = agent.resume_session if can_resume else agent.load_session
        opened = await reopen(cwd=folder, session_id=job.continues)
        await asyncio.sleep(_REPLAY_SECONDS)
        return job.continues, opened.config_options

    async def _say(self, agent: Any, session: str, text: str) -> Report | None:
        self.has_asked = True
        answer = await agent.prompt(session, [schema.TextContentBlock(text=text)])
        self._count_tokens(answer.usage)
        if answer.stop_reason == "end_turn":
            return None
        return Report(Ending.GAVE_UP, f"{self.name} stopped: {answer.stop_reason}", self.words)

    def must_end(self) -> bool:
        """With a fallback, an agent that is silently trying again is not waited for."""
        silence = time.monotonic() - (self.job.log.answered_at or self.started)
        is_long = silence > max(self.job.shell.timeout / 10, _LEAST_SILENCE)
        self.fell_silent = self.job.has_fallback and self.greeted and is_long and not self.running
        return self.fell_silent or self.job.meter.spent

    def awaits_model(self) -> bool:
        """An agent that retries a request says nothing: the protocol has no message for it."""
        silence = time.monotonic() - (self.job.log.answered_at or time.monotonic())
        return not self.running and silence > self.job.shell.timeout / 10

    def settle(self) -> None:
        if self.failure:
            raise self.failure
        self.job.log.said(self.words)
        if self.job.log.answered_at or self.cost:
            self.job.meter.read(self.cost, partial=not self.cost_is_final)
        else:
            self.job.meter.read(0)

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        """Never "always", which an agent would save to the user's configuration."""
        allowed = not self.job.read_only or tool_call.kind in _LOOKING
        wanted = "allow_once" if allowed else "reject_once"
        for option in options:
            if option.kind == wanted:
                chosen = schema.AllowedOutcome(option_id=option.option_id)
                return schema.RequestPermissionResponse(outcome=chosen)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome())

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        try:
            if self.has_asked:
                self._take(update)
        except Exception as error:  # the library would only log it
            self.failure = error

    def _take(self, update: Any) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self.words = (self.words + text)[-_MOST_WORDS:]
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self._take_call(update)
            case schema.AgentThoughtChunk():
                pass
            # Zero is what opencode reports for a model whose price it does not know.
            case schema.UsageUpdate(cost=schema.Cost(currency="USD", amount=usd)) if 0 < usd < 1e9:
                self.cost = self._of_this_run(to_micros(usd))
                self.tells_cost = self.cost_is_final = True
                self.job.meter.read(self.cost, partial=True)
                return
            case _:
                return
        self.cost_is_final = False
        self.job.log.answered()

    def _take_call(self, call: schema.ToolCallStart | schema.ToolCallProgress) -> None:
        log, name = self.job.log, call.tool_call_id
        if isinstance(call, schema.ToolCallStart):
            log.said(self.words)
            self.words, self.calls[name] = "", call.title
            self.running.add(name)
        if name in self.calls and call.status not in (None, "pending"):
            first_title = self.calls.pop(name)
            log.called(call.kind or "tool", call.title or first_title)
        if call.status in ("completed", "failed"):
            self.running.discard(name)
            for part in call.content or []:
                log.returned(getattr(getattr(part, "content", None), "text", ""))

    def _count_tokens(self, usage: schema.Usage | None) -> None:
        """A lower bound: opencode counts only the last response here."""
        if usage and not self.tells_cost:
            tokens = Tokens(usage.input_tokens, usage.output_tokens)
            model = self.settings.model.replace("/", ":", 1)
            if (cost := cost_of(tokens, model, self.settings.price)) is not None:
                self.cost = max(self.cost or 0, self._of_this_run(cost))

    def _of_this_run(self, total: int) -> int:
        """The protocol's totals are the whole session's. A lower one has begun again from zero."""
        if self.job.session:
            self.job.session.reported = total
        if total < self.earlier.reported:
            self.earlier = Session()
        return max(total - self.earlier.charged, 0)
