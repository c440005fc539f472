"""One backlog, in each format and as different programs save it, reads as the same tasks."""

import csv
import io
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecycle.task.spec import TaskSpec
from rota import BadInput
from rota.backlogs import read_backlog
from tests.support.backlogs import read, refusal

SAMPLES = Path(__file__).with_name("samples")
FORMATS = ["md", "csv", "yaml", "json"]
MODULES = ["api", "web"]
TASKS = [
    TaskSpec("schema", "Create the users table", "api", priority=2, story="Accounts"),
    TaskSpec(
        "login",
        "Add the café's login form",
        "web",
        description="Ask for a name, then a password.\n\nKeep it on one page.",
        check="pytest tests/test_login.py",
        story="Accounts",
        depends_on=("schema",),
    ),
    TaskSpec("007", "Print a receipt", "api", story="Orders", depends_on=("schema", "login")),
]


def sample(suffix):
    return (SAMPLES / f"backlog.{suffix}").read_text(encoding="utf-8")


def sheet(change=lambda rows: rows, **dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(change(list(csv.reader(io.StringIO(sample("csv"))))))
    return saved.getvalue()


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_bom_and_line_ends_change_nothing(tmp_path, suffix, encoding, newline):
    path = tmp_path / f"Backlog.{suffix.upper()}"
    path.write_text(sample(suffix), encoding=encoding, newline=newline)
    assert read_backlog(path, MODULES).tasks == TASKS


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_with_the_remedy(tmp_path, suffix, encoding):
    path = tmp_path / f"backlog.{suffix}"
    path.write_text(sample(suffix), encoding=encoding)
    with pytest.raises(BadInput, match=rf"backlog.{suffix}:\d+: .*save the file as UTF-8"):
        read_backlog(path, MODULES)


SHEETS = {
    "semicolons": sheet(delimiter=";"),
    "tabs": sheet(delimiter="\t"),
    "bars": sheet(delimiter="|"),
    "Excel's hint": "sep=;\n" + sheet(delimiter=";"),
    "all quoted": sheet(quoting=csv.QUOTE_ALL),
    "header case": sheet(lambda r: [[c.replace("_", " ").title() for c in r[0]], *r[1:]]),
    "title rows": sheet(lambda r: [["Summary"], ["Exported; for Q3", "by Rota"], [], *r]),
    "empty rows": sheet(lambda r: [r[0], [], r[1], [""] * 9, *r[2:], [], [" "]]),
    "empty margins": sheet(lambda rows: [["", *row, "", ""] for row in rows]),
    "padding": sheet(lambda rows: [[f" {cell} " for cell in row] for row in rows]),
    "no-break spaces": sheet().replace(" ", "\xa0"),
    "columns reversed": sheet(lambda rows: [row[::-1] for row in rows]),
    "header repeated": sheet(lambda r: [*r[:2], r[0], *r[2:]]),
    "decimals": sheet().replace(",2,", ",2.00,"),
}


@pytest.mark.parametrize("how", SHEETS)
def test_a_sheet_reads_the_same_however_it_was_saved(how):
    assert read("backlog.csv", SHEETS[how], MODULES).tasks == TASKS


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=150)
@given(
    edits=st.lists(
        st.tuples(
            st.integers(0, 600),
            st.integers(0, 9),
            st.text(max_size=3) | st.sampled_from(list('"\n,;:[]{}#-&*!>\t`')),
        ),
        max_size=4,
    )
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(suffix, edits):
    text = sample(suffix)
    for at, cut, inserted in edits:
        text = text[:at] + inserted + text[at + cut :]
    with suppress(BadInput):
        tasks = read(f"backlog.{suffix}", text, MODULES).tasks
        assert all(task.id and task.title and task.module in MODULES for task in tasks)
        assert len({task.id for task in tasks}) == len(tasks)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("b.csv", "id,title\na,A\nPage 1", "b.csv:3: .* remove it: Page 1"),
        ("b.json", '// mine\n["A"]', "no comments"),
        ("b.yaml", "- id:\xa0a\n  title: A", "line 1 holds a no-break space"),
    ],
)
def test_what_is_easy_to_overlook_is_named(name, text, cause):
    assert re.search(cause, refusal(name, text))


def test_a_priority_in_scientific_format_is_a_number():
    assert read("b.csv", "title,priority\nA,1.20E+01").tasks[0].priority == 12
