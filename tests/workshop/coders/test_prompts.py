import pytest

from lifecycle.errors import BadInput

KEEP_PROMPT = 'cat > "prompt-$ROTA_TASK_ID"'


@pytest.fixture(autouse=True)
def coder(project):
    project.configure({"coder.command": KEEP_PROMPT, "gates.secops.enabled": False})


def test_the_prompt_holds_all_that_the_coder_needs(project, repo):
    (repo.path / "AGENTS.md").symlink_to("RULES.md")
    repo.git("add", "AGENTS.md")
    repo.commit({"RULES.md": "Use tabs."})
    project.configure({"modules.main.instructions": "Keep it small."})
    summary = """echo '{"summary": "Added table users."}' > "$ROTA_RESULT_FILE\""""
    project.add("schema", command=f"touch schema; {summary}")
    project.add(
        "a",
        depends_on=["schema"],
        description="{{ stays text }}",
        acceptance=["It logs in"],
        command=f"test $ROTA_ATTEMPT = 2 || {{ echo No table.; exit 1; }}; {KEEP_PROMPT}",
    )
    crew = project.crew()
    crew.settle()
    project.rota.unblock("a", "It is called users.")
    crew.settle()
    prompt = repo.read("prompt-a")
    wanted = ["{{ stays text }}", "It logs in", "Keep it small.", "Use tabs.", "Added table users."]
    for expected in (*wanted, "test ! -e broken", "No table.", "It is called users."):
        assert expected in prompt


def test_a_retry_says_what_has_landed_and_a_revision_what_its_task_changed(project, repo):
    project.add("first", command="touch known")
    crew = project.crew()
    crew.settle()
    project.add("a", command=f"{KEEP_PROMPT}; echo 'the old line' >> README")
    project.add("other", command="touch 0002-other")
    crew.settle()
    repo.commit({"README": "theirs\n"}, "Reword the README")
    crew.settle("merger", "gate-1")
    crew.settle()
    landed = repo.read("prompt-a").partition("## What has landed")[2]
    assert "Reword the README: README" in landed and "known" not in landed
    assert "(task other) Task other: 0002-other" in landed

    revision = project.rota.revise("a", "Make it newer.")
    crew.settle()
    assert "+the old line" in repo.read(f"prompt-{revision}").partition("## What task a changed")[2]


def test_findings_name_the_failing_test_and_leave_out_the_rest_of_a_long_log(project, repo):
    noise = "yes passed | head -c 1000000"
    fail = f"{noise}; printf '\\n--- %s: TestLogin\\n' FAIL; {noise}; exit 1"
    qa = f"test ! -e prompt-a || test -e fixed || {{ {fail}; }}"
    project.configure({"gates.qa.command": qa})
    project.add("a", command=f"{KEEP_PROMPT}; test $ROTA_ATTEMPT = 1 || touch fixed")
    project.crew().settle()
    assert "--- FAIL: TestLogin" in repo.read("prompt-a")
    assert len(repo.read("prompt-a")) < 10_000


def test_a_project_can_replace_the_template(project, repo):
    template = '\ufeffBe brief about {{ task.title }}.\r\n{% include "task.md.jinja" %}'
    (project.folder / "prompt.jinja").write_text(template)
    project.configure({"prompt.file": "prompt.jinja"})
    project.add("a")
    project.crew().settle()
    assert repo.read("prompt-a").startswith("Be brief about Task a.\n# Task a")


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("\n{% if %}", "line 2"),
        ("{% if hint %}{{ hnit }}{% endif %}", "'hnit' is undefined"),
        ("", "is empty"),
        (None, "prompt.jinja"),
    ],
)
def test_a_bad_template_is_refused_before_anything_starts(project, template, cause):
    if template is not None:
        (project.folder / "prompt.jinja").write_text(template)
    project.configure({"prompt.file": "prompt.jinja"})
    with pytest.raises(BadInput, match=rf"rota\.toml:\d+: prompt\.file: .*{cause}"):
        project.rota.up()
