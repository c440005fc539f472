"""A change is exactly what the coder changed."""

import pytest


@pytest.mark.parametrize("command", ["git add -f .env private", ": > .gitignore"])
def test_files_that_were_copied_in_never_land(desk, repo, command):
    repo.commit({".gitignore": ".env\nprivate\n"})
    copy = "mkdir private; echo 1 > .env; echo 2 > private/key"
    changes = desk.changes(f"{command}; touch new", set_up=copy, never=[".env", "./private/"])

    assert set(changes) - {"M .gitignore"} == {"A new"}
    saved = desk.worktree.save(1).commit
    assert desk.clone.git("ls-tree", "--name-only", saved).split() == [
        ".gitignore",
        "README",
        "new",
    ]
