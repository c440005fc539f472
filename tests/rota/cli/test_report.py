import csv
import json

import pytest
from markdown_it import MarkdownIt

TITLES = ['=HYPERLINK("x")', "+1", "-1", "@sum", "é | <b>b</b> [a](b) `c` *d* \\"]


def test_a_report_has_each_outcome_and_its_text_stays_text(rota, project):
    pay = """echo '{"cost_usd": 0.25}' > $ROTA_RESULT_FILE"""
    project.add(
        "fixed", command=f"{pay}; if [ -e broken ]; then mv broken a; else touch broken; fi"
    )
    project.add("stuck", command=r"printf '```\n# <i>no idea</i>\n'; exit 1")
    project.configure({"gates.qa.command": f"{project.counted('qa')}; test ! -e broken"})
    project.crew().settle()
    for title in TITLES:
        project.rota.add(title, depends_on=["stuck"])

    rota("report", "-o", "run.CSV")
    with (project.folder / "run.CSV").open(encoding="utf-8-sig", newline="") as file:
        fixed, stuck, *waiting = csv.DictReader(file)
    columns = ("status", "attempts", "corrections", "cost_usd", "cost_complete")
    assert [fixed[name] for name in columns] == ["merged", "2", "1", "0.5", "yes"]
    assert [stuck[name] for name in columns] == ["blocked", "1", "0", "0.0", "no"]
    assert [float(fixed[name]) for name in ("coder_runs", "qa_runs")] == [2, project.count("qa")]
    assert 0 < float(fixed["coding_seconds"]) <= float(fixed["elapsed_seconds"])
    assert "no idea" in stuck["reason"]
    assert [row["title"] for row in waiting] == [*(f"'{title}" for title in TITLES[:4]), TITLES[4]]

    page = MarkdownIt().enable("table").render(rota("report"))
    assert "<td>é | &lt;b&gt;b&lt;/b&gt; [a](b) `c` *d* \\</td>" in page
    assert "# &lt;i&gt;no idea&lt;/i&gt;" in page
    assert f"Coder runs: 3.00. QA runs: {project.count('qa')}.00. Cost: $0.50 + unknown." in page
    assert "waits for stuck, which is blocked" in page


def test_a_report_says_where_time_and_money_went_and_how_each_coder_did(rota, project):
    pay = """echo '{"cost_usd": 0.25}' > $ROTA_RESULT_FILE"""
    project.configure({"approvals.merge": "manual"})
    project.add("good", command=f"{pay}; touch good")
    project.add(
        "fixed", command=f"{pay}; if [ -e broken ]; then mv broken a; else touch broken; fi"
    )
    project.add("asking", command=f"{pay}; exit 1")
    crew = project.crew()
    crew.settle()
    for name in ("good", "fixed"):
        project.rota.approve(name)
    crew.settle()
    project.sql(
        "UPDATE rota.verdicts SET seconds = 0.003, setup_seconds = 0.001 WHERE project = :project"
    )

    found = json.loads(rota("report", "--format", "json"))
    [coder] = found["coders"]
    names = ("runs", "landed", "judged", "passed_first_time", "usd_per_landed")
    assert [coder[name] for name in names] == [4, 2, 3, 1, 0.5]
    assert (found["coding_usd"], found["review_usd"]) == (1, 0)
    good, at = found["tasks"][0], {e.type: e.at for e in project.events(task="good")}
    seconds, gates = good["seconds"], len(project.task("good").verdicts)
    assert (seconds["setup"], seconds["tests"]) == pytest.approx((gates * 0.001, gates * 0.002))
    assert seconds["person"] == (at["task.approved"] - at["task.approval_wanted"]).total_seconds()
    whole = (at["task.merged"] - at["task.claimed"]).total_seconds()
    assert (sum(seconds.values()), seconds["queueing"] > 0) == (pytest.approx(whole), True)
    assert found["seconds"]["coding"] == pytest.approx(
        sum(task["coding_seconds"] for task in found["tasks"])
    )
    page = rota("report")
    assert "| 4 | 2 | $1.00 | $0.50 | 1 of 3 (33%) |" in page
    assert "| Waiting for a person |" in page
