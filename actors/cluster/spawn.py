"""Creating the detached, named actor for a role."""

import os
from functools import cache
from importlib import import_module
from typing import Any
from zlib import crc32

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from actors.cluster.nodes import head_nodes, living_nodes
from drain.runtime.base_actor import ActorConfig
from drain.runtime.liveness import Handle
from lifecycle.agents.fleet import PRIVATE_RAY, RESTARTED_BY_RAY, Role

CLASSES = {
    Role.AGENT: "actors.dev_agent:DevAgent",
    Role.GATEKEEPER: "actors.gatekeeper:Gatekeeper",
    Role.MERGER: "actors.merger:Merger",
    Role.MONITOR: "actors.monitor:Monitor",
    Role.DRAIN: "drain.actor:Drain",
}


@cache
def _actor_class(role: Role) -> Any:
    module, _, name = CLASSES[role].partition(":")
    return ray.remote(getattr(import_module(module), name))


def create(role: Role, config: ActorConfig, seat: int = 0) -> Handle:
    """Returns the drain or Monitor that exists. For other roles the name must be free."""
    by_ray = role in RESTARTED_BY_RAY
    cpus = 0 if PRIVATE_RAY in os.environ else config.cpus or 0  # that one can't grow
    options = _actor_class(role).options(
        name=config.name,
        namespace=config.namespace,
        lifetime="detached",
        get_if_exists=by_ray,
        max_restarts=-1 if by_ray else 0,
        num_cpus=cpus,
        # Room for the long polls of a Monitor and its predecessors, a banner, and the mail.
        max_concurrency=8,
        # Ray puts an actor that asks for nothing on a random node, whatever its strategy.
        # But the autoscaler starts no node for memory that its node type does not declare.
        memory=None if cpus else 1 << 20,
        scheduling_strategy="DEFAULT" if cpus else _preferred_node(role, config, seat),
    )
    handle: Handle = options.remote(config)
    return handle


def _preferred_node(role: Role, config: ActorConfig, seat: int) -> NodeAffinitySchedulingStrategy:
    """A role's actors are dealt out in turn. Each project and role begins somewhere else.

    The watchers stay on the head: a Monitor that went with a node could not say how it went.
    Where nodes come and go, so does all that reserves nothing, or it would keep its node for ever.
    """
    on_head = role in RESTARTED_BY_RAY or config.cpus is not None
    nodes = (head_nodes() if on_head else []) or sorted(living_nodes())
    first = crc32(f"{config.slug} {role}".encode())
    node = nodes[(first + seat) % len(nodes)]
    return NodeAffinitySchedulingStrategy(node, soft=True, _spill_on_unavailable=True)
