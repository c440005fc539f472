import os
import shutil
from pathlib import Path

import pytest

from lifecycle.errors import BadInput
from tests.support.repo import TARGET
from workshop.git.command import NEEDS_LFS


@pytest.fixture(autouse=True)
def large_file(repo):
    repo.git("lfs", "install", "--local")
    repo.commit({".gitattributes": "*.bin filter=lfs -text\n", "old.bin": "old content\n"})


def test_large_files_are_downloaded_for_the_work_and_uploaded_with_it(project, repo):
    project.configure({"gates.qa.command": 'touch *.bin; test -z "$(git status --porcelain)"'})
    project.add("a", command="sed s/old/new/ old.bin > new.bin", check="grep 'new content' new.bin")
    project.crew().settle()

    assert project.statuses() == {"a": "merged"}, project.task("a").reason
    assert repo.read("new.bin").startswith("version https://git-lfs")
    assert repo.git("diff", "--name-only", "main", TARGET) == "new.bin"
    repo.git("switch", TARGET)
    assert (repo.path / "new.bin").read_text() == "new content\n"


def test_work_that_is_not_pushed_takes_its_large_files_to_another_node(desk, repo):
    work = desk.clone.bundled(desk.commit("sed s/old/new/ old.bin | tee copy.bin > new.bin"))
    assert len(list(repo.path.glob(".git/lfs/objects/*/*/*"))) == 1

    (folder := desk.clone.path.parent.with_name("other")).mkdir()
    other = type(desk)(repo, folder)
    other.check_out()
    other.clone.obtain(work, "rota/task/a")
    other.worktree.check_out(work.commit, "rota/task/a")
    assert other.run("cat copy.bin") == "new content"


def test_without_git_lfs_the_message_names_it(project, tmp_path, monkeypatch):
    project.add("a")
    crew = project.crew()
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("git", "git-upload-pack", "env", "sh"):
        (programs / name).symlink_to(Path(shutil.which(name)))
    monkeypatch.setenv("PATH", os.fspath(programs))
    crew.settle()

    assert NEEDS_LFS in project.task("a").reason
    with pytest.raises(BadInput, match="git-lfs is not installed"):
        crew.up()
