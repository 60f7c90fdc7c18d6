"""The data folder's own templates, styles and interface text."""

from datetime import UTC, date, datetime

import pytest

from inkseek.errors import BadInput
from inkseek.web import locales
from tests.site.pages import attributes, read, texts
from tests.support import publish

pytestmark = pytest.mark.embedded

FRENCH = """msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\\n"

msgid "Tags"
msgstr "Étiquettes"
"""


@pytest.fixture
def override(settings):
    def write(name, text, **options):
        file = settings.data / "theme" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, **{"encoding": "utf-8"} | options)

    return write


def test_a_template_can_extend_the_one_it_replaces(override, request):
    override(
        "templates/base.html",
        '{% extends "default/base.html" %}{% block footer %}<p id="own">Mine</p>{% endblock %}',
    )
    app, client = map(request.getfixturevalue, ("app", "client"))
    article, _ = publish(app, "Tea"), publish(app, "Cake")
    for url in ("/", article.url):
        page = read(client, url)
        assert texts(page, "#own") == ["Mine"]
        assert "Cake" in page.text_content()


def test_own_styles_come_last_and_are_cached_by_content(override, request):
    override("static/custom.css", ":root { --accent: teal }")
    override("static/.secret", "hidden")
    client = request.getfixturevalue("client")
    response = client.get(attributes(read(client, "/"), "link[rel=stylesheet]")[-1])
    assert (response.text, response.mimetype) == (":root { --accent: teal }", "text/css")
    assert "immutable" in response.headers["Cache-Control"]
    assert "immutable" not in client.get("/_inkseek/custom.css?v=older").headers["Cache-Control"]
    for name in (".secret", "../../inkseek.db", "%2e%2e/templates/base.html"):
        assert client.get(f"/_inkseek/{name}").status_code == 404


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_a_catalogue_adds_a_language_or_changes_a_word(override, request, saved):
    override("locales/fr/site.po", FRENCH, **saved)
    override("locales/zh/site.po", FRENCH.replace("Étiquettes", "话题"), **saved)
    app, client = map(request.getfixturevalue, ("app", "client"))
    app.site.update(languages=["fr-ca", "zh", "tlh"])
    assert texts(read(client, "/"), "nav a") == ["Archive", "Étiquettes", "中文", "tlh"]
    assert texts(read(client, "/zh/"), "nav a")[:2] == ["归档", "话题"]
    assert texts(read(client, "/tlh/"), "nav a")[:2] == ["Archive", "Tags"]


@pytest.mark.parametrize(("built_in", "from_babel"), [("en", "en-us"), ("zh", "zh-cn")])
def test_the_built_in_dates_and_numbers_are_what_babel_would_write(built_in, from_babel):
    for day in (date(2024, month, 2 * month) for month in range(1, 13)):
        for length in ("day", "medium", "long"):
            assert locales.local_date(day, built_in, length) == locales.local_date(day, from_babel, length)
    assert locales.local_number(1234567, built_in) == locales.local_number(1234567, from_babel)


def test_other_languages_get_their_own_dates_and_direction(app, client):
    publish(app, "شاي", lang="ar")
    publish(app, "Tee", lang="de", publish_at=datetime(2020, 3, 1, tzinfo=UTC))
    assert read(client, "/ar/").get("dir") == "rtl"
    assert texts(read(client, "/de/archive/"), ".dated time") == ["1. März"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("templates/card.html", "<p>\n{% if %}", "card.html, line 2"),
        (
            "locales/fr/site.po",
            'msgid "Page %(number)s"\nmsgstr "Page %(nombre)s"',
            "site.po.*line 1.*nombre",
        ),
        ("locales/fr/site.po", "Tags = Étiquettes", "site.po"),
    ],
)
def test_a_broken_override_is_named_at_the_start(override, request, name, text, cause):
    override(name, text)
    with pytest.raises(BadInput, match=cause):
        request.getfixturevalue("client")


def test_a_themes_fonts_and_pictures_have_their_types(override, request):
    types = {"a.woff2": "font/woff2", "a.webp": "image/webp", "A.AVIF": "image/avif"}
    for name in types:
        override(f"static/{name}", "x")
    client = request.getfixturevalue("client")
    assert {name: client.get(f"/_inkseek/{name}").mimetype for name in types} == types


def test_a_themes_own_search_page_can_list_its_results_as_entries(override, request):
    entries = "{% for each in found %}{{ parts.entry(each.card, each.title, each.snippet) }}{% endfor %}"
    override(
        "templates/search.html", f'{{% extends "base.html" %}}{{% block main %}}{entries}{{% endblock %}}'
    )
    app, client = map(request.getfixturevalue, ("app", "client"))
    publish(app, "Green tea", "Brew it cool.")
    assert texts(read(client, "/search?q=tea"), ".entry h2 mark") == ["tea"]
