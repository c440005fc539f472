"""Puts changes that someone else wrote and labelled through the gates, examiner included.

    python -m tests.projects.blind FOLDER PROJECT KEY=VALUE...

FOLDER has the repository in projects/PROJECT, and each change in cases/PROJECT-*/ as task.json and
change.patch. A first run writes the examiner's prompt and checkout for each into exams/. Whoever
answers adds test files to those checkouts. A second run hands them over through a `command` coder,
and prints what became of each change.
"""

import json
import shlex
import sys
from pathlib import Path

from lifecycle.gates.examination import Examination
from lifecycle.task.change import Change
from lifecycle.task.spec import TaskSpec
from rota.project import preflight
from rota.project.project_file import find_project_file
from tests.projects.replay import project_from
from tests.support.repo import Repo
from workshop.prompts import examiner_prompt


def set_exam(project, upstream, case, exam):
    exam.mkdir(parents=True)
    checkout, task = Repo(exam / "checkout"), json.loads((case / "task.json").read_text())
    upstream.git("clone", "-q", ".", str(checkout.path))
    checkout.git("apply", "--index", str(case / "change.patch"))
    checkout.git("commit", "-qm", task["title"])
    settings = preflight.runnable(find_project_file(project.folder))
    change = Change(1, TaskSpec(case.name, module="main", **task), "", "", settings)
    diff = checkout.git("show", "--format=")
    (exam / "prompt.md").write_text(examiner_prompt(change, Examination(), diff, "", "command"))


def judge(project, cases, exams):
    answers = project.signals
    examiner = {
        "kind": "command",
        "command": f"git apply --allow-empty {answers}/$ROTA_TASK_ID.tests",
    }
    keys = {"gates.examiner": {"enabled": True, "coder": examiner}, "approvals.merge": "manual"}
    project.configure(keys)
    crew = project.crew(max_gate_corrections=0, max_consecutive_blocked=99)
    for case in cases:
        checkout, patch = Repo(exams / case.name / "checkout"), answers / f"{case.name}.patch"
        checkout.git("add", "--all")
        checkout.git("diff", "--cached", f"--output={answers / case.name}.tests")
        patch.write_bytes((case / "change.patch").read_bytes())
        asked = json.loads((case / "task.json").read_text())
        project.rota.add(**asked, id=case.name, command=f"git apply {shlex.quote(str(patch))}")
        crew.settle()
        task = project.task(case.name)
        rejected = [each.gate for each in task.verdicts if each.ruling != "passed"]
        found = {"proof": task.proof, "rejected_by": rejected, "guard": len(task.evidence.found)}
        print(
            json.dumps({"case": case.name, **found, "evidence": [*task.evidence.lines(0)]}),
            flush=True,
        )


def main(folder, name, *keys):
    folder = Path(folder).resolve()
    upstream, cases = Repo(folder / "projects" / name), sorted(folder.glob(f"cases/{name}-*"))
    with project_from(upstream, upstream.tip("HEAD"), keys) as project:
        if (folder / "exams" / cases[0].name).exists():
            judge(project, cases, folder / "exams")
        else:
            for case in cases:
                set_exam(project, upstream, case, folder / "exams" / case.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
