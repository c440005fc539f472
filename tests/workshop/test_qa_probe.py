"""With the source spoiled, QA must go red."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from lifecycle.gates.qa_probe import ProbeResult
from lifecycle.gates.steps import without_linters
from rota.project import preflight
from rota.project.project_file import find_project_file
from workshop.errors import Stopped
from workshop.jobs.checking import probe
from workshop.jobs.checking.break_source import MARK, source_among, spoiled
from workshop.jobs.checking.qa_probe import prove_qa_can_fail

CHECK = "python -S tests/check.py"
SHOP = {
    "src/shop.py": "PRICE = 3\n",
    "tests/check.py": "import shop\n\nassert shop.PRICE == 3\n",
}


def prove(project, qa, setup="", stop=False):
    project.repo.commit(SHOP)
    project.configure({"gates.qa.command": qa, "workspace.setup": setup})
    settings = preflight.runnable(find_project_file(project.folder))
    with probe.trial_workspace(project.name, settings) as workspace:
        tip, _ = workspace.target_tip()
        if stop:
            workspace.stop.set()
        return prove_qa_can_fail(workspace, tip, "main")


@pytest.mark.parametrize(
    ("qa", "setup"),
    [
        (f"PYTHONPATH=src {CHECK}", ""),
        (f"PYTHONPATH=built {CHECK}", "cp -r src built"),
        (f"PYTHONPATH=src {CHECK}", "PYTHONPATH=src python -BS -c 'import shop'"),
    ],
    ids=["directly", "through a copy that set-up makes", "where set-up runs the source too"],
)
def test_qa_that_runs_the_source_can_fail(project, qa, setup):
    assert prove(project, qa, setup).result is ProbeResult.CAN_FAIL


def test_qa_that_fails_and_then_hangs_is_not_waited_for(project, monkeypatch):
    monkeypatch.setattr("workshop.gates.running._SPARE_SECONDS", 3)
    project.use_sandbox(True)
    assert prove(project, f"PYTHONPATH=src {CHECK} || sleep 900").result is ProbeResult.CAN_FAIL


def test_blind_qa_that_is_slow_on_spoiled_source_is_not_taken_for_failing(project, monkeypatch):
    def hardly_any(shell, _):
        return replace(shell, timeout=0.2)

    monkeypatch.setattr("workshop.jobs.checking.qa_probe.with_patience", hardly_any)
    assert prove(project, "sleep 0.5").result is ProbeResult.STAYS_GREEN


@pytest.mark.parametrize(
    ("qa", "cause"),
    [
        (f"PYTHONPATH=src {CHECK} || true", "`|| true`"),
        (f"PYTHONPATH=src {CHECK}; date", "still exits with 0"),
        (f"PYTHONPATH=CHECKOUT/src {CHECK}", "copy of the code in place of src/shop.py"),
        (f"ruff check --select EM src && PYTHONPATH=CHECKOUT/src {CHECK}", "copy of the code"),
    ],
)
def test_qa_that_stays_green_is_given_a_likely_cause(project, qa, cause):
    proof = prove(project, qa.replace("CHECKOUT", str(project.repo.path)))
    assert proof.result is ProbeResult.STAYS_GREEN
    assert cause in proof.detail


def test_an_editable_install_of_the_checkout_is_named_where_there_is_no_sandbox(project, tmp_path):
    python = tmp_path / "env/bin/python"
    packages = tmp_path / "env/lib/python{}.{}/site-packages".format(*sys.version_info)
    (packages / "shop-1.dist-info").mkdir(parents=True)
    python.parent.mkdir()
    python.symlink_to(Path(sys.executable).resolve())
    (tmp_path / "env/pyvenv.cfg").write_text(f"home = {python.resolve().parent}\n")
    (packages / "shop.pth").write_text(f"{project.repo.path}/src\n")
    origin = {"url": project.repo.path.as_uri(), "dir_info": {"editable": True}}
    (packages / "shop-1.dist-info/direct_url.json").write_text(json.dumps(origin))
    proof = prove(project, f"{python} tests/check.py")
    assert proof.result is ProbeResult.STAYS_GREEN
    assert "editable install that points at your checkout" in proof.detail


@pytest.mark.parametrize(
    ("qa", "setup", "why"),
    [
        ("false", "", "before anything is spoiled"),
        ("true", "exit 3", "exited with 3"),
        ("true", "PYTHONPATH=src python -BS -c 'import shop'", "fails on spoiled source"),
        ("cat src/shop.py", "", "no source"),
    ],
)
def test_a_proof_that_cannot_be_made_says_why(project, qa, setup, why):
    proof = prove(project, qa, setup)
    assert proof.result is ProbeResult.UNKNOWN
    assert why in proof.detail


def test_with_no_sandbox_nothing_spoiled_stays_installed(project):
    prove(project, f"PYTHONPATH={project.signals} {CHECK}", f"cp src/*.py {project.signals}")
    assert (project.signals / "shop.py").read_text() == SHOP["src/shop.py"]


def test_a_proof_can_be_stopped(project):
    with pytest.raises(Stopped):
        prove(project, "sleep 600", stop=True)


def test_only_the_source_in_the_projects_folder_is_spoiled():
    source = ["cart/price.py", "index.js", "src/lib.rs", "sum.go", "src/main/java/Cart.java"]
    others = """
        tests/helper.py cart/test_price.py conftest.py setup.py check.py index.test.js test.js
        jest.config.js .eslintrc.js index.d.ts build.rs sum_test.go src/test/java/Util.java
        scripts/qa.py ci.sh pyproject.toml README.md
    """.split()  # noqa: SIM905
    paths = [f"tests/app/{path}" for path in source + others] + ["other/price.py"]
    found = source_among(paths, "tests/app", ["make && python ./check.py"])
    assert found == [f"tests/app/{path}" for path in source]


def test_shell_scripts_are_source_where_there_is_no_other():
    assert source_among(["greet.sh", "qa.sh"], "", ["sh qa.sh"]) == ["greet.sh"]


def test_a_script_fails_before_it_can_leave():
    script = b'import sys\nif __name__ == "__main__":\n    sys.exit(0)\n'
    with pytest.raises(RuntimeError, match=MARK):
        exec(spoiled("tool.py", script), {"__name__": "__main__"})


@pytest.mark.parametrize(
    ("commands", "kept"),
    [
        (["uv run ruff check . && uv run pytest -q"], ["uv run pytest -q"]),
        (["cd web && npm run lint && npm test", "cargo clippy"], ["cd web && npm test"]),
        (["ruff check .; pytest"], ["ruff check .; pytest"]),
        (["mypy"], ["mypy"]),
    ],
)
def test_linters_are_left_out_of_the_proof_unless_they_are_all_of_qa(commands, kept):
    assert without_linters(commands) == kept
