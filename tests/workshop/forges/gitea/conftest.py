import pytest


@pytest.fixture
def forge(gitea):
    return gitea
