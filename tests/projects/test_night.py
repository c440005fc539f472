"""A night on a Django project with PostgreSQL, with a whole fleet and the default gates."""

import json
import os
import re
import shlex
import time
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict

from rota import Rota
from tests.projects.sources import run
from tests.projects.test_applications import DJANGO_LTREE
from tests.support import night
from tests.support.repo import TARGET

MIGRATIONS, SHARED = "django_ltree/migrations", "django_ltree/paths.py"
_TO_CONNECT = ("host", "port", "user", "password")
_MODEL = "\n\nclass {name}(TreeModel):\n    id = models.AutoField(primary_key=True)\n"
_MODEL_TEST = """from django_ltree.models import {name}


def test_a_root_is_stored(db):
    root = {name}.t_objects.create_child()
    assert {name}.t_objects.get() == root
"""
_FUNCTION = '\n\ndef {name}(path):\n    return f"{{path}}.{name}"\n'
_FUNCTION_TEST = """from {module} import {name}


def test_it_adds_its_label():
    assert {name}("top") == "top.{name}"
"""
_THEIR_MIGRATION = """from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("django_ltree", "{last}")]
    operations = [migrations.RunSQL("CREATE SEQUENCE {name}")]
"""


def additions(name, kind):
    test = f"tests/test_{name}.py"
    if kind == night.MIGRATION:
        texts = {"django_ltree/models.py": _MODEL, test: _MODEL_TEST}
        return {file: text.format(name=name.title()) for file, text in texts.items()}
    source = SHARED if kind == night.SHARED_FILE else f"django_ltree/{name}.py"
    names = {"name": name, "module": source.removesuffix(".py").replace("/", ".")}
    return {source: _FUNCTION.format(**names), test: _FUNCTION_TEST.format(**names)}


def migrations(repo):
    return sorted(path.stem for path in (repo.path / MIGRATIONS).glob("0*.py"))


def push_a_colleagues_commit(repo, name, kind):
    if kind == night.MIGRATION:
        *_, last = earlier = migrations(repo)
        file = f"{MIGRATIONS}/{len(earlier) + 1:04}_{name}.py"
        files = {file: _THEIR_MIGRATION.format(last=last, name=name)}
    else:
        files = additions(name, kind)
    if SHARED in files:
        files[SHARED] = (repo.path / SHARED).read_text() + files[SHARED]
    repo.commit(files, f"Add {name}")


def wait_for(condition, rota):
    while not condition():
        assert not [f"{need.summary}: {need.cause}" for need in rota.needs().items]
        time.sleep(2)


def test_twenty_tasks_land_past_twenty_commits_of_colleagues_and_ship_green(sources, user_of):
    user = user_of(sources.pypi(*DJANGO_LTREE))
    repo, settings = user.repo, user.folder / "rota.toml"
    user.types("uv lock")
    repo.git("add", "--force", "uv.lock")
    user.commit(".")
    user.rota("init", "--coder", "command")
    script = Path(__file__).with_name("night_coder.py").read_text()
    coder = json.dumps(shlex.join([".venv/bin/python", "-c", script]))
    text = settings.read_text().replace("\nagents = 1", "\nagents = 3")
    settings.write_text(text.replace('\ncommand = ""', f"\ncommand = {coder}", 1))

    with Rota(user.folder) as rota:
        for name, kind in night.TASKS.items():
            rota.add(f"Add {name}", id=name, description=json.dumps(additions(name, kind)))
        started = time.monotonic()
        try:
            user.rota("up")
            for number, kind in enumerate(night.COMMITS):
                wait_for(lambda n=number: len(repo.landed()) >= n, rota)
                push_a_colleagues_commit(repo, f"theirs{number}", kind)
            wait_for(
                lambda: len(repo.landed()) == 20 and not repo.git("log", f"{TARGET}..main"), rota
            )
        finally:
            user.rota("down")
        runs = {name: len(rota.show(name).attempts) for name in night.TASKS}
        restarts = [event for event in rota.events() if event.type == "target.restarted"]
        print(f"{time.monotonic() - started:.0f} s, {len(restarts)} restarts, coder runs: {runs}")
        assert restarts
        assert {runs[name] for name, kind in night.TASKS.items() if kind == night.OWN_FILE} == {1}
        night.ship(rota, repo)

    assert sorted(repo.landed("main")) == sorted(night.TASKS)
    assert [int(name[:4]) for name in migrations(repo)] == [*range(1, 10)]
    server = conninfo_to_dict(os.environ["ROTA_DATABASE_URL"])
    variables = [f"DJANGO_DATABASE_{key.upper()}={server[key]}" for key in _TO_CONNECT]
    said = run(f"{shlex.join(variables)} uv run pytest -v", repo.path)
    assert len(re.findall(r"tests/test_t(?:heirs)?\d+\.py.* PASSED", said)) == 37
