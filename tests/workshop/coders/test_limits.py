"""A subscription's usage windows, spend limits and other errors, as the real programs tell them."""

import time
from dataclasses import replace

import pytest

from tests.support.model_server import Fail, call
from workshop.coders.runner import Runner

HOURS = 3 * 3600


def claudes(**fields):
    full = {"status": "rejected", "reset": int(time.time()) + HOURS, **fields}
    return {f"anthropic-ratelimit-unified-{k.replace('_', '-')}": v for k, v in full.items()}


def codexs(**fields):
    window = {"primary_used_percent": 100, "primary_window_minutes": 300}
    full = {**window, "primary_reset_at": int(time.time()) + HOURS, **fields}
    return {f"x-codex-{k.replace('_', '-')}": v for k, v in full.items()}


@pytest.fixture
def meet(project, use, server, monkeypatch):
    """Returns the report with which the runner would begin to wait, after these replies."""

    def run(agent, *replies):
        use(agent)
        if agent == "claude":
            monkeypatch.delenv("ANTHROPIC_API_KEY")
            monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "a-subscribers-token")
            monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
        reports = []
        monkeypatch.setattr(Runner, "_wait_out", lambda _, r, *__: reports.append(r) or r)
        server.script(*replies)
        project.add("a")
        project.crew().step("dev-main")
        [report] = reports
        return report.ending.name, round(report.retry_after / HOURS, 1)

    return run


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_full_window_is_not_waited_for_after_another_error(meet, agent):
    on_extra_usage = claudes(representative_claim="seven_day", overage_status="allowed")
    work = call("Bash", command="true") if agent == "claude" else call("exec_command", cmd="true")
    paid = replace(work, headers=on_extra_usage | codexs())
    assert meet(agent, paid, Fail(500)) == ("OUTAGE", 0)


@pytest.mark.parametrize(
    ("agent", "window", "expected"),
    [
        ("claude", "five_hour", ("OUTAGE", 1)),
        ("codex", "five_hour", ("OUTAGE", 1)),
        ("claude", "overage", ("NO_CREDIT", 0)),
    ],
)
def test_a_spend_limit_holds_only_until_a_full_window_resets(meet, agent, window, expected):
    capped = {"overage_status": "rejected", "overage_disabled_reason": "org_level_disabled_until"}
    headers = claudes(representative_claim=window, **capped)
    headers |= codexs(rate_limit_reached_type="workspace_member_usage_limit_reached")
    assert meet(agent, Fail(429, headers, {"type": "usage_limit_reached"})) == expected
