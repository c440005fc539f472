"""Merging honours the repository's attributes."""

import pytest

from workshop.git import trees

LINES = "1\n2\n3\n4\n5\n6\n"


def test_three_tasks_add_to_a_union_file_in_three_runs(project, repo):
    repo.commit({"docs/.gitattributes": "NEWS merge=union\n", "docs/NEWS": "News\n"})
    project.add("a", "b", "c", command=f"{project.counted('run')}; echo $ROTA_TASK_ID >> docs/NEWS")
    crew = project.crew()
    crew.settle("dev-main", "gate-1")
    crew.settle()

    assert repo.read("docs/NEWS").split() == ["News", "a", "b", "c"]
    assert project.count("run") == 3


def test_the_base_is_merged_into_the_target_by_the_same_attributes(project, repo):
    repo.commit({".gitattributes": "NEWS merge=union\n", "NEWS": "News\n"})
    project.add("a", command="echo task >> NEWS")
    crew = project.crew()
    crew.settle()
    repo.commit({"NEWS": "News\nperson\n"})
    crew.settle()

    assert repo.read("NEWS").split() == ["News", "task", "person"]


def diverged(desk, repo, rule, ours, theirs):
    repo.commit({".gitattributes": f"file {rule}\n", "file": LINES})
    tips = repo.commit_to("ours", {"file": ours}), repo.commit_to("theirs", {"file": theirs})
    desk.check_out()
    desk.clone.remote.fetch_objects(tips)
    return tips


@pytest.mark.parametrize(
    ("rule", "theirs"),
    [
        ("merge=union", f"theirs\n{LINES}"),
        ("binary", f"{LINES}theirs\n"),
        ("-merge", f"{LINES}theirs\n"),
        ("eol=crlf", f"{LINES}theirs\n"),
    ],
)
def test_the_result_is_that_of_git_merge(desk, repo, rule, theirs):
    ours, theirs = diverged(desk, repo, rule, f"ours\n{LINES}", theirs)
    repo.git("switch", "ours")
    conflicts = ("file",) if "CONFLICT" in repo.git("merge", "theirs", check=False) else ()
    expected = trees.Replayed(repo.tip("ours^{tree}"), conflicts)

    assert trees.merge(desk.clone, ours, theirs) == expected
    assert trees.replay(desk.clone, theirs, ours) == expected


def test_a_driver_that_rota_lacks_gives_a_conflict_and_a_global_one_runs(
    desk, repo, tmp_path, monkeypatch
):
    ours, theirs = diverged(desk, repo, "merge=mine", f"ours\n{LINES}", f"{LINES}theirs\n")
    assert trees.merge(desk.clone, ours, theirs) == trees.Replayed(
        repo.tip("ours^{tree}"), ("file",)
    )

    (tmp_path / "gitconfig").write_text('[merge "mine"]\ndriver = cp %B %A\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    assert trees.merge(desk.clone, ours, theirs) == trees.Replayed(repo.tip("theirs^{tree}"))
