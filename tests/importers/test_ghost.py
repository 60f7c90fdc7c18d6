import json

import pytest

from tests.importers.blogs import ghost, picture

pytestmark = pytest.mark.embedded


def text(words, format=0):
    return {"type": "extended-text", "text": words, "format": format}


def lexical(*children):
    return json.dumps({"root": {"type": "root", "children": children}})


def test_mobiledoc_with_cards(move_in, reader):
    document = {
        "markups": [["a", ["href", "__GHOST_URL__/other/"]]],
        "atoms": [["soft-return", "", {}]],
        "cards": [
            ["html", {"html": "<table><tr><td>High water</td></tr></table>"}],
            ["markdown", {"markdown": "*Low*"}],
        ],
        "sections": [
            [1, "p", [[0, [0], 1, "Harbour"], [1, [], 0, 0], [0, [], 0, "times"]]],
            [10, 0],
            [10, 1],
        ],
    }
    move_in({"ghost.json": ghost({"slug": "tides", "mobiledoc": json.dumps(document)}, {"slug": "other"})})
    assert reader.texts("Tides", "//a[@href='/other/'] | //td | //em") == ["Harbour", "High water", "Low"]


def test_lexical_with_cards(move_in, reader):
    nested = {"type": "list", "tag": "ul", "children": [{"type": "listitem", "children": [text("Inner")]}]}
    items = [{"type": "listitem", "children": [text("Outer", 1)]}, {"type": "listitem", "children": [nested]}]
    body = lexical(
        {"type": "list", "tag": "ul", "children": items},
        {"type": "codeblock", "code": "a < b", "language": "c"},
        {"type": "toggle", "heading": "Why", "content": "<p>Because</p>"},
        {"type": "email", "html": "For subscribers"},
        {"type": "html", "html": "For members", "visibility": {"web": {"nonMember": False}}},
        {"type": "novelty", "caption": "Still here"},
    )
    report = move_in({"ghost.json": ghost({"slug": "new", "lexical": body})})
    assert reader.texts("New", "//li/strong | //li/ul/li | //pre | //summary") == [
        "Outer",
        "Inner",
        "a < b",
        "Why",
    ]
    assert reader.article("New").text.endswith("Still here")
    assert "For " not in reader.article("New").html
    assert "novelty" in report.not_converted[-1].detail


def test_images_come_from_the_content_folder(move_in, reader):
    html = '<p>Sand.</p><img src="__GHOST_URL__/content/images/size/w600/2022/dune.png">'
    dunes = {"slug": "dunes", "html": html, "feature_image": "__GHOST_URL__/content/images/2022/dune.png"}
    move_in({"ghost.json": ghost(dunes), "content/images/2022/dune.png": picture()})
    [source] = reader.texts("Dunes", "//img/@src")
    assert reader.get(source).mimetype == "image/png"
    assert reader.article("Dunes").cover == source
    assert "__GHOST_URL__" not in reader.get("/dunes/").text + reader.get("/rss/").text


def test_only_what_was_public_is(move_in, reader):
    gated = "<p>Open</p><!--kg-gated-block:begin nonMember:false --><p>Shut</p><!--kg-gated-block:end-->"
    posts = (
        {"slug": "open", "html": gated},
        {"slug": "paid", "visibility": "paid"},
        {"slug": "mailed", "status": "sent"},
        {"slug": "later", "status": "scheduled", "published_at": "2999-01-01T00:00:00.000Z"},
        {"slug": "broken", "mobiledoc": "{"},
    )
    report = move_in({"ghost.json": ghost(*posts)})
    assert reader.states() == {"Open": "published", "Paid": "draft", "Mailed": "draft", "Later": "scheduled"}
    assert reader.article("Open").text == "Open"
    assert [remark.source for remark in report.skipped] == ["broken"]


def test_a_private_site_stays_private(move_in, reader):
    move_in({"ghost.json": ghost({"slug": "a"}, settings=[{"key": "is_private", "value": "true"}])})
    assert reader.states() == {"A": "draft"}


def test_tags_authors_and_routes(move_in, reader):
    export = ghost(
        {"slug": "a"},
        tags=[{"id": 1, "name": "Sea Life", "slug": "sea"}, {"id": 2, "name": "#internal", "slug": "hash"}],
        posts_tags=[{"post_id": "a", "tag_id": 1}, {"post_id": "a", "tag_id": 2}],
        users=[{"id": 1, "name": "Ada", "slug": "ada"}],
        posts_authors=[{"post_id": "a", "author_id": 1}],
    )
    move_in({"ghost.json": export, "routes.yaml": "collections:\n  /:\n    permalink: /{year}/{slug}/"})
    assert (reader.article("A").tags, reader.article("A").author) == (["Sea Life"], "Ada")
    assert reader.title("/2022/a/") == "A"
    assert reader.lands("/author/ada/") == "/en/authors/ada/"
    assert reader.lands("/tag/sea/page/2/") == "/en/tags/sea-life/"


def test_a_markdown_card_keeps_its_line_breaks_and_formulas(move_in, reader):
    card = {"type": "markdown", "markdown": "One\ntwo $a$"}
    lexical = json.dumps({"root": {"type": "root", "children": [card]}})
    move_in({"export.json": ghost({"slug": "a", "lexical": lexical})})
    assert [element.tag for element in reader.body("A").xpath("//p/*")] == ["br", "math"]


def test_the_sites_look_and_a_posts_extras(app, move_in, reader):
    links = json.dumps([{"label": "Home", "url": "/"}, {"label": "A", "url": "__GHOST_URL__/a/"}])
    values = {"navigation": links, "icon": "__GHOST_URL__/content/images/icon.png", "accent_color": "#FF1A75"}
    values |= {"twitter": "@shed", "facebook": "ghost", "codeinjection_head": "<script></script>"}
    extras = {"featured": 1, "canonical_url": "https://mag.example/a", "custom_template": "wide"}
    extras |= {"id": "61f", "codeinjection_head": '<meta name="robots" content="noindex">'}
    export = ghost({"slug": "a"} | extras, settings=[{"key": k, "value": v} for k, v in values.items()])
    report = move_in({"export.json": export, "content/images/icon.png": picture()})
    site, a = app.site.current, reader.article("A")
    assert ([item.url for item in site.menu], site.accent) == (["/", "/a/"], "#FF1A75")
    assert [link.url for link in site.social_links] == ["https://x.com/shed"]
    assert reader.get(site.favicon).data == picture()
    assert (a.pinned, a.canonical, a.noindex, a.feed_id) == (True, "https://mag.example/a", True, "61f")
    assert (report.unused["settings"], report.unused["keys"]["custom_template"]) == (
        {"codeinjection_head": 1},
        1,
    )
