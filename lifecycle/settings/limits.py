"""Limits, and how the ones in force are chosen."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from lifecycle.errors import Refused

MICROS_PER_USD = 1_000_000
MAX_USD = 1e9
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|s|m|h)\s*")


def to_micros(usd: float) -> int:
    return round(usd * MICROS_PER_USD)


def to_usd(micros: int) -> float:
    return micros / MICROS_PER_USD


def _parse_duration(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    if not text or _DURATION_PART.sub("", text):
        raise ValueError('write a duration with its unit, such as "90s", "30m" or "1h30m"')
    return sum(float(amount) * _SECONDS[unit] for amount, unit in _DURATION_PART.findall(text))


Seconds = Annotated[float, BeforeValidator(_parse_duration), Field(gt=0, le=7 * 24 * 3600)]
Dollars = Annotated[float, Field(ge=1 / MICROS_PER_USD, le=MAX_USD)]


class Section(BaseModel):
    """A table of rota.toml."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True
    )


class Limits(Section):
    max_consecutive_blocked: int = Field(default=3, ge=1, le=1_000_000)
    max_gate_corrections: int = Field(default=3, ge=0, le=1_000_000)
    task_budget_usd: Dollars = 5
    project_budget_usd: Dollars = 100
    attempt_timeout: Seconds = 30 * 60
    max_coder_time: Seconds = 2 * 3600
    """For one task, over all its attempts whose cost is not known exactly."""
    max_agents: int = Field(default=16, ge=1, le=1000)
    on_interrupt: Literal["block", "resume"] = "block"

    @property
    def task_budget(self) -> int:
        return to_micros(self.task_budget_usd)

    @property
    def project_budget(self) -> int:
        return to_micros(self.project_budget_usd)

    def changed(self, changes: Mapping[str, object]) -> "Limits":
        """The project's budget alone may go below a task's: that stops new work."""
        after = Limits.model_validate({**self.model_dump(), **changes})
        if "task_budget_usd" in changes and after.task_budget > after.project_budget:
            raise Refused(
                f"limits.task_budget_usd: ${after.task_budget_usd:.10g} is above the project's "
                f"budget of ${after.project_budget_usd:.10g}, so no task could start; "
                "raise limits.project_budget_usd first"
            )
        return after


def limits_to_rewrite(
    file_before: Mapping[str, object], file_now: Mapping[str, object], flags: Mapping[str, object]
) -> dict[str, object]:
    """The limits that an activation rewrites: flags first, then keys that changed in the file.

    Every other limit keeps the value in force, which may have come from `rota set`.
    """
    defaults = Limits().model_dump()
    edited = {
        key: file_now.get(key, default)
        for key, default in defaults.items()
        if file_before.get(key) != file_now.get(key)
    }
    return {**edited, **flags}
