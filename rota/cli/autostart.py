"""The command that has the fleet come back after a reboot."""

from pathlib import Path
from typing import Annotated

from typer import Option

from lifecycle.text import first_ten
from rota.cli.output import say
from rota.project.project_file import find_project_file
from rota.stack.autostart import Autostart, secret_variables


def autostart(
    remove: Annotated[bool, Option("--remove", help="Remove the unit.")] = False,
) -> None:
    """Install a systemd user unit that brings the fleet up again after a reboot, if it was up.

    Example: rota autostart
    """
    start = Autostart(find_project_file(Path()).path.parent.resolve())
    if remove:
        say(f"Removed {start.unit}." if start.remove() else f"There is no {start.unit}.")
        if start.variables.exists():
            say(f"{start.variables} stays. Delete it if you don't need its variables.")
        return
    start.install()
    say(f"Installed {start.unit}. After a reboot, it starts the fleet if that was up.")
    say(f"Put any key or other variable that the fleet needs in {start.variables}, as NAME=value.")
    if names := secret_variables():
        say(f"These are set now and may be secret, so they were not copied: {first_ten(names)}")
    say("\nNext:\n  loginctl enable-linger  # so that it starts before you log in")
