"""What holds for every source."""

import json
import sys
from datetime import UTC, datetime

import msgspec
import pytest

from inkseek import limits
from tests.importers.blogs import picture, post, write
from tests.support import publish

BLOG = {
    "hugo.toml": 'title = "Notes"\nbaseURL = "https://old.example"',
    "content/p/a.md": post("![](/cup.png) [b](https://old.example/p/b#end)", title="A"),
    "content/p/b.md": post("A lighthouse.", title="B"),
    "static/cup.png": picture(),
}


def changes(report):
    return report.created, report.updated, report.unchanged


def test_the_command_leaves_the_blog_searchable(cli, client, tmp_path):
    report = json.loads(cli("import", write(tmp_path, BLOG), "--json").stdout)
    assert (report["counts"], report["media"]) == ({"published": {"en": 2}}, 1)
    hits = client.get("/api/articles/_search?q=lighthouse").json["hits"]["hits"]
    assert [hit["_source"]["title"] for hit in hits] == ["B"]


def test_importing_again_updates_and_spares_edits(app, move_in, reader):
    assert changes(move_in(BLOG | {"content/p/c.md": post(title="C")})) == (3, 0, 0)
    assert reader.texts("A", "//a/@href") == ["/p/b/#end"]
    assert changes(move_in({})) == (0, 0, 3)
    edited = reader.article("A")
    app.articles.save(msgspec.structs.replace(edited.as_input(), body="Mine"), edited.id)
    app.articles.delete(reader.article("C").id)
    report = move_in({f"content/p/{name}.md": post("Theirs", title=name.upper()) for name in "abc"})
    assert changes(report) == (0, 1, 0)
    assert {article.title: article.text for article in app.articles.all()} == {"A": "Mine", "B": "Theirs"}
    assert [remark.source for remark in report.kept_edits] == ["content/p/a.md", "content/p/c.md"]


@pytest.mark.embedded
class TestEmbedded:
    def test_a_dry_run_reports_the_same_and_changes_nothing(self, app, move_in):
        rehearsal = move_in(BLOG, dry_run=True)
        assert (list(app.articles.all()), list(app.media.all()), app.redirects.count()) == ([], [], 0)
        assert app.site.stored() == {}
        assert msgspec.structs.replace(rehearsal, dry_run=False) == move_in(BLOG)

    def test_a_renamed_file_or_site_makes_no_duplicates(self, move_in, tmp_path):
        move_in(BLOG)
        (tmp_path / "blog/content/p/b.md").unlink()
        assert move_in({"content/p/b/index.md": post(title="B")}).created == 0
        assert move_in({"hugo.toml": 'baseURL = "https://new.example"'}).created == 0
        assert move_in({"content/p/a.md": post(title="A", slug="moved")}).created == 0

    def test_a_second_blog_leaves_the_first_and_the_settings_alone(self, app, move_in, reader):
        move_in(BLOG)
        move_in({"hugo.toml": 'title = "Other"', "content/p/a.md": post(title="Z")}, folder="other")
        assert (reader.title("/p/a/"), reader.title(reader.article("Z").url)) == ("A", "Z")
        assert app.site.current.title("en") == "Notes"

    def test_conflicting_addresses_are_reported_and_all_stay_reachable(self, app, move_in, reader):
        publish(app, "Mine", path="/mine/", wait=False)
        claims = {"Draft": "/same/", "One": "/same", "Two": "/same/", "Admin": "/admin/", "Late": "/mine/"}
        files = {
            f"{name}.md": post(title=name, url=url, draft=name == "Draft") for name, url in claims.items()
        }
        report = move_in(files)
        assert {remark.source for remark in report.conflicts} == {"Draft.md", "Two.md", "Admin.md", "Late.md"}
        assert (reader.title("/same/"), reader.title("/mine/")) == ("One", "Mine")
        for title in ("Two", "Admin", "Late"):
            assert reader.title(reader.article(title).url) == title
        assert changes(move_in({})) == (0, 0, 5)

    def test_one_bad_file_stops_no_other(self, cli, tmp_path):
        files = {
            "good.md": post(title="Good"),
            "yaml.md": "---\ntitle: Fine\nsummary: a: b\n---\n",
            "open.md": "---\ntitle: Open\n",
            "date.md": post(date="01/02/2024"),
            "gbk.md": post(title="中文").encode("gbk"),
            "deep.md": "---\na: " + "[" * 100_000 + "\n---\n",
            "long.md": post(title="x" * 2000),
        }
        output = cli("import", write(tmp_path, files)).stdout
        assert "1 new" in output
        for line in (
            "yaml.md: invalid YAML at line 3",
            "open.md: its front matter has no closing",
            "ambiguous",
        ):
            assert line in output
        assert all(f"{name}.md: " in output for name in ("gbk", "deep", "long"))

    def test_missing_pictures_and_broken_links_are_listed_but_code_is_left_alone(self, move_in, reader):
        body = '![](no.png) [x](/nowhere/) <img src="cup.png">\n\n[r]: b.md\n\n'
        body += "[b][r] `![](cup.png)`\n```\n![](no2.png)\n```"
        report = move_in(
            {"a.md": post(body, title="A", cover="/gone.png"), "b.md": "# B", "cup.png": picture()}
        )
        assert [remark.detail for remark in report.missing_images] == ["no.png", "/gone.png"]
        assert [remark.detail for remark in report.broken_links] == ["/nowhere/"]
        assert reader.texts("A", "//a/@href | //p/code") == ["/nowhere/", "/b/", "![](cup.png)"]
        assert reader.texts("A", "//img/@src")[1].startswith("/media/")

    def test_the_language_comes_from_the_source_then_the_text(self, app, move_in, reader):
        files = {
            "named.md": post("Plain English.", lang="zh_TW"),
            "zh.md": "我们用 Kubernetes 部署 Istio。\n```\nmany English words in the code do not count\n```",
            "en.md": "The word 茶 means tea, and it is one that travelled far from the port of Amoy.",
            "ja.md": "今日は良い天気ですね。",
            "de.md": "Das ist nicht der Tee, die Tasse ist auch leer.",
            "pl.md": "Dzisiaj jest piękna pogoda i idziemy na spacer.",
            "tr.md": "Bugün hava çok güzel, sahilde yürüyüş yapacağız.",
            "uk.md": "Сьогодні ми встановимо Docker і запустимо перший контейнер.",
            "ru.md": "Сегодня мы установим Docker и запустим первый контейнер.",
        }
        move_in(files)
        found = {article.title: article.lang for article in app.articles.all()}
        assert found == {"named": "zh-tw"} | {name[:2]: name[:2] for name in files if name != "named.md"}
        assert app.site.current.mixed_languages
        move_in({}, lang="fr")
        assert {article.lang for article in app.articles.all()} == {"fr"}

    def test_english_and_chinese_need_no_language_model(self, move_in, monkeypatch):
        monkeypatch.setitem(sys.modules, "py3langid.langid", None)
        files = {"en.md": "This is the tea that we drink.", "zh.md": "我们喝的是这种茶。", "none.md": "42"}
        assert move_in(files).counts == {"published": {"en": 2, "zh": 1}}

    def test_a_picture_past_the_limit_is_left_out(self, app, move_in, monkeypatch):
        monkeypatch.setattr(limits, "IMAGE_PIXELS", 9000)
        report = move_in({"a.md": "![](huge.png)", "huge.png": picture()})
        assert (report.created, app.media.all()) == (1, [])
        assert "120 × 80 pixels" in report.skipped[0].detail

    def test_a_site_language_that_its_posts_belie_is_pointed_out(self, move_in, reader):
        report = move_in(
            {"hugo.toml": 'languageCode = "en-us"', "content/p/a.md": post("茶很好。", title="茶")}
        )
        assert reader.article("茶").lang == "en"
        assert "--lang" in report.notes[0].detail

    def test_map_and_draft_markers(self, cli, reader, tmp_path):
        write(tmp_path, {"a.md": post(headline="A", blurb="Short", stage="idea")})
        cli(
            "import",
            tmp_path,
            "--map",
            "title=headline",
            "--map",
            "summary=blurb",
            "--draft-when",
            "stage=idea",
        )
        assert (reader.article("A").summary, reader.article("A").state) == ("Short", "draft")
        assert "no field 'colour'" in cli("import", tmp_path, "--map", "colour=x", status=1).stderr

    def test_a_plain_folder_of_notes(self, move_in, reader):
        move_in({
            "notes/2020-05-06-first.md": "# First steps\n\nSee [[Second Note|this]]. ![[cup.png]]",
            "Second Note.md": "Text",
            "files/cup.png": picture(),
            "drafts/idea.md": "Text",
        })  # fmt: skip
        assert reader.states() == {"First steps": "published", "Second Note": "published", "idea": "draft"}
        assert reader.article("First steps").publish_at == datetime(2020, 5, 6, tzinfo=UTC)
        assert reader.title(reader.texts("First steps", "//a/@href")[0]) == "Second Note"
        assert reader.get(reader.texts("First steps", "//img/@src")[0]).mimetype == "image/png"

    def test_what_is_no_blog_is_refused_by_name(self, cli, tmp_path):
        assert "no file or folder" in cli("import", tmp_path / "gone", status=1).stderr
        assert "Cannot tell what" in cli("import", write(tmp_path, {"a.txt": "x"}) / "a.txt", status=1).stderr
        assert "no posts" in cli("import", write(tmp_path, {"hugo.toml": ""}), status=1).stderr
        assert "hugo.toml" in cli("import", write(tmp_path, {"hugo.toml": "= 1"}), status=1).stderr
