"""`workspace.install` runs once for its inputs, and a stale result is never used."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import get_context
from threading import Event

import pytest

from rota.project import preflight
from rota.project.project_file import find_project_file
from tests.support.files import write
from tests.support.project import Project
from workshop.errors import SetupFailed
from workshop.folders import ProjectFolder
from workshop.install.store import MOST_KEPT, Store
from workshop.workspace import NoActor, Workspace

# Each run leaves another `env/run`.
INSTALL = "mkdir env; cp deps.lock env; pwd > env/where; cat /proc/sys/kernel/random/uuid > env/run"


@pytest.fixture
def workspace(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("ROTA_HOME", str(tmp_path / "state"))
    repo.commit({"deps.lock": "six", "src/shop.py": ""})
    configure = Project(repo).configure

    def make(name="one", install=INSTALL, keys=None, **project):
        keys = {"workspace.install": install, "workspace.install_inputs": ["*.lock"]} | (keys or {})
        configure({"sandbox.mode": "require", **keys})
        settings = preflight.runnable(find_project_file(repo.path))
        settings = settings.model_copy(
            update={"project": settings.project.model_copy(update=project)}
        )
        return Workspace(ProjectFolder.of("p"), name, settings, Event(), NoActor())

    return make


def run(workspace, command="cat env/run"):
    result = workspace.check_out_for_gate(workspace.target_tip()[0], "task").run(command)
    assert result.ok, result.output
    return result.output.strip()


@pytest.mark.parametrize("has_checkout", [True, False])
def test_it_sees_only_its_inputs_and_runs_once_for_all_until_they_change(
    workspace, repo, has_checkout
):
    project = {} if has_checkout else {"repo": f"file://{repo.path}", "checkout": ""}
    install = (
        f"seen=$(ls -A); {INSTALL}; echo $seen > env/seen; mkdir src; touch src/made src/shop.py"
    )
    one, other = (workspace(name, install, **project) for name in ("one", "other"))
    look = 'test "$(cat env/where)" = "$PWD" && echo $(cat env/seen; ls src; git status -s)'
    assert run(one, look) == "deps.lock made shop.py"
    first = run(one)
    repo.commit({"src/shop.py": "edited"})
    assert run(other, "cat env/run src/shop.py") == f"{first}\nedited"
    repo.commit({"deps.lock": "seven"})
    assert run(one, "cat env/deps.lock") == "seven"


@pytest.mark.parametrize("mode", ["require", "off"])
def test_what_a_task_writes_into_it_reaches_no_other(workspace, mode):
    keys = {"sandbox.mode": mode}
    one, other = (workspace(name, keys=keys) for name in ("one", "other"))
    spoil = "cp -p env/deps.lock was; printf ten 1<> env/deps.lock; touch -r was env/deps.lock"
    first = run(one, f"cat env/run; {spoil}; rm env/where; touch env/added")
    untouched = (one.worktree.files / "env/run").stat().st_ctime_ns
    look = 'test "$(cat env/where)" = "$PWD" && echo $(ls env; cat env/deps.lock)'
    assert run(one, look) == run(other, look) == "deps.lock run where six"
    assert (one.worktree.files / "env/run").stat().st_ctime_ns == untouched
    assert (one.worktree.files / "env/run").read_text().strip() == first


def test_what_it_fetched_into_the_home_folder_is_there_as_it_left_it(workspace):
    install = "mkdir ~/go/pkg/mod; echo sound | tee ~/go/pkg/mod/a > ~/tool"
    one = workspace(install=install, keys={"workspace.setup": "true"})
    run(one, "echo spoiled | tee ~/go/pkg/mod/a ~/go/pkg/mod/b ~/tool")
    assert run(one, "cat ~/go/pkg/mod/* ~/tool") == "sound\nsound"


@pytest.mark.parametrize("is_on_path", [True, False])
def test_it_runs_again_after_the_interpreter_has_changed(
    workspace, tmp_path, monkeypatch, is_on_path
):
    python = write(tmp_path / "tools" / ("python3" if is_on_path else "found"), "#!/bin/sh\n")
    python.chmod(0o755)
    monkeypatch.setenv("PATH", str(python.parent), prepend=os.pathsep)
    one = workspace(install=INSTALL + ("" if is_on_path else f"; ln -s {python.parent}/f* env"))
    first = run(one)
    python.write_text("#!/bin/sh\n# A newer one.\n")
    assert run(one) != first


def test_a_failure_is_set_ups_and_is_not_kept(workspace, tmp_path):
    keys = {"sandbox.mode": "off"}
    one = workspace(install=f"{INSTALL}; test -e {tmp_path}/up && touch env/whole", keys=keys)
    with pytest.raises(SetupFailed, match=r"workspace\.install .* exited with 1"):
        run(one)
    assert (one.worktree.files / "src/shop.py").exists()
    (tmp_path / "up").touch()
    run(one, "test -e env/whole")


def test_what_it_makes_never_lands_and_the_next_coder_has_it_clean(project):
    project.repo.commit({"deps.lock": "six"})
    install = f"{INSTALL}; echo more >> deps.lock; mkdir ~/go/pkg/mod; touch ~/go/pkg/mod/a"
    keys = {"workspace.install": install, "workspace.install_inputs": ["deps.lock"]}
    project.configure({**keys, "sandbox.mode": "require"})
    project.add("a", command="touch a env/added ~/go/pkg/mod/b; git add -f env")
    project.add("b", command="echo $(ls env; ls ~/go/pkg/mod) > b")
    project.crew().settle()
    assert project.repo.files() == ["README", "a", "b", "deps.lock"]
    assert (project.repo.read("deps.lock"), project.repo.read("b")) == (
        "six",
        "deps.lock run where a",
    )


def read(store, key, install=lambda folder: (folder / "whole").touch()):
    with store.reading(key, install) as result:
        return sorted(path.name for path in result.iterdir() if not path.suffix)


def die_half_way(path):
    def install(folder):
        (folder / "half").touch()
        signal.raise_signal(signal.SIGKILL)

    read(Store(path, Event(), 60), "key", install)


def test_an_install_that_was_killed_is_never_used(tmp_path):
    process = get_context("fork").Process(target=die_half_way, args=[tmp_path])
    process.start()
    process.join()
    assert list(tmp_path.rglob("half"))
    assert read(Store(tmp_path, Event(), 60), "key") == ["whole"]


def test_of_many_that_want_one_install_only_one_runs_it(tmp_path):
    store, runs = Store(tmp_path, Event(), 60), []
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: read(store, "key", runs.append), range(8)))
    assert len(runs) == 1


def test_only_the_latest_are_kept_and_any_that_is_being_read(tmp_path):
    store = Store(tmp_path, Event(), 60)
    with store.reading("held", lambda folder: None):
        for number in range(MOST_KEPT + 3):
            read(store, str(number))
        assert len(list(tmp_path.iterdir())) == MOST_KEPT + 1
        assert (tmp_path / "held").exists()


def test_a_git_folder_that_it_makes_does_not_replace_the_worktrees(workspace, tmp_path):
    (outside := tmp_path / "outside").write_text("theirs")
    install = f"mkdir -p .git/info; ln -s {outside} .git/info/exclude"
    assert run(workspace(install=install), "git ls-files src") == "src/shop.py"
    assert outside.read_text() == "theirs"
