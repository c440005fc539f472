import os
from functools import partial

import pytest

from tests.support.sandboxes import workspace_on


@pytest.fixture
def workspace(repo, tmp_path, monkeypatch):
    """Makes a workspace for a user with an empty home folder, which holds Rota's state."""
    (home := tmp_path / "home").mkdir(exist_ok=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("ROTA_HOME", str(home / "state"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return partial(workspace_on, repo.path)
