"""What the tests of pull requests share."""

WORKERS = ("dev-main", "gate-1")
KEEP_THE_PROMPT = 'cat > "prompt-$ROTA_ATTEMPT"; echo "x = 1" > cart.txt'


def passed(project, *names, **fields):
    """Add tasks, and take them through the gates. The merger has not looked yet."""
    project.add(*names, **fields)
    crew = project.crew()
    crew.settle(*WORKERS)
    assert {project.statuses()[name] for name in names} == {"passed"}
    return crew


def latest_pull(hub, name):
    """Of a task, or of a branch."""

    def is_its(branch):
        return name == branch or branch.rpartition("-")[0] == f"rota/task/{name}"

    return [pull for pull in hub.every_pull() if is_its(pull.branch)][-1]


def states(hub):
    return [pull.state for pull in hub.every_pull()]


def shown_commits(hub, task):
    """How many commits a task's pull request would bring into its base."""
    pull = hub.pull(task)
    return int(hub.repo.git("rev-list", "--count", f"{pull.base}..{pull.head}"))
