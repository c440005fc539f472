"""Trackers' sheets: links between rows, and words that `--map` explains."""

import re
from pathlib import Path

import pytest

from rota import BadInput
from rota.backlogs import read_backlog
from rota.backlogs.statuses import PARENT

GERMAN = "Schlüssel;Titel;Zustand;Rang\nB-1;Anlegen;Erledigt;Hoch\nB-2;Leihen;Zu tun;Hoch\n"
HEADERS = ("titel=title", "Schlüssel=id", "Zustand=status")


def sheet(text, *mapping, modules=("main",)):
    return read_backlog(Path("a.csv"), modules, text, mapping=mapping)


def order(backlog):
    return {task.id: " ".join(task.depends_on) for task in backlog.tasks}


def test_jiras_links_and_parents_order_the_work():
    backlog = sheet(
        "Summary,Issue key,Issue id,Issue Type,Parent,Outward issue link (Blocks),"
        "Inward issue link (Blocks)\n"
        "Schema,L-1,11,Task,,L-2,OTHER-7\nLoans,L-2,12,Epic,,L-5,\nLend,L-3,13,Story,12,,\n"
        "Due date,L-4,14,Sub-task,13,,\nManual,L-5,15,Task,,L-6,\n"
    )
    assert order(backlog) == {"L-1": "", "L-3": "L-1 L-4", "L-4": "L-1", "L-5": "L-1 L-3"}
    assert backlog.holds == {"L-1": "blocked by OTHER-7", "L-2": PARENT}


def test_a_missing_blocker_holds_the_rows_under_an_epic_and_none_behind_a_finished_row():
    header = "Summary,Key,Issue Type,Status,Parent,Inward issue link (Blocks)\n"
    rows = "E,E,Epic,Open,,X\nA,A,Task,Open,E,\nB,B,Task,Done,,X\nC,C,Task,Open,,B\n"
    assert sheet(header + rows).holds == {"A": "blocked by X", "E": PARENT}


def test_a_parent_does_not_wait_for_a_sub_task_that_waits_for_it():
    text = "id,title,parent,depends on\na,A,,\nb,B,,a\nc,C,a,b\n"
    assert order(sheet(text)) == {"a": "", "b": "a", "c": "b"}


def test_asana_links_by_title_and_may_repeat_a_row():
    backlog = sheet(
        "Task ID,Completed At,Name,Parent task,Blocked By (Dependencies)\n1,2026-01-05,Plan,,\n"
        '2,,"Lend, return",,Plan\n3,,Test,"Lend, return",\n4,,Fine,,"Lend, return"\n3,,Test,,\n'
    )
    assert order(backlog) == {"2": "3", "3": "", "4": "2"}
    assert order(sheet("Name,Parent task\nLend,\nDue date,Lend\n"))["lend"] == "due-date"


def test_a_code_fence_and_a_total_are_no_tasks_and_a_last_row_that_may_be_one_is_named():
    backlog = sheet("\n```csv\nSummary,Hours\nTotal the fines,2\nTotal:,2.5 h\n```\n")
    assert [task.title for task in backlog.tasks] == ["Total the fines"]
    assert "Skipped as a total, and no task (line 5)." in backlog.notes
    assert sheet("Summary,Issue key\nLend,L-1\nSumme\n").notes[0].startswith("a.csv:3: only this")


def test_a_teams_own_priorities_are_read_or_noted():
    text = "Summary,Custom field (Priority),Priority\na,x,P1-Hot\nb,,3 - Low\nc,,Soon\n"
    assert [task.priority for task in sheet(text).tasks] == [2, -1, 0]
    assert sheet(text).notes[-1].endswith("--map Soon=high")
    assert sheet(text, "soon=high").tasks[2].priority == 1


def test_mapped_headers_and_values_are_read_as_rotas_own():
    words = ("Erledigt=done", "Zu tun=open", "Rang=priority", "Hoch=high", "Alt=done", "*=web")
    backlog = sheet(GERMAN, *HEADERS, *words, modules=["api", "web"])
    assert [(t.id, t.title, t.priority, t.module) for t in backlog.tasks] == [
        ("B-2", "Leihen", 1, "web")
    ]
    assert backlog.notes[0] == "--map matched nothing with Alt=done."


def test_work_that_may_be_finished_is_never_open_in_silence():
    assert "Every row was taken as open" in sheet(GERMAN, "Titel=title").notes[-1]
    odd = sheet("title,status\na,To do\nb,Live\n")
    assert odd.holds == {"b": "unknown status Live"} and "--map Live=done" in odd.notes[0]
    assert sheet("title,status,status category\na,Analysing,In Progress\n").notes == ()
    with pytest.raises(BadInput, match="Unknown status: Fertig"):
        sheet("title,status\na,Fertig\n")


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ((), "seem to be: Schlüssel, Titel, Zustand, Rang. Tell `rota import`"),
        (HEADERS, "--map Erledigt=open --map 'Zu tun=open'"),
        (("Titel=title", "Zustnd=status"), "--map Zustnd=status: a.csv has no such column"),
        (("Titel=title", "Rang=title"), "a.csv:1: two columns mean title"),
        (("Titel=titel",), "unknown meaning; did you mean title?"),
        (("Titel=title", "titel=id"), "titel is given two meanings"),
        (("Titel",), "as in Resumen=title"),
        (("*=mian",), "unknown module mian; did you mean main?"),
    ],
)
def test_a_refusal_shows_how_to_map(mapping, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        sheet(GERMAN, *mapping)
