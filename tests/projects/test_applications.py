"""Real projects whose tests need a database, or that have many packages."""

import os
import shutil

from tests.projects.sources import run

DJANGO_LTREE = (
    "django-ltree",
    "0.7.0",
    "22f29f8279e948cb57ed47f6e4379dfff16b038ce648c780b8ff3fe634ab166d",
)


def test_django_with_the_postgresql_of_its_ci(sources, user_of):
    user_of(sources.pypi(*DJANGO_LTREE)).lands_good_and_blocks_bad(
        "django_ltree/lookups.py", '"@>"', '"<@"', "test_lookups_ancestors", "#"
    )


def test_fastapi_with_tests_that_skip_themselves_outside_compose(sources, user_of):
    sha256 = "76ded8388e7341698f1d75c1d6fa3f159ca168d2dcc5b74b977dade00d09ecc2"
    files = sources.pypi("notifika", "0.1.1", sha256)
    user_of(files).lands_good_and_blocks_bad(
        "src/notifika/postgres.py", "delivered_at=$2", "sent_at=$2", "store_roundtrip", "#"
    )


def test_node_with_the_redis_of_its_ci(sources, user_of):
    files = sources.npm("mqemitter-redis", "7.2.1")
    (files / ".gitignore").write_text("node_modules\n")  # npm packs none
    (files / "test/own.js").unlink()  # these are timed, and one tries an address outside loopback
    user_of(files).lands_good_and_blocks_bad(
        "mqemitter-redis.js", "exports.MQEmitterRedisPrefix", "exports.Prefix", "not a constructor"
    )


def test_a_pnpm_workspace_whose_packages_are_built_and_have_different_runners(
    sources, user_of, tmp_path, monkeypatch
):
    run("npm install --silent --no-audit --prefix tools pnpm@9.4.0", tmp_path)  # which it pins
    monkeypatch.setenv("PATH", str(tmp_path / "tools/node_modules/.bin"), prepend=os.pathsep)
    package, version = "golang-github-withfig-autocomplete-tools", "0.0~git20241029.747689a+ds-2"
    files = sources.debian_source(package, version)
    for folder in ("cli", "integrations"):  # they take minutes to build, and one leaves a server
        shutil.rmtree(files / folder)
    user_of(files).lands_good_and_blocks_bad(
        "generators/src/resolve.ts", '"~", homeDir', '"~", ""', "filepaths.test.ts"
    )
