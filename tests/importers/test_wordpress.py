from datetime import UTC, datetime

import pytest

from inkseek.errors import BadInput
from tests.importers.blogs import item, picture, write, wxr

pytestmark = pytest.mark.embedded

UPLOADS = "https://old.example/wp-content/uploads/2021"


def attachment(id, name, parent=0):
    return item(id, name, post_type="attachment", attachment_url=f"{UPLOADS}/{name}", post_parent=parent)


def test_every_spelling_of_an_old_address(app, move_in, reader):
    link = "https://old.example/2021/%e9%a3%8e%e7%ad%9d/"
    kites = item(58, "Kites", link=link, post_name="%e9%a3%8e%e7%ad%9d", meta=[("_wp_old_slug", "kite")])
    move_in({"export.xml": wxr(kites, item(2, "About", post_type="page"))})
    for old in (
        "/2021/风筝/",
        "/2021/%e9%a3%8e%e7%ad%9d",
        "/2021/%E9%A3%8E%E7%AD%9D/",
        "/2021/kite/",
        "/?p=58",
    ):
        assert reader.title(old) == "Kites"
    assert reader.title("/?page_id=2") == reader.title("/index.php?p=2") == "About"
    assert (app.site.current.timezone, [entry.label for entry in app.site.current.menu]) == (
        "Etc/GMT-8",
        ["About"],
    )
    assert reader.article("Kites").publish_at == datetime(2021, 5, 6, 2, tzinfo=UTC)


def test_only_what_was_public_is(app, move_in, reader):
    undated = {"status": "draft", "post_date_gmt": "0000-00-00 00:00:00"}
    later = {"status": "future", "post_date": "2999-01-01 00:00:00", "post_date_gmt": "2999-01-01 00:00:00"}
    items = (
        item(1, "Idea one", **undated),
        item(2, "Idea two", **undated),
        item(3, "Done"),
        item(4, "Private", status="private"),
        item(5, "Locked", post_password="x"),
        item(6, "Overdue", status="future"),
        item(7, "Later", **later),
        item(8, "Binned", status="trash"),
    )
    report = move_in({"export.xml": wxr(*items)})
    drafts = dict.fromkeys(("Idea one", "Idea two", "Private", "Locked", "Overdue"), "draft")
    assert reader.states() == drafts | {"Done": "published", "Later": "scheduled"}
    assert "Binned" in report.skipped[0].source
    app.indexer.catch_up()
    assert reader.get("/feed/").text.count("<entry") == reader.get("/sitemap.xml").text.count("/result/") == 1
    assert reader.get("/api/articles/_search?q=text").json["hits"]["total"]["value"] == 1


def test_classic_paragraphs_are_restored(move_in, reader):
    body = "Mix it.\nWell.\n\nLet it <em>rest</em>.\n\n<pre>step 1\n\nstep 2</pre>\n<ul>\n<li>One</li>\n</ul>"
    move_in({"export.xml": wxr(item(4, "Bread", body))})
    assert [child.tag for child in reader.body("Bread")] == ["p", "p", "div", "ul"]
    assert reader.texts("Bread", "//pre") == ["step 1\n\nstep 2"]
    assert len(reader.body("Bread").xpath("//br")) == 1
    assert not reader.body("Bread").xpath("//pre//p | //li/p")


def test_text_that_looks_like_markdown_stays_text(move_in, reader):
    text = "1. a*b*c_d_ costs $5 or $6 [sic] &lt;b&gt; # `x` ~~y~~ \\ end"
    body = f"<!-- wp:paragraph --><p>{text}</p>"
    body += '<h2 id="old-anchor">H</h2><table><tr><td colspan="2">c</td></tr></table>'
    move_in({"export.xml": wxr(item(1, "a < b &amp; <em>c</em>", body))})
    assert reader.texts("a < b & c", "//p") == [text.replace("&lt;", "<").replace("&gt;", ">")]
    assert reader.texts("a < b & c", "//h2/@id | //td/@colspan") == ["old-anchor", "2"]


def test_captions_galleries_code_and_embeds(move_in, reader, tmp_path):
    body = f"""[caption id="a" width="3"]<img src="{UPLOADS}/a-300x200.png"
srcset="{UPLOADS}/a.png 2x"> A cup[/caption]

[gallery ids="11,10"]

[gallery]

[code lang="c"]a[i] < b[/i];

c[/code]

https://youtu.be/abc

[box title="Boxed"]Inside[/box] [[gallery]]"""
    items = (
        item(1, "A", body, meta=[("_thumbnail_id", 11)]),
        attachment(10, "a.png", 1),
        attachment(11, "b.png"),
    )
    uploads = write(tmp_path / "uploads", {"2021/a.png": picture(), "2021/b.png": picture("blue")})
    report = move_in({"export.xml": wxr(*items)}, media=uploads)
    sources = reader.texts("A", "//img/@src")
    assert [url.rpartition("/")[2] for url in sources] == ["a.png", "b.png", "a.png", "a.png"]
    assert reader.get("/wp-content/uploads/2021/a-300x200.png").data == reader.get(sources[0]).data
    assert reader.article("A").cover == sources[1]
    assert reader.texts("A", "//figcaption | //pre") == ["A cup", "a[i] < b[/i];\n\nc"]
    assert reader.texts("A", "//iframe/@src") == ["https://www.youtube-nocookie.com/embed/abc"]
    assert reader.article("A").text.split()[-3:] == ["Boxed", "Inside", "[gallery]"]
    assert (report.missing_images, report.unknown_shortcodes) == ([], {"box": 1})


def test_terms_and_polylang(move_in, reader):
    def terms(lang):
        return (
            f'<category domain="language" nicename="{lang}">L</category>'
            '<category domain="post_translations" nicename="pll_1">pll_1</category>'
            '<category domain="category" nicename="green">Tea &amp;amp; more</category>'
        )

    channel = (
        "<language>en-US</language><wp:category><wp:term_id>7</wp:term_id>"
        "<wp:category_nicename>green</wp:category_nicename><wp:category_parent>tea</wp:category_parent></wp:category>"
    )
    move_in(
        {
            "export.xml": wxr(
                item(1, "茶", extra=terms("zh")), item(2, "Tea", extra=terms("en")), channel=channel
            )
        }
    )
    assert (reader.article("茶").lang, reader.article("茶").family) == ("zh", reader.article("Tea").id)
    assert reader.article("Tea").categories == ["Tea & more"]
    assert reader.lands("/category/tea/green/") == reader.lands("/?cat=7") == "/en/categories/tea-&-more/"
    assert reader.lands("/zh/category/green/") == "/zh/categories/tea-&-more/"
    assert reader.lands("/2021/05/") == "/en/archive/2021/"


def test_closed_comments_and_the_authors_own_are_known(app, move_in, reader):
    user = "<wp:author><wp:author_id>7</wp:author_id><wp:author_login>mei</wp:author_login></wp:author>"
    extra = "<dc:creator>mei</dc:creator><wp:comment_status>closed</wp:comment_status>"
    for id in (7, 0):
        fields = {"id": id, "approved": 1, "author": "Mei", "content": "Hi", "user_id": id}
        inside = "".join(f"<wp:comment_{name}>{value}</wp:comment_{name}>" for name, value in fields.items())
        extra += f"<wp:comment>{inside}</wp:comment>"
    move_in({"export.xml": wxr(user + item(1, "A", extra=extra))})
    [post] = app.articles.all()
    assert [each.by_author for each in app.comments.shown(post.id)] == [True, False]
    assert not app.discussions.is_open(post.id, post.kind)


def test_approved_comments_are_shown_without_addresses(move_in, reader):
    def comment(id, text, approved):
        fields = {"id": id, "author": "Ada", "author_email": "ada@mail.example", "author_IP": "192.0.2.7"}
        fields |= {"content": text, "approved": approved, "date": "2021-06-01 00:00:00"}
        inside = "".join(f"<wp:comment_{name}>{value}</wp:comment_{name}>" for name, value in fields.items())
        return f"<wp:comment>{inside}</wp:comment>"

    move_in({"export.xml": wxr(item(1, "A", extra=comment(1, "Lovely", 1) + comment(2, "Buy now", "spam")))})
    page = reader.get("/?p=1").text
    assert "Lovely" in page
    assert not any(secret in page for secret in ("Buy now", "ada@mail", "192.0.2.7"))


def test_control_characters_are_tolerated_but_a_cut_file_changes_nothing(move_in, reader):
    export = wxr(item(1, "A", "Bell\x07"), item(2, "B"))
    with pytest.raises(BadInput, match="cut short"):
        move_in({"export.xml": export[:-60]})
    assert reader.states() == {}
    assert move_in({"export.xml": "\n\n" + export}).created == 2


def test_entities_cannot_read_files(move_in, reader, tmp_path):
    secret = write(tmp_path, {"secret.txt": "Hush"}) / "secret.txt"
    doctype = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]>\n<rss'
    move_in({"export.xml": wxr(item(1, "A@")).replace("<rss", doctype).replace("A@", "A&x;")})
    assert reader.states() == {"A": "published"}


def test_what_only_members_or_editors_saw_stays_hidden(app, move_in, reader):
    note = "<wp:comment><wp:comment_content>Hush</wp:comment_content><wp:comment_type>note</wp:comment_type>"
    note += "<wp:comment_approved>1</wp:comment_approved></wp:comment>"
    report = move_in({"export.xml": wxr(
        item(1, "Part", "Open. [members]Hush[/members] [reply]Hush[/reply]", extra=note),
        item(2, "Wall", "<p>Open</p><!-- wp:jetpack/paywall /--><p>Hush</p>"),
        item(3, "Letter", meta=[("_jetpack_newsletter_access", "paid_subscribers")]),
        item(4, "Free", meta=[("_jetpack_newsletter_access", "everybody")]),
    )})  # fmt: skip
    assert reader.states() == {"Part": "published", "Wall": "draft", "Letter": "draft", "Free": "published"}
    assert "Hush" not in reader.get("/?p=1").text
    assert "[members]" in report.not_converted[0].detail


@pytest.mark.parametrize(
    ("body", "xpath", "expected"),
    [
        ('<pre>m[k x=1] = "[b]a[/b]" # [gallery]</pre>', "//pre", ['m[k x=1] = "[b]a[/b]" # [gallery]']),
        ('Use <code>[form id="1"]</code>.', "//code", ['[form id="1"]']),
        ("[c]#include <io.h>\n\nint a;[/c]", "//pre[@data-lang='c']", ["#include <io.h>\n\nint a;"]),
        ("[latex]a^2[/latex] and $latex b&s=2$", "//math", ["a2", "b"]),
        ('[button link="https://x.example/"]Go[/button]', "//a[@href='https://x.example/']", ["Go"]),
        (
            '<img src="wait.gif" data-src="https://x.example/a.png">',
            "//img/@src",
            ["https://x.example/a.png"],
        ),
        ("<!-- wp:footnotes /-->", "//li[@id='n1']", ["A source"]),
    ],
)
def test_code_formulas_and_footnotes_keep_their_text(move_in, reader, body, xpath, expected):
    notes = [("footnotes", '[{"id": "n1", "content": "A source"}]')]
    move_in({"export.xml": wxr(item(1, "A", body, meta=notes))})
    assert reader.texts("A", xpath) == expected


def test_uploads_that_no_post_links_to_keep_their_addresses(move_in, reader):
    items = item(1, "Draft", status="draft"), attachment(2, "loose.png"), attachment(3, "hush.png", parent=1)
    files = {"uploads/2021/loose.png": picture(), "uploads/2021/hush.png": picture("blue")}
    move_in({"export.xml": wxr(*items), **files})
    assert reader.get("/wp-content/uploads/2021/loose.png").data == picture()
    assert reader.misses("/wp-content/uploads/2021/hush.png")


@pytest.mark.parametrize("front", ["/index.php", "/archives", "/index.php/archives"])
def test_lists_below_the_start_of_the_permalinks(move_in, reader, front):
    tag = '<category domain="post_tag" nicename="tea">Tea</category>'
    move_in({"export.xml": wxr(item(1, "A", link=f"https://old.example{front}/1", extra=tag))})
    assert (reader.lands(f"{front}/tag/tea/"), reader.lands(f"{front}/tag/tea/feed")) == (
        "/en/tags/tea/",
        "/feed.xml",
    )


def test_categories_pins_feed_ids_and_seo_fields(move_in, reader):
    terms = '<category domain="category" nicename="shed">Shed</category>'
    terms += '<category domain="post_tag" nicename="shed">Shed</category>'
    guid = '<guid isPermaLink="false">https://old.example/?p=41</guid>'
    elsewhere = [
        ("_yoast_wpseo_canonical", "https://mag.example/a"),
        ("_yoast_wpseo_meta-robots-noindex", "2"),
    ]
    own = [
        ("rank_math_canonical_url", "https://old.example/b/"),
        ("rank_math_robots", 'a:1:{i:0;s:7:"noindex";}'),
    ]
    move_in({"export.xml": wxr(
        item(41, "A", extra=terms + guid, is_sticky=1, meta=elsewhere, post_modified_gmt="2022-01-01"),
        item(42, "B", link="https://old.example/b/", extra=guid, meta=own),
    )})  # fmt: skip
    a, b = reader.article("A"), reader.article("B")
    assert (a.categories, a.tags, a.pinned, a.noindex) == (["Shed"], ["Shed"], True, False)
    assert (a.canonical, a.feed_id, a.revised_at.year) == (
        "https://mag.example/a",
        "https://old.example/?p=41",
        2022,
    )
    assert (b.canonical, b.feed_id, b.pinned, b.noindex) == ("", "", False, True)
    assert (reader.lands("/category/shed/"), reader.lands("/tag/shed/")) == (
        "/en/categories/shed/",
        "/en/tags/shed/",
    )
    assert "<id>https://old.example/?p=41</id>" in reader.get("/feed/").text


def test_menus_icon_and_logo(app, move_in, reader):
    def link(id, menu, label="", **fields):
        meta = [(f"_menu_item_{key}", value) for key, value in fields.items()]
        term = f'<category domain="nav_menu" nicename="m">{menu}</category>'
        return item(id, label, post_type="nav_menu_item", extra=term, meta=meta, menu_order=-id % 20)

    def picture_for(id, context):
        fields = {"post_type": "attachment", "attachment_url": f"{UPLOADS}/{context}.png"}
        return item(id, context, meta=[("_wp_attachment_context", context)], **fields)

    export = wxr(
        item(1, "About", post_type="page", link="https://old.example/about/"),
        item(2, "Secret", post_type="page", post_password="x"),
        link(10, "Main", type="post_type", object_id=1),
        link(11, "Main", "Shop", type="custom", url="https://shop.example/"),
        link(12, "Main", "Below", url="/x/", menu_item_parent=11),
        link(13, "Main", type="post_type", object_id=2),
        link(14, "Footer", "Terms", url="/about/"),
        link(15, "Social", "Mail", url="mailto:a@old.example"),
        picture_for(20, "site-icon"),
        picture_for(21, "custom-logo"),
    )
    pictures = {"uploads/2021/site-icon.png": picture(), "uploads/2021/custom-logo.png": picture("blue")}
    report = move_in({"export.xml": export} | pictures)
    site = app.site.current
    assert [(each.label, each.url) for each in site.menu] == [
        ("Shop", "https://shop.example/"),
        ("About", "/about/"),
    ]
    assert [each.url for each in site.social_links] == ["mailto:a@old.example"]
    assert (reader.get(site.favicon).data, reader.get(site.logo).data) == tuple(pictures.values())
    assert ("Below" in report.not_converted[0].detail, report.unused["settings"]) == (
        True,
        {"menu “Footer”": 1},
    )
