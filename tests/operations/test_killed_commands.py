"""What a command had begun is gone soon after it is killed."""

import os
import signal
import subprocess
import sys

import pytest
from sqlalchemy import func, select

from inkseek.collections.generations import remove_leftovers
from inkseek.collections.loading import Load
from inkseek.collections.options import CollectionOptions
from inkseek.store.scratch import scratch_folder
from inkseek.store.tables.collections import documents
from tests.support import environment_of, eventually

# Runs a command that stops for good when it comes to one function.
STALLING = """
import pkgutil, sys, time
from inkseek.cli import main
owner, name = sys.argv[1].rsplit(".", 1)
setattr(pkgutil.resolve_name(owner), name, lambda *_: print("stalled", flush=True) or time.sleep(600))
main(sys.argv[2:])
"""


@pytest.fixture
def kill(settings):
    def kill(number, function, *arguments):
        command = [sys.executable, "-c", STALLING, function, *map(str, arguments)]
        with subprocess.Popen(
            command, env=os.environ | environment_of(settings), stdout=subprocess.PIPE
        ) as process:
            assert process.stdout.readline() == b"stalled\n"
            process.send_signal(number)

    return kill


def scratch_in(folder):
    return [*folder.glob(".inkseek-*"), *folder.glob("load-*")]


def rows(app):
    with app.store.read() as connection:
        return connection.scalar(select(func.count()).select_from(documents))


@pytest.mark.embedded
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_backup(app, cli, kill, tmp_path, number):
    kill(number, "inkseek.store.backup.dump._write_table", "backup", tmp_path / "site.backup")
    assert bool(scratch_in(tmp_path)) == (number == signal.SIGKILL)
    cli("backup", tmp_path / "site.backup")
    assert [path.name for path in tmp_path.iterdir()] == ["site.backup"]


@pytest.mark.embedded
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_an_import(app, kill, tmp_path, number):
    (tmp_path / "post.md").write_text("# Walrus")
    kill(number, "inkseek.importers.run.open_source", "import", tmp_path)
    assert bool(scratch_in(app.settings.data)) == (number == signal.SIGKILL)
    with app.indexer.offering():
        eventually(lambda: not scratch_in(app.settings.data))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_load(app, kill, tmp_path, number):
    (file := tmp_path / "boats.jsonl").write_text('{"name": "Sloop"}')
    kill(number, "inkseek.collections.loading.Load._switch", "load", "boats", file)
    assert rows(app) == (number == signal.SIGKILL)
    with app.indexer.offering():
        eventually(lambda: not rows(app) and not scratch_in(app.settings.data))
        eventually(lambda: app.search_engine.uids() | app.suggest_engine.uids() <= {"articles"})


def test_a_load_that_still_runs_is_left_alone(app):
    def index(definition):
        remove_leftovers(app.store)
        app.indexer.wait(definition)

    Load(app.store, "boats", CollectionOptions(), "create").run([(1, "1", {"name": "Sloop"})], index)
    assert app.collection("boats").search("sloop").total == 1


def test_a_folder_in_use_is_left_alone(tmp_path):
    with scratch_folder(tmp_path) as first, scratch_folder(tmp_path) as second:
        assert first.is_dir()
        assert second.is_dir()
    assert list(tmp_path.iterdir()) == []
