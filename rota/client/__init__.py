"""The client: everything that a person can see of a project, or do to it.

Its methods are kept by subject. They import what is slow to load only when they are called.
"""

from rota.client.backlog import BacklogMethods
from rota.client.decisions import DecisionMethods
from rota.client.fleet import FleetMethods
from rota.client.reading import ReadingMethods


class Rota(FleetMethods, BacklogMethods, DecisionMethods, ReadingMethods):
    """The project whose rota.toml is in this folder or above it. Close it when done."""
