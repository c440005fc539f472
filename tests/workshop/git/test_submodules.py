import re
from pathlib import Path

import pytest

from tests.support.repo import TARGET, Repo
from workshop.folders import remove
from workshop.git.submodules import resolve_url

LOCAL = ("-c", "protocol.file.allow=always")


@pytest.fixture
def library(repo, tmp_path):
    """At `vendor/my lib` in the repository, with a submodule of its own."""
    Repo.create(tmp_path / "deep", files={"leaf": "leaf\n"})
    library = Repo.create(tmp_path / "library", files={"code": "1\n"})
    for outer, url, path in ((library, "../deep", "deep"), (repo, "../library", "vendor/my lib")):
        outer.git(*LOCAL, "submodule", "add", url, path)
        outer.git("commit", "-m", "Add a submodule")
    return library


@pytest.mark.parametrize("source", ["the checkout", "an old server"])
def test_submodules_are_there_for_coder_and_gates(project, repo, library, monkeypatch, source):
    if source == "the checkout":
        remove(library.path)
    else:
        library.commit({"code": "newer than the pinned commit\n"})
        remove(repo.path / ".git" / "modules")
        remove(repo.path / "vendor")
        monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'protocol.version=0'")
    repo.commit({".gitignore": "litter\n"})
    read = "cat vendor/*/code vendor/*/deep/leaf"
    project.configure({"gates.qa.command": read, "workspace.setup": "git submodule update --init"})
    litter = "test ! -e vendor/*/litter && touch 'vendor/my lib/litter'"
    project.add("a", "b", command=f'{litter} && {read} > "$ROTA_TASK_ID"')
    project.crew().settle()

    assert project.statuses() == {"a": "merged", "b": "merged"}, project.task("a").reason
    assert repo.read("b") == "1\nleaf"
    assert repo.git("diff", "--name-only", "main", TARGET).split() == ["a", "b"]


def test_a_task_can_move_a_submodule_to_another_commit(project, repo, library):
    newer = library.commit({"code": "2\n"})
    move = f"cd vendor/* && git fetch -q '{library.path}' && git checkout -q FETCH_HEAD"
    project.add("a", command=move, check="grep 2 vendor/*/code")
    project.crew().settle()

    assert repo.tip(f"{TARGET}:vendor/my lib") == newer, project.task("a").reason


@pytest.mark.parametrize(
    ("then", "cause"),
    [
        ("", "leaf was edited in the submodule deep"),
        ("echo 2 > code; git commit -m Mine code", "a commit was made in the submodule vendor"),
    ],
)
def test_an_edit_in_a_submodule_blocks_the_task_and_is_kept(project, library, then, cause):
    project.add("a", command=f"touch a; cd vendor/*; echo edited > deep/leaf; {then}")
    project.crew().settle()

    reason = project.task("a").reason
    assert cause in reason
    kept = Path(reason.partition("and are in ")[2].partition(": ")[0])
    assert (kept / "vendor/my lib/deep/leaf").read_text() == "edited\n"


@pytest.mark.parametrize("command", ["touch new", "touch new.o; git add -f new.o"])
def test_a_new_file_in_a_submodule_blocks_the_task(project, repo, library, command):
    repo.commit({".gitignore": "*.o\n"})
    project.configure({"workspace.setup": "touch 'vendor/my lib/built'"})
    project.add("a", command=f"touch a; cd vendor/*; {command}")
    project.crew().settle()

    assert re.search(r"new\S* was added in the submodule vendor/my lib", project.task("a").reason)


def test_an_address_that_only_a_task_names_is_not_fetched(project, tmp_path):
    other = Repo.create(tmp_path / "other")
    add = f"git {' '.join(LOCAL)} submodule add '{other.path}' other"
    project.add("a", command=add, check="test -d other -a ! -e other/README")
    project.crew().settle()

    assert project.statuses() == {"a": "merged"}


@pytest.mark.parametrize(
    ("url", "parent", "resolved"),
    [
        ("../lib.git", "https://git.example/acme/shop.git/", "https://git.example/acme/lib.git"),
        ("../../other/lib", "git@git.example:acme/shop", "git@git.example:other/lib"),
        ("./lib", "/srv/shop", "/srv/shop/lib"),
        ("git@git.example:lib", "/srv/shop", "git@git.example:lib"),
    ],
)
def test_a_relative_address_is_resolved_against_the_superprojects(url, parent, resolved):
    assert resolve_url(url, parent) == resolved
