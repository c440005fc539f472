"""In the sandbox, a task's files take the place of the user's checkout, in any layout."""

import os
import subprocess
import sys
from threading import Event

import pytest

from lifecycle.errors import BadInput
from rota.project import preflight
from rota.project.project_file import find_project_file
from tests.support.files import write
from tests.support.project import Project
from tests.support.repo import Repo
from workshop.errors import SetupFailed, WorkspaceError
from workshop.folders import ProjectFolder
from workshop.jobs.attempt.preparation import agents_md
from workshop.sandbox.access import Access
from workshop.workspace import NoActor, Workspace

PRIVATE = "only-in-the-checkout"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("ROTA_HOME", str(tmp_path / "state"))
    return folder


def plant(path, text=PRIVATE):
    return write(path, text)


def settings_in(folder, keys=None):
    Project(Repo(folder)).configure({"sandbox.mode": "require", **(keys or {})})
    return preflight.runnable(find_project_file(folder))


def workspace_with(settings):
    return Workspace(ProjectFolder.of("p"), "one", settings, Event(), NoActor())


def gate(workspace):
    return workspace.check_out_for_gate(workspace.target_tip()[0], "task")


def editable_install(environment, source):
    """What `pip install -e` leaves: an environment that names the checkout's path."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    plant(next(environment.glob("lib/*/site-packages")) / "editable.pth", str(source))


def test_with_an_editable_install_qa_judges_the_tasks_code(project, repo, monkeypatch):
    package = {"src/shop/__init__.py": "from shop._version import V\nPRICE = 1\n"}
    repo.commit({**package, ".gitignore": "_version.py\n"})
    plant(repo.path / "src/shop/_version.py", "V = 1")
    editable_install(repo.path / ".venv", repo.path / "src")
    plant(repo.path / ".venv/lib/other/_version.py")
    monkeypatch.setenv("PATH", str(repo.path / ".venv/bin"), prepend=os.pathsep)
    project.configure({"sandbox.mode": "require", "gates.qa.command": "python -c 'import shop'"})
    project.add("broken", command="echo 'def (' >> src/shop/__init__.py")
    check = "python -c 'import shop; assert shop.PRICE == 2'"
    project.add("good", command="sed -i s/1/2/ src/shop/__init__.py", check=check)
    project.crew(max_gate_corrections=0).settle()
    assert project.statuses() == {"broken": "blocked", "good": "merged"}
    assert "SyntaxError" in project.task("broken").reason
    assert repo.files() == [".gitignore", "README", "src/shop/__init__.py"]


@pytest.mark.parametrize(
    "layout",
    [
        *("under /tmp", "in home", "through a link", "linked worktree", "nested worktree"),
        *("separate git folder", "by URL", "clone of a bare one", "subfolder", "holds ROTA_HOME"),
    ],
)
def test_nothing_of_the_checkout_is_in_reach(layout, tmp_path, home, monkeypatch):
    main = Repo.create((tmp_path if layout == "under /tmp" else home / "code") / "shop")
    main.git("config", "remote.mine.url", PRIVATE)
    folder, config, keys = main.path, main.path / ".git/config", {}
    match layout:
        case "through a link":
            (folder := home / "link").symlink_to(main.path)
        case "linked worktree" | "nested worktree":
            folder = (main.path if "nested" in layout else home) / "feature"
            main.git("worktree", "add", "-q", str(folder))
        case "separate git folder":
            main.git("init", "-q", "--separate-git-dir", str(home / "git"))
            config = home / "git/config"
        case "by URL":
            keys = {"project.repo": f"file://{main.path}"}
        case "clone of a bare one":
            main.git("clone", "-q", "--bare", ".", bare := str(tmp_path / "server.git"))
            main.git("remote", "add", "origin", bare)
            keys = {"project.repo": f"file://{bare}"}
        case "subfolder":
            folder = main.path / "tools"
        case "holds ROTA_HOME":
            monkeypatch.setenv("ROTA_HOME", str(main.path / "state"))
    private = [plant(place / name) for place in (main.path, folder) for name in (".env", "README")]
    private += [config, plant(ProjectFolder.of("p").path / "token")]
    workspace = workspace_with(settings_in(folder, keys))
    output = gate(workspace).run(f"pwd -P; git log; cat {' '.join(map(str, private))}").output
    assert output.startswith(f"{main.path if layout == 'subfolder' else folder.resolve()}\n")
    assert "A person's commit" in output
    assert "A repository." in output
    assert PRIVATE not in output


def test_of_a_repository_that_only_holds_the_settings_only_a_named_script_is_seen(repo, home):
    other = Repo.create(home / "operations", files={"coder.sh": "echo ran"})
    other.git("config", "remote.origin.url", PRIVATE)
    plant(other.path / ".env")
    repo.git("clone", "-q", "--bare", ".", bare := str(home / "server.git"))
    shell = gate(workspace_with(settings_in(other.path, {"project.repo": bare})))
    script = f"sh {other.path}/coder.sh"
    assert shell.granted(Access.to_run(script)).run(script).output == "ran\n"
    for name in (".env", ".git/config"):
        assert "No such file" in shell.run(f"cp {other.path / name} copy").output


def test_a_tracked_env_file_is_the_tasks_own(repo):
    repo.commit({".env": "DEBUG=1"})
    plant(repo.path / ".env")
    assert gate(workspace_with(settings_in(repo.path))).run("cat .env").output == "DEBUG=1"


def test_a_node_without_the_checkout_works_unless_files_are_to_be_copied(repo, tmp_path):
    repo.commit({".gitignore": ".env"})
    plant(repo.path / ".env")
    settings = settings_in(repo.path, {"workspace.copy": [".env"]})
    project = settings.project.model_copy(update={"checkout": str(tmp_path / "absent")})
    settings = settings.model_copy(update={"project": project})
    with pytest.raises(WorkspaceError, match=r"workspace.copy: .*\.env is not on"):
        gate(workspace_with(settings))
    nothing = settings.workspace.model_copy(update={"copied": []})
    assert (
        gate(workspace_with(settings.model_copy(update={"workspace": nothing}))).run("ls README").ok
    )


def test_untracked_tools_are_lent_and_never_become_part_of_a_change(
    project, repo, home, monkeypatch
):
    repo.commit({"bin/tool": "tracked"})
    editable_install(home / ".environments/shop", repo.path)
    (repo.path / ".venv").symlink_to(home / ".environments/shop")
    plant(repo.path / "lib/built")
    monkeypatch.setenv("PATH", str(repo.path / "bin"), prepend=os.pathsep)
    script = plant(repo.path / "mine/coder.sh", "git rm -qr bin; ! touch .venv/made")
    qa = "test ! -e bin -a ! -e lib && .venv/bin/python -V"
    project.configure({"sandbox.mode": "require", "gates.qa.command": qa})
    project.add("a", command=f"sh {script}", touches=["bin/"])
    project.crew().settle()
    assert repo.files() == ["README"]


@pytest.mark.parametrize(
    ("setup", "keep", "active"),
    [
        ("mkdir .venv", [], False),
        ("mkdir .venv", [".venv"], True),
        (f"{sys.executable} -m venv --without-pip .venv", [], True),
    ],
    ids=["not active", "kept", "a usual command"],
)
def test_set_up_may_build_an_environment_of_its_own(repo, monkeypatch, setup, keep, active):
    editable_install(repo.path / ".venv", repo.path)
    plant(repo.path / ".venv/include/users")
    if active:
        monkeypatch.setenv("VIRTUAL_ENV", str(repo.path / ".venv"))
    keys = {"workspace.setup": f"{setup} && touch .venv/own", "workspace.keep": keep}
    shell = gate(workspace_with(settings_in(repo.path, keys)))
    assert shell.run("test -e .venv/own -a ! -e .venv/include/users").ok


def test_set_up_that_writes_to_the_users_environment_is_told_the_remedy(repo):
    editable_install(repo.path / ".venv", repo.path)
    workspace = workspace_with(settings_in(repo.path, {"workspace.setup": "touch .venv/bin/new"}))
    with pytest.raises(SetupFailed, match=r"(?s)Read-only.*workspace\.install"):
        gate(workspace)


def test_an_extension_that_was_built_in_the_checkout_is_named_and_not_used(repo):
    repo.commit({"src/fast.c": "", ".gitignore": "*.so"})
    plant(repo.path / "src/fast.abi3.so")
    settings = settings_in(repo.path)
    assert ["src/fast.abi3.so" in warning for warning in preflight.warnings(settings)] == [True]
    assert gate(workspace_with(settings)).run("ls src").output == "fast.c\n"


def test_the_coder_reads_each_agents_file_down_to_its_folder(repo):
    tip = repo.commit({"AGENTS.md": "Root", "a/b/AGENTS.md": "Own", "c/AGENTS.md": "Other"})
    workspace = workspace_with(settings_in(repo.path, {"project.folder": "./a/b/"}))
    workspace.target_tip()
    assert agents_md(workspace, tip) == "From AGENTS.md:\n\nRoot\n\nFrom a/b/AGENTS.md:\n\nOwn\n"


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("workspace.copy", ["absent"], "absent does not exist"),
        ("workspace.copy", ["README"], "git tracks README"),
        ("workspace.copy", ["loose"], "loose is not ignored"),
        ("workspace.copy", ["../x"], "name a path inside"),
        ("workspace.copi", [], "copy"),
        ("project.folder", "absent", "main has no folder absent"),
        ("project.folder", "../x", "name a folder"),
        ("project.checkout", "..", "not a git checkout"),
    ],
)
def test_a_wrong_path_is_refused_before_anything_starts(repo, key, value, cause):
    plant(repo.path / "loose")
    with pytest.raises(BadInput, match=rf"rota\.toml:\d+: {key}.*{cause}"):
        settings_in(repo.path, {key: value})


def test_a_copy_does_not_follow_a_link_that_a_change_put_in_its_way(repo, home):
    repo.commit({".gitignore": ".env"})
    plant(repo.path / "config/.env")
    workspace = workspace_with(settings_in(repo.path, {"workspace.copy": ["config/.env"]}))
    other = Repo(home / "other")
    repo.git("clone", "-q", ".", str(other.path))
    (other.path / "config").symlink_to(home)
    other.git("add", "config")
    other.git("commit", "-qm", "Link")
    other.git("push", "-q", "origin", "HEAD:refs/heads/rota/integration")
    assert gate(workspace).run("test -L config").ok
    assert not (home / ".env").exists()
