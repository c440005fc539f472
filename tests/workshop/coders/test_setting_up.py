"""`rota init` and `rota doctor`, as far as they concern coders."""

import pytest

from lifecycle.errors import BadInput
from rota.doctor import checks
from rota.project import scaffold
from rota.project.project_file import find_project_file


def test_init_takes_an_installed_agent_and_offers_the_others(project, home):
    (project.folder / "rota.toml").unlink()
    said = project.cli("init", "--qa", "true")
    assert "Also installed: codex, opencode" in said
    assert find_project_file(project.folder).settings.coder.kind == "claude"


@pytest.mark.parametrize(
    ("given", "kind", "program"),
    [
        (("opencode", "", "a/b"), "acp", "opencode acp"),
        (("", 'say "it"', ""), "command", 'say "it"'),
        (("", "", "openai:gpt-5"), "model", ""),
        (("codex", "", ""), "codex", "codex"),
    ],
)
def test_init_writes_settings_that_can_be_read(repo, given, kind, program):
    scaffold.write_project_file(repo.path, scaffold.coder_keys(*given), "true")
    coder = find_project_file(repo.path).settings.coder
    assert (coder.kind, coder.program, coder.model) == (kind, program, given[2])


def test_doctor_checks_each_coder_and_says_what_caps_it(project, use):
    use("claude", "modules.b.coder")
    project.configure(
        {
            "modules.a.agents": 1,
            "modules.c.coder.kind": "acp",
            "modules.c.coder.command": "no-such-agent acp",
            "gates.review.qa.coder.kind": "model",
            "gates.review.qa.coder.model": "openai:gpt-5",
        }
    )
    found = {
        check.subject: f"{check.health} {check.detail}" for check in checks.examine(project.folder)
    }
    assert "limits.max_coder_time caps" in found["coder"]
    assert found["modules.b.coder"].startswith("ok claude; it stops at the budget")
    assert found["modules.c.coder"] == "failed no-such-agent is not on PATH"
    assert found["gates.review.qa.coder"].startswith("failed")
    assert "OPENAI_API_KEY" in found["gates.review.qa.coder"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"coder.kind": "acp", "coder.command": None}, "coder: name the agent"),
        ({"coder.kind": "model", "coder.command": None}, "coder: name the provider and model"),
        ({"coder.kind": "claude", "coder.max_turns": 3}, "takes no max_turns"),
        ({"coder.price.inptu": 3}, "coder.price.inptu: unknown key"),
        ({'coder.env."A B"': "c"}, "a variable's name"),
        ({"gates.review.qa.instructions": ""}, "gates.review.qa needs a coder"),
    ],
)
def test_settings_that_cannot_work_are_refused(project, keys, cause):
    project.configure(keys)
    with pytest.raises(BadInput, match=cause):
        find_project_file(project.folder)
