import pytest
from click.testing import CliRunner

from inkseek.cli import main
from inkseek.settings import load_settings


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
        ('cache_mb = "lots"', "cache_mb"),
        ('redis_url = "user:hunter2@localhost"', "redis_url must start with redis://"),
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
