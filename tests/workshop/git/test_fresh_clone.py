"""In a worktree, git answers as it does in a fresh clone."""

import pytest

from workshop.errors import WorkspaceError
from workshop.git.throwaway import without_login

QUESTIONS = """
    git describe; git describe --tags --dirty --long; git tag; git status --porcelain
    git rev-parse main origin/main origin/HEAD origin/release main@{upstream}
    git for-each-ref refs/remotes refs/tags
    git log --format=%H origin/release; git diff --stat main...origin/release
    git archive HEAD version | tar -xO; cat id lines.bat; git fsck --no-dangling
"""


def test_branches_tags_attributes_and_history_also_when_they_change_later(desk, repo, tmp_path):
    attributes = "version export-subst\nid ident\n*.bat eol=crlf\n"
    files = {"version": "$Format:%(describe)$\n", "id": "$Id$\n", "lines.bat": "a\nb\n"}
    repo.commit({".gitattributes": attributes, **files})
    repo.git("tag", "-am", "First", "v1.0")
    repo.git("tag", "dropped")
    repo.commit_to("release", {"notes": "1\n"})
    repo.git("init", "-q", "--bare", "-b", "main", team := str(tmp_path / "team.git"))
    repo.git("remote", "add", "origin", team)

    def compare(name):
        repo.git(
            "push",
            "-q",
            "--prune",
            "origin",
            "+refs/heads/*:refs/heads/*",
            "+refs/tags/*:refs/tags/*",
        )
        desk.check_out()
        repo.git("clone", "-q", team, str(tmp_path / name))
        assert desk.run(QUESTIONS) == desk.run(QUESTIONS, tmp_path / name)

    compare("before")
    repo.commit({"more": "1\n"})
    repo.git("tag", "-fam", "Moved", "v1.0")
    repo.git("tag", "-d", "dropped")
    repo.git("tag", "v2.0-rc", repo.commit_to("release", {"notes": "2\n"}))
    compare("after")


def test_what_a_checkout_has_not_pushed_is_not_even_among_the_objects(desk, repo):
    pushed = repo.commit_to("release", {"notes": "1\n"})
    repo.git("update-ref", "refs/remotes/origin/release", pushed)
    repo.git("tag", "v1.0", pushed)
    private = [repo.commit_to(branch, {"notes": "Mine\n"}) for branch in ("release", "diary")]
    repo.git("tag", "-am", "Mine", "backup", "diary")
    desk.check_out()
    with pytest.raises(WorkspaceError):
        desk.clone.fetch_commit("1" * 40)

    assert desk.run("git rev-parse origin/release; git tag").split() == [pushed, "v1.0"]
    objects = desk.run("git cat-file --batch-all-objects --batch-check")
    assert not any(each in objects for each in (*private, repo.tip("diary:notes")))


def test_qa_can_compare_with_the_base_and_the_target_at_every_gate(project, repo):
    repo.git("tag", "-am", "First", "v1.0")
    repo.commit_to("rota/integration", {"earlier": "1\n"})
    qa = """set -e; git describe | grep ^v1.0-; test -z "$(git status --porcelain)"
        git diff --name-only main...HEAD | grep earlier
        git diff --name-only origin/rota/integration...HEAD | grep txt"""
    project.configure({"gates.qa.command": qa})
    project.add("a", "b")
    project.crew().settle()

    assert repo.landed() == ["a", "b"], project.task("a").reason


def test_it_can_be_moved_shows_no_private_config_and_pushes_nowhere(desk, repo, tmp_path):
    repo.git("config", "http.extraHeader", "Authorization: private")
    repo.git("branch", "rota/task/other")
    desk.check_out()
    moved = desk.worktree.files.rename(tmp_path / "moved")

    assert desk.run("git status --porcelain; git diff main...HEAD", moved) == ""
    assert "private" not in desk.run("git config --list --local", moved)
    assert desk.run("git remote get-url origin", moved) == str(repo.path)
    assert "other" not in desk.run("git branch --all", moved)
    desk.run("! git push origin HEAD", moved)
    assert "rota/task/a" not in repo.branches()


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://token@git.example/shop.git", "https://git.example/shop.git"),
        ("ssh://git:word@git.example:22/shop", "ssh://git@git.example:22/shop"),
        ("git@git.example:shop", "git@git.example:shop"),
    ],
)
def test_the_origins_address_holds_no_login(url, shown):
    assert without_login(url) == shown
