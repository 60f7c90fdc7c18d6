import lxml.html
import pytest
import requests

from inkseek.app import Inkseek
from inkseek.settings import Settings
from tests.site.pages import attributes, texts
from tests.support import publish

pytestmark = pytest.mark.embedded


def test_the_demo_keeps_its_promises_and_leaves_a_real_site_alone(app, serve):
    publish(app, "My own post")
    url = serve(command="demo").url

    def read(path):
        response = requests.get(url + path)
        assert response.status_code == 200, path
        return lxml.html.fromstring(response.text)

    def suggested(collection, text):
        reply = requests.get(f"{url}/api/{collection}/_suggest", {"q": text}).json()
        return [each["text"] for each in reply["suggestions"]]

    english, chinese = (attributes(read(f"/{lang}/archive/"), ".dated a") for lang in ("en", "zh"))
    assert len(english) == 20
    assert [attributes(read(path), "nav a[hreflang=zh]")[0] for path in english] == chinese
    for guide in (read(english[0]), read(chinese[0])):
        for typed, title in zip(
            texts(guide, "td:nth-child(1)"), texts(guide, "td:nth-child(2)"), strict=True
        ):
            assert title in suggested("articles", typed)
        for path in attributes(guide, "header nav a, .prose a"):
            read(path)
    assert suggested("constellations", "liehu") == ["猎户座"]
    assert [article.title for article in app.articles.all()] == ["My own post"]


def test_the_demo_takes_a_new_folder_but_not_one_that_holds_a_site(app, cli, tmp_path, monkeypatch):
    served = []
    monkeypatch.setattr(
        "inkseek.web.server.main.run_server", lambda settings, *_: served.append(settings.data)
    )
    publish(app, "My own post")
    assert "keeps out" in cli("demo", "--data", app.settings.data).stderr
    assert len(list(app.articles.all())) == 1
    assert not served[0].exists()
    cli("demo", "--data", tmp_path / "demo")
    with Inkseek(Settings(data=served[1])) as demo:
        assert (served[1], demo.collection("constellations").count()) == (tmp_path / "demo", 88)
