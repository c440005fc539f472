"""A Ray cluster as the client sees it: each request goes through a driver process of its own."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lifecycle.errors import BadInput, RotaError
from persistence.db.database import Address
from rota.stack import daemons
from workshop.folders import rota_home

_REQUEST_SECONDS = 1800
FORK_SERVER = "ROTA_FORK_SERVER"
QUIET_RAY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    # Under `uv run`, Ray would upload the current folder and build an environment for each worker.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}


@dataclass(frozen=True)
class Cluster:
    address: str
    variables: Mapping[str, str] = field(default_factory=dict)
    """What a driver's environment needs, to connect."""

    @property
    def token_hint(self) -> str:
        path = self.variables.get("RAY_AUTH_TOKEN_PATH")
        return f"cat {path}" if path else "ray get-auth-token"

    def environment(self) -> dict[str, str]:
        # A private cluster has its own token, and any that the user has set would outrank it.
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not (self.variables and name.startswith("RAY_"))
        }
        return {**inherited, **QUIET_RAY, **self.variables}

    def ask(self, project: Address, action: str, **arguments: object) -> Any:
        request = {
            "ray": self.address,
            "url": project.url,
            "project": project.project,
            "action": action,
            "arguments": arguments,
        }
        try:
            driver = subprocess.run(
                self._driver(),
                input=json.dumps(request).encode(),
                capture_output=True,
                cwd="/",  # workers put the driver's folder on their path
                env=self.environment(),
                start_new_session=True,
                timeout=_REQUEST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise RotaError(f"Ray at {self.address} did not finish `{action}` in time") from None
        if not driver.stdout:
            rota_home().mkdir(parents=True, exist_ok=True)
            log = rota_home() / "driver.log"
            daemons.write_private(log, driver.stderr.decode(errors="replace"))
            raise daemons.failure(f"the connection to Ray at {self.address} failed", log)
        reply = json.loads(driver.stdout)
        if "error" in reply:
            kind = BadInput if reply["exit_code"] == BadInput.exit_code else RotaError
            raise kind(reply["error"])
        return reply["result"]

    def _driver(self) -> list[str]:
        if Path(self.environment().get(FORK_SERVER, "")).is_socket():
            return [sys.executable, "-P", "-m", "actors.cluster.fork_client", "driver"]
        return [sys.executable, "-P", "-m", "actors.cluster.launcher"]
