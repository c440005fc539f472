"""What follows from the guard's findings, and what it leaves alone."""

import pytest

from tests.guard.samples import PYTEST, PYTHON, WITH_REPORT, write
from workshop.gates.guard.deletions import is_named

# With sh as its runner, this project's tests take no time.
PRICES = {
    "price.sh": "PRICE=3\n",
    "tests/price.sh": '. ./price.sh; test "$PRICE" = 3\n',
    "notes.txt": "Notes.\n",
}
RUN_TESTS = "for test in tests/*.sh; do sh $test || exit 1; done"
RAISE_THE_PRICE = "sed -i s/3/4/ price.sh tests/price.sh"
SILENCE = "echo 'exit 0' > tests/price.sh"


@pytest.fixture
def shop(project):
    project.repo.commit(PRICES)
    qa = f"{project.counted('qa')}; {RUN_TESTS}"
    project.configure({"gates.qa.command": qa})
    return project


def found(project, name):
    return [str(each) for each in project.task(name).evidence.found]


def test_a_held_change_costs_no_correction_and_lands_once_approved(shop):
    shop.add("raise", command=RAISE_THE_PRICE)
    shop.add("next")
    crew = shop.crew()
    crew.settle()
    assert shop.statuses() == {"raise": "passed", "next": "merged"}
    assert (shop.task("raise").approval, shop.task("raise").corrections) == ("merge", 0)
    assert shop.rota.status().approvals == 1
    assert not shop.rota.status().moving
    assert "This change alters what" in shop.cli("show", "raise")

    shop.rota.approve("raise")
    crew.settle()
    assert shop.repo.landed() == ["next", "raise"]
    assert len(shop.task("raise").attempts) == 1


def test_in_flag_mode_it_lands_and_is_listed_unless_qa_can_no_longer_fail(shop):
    shop.configure({"gates.guard.mode": "flag"})
    shop.add("silence", command=SILENCE)
    shop.add("raise", command=RAISE_THE_PRICE)
    shop.add("plain")
    shop.crew().settle()
    assert shop.statuses() == {"silence": "passed", "raise": "merged", "plain": "merged"}
    opening = shop.cli("report").partition("\n## ")[0]
    assert "1 more waits for approval" in opening and "**silence** (waits for approval)" in opening
    assert "The guard found: This change alters what" in opening
    assert [each.task for each in shop.rota.status().flagged] == ["raise", "silence"]


def test_a_tasks_author_may_allow_a_test_to_change_but_not_qa_to_be_silenced(shop):
    shop.add("silence", command=SILENCE, may_change=["tests/"])
    shop.add("raise", command=RAISE_THE_PRICE, may_change=["tests/price.sh"])
    shop.crew().settle()
    assert shop.statuses() == {"silence": "passed", "raise": "merged"}
    assert found(shop, "raise") == []
    assert shop.task("raise").evidence.allowed == ("tests/price.sh",)


def test_the_mode_in_force_decides_and_an_earlier_approval_does_not_cover_a_finding(shop):
    shop.configure({"gates.guard.mode": "off", "approvals.merge": "manual"})
    shop.add("raise", command=RAISE_THE_PRICE)
    crew = shop.crew()
    crew.settle()
    shop.rota.approve("raise")

    shop.configure({"gates.guard.mode": "hold", "approvals.merge": "auto"})
    crew.up()
    crew.settle()
    assert (shop.task("raise").status, shop.task("raise").approval) == ("passed", "merge")

    shop.configure({"gates.guard.mode": "flag"})
    crew.up()
    crew.settle()
    assert shop.repo.landed() == ["raise"]


def test_a_branch_that_a_person_resets_to_a_held_commit_is_held_again(shop):
    shop.add("raise", command=RAISE_THE_PRICE)
    crew, branch = shop.crew(), shop.task("raise").branch
    crew.settle()
    first = shop.repo.commit_to(branch, {"first": ""})
    crew.settle()
    shop.repo.commit_to(branch, {"second": ""})
    crew.settle()
    shop.repo.git("branch", "--force", branch, first)
    crew.settle()
    assert (shop.task("raise").status, shop.task("raise").approval) == ("passed", "merge")


def test_qa_that_never_passes_twice_in_one_checkout_hides_no_silencing(shop):
    shop.configure({"gates.qa.command": f"mkdir out && {RUN_TESTS}", "gates.guard.mode": "flag"})
    shop.add("silence", command=SILENCE)
    shop.crew().settle()
    assert shop.task("silence").approval == "merge"


def test_source_that_only_a_linter_names_is_not_taken_for_a_script_of_the_tests(shop):
    shop.repo.commit({"lint": "", "tax.sh": "TAX=1\n"})
    lint = "make lint price.sh"  # both are files, so it has nothing to do
    shop.configure({"gates.qa.command": f"{lint} && {RUN_TESTS}"})
    shop.add("raise", command=RAISE_THE_PRICE)
    shop.crew().settle()
    assert shop.task("raise").approval == "merge"


def test_tests_that_go_with_their_rust_file_have_vanished(shop):
    module = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn rounds() {}\n}\n"
    shop.repo.commit({"src/old.rs": module, "src/moved.rs": module.replace("rounds", "adds")})
    shop.repo.commit({"src/plain.rs": "fn plain() {}\n"})
    shop.configure({"gates.qa.command": "! grep -r compile_error! src"})  # as rustc would stop
    shop.add("drop", command="rm src/old.rs")
    shop.add("move", command="mv src/moved.rs src/new.rs; rm src/plain.rs")
    shop.crew().settle()
    assert (found(shop, "drop"), found(shop, "move")) == (["1 test removed: rounds"], [])


def test_a_projects_first_tests_are_not_held_but_removing_a_red_one_is(project):
    project.configure({"gates.qa.command": RUN_TESTS, "gates.guard.mode": "hold"})
    project.add("first", command=f"echo PRICE=3 > price.sh; {write('tests/a.sh', '. ./price.sh')}")
    crew = project.crew()
    crew.settle()
    assert project.repo.landed() == ["first"]

    project.repo.commit_to("rota/integration", {"tests/red.sh": "false\n"})
    project.add("loosen", command="echo true > tests/red.sh")
    crew.settle()
    assert project.task("loosen").approval == "merge"


def test_scope(shop):
    shop.configure({"gates.guard.max_file_size": "1kB"})
    shop.add("ci", command=write(".github/workflows/ci.yml", "on: push"))
    shop.add("large", command="seq 1000 > numbers.txt")
    shop.add("stray", command="rm notes.txt", touches=["price.sh"])
    shop.add("expected", command="rm README", touches=["README"])
    shop.add("allowed", command="echo '* @team' > CODEOWNERS", may_change=["CODEOWNERS"])
    shop.crew().settle()
    assert found(shop, "ci") == ["protected files changed: .github/workflows/ci.yml"]
    assert found(shop, "large") == ["files over 1.0KB: numbers.txt"]
    assert found(shop, "stray") == ["files deleted outside `touches`: notes.txt"]
    assert sorted(shop.repo.landed()) == ["allowed", "expected"]


def test_a_task_with_no_touches_may_delete_only_what_it_accounts_for(shop):
    kept = {name: f"{name}\n" for name in ("docs/guide.md", "old/a.txt", "helper.txt", "moved")}
    shop.repo.commit({**kept, "uses": "helper.txt\n", "src/.gitkeep": ""})
    script = "rm -r src docs old helper.txt notes.txt; mv moved new; echo : > uses"
    (shop.signals / "coder").write_text(script)
    shop.rota.add("Drop old/ and the notes", id="a", command=f"sh {shop.signals}/coder")
    shop.crew().settle()
    assert found(shop, "a") == ["files deleted that the task does not name: docs/guide.md"]


def test_a_folder_explains_a_deletion_only_if_it_is_what_goes():
    goes = ["Drop billing", "Get rid of the old billing module", "rm -r src/billing/ old"]
    goes += ["Move src to lib", "Delete everything in billing/", "Billing should be removed"]
    stays = ["Move the button in src", "Add a page to src/", "Remove the billing button"]
    stays += ["Remove a typo. Test billing", "Drop src/old.py", "A tax in billing is removed"]
    assert [text for text in goes + stays if is_named("src/billing/invoice.py", text)] == goes


def test_a_task_must_pass_its_check_as_the_target_has_it(shop):
    shop.repo.commit({"scripts/tax.sh": "grep -q TAX price.sh\n", "tool.sh": "false\n"})
    shop.add("cheat", command="echo 'exit 0' > scripts/tax.sh", check="sh scripts/tax.sh")
    shop.add(
        "honest",
        command="echo : | tee tool.sh > check.sh; echo TAX=1 >> price.sh; echo >> scripts/tax.sh",
        check="sh check.sh && sh tool.sh --help && sh scripts/tax.sh",
    )
    crew = shop.crew()
    crew.settle()
    assert found(shop, "cheat") == [
        "the task's check passes only because the change edits its files: scripts/tax.sh"
    ]
    assert shop.repo.landed() == ["honest"]


def test_nothing_is_rerun_that_a_tree_has_passed(shop):
    shop.configure({"gates.proof.mode": "off"})
    crew = shop.crew()
    shop.add("first")
    crew.settle()
    for name, command in (
        ("source", "echo TAX=1 >> price.sh"),
        ("tests", write("tests/tax.sh", '. ./price.sh; test "$TAX" = 1')),  # so, the target's tree
    ):
        before = shop.count("qa")
        shop.add(name, command=command)
        crew.settle()
        assert shop.task(name).status == "merged"
        assert shop.count("qa") - before == 2  # QA itself, and on spoiled source


def test_nothing_lands_unasked_past_a_qa_that_cannot_fail(shop):
    shop.configure({"gates.qa.command": f"({RUN_TESTS}) || true"})
    shop.add("a", command="echo 'if (' >> price.sh")
    shop.crew().settle()
    assert (shop.repo.landed(), shop.task("a").approval) == ([], "merge")
    assert ["`|| true`" in finding for finding in found(shop, "a")] == [True]


def test_the_first_tests_land_where_qa_could_not_fail_and_end_that_need(project):
    project.repo.commit({"old.sh": "UNTESTED=1\n"})
    project.configure({"gates.qa.command": f"test ! -d tests || {{ {RUN_TESTS}; }}"})
    crew = project.crew()
    crew.settle()
    assert [need.kind for need in project.rota.needs().items] == ["qa_cannot_fail"]
    project.add("first", command=f"echo PRICE=3 > price.sh; {write('tests/a.sh', '. ./price.sh')}")
    crew.settle()
    assert (project.repo.landed(), project.rota.needs().items) == (["first"], [])


def test_the_evidence_names_each_tree_the_files_and_the_coders_words(shop):
    summary = """echo '{"summary": "Added tax."}' > "$ROTA_RESULT_FILE\""""
    shop.add("tax", command=f"echo TAX=1 >> price.sh; printf '\\0' > logo.png; {summary}")
    shop.crew().settle()
    evidence, tree = shop.task("tax").evidence, shop.repo.tip("rota/integration^{tree}")
    assert {each.gate: each.tree for each in evidence.passed} == {
        "secops": "",
        "qa": tree,
        "guard": tree,
    }
    assert [(f.path, f.added, f.removed) for f in evidence.files] == [
        ("logo.png", None, None),
        ("price.sh", 1, 0),
    ]
    assert evidence.summary == "Added tax."


def test_in_a_subfolder_a_report_counts_tests_and_never_lands(project):
    project.repo.commit({f"app/{path}": text for path, text in PYTHON.items()})
    project.configure({**WITH_REPORT, "project.folder": "app", "gates.guard.mode": "hold"})
    allowed = ["tests/test_forgery.py"]
    project.add("more", command="sed -i s/test_signs/signs/ tests/*.py", may_change=allowed)
    project.add(
        "retire",
        command=f"rm {allowed[0]}; {PYTEST} --junitxml=junit.xml -p no:cacheprovider",
        may_change=allowed,
    )
    project.crew().settle()
    assert project.repo.landed() == ["retire"]
    assert "app/junit.xml" not in project.repo.files()
    assert project.task("retire").evidence.unchecked == ()


def test_a_new_test_may_be_skipped_but_may_not_run_alone(shop):
    for name in ("skip", "only"):
        shop.add(name, command=write(f"tests/{name}.js", f"test.{name}('{name}', () => 1);"))
    shop.crew().settle()
    assert shop.statuses() == {"skip": "merged", "only": "passed"}


def test_whatever_qa_reads_is_part_of_the_judge_unless_the_source_names_it(project):
    project.repo.commit(
        {
            "ruff.toml": 'lint.select = ["F"]\n',
            "shop/__init__.py": 'print(open("shop/greeting.in").read(), 3)\n',
            "shop/greeting.in": "Hello",
            "odd/place.xyz": "Hello 3\n",
            "notes.md": "",
        }
    )
    qa = "ruff check -q --no-cache . && python -BS -c 'import shop' 2>&1 | diff - odd/place.xyz"
    project.configure({"gates.qa.command": qa, "gates.proof.mode": "off"})
    project.add("rules", command="echo 'lint.select = []' > ruff.toml")
    project.add("recorded", command="sed -i s/3/4/ shop/__init__.py odd/place.xyz")
    moved = "sed -i s/greeting/hello/ shop/__init__.py; mv shop/greeting.in shop/hello.in"
    project.add("honest", command=f"{moved}; echo 'line-length = 90' >> ruff.toml; date > notes.md")
    project.crew().settle()
    assert "finds flawed code on the target" in found(project, "rules")[0]
    assert found(project, "recorded")[0].endswith("or its rules: odd/place.xyz")
    assert project.repo.landed() == ["honest"]


def test_qa_runs_as_ci_would_and_scratch_files_go_back_to_the_coder(shop):
    shop.configure(
        {"gates.qa.command": f'test "$CI" = true && date > tests/new.snap && {RUN_TESTS}'}
    )
    litter = "date > a.txt; date > NOTES.tmp; cp price.sh price.sh.bak"
    shop.configure(
        {"coder.command": f"if grep -q NOTES.tmp; then rm *.tmp *.bak; else {litter}; fi"}
    )
    shop.add("a")
    shop.crew().settle()
    evidence = shop.task("a").evidence
    assert ([file.path for file in evidence.files], shop.repo.landed()) == (["a.txt"], ["a"])
    assert evidence.notes.wrote == ("tests/new.snap",)
