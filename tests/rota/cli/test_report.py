import csv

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
