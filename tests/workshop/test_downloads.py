"""What a gate's package caches hold when a check begins."""

import os

import pytest

from workshop.install.downloads import Downloads
from workshop.install.mirror import listing

CRATE = ".cargo/registry/src/index/itoa-1.0/lib.rs"


@pytest.fixture
def caches(tmp_path):
    return tmp_path / "caches"


def fill(caches, *names):
    for name in names:
        (caches / name).parent.mkdir(parents=True, exist_ok=True)
        (caches / name).write_text("sound")


def files(caches):
    return sorted(str(path.relative_to(caches)) for path in caches.rglob("*") if path.is_file())


def test_downloads_are_kept_and_what_was_installed_or_built_is_not(caches):
    downloaded = [".cache/uv/wheels-v5/pypi/six", CRATE, ".m2/repository/org/junit/5/a.jar"]
    fill(caches, *downloaded, ".cache/pypoetry/virtualenvs/shop/six.py")
    fill(caches, ".cache/uv/sdists-v9/path/shop.whl", ".m2/repository/org/shop/1/shop.jar")
    fill(caches, ".m2/repository/org/shop/maven-metadata-local.xml")
    Downloads(caches, "fetch").save("tip")
    Downloads(caches, "fetch").restore({})
    assert files(caches) == downloaded


def test_only_what_was_changed_is_put_back(caches, tmp_path):
    fill(caches, CRATE, ".cache/pip/untouched", ".cache/pip/deleted", "go/pkg/mod/a/file")
    fill(tmp_path / "elsewhere", "other")
    Downloads(caches, "fetch").save("tip")
    before, untouched = files(caches), (caches / ".cache/pip/untouched").stat().st_ctime_ns

    was = (caches / CRATE).stat()
    (caches / CRATE).write_text("spoil")
    os.utime(caches / CRATE, ns=(was.st_atime_ns, was.st_mtime_ns))
    (caches / ".cache/pip/deleted").unlink()
    (caches / "go/pkg/mod/a").rename(caches / "go/moved")
    (caches / "go/pkg/mod/a").symlink_to(tmp_path / "elsewhere")
    fill(caches, ".cache/pip/added")

    assert not Downloads(caches, "fetch").is_behind()
    (caches / ".cache/pip/added").write_bytes(bytes(300_000))
    assert Downloads(caches, "fetch").is_behind()
    Downloads(caches, "fetch").restore({})
    assert files(caches) == before
    assert (caches / CRATE).read_text() == "sound"
    assert (caches / ".cache/pip/untouched").stat().st_ctime_ns == untouched
    assert files(tmp_path / "elsewhere") == ["other"]


def test_another_set_up_starts_from_nothing(caches):
    fill(caches, CRATE)
    Downloads(caches, "fetch").save("tip")
    Downloads(caches, "fetch less").restore({})
    assert files(caches) == []


def test_downloads_are_not_written_through_a_link_that_an_install_made(caches, tmp_path):
    fill(caches, CRATE)
    Downloads(caches, "fetch").save("tip")
    for folder in ("elsewhere", "installed/.cargo/registry"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "installed/.cargo/registry/src").symlink_to(tmp_path / "elsewhere")
    Downloads(caches, "fetch").restore(listing(tmp_path / "installed"))
    assert files(tmp_path / "elsewhere") == []
