"""Rota's Python interface. The command line calls nothing but this.

from rota import Rota

with Rota("path/to/project") as project:
    status = project.run("backlog.yaml")
"""

from typing import TYPE_CHECKING

from lifecycle.agents.state import AgentStatus
from lifecycle.backlog.rounds import Order
from lifecycle.errors import BadInput, NotFound, Refused, RotaError
from lifecycle.settings.limits import Limits
from lifecycle.task.evidence import Evidence
from lifecycle.task.review import Comment, Diff, Line
from lifecycle.task.state import Approval, Origin, TaskStatus
from lifecycle.views.command_results import Imported, Plan, Rebase, Revert, Shipment, Started
from lifecycle.views.costs import ReportRow
from lifecycle.views.project import AgentView, Event, Need, Overview, Page, Pulse, Status
from lifecycle.views.reading_list import Flagged, ReadingList
from lifecycle.views.tasks import TaskDetail, TaskView
from lifecycle.waiting.wait import NeedKind, NextStep, Wait, WaitKind

if TYPE_CHECKING:
    from rota.client import Rota

__all__ = [
    "AgentStatus",
    "AgentView",
    "Approval",
    "BadInput",
    "Comment",
    "Diff",
    "Event",
    "Evidence",
    "Flagged",
    "Imported",
    "Limits",
    "Line",
    "Need",
    "NeedKind",
    "NextStep",
    "NotFound",
    "Order",
    "Origin",
    "Overview",
    "Page",
    "Plan",
    "Pulse",
    "ReadingList",
    "Rebase",
    "Refused",
    "ReportRow",
    "Revert",
    "Rota",
    "RotaError",
    "Shipment",
    "Started",
    "Status",
    "TaskDetail",
    "TaskStatus",
    "TaskView",
    "Wait",
    "WaitKind",
]


def __getattr__(name: str) -> "type[Rota]":
    """The client is imported on first use, so that the command can prepare for that."""
    if name != "Rota":
        raise AttributeError(f"module 'rota' has no attribute {name!r}")
    from rota.client import Rota

    return Rota
