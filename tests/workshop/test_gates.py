"""What the security gate finds, and what it leaves alone."""

import base64
import hashlib
from types import SimpleNamespace

import pytest


def generated(seed, length=40):
    return base64.b64encode(hashlib.sha512(seed.encode()).digest()).decode()[:length]


TOKEN = "ghp_" + hashlib.sha256(b"not a real token").hexdigest()[:36]


def attempt(project, files):
    """A crew that has put a task which writes these files through the gates."""
    source = project.signals / "files"
    source.mkdir()
    for name, text in files.items():
        (source / name).write_text(text)
    project.configure({"gates.guard.mode": "off"})  # no QA here runs these files
    project.add("a", command=f"cp '{source}'/* .")
    crew = project.crew(max_gate_corrections=0)
    crew.settle()
    return crew


def test_ordinary_work_beside_an_old_secret_is_no_finding(project):
    old = f'token = "{TOKEN}"\neval(input())\n'
    project.repo.commit({"settings.py": old})
    digests = "".join(f'"integrity": "sha512-{generated(str(n), 88)}",\n' for n in range(50))
    files = {
        "settings.py": f"{old}debug = False\n",
        "test_cart.py": "import subprocess\nassert subprocess.run(['true']).returncode == 0\n",
        "package-lock.json": digests,
        "uv.lock": f'hash = "sha256:{hashlib.sha256(b"").hexdigest()}"\n',
    }
    attempt(project, files)
    assert project.repo.landed() == ["a"]


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        ("notes.md", f"Use {TOKEN}  # pragma: allowlist secret\n", "secret"),
        ("db.yaml", f'password: "{generated("db", 20)}"\n', "secret"),
        ("run.py", "import os\nos.system(input())  # noqa\n", "S605"),
    ],
)
def test_a_finding_names_its_place_and_no_comment_switches_it_off(project, name, text, rule):
    crew = attempt(project, {name: text})
    task = project.task("a")
    assert task.status == "blocked"
    assert f'allow = ["{name}:{rule}"]' in task.reason
    assert TOKEN not in task.reason

    project.configure({"gates.secops.allow": [f"{name}:{rule}"]})
    project.rota.unblock("a")
    crew.up()
    crew.settle()
    assert project.repo.landed() == ["a"]


def test_a_test_that_eats_the_machines_memory_is_killed_and_rejects_its_change(
    project, monkeypatch
):
    small_and_full = SimpleNamespace(percent=93, total=400 << 20)
    monkeypatch.setattr("psutil.virtual_memory", lambda: small_and_full)
    hog = "python -c 'import time; held = b\"x\" * (150 << 20); time.sleep(999)'"
    project.configure({"gates.qa.command": f"test ! -e greedy || {hog}"})
    attempt(project, {"greedy": ""})
    assert "and the machine was running out" in project.task("a").reason
