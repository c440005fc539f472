"""An agent's state, which is spread over its roster row and its state row."""

from dataclasses import dataclass

from sqlalchemy import bindparam, select

from lifecycle.agents import state as rules
from lifecycle.agents.state import AgentState, AgentStatus, Breaker, Claim
from lifecycle.errors import NotFound
from lifecycle.events import EventType
from lifecycle.settings.limits import Limits
from persistence.backlog import claimable
from persistence.db.tables import agent_states, agents
from persistence.db.transaction import Reading, Transaction

_BOTH_ROWS = (
    select(agents, agent_states.c.status, agent_states.c.task, agent_states.c.attempt)
    .outerjoin(agent_states)
    .where(agents.c.project == bindparam("project"), agents.c.name == bindparam("name"))
)


@dataclass
class Agent:
    name: str
    module: str
    limits: Limits
    state: AgentState
    has_state_row: bool


def load(tx: Reading, name: str) -> Agent:
    row = tx.connection.execute(_BOTH_ROWS, {"project": tx.project, "name": name}).first()
    if row is None:
        raise NotFound(f"there is no agent {name}")
    breaker = Breaker(row.consecutive_blocked, row.tripped)
    if row.status is None:
        state = rules.fresh(breaker)
    else:
        claim = Claim(row.task, row.attempt) if row.task else None
        state = AgentState(AgentStatus(row.status), breaker, claim)
    return Agent(name, row.module, Limits.model_validate(row.limits), state, row.status is not None)


def save(tx: Transaction, agent: Agent, state: AgentState, because: str | None = None) -> None:
    """Store a new state, and log the status if it changed."""
    before, agent.state = agent.state, state
    key: dict[str, object] = {"name": agent.name}
    if state.breaker != before.breaker:
        just_tripped = state.breaker.tripped and not before.breaker.tripped
        trips = agents.c.trip_total + int(just_tripped)
        count, tripped = state.breaker.count, state.breaker.tripped
        tx.update(agents, key, consecutive_blocked=count, tripped=tripped, trip_total=trips)
    if (state.status, state.claim) != (before.status, before.claim) and agent.has_state_row:
        task, attempt = (state.claim.task, state.claim.attempt) if state.claim else (None, None)
        tx.update(
            agent_states,
            key,
            status=state.status,
            task=task,
            attempt=attempt,
            paused_because=because,
        )
        log_status(tx, agent, because)
    if state != before:
        claimable.call_agents(tx, agent.module)


def log_status(tx: Transaction, agent: Agent, because: str | None = None) -> None:
    state = agent.state
    tx.emit(
        EventType(f"dev.{state.status}"),
        agent=agent.name,
        task=state.claim.task if state.claim else None,
        consecutive_blocked=state.breaker.count,
        **({"reason": because} if because else {}),
    )
