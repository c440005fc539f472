"""The proof that QA can fail: with the source spoiled, it must go red."""

from dataclasses import dataclass
from enum import StrEnum


class ProbeResult(StrEnum):
    CAN_FAIL = "can_fail"
    STAYS_GREEN = "stays_green"
    UNKNOWN = "unknown"
    """It could not be tried, as when QA is red already or no source was found."""


@dataclass(frozen=True)
class QaProbe:
    result: ProbeResult
    detail: str = ""
    """For a person: the likely cause and the remedy, or why it could not be tried."""
