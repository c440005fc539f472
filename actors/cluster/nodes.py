"""Running a function on a particular node."""

import socket
from collections.abc import Callable
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

T = TypeVar("T")
_HEAD = "node:__internal_head__"


class NodeOutOfReach(Exception):
    pass


def living_nodes() -> dict[str, str]:
    """The host name of each living node, by its id."""
    nodes = ray.nodes()
    return {node["NodeID"]: node["NodeManagerHostname"] for node in nodes if node["Alive"]}


def head_nodes() -> list[str]:
    nodes = ray.nodes()
    return [node["NodeID"] for node in nodes if node["Alive"] and _HEAD in node["Resources"]]


def start_on(node_id: str, function: Callable[[], T], name: str) -> "ray.ObjectRef[T]":
    there = NodeAffinitySchedulingStrategy(node_id, soft=False)
    call: Any = ray.remote(_call).options(num_cpus=0, name=name, scheduling_strategy=there)
    started: ray.ObjectRef[T] = call.remote(function)
    return started


def run_on(host: str, function: Callable[[], T], name: str, timeout: float) -> T:
    if host == socket.gethostname():
        return function()
    node_id = next((key for key, found in living_nodes().items() if found == host), None)
    if node_id is None:
        raise NodeOutOfReach(f"{host} is no longer in the cluster")
    try:
        return ray.get(start_on(node_id, function, name), timeout=timeout)
    except RayError as error:
        raise NodeOutOfReach(f"{host} did not answer ({type(error).__name__})") from None


def _call(function: Callable[[], T]) -> T:
    return function()
