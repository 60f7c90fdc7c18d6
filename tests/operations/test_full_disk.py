"""A real, small file system that fills up or turns read-only. It is mounted where only the test sees it."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from benchmarks.harness.processes import running
from inkseek.app import Inkseek
from inkseek.limits import MB
from inkseek.store.backup import restore_backup
from tests.support import eventually, free_port, missing

RELEASED = Path(__file__).parents[1] / "store" / "released" / "data.zip"


class Disk:
    def __init__(self, mount, pid):
        self.mount, self.data = mount, mount / "data"
        self.seen_from_here = Path(f"/proc/{pid}/root{mount}")
        self.inside = ["nsenter", "-t", str(pid), "-U", "-m", "--preserve-credentials"]

    def command(self, *arguments):
        return [*self.inside, sys.executable, "-m", "inkseek", *map(str, arguments), "--data", str(self.data)]

    def inkseek(self, *arguments, status=0):
        result = subprocess.run(self.command(*arguments), capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout + result.stderr

    def free(self):
        return shutil.disk_usage(self.seen_from_here).free

    def fill(self):
        with suppress(OSError), (self.seen_from_here / "filler").open("ab", buffering=0) as filler:
            filler.write(bytes(self.free()))

    def make_read_only(self):
        subprocess.run([*self.inside, "mount", "-o", "remount,bind,ro", self.mount], check=True)


@pytest.fixture
def disk(tmp_path):
    """16 MB, holding the first release's data folder."""
    (mount := tmp_path / "disk").mkdir()
    if not shutil.which("unshare"):
        missing("needs Linux's unshare")
    script = 'mount -t tmpfs -o size=16m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "-rm", "sh", "-c", script, mount]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            missing("needs the right to mount in a namespace of its own")
        disk = Disk(mount, holder.pid)
        shutil.unpack_archive(RELEASED, disk.seen_from_here / "data")
        yield disk


def lines(file, count, words):
    with file.open("w") as stream:
        for number in range(count):
            text = " ".join(f"w{number}x{word}" for word in range(words))
            print(json.dumps({"id": number, "title": f"Note {number}", "text": text}), file=stream)
    return file


@pytest.mark.parametrize("count", [40_000, 9000], ids=["no room for the rows", "no room for the indexes"])
def test_a_load_that_does_not_fit_leaves_nothing(disk, tmp_path, count):
    disk.inkseek("reindex")
    before = disk.free()
    said = disk.inkseek("load", "notes", lines(tmp_path / "many.jsonl", count, 40), status=1)
    assert "disk is full" in said
    assert disk.free() > before - MB
    disk.inkseek("load", "notes", lines(tmp_path / "few.jsonl", 100, 5))
    assert "100 documents" in disk.inkseek("check")


def test_a_server_on_a_full_disk_says_so_and_recovers(disk):
    key = {"Authorization": f"Bearer {disk.inkseek('key', 'create', '--scope', 'write').split()[0]}"}
    url = f"http://127.0.0.1:{(port := free_port())}"

    def put():
        return requests.put(f"{url}/api/boats/_doc/3", json={"name": "Ketch " * 100_000}, headers=key)

    with running(disk.command("serve", "--port", port)):
        eventually(lambda: "Sloop" in requests.get(f"{url}/api/boats/_search?q=sloop").text, 90)
        disk.inkseek("reindex")
        disk.fill()
        eventually(lambda: "disk" in requests.get(f"{url}/healthz").json()["failing"])
        assert "is full" in disk.inkseek("check", status=1)
        eventually(lambda: disk.fill() or put().status_code == 507)
        assert "The moon pulls" in requests.get(f"{url}/tides/").text
        assert "Sloop" in requests.get(f"{url}/api/boats/_search?q=sloop").text

        (disk.seen_from_here / "filler").unlink()
        assert put().ok
        eventually(lambda: "Ketch" in requests.get(f"{url}/api/boats/_search?q=ketch").text)
        eventually(lambda: requests.get(f"{url}/healthz").json()["status"] == "ok")


@pytest.mark.parametrize("trouble", [Disk.make_read_only, Disk.fill])
def test_the_site_can_still_be_backed_up_and_exported(disk, tmp_path, make_settings, trouble):
    # The last write is only in the write-ahead log, as a crash leaves it.
    script = (
        "import inkseek, os, sys; inkseek.open(sys.argv[1]).site.update(titles={'en': 'Last'}); os._exit(0)"
    )
    subprocess.run([*disk.inside, sys.executable, "-c", script, disk.data], check=True)
    trouble(disk)
    disk.inkseek("backup", tmp_path / "out" / "site.backup")
    assert "articles 9" in disk.inkseek("export", tmp_path / "out" / "export")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["export", "site.backup"]
    with Inkseek(make_settings("embedded")) as app:
        restore_backup(app.store, tmp_path / "out" / "site.backup")
        assert app.site.current.title("en") == "Last"
        assert (app.settings.data / "theme/static/own.css").exists()


def test_an_older_store_that_is_read_only_is_exported(disk, tmp_path):
    disk.make_read_only()
    assert "articles 9" in disk.inkseek("export", tmp_path / "export")
    assert "Cannot write to" in disk.inkseek("reindex", status=1)
