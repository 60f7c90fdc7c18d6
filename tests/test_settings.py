import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from click.testing import CliRunner

from inkseek.cli import main
from inkseek.errors import BadInput
from inkseek.settings import load_settings
from tests.support import free_port

# Root may write anywhere.
AS_A_USER = """
import os, inkseek.cli, inkseek.settings
if os.getuid() == 0:
    os.setuid(65534)
inkseek.cli.main()
"""


def test_a_variable_overrides_the_file(tmp_path, monkeypatch):
    (tmp_path / "inkseek.toml").write_text('\ufeffnamespace = "file"\r\ncache_mb = 7\r\n')
    monkeypatch.setenv("INKSEEK_CACHE_MB", "9")
    monkeypatch.setenv("INKSEEK_TRUSTED_PROXIES", "127.0.0.1, ::1")
    settings = load_settings(tmp_path)
    assert (settings.namespace, settings.cache_mb, settings.trusted_proxies) == (
        "file",
        9,
        ("127.0.0.1", "::1"),
    )


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ('base_ur = "https://site.example"', "Did you mean base_url?"),
        ('cache_mb = "lots"', "Correct cache_mb in /"),
        ("port = 9000", "as --port"),
        ("[server]", "The settings are base_url"),
        ('redis_url = "user:hunter2@localhost"', "It must start with redis://"),
        ('trusted_proxies = ["nginx"]', "'nginx', which is no address"),
        ("namespace = blog", "line 1"),
    ],
)
def test_a_wrong_setting_is_one_line_that_names_it(tmp_path, line, says):
    (tmp_path / "inkseek.toml").write_text(line)
    result = CliRunner().invoke(main, ["reindex", "--data", str(tmp_path)])
    assert result.exit_code == 1
    assert says in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert "hunter2" not in result.stderr


def test_a_folder_that_cannot_be_made_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    result = CliRunner().invoke(main, ["reindex", "--data", str(tmp_path / "file" / "data")])
    assert result.exit_code == 1
    assert "Choose another with --data" in result.stderr


@pytest.mark.parametrize(
    ("variable", "says"),
    [
        ("INKSEEK_CACHE_MB", "Correct cache_mb in INKSEEK_CACHE_MB"),
        ("INKSEEK_DATABASEURL", "Did you mean INKSEEK_DATABASE_URL"),
        ("INKSEEK_TRUSTED_PROXY", "Did you mean INKSEEK_TRUSTED_PROXIES"),
    ],
)
def test_a_wrong_variable_is_named(tmp_path, monkeypatch, variable, says):
    monkeypatch.setenv(variable, "lots")
    with pytest.raises(BadInput, match=says):
        load_settings(tmp_path)


def test_variables_that_no_shell_has_expanded_or_that_others_set(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("INKSEEK_DATA", "~/site")
    for name in ("INKSEEK_PORT", "INKSEEK_SERVICE_HOST", "INKSEEK_REDIS_PORT"):
        monkeypatch.setenv(name, "tcp://10.0.0.1:8000")
    assert load_settings().data == tmp_path / "site"


@pytest.mark.parametrize("name", [".", "inkseek.db", "indexer.lock", "indexes/search"])
def test_a_read_only_part_of_the_folder_is_one_line(name):
    with TemporaryDirectory() as folder:  # pytest's own are closed to other users
        data = Path(folder)
        (data / "indexes/search").mkdir(parents=True)
        (data / name).touch()
        for path in (data, *data.rglob("*")):
            path.chmod(0o555 if path == data / name else 0o777)
        command = [sys.executable, "-c", AS_A_USER, "reindex", "--data", data]
        [line] = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert line.startswith(f"Error: Cannot write to {data / name}. ")


def test_an_unreachable_service_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("INKSEEK_REDIS_URL", f"redis://127.0.0.1:{free_port()}")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/tea.md").write_text("# Tea")
    command = [sys.executable, "-m", "inkseek", "import", tmp_path / "notes", "--data", tmp_path / "data"]
    [line] = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert line.startswith("Error: ")
    assert "Redis" in line
