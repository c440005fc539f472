"""What `rota doctor` makes of workflows and rules."""

import pytest

from lifecycle.settings.schema import Settings
from rota.doctor.forge_checks import of_ci, of_target, of_tasks
from workshop.forges import workflows
from workshop.forges.rules import Rules

SETTINGS = Settings.model_validate(
    {
        "project": {"name": "shop", "base": "main"},
        "coder": {"kind": "command"},
        "gates": {"qa": {"command": "true"}},
    }
)


def troubles(findings):
    return "\n".join(f"{health}: {text}" for health, text in findings if health != "ok")


def of_workflows(*triggers, required=("test",)):
    found = [workflows.parse(f"{n}.yml", f"on: {on}".encode()) for n, on in enumerate(triggers)]
    return list(of_ci(SETTINGS, found, required))


@pytest.mark.parametrize(
    "on",
    [
        "push",
        "[pull_request]",
        "{pull_request: }",
        "{pull_request_target: {branches: 'rota/*'}}",
        "{pull_request: {branches: ['**', '!release/**']}}",
        "{pull_request: {branches: ['rota/[a-z]+']}}",
        "{push: {branches-ignore: [main]}, pull_request: {branches: [main]}}",
    ],
)
def test_a_workflow_that_runs_for_tasks_is_no_trouble_nor_is_a_deployment_beside_it(on):
    found = of_workflows(on, "{push: {branches: [main]}}", "{push: {tags: ['v*']}}", "[: broken")
    assert found == [("ok", "for pull requests to rota/integration: 0.yml")]


@pytest.mark.parametrize(
    ("on", "remedy"),
    [
        ("{pull_request: {branches: [main]}}", 'branches: ["main", "rota/integration"]'),
        ("{pull_request: {branches: ['*']}}", 'branches: ["*", "rota/integration"]'),
        ("{pull_request: {branches: ['**', '!rota/**']}}", '"!rota/**", "rota/integration"]'),
        ("{pull_request: {branches-ignore: ['rota/**']}}", "out of branches-ignore"),
        ("{push: {branches: [main]}}", 'add pull_request: {branches: ["rota/integration"]}'),
    ],
)
def test_a_workflow_that_leaves_tasks_out_is_named_with_the_line_to_write(on, remedy):
    assert troubles(of_workflows(on)).endswith(remedy)


def test_ci_that_is_not_awaited_or_may_never_start_is_a_warning():
    assert not troubles(of_workflows("pull_request", required=[]))
    assert "CI does not count" in troubles(of_workflows("pull_request", required=["rota/qa"]))
    assert "filtered by paths" in troubles(of_workflows("{pull_request: {paths: [src]}}"))


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (Rules(signed=True), "failed: rota/integration takes only signed commits"),
        (Rules(checks={"rota/lint"}), "failed: rota/integration requires rota/lint"),
        (Rules(merge_queue=True), "requires a merge queue"),
        (Rules(no_update=True), "is locked"),
        (Rules(no_creation=True), "create it from main"),
        (Rules(others=["required deployments"]), "required deployments"),
        (Rules(linear=True, no_force_push=True), "can't follow main"),
        (Rules(pull_request_only=True, methods=["squash"]), "allow merge commits"),
    ],
)
def test_a_rule_of_the_target_that_would_stop_a_landing_is_named(rules, said):
    assert said in troubles(of_target(SETTINGS, rules, exists=False))


def test_rules_on_the_tasks_branches_are_trouble_only_if_they_stop_something():
    strict, no_force = Rules(checks={"ci"}), Rules(no_force_push=True)
    assert not troubles(of_target(SETTINGS, no_force, exists=False))
    assert not troubles(of_tasks(SETTINGS, no_force, Rules()))
    assert not troubles(of_tasks(SETTINGS, no_force, Rules(checks={"ci"}, methods=["squash"])))
    assert "may not land" in troubles(of_tasks(SETTINGS, no_force, strict))
    assert troubles(of_tasks(SETTINGS, strict, strict)).startswith("failed")
    assert "finished branches stay" in troubles(of_tasks(SETTINGS, Rules(no_deletion=True), strict))
