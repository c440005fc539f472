"""What is in, and what is out, after reverts, resets and partial squashes."""

import shutil

import pytest

from lifecycle.task.change import Change
from persistence.project import projects
from rota import Refused
from tests.support.project import SAYS_DONE
from tests.support.repo import TARGET
from workshop.errors import Outage
from workshop.git.clone import Clone
from workshop.jobs import publishing
from workshop.jobs.checking import probe


@pytest.fixture
def crew(project):
    crew = project.crew()
    for name in "ab":
        project.add(name)
        crew.settle()
    return crew


def by_hand(repo, branch, *command):
    repo.git("switch", "-q", branch)
    repo.git(*command)
    repo.git("switch", "-q", "main")


@pytest.mark.parametrize("loss", ["reset", "dropped from the middle", "a person's commit"])
def test_a_task_that_was_done_already_is_lost_with_what_did_it(project, crew, loss):
    repo, wanted = project.repo, "theirs" if loss == "a person's commit" else "a.txt"
    if wanted == "theirs":
        repo.commit_to(TARGET, {"theirs": ""})
    project.add("same", command=SAYS_DONE, check=f"test -e {wanted}")
    crew.settle()
    assert (project.task("same").status, project.task("same").commit) == ("merged", None)
    if loss == "dropped from the middle":
        by_hand(repo, TARGET, "rebase", "-q", "--onto", "main", f"{TARGET}~")
    else:
        repo.git("branch", "-f", TARGET, "main" if loss == "reset" else f"{TARGET}~")
    crew.settle("merger")
    project.add("next", depends_on=["same"])
    crew.settle()
    assert (project.task("same").status, project.task("next").status) == ("blocked", "todo")


def test_a_task_that_was_done_already_lands_again_and_ships_with_what_did_it(project, crew):
    project.add("same", command=SAYS_DONE, check="test -e a.txt")
    crew.settle()
    project.repo.commit({"news": ""})
    project.rota.rebase()
    crew.settle()
    assert (project.task("same").status, project.rota.ship().tasks) == ("merged", ["a", "b"])
    project.repo.git("merge", "-q", "--squash", TARGET)
    project.repo.git("commit", "-q", "-m", "The night's work")
    crew.settle()
    assert set(project.statuses().values()) == {"merged"}
    assert (project.rota.status().unshipped, project.repo.tip()) == (0, project.repo.tip("main"))


@pytest.mark.parametrize("undoing", ["reset", "rota revert", "git revert"])
def test_a_task_counts_as_merged_again_once_its_revert_is_undone(project, crew, undoing):
    project.rota.revert("a")
    crew.settle()
    assert (project.task("a").status, project.rota.ship().other_commits) == ("cancelled", [])
    if undoing == "reset":
        project.repo.git("branch", "-f", TARGET, f"{TARGET}~")
    elif undoing == "git revert":
        by_hand(project.repo, TARGET, "revert", "--no-edit", "HEAD")
    else:
        project.rota.revert("revert-a")
    crew.settle()
    assert project.task("revert-a").status == ("blocked" if undoing == "reset" else "cancelled")
    assert project.task("a").status == "merged"
    assert project.rota.ship().tasks[:2] == ["a", "b"]

    if undoing == "reset":
        project.rota.unblock("revert-a")
    else:
        project.rota.revert("a")
    crew.settle()
    assert (project.task("a").status, "a.txt" in project.repo.files()) == ("cancelled", False)


def test_a_revert_that_a_person_undid_counts_again_once_both_branches_have_it(project, crew):
    repo = project.repo
    project.rota.revert("a")
    crew.settle()
    repo.git("merge", "-q", TARGET)
    repo.git("revert", "--no-edit", "HEAD")
    crew.settle()
    assert project.statuses() == {"a": "merged", "b": "merged", "revert-a": "cancelled"}
    by_hand(repo, TARGET, "revert", "--no-edit", "HEAD")
    crew.settle()
    assert project.task("a").status == "merged"  # the base still has it
    repo.git("merge", "-q", TARGET)
    crew.settle()
    assert project.statuses() == {"a": "cancelled", "b": "merged", "revert-a": "merged"}


@pytest.mark.parametrize("then", ["the undoing is reset away", "another task removes the file"])
def test_only_a_person_brings_back_a_revert_that_they_undid(project, crew, then):
    project.rota.revert("a")
    crew.settle()
    by_hand(project.repo, TARGET, "revert", "--no-edit", "HEAD")
    crew.settle()
    if is_back := then == "the undoing is reset away":
        project.repo.git("branch", "-f", TARGET, f"{TARGET}~")
    else:
        project.add("c", command="rm a.txt")
        crew.settle()
        project.repo.commit({"news": ""})
    crew.settle()
    assert "a.txt" not in project.repo.files()
    assert project.task("a").status == ("cancelled" if is_back else "merged")


def test_a_merge_that_ships_another_task_brings_back_no_revert(project, crew):
    project.repo.git("merge", "-q", TARGET)
    project.rota.revert("a")
    crew.settle()
    by_hand(project.repo, TARGET, "revert", "--no-edit", "HEAD")
    project.add("c", command="rm a.txt")
    crew.settle()
    project.repo.git("merge", "-q", "--no-ff", "--no-edit", TARGET)
    crew.settle()
    assert (project.task("a").status, project.task("revert-a").status) == ("merged", "cancelled")


def test_a_task_and_its_revert_are_shipped_by_a_squash_that_is_merged_back(project, crew):
    repo = project.repo
    project.rota.revert("a")
    crew.settle()
    repo.git("merge", "-q", "--squash", TARGET)
    repo.git("commit", "-q", "-m", "The night's work")
    by_hand(repo, TARGET, "merge", "-q", "--no-edit", "main")
    crew.settle()
    assert (repo.tip(), project.rota.status().unshipped_commits) == (repo.tip("main"), 0)


def test_a_task_whose_commit_is_gone_is_held_by_the_task_that_put_it_back(project):
    project.configure({"coder.command": "touch a"})
    repo, crew = project.repo, project.crew()
    project.add("a", command="touch a; echo a >> README")
    crew.settle()
    project.rota.revert("a")
    crew.settle()
    repo.commit({"README": "Written anew.\n"})
    repo.git("branch", "-f", TARGET, "main")
    repo.git("commit", "-q", "--amend", "-m", "Squash\n\nRota-Task: revert-a")
    project.rota.edit(project.rota.revert("revert-a").task, description="Only its file.")
    crew.settle()
    assert (project.task("a").status, "a" in repo.files()) == ("merged", True)


@pytest.mark.parametrize("where", ["base", "target"])
def test_a_task_that_was_squashed_and_reverted_stays_out(project, crew, where):
    repo, commit = project.repo, project.task("a").commit
    if where == "target":
        project.rota.revert("a")
        crew.settle()
    repo.git("merge", "-q", "--squash", commit)
    repo.git("commit", "-q", "-m", "Only the first")
    if where == "base":
        repo.git("revert", "--no-edit", "HEAD")
    with pytest.raises(Refused, match=r"a\.txt was squashed .* would bring it back"):
        project.rota.ship()
    crew.settle()
    assert project.rota.ship().tasks == ["b", *(["revert-a"] if where == "target" else [])]
    repo.git("merge", "-q", "--no-edit", TARGET)
    assert repo.files("main") == ["README", "b.txt"]


@pytest.mark.parametrize("is_seen_between", [True, False])
def test_a_persons_revert_is_not_shipped_by_picking_the_tasks_before_it(
    project, crew, is_seen_between
):
    repo, a, b = project.repo, project.task("a").commit, project.task("b").commit
    repo.git("cherry-pick", "-x", a)
    by_hand(repo, TARGET, "revert", "--no-edit", a)
    if is_seen_between:
        crew.settle()
    repo.git("cherry-pick", "-x", b)
    crew.settle()
    assert (repo.files(), project.rota.status().unshipped_commits) == (["README", "b.txt"], 1)


def test_a_revert_that_moves_its_file_away_lands_behind_an_edit_of_it(project):
    repo, crew = project.repo, project.crew()
    project.configure({"coder.command": "mv a attic"})
    crew.up()
    project.add("a", command="seq 9 > a")
    crew.settle()
    project.rota.edit(project.rota.revert("a").task, description="Keep it in the attic.")
    crew.settle("dev-main", "gate-1")
    repo.commit_to(TARGET, {"a": repo.read("a") + "\nmore\n"})
    crew.settle()
    assert "more" in repo.read("attic") and not project.events("task.conflicted")


def test_status_goes_by_git_while_the_fleet_is_down(project, crew):
    crew.down()
    project.repo.git("merge", "-q", TARGET)
    assert (project.rota.status().unshipped, project.task("a").shipped) == (0, True)
    project.repo.commit_to(TARGET, {"theirs": ""})
    assert "1 other commit landed, and not yet shipped to main" in project.cli("status")


def test_a_revert_is_not_taken_for_shipped_when_the_base_edits_its_file(project):
    lines = "".join(f"{number}\n" for number in range(9))
    project.repo.commit({"f": lines})
    project.add("b")
    project.add("a", command="sed -i 1s/0/one/ f", depends_on=["b"])
    crew = project.crew()
    crew.settle()
    project.rota.revert("a")
    crew.settle()
    project.repo.commit({"f": f"{lines}more\n"})
    crew.settle()
    assert not project.task("revert-a").shipped


def test_a_revert_that_is_reworded_goes_to_a_coder(project, crew):
    project.configure({"coder.command": "echo stub > a.txt"})
    crew.up()
    project.rota.edit(project.rota.revert("a").task, description="Leave a stub.")
    crew.settle()
    assert project.repo.read("a.txt") == "stub"


def test_an_outage_with_the_fleet_down_is_said_and_loses_nothing(project, crew, monkeypatch):
    def fail(*_):
        raise Outage("connection reset")

    crew.down()
    project.repo.git("branch", "-f", TARGET, "main")
    shutil.rmtree(project.rota.state_folder / "clone.git")
    with monkeypatch.context() as patch:
        patch.setattr(Clone, "fetch_commit", fail)
        assert "may be out of date: outage: connection reset" in project.cli("status")
        assert project.task("a").status == "merged"
    assert "with no coder" in project.rota.status().tasks[0].reason


def test_tasks_that_are_shipped_during_a_rebase_do_not_land_again(project, crew):
    repo, old = project.repo, project.repo.tip()
    repo.commit({"news": ""})
    project.rota.rebase()
    crew.step("merger")
    assert set(project.statuses().values()) == {"in_review"}
    repo.git("merge", "-q", "--no-edit", old)
    project.rota.cancel("b")  # too late
    crew.settle("merger")
    assert [(task.status, task.shipped) for task in project.rota.status().tasks] == [
        ("merged", True)
    ] * 2


def test_a_push_to_an_outdated_branch_brings_back_nothing_that_the_target_dropped(project, crew):
    repo = project.repo
    repo.commit_to(TARGET, {"dropped": ""})
    project.add("c")
    crew.step("dev-main")
    task, stored = project.task("c"), projects.load_project(project.db)
    repo.git("branch", "-f", TARGET, f"{TARGET}~")
    repo.commit_to(task.branch, {"theirs": ""})
    with probe.trial_workspace(stored.slug, stored.settings) as workspace:
        theirs = publishing.foreign_tip(workspace, task.branch)
        newer = Change(0, task.spec, task.branch, repo.tip(), stored.settings)
        whole = publishing.with_their_commits(workspace, newer, newer.commit, theirs)
        assert publishing.footprint_of(workspace, whole).paths == ("c.txt", "theirs")


def test_a_revert_is_undone_also_where_later_work_hides_the_change_that_is_back(project):
    project.configure({"coder.command": "rm -f a"})
    repo, crew = project.repo, project.crew()
    project.add("a", command="touch a; echo a >> README")
    crew.settle()
    repo.commit_to(TARGET, {"README": "Written anew.\n"})
    project.rota.revert("a")
    crew.settle()
    project.rota.unblock("revert-a", "Remove its file.")
    crew.settle()
    assert (project.task("a").status, "a" in repo.files()) == ("cancelled", False)
    repo.git("switch", "-q", TARGET)
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("switch", "-q", "main")
    crew.settle()
    assert project.task("a").status == "merged"


@pytest.mark.parametrize("seen_by", ["gate-1", "merger", "the gate, after it was lost"])
def test_a_revert_whose_task_has_left_the_target_does_not_land_without_it(project, crew, seen_by):
    repo = project.repo
    project.configure({"coder.command": "rm -f a.txt; touch note", "merge.follow_base": False})
    crew.up()
    repo.git("merge", "-q", TARGET)
    project.rota.edit(project.rota.revert("a").task, description="Leave a note.")
    has_landed = seen_by not in crew.workers
    crew.settle(*([] if has_landed else {"dev-main", "gate-1"} - {seen_by}))
    repo.git("branch", "-f", TARGET, "main~2")
    crew.settle()
    if has_landed:
        project.rota.unblock("revert-a")
        crew.settle()
    assert (project.task("a").status, project.task("revert-a").status) == ("merged", "blocked")


def test_a_revert_is_not_taken_for_an_older_one_of_a_persons(project):
    repo, crew = project.repo, project.crew()
    project.configure({"merge.follow_base": False})
    crew.up()
    project.add("a", command="touch a; echo a >> README")
    crew.settle()
    for step in (["cherry-pick", "-x", TARGET], ["revert", "HEAD"], ["revert", "HEAD"]):
        repo.git(*step, "--no-edit")
        repo.git("commit", "-q", "--amend", "--no-edit", "--date=2020-01-01T00:00")
    repo.commit({"README": "Written anew.\n"})
    project.rota.revert("a")
    crew.settle()
    repo.git("commit", "-q", "--amend", "-m", "In other words")
    crew.settle()
    assert project.statuses() == {"a": "cancelled", "revert-a": "merged"}


def test_a_task_and_its_undoing_are_not_taken_for_shipped_by_an_unrelated_commit(project, crew):
    repo = project.repo
    project.configure({"merge.follow_base": False})
    crew.up()
    by_hand(repo, TARGET, "revert", "--no-edit", "HEAD", "HEAD~")
    undoing = repo.tip()
    project.add("c", command="echo ours >> README")
    crew.settle()
    repo.commit({"README": "theirs\n"})
    crew.settle()
    assert undoing != repo.tip() and not project.task("a").shipped


def test_a_revert_is_lost_with_a_reset_to_before_its_task_if_the_base_has_that(project, crew):
    repo = project.repo
    project.configure({"merge.follow_base": False})
    crew.up()
    repo.git("merge", "-q", TARGET)
    project.rota.revert("a")
    crew.settle()
    repo.git("branch", "-f", TARGET, "main~2")
    crew.settle()
    assert project.statuses() == {"a": "merged", "b": "merged", "revert-a": "blocked"}


@pytest.mark.parametrize("is_renamed_first", [True, False])
def test_a_revert_of_a_renamed_file_lands_behind_other_work(project, is_renamed_first):
    repo, crew = project.repo, project.crew()
    repo.commit({"old": "".join(f"{number}\n" for number in range(9))})
    project.add("a", command="echo ours >> old")
    if is_renamed_first:
        project.add("b", command="mv old new", depends_on=["a"])
    crew.settle()
    project.rota.revert("a")
    crew.settle("dev-main", "gate-1")
    repo.commit_to(TARGET, {"theirs": ""})
    if not is_renamed_first:
        repo.git("switch", "-q", TARGET)
        repo.git("mv", "old", "new")
        by_hand(repo, TARGET, "commit", "-q", "-m", "A better name")
    crew.settle()
    assert "ours" not in repo.read("new") and not project.events("task.conflicted")
    project.add("c", command="echo more >> new")
    crew.settle()
    repo.git("merge", "-q", "--no-ff", "--no-edit", TARGET)
    crew.settle()
    assert project.task("a").status == "cancelled"


def test_a_revert_does_not_land_for_the_sake_of_another_file_that_was_renamed(project):
    repo, crew = project.repo, project.crew()
    project.configure({"coder.command": "rm -f a; echo note >> NOTES", "merge.follow_base": False})
    crew.up()
    project.add("a", command="touch a")
    project.add("b", command="mv README NOTES", depends_on=["a"])
    crew.settle()
    repo.git("merge", "-q", TARGET)
    project.rota.edit(project.rota.revert("a").task, description="Leave a note.")
    crew.settle("dev-main", "gate-1")
    repo.git("branch", "-f", TARGET, "main~2")
    crew.settle()
    assert project.task("a").status == "merged" and "note" not in repo.read("README")


@pytest.mark.parametrize("how", ["by a person, and squashed", "half by each branch"])
def test_who_took_a_task_out_again_decides_whether_its_revert_counts(project, how):
    repo, crew = project.repo, project.crew()
    project.add("a", command="echo x > x; echo y > y")
    crew.settle()
    project.rota.revert("a")
    crew.settle()
    repo.git("merge", "-q", TARGET)
    repo.git("revert", "--no-edit", "HEAD")
    crew.settle()
    if is_back := how == "by a person, and squashed":
        by_hand(repo, TARGET, "revert", "--no-edit", "HEAD")
    project.add("c", command="touch c" if is_back else "rm y")
    crew.settle()
    if is_back:
        repo.git("merge", "-q", "--squash", TARGET)
        repo.git("commit", "-q", "--no-edit")
        repo.git("branch", "-D", TARGET)
    else:
        repo.git("rm", "-q", "x")
        repo.git("commit", "-q", "-m", "Not wanted")
        crew.settle()
        repo.git("merge", "-q", TARGET)
    crew.settle()
    assert project.task("a").status == ("cancelled" if is_back else "merged")
