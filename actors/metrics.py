"""The project's figures, exported through Ray. The drain exports wake latency itself."""

from ray.util.metrics import Gauge

from persistence.project.overview import Gauges


class Metrics:
    def __init__(self, project: str) -> None:
        def gauge(name: str, description: str, *tags: str) -> Gauge:
            made = Gauge(f"rota_{name}", description, tag_keys=("project", *tags))
            made.set_default_tags({"project": project})
            return made

        self._tasks = gauge("tasks", "Tasks in each status", "status")
        self._outbox_lag = gauge("outbox_lag_seconds", "Age of the oldest row that is due")
        self._trips = gauge("breaker_trips", "Breakers tripped, ever")
        self._crashes = gauge("actor_crashes", "Actors crashed, ever")

    def export(self, gauges: Gauges) -> None:
        for status, count in gauges.tasks.items():
            self._tasks.set(count, {"status": status.value})
        self._outbox_lag.set(gauges.outbox_lag)
        self._trips.set(gauges.trips)
        self._crashes.set(gauges.crashes)
