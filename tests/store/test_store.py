import threading

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from inkseek.app import Inkseek
from inkseek.errors import BadInput, Conflict, Unavailable
from inkseek.store import Store
from inkseek.store.migrations import LATEST, REVISIONS, migrate, stored_revision
from inkseek.store.tables import all_tables
from tests.support import eventually, publish


def test_the_migrations_make_exactly_the_tables_that_the_code_declares(app):
    with app.store.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_older_data_is_backed_up_and_then_migrated(settings):
    old = Store(settings)
    migrate(old, back_up=pytest.fail, target=REVISIONS[-2])
    with old.write() as transaction:
        transaction.execute(text("""INSERT INTO site_settings VALUES ('titles', '{"en": "Kept"}')"""))
    old.close()

    with Inkseek(settings) as app, app.store.read() as connection:
        assert stored_revision(connection) == LATEST
        assert app.site.current.title("en") == "Kept"
    assert (settings.data / f"before-migration-{REVISIONS[-2]}.backup").stat().st_size > 0


def test_data_from_a_newer_release_is_refused(app, cli):
    with app.store.write() as transaction:
        transaction.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert "newer release" in cli("reindex", status=1).stderr
    with pytest.raises(Conflict, match="9999"):
        Inkseek(app.settings)


def test_a_failed_write_leaves_neither_data_nor_a_log_row(app):
    article = publish(app, "Stays", wait=False)
    before = app.store.position()
    with pytest.raises(ZeroDivisionError), app.store.write() as transaction:
        transaction.execute(text("DELETE FROM articles"))
        transaction.log("articles", article.id)
        raise ZeroDivisionError
    assert app.articles.get(article.id).title == "Stays"
    assert app.store.position() == before


def test_a_write_of_its_own_does_not_carry_a_follower_past_anothers(app):
    heard = []
    app.follower.subscribe("notes", heard.extend)
    other = Store(app.settings)
    with app.follower.lock:  # keeps the regular poll out
        for store, topic in ((other, "notes"), (app.store, "unheard"), (app.store, "unheard")):
            with store.write() as transaction:
                transaction.log(topic, "key")
        assert (heard, app.follower.position) == (["key"], app.store.position())
    other.close()


def test_a_follower_misses_no_change_among_concurrent_writers(app):
    heard = set()
    app.follower.subscribe("notes", heard.update)

    def write(writer):
        store = Store(app.settings)
        for number in range(25):
            with store.write() as transaction:
                transaction.log("notes", f"{writer}-{number}")
        store.close()

    writers = [threading.Thread(target=write, args=(name,)) for name in "abcdef"]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    eventually(lambda: heard == {f"{writer}-{number}" for writer in "abcdef" for number in range(25)})


@pytest.mark.embedded
def test_sqlite_is_told_to_flush_each_commit_to_the_drive(app):
    with app.store.read() as connection:
        assert [connection.scalar(text(f"PRAGMA {name}")) for name in ("synchronous", "fullfsync")] == [2, 1]


@pytest.mark.embedded
def test_an_old_sqlite_is_refused_by_name(settings, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr("sqlite3.sqlite_version", "3.34.1")
    with pytest.raises(BadInput, match=r"SQLite 3\.34\.1, and Inkseek needs 3\.35"):
        Store(settings)


def test_searches_that_could_not_be_counted_wait_for_the_next_flush(app, monkeypatch):
    def away(*_):
        raise Unavailable("The database is away")

    with monkeypatch.context() as patch:
        patch.setattr(app.store, "write", away)
        app.statistics.record("boats", "sloop", 0)
        app.statistics.record("boats", "Sloop", 4)
        app.statistics.flush()
    assert [each.times for empty in (False, True) for each in app.statistics.top(empty=empty)] == [2, 1]
