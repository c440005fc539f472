from pathlib import Path

import pytest

from tests.support.cli import in_this_process


@pytest.fixture
def rota(project, monkeypatch):
    """Returns what the command printed, or its complaint."""
    monkeypatch.chdir(project.folder)

    def run(*arguments, code=0):
        done = in_this_process(["rota", *map(str, arguments)], Path.cwd())
        assert done.returncode == code, done
        return done.stderr if code > 1 and done.stderr else done.stdout

    return run
