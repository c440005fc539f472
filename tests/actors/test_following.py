"""People keep pushing to the base."""

import pydoc
import re
import subprocess

import pytest

from persistence.landing.shipping import want_restart
from rota import Refused
from tests.support import night
from tests.support.project import SAYS_DONE
from tests.support.repo import TARGET


@pytest.fixture
def crew(project):
    project.add("a", command="echo ours > ours")
    crew = project.crew()
    crew.settle()
    return crew


def test_the_base_is_brought_into_the_target_and_new_work_starts_from_it(project, crew):
    project.repo.commit({"theirs": "1\n"})
    project.add("b", command="cp theirs copy")
    crew.down()
    crew.up()
    crew.step("dev-main", "merger")
    crew.settle()
    assert project.repo.files() == ["README", "copy", "ours", "theirs"]
    assert project.repo.git("merge-base", "main", "rota/integration") == project.repo.tip("main")


def needs(project):
    return [need.summary for need in project.rota.needs().items]


def log(repo, shape):
    return repo.git("log", "--reverse", f"--format={shape}", f"main..{TARGET}").split("\n")


def test_a_clash_goes_to_the_coder_of_the_task_at_fault_and_costs_no_correction(project):
    one_head = "test $(ls 0002* | wc -l) -le 1 && test ! -e uses -o -e model"
    project.configure({"gates.qa.command": one_head, "limits.max_gate_corrections": 0})
    migrate = "touch model; if test -e 0002-theirs; then mv 0002-a 0003-a; else touch 0002-a; fi"
    crew = project.crew()
    for name, command in {"a": migrate, "b": "touch uses", "c": "touch c"}.items():
        project.add(name, command=f"{project.counted(name)}; {command}")
        crew.settle()
    project.repo.commit({"0002-theirs": ""})
    crew.settle()
    assert project.repo.files() == ["0002-theirs", "0003-a", "README", "c", "model", "uses"]
    assert ([project.count(name) for name in "abc"], needs(project)) == ([2, 1, 1], [])
    assert not [name for name in project.repo.branches() if "before-rebase" in name]


def test_work_under_way_waits_for_what_it_edits_but_not_for_a_person(project):
    repo, crew = project.repo, project.crew()
    project.add("a", command="grep theirs README && exit 1; echo ours >> README; touch a b")
    crew.settle()
    for name in "ab":
        project.add(f"edits-{name}", command=f"echo edited >> {name}")
    crew.settle("dev-main", "gate-1")
    repo.commit({"README": "theirs\n"})
    crew.settle("merger", "gate-1")
    assert project.task("edits-a").waiting == "waits for a to merge"
    assert project.rota.ship().warnings == [f"{TARGET} has started again, and still lacks a"]

    crew.settle()
    assert (project.task("a").status, repo.landed()) == ("blocked", ["edits-a", "edits-b"])


def test_the_target_does_not_start_again_from_a_base_that_has_gone_red_meanwhile(
    project, crew, monkeypatch
):
    def after_a_push(*arguments):
        project.repo.commit({"broken": ""})
        want_restart(*arguments)

    project.configure({"gates.qa.command": "test ! -e broken"})
    monkeypatch.setattr("persistence.landing.shipping.want_restart", after_a_push)
    project.repo.commit({"ours": "theirs\n"})
    crew.up()
    crew.settle()
    crew.settle()
    assert project.events("target.rebase_wanted") and not project.events("target.restarted")
    assert project.repo.landed() == ["a"] and "by itself" in needs(project)[0]


def test_a_base_that_was_rewritten_while_it_was_not_followed_is_noticed_afterwards(project):
    repo, crew = project.repo, project.crew()
    repo.commit({"secret": ""})
    project.add("a")
    crew.settle()
    project.configure({"merge.follow_base": False})
    crew.up()
    repo.git("reset", "-q", "--hard", "main~")
    repo.commit({"clean": ""})
    crew.settle()
    assert needs(project) == []
    project.configure({"merge.follow_base": True})
    crew.up()
    crew.settle()
    assert "was rewritten" in needs(project)[0] and "clean" not in repo.files()


def test_commits_are_carried_over_once_a_rewritten_base_is_no_longer_followed(project, crew):
    repo = project.repo
    repo.commit_to(TARGET, {"mine": ""})
    repo.commit_to(TARGET, {"ours": "edited\n"})
    repo.commit({"theirs": ""})
    project.rota.rebase()
    crew.settle("merger")
    repo.git("reset", "-q", "--hard", "main~")
    crew.settle("merger")
    assert any("was rewritten" in need for need in needs(project))
    project.configure({"merge.follow_base": False})
    crew.up()
    crew.settle()
    assert repo.read("ours") == "edited" and not project.rota.status().moving


def test_after_a_conflict_later_work_and_peoples_commits_go_back_in_their_order(project):
    repo, crew = project.repo, project.crew()
    project.add("a", command=f"{project.counted('a')}; echo ours >> README; touch x y")
    crew.settle()
    repo.git("switch", "-q", TARGET)
    repo.git("rm", "-q", "x")
    repo.git("commit", "-q", "--author=Zoë <zoe@localhost>", "-m", "Take x out")
    repo.git("switch", "-q", "main")
    project.add("b", command=f"{project.counted('b')}; rm y; touch b")
    crew.settle()
    repo.commit_to(TARGET, {"mine": ""})
    old = repo.tip()
    repo.commit({"README": "theirs\n"})

    crew.settle("merger", "gate-1")
    assert project.task("b").waiting == "waits for a to merge" and "mine" in repo.files()
    with pytest.raises(Refused, match=r"still lacks \w+ Take x out"):
        project.rota.ship()
    crew.settle()
    assert (repo.files(), repo.read("README")) == (["README", "b", "mine"], "theirs\nours")
    assert (project.count("a"), project.count("b"), needs(project)) == (2, 1, [])
    assert "Zoë: Take x out" in log(repo, "%an: %s")
    assert repo.tip(f"rota/before-rebase-{old[:8]}") == old

    repo.commit({"b": "theirs\n"})
    crew.settle("merger", "gate-1")
    assert sorted(repo.files()) == ["README", "b", "mine"]
    assert log(repo, "%s").count("Take x out") == 1


@pytest.mark.long
@pytest.mark.parametrize("step", ["restarting.keep", "restarting.move", "merging.push"])
def test_a_merger_that_dies_in_a_restart_loses_nothing_and_carries_nothing_twice(
    project, crew, monkeypatch, step
):
    def then_die(*arguments, **options):
        real(*arguments, **options)
        monkeypatch.undo()
        raise SystemExit

    real = pydoc.locate(path := f"workshop.jobs.landing.{step}")
    project.repo.commit_to(TARGET, {"mine": ""})
    project.repo.commit({"ours": "theirs\n"})
    monkeypatch.setattr(path, then_die)
    with pytest.raises(SystemExit):
        crew.step("merger")
    crew.crash("merger")
    crew.start_missing()
    crew.settle()
    assert log(project.repo, "%s") == ["A person's commit", "Task a"]
    assert (project.repo.read("ours"), needs(project)) == ("ours", [])


def test_a_conflict_in_a_persons_commit_asks_them_once_and_stops_nothing(project, crew):
    repo = project.repo
    mine = repo.commit_to(TARGET, {"README": "mine\n"})
    repo.commit({"README": "theirs\n"})
    project.add("b")
    crew.settle()
    crew.step("merger")
    [need] = project.rota.needs().items
    assert mine[:12] in need.cause and len(project.events("base.not_followed")) == 1
    assert (repo.landed(), repo.read("README")) == (["a", "b"], "mine")
    assert project.rota.ship(dry_run=True).steps[0].command == "rota rebase"
    assert [line[:12] for line in project.rota.rebase().left_behind] == [mine[:12]]


@pytest.mark.long
def test_a_persons_commit_that_fails_on_the_new_base_is_kept_until_they_settle_it(project, crew):
    repo = project.repo
    project.configure({"gates.qa.command": "test ! -e mine -o ! -e theirs"})
    crew.up()
    mine = repo.commit_to(TARGET, {"mine": "", "useful": ""})
    repo.commit({"theirs": ""})
    crew.settle()
    [need] = project.rota.needs().items
    assert (need.subject, repo.files()) == (mine[:12], ["README", "ours", "theirs"])
    assert not project.rota.status().moving

    for step in need.steps[:-1]:
        repo.git(*step.command.split()[1:])
        if "cherry-pick" in step.command:
            repo.git("rm", "-q", "mine")
            repo.git("commit", "-q", "--amend", "--no-edit")
    crew.settle()
    assert needs(project) == [] and "useful" in repo.files()


@pytest.mark.parametrize("also", [{}, {"ours": "theirs\n"}], ids=["fits", "conflicts"])
def test_a_base_that_is_red_by_itself_is_left_out_until_it_is_mended(project, crew, also):
    repo = project.repo
    project.configure({"gates.qa.command": f"{project.counted('qa')}; test ! -e broken"})
    repo.commit({"broken": "", **also})
    project.add("b")
    crew.up()
    crew.settle()
    runs = project.count("qa")
    crew.step("merger", "merger")
    assert (repo.landed(), project.count("qa")) == (["a", "b"], runs)
    assert re.fullmatch("QA fails on main.* by itself", *needs(project))
    assert len(project.events("task.claimed")) == 2 and not project.events("target.restarted")

    repo.git("rm", "-q", "broken")
    repo.commit({"mended": ""})
    crew.settle()
    assert "mended" in repo.files() and needs(project) == []


@pytest.mark.long
def test_a_refused_restart_needs_a_person_and_goes_on_once_it_is_allowed(project, crew):
    repo, hook = project.repo, project.repo.path / ".git/hooks/update"
    mine = repo.commit_to(TARGET, {"mine": ""})
    hook.write_text(f"#!/bin/sh\ntest $1 != refs/heads/{TARGET}\n")
    hook.chmod(0o755)
    repo.commit({"ours": "theirs\n"})
    crew.settle()
    assert repo.tip() == mine and "can't start again" in needs(project)[0]
    repo.git("branch", "-D", TARGET)
    hook.unlink()
    crew.settle()
    assert (repo.files(), repo.landed(), needs(project)) == (["README", "mine", "ours"], ["a"], [])


def test_a_merge_by_hand_ends_a_restart_that_is_refused(project, crew):
    repo, hook = project.repo, project.repo.path / ".git/hooks/update"
    project.add("b")
    crew.settle()
    repo.commit_to(TARGET, {"mine": ""})
    only_forward = f'test "$1" != refs/heads/{TARGET} || git merge-base --is-ancestor "$2" "$3"'
    hook.write_text(f"#!/bin/sh\n{only_forward}\n")
    hook.chmod(0o755)
    repo.commit({"ours": "theirs\n"})
    project.rota.revert("b")
    crew.settle("merger", "gate-1")
    assert "can't start again" in needs(project)[0]

    repo.git("switch", "-q", TARGET)
    repo.git("merge", "main", check=False)
    by_hand = repo.commit({"ours": "both\n"})
    repo.git("switch", "-q", "main")
    crew.settle()
    [need] = project.rota.needs().items
    assert repo.tip() == by_hand and project.task(need.subject).reverts == "b"
    assert project.rota.ship().tasks == ["a", "b"]
    project.cli("unblock", need.subject)
    crew.settle()
    assert (repo.files(), needs(project)) == (["README", "mine", "ours"], [])


def test_a_rebase_leaves_out_no_commit_that_it_did_not_name(project, crew):
    mine = project.repo.commit_to(TARGET, {"README": "mine\n"})
    assert project.rota.rebase().left_behind == []
    project.repo.commit({"README": "theirs\n"})
    crew.settle()
    assert [need.subject for need in project.rota.needs().items] == [mine[:12]]


def test_a_persons_commit_is_carried_over_though_a_task_was_found_done_in_it(project, crew):
    project.repo.commit_to(TARGET, {"mine": ""})
    project.add("done", command=SAYS_DONE, check="test -e mine")
    crew.settle()
    assert project.task("done").status == "merged"
    project.repo.commit({"ours": "theirs\n"})
    crew.settle()
    assert project.events("target.restarted") and "mine" in project.repo.files()


def test_a_task_that_mends_a_red_base_lets_it_in_though_another_is_held(project, crew):
    project.configure({"gates.guard.mode": "hold", "gates.qa.command": "test ! -e new -o -e cure"})
    project.add("held", command="touch CODEOWNERS")
    project.repo.commit({"new": ""})
    crew.up()
    crew.settle()
    project.add("cure", command="touch cure")
    crew.settle()
    assert project.task("held").approval and "new" in project.repo.files()


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_a_night_of_migrations_and_colleagues_commits_needs_nobody_and_ships_green(project):
    repo = project.repo
    in_sequence = '[ "$(ls m | cut -d- -f1 | xargs)" = "$(seq $(ls m | wc -l) | xargs)" ]'
    migrate = "rm -f m/*-$ROTA_TASK_ID; touch m/$(($(ls m | wc -l) + 1))-$ROTA_TASK_ID"
    note = "grep -qx $ROTA_TASK_ID notes || echo $ROTA_TASK_ID >> notes"
    repo.commit({"m/1-first": "", "notes": ""})
    project.configure({"gates.qa.command": in_sequence, "modules.main.agents": 3})
    project.configure({"gates.proof.mode": "off"})
    for name, kind in night.TASKS.items():
        commands = {night.MIGRATION: migrate, night.SHARED_FILE: note}
        project.add(name, command=commands.get(kind, f"touch {name}"))
    crew = project.crew()
    for number, kind in enumerate(night.COMMITS):
        while len(repo.landed()) < number:
            assert not [need.cause for need in project.rota.needs().items]
            crew.step(*crew.workers)
        nth = night.COMMITS[: number + 1].count(kind)
        files = {
            night.MIGRATION: {f"m/{nth + 1}-theirs": ""},
            night.SHARED_FILE: {"notes": "theirs\n" * nth},
        }
        repo.commit(files.get(kind, {f"theirs-{number}": ""}))
        crew.step("merger")
    crew.settle()
    assert (sorted(repo.landed()), needs(project)) == (sorted(night.TASKS), [])
    assert len(project.events("target.restarted")) == 5
    apart = [name for name, kind in night.TASKS.items() if kind == night.OWN_FILE]
    assert all(len(project.task(name).attempts) == 1 for name in apart)

    night.ship(project.rota, repo)
    subprocess.run(in_sequence, shell=True, cwd=repo.path, check=True)
    assert len(list(repo.path.glob("m/*"))) == 9 and len(repo.read("notes", "main").split()) == 7
