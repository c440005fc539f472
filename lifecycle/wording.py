"""Amounts, as a person reads them."""

from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal

from lifecycle.task.state import TaskStatus
from lifecycle.text import counted
from lifecycle.views.project import Overview


def money(usd: float, *, incomplete: bool = False) -> str:
    """Half a cent rounds up, here as on the board."""
    step = Decimal("0.01" if usd >= 0.01 or usd == 0 else "0.0001")
    amount = f"${Decimal(f'{usd:.6f}').quantize(step, ROUND_HALF_UP)}"
    if not incomplete:
        return amount
    return f"{amount} + unknown" if usd else "unknown"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    return f"{minutes // 60} h {minutes % 60} min"


def by_status(counts: Mapping[TaskStatus, int]) -> str:
    parts = [f"{counts[s]} {s.replace('_', ' ')}" for s in TaskStatus if counts[s]]
    return f"{counted(sum(counts.values()), 'task')}: {', '.join(parts) or 'none yet'}"


def tally(overview: Overview) -> str:
    spent = money(overview.spent_usd, incomplete=overview.cost_unknown)
    budget = money(overview.limits.project_budget_usd)
    return f"{by_status(overview.counts)}. Cost: {spent} (budget {budget})."
