"""The ways in which work can fail without it being anyone's crash."""


class WorkspaceError(Exception):
    """git, the disk or the set-up command failed."""


class SetupFailed(WorkspaceError):
    """A commit could not be made ready: its install or set-up failed, or its folder is missing."""


class ServiceFailed(WorkspaceError):
    """A service did not start, or died. It sees no file of a change, so no change is at fault."""


class MissingParent(WorkspaceError):
    """A bundle builds on a commit that is not here."""


class PushRejected(WorkspaceError):
    """The remote answered, and did not move the branch."""


class AwaitsPullRequest(PushRejected):
    """The branch takes this only through a pull request, which is not ready to be merged."""


class CredentialsRejected(WorkspaceError):
    """The remote does not know us, or wants a password typed."""


class Unreachable(WorkspaceError):
    """An outage that no actor is there to wait out."""


class Outage(Exception):
    """Something outside is down, and waiting may cure it."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds
        """How long it said to wait, if it did."""


class Stopped(Exception):
    """The work is no longer wanted."""


class BranchTaken(Exception):
    """A person has pushed to a task's branch, and the work in hand lacks their commit."""

    def __init__(self, theirs: str) -> None:
        super().__init__(theirs)
        self.theirs = theirs
