"""Whatever a coder does to its worktree, and whatever a task is called."""

import subprocess

import pytest

from workshop.folders import remove

TITLES = ["修复 login", "x" * 300, "?!...", "--force", "$(touch x)", "Twice", "Twice", "a.lock"]


def test_any_title_gives_a_valid_distinct_branch_and_stays_text(project):
    for title in TITLES:
        project.rota.add(title)
    crew = project.crew()
    crew.settle("dev-main", "gate-1")
    assert len(project.repo.branches()) == 1 + len(TITLES)
    crew.settle()
    subjects = project.repo.git("log", "--reverse", "--format=%s", "main..rota/integration")
    assert [line[:50] for line in subjects.splitlines()] == [title[:50] for title in TITLES]
    assert "x" not in project.repo.files()


def test_a_coder_that_says_done_and_changed_nothing_is_blocked(project):
    project.add("a", command="echo done")
    project.crew().settle()
    assert project.task("a").reason.startswith("No change")


@pytest.mark.parametrize(
    "then",
    [
        "git add -A; git commit -m mine",
        "git switch -c elsewhere; git add -A; git commit -m mine",
        "git add -A; git commit --amend -m rewritten",
        "rm -rf .git",
    ],
)
def test_the_coders_final_tree_is_the_change(project, then):
    project.add("a", command=f"touch one; {then}; touch two")
    project.add("next")
    project.crew().settle()
    assert project.repo.files() == ["README", "next.txt", "one", "two"]
    assert project.repo.tip("rota/integration~2") == project.repo.tip("main")


def test_a_retried_task_whose_branch_exists_lands(project):
    project.add("a", command="if grep -q a.hint; then mv broken fixed; else touch broken; fi")
    crew = project.crew(max_gate_corrections=0)
    crew.settle()
    assert project.task("a").branch in project.repo.branches()
    project.rota.unblock("a", "a hint")
    crew.settle()
    assert project.repo.files() == ["README", "fixed"]


def test_a_recycled_worktree_keeps_only_what_it_was_told_to(project):
    project.repo.commit({".gitignore": "cache\njunk\n"})
    project.configure({"workspace.keep": ["cache"]})
    project.add("a", command="touch cache junk untracked; exit 1")
    project.add("b", command="ls > seen")
    project.crew().settle()
    assert project.repo.read("seen").split() == ["README", "cache", "seen"]


def test_disk_use_follows_actors_not_tasks(project, monkeypatch, tmp_path):
    monkeypatch.setenv("ROTA_HOME", str(tmp_path / "home"))
    project.repo.commit({".gitignore": "bulk\n"})
    project.configure({"workspace.setup": "mkdir -p bulk; fallocate -l 100M $(mktemp -p bulk)"})
    for number in range(12):
        project.add(f"t{number}", command=[None, "exit 1", "touch broken", None][number % 4])
    crew = project.crew(max_gate_corrections=0, max_consecutive_blocked=99)
    for _ in range(4):
        crew.step("dev-main")
        if task := project.agent().task:
            project.rota.cancel(task)
    crew.settle()
    assert set(project.statuses().values()) == {"merged", "blocked", "cancelled"}
    used = subprocess.check_output(["du", "-sm", tmp_path / "home"], text=True)
    assert 100 < int(used.split()[0]) < 100 * len(crew.workers) + 20


def test_a_repository_that_the_coder_makes_inside_lands_as_files(project):
    commit = "git -C web add . && git -C web -c user.name=a -c user.email=a@b commit -qm a"
    made = f"git init -q web && touch web/a && {commit} && git init -q web/new && touch web/new/b"
    project.add("a", command=made)
    project.crew().settle()
    assert project.repo.files() == ["README", "web/a", "web/new/b"]


def test_a_correction_does_not_overwrite_what_a_person_pushed_to_the_branch(project):
    project.add("a", command='touch a; [ "$ROTA_ATTEMPT" = 1 ] && touch broken || rm -f broken')
    crew = project.crew()
    crew.step("dev-main", "gate-1")
    branch = project.task("a").branch
    theirs = project.repo.commit_to(branch, {"suggestion": ""})
    crew.settle()
    assert project.repo.files() == ["README", "a", "suggestion"]
    assert project.repo.git("for-each-ref", "--contains", theirs)


@pytest.mark.parametrize("mode", ["off", "require"])
def test_coder_set_up_qa_and_checks_run_in_the_projects_folder(project, mode):
    project.repo.commit({"services/cart/cart": "", ".gitignore": "made\n.env\n"})
    (project.repo.path / ".env").write_text("")
    project.configure(
        {
            "project.folder": "services/cart",
            "workspace.setup": "test -e cart && touch made",
            "workspace.copy": ["../../.env"],
            "gates.qa.command": "test -e made -a -e ../../.env -a ! -e broken",
            "sandbox.mode": mode,
        }
    )
    project.add("breaks", command="touch broken")
    project.add("good", check="test -e good.txt")
    project.crew(max_gate_corrections=0).settle()
    assert project.statuses() == {"breaks": "blocked", "good": "merged"}
    assert "services/cart/good.txt" in project.repo.files()


def test_a_change_that_removes_the_projects_folder_goes_back_to_the_coder(project):
    project.repo.commit({"cart/cart": ""})
    project.configure({"project.folder": "cart"})
    project.add("a", command="if grep -q 'no folder cart'; then touch new; else rm cart; fi")
    project.crew().settle()
    assert project.repo.files() == ["README", "cart/new"]


def test_copied_files_serve_coder_and_gates_and_neither_land_nor_show(project):
    project.repo.commit({".gitignore": ".env\nfixtures/\n"})
    (project.repo.path / ".env").write_text('export API_KEY="not-for-the-log"\n')
    (project.repo.path / "fixtures").mkdir()
    (project.repo.path / "fixtures/a").write_text("data")
    qa = "grep -q API_KEY .env && grep -q data fixtures/a"
    copy = [".env", "fixtures/"]
    project.configure({"workspace.copy": copy, "gates.qa.command": qa, "sandbox.mode": "require"})
    spoil = "echo > .gitignore; echo > .env; touch fixtures/b; git add -f .env fixtures"
    project.add("a", command=f"{qa} && cat .env && {{ {spoil}; }}")
    project.crew().settle()
    assert project.repo.files() == [".gitignore", "README"]
    assert project.sql("SELECT log_tail FROM rota.attempts WHERE project = :project")[0][0].count(
        'API_KEY="[secret]"'
    )


def test_set_up_that_a_change_breaks_is_a_correction_and_the_coder_still_runs(project):
    project.repo.commit({"wanted": "a\n", "locked": "a\n"})
    project.configure({"workspace.setup": "diff wanted locked"})
    mend = "grep -q 'without your earlier work' && cp wanted locked"
    project.add("a", command=f'if [ "$ROTA_ATTEMPT" = 1 ]; then echo b >> wanted; else {mend}; fi')
    project.crew().settle()
    assert project.repo.read("locked") == "a\nb"
    assert len(project.task("a").attempts) == 2


def test_set_ups_edit_lands_only_if_the_tasks_earlier_work_caused_it(project):
    project.repo.commit({"wanted": "a\n", "locked": "a\n", "stamp": ""})
    project.configure({"workspace.setup": "cp wanted locked; pwd > stamp"})
    project.add("a", command="echo b > wanted; echo $ROTA_ATTEMPT > try", check="grep 2 try")
    project.crew().settle()
    assert (project.repo.read("locked"), project.repo.read("stamp")) == ("b", "")


def test_ignored_work_goes_back_once_and_what_tools_wrote_never_does(project):
    project.repo.commit({".gitignore": "lib/\ndata/\n__pycache__/\n", "src/cart.ts": ""})
    qa = "mkdir -p data; touch data/report.json"
    project.configure({"gates.qa.command": qa, "gates.guard.mode": "off"})
    first = (
        f"{qa}; mkdir lib __pycache__; echo tax rates cart report > main.py; "
        "touch lib/tax.py data/rates.csv lib/cart.js data/scratch.txt __pycache__/tax.pyc"
    )
    then = f"cat > {project.signals}/prompt; git add -f lib/tax.py; touch data/rates.csv"
    project.add("a", command=f"if [ $ROTA_ATTEMPT = 1 ]; then {first}; else {then}; fi")
    project.crew().settle()
    assert "your change: data/rates.csv, lib/tax.py. " in (project.signals / "prompt").read_text()
    assert [each.outcome for each in project.task("a").attempts] == ["files_ignored", "submitted"]
    assert project.repo.files() == [".gitignore", "README", "lib/tax.py", "main.py", "src/cart.ts"]


def test_folders_of_any_depth_are_looked_through_for_ignored_work(project):
    project.add("a", command=f"touch kept; mkdir -p {'a/' * 1500}")
    crew = project.crew()
    try:
        crew.step("dev-main")
    finally:
        remove(crew.workers["dev-main"].folder.worktrees)  # pytest could not
    assert project.task("a").status == "in_review"


def test_work_that_is_all_ignored_is_not_taken_for_no_change(project):
    project.repo.commit({".gitignore": "lib/\n", "lib/old.txt": "Old.\n"})
    project.add("a", command="echo new > lib/new.txt")
    project.crew().step("dev-main")
    assert project.task("a").attempts[0].outcome == "files_ignored"


def test_a_change_that_takes_away_qas_program_is_a_correction(project):
    project.repo.commit({"test.sh": "true\n"})
    project.configure({"gates.qa.command": "sh test.sh"})
    mend = "grep -q 'other-runner.*not found' && echo : > test.sh"
    first = "echo other-runner > test.sh"
    project.add("a", command=f'if [ "$ROTA_ATTEMPT" = 1 ]; then {first}; else {mend}; fi')
    project.crew().settle()
    assert (project.task("a").status, project.task("a").corrections) == ("merged", 1)


def test_set_up_that_fails_on_the_target_too_costs_no_correction(project):
    down = project.signals / "down"
    project.configure({"workspace.setup": f"test ! -e {down}"})
    project.add("a", command=f"touch a {down}")
    project.crew().settle()
    task = project.task("a")
    assert (task.status, len(task.attempts)) == ("blocked", 1)
    assert "workspace.setup" in task.reason


@pytest.mark.parametrize("place", ["kept", "~/.m2/repository"])
def test_what_one_tasks_set_up_installed_is_not_there_for_the_next(project, place):
    project.repo.commit({".gitignore": "kept\n", "declared": "", "used": ""})
    project.configure(
        {
            "workspace.setup": f"mkdir -p {place}; xargs -I% touch {place}/% < declared",
            "workspace.keep": ["kept"],
            "gates.qa.command": f"xargs -I% ls {place}/% < used && test ! -e broken",
            "sandbox.mode": "require",
        }
    )
    project.add("rejected", command="echo six > declared; touch broken")
    project.add("undeclared", command="echo six > used")
    project.add("declared", command="echo six | tee declared > used")
    project.crew(max_gate_corrections=0).settle()
    assert project.repo.landed() == ["declared"]


def test_the_targets_downloads_are_shared_and_its_installed_packages_are_not(project):
    project.repo.commit({"declared": "six", "used": "six"})
    fetch = f"[ -e ~/.cache/pip/$p ] || {{ {project.counted('fetched')}; touch ~/.cache/pip/$p; }}"
    install = f"for p in $(cat declared); do {fetch}; touch ~/.cache/env/$p; done"
    project.configure(
        {
            "workspace.setup": f"mkdir -p ~/.cache/pip ~/.cache/env; {install}",
            "gates.qa.command": "cd ~/.cache && ls env/$(cat $OLDPWD/used)",
            "sandbox.mode": "require",
            "sandbox.writable": [str(project.signals)],
        }
    )
    project.add("drops", command="echo > declared")
    project.add("a")
    project.crew(max_gate_corrections=0).settle()
    assert project.statuses() == {"drops": "blocked", "a": "merged"}
    assert project.count("fetched") == 2  # by the agent and by the gate


def test_what_a_task_left_in_a_kept_path_does_not_fail_the_next_ones_set_up(project):
    project.repo.commit({".gitignore": "kept\n"})
    project.configure({"workspace.setup": "test ! -e kept/junk", "workspace.keep": ["kept"]})
    project.add("a", command="mkdir kept; touch kept/junk; exit 1")
    project.add("b")
    project.crew().settle()
    assert project.statuses() == {"a": "blocked", "b": "merged"}
