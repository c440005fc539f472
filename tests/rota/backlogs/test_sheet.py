import pytest

from tests.support.backlogs import read, refusal

JIRA = """\
Summary,Issue key,Issue id,Issue Type,Status,Project name,Priority,Resolution,Component/s,\
Component/s,Description,Inward issue link (Blocks),Inward issue link (Blocks),\
Outward issue link (Blocks),Custom field (Acceptance Criteria),Parent summary
Accounts,SHOP-1,10001,Epic,To Do,Shop,Medium,,,,,,,,,
Users table,SHOP-2,10002,Task,Accepted,Shop,Low,Done,API,,,,,SHOP-4,,Accounts
Sessions,SHOP-3,10003,Story,In Progress,Shop,Highest,Unresolved,Security,API,,,,SHOP-4,,Accounts
Login form,SHOP-4,10004,Bug,To Do,Shop,Low,,Web,,"Say ""hello"" first",SHOP-2,SHOP-3,,"* Fast
* Small",Accounts
"""
LINEAR = """\
"ID","Team","Title","Description","Status","Priority","Project ID","Project","Labels",\
"Completed","Canceled","Archived","Blocked by"
"ENG-1","Eng","Old","","Live","High","u1","Shop","api","Fri Oct 02 2026 17:00:00 GMT+0000","","",""
"ENG-2","Eng","Cart","","Backlog","No priority","u1","Shop","Bug, Web","","","",""
"ENG-3","API","Tax","Round up","Todo","Urgent","","","","","","","ENG-1, ENG-2"
"""


def test_a_jira_export():
    backlog = read("Jira.csv", JIRA, ["api", "web"])
    assert [(t.id, t.module, t.priority, t.story, t.depends_on) for t in backlog.tasks] == [
        ("SHOP-3", "api", 2, "Accounts", ()),
        ("SHOP-4", "web", -1, "Accounts", ("SHOP-3",)),
    ]
    assert backlog.tasks[1].description == 'Say "hello" first'
    assert backlog.tasks[1].acceptance == ("Fast", "Small")
    assert backlog.notes == (
        "Ignored columns: Project name.",
        "Left out 2 items: ticked, closed or epic.",
    )


def test_a_linear_export():
    tasks = read("Linear.csv", LINEAR, ["api", "web"]).tasks
    assert [(t.id, t.module, t.priority, t.story, t.depends_on) for t in tasks] == [
        ("ENG-2", "web", 0, "Shop", ()),
        ("ENG-3", "api", 2, None, ("ENG-2",)),
    ]


def test_one_column_and_a_column_of_ticks():
    assert [t.title for t in read("a.csv", "Task\nFix a; b\nName\n").tasks] == ["Fix a; b", "Name"]
    text = "Task\tDone\na\tTRUE\nb\tFALSE\nc\t\nd\t50%\ne\t2026-01-02\n"
    assert [task.title for task in read("a.tsv", text).tasks] == ["b", "c", "d"]


def test_a_description_may_be_as_long_in_a_sheet_as_anywhere():
    (task,) = read("a.csv", f"title,description\na,{'x' * (1 << 20)}\n").tasks
    assert len(task.description) == 1 << 20


REFUSED = {
    "a.csv:3: 3 cells under a header of 2": "id,title\n1,a\n2,Fix this, and that\n",
    "a.csv:3: 2 cells under a header of 1": "title\na\nFix this, and that\n",
    "a.csv:2: a quote is never closed": 'id,title\n1,"a\n2,b\n',
    "a.csv:4: the task has no title": 'id,title\n1,"a\nb"\n2,\n',
    "a.csv:3: duplicate id 1, as at a.csv:2": "id,title\n1,a\n1,b\n",
    "a.csv:1: two columns are called Title": "Title,title\na,b\n",
    "a.csv:1: unknown column depend on; did you mean depends_on?": "title,depend on\na,b\n",
    "a.csv:2: priority: expected a whole number": "title;priority\na;1.000\n",
    "a.csv:2: is it done? Write yes, no or a date, not almost": "title,done\na,almost\n",
    "a.csv:2: unknown module wbe": "title,module\na,wbe\n",
    "a.csv: none of the first 20 rows is a header": "1,Fix the login\n2,Fix the cart\n",
    "a.csv: the file is empty": "\n",
    "a.csv:2: a cell is longer than 1 MiB": f"title,description\na,{'x' * (2 << 20)}\n",
    "a.csv:100002: more than 100,000 tasks": "title\n" + "a\n" * 100_001,
}


@pytest.mark.parametrize("message", REFUSED)
def test_an_ambiguous_sheet_is_refused_with_its_line_and_cause(message):
    assert message in refusal("a.csv", REFUSED[message])
