"""What coders and reviewers are told."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from lifecycle.gates.examination import MOST_FILE_BYTES, MOST_FILES, Examination, Standing
from lifecycle.settings.schema import Settings
from lifecycle.task.attempt import MOST_FOLLOW_UPS, Assignment, MergedDependency
from lifecycle.task.change import Change
from lifecycle.task.feedback import Feedback, FeedbackKind, latest_hint
from lifecycle.task.spec import TaskSpec
from lifecycle.text import clip
from workshop import installation

_MOST_EXAMINED_DIFF = 100_000


class BadTemplate(Exception):
    pass


@cache
def _templates() -> SandboxedEnvironment:
    return SandboxedEnvironment(
        loader=FunctionLoader(
            lambda name: installation.read(Path(__file__).with_name(name)).decode()
        ),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )


def render(template: str, /, **values: object) -> str:
    return _templates().get_template(f"{template}.md.jinja").render(values)


def task_prompt(assignment: Assignment, findings: str, agents_md: str) -> str:
    shares_ports = assignment.settings.sandbox.mode == "off"
    # Apart from the template, so that a project's own can't leave out what people said.
    closing = render(
        "closing",
        feedback=assignment.feedback,
        meanwhile=assignment.meanwhile,
        revises=assignment.revises,
        revised_change=assignment.revised_change,
        coder=assignment.chain.coder(assignment.coder).kind,
        most_follow_ups=MOST_FOLLOW_UPS,
    )
    return _task_prompt(assignment, findings, agents_md, shares_ports) + closing


def _task_prompt(assignment: Assignment, findings: str, agents_md: str, shares_ports: bool) -> str:
    task, settings = assignment.task, assignment.settings
    values = {
        "task": task,
        "instructions": settings.instructions_of(task.module),
        "agents_md": agents_md,
        "dependencies": assignment.dependencies,
        "commands": [*filter(None, [*settings.qa_commands(task.module), task.check])],
        "has_earlier_work": assignment.earlier is not None,
        "findings": findings,
        "hint": latest_hint(assignment.feedback),
        "coder": assignment.chain.coder(assignment.coder).kind,
        "shares_ports": shares_ports,
        "services": settings.services,
        "used": {u.name: settings.project.way_to_root + u.path for u in settings.project.used},
        "wants_proof": settings.gates.proof.mode != "off",
    }
    if not settings.prompt.template:
        return render("task", **values)
    try:
        return _templates().from_string(settings.prompt.template).render(values)
    except TemplateSyntaxError as error:
        raise BadTemplate(f"line {error.lineno}: {error.message}") from None
    except Exception as error:  # a template's expressions can raise anything
        raise BadTemplate(f"{type(error).__name__}: {error}") from None


def try_template(settings: Settings) -> None:
    """Raise if the project's template fails on a task that has everything, or nothing."""
    module = next(iter(settings.modules))
    for text in ("text", ""):
        texts: Sequence[str] = [text] if text else []
        task = TaskSpec("id", "title", module, text, tuple(texts), text)
        done = tuple(MergedDependency(t, t, t, t) for t in texts)
        hint = (Feedback(FeedbackKind.HINT, text),)
        sample = Assignment(1, 1, "", task, "", settings, 1, "", feedback=hint, dependencies=done)
        _task_prompt(sample, text, text, bool(text))


def review_prompt(
    name: str,
    instructions: str,
    task: TaskSpec,
    feedback: Sequence[Feedback],
    diff: str,
    part: tuple[int, int],
) -> str:
    values = {"name": name, "instructions": instructions, "task": task, "feedback": feedback}
    return render("review", **values, diff=diff, part=part)


def examiner_prompt(
    change: Change, exam: Examination, diff: str, agents_md: str, coder: str
) -> str:
    task, settings = change.task, change.settings
    values = {
        "task": task,
        "instructions": settings.instructions_of(task.module),
        "feedback": change.feedback,
        "agents_md": agents_md,
        "diff": clip(diff, _MOST_EXAMINED_DIFF),  # it can read the rest in its checkout
        "commands": settings.qa_commands(task.module),
        "select": settings.gates.qa.select,
        "test_globs": settings.gates.guard.tests,
        "met": exam.paths(Standing.MET),
        "dropped": exam.that_are(Standing.DROPPED),
        "most_files": MOST_FILES,
        "most_bytes": MOST_FILE_BYTES,
        "coder": coder,
    }
    return render("examiner", **values)
