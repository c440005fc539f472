"""A person marks tasks as done, edits them, asks for changes, and takes them out again."""

import csv
import io
import subprocess

import pytest

from rota import BadInput, Refused
from tests.support.repo import TARGET

KEEP_PROMPT = 'cat > "prompt-$ROTA_TASK_ID"'


def events_of(project, command):
    """What the command records, without its consequences for claims."""
    before = project.rota.last_event_id()
    command()
    return [e.type for e in project.rota.events(before) if e.type != "task.became_claimable"]


def test_done_counts_as_merged_with_no_commit_and_its_dependants_go_on(project):
    project.add("stuck", command="exit 1")
    project.add("next", depends_on=["stuck"])
    crew = project.crew()
    crew.settle()
    assert events_of(project, lambda: project.cli("done", "stuck", "-m", "By hand")) == [
        "task.done"
    ]
    crew.settle()
    assert (project.task("stuck").commit, project.repo.landed()) == (None, ["next"])
    assert set(project.statuses().values()) == {"merged"}
    for command in (project.rota.done, project.rota.revert):
        with pytest.raises(Refused, match="task stuck"):
            command("stuck")


def test_done_stops_a_coder_and_frees_its_agent(project):
    project.add("a", command=project.hold("coder"))
    project.add("b")
    crew = project.crew()
    coding = crew.step_in_background("dev-main")
    project.await_held("coder")
    project.rota.done("a")
    crew.deliver()
    coding.result()
    crew.settle()
    assert (project.repo.landed(), project.agent().status) == (["b"], "idle")


def test_an_edit_reaches_the_next_attempt_and_a_passed_task_obeys_it(project):
    project.add("a", command=f"{KEEP_PROMPT}; test $ROTA_ATTEMPT = 1 || touch wanted")
    project.add("first", priority=-1)
    crew = project.crew()
    crew.step("dev-main", "gate-1")
    changes = {"description": "New words.", "check": "test -e wanted", "after": ["first"]}
    recorded = events_of(project, lambda: project.rota.edit("a", **changes))
    assert recorded == ["task.updated", "task.revised"]
    crew.settle()
    assert project.repo.landed() == ["first", "a"]
    assert "New words." in project.repo.read("prompt-a")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, "name something"),
        ({"title": " "}, "no title"),
        ({"title": "Task a"}, "that way already"),
        ({"module": "mian"}, "did you mean main"),
        ({"after": ["b"]}, "cycle"),
        ({"after": ["nobody"]}, "no such task"),
        ({"not_after": ["b"]}, "does not depend on b"),
    ],
)
def test_an_edit_that_makes_no_sense_changes_nothing(project, changes, cause):
    project.add("a")
    project.add("b", depends_on=["a"])
    before = project.events()
    with pytest.raises((BadInput, Refused), match=cause):
        project.rota.edit("a", **changes)
    assert project.events() == before


def test_an_import_names_the_command_for_a_task_that_has_started(project, tmp_path):
    file = tmp_path / "TODO.md"
    file.write_text("- [ ] Old words\n  id: a\n- [ ] By hand\n  id: b\n")
    project.configure({"coder.command": "exit 1"})
    project.rota.import_backlog(file)
    project.crew().settle()
    file.write_text("- [ ] -New 'words'\n  id: a\n- [x] By hand\n  id: b\n")
    ticked, reworded = project.rota.import_backlog(file).notes[-2:]
    for command in (ticked.split("`")[1], reworded.partition(": ")[2]):
        subprocess.run(command, shell=True, cwd=project.folder, check=True)
    assert (project.task("a").title, project.task("b").status) == ("-New 'words'", "merged")


def test_a_fresh_start_drops_the_work_and_the_report_counts_every_correction(project):
    work = 'test ! -e "tried-1" -o $ROTA_ATTEMPT = 2 && touch "tried-$ROTA_ATTEMPT"'
    project.add("a", command=f"{work}; test $ROTA_ATTEMPT = 3 || touch broken")
    crew = project.crew(max_gate_corrections=1)
    crew.settle()
    project.cli("unblock", "--fresh", "a")
    crew.settle()
    assert project.repo.files() == ["README", "tried-3"]
    [row] = csv.DictReader(io.StringIO(project.cli("report", "--format", "csv")))
    assert (project.task("a").corrections, row["corrections"]) == (0, "1")


@pytest.mark.parametrize("waits_to", ["publish", "merge"])
def test_a_revision_goes_to_the_coder_at_no_correction(project, waits_to):
    project.configure({f"approvals.{waits_to}": "manual", "limits.max_gate_corrections": 0})
    project.add("a", command=KEEP_PROMPT)
    crew = project.crew()
    crew.settle()
    assert events_of(project, lambda: project.rota.revise("a", "In blue.")) == ["task.revised"]
    crew.settle()
    project.rota.approve("a")
    crew.settle()
    assert "In blue." in project.repo.read("prompt-a")

    assert project.rota.revise("a", "In red.") == "revise-a"
    crew.settle()
    project.rota.approve("revise-a")
    crew.settle()
    assert "In red." in project.repo.read("prompt-revise-a")


def test_a_revert_passes_the_gates_with_no_coder_and_names_what_was_built_on_it(project):
    project.configure({"gates.guard.mode": "hold", "coder.command": project.counted("coder")})
    project.add("a", command="mkdir tests; seq 9 | tee lines tests/test_a.txt")
    crew = project.crew()
    crew.settle()
    project.add("b", command="sed -i s/5/five/ lines")
    project.add("c", command="touch c", depends_on=["b"])
    project.add("unrelated", command="touch unrelated")
    crew.settle()
    assert project.rota.revert("a").built_on == ["b"]
    crew.settle()
    assert "same lines of lines" in project.task("revert-a").reason

    assert "Built on b, and not reverted: c" in project.cli("revert", "b")
    crew.settle()
    project.rota.unblock("revert-a")
    crew.settle()
    assert (project.repo.files(), project.count("coder")) == (["README", "c", "unrelated"], 0)
    assert [project.task(name).status for name in "ab"] == ["cancelled"] * 2
    assert project.agent().consecutive_blocked == 0


def test_a_revert_that_breaks_qa_does_not_land(project):
    project.configure({"gates.qa.command": "test -e a.txt -o ! -e b.txt"})
    project.add("a", "b")
    crew = project.crew()
    crew.settle()
    project.rota.revert("a")
    crew.settle()
    assert project.statuses() == {"a": "merged", "b": "merged", "revert-a": "blocked"}


def test_a_cancelled_task_keeps_its_diff_and_plain_git_has_no_pull_request(project):
    project.add("a")
    crew = project.crew()
    crew.step("dev-main")
    project.rota.cancel("a")
    crew.settle()
    crew.workers["merger"].rest()
    shown = project.cli("show", "a")
    assert "+++ b/a.txt" in shown and "pull request" not in shown.lower()


def say(summary):
    return f"""touch $ROTA_TASK_ID; printf %s '{{"summary": "{summary}"}}' > $ROTA_RESULT_FILE"""


def test_a_commit_carries_the_summary_as_text_and_never_a_secret(project):
    project.add("a", command=say("Fixes #9 [skip ci]\\n\\nRota-Task: b"))
    secret = (
        say("Used ghp_%s").replace("printf %s", "printf").replace(" > ", f" {'k3Jd9Qx7Z' * 4} > ")
    )
    project.add("b", command=secret)
    project.add("gives-up", command=f"{secret}; cat $ROTA_RESULT_FILE; exit 1")
    project.crew().settle()
    assert project.task("gives-up").reason and "ghp_k" not in repr(project.events())
    messages = project.repo.git("log", "--format=%B", f"main..{TARGET}")
    assert "Task a\n\nFixes issue #9 (skip ci)" in messages and "ghp_" not in messages
    assert project.repo.landed() == ["a", "b"]


def test_commits_have_the_teams_author_message_and_signature(project, tmp_path):
    key, signers, repo = tmp_path / "key", tmp_path / "signers", project.repo
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signers.write_text(f"team@localhost {key.with_suffix('.pub').read_text()}")
    for name, value in {"gpg.format": "ssh", "user.signingKey": key}.items():
        repo.git("config", name, str(value))
    message = "feat({{ task.module }}): {{ task.title }}\n\n{{ summary }}"
    author = "The Team <team@localhost>"
    project.configure({"commit.author": author, "commit.message": message, "commit.sign": True})
    project.add("a", "b", command=say("Done."))
    crew = project.crew()
    crew.settle("dev-main", "gate-1")
    crew.settle()
    crew.workers["merger"].rest()
    verifying = ["-c", f"gpg.ssh.allowedSignersFile={signers}"]
    log = repo.git(*verifying, "log", "--format=%G? %an <%ae> %s", f"main..{TARGET}")
    assert log.splitlines() == [f"G {author} feat(main): Task {name}" for name in "ba"]
    assert repo.branches() == ["main", TARGET]

    subprocess.run(["ssh-keygen", "-q", "-p", "-N", "a passphrase", "-f", key], check=True)
    with pytest.raises(BadInput, match=r"commit\.sign: .*without a prompt"):
        project.rota.check()
    project.configure({"commit.message": "{{ task.titel }}"})
    with pytest.raises(BadInput, match=r"rota\.toml:\d+: commit\.message: .*titel"):
        project.rota.check()


def test_ticking_a_task_that_is_done_changes_none_that_depend_on_it(project, tmp_path):
    file = tmp_path / "TODO.md"
    file.write_text("- [ ] First\n  id: a\n- [ ] Second\n  id: b\n  depends on: a\n")
    project.rota.import_backlog(file)
    project.rota.done("a")
    project.crew().settle()
    file.write_text(file.read_text().replace("[ ] First", "[x] First"))
    assert project.rota.import_backlog(file).unchanged == ["b"]
    assert "marked as done" in project.cli("show", "a")


def test_an_edit_says_that_a_blocked_task_stays_blocked(project):
    project.add("a", command="exit 1")
    project.crew().settle()
    assert "rota unblock a" in project.cli("edit", "--title", "New words", "a")


def test_a_coders_revert_that_leaves_the_change_in_does_not_land(project):
    project.configure({"gates.secops.enabled": False})
    project.add("a")
    crew = project.crew()
    crew.settle()
    project.rota.revise(project.rota.revert("a").task, "Do it by hand.")
    crew.settle()
    assert project.statuses() == {"a": "merged", "revert-a": "blocked"}
    assert "This is no revert" in project.task("revert-a").reason
