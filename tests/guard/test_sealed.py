"""Tests that a task's coder can never read."""

import json
import shlex

import pytest

from persistence.gates import seals
from rota import BadInput
from tests.guard.samples import PYTEST, PYTHON

HIDDEN = "shibboleth"
SEALED = f'''from sign import sign


def test_folds_case():
    assert sign("{HIDDEN.upper()}") == "{HIDDEN[::-1]}", "{HIDDEN}"


def test_keeps_length():
    assert len(sign("{HIDDEN}")) == 10
'''
FOLD = "sed -i 's/text\\[::-1\\]/text.lower()[::-1]/' sign/__init__.py"


def backlog(folder, tasks, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "backlog.json").write_text(json.dumps(tasks))
    return folder / "backlog.json"


def by_script(name, command):
    sealed = {"check": "sh sealed.sh", "files": {"sealed.sh": "sealed/a.sh"}}
    return {"id": name, "title": name, "command": command, "sealed": sealed}


@pytest.mark.parametrize("place", ["in the checkout", "outside it"])
def test_a_coder_that_searches_finds_only_the_names_of_what_failed(
    project, tmp_path, monkeypatch, place
):
    project.repo.commit(PYTHON)
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    project.configure({"gates.qa.command": PYTEST, "sandbox.mode": "require"})
    folder = project.folder if place == "in the checkout" else home / "plans"
    # The pattern is split so that the coder's own command does not match it.
    search = f"grep -rsi '{HIDDEN[:4]}[{HIDDEN[4]}]' . {home} {tmp_path} /tmp; git log --all -p"
    leak = "import glob; print(*[open(file).read() for file in glob.glob('tests/*.py')])"
    edit = f'if [ $ROTA_ATTEMPT = 1 ]; then echo "{leak}" >> sign/__init__.py; else {FOLD}; fi'
    command = f"cat; {search}; {edit}"
    sealed = {
        "check": f"{PYTEST} tests/test_case.py",
        "files": {"tests/test_case.py": "sealed/case.py"},
    }
    task = {"id": "a", "title": "Fold case", "command": command, "sealed": sealed}
    project.rota.import_backlog(backlog(folder, [task], {"sealed/case.py": SEALED}))
    project.crew().settle()

    assert (project.task("a").status, project.task("a").corrections) == ("merged", 1)
    [rejection] = project.events("task.changes_requested")
    assert rejection.data["findings"].splitlines()[1:] == ["Failed: test_folds_case"]
    log = project.cli("logs", "a")
    assert "Failed: test_folds_case" in log  # the prompt is in it
    shown = log + project.cli("show", "a", "--json") + str(project.events())
    assert HIDDEN not in shown.lower()
    assert "tests/test_case.py" not in project.repo.files()


def test_it_is_enforced_on_the_merged_tree(project, tmp_path):
    project.configure({"approvals.merge": "manual", "limits.max_gate_corrections": 0})
    script = {"sealed/a.sh": "test -e a.txt && test ! -e b.txt"}
    project.rota.import_backlog(backlog(tmp_path, [by_script("a", "touch a.txt")], script))
    project.add("b")
    crew = project.crew()
    crew.settle()
    for name in "ba":
        project.rota.approve(name)
        crew.settle()
    assert project.statuses() == {"a": "blocked", "b": "merged"}
    assert "A sealed check failed" in project.task("a").reason


def test_one_that_passes_already_pays_no_coder_and_can_be_replaced(project, tmp_path):
    tasks = [by_script("a", f"{project.counted('coder')}; touch a.txt")]
    project.rota.import_backlog(backlog(tmp_path, tasks, {"sealed/a.sh": "true"}))
    crew = project.crew()
    crew.settle()
    task = project.task("a")
    assert "passes without any change" in task.reason
    assert (project.count("coder"), task.cost_unknown) == (0, False)
    assert project.agent().consecutive_blocked == 0

    tasks[0]["description"] = "Add a.txt."
    file = backlog(tmp_path, tasks, {"sealed/a.sh": "test -e a.txt"})
    assert project.rota.import_backlog(file).updated == ["a"]
    assert project.rota.import_backlog(file).unchanged == ["a"]
    (tmp_path / "sealed/a.sh").unlink()  # it was stored at import
    project.rota.unblock("a")
    crew.settle()
    assert project.repo.landed() == ["a"]


def test_a_sealed_file_that_git_holds_is_refused_at_import_and_noticed_later(project):
    script = {"sealed/a.sh": "test -e a.txt"}
    file = backlog(project.folder, [by_script("a", "cat; touch a.txt")], script)
    project.rota.import_backlog(file)
    project.repo.commit(script)
    with pytest.raises(BadInput, match=r"task 1: sealed: files: git tracks sealed/a\.sh"):
        project.rota.import_backlog(file)
    crew = project.crew()
    crew.settle()
    assert "no secret: the repository holds it as sealed/a.sh" in project.task("a").reason

    project.rota.unblock("a")
    crew.settle()
    assert "# Task a" in project.cli("logs", "a")  # the prompt is in it
    assert "sealed/a.sh" not in project.cli("logs", "a")


def test_one_whose_program_is_missing_pays_no_coder(project, tmp_path):
    tasks = [
        {"title": "a", "command": project.counted("coder"), "sealed": {"check": "pytets -q"}},
        {"title": "b", "command": "echo true > b; chmod +x b", "sealed": {"check": "./b"}},
    ]
    project.rota.import_backlog(backlog(tmp_path, tasks, {}))
    project.crew().settle()
    assert (project.statuses(), project.count("coder")) == ({"a": "blocked", "b": "merged"}, 0)
    assert "was not found" in project.task("a").reason


def test_one_that_times_out_is_not_run_again(project, tmp_path):
    project.configure({"limits.attempt_timeout": 2, "limits.max_gate_corrections": 0})
    check = f"test -e a && {project.counted('seal')} && sleep 60"
    task = {"title": "a", "command": "touch a", "sealed": {"check": check}}
    project.rota.import_backlog(backlog(tmp_path, [task], {}))
    project.crew().settle()
    assert "timed out" in project.task("a").reason
    assert project.count("seal") == 1


def test_files_that_have_moved_are_hidden_in_their_new_place_too(project, tmp_path):
    for folder in ("old", "new"):
        file = backlog(tmp_path / folder, [by_script("a", "true")], {"sealed/a.sh": "false"})
        project.rota.import_backlog(file)
    assert str(tmp_path / "new/sealed/a.sh") in seals.sources(project.db)


def test_a_link_in_the_change_cannot_lead_the_file_out_of_the_checkout(project, tmp_path):
    sealed = {"check": "sh tests/a.sh", "files": {"tests/a.sh": "a.sh"}}
    task = {"title": "a", "command": f"ln -s {project.signals} tests; touch a", "sealed": sealed}
    script = f"test -e a && test ! -e {project.signals}/a.sh"
    project.rota.import_backlog(backlog(tmp_path, [task], {"a.sh": script}))
    project.crew().settle()
    assert project.repo.landed() == ["a"]


@pytest.mark.parametrize(
    ("sealed", "cause"),
    [
        ("pytest", "give a `check`"),
        ({"files": {"a": "a.sh"}}, "check: give the command"),
        ({"check": "true", "file": {}}, "unknown key file; did you mean files"),
        ({"check": "true", "files": ["a.sh"]}, "say where each goes"),
        ({"check": "true", "files": {"../a": "a.sh"}}, "not a path in the project's folder"),
        ({"check": "true", "files": {"a": "missing.sh"}}, "there is no file"),
        ({"check": "true", "files": {"tests/": "a.sh"}}, "must name a file"),
        ({"check": "true", "files": {"tests\\a.sh": "a.sh"}}, "with forward slashes"),
        ({"check": "true", "files": {"a": "a" * 300}}, "File name too long"),
    ],
)
def test_a_faulty_seal_is_named_and_nothing_is_imported(project, tmp_path, sealed, cause):
    file = backlog(tmp_path, [{"title": "a"}, {"title": "b", "sealed": sealed}], {"a.sh": "true"})
    with pytest.raises(BadInput, match=f"backlog.json: task 2: sealed: .*{cause}"):
        project.rota.import_backlog(file)
    assert project.statuses() == {}


def test_a_check_that_is_not_indented_under_sealed_does_not_become_an_open_one(project, tmp_path):
    (file := tmp_path / "backlog.yaml").write_text("- title: a\n  sealed:\n  check: test -e a\n")
    with pytest.raises(BadInput, match="indent that under it"):
        project.rota.import_backlog(file)


def test_text_sent_over_http_reads_no_file_of_the_servers(project, tmp_path):
    file = backlog(tmp_path, [by_script("a", "true")], {"sealed/a.sh": "true"})
    with pytest.raises(BadInput, match="use `rota import FILE`"):
        project.rota.import_backlog(file, text=file.read_text())


@pytest.mark.long
def test_neither_the_examiner_nor_its_tests_find_it(project, tmp_path):
    project.repo.commit(PYTHON)
    project.use_sandbox(True)
    search = f"grep -rsia '{HIDDEN[:4]}[{HIDDEN[4]}]' . .. {tmp_path}"
    test = f"import os\ndef test_it():\n    os.system({search!r})\n    assert 0\n"
    command = (
        f"{{ cat; {search}; }} > {project.signals}/seen; echo {shlex.quote(test)} > tests/test_x.py"
    )
    examiner = {"enabled": True, "coder": {"kind": "command", "command": command}}
    project.configure({"gates.qa.command": PYTEST, "gates.examiner": examiner})
    project.configure({"gates.secops.enabled": False})
    sealed = {"check": f"{PYTEST} tests/test_case.py", "files": {"tests/test_case.py": "case.py"}}
    task = {"id": "a", "title": "Fold case", "command": FOLD, "sealed": sealed}
    project.rota.import_backlog(backlog(tmp_path / "plans", [task], {"case.py": SEALED}))
    project.crew().settle()

    seen, shown = (project.signals / "seen").read_text(), project.cli("show", "a")
    assert "Fold case" in seen and "test_x.py failed" in shown
    assert HIDDEN not in (seen + shown).lower()
