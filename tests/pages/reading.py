"""Fills a site, and reads an article page as a browser would."""

from dataclasses import dataclass

import lxml.html

from inkseek.articles.model import ArticleInput
from inkseek.articles.writer import Write


@dataclass
class Shown:
    title: str
    sidebar: list[str]  # links
    cards: list[str]
    html: str

    @property
    def links(self):
        return self.sidebar + self.cards


def shown(response):
    """Takes a reply of Flask's test client or of `requests`."""
    assert response.status_code == 200, response.text
    page = lxml.html.fromstring(response.text)
    return Shown(
        page.xpath("string(//h1)").strip(),
        page.xpath("//aside[@id='recommended']//li/descendant::a[1]/@href"),
        page.xpath("//section[@id='more']//article/descendant::a[1]/@href"),
        response.text,
    )


def publish_notes(app, count, lang="en", title="Note {}", **fields):
    inputs = [
        ArticleInput(
            **{"title": title.format(n), "body": f"Text {n}.", "lang": lang, "status": "published"} | fields
        )
        for n in range(1, count + 1)
    ]
    return [saved.article for saved in app.articles.save_many([Write(input=each) for each in inputs])]
