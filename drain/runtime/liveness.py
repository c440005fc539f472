"""Finding an actor by name, and learning of its end."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import ActorDiedError, GetTimeoutError, RayError

from lifecycle.text import one_line

Handle = Any  # Ray types an actor's methods only through its class, and we know only names
_LONGEST_POLL = 10
_WAIT = 1


@dataclass(frozen=True)
class End:
    cause: str
    on_purpose: bool = False
    """Its node was drained or stopped."""
    frozen: bool = False
    """It has not died, and must be killed."""


def find(name: str, namespace: str) -> Handle | None:
    try:
        return ray.get_actor(name, namespace)
    except ValueError:
        return None


def await_end(actor: Handle, patience: Callable[[], float]) -> End | None:
    """Wait on one long poll. None if the actor answered it.

    Patience is counted in short waits and not by the clock, so that a watcher that was itself
    suspended, as on a laptop that slept, does not take everyone else for frozen.
    """
    poll = min(patience() / 2, _LONGEST_POLL)
    call, waited = None, 0
    while waited < poll + patience():
        waited += _WAIT
        call = call or actor.watch.options(max_task_retries=0).remote(poll)
        try:
            ray.get(call, timeout=_WAIT)
            return None
        except GetTimeoutError:
            continue
        except ActorDiedError as death:
            return _explain(death)
        except RayError:  # unavailable is not dead: Ray is restarting it, or looking for its node
            call = None
            time.sleep(_WAIT)
    return End(f"frozen: no answer for {patience():g} s", frozen=True)


def _explain(death: ActorDiedError) -> End:
    text = str(death)
    if death.preempted or "terminated expectedly" in text:
        return End("its node was drained or stopped", on_purpose=True)
    if "node has died" in text or "terminated unexpectedly" in text:
        return End("its node was lost")
    if "running low on memory" in text:
        return End("Ray killed it: its node was low on memory")
    if "`ray.kill`" in text:
        return End("it was killed through Ray")
    if "worker process has died" in text:
        return End("its process was killed or exited")
    return End(one_line(text.splitlines()[-1], 400))
