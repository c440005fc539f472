"""Each kind of coder as the examiner."""

import pytest

from tests.support.agents import done
from tests.support.model_server import Run

QA = 'for test in tests/*.sh; do sh "$test" || exit 1; done'


@pytest.mark.long
@pytest.mark.parametrize("agent", ["claude", "codex", "opencode", "model"])
def test_any_coder_can_examine_and_hears_what_people_said(project, server, use, agent):
    project.repo.commit({"tests/old.sh": "true\n"})
    use(agent, "gates.examiner.coder")
    project.configure({"gates.examiner.enabled": True, "gates.qa.command": QA})
    project.configure({"gates.secops.enabled": False, "gates.proof.mode": "off"})
    project.add("a", acceptance=["It says 2"])
    project.rota.revise("a", "Really 2.")
    server.script(Run("echo 'grep 2 a.txt' > tests/exam.sh"), done("It says 1."), done("Fine."))
    project.crew().settle()

    task = project.task("a")
    assert (task.status, task.corrections) == ("merged", 1), task.reason
    assert project.repo.files() == ["README", "a.txt", "tests/exam.sh", "tests/old.sh"]
    assert task.spent_usd > 0
    for expected in ("It says 2", "Really 2.", "+1"):
        assert expected in server.requests[0].text
