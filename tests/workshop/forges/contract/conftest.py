"""What must hold on every forge. Each test runs on the fake GitHub, and on the real Gitea."""

import pytest


@pytest.fixture(params=["github", pytest.param("gitea", marks=pytest.mark.gitea)])
def forge(request):
    return request.getfixturevalue(request.param)
