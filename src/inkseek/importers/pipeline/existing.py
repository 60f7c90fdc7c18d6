"""What the site holds before an import starts."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select

from inkseek.articles.model import State
from inkseek.articles.urls import article_url
from inkseek.importers.app_protocol import AppProtocol
from inkseek.store.tables.articles import articles, origins


class Imported(NamedTuple):
    origin: str
    fingerprint: str
    version: int


class StoredArticle(NamedTuple):
    id: str
    version: int
    state: State
    title: str
    lang: str
    path: str
    publish_at: datetime | None
    feed_id: str

    @property
    def url(self) -> str:
        return article_url(self.id, self.path)


class ExistingSite:
    def __init__(self, app: AppProtocol) -> None:
        self.ids: dict[str, str] = {}  # by origin
        self.imported: dict[str, Imported] = {}  # the latest import of each article, by id
        self.articles: dict[str, StoredArticle] = {}  # by id
        self.paths: dict[str, str] = {}  # path key -> id
        with app.store.snapshot() as connection:
            for row in connection.execute(select(origins).order_by(origins.c.version)):
                self.ids[row.origin] = row.article_id
                self.imported[row.article_id] = Imported(row.origin, row.fingerprint, row.version)
            for key, *values in connection.execute(
                select(articles.c.path_key, *articles.c[StoredArticle._fields])
            ):
                article = StoredArticle(*values)
                self.articles[article.id] = article
                if key:
                    self.paths[key] = article.id
        self.redirects = {redirect.source: redirect for redirect in app.redirects.all()}

    def is_edited(self, id: str) -> bool:
        """Whether the article was written, changed or deleted by anything but an import."""
        article, earlier = self.articles.get(id), self.imported.get(id)
        return (article and article.version) != (earlier and earlier.version)
