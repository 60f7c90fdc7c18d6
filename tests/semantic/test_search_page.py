import pytest

from tests.site.pages import attributes, read, texts
from tests.support import publish


@pytest.mark.embedded
def test_a_match_by_meaning_shows_its_passage_section_and_language(app, client):
    app.site.update(languages=["en", "zh"])
    body = "## Watering\n\nGive it a glass a week.\n\n## Pests\n\nSpray soapy water to kill aphids."
    plants = publish(app, "Keeping houseplants", body, lang="en")
    app.collection("articles").configure(semantic=True)
    app.collection("articles").wait_for_vectors()
    question = "盆栽长了蚜虫怎么杀虫"
    page = read(client, "/search", query_string={"q": question, "hl": "zh"})
    assert attributes(page, ".entry h2 a") == [f"{plants.url}#pests"]
    assert "Spray soapy water" in texts(page, ".entry .intro")[0]
    assert texts(page, ".entry .meta b") == ["English", "相近结果"]
    keystroke = client.get("/api/articles/_suggest", query_string={"q": question, "search": "fill"})
    assert keystroke.json["suggestions"] == []
