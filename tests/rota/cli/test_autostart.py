import subprocess

import pytest


@pytest.fixture
def config(tmp_path, monkeypatch):
    folder = tmp_path / 'my "100%" config'
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    return folder


def test_the_unit_holds_no_key_starts_no_fleet_that_was_down_and_is_removed_again(
    project, config, monkeypatch
):
    monkeypatch.setenv("ROTA_GITHUB_TOKEN", "not-for-the-unit")
    monkeypatch.setenv("FTP_PROXY", "http://me:not-for-the-unit@localhost:9")
    monkeypatch.setenv("ROTA_SLACK_URL", "http://localhost:9/not-for-the-unit")
    monkeypatch.setenv("GOPHER_PROXY", "me:short@localhost:9")
    project.cli("autostart")
    said = project.cli("autostart")
    assert "FTP_PROXY" in said and "ROTA_SLACK_URL" in said

    (link,) = config.glob("systemd/user/default.target.wants/*")
    text = link.read_text()
    assert "not-for-the-unit" not in text and "ROTA_DATABASE_URL" not in text
    assert "me:short" not in text and "ROTA_HOME=" in text
    assert f"WorkingDirectory={project.folder}/\n" in text and "rota up --if-lost\n" in text
    assert "was not up" in project.cli("up", "--if-lost")

    assert "Removed" in project.cli("autostart", "--remove")
    assert not list(config.rglob("*.service"))


@pytest.mark.long  # a container may have no systemd
def test_systemd_accepts_the_unit(project, config, tmp_path):
    project.cli("autostart")
    verify = ["systemd-analyze", "--user", "verify", *config.glob("systemd/user/*.service")]
    variables = {"XDG_RUNTIME_DIR": str(tmp_path), "HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(verify, env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
