"""Shipping: one pull request from the target to the base, or the commands that do the same."""

from collections.abc import Callable
from dataclasses import replace

from lifecycle.agents.fleet import USER
from lifecycle.errors import Refused
from lifecycle.gates.verdict import Ruling
from lifecycle.settings.schema import Settings
from lifecycle.text import counted, first_ten, one_line
from lifecycle.views.command_results import Shipment
from persistence.db.database import Database
from persistence.gates import verdicts
from persistence.landing import base_branch, replays, shipping
from persistence.project import projects, reports
from persistence.project.projects import Project
from persistence.tasks import reading_list
from rota import report
from rota.client.shipping import first, ship_steps
from rota.project import drift, forges, preflight, uses
from rota.project.project_file import ProjectFile
from workshop.forges import description
from workshop.forges.adopting import own_pull
from workshop.forges.api import Refusal
from workshop.forges.connect import host_of
from workshop.forges.host import Host
from workshop.git.message import harmless
from workshop.jobs.checking import probe
from workshop.jobs.landing import merging
from workshop.jobs.landing.following import described
from workshop.jobs.landing.unshipped import Unshipped, unshipped

_MOST_QA_RUNS = 3


def ship(
    db: Database, file: ProjectFile, *, dry_run: bool, on_step: Callable[[str], None]
) -> Shipment:
    settings = uses.located(file, preflight.resolved(file), preflight.resolved)
    with forges.reported(file):
        shipment = _survey(db, settings, on_step)
        if shipment.problem and not dry_run:
            steps = "".join(f"\n  {step.command}  # {step.why}" for step in shipment.steps)
            raise Refused(f"{shipment.problem}\n\nNext:{steps}")
        if dry_run or not (shipment.commit and settings.forge.has_pull_requests):
            return shipment
        return _propose(host_of(settings.forge), shipment)


def _survey(db: Database, settings: Settings, on_step: Callable[[str], None]) -> Shipment:
    target, base = settings.merge.into, settings.project.base
    if target == base:
        return Shipment(target, base)
    found, problem = _tested(db, settings, on_step)
    lacking = first_ten(replays.yet_to_land_again(db))
    away = [f"{target} has started again, and still lacks {lacking}"] if lacking else []
    if found is None:
        return Shipment(target, base, warnings=away)
    conflicts = [one_line(path) for path in found.conflicts]
    if not found.merge:
        problem = f"{target} conflicts with {base} in {first_ten(conflicts)}"
    if problem:
        steps = ship_steps.after_problem(settings, found, base_branch.last_failed_try(db))
    else:
        steps = [] if settings.forge.has_pull_requests else ship_steps.in_full(settings, found)
    by_id = {row.task.id: row for row in reports.report(db)}
    rows = [by_id[name] for name in found.tasks]
    others = [f"{entry.commit[:12]} {one_line(entry.subject)}" for entry in found.others]
    what = counted(len(rows), "task") if rows else counted(len(others), "commit")
    room = description.MOST_CHARACTERS * 3 // 4  # the rest is for what people add
    reading = reading_list.of_shipment(db, found.tasks)
    before = first.ship_first(db, settings, found.tasks)
    text = report.of_shipment(found.tips.target or "", reading, rows, others, before, room)
    return Shipment(
        target,
        base,
        found.tips.target,
        tasks=found.tasks,
        flagged=[each.task for each in reading.items],
        reading=reading,
        other_commits=others,
        conflicts=conflicts,
        title=f"Ship {what} from {target}",
        text=harmless(text),  # a squash may take it for its message
        steps=steps,
        problem=problem,
        warnings=[*away, *drift.left_out(settings), *first.warnings(db, found.tasks)],
        ship_first=before,
    )


def _tested(
    db: Database, settings: Settings, on_step: Callable[[str], None]
) -> tuple[Unshipped | None, str]:
    """With why its merge fails QA, if it does. QA takes minutes, in which the branches may move."""
    found, runs = _look(db, settings), 0
    project = projects.load_project(db)
    fleet = replace(project, settings=project.settings.using(settings.used_tips))
    while found and found.merge and not _has_passed(db, fleet, found.merge):
        if (runs := runs + 1) > _MOST_QA_RUNS:
            raise Refused(
                f"{settings.merge.into} or {settings.project.base} moved each time that their "
                "merge was tested; try again, or let `rota run` bring them together"
            )
        tested, problem = found.tips, _failure(db, fleet, found.merge, found.tips.base, on_step)
        found = _look(db, settings)
        if found and (found.tips.target, found.tips.base) == (tested.target, tested.base):
            return found, problem
    return found, ""


def _look(db: Database, settings: Settings) -> Unshipped | None:
    target, base, known = settings.merge.into, settings.project.base, shipping.known(db)
    if known.rebase_wanted:
        raise Refused(f"{target} is about to start again from {base}; `rota run` comes first")
    with probe.trial_workspace(projects.load_project(db).slug, settings) as workspace:
        found = unshipped(workspace, known.tips, shipping.landed(db, False))
    _refuse_unfit(db, settings, found)
    return found


def _refuse_unfit(db: Database, settings: Settings, found: Unshipped | None) -> None:
    target, base = settings.merge.into, settings.project.base
    if found and found.tips.rewritten:
        raise Refused(
            f"{base} was rewritten, and {target} would bring the old history back; "
            "`rota rebase` comes first"
        )
    if found and found.brought_back:
        files = one_line(first_ten(found.brought_back), 1000)
        how = "`rota run` mends that" if settings.follows_base else "revert it on both"
        raise Refused(
            f"a change to {files} was squashed into {base} and then reverted, "
            f"and a merge of {target} would bring it back; {how}"
        )
    if commits := [piece.title for piece in replays.load(db).commits]:
        raise Refused(
            f"{target} has started again, and still lacks {first_ten(commits)}; "
            "`rota run` carries that over, or says why it can't"
        )


def _has_passed(db: Database, project: Project, merge: str) -> bool:
    with probe.trial_workspace(project.slug, project.settings) as workspace:
        tree = workspace.clone.tree_of(merge)
    return verdicts.has_passed(db, project.settings, tree)


def _failure(
    db: Database, project: Project, merge: str, base: str, on_step: Callable[[str], None]
) -> str:
    """By the fleet's own settings."""
    settings, commands = project.settings, project.settings.qa_commands()
    what = f"the merge of {settings.merge.into}", f"into {settings.project.base}"
    with probe.trial_workspace(project.slug, settings) as workspace:
        on_step(f"Testing {' '.join(what)}")
        verdict = merging.run_qa(workspace, merge, commands, before=base)
    base_branch.record_verdict(db, USER, settings, verdict)
    return "" if verdict.ruling is Ruling.PASSED else described(what[0], verdict, what[1])


def _propose(host: Host, shipment: Shipment) -> Shipment:
    ends = shipment.target, shipment.base
    if not (pull := own_pull(host, *ends)):
        body = description.with_report("", shipment.text)
        try:
            made = host.create_pull(*ends, title=shipment.title, body=body)
        except Refusal:
            if not (pull := own_pull(host, *ends)):  # someone else may have been first
                raise
        else:
            return replace(shipment, url=made.url, opened=True)
    is_ours = pull.title.startswith("Ship ") and pull.title.endswith(f" from {shipment.target}")
    title = shipment.title if is_ours else pull.title
    body = description.with_report(pull.body, shipment.text)
    if (title, body) != (pull.title, pull.body):
        host.edit_pull(pull.number, title=title, body=body)
    return replace(shipment, title=title, url=pull.url)
