"""A second import follows the source, and spares what the owner did here."""

from pathlib import Path

import msgspec
import pytest

from inkseek.app import Inkseek
from inkseek.importers.run import run_import
from inkseek.web.factory import create_app
from tests.importers.blogs import Reader, item, picture, post, write, wxr
from tests.importers.released.blogs import BLOGS

HUGO = {
    "hugo.toml": 'title = "Notes"\nbaseURL = "https://old.example"\ntimeZone = "Asia/Shanghai"',
    "content/p/a.md": post(title="A", date="2020-01-01"),
    "content/p/b.md": post(title="B", date="2020-01-02"),
}


def details(remarks):
    return {remark.source: remark.detail for remark in remarks}


def edit(app, article, **changes):
    app.articles.save(msgspec.structs.replace(article.as_input(), **changes), article.id)


def test_what_the_first_release_published_wrongly_is_taken_back(cli, make_settings, setup, tmp_path):
    settings = make_settings(setup)
    cli("restore", Path(__file__).with_name("released") / "site.backup", settings=settings)
    withheld = ["/members/", "/wp-content/uploads/plan.png", "/content/images/coupon.png"]
    withheld += ["/private-notes.html", "/2019/01/01/regret.html"]
    with Inkseek(settings) as app:
        reader = Reader(app, create_app(app, index=False).test_client())
        copies = [reader.lands(url) for url in withheld]
        assert "Secret" in reader.article("Open").text
        reports = [run_import(app, write(tmp_path / name, files)) for name, files in BLOGS.items()]
        assert [report.created for report in reports] == [0, 0, 0]
        assert [url for url in (*withheld, *copies) if not reader.misses(url)] == []
        shown = [article for article in app.articles.all() if article.state != "draft"]
        assert {article.title for article in shown} == {"Open", "Letter", "Glue"}
        assert "Secret" not in " ".join(article.body for article in shown)
        assert reader.states()["Secret-Mail"] == "draft"
        assert "/wp-content/uploads/plan.png" in details(reports[0].unpublished)
        assert reader.get("/wp-content/uploads/open.png").mimetype == "image/png"
        assert reader.get("/cv.txt").text == "Public"
        assert (reader.article("Open").categories, reader.article("Open").feed_id) == (["News"], "")
        assert app.redirects.get("/category/news").target == "/en/categories/news/"
        assert app.redirects.get("/en/tags/news").target == "/en/categories/news/"


def test_a_post_that_left_the_source_is_reported_and_pruned_on_request(app, move_in, reader, tmp_path):
    move_in(HUGO | {"content/p/c.md": post(title="C"), "content/p/d.md": post(title="D")})
    edit(app, reader.article("C"), body="Mine")
    for name in "bc":
        (tmp_path / f"blog/content/p/{name}.md").unlink()
    broken = {"content/p/d.md": "---\ntitle: a: b\n---\n"}
    for options in ({}, {"prune": True, "dry_run": True}):
        assert [(each.title, each.url) for each in move_in(broken, **options).gone] == [("B", "/p/b/")]
        assert set(reader.states().values()) == {"published"}
    report = move_in({}, prune=True)
    assert (report.trashed, [each.title for each in report.kept_edits]) == (1, ["C"])
    assert reader.states() == dict.fromkeys("ACD", "published") | {"B": "trashed"}
    assert move_in({}, prune=True).gone == []
    assert move_in(HUGO).updated == 1
    assert reader.title("/p/b/") == "B"


@pytest.mark.embedded
class TestEmbedded:
    def test_what_the_old_site_has_stopped_showing_is_taken_back(self, app, move_in, reader):
        files = {
            "_posts/2020-01-01-a.md": post("![](/vault/shown.png)", title="A"),
            "_config.yml": "title: T",
        }
        files |= {"vault/plan.md": post(title="Plan"), "vault/pay.csv": "Ada,1", "vault/used.png": picture()}
        move_in(files | {"vault/shown.png": picture("blue")})
        page, stored, used = (
            reader.article("Plan").url,
            *map(reader.lands, ("/vault/pay.csv", "/vault/used.png")),
        )
        edit(app, reader.article("A"), body=f"![]({used})")
        app.forwarding.add("/mine.csv", app.media.add("mine.csv", b"Bo,2").url)
        assert move_in({"_config.yml": "title: T\nexclude: [vault]"}, dry_run=True).unpublished
        assert reader.get("/vault/pay.csv").text == "Ada,1"
        assert "vault/plan.md" in details(move_in({}).unpublished)
        assert all(map(reader.misses, (page, stored, "/vault/pay.csv", "/vault/shown.png")))
        assert (reader.get(used).mimetype, reader.get("/mine.csv").text) == ("image/png", "Bo,2")
        assert move_in({}).unpublished == []

    def test_a_part_of_a_blog_takes_nothing_from_the_other_parts(self, app, cli, move_in, reader, tmp_path):
        url = "https://old.example/wp-content/uploads/a.png"
        first = wxr(item(1, "One"), item(2, "a", post_type="attachment", attachment_url=url, post_parent=1))
        move_in({"export.xml": first, "uploads/a.png": picture()})
        assert move_in({"export.xml": wxr(item(3, "Three"))}).unpublished == []
        assert reader.get("/wp-content/uploads/a.png").mimetype == "image/png"
        move_in({"a.md": "# A", "b.md": "# B"}, folder="notes")
        assert "none is trashed" in cli("import", tmp_path / "notes/a.md", "--prune").stdout
        assert set(reader.states().values()) == {"published"}

    @pytest.mark.parametrize(
        "renamed",
        [post(title="New", date="2021-01-01", aliases=["/p/b/"]), post(title="B", date="2020-01-02")],
        ids=["alias", "title and date"],
    )
    def test_a_renamed_post_stays_one_post(self, app, move_in, reader, tmp_path, renamed):
        move_in(HUGO)
        before = reader.article("B")
        (tmp_path / "blog/content/p/b.md").unlink()
        report = move_in({"content/p/new.md": renamed})
        assert (report.created, report.updated, report.gone, report.conflicts) == (0, 1, [], [])
        assert reader.lands("/p/b/") == app.articles.get(before.id).url == "/p/new/"
        assert app.articles.get(before.id).feed_id == before.feed_id
        assert move_in({"content/p/b.md": post(title="Another", slug="other")}).created == 1
        assert (app.articles.get(before.id).url, reader.title("/p/other/")) == ("/p/new/", "Another")
        assert move_in({}).unchanged == 3

    def test_pruning_mends_a_rename_that_made_two_copies(self, move_in, reader, tmp_path):
        move_in(HUGO | {"content/p/new.md": post(title="New", aliases=["/p/b/"])})
        (tmp_path / "blog/content/p/b.md").unlink()
        assert move_in({}, prune=True).conflicts == []
        assert reader.title("/p/b/") == "New"

    def test_saved_settings_stay_and_each_change_is_named(self, app, move_in):
        mine = {
            "titles": {"zh": "我的"},
            "footers": {"zh": "页脚"},
            "timezone": "UTC",
            "mixed_languages": False,
        }
        app.site.update(languages=["zh", "ja"], base_url="", **mine)
        report = move_in(HUGO)
        assert app.site.stored().items() >= mine.items()
        assert details(report.settings) == {"languages": "zh, ja, en", "base_url": "https://old.example"}
        assert details(report.kept_settings)["timezone"] == "the old site has: Asia/Shanghai"
        app.site.update(base_url="")
        assert move_in({}).settings == []
        assert app.site.stored()["base_url"] == ""

    def test_one_bad_setting_stops_no_other(self, app, move_in):
        report = move_in({"export.xml": wxr(item(1, "A"), channel="<image><url>data:x</url></image>")})
        assert "data:x" in details(report.kept_settings)["favicon"]
        assert app.site.current.title("en") == "Old"


def test_a_post_in_wordpresss_trash_leaves_the_site(move_in, reader):
    move_in({"export.xml": wxr(item(1, "A"), item(2, "B"))})
    later = {"export.xml": wxr(item(1, "A", status="trash"), item(2, "B"))}
    assert details(move_in(later).unpublished) == {"post 1 (A)": "it is a draft now"}
    assert reader.states() == {"A": "draft", "B": "published"}
    assert move_in(later, prune=True).trashed == 1


def test_an_address_that_another_post_has_left_is_taken_at_the_next_import(move_in, reader):
    move_in(HUGO)
    swapped = {
        "content/p/a.md": post(title="A", date="2020-01-01", slug="b"),
        "content/p/b.md": post(title="B", date="2020-01-02", slug="a"),
    }
    assert len(move_in(swapped).conflicts) == 2
    assert not move_in(swapped).conflicts
    assert (reader.title("/p/a/"), reader.title("/p/b/")) == ("B", "A")
