"""People reset, delete, squash and rewrite branches, and Rota goes by what git holds."""

import shutil

import pytest

from rota import BadInput, Refused
from tests.support.project import SAYS_DONE
from tests.support.repo import TARGET, Repo
from workshop.errors import WorkspaceError
from workshop.forges.local import LocalForge


@pytest.fixture
def crew(project):
    """Two tasks have merged. The second changes a line that the first wrote."""
    coded = project.counted("coder")
    project.add("a", command=f"{coded}; echo one > notes; touch a")
    crew = project.crew()
    crew.settle()
    project.add("b", command=f"{coded}; echo two > notes; touch b")
    crew.settle()
    assert project.rota.status().unshipped == 2
    return crew


def next_day(crew):
    crew.down()
    crew.up()
    crew.settle()


def squash(repo, *options):
    repo.git("merge", "-q", "--squash", TARGET)
    repo.git("commit", "-q", *(options or ["-m", "The night's work"]))


def steps(project):
    return [step.command for need in project.rota.needs().items for step in need.steps]


@pytest.mark.parametrize(
    ("act", "lost"),
    [(("branch", "-f", TARGET, f"{TARGET}~"), ["b"]), (("branch", "-D", TARGET), ["a", "b"])],
)
def test_lost_work_is_blocked_and_lands_again_with_no_coder(project, crew, act, lost):
    commit = project.task("b").commit
    project.add("c", depends_on=["b"], command="cp b c")
    crew.settle("dev-main", "gate-1")
    project.repo.git(*act)
    crew.settle()
    assert [name for name, status in project.statuses().items() if status == "blocked"] == lost
    assert commit in project.task("b").reason
    assert project.task("c").waiting == "waits for b to merge"
    assert not project.rota.status().moving and "rota unblock b" in steps(project)

    project.repo.git("reflog", "expire", "--expire=now", "--all")
    project.repo.git("gc", "-q", "--prune=now")
    crew.down()
    shutil.rmtree(project.rota.state_folder / "clone.git")
    for name in reversed(lost):
        project.rota.unblock(name)
    next_day(crew)
    assert (project.repo.landed(), project.count("coder")) == (["a", "b", "c"], 2)


@pytest.mark.parametrize("how", ["squash", "merge", "rebase"])
def test_once_all_is_shipped_new_work_starts_from_the_base(project, crew, how):
    repo = project.repo
    repo.commit({"theirs": ""})
    if how == "squash":
        squash(repo)
    elif how == "merge":
        repo.git("merge", "-q", "--no-edit", TARGET)
    else:
        repo.git("cherry-pick", f"main..{TARGET}")
    fixed = repo.commit({"notes": "fixed\n"})
    project.add("c", command="cp notes copy")
    next_day(crew)
    assert (repo.read("copy"), repo.tip(f"{TARGET}~")) == ("fixed", fixed)
    assert set(project.statuses().values()) == {"merged"}
    assert [task.id for task in project.rota.status().tasks if not task.shipped] == ["c"]
    assert "1 task landed, and not yet shipped to main" in project.cli("status")


def test_a_target_that_was_squashed_and_deleted_has_lost_only_what_landed_after(project, crew):
    squash(project.repo)
    project.repo.commit({"notes": "fixed\n"})
    project.configure({"merge.follow_base": False})
    project.add("c")
    next_day(crew)
    project.repo.git("branch", "-D", TARGET)
    crew.settle()
    assert project.statuses() == {"a": "merged", "b": "merged", "c": "blocked"}


def test_a_squash_is_known_though_a_person_added_to_the_target_before_and_after(project, crew):
    project.repo.commit_to(TARGET, {"notes": "mended\n"})
    squash(project.repo)
    project.repo.commit_to(TARGET, {"later": ""})
    crew.settle()
    assert project.rota.status().unshipped == 0


def test_such_a_squash_is_known_though_the_target_is_deleted_as_well(project, crew):
    repo = project.repo
    part = repo.commit_to(TARGET, {"notes": "mended\n"})
    repo.commit_to(TARGET, {"later": ""})
    crew.settle()
    repo.git("merge", "-q", "--squash", part)
    repo.git("commit", "-q", "-m", "The night's work")
    repo.git("branch", "-D", TARGET)
    crew.settle()
    assert set(project.statuses().values()) == {"merged"}


@pytest.mark.parametrize(
    ("mended", "status"),
    [({"notes": "mended\n"}, "merged"), ({"notes": "mended\n", "c": "theirs\n"}, "blocked")],
)
def test_a_squash_with_a_commit_that_rota_never_saw_holds_a_task_if_any_of_it_is_left(
    project, crew, mended, status
):
    project.add("c", command="echo three > notes; echo ours > c")
    crew.settle()
    project.repo.commit_to(TARGET, mended)
    squash(project.repo)
    project.repo.git("branch", "-D", TARGET)
    crew.settle()
    assert project.statuses() == {"a": "merged", "b": "merged", "c": status}


def test_a_squash_is_known_by_its_files_when_the_tasks_commits_are_gone(project, crew):
    repo = project.repo
    crew.workers["merger"].rest()
    crew.down()
    repo.git("merge", "-q", "--squash", f"{TARGET}~")
    repo.git("commit", "-q", "-m", "The first of the night's work")
    repo.commit({"notes": "fixed\n", "b": "theirs\n"})
    repo.git("branch", "-D", TARGET)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    shutil.rmtree(project.rota.state_folder / "clone.git")
    next_day(crew)
    assert project.statuses() == {"a": "merged", "b": "blocked"}
    assert "the commit is gone" in project.task("b").reason


def test_a_persons_amend_brings_back_no_lost_work_through_a_fresh_clone(project, crew):
    repo = project.repo
    project.configure({"approvals.merge": "manual"})
    project.add("c", command="touch c")
    next_day(crew)
    crew.down()
    repo.git("switch", "-q", project.task("c").branch)
    (repo.path / "c").write_text("by hand\n")
    repo.git("commit", "-q", "--amend", "--no-edit", "c")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-f", TARGET, f"{TARGET}~")
    shutil.rmtree(project.rota.state_folder / "clone.git")
    project.configure({"approvals.merge": "auto"})
    next_day(crew)
    assert (repo.read("c"), repo.landed()) == ("by hand", ["a", "c"])
    assert "b" not in repo.files()


def test_an_earlier_version_of_a_task_does_not_hold_the_later_one(project, crew):
    repo = project.repo
    (repo.path / "b").write_text("a first try\n")
    repo.git("add", "b")
    repo.git("commit", "-q", "--date=2020-01-01T12:00", "-m", "b\n\nRota-Task: b")
    project.configure({"merge.follow_base": False})
    next_day(crew)
    assert not project.task("b").shipped


def test_a_target_that_a_person_has_rebased_still_holds_its_tasks(project, crew):
    repo = project.repo
    repo.commit({"theirs": ""})
    repo.git("rebase", "-q", "main", TARGET)
    repo.git("switch", "-q", "main")
    crew.settle()
    assert (set(project.statuses().values()), project.rota.status().unshipped) == ({"merged"}, 2)


def test_a_persons_commit_keeps_a_shipped_target_from_being_restarted(project, crew):
    squash(project.repo)
    theirs = project.repo.commit_to(TARGET, {"theirs": ""})
    crew.settle()
    assert project.repo.git("branch", "--contains", theirs).split() == [TARGET]


def test_a_shipped_task_is_lost_with_its_squash_and_not_by_an_amend(project, crew):
    repo = project.repo
    squash(repo)
    crew.settle()
    repo.git("commit", "-q", "--amend", "-m", "A better message")
    crew.settle()
    assert (project.rota.status().unshipped, repo.tip()) == (0, repo.tip("main"))
    repo.git("reset", "-q", "--hard", "main~")
    repo.git("branch", "-D", TARGET)
    crew.settle()
    assert set(project.statuses().values()) == {"blocked"}


def test_after_a_purge_nothing_goes_on_and_a_rebase_does_not_bring_the_file_back(project, crew):
    repo = project.repo
    leak = repo.commit({"leak": "", "kept": ""})
    repo.git("tag", "old")
    shutil.rmtree(clone := project.rota.state_folder / "clone.git")  # the next has all that
    crew.settle()
    theirs = repo.commit_to(TARGET, {"theirs": ""})
    repo.git("rm", "-q", "leak")
    repo.git("commit", "-q", "--amend", "--no-edit")
    repo.git("tag", "-d", "old")
    old = repo.tip()
    project.add("c")
    next_day(crew)
    assert (project.task("c").wait.kind, repo.tip()) == ("base", old)
    assert steps(project) == ["rota rebase"] and not project.rota.status().moving

    asked = project.rota.rebase()
    assert [line[:12] for line in asked.carried] == [theirs[:12]]
    assert [line[:12] for line in asked.given_up] == [leak[:12]]
    crew.settle()
    assert sorted(repo.landed()) == ["a", "b", "c"] and project.count("coder") == 2
    assert not repo.git("log", TARGET, "--", "leak") and "theirs" in repo.files()
    assert (repo.tip(asked.kept_as), steps(project)) == (old, [])

    leading_there = ["for-each-ref", "--format=%(refname:short)", "--contains", leak]
    crew.workers["merger"].rest()
    assert repo.git(*leading_there) == asked.kept_as
    repo.git("cherry-pick", theirs)
    crew.settle()
    crew.workers["merger"].rest()
    assert (repo.git(*leading_there), repo.git("-C", clone, *leading_there)) == ("", "")


def test_a_persons_merge_outlives_a_purge_if_it_has_changes_of_its_own(project):
    repo, crew = project.repo, project.crew()
    dropped = repo.commit({"dropped": ""})
    repo.git("branch", TARGET)
    crew.settle()
    side = repo.git("commit-tree", "-p", dropped, "-m", "Empty", f"{dropped}^{{tree}}")
    for name, tree in (("plain", dropped), ("by-hand", repo.commit({"by-hand": "Mine\n"}))):
        merge = repo.git("commit-tree", "-p", dropped, "-p", side, "-m", name, f"{tree}^{{tree}}")
        repo.git("branch", f"rota/before-rebase-{name}", merge)
    repo.git("reset", "-q", "--hard", f"{dropped}~")
    crew.settle()
    crew.workers["merger"].rest()
    assert repo.git("branch", "--list", "rota/before-*").split() == ["rota/before-rebase-by-hand"]


def test_after_a_purge_the_commit_of_a_lost_task_is_kept_until_it_is_cancelled(project, crew):
    repo, first = project.repo, project.repo.tip("main")
    leading_there = ["for-each-ref", "--format=%(refname)", "--contains", first]
    repo.git("commit", "-q", "--amend", "-m", "Purged")
    repo.git("branch", "-D", TARGET)
    crew.settle()
    project.rota.cancel("a")
    crew.workers["merger"].rest()
    left = repo.git(*leading_there).split()
    assert left == [f"refs/{place}/{project.task('b').branch}" for place in ("heads", "rota-gated")]


def test_a_push_that_arrives_late_with_what_the_base_has_dropped_is_noticed(project, crew):
    repo, old = project.repo, project.repo.tip()
    leak = repo.commit({"leak": ""})
    repo.git("checkout", "-q", TARGET)  # so the merger sees the base, and can't follow it yet
    crew.step("merger")
    repo.git("checkout", "-q", "--detach")
    repo.git("branch", "-f", "main", f"{leak}~")
    crew.step("merger")
    assert (repo.tip(), steps(project)) == (old, [])

    repo.git("merge", "-q", "--no-edit", leak)
    repo.git("branch", "-f", TARGET, "HEAD")
    project.add("c")
    next_day(crew)
    assert (project.task("c").wait.kind, steps(project)) == ("base", ["rota rebase"])


def test_a_protected_target_is_never_rewritten(project, crew):
    project.configure({"merge.protected": [TARGET]})
    crew.up()
    with pytest.raises(Refused, match="protected"):
        project.rota.rebase()


def test_a_remotes_base_is_followed_and_the_checkout_left_alone(project, crew, tmp_path):
    repo, origin = project.repo, Repo(tmp_path / "origin")
    repo.git("clone", "-q", ".", str(origin.path))
    repo.git("remote", "add", "origin", str(origin.path))
    repo.git("fetch", "-q", "origin")
    repo.git("branch", "-u", "origin/main")
    origin.commit({"teammate": "1\n"})
    assert "main is behind origin" in project.warnings()

    before = repo.git("for-each-ref", "refs/heads/main", "refs/remotes")
    project.configure({"project.follow": "origin"})
    project.add("c", command="cp teammate copy")
    next_day(crew)
    assert (repo.read("copy"), project.warnings()) == ("1", "")
    assert repo.git("for-each-ref", "refs/heads/main", "refs/remotes") == before

    project.configure({"project.follow": "elsewhere"})
    with pytest.raises(BadInput, match=r"project\.follow: your checkout has no remote elsewhere"):
        project.rota.check()


@pytest.mark.parametrize("where", ["target", "base"])
def test_lost_work_that_a_person_puts_back_counts_as_merged_again(project, crew, where):
    repo, tip = project.repo, project.repo.tip()
    repo.git("branch", "-D", TARGET)
    project.add("c", depends_on=["b"], command="cp b c")
    crew.settle("merger")
    repo.git("branch", TARGET, tip)
    if where == "base":
        squash(repo)
    crew.settle()
    assert set(project.statuses().values()) == {"merged"} and project.count("coder") == 2
    assert project.rota.status().unshipped == (1 if where == "base" else 3)


def amend_the_target(repo):
    repo.git("switch", "-q", TARGET)
    (repo.path / "b").write_text("by hand\n")
    repo.git("commit", "-q", "--amend", "--no-edit", "b")
    repo.git("switch", "-q", "main")
    return repo.tip()


def test_a_task_lands_again_as_a_person_amended_it(project, crew):
    amend_the_target(project.repo)
    project.repo.commit({"theirs": ""})
    assert project.rota.rebase().left_behind == []
    crew.settle()
    assert (project.repo.read("b"), project.repo.landed()) == ("by hand", ["a", "b"])
    assert project.count("coder") == 2


def test_an_amendment_that_was_not_shipped_stays_on_the_target(project, crew):
    squash(project.repo, "--no-edit")
    theirs = amend_the_target(project.repo)
    crew.settle()
    assert project.repo.git("branch", "--contains", theirs).split() == [TARGET]
    assert [line[:12] for line in project.rota.rebase().left_behind] == [theirs[:12]]


def test_a_rebase_does_not_bring_back_a_task_that_was_purged_from_the_base(project, crew):
    repo = project.repo
    repo.git("merge", "-q", TARGET)
    crew.settle()
    repo.git("reset", "-q", "--hard", "main~")
    crew.settle()
    project.rota.rebase()
    crew.settle()
    assert (project.statuses(), repo.landed()) == ({"a": "merged", "b": "blocked"}, ["a"])


def test_a_rebase_does_not_take_a_task_for_purged_that_was_squashed_in_again(project, crew):
    repo = project.repo
    project.add("c", command="echo three > notes; echo ours > c")
    crew.settle()
    repo.git("merge", "-q", TARGET)
    crew.settle()
    repo.git("reset", "-q", "--hard", "main~")
    crew.settle()
    repo.commit({"notes": "mended\n", "c": "ours\n"})
    project.rota.rebase()
    crew.settle()
    assert project.statuses()["c"] == "merged"


def test_the_base_is_merged_in_where_a_shipped_target_may_not_be_forced(project, crew):
    repo = project.repo
    hook = repo.path / ".git/hooks/update"
    only_forward = f'test "$1" != refs/heads/{TARGET} || git merge-base --is-ancestor "$2" "$3"'
    hook.write_text(f"#!/bin/sh\n{only_forward}\n")
    hook.chmod(0o755)
    squash(repo)
    repo.commit({"theirs": "1\n"})
    project.add("c", command="cp theirs copy")
    next_day(crew)
    assert (repo.read("copy"), repo.landed(), steps(project)) == ("1", ["a", "b", "c"], [])


@pytest.mark.parametrize("commits", ["only in the repository", "gone"])
def test_work_that_was_squashed_before_an_upgrade_is_not_lost(project, crew, commits):
    repo = project.repo
    crew.workers["merger"].rest()
    crew.down()
    squash(repo)
    repo.git("branch", "-D", TARGET)
    if commits == "gone":
        repo.git("reflog", "expire", "--expire=now", "--all")
        repo.git("gc", "-q", "--prune=now")
    shutil.rmtree(project.rota.state_folder / "clone.git")
    project.sql("UPDATE rota.projects SET reconciled = NULL WHERE name = :project")
    next_day(crew)
    assert (set(project.statuses().values()), project.rota.status().unshipped) == ({"merged"}, 0)


def test_the_steps_for_a_followed_base_that_fails_qa_work_as_printed(project, crew, tmp_path):
    repo, origin = project.repo, Repo(tmp_path / "origin")
    repo.git("clone", "-q", ".", str(origin.path))
    repo.git("remote", "add", "origin", str(origin.path))
    origin.commit({"broken": ""})
    project.configure({"project.follow": "origin"})
    next_day(crew)
    for step in steps(project):
        repo.git(*step.split()[1:])
    assert "broken" in repo.files()


def test_a_rebase_leaves_out_a_task_that_waits_to_be_reverted(project, crew):
    project.repo.commit({"b": "theirs\n"})
    project.rota.revert("b")
    project.rota.rebase()
    crew.settle()
    assert project.statuses() == {"a": "merged", "b": "cancelled", "revert-b": "merged"}
    assert (project.repo.landed(), project.count("coder")) == (["a"], 2)


def test_the_records_can_be_read_without_git(project, monkeypatch):
    project.add("a")
    monkeypatch.setenv("PATH", "/nowhere")
    assert "1 todo" in project.cli("status")


def test_a_rebase_keeps_an_approval_and_makes_none_up(project, crew):
    project.configure({"approvals.merge": "manual"})
    project.add("c")
    next_day(crew)
    project.rota.approve("c")
    crew.settle()
    project.rota.rebase()
    crew.settle()
    assert project.statuses() == {"a": "passed", "b": "passed", "c": "merged"}


def test_a_lost_task_does_not_come_back_while_its_revert_is_under_way(project, crew):
    project.rota.revert("b")
    project.repo.git("branch", "-f", TARGET, f"{TARGET}~")
    crew.settle()
    with pytest.raises(Refused, match="revert-b is to revert b"):
        project.rota.unblock("b", "Do it again.")
    project.rota.cancel("revert-b")
    project.rota.unblock("b")
    crew.settle()
    assert project.repo.landed() == ["a", "b"]


def test_what_is_left_of_a_landing_that_was_reset_before_it_was_settled_is_merged(
    project, monkeypatch
):
    def land_then_reset(forge, landing):
        land(forge, landing)
        monkeypatch.undo()
        project.repo.git("branch", "-f", TARGET, f"{TARGET}~")
        raise WorkspaceError("the remote end hung up")

    land = LocalForge.land
    project.add("a", "b", "c")
    crew = project.crew()
    crew.settle("dev-main", "gate-1")
    monkeypatch.setattr(LocalForge, "land", land_then_reset)
    crew.settle()
    assert project.repo.landed() == ["a", "b", "c"] and len(project.events("task.claimed")) == 3


def test_nothing_lands_between_the_request_for_a_rebase_and_the_restart(project, crew):
    project.configure(
        {"gates.qa.command": f"test ! -e c.txt -o ! -e d.txt || {{ {project.hold('qa')}; }}"}
    )
    project.add("c", "d")
    crew.down()
    crew.up()
    crew.settle("merger")
    crew.settle("dev-main", "gate-1")
    old, merging = project.repo.tip(), crew.step_in_background("merger")
    project.await_held("qa")
    project.rota.rebase()
    project.release("qa")
    merging.result(60)
    assert project.repo.tip() == old
    crew.settle()
    assert project.repo.landed() == ["a", "b", "c", "d"]


@pytest.mark.parametrize("also", ["a revert", "a task that was done already"])
def test_a_base_that_is_flattened_into_one_commit_loses_nothing(project, also):
    repo, crew = project.repo, project.crew()
    if also != "a revert":
        repo.commit({"wanted": ""})
        repo.git("reset", "-q", repo.git("commit-tree", "main^{tree}", "-m", "The first"))
        project.add("same", command=SAYS_DONE, check="test -e wanted")
        crew.settle()
    project.add("a", command="echo ours >> README")
    crew.settle()
    if also == "a revert":
        project.rota.revert("a")
        crew.settle()
    before = project.statuses()
    repo.git("merge", "-q", TARGET)
    crew.settle()
    repo.git("reset", "-q", repo.git("commit-tree", "main^{tree}", "-m", "Start afresh"))
    crew.settle()
    if steps(project) == ["rota rebase"]:
        project.rota.rebase()
    project.add("b")
    crew.settle()
    assert (project.statuses(), steps(project)) == (before | {"b": "merged"}, [])
    assert repo.tip(f"{TARGET}~") == repo.tip("main")
    repo.git("rm", "-q", "README")
    repo.git("commit", "-q", "-m", "This puts nothing back")
    crew.settle()
    assert project.statuses() == before | {"b": "merged"}


@pytest.mark.parametrize("is_flattened", [False, True])
def test_shipped_work_whose_commits_are_gone_is_lost_unless_the_base_has_its_files(
    project, crew, is_flattened
):
    repo = project.repo
    squash(repo)
    crew.settle()
    for ref in repo.git("for-each-ref", "--format=%(refname)", "--no-merged=main").split():
        repo.git("update-ref", "-d", ref)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    crew.down()
    shutil.rmtree(project.rota.state_folder / "clone.git")
    project.add("c", command="exit 1")
    next_day(crew)
    if is_flattened:
        repo.git("reset", "-q", repo.git("commit-tree", "main^{tree}", "-m", "Afresh"))
        repo.git("rm", "-q", "a")
        # With the squash's author and second, it would be taken for an amend of that.
        repo.git("commit", "-q", "--amend", "--no-edit", "--author=Another <another@example.com>")
    else:
        repo.git("reset", "-q", "--hard", "main~")
    repo.git("branch", "-D", TARGET)
    crew.settle()
    assert "the commit is gone" in project.task("a").reason
    assert project.task("b").status == ("merged" if is_flattened else "blocked")
