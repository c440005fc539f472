"""A coder for django-ltree that knows only its prompt, and gives up if that does not say enough.

A task's description holds JSON: the text to add to the end of each file.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

CLASH = re.compile("Conflicting migrations|nonexistent parent node")


def add(files):
    for name, text in files.items():
        with Path(name).open("a") as file:
            file.write(text)


def make_migration(name):
    for old in Path("django_ltree/migrations").glob(f"*_{name}.py"):
        old.unlink()
    django = [".venv/bin/python", "-m", "django", "makemigrations", "django_ltree"]
    subprocess.run([*django, "--settings=tests.conf.settings", f"--name={name}"], check=True)


def main(prompt):
    task = re.match(r"# Task (\w+)", prompt)[1]
    files = json.loads(re.search(r"(?m)^\{.*\}$", prompt)[0])
    findings = prompt.partition("## Findings to fix")[2]
    if "already hold the work" in prompt:
        left_out = re.findall(r"(?m)^\+\+\+ b/(.*)", findings) if "left out" in findings else []
        if not (left_out or CLASH.search(findings)):
            sys.exit(f"The prompt does not say what to mend:\n{findings}")
        add({name: files[name] for name in left_out})
    else:
        add(files)
    if "django_ltree/models.py" in files:
        make_migration(task)


if __name__ == "__main__":
    main(sys.stdin.read())
