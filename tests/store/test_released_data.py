"""What the first release wrote opens whole: its data folder, its backups and its exports.

The files in `released/` are never written again. `released/make.py` shows what they hold.
"""

import json
import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pyotp
import pytest
from sqlalchemy import func, select

from inkseek.app import Inkseek
from inkseek.app.health import examine
from inkseek.articles.previews import PreviewLinks
from inkseek.store import Store
from inkseek.store.backup.archive import opened
from inkseek.store.backup.restore import fill_at_revision
from inkseek.store.tables import all_tables
from inkseek.web.factory import create_app
from tests.comments.readers import bring

FILES = Path(__file__).parent / "released"
MADE = json.loads((FILES / "made.json").read_text())


def id_of(name):
    return name.ljust(20, "0")


def assert_has_the_content(app):
    """All that an export holds."""
    articles = {article.title: article for article in app.articles.all()}
    assert {title: article.state for title, article in articles.items()} == {
        "Secret draft": "draft",
        "Secret plan": "scheduled",
        "Quiet note": "unlisted",
        "Secret regret": "trashed",
    } | dict.fromkeys(["Spring tides", "大潮", "About", "Elsewhere", "Knots"], "published")
    tides = articles["Spring tides"]
    assert (tides.id, tides.subtitle, tides.summary) == (id_of("tides"), "Twice a month", "Why tides swell.")
    assert (tides.author, tides.tags, tides.cover, tides.views) == ("Ada", ["sea", "月"], MADE["chart"], 3)
    assert tides.publish_at == datetime(2020, 3, 4, 5, 6, tzinfo=UTC)
    assert [each.title for each in app.articles.translations(tides)] == ["大潮"]
    assert (articles["About"].kind, articles["Elsewhere"].link) == ("page", "https://example.org/elsewhere")
    shown = app.comments.shown(articles["Knots"].id)
    assert [(each.number, each.reply_to, each.author) for each in shown] == [
        (1, None, "Reader"),
        (2, 1, "读者"),
    ]
    assert (shown[0].written_at.year, app.site.current.comments) == (2021, "off")
    site = app.site.current
    assert (site.languages, site.mixed_languages, site.timezone) == (("en", "zh"), True, "Asia/Shanghai")
    assert (site.base_url, site.description("en")) == ("https://tides.example", "High and low water")

    client = create_app(app, index=False).test_client()
    for path, texts in {
        "/tides/": ["The moon pulls.", "Tide tables", "<em>harbour</em>", "id=snippet", 'href="/about/"'],
        "/zh/大潮/": ["月亮与海。", "潮汐表"],
        "/knots/": ["Reader", "Fine <", ">knots</", "读者", "同意。"],
        "/quiet/": ["Quiet note"],
        "/en/tags/sea/": ["Spring tides"],
        MADE["notes"]: ["Low water at noon."],
        "/api/articles/_search?q=月亮": ["大潮"],
        "/api/articles/_suggest?q=dachao": ["大潮"],
        "/api/boats/_search?q=yacht": ["Sloop 单桅", "9.5"],
        "/api/boats/_suggest?q=slo": ["Sloop 单桅"],
    }.items():
        page = client.get(path).text
        assert [text for text in texts if text not in page] == [], path
        assert "Secret" not in page
        assert "Edits that wait" not in page
    assert client.get(MADE["chart"]).data.startswith(b"\x89PNG")
    moved = {"/old/tides/": "/tides/", "/?p=4": "/knots/", "/shop/": "https://example.org/shop"}
    assert {path: client.get(path).location for path in moved} == moved
    assert {client.get(f"/result/{id_of(name)}").status_code for name in ("draft", "scheduled")} == {404}
    assert client.get("/api/vault/_search").status_code in (401, 404)
    assert app.collection("boats").get("2") == {"id": "2", "name": "nul\x00l", "n": 2**62}
    assert app.collection("vault").search("logbook").total == 2
    assert app.collections.get("vault").fields["owner"] == "keyword"


def assert_has_everything(app):
    """The content, and what only a store or a backup holds."""
    app.indexer.catch_up()
    tides = id_of("tides")
    assert app.drafts.open(tides).content.body == "Edits that wait."
    assert "First words." in [
        app.revisions.content(tides, each.version).body for each in app.revisions.of(tides)
    ]
    assert PreviewLinks(app.store).article_of(MADE["preview"]) == id_of("draft")
    assert app.views.top(days=100_000, size=5) == [(tides, 3)]
    assert [each.text for each in app.statistics.top("boats", days=100_000, empty=True)] == ["ketch"]
    assert {user.role for user in app.users.all()} == {"owner"}
    assert [card.id for card in app.listings.page("en", term=("authors", "ADA")).cards] == [tides]
    assert app.users.check_password("ada", "the password of ada")
    assert not app.users.use_code("bo", "no code")
    assert app.users.use_code("bo", pyotp.TOTP("A" * 32).at(datetime.now(UTC), counter_offset=1))
    assert app.logins.device_proof("ada", "laptop") == MADE["device"]
    tables = all_tables().tables
    with app.store.read() as connection:  # these have no screen that would still show a row of that age
        for name in ("logins", "origins", "translated_texts", "scaled_pictures", "import_jobs"):
            assert connection.scalar(select(func.count()).select_from(tables[name])) == 1, name
    assert_has_the_content(app)
    knots = app.articles.get(id_of("imported"))
    before = list(app.comments.shown(knots.id))
    app.comments.moderate([(knots.id, 2)], "deleted")
    bring(app, knots, before)  # an import knows the migrated comments again
    assert [each.number for each in app.comments.shown(knots.id)] == [1]

    client = create_app(app, index=False).test_client()
    reader, writer = ({"Authorization": f"Bearer {MADE[key]}"} for key in ("read_key", "write_key"))
    assert [hit["_id"] for hit in client.get("/api/vault/_search", headers=reader).json["hits"]["hits"]] == [
        "ada"
    ]
    assert client.put("/api/boats/_doc/3", json={"name": "Ketch"}, headers=writer).status_code == 201
    app.indexer.catch_up()
    assert app.collection("boats").search("ketch").total == 1
    assert [each for each in examine(app.settings) if each.state == "failed"] == []


@pytest.mark.embedded
def test_its_data_folder(settings):
    shutil.unpack_archive(FILES / "data.zip", settings.data)
    with Inkseek(settings) as app:
        assert_has_everything(app)


@pytest.mark.services
def test_its_tables_in_postgresql(settings):
    with closing(Store(settings)) as store, opened(FILES / "site.backup") as (archive, manifest):
        fill_at_revision(store, archive, manifest)
    with Inkseek(settings) as app:
        assert_has_everything(app)


def test_its_backup(cli, settings):
    cli("restore", FILES / "site.backup")
    assert (settings.data / "theme/static/own.css").read_text() == "p { color: teal }"
    with Inkseek(settings) as app:
        assert_has_everything(app)


def test_its_export(cli, settings, tmp_path):
    shutil.unpack_archive(FILES / "export.zip", tmp_path)
    cli("import", tmp_path)
    with Inkseek(settings) as app:
        assert_has_the_content(app)
