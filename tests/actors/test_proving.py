"""A fleet finds out whether QA can fail, and says so if it can't."""

from rota.cli.summary import say_summary

SOUND = "python -BS -c 'import shop'"


def test_a_fleet_warns_of_a_qa_that_cannot_fail_until_it_is_mended(project, capsys):
    project.repo.commit({"shop.py": "PRICE = 3\n"})
    project.configure({"gates.qa.command": f"{SOUND} || true"})
    project.add("a", "b")
    crew = project.crew()
    crew.step("dev-main")
    assert project.task("a").status == "in_review"  # no claim waits for the proof
    assert not project.events("qa.proved")
    crew.settle()

    assert [project.task(name).approval for name in "ab"] == ["merge", "merge"]
    say_summary(project.rota.status())
    for said in (capsys.readouterr().out, project.cli("status")):
        assert "QA does not test the task's code" in said
        assert "`|| true`" in said

    project.configure({"gates.qa.command": SOUND})
    for name in "ab":
        project.rota.approve(name)
    for task in ("c", "d"):
        crew.down()
        crew.up()
        project.add(task)
        crew.settle()
    assert project.rota.needs().items == []
    results = [event.data["result"] for event in project.events("qa.proved")]
    assert results == ["stays_green", "can_fail"]
