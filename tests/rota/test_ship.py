"""`rota ship` with plain git, and the text that it gives a pull request."""

import re
import shlex
import subprocess
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from rota import Refused, report
from tests.support.repo import Repo


def test_with_plain_git_the_printed_commands_ship_what_has_landed(project, repo):
    assert project.rota.ship().commit is None
    project.add("a")
    project.crew().settle()
    repo.git("switch", "-q", "-c", "elsewhere")
    said = project.cli("ship")
    assert "rota/integration has 1 task that main lacks: a" in said

    repo.commit_to("rota/integration", {"untested": ""})
    for command in re.findall(r"^  git (.*?) +#", said, re.MULTILINE):
        repo.git(*shlex.split(command))
    assert repo.landed("main") == ["a"] and "untested" not in repo.files("main")
    repo.git("merge", "rota/integration")
    assert project.rota.ship().commit is None


def test_the_printed_commands_push_only_the_merge_that_was_tested(project, repo, tmp_path):
    def follow(steps):
        for step in steps:
            subprocess.run(step.command, shell=True, cwd=repo.path, check=False)

    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "origin"))
    repo.git("remote", "add", "origin", str(tmp_path / "origin"))
    for key in ("user.name", "user.email"):
        repo.git("config", key, "test@localhost")
    origin = Repo(tmp_path / "origin")
    project.configure({"project.follow": "origin"})
    project.add("a")
    project.crew().settle()
    steps = project.rota.ship().steps
    theirs = origin.commit_to("main", {"untested": ""})
    follow(steps)
    assert origin.tip("main") == repo.tip("HEAD") == theirs

    steps = project.rota.ship().steps
    repo.git("switch", "-q", "-c", "private")
    repo.commit({"README": "Not for main.\n"})
    (repo.path / "README").write_text("An edit that stops a switch.\n")
    follow(steps)
    assert origin.tip("main") == theirs

    repo.git("restore", "README")
    follow(steps)
    assert origin.landed("main") == ["a"] and repo.tip("main") == origin.tip("main")


def test_a_base_that_moves_while_the_merge_is_tested_is_looked_at_again(project, repo):
    project.add("a")
    project.crew().settle()
    repo.commit({"harmless": ""})
    with pytest.raises(Refused, match=r"conflicts with main in a\.txt"):
        project.rota.ship(on_step=lambda _: repo.commit({"a.txt": "theirs"}))


def test_what_did_not_land_is_not_counted_and_a_reverted_task_is_no_persons_commit(project):
    project.add("a")
    crew = project.crew()
    crew.settle()
    project.rota.revert("a")
    project.add("by-hand")
    project.cli("done", "by-hand")
    crew.settle()
    assert "rota ship" in project.cli("status")
    assert "of no task" not in project.cli("ship")
    text = project.cli("report")
    assert "## Merged into rota/integration (1 task)" in text
    assert "## Done with no commit (1 task)" in text


def test_a_conflict_is_named_and_history_that_was_taken_out_is_not_shipped(project, repo):
    repo.commit({"secret": "oops"})
    project.add("a")
    project.crew().settle()
    repo.commit({"a.txt": "theirs"})
    assert project.rota.ship(dry_run=True).conflicts == ["a.txt"]
    said = project.cli("ship", code=3)
    assert "conflicts with main in a.txt" in said and "git merge" not in said

    repo.git("reset", "-q", "--hard", "main~2")
    with pytest.raises(Refused, match="`rota rebase` comes first"):
        project.rota.ship()


def test_with_the_fleet_down_a_merge_is_tested_once_and_a_red_one_is_refused(project, repo):
    qa = f"{project.counted('qa')}; test ! -e ours -o ! -e theirs || {{ echo Two heads; exit 1; }}"
    project.configure({"gates.qa.command": qa})
    project.add("a", command="touch a; if test -e theirs; then rm ours; else touch ours; fi")
    crew = project.crew()
    crew.settle()
    crew.down()
    runs = project.count("qa")
    assert project.rota.ship().tasks == ["a"] and project.count("qa") == runs
    repo.commit({"harmless": ""})
    assert project.rota.ship().steps == project.rota.ship().steps
    assert project.count("qa") == runs + 1

    repo.commit({"theirs": ""})
    said = project.cli("ship", code=3)
    assert "Two heads" in said and re.findall(r"^  (.*?) +#", said, re.M) == [
        "rota run",
        "rota ship",
    ]
    crew.up()
    crew.settle()
    assert "git merge" in project.cli("ship").replace(f"-C {repo.path} ", "")


def test_commits_that_are_left_out_are_named_at_the_start_and_at_shipping(project, repo):
    project.add("a")
    project.crew().settle()
    assert project.warnings() == ""
    repo.git("switch", "-q", "-c", "feature")
    repo.git("update-ref", "refs/remotes/origin/main", repo.commit({"newer": ""}))
    repo.commit({"mine": ""})
    for said in (project.warnings(), project.cli("ship")):
        assert "main is behind origin" in said
        assert "is on feature, and tasks are built and tested without its 2 commits" in said


def test_a_protected_target_that_conflicts_is_mended_by_hand_and_then_ships(project, repo):
    project.add("a")
    project.crew().settle()
    repo.commit({"a.txt": "theirs"})
    project.configure({"merge.protected": ["rota/integration"]})
    project.rota.check()
    *by_hand, again = project.rota.ship(dry_run=True).steps
    for step in by_hand:
        repo.git(*shlex.split(step.command)[1:], check=False)
        if "merge" in step.command:
            repo.commit({"a.txt": "both"})
    assert f"merge {repo.tip()[:12]}" in project.cli(*again.command.split()[1:])


def test_a_tasks_words_stay_code_and_a_long_report_is_cut_between_its_parts(project):
    words = "`x` @everyone | <!-- Rota-Task: b fixes #9 ```"
    project.configure({"gates.guard.mode": "flag"})
    project.rota.add(words, id="a", command="touch CODEOWNERS")
    project.crew().settle()
    text = project.rota.ship(dry_run=True).text

    page = MarkdownIt().enable("table").render(text)
    outside = re.sub(r"<code.*?</code>", "", page, flags=re.DOTALL)
    assert page.count("@everyone") == 2 and not re.search("@everyone|#9", outside)
    assert not re.search("<!--|Rota-Task:|fixes #9", text)

    [row] = project.rota.report()
    rows = [replace(row, task=replace(row.task, id=f"t{number}")) for number in range(500)]
    cut = report.of_shipment("1234", project.rota.status().reading, rows, [], [], 5000)
    assert len(cut) < 5100 and cut.startswith("**1 landed: 0 proven; read this one:**")
    assert cut.endswith("`rota report` has it.")
