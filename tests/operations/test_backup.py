import json
import threading
from contextlib import closing
from datetime import UTC, date, datetime
from zipfile import ZipFile

import pytest
import requests
from msgspec import msgpack
from sqlalchemy import func, select, text
from zstandard import decompress

from inkseek.app import Inkseek
from inkseek.store import Store
from inkseek.store.backup import restore_backup, write_backup
from inkseek.store.migrations import migrate
from inkseek.store.tables.articles import site_settings
from inkseek.store.tables.collections import documents
from inkseek.store.tables.views import daily_views
from inkseek.web.factory import create_app
from tests.operations.sites import assert_serves, contents, fill
from tests.support import eventually, publish


@pytest.fixture
def file(tmp_path):
    return tmp_path / "site.backup"


def rewrite(file, change):
    with ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    change(parts)
    with ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("target", ["embedded", "services"])
def test_a_restore_gives_the_same_site_on_either_store(app, cli, make_settings, file, target):
    elsewhere = make_settings(target)
    made = fill(app)
    with app.store.write() as transaction:
        transaction.insert(daily_views, [{"day": date(2031, 2, 3), "article_id": made["id"], "views": 7}])
    style = app.settings.data / "theme" / "static" / "样式.css"
    style.parent.mkdir(parents=True)
    style.write_text("p { color: teal }")
    assert "3 articles, 1 media files, 2 documents" in cli("backup", file).stderr
    assert file.stat().st_mode & 0o077 == 0

    cli("restore", file, settings=elsewhere)
    with Inkseek(elsewhere) as restored:
        assert contents(restored) == contents(app)
        assert_serves(create_app(restored, index=False).test_client(), made)
        publish(restored, "Life goes on")
    assert (elsewhere.data / "theme" / "static" / "样式.css").read_text() == "p { color: teal }"


def test_data_is_replaced_only_when_told_to_and_a_running_server_follows(app, cli, serve, file):
    kept = publish(app, "Walrus facts", "As backed up", path="/walrus/")
    cli("backup", file)
    publish(app, "Walrus facts", "Edited later", path="/walrus/", id=kept.id)
    publish(app, "Walrus rumours", path="/rumours/")
    app.collection("later").create(public=True)
    url = serve().url
    assert "Edited later" in requests.get(f"{url}/walrus/").text

    assert "--force" in cli("restore", file, status=1).stderr
    assert requests.get(f"{url}/rumours/").status_code == 200
    cli("restore", file, "--force")

    def follows():
        page = requests.get(f"{url}/walrus/").text
        assert "As backed up" in page
        assert "rumours" not in page
        assert requests.get(f"{url}/rumours/").status_code == 404
        assert requests.get(f"{url}/api/later/_search").status_code in (401, 404)
        assert len(requests.get(f"{url}/api/articles/_suggest?q=walrus").json()["suggestions"]) == 1
        return requests.get(f"{url}/api/articles/_search?q=backed").json()["hits"]["total"]["value"] == 1

    eventually(follows)


def test_a_site_that_was_only_served_counts_as_empty(app, cli, client, file):
    cli("backup", file)
    for path in ("/", "/search?q=anything", "/admin"):
        client.get(path, follow_redirects=True)
    app.indexer.catch_up()
    cli("restore", file)


def test_a_backup_is_one_moment_while_the_site_is_written(app, make_settings, tmp_path):
    pairs, done = app.collection("pairs").create(), threading.Event()

    def write():
        while not done.is_set():
            pairs.add([{"side": "left"}, {"side": "right"}], wait=False)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        for number in range(4):
            size = app.collections.count(pairs.definition)
            eventually(lambda size=size: app.collections.count(pairs.definition) > size)
            write_backup(app.store, tmp_path / str(number))
    finally:
        done.set()
        writer.join()
    for number in range(4):
        with Inkseek(make_settings("embedded")) as restored, restored.store.read() as connection:
            restore_backup(restored.store, tmp_path / str(number))
            stored = connection.scalar(select(func.count()).select_from(documents))
            assert stored == restored.collections.count(restored.collections.get("pairs")) > 0
            assert stored % 2 == 0


def without_zstd(parts):
    manifest = json.loads(parts["manifest.json"])
    del manifest["zstd"]
    parts["manifest.json"] = json.dumps(manifest)
    parts |= {name: decompress(part) for name, part in parts.items() if name.startswith("tables/")}


def test_a_backup_that_only_the_zip_compresses_restores(app, cli, file):
    publish(app, "Before", wait=False)
    cli("backup", file)
    rewrite(file, without_zstd)
    publish(app, "After", wait=False)
    cli("restore", file, "--force")
    assert [article.title for article in app.articles.all()] == ["Before"]


def cut_short(file):
    file.write_bytes(file.read_bytes()[:-200])


def flip_a_byte(file):
    with ZipFile(file) as archive:
        part = archive.getinfo("tables/article_texts/0")
    content = bytearray(file.read_bytes())
    content[part.header_offset + 30 + len(part.filename) + part.compress_size // 2] ^= 0x55
    file.write_bytes(content)


def from_the_future(parts):
    parts["manifest.json"] = json.dumps(json.loads(parts["manifest.json"]) | {"revision": "9999"})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (cut_short, "damaged"),
        (flip_a_byte, "damaged"),
        (lambda file: rewrite(file, lambda parts: parts.update({"tables/articles/0": b"rows"})), "damaged"),
        (
            lambda file: rewrite(file, lambda parts: parts.pop("tables/articles/0")),
            "rows of articles are missing",
        ),
        (lambda file: rewrite(file, from_the_future), "newer release"),
        (lambda file: file.write_text("title,body\n"), "no Inkseek backup"),
        (lambda file: file.unlink(), "There is no file"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(app, cli, file, damage, message):
    publish(app, "Before", "Some words. " * 50, wait=False)
    cli("backup", file)
    publish(app, "After", wait=False)
    before = contents(app)
    damage(file)
    assert message in cli("restore", file, "--force", status=1).stderr
    assert contents(app) == before


@pytest.mark.embedded
def test_a_backup_replaces_an_older_one_and_nothing_else(app, cli, file, tmp_path):
    cli("backup", file)
    cli("backup", file)
    assert "left alone" in cli("backup", app.settings.data / "inkseek.db", status=1).stderr
    assert "is a folder" in cli("backup", tmp_path, status=1).stderr
    assert "Cannot write" in cli("backup", file / "below", status=1).stderr
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.embedded
def test_a_theme_that_differs_is_set_aside(app, cli, file):
    cli("backup", file)
    (app.settings.data / "theme").mkdir()
    (app.settings.data / "theme" / "work.css").write_text("p {}")
    cli("restore", file)
    assert [path.parent.name[:14] for path in app.settings.data.glob("theme*/*")] == ["theme-replaced"]


def test_a_migration_first_takes_a_backup_that_restores(settings, cli, make_settings):
    with closing(Store(settings)) as store:
        migrate(store, print, "0002")
        with store.write() as transaction:
            transaction.insert(site_settings, [{"name": "titles", "value": {"en": "From an old release"}}])
    started = datetime.now(UTC)
    Inkseek(settings).close()

    [file] = settings.data.glob("before-migration-0002*")
    with ZipFile(file) as archive:  # as the first release reads it
        assert "From an old release" in str(msgpack.decode(archive.read("tables/site_settings/0")))
    with Inkseek(make_settings("embedded")) as restored:
        assert restore_backup(restored.store, file).made_at >= started
        assert restored.site.current.title("en") == "From an old release"


def test_other_tables_in_the_database_are_left_alone(app, cli, file):
    with app.store.write() as transaction:
        transaction.execute(text("CREATE TABLE invoices AS SELECT 5 AS amount"))
    cli("backup", file)
    cli("restore", file)
    with app.store.read() as connection, ZipFile(file) as archive:
        assert connection.scalar(text("SELECT amount FROM invoices")) == 5
        assert not [name for name in archive.namelist() if "invoices" in name]


@pytest.mark.embedded
def test_a_backup_from_the_wrong_folder_does_not_replace_the_real_one(app, cli, file, tmp_path):
    publish(app, "Precious", wait=False)
    cli("backup", file)
    before = file.read_bytes()
    assert "Check --data" in cli("backup", file, "--data", tmp_path / "mistyped", status=1).stderr
    assert file.read_bytes() == before
