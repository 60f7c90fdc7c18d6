"""The site as the indexes see it: published articles only, with their plain text."""

from collections.abc import Iterator, Sequence

from sqlalchemy import func, select

from inkseek.articles.library import Articles
from inkseek.articles.model import Article
from inkseek.schema.definition import Change, Definition, Document, Source
from inkseek.store import Store
from inkseek.store.tables.articles import articles


class ArticleCorpus:
    def __init__(self, store: Store, library: Articles) -> None:
        self._store = store
        self._library = library

    def count(self, definition: Definition) -> int:
        with self._store.read() as connection:
            return connection.scalar(select(func.count()).where(articles.c.state == "published")) or 0

    def scan(self, definition: Definition) -> Iterator[Document]:
        return ((article.id, source) for article in self._library.all() if (source := _source(article)))

    def fetch(self, definition: Definition, ids: Sequence[str]) -> list[Change]:
        found = self._library.find(ids)
        return [(id, _source(found[id]) if id in found else None) for id in ids]


def _source(article: Article) -> Source | None:
    if article.state != "published" or article.publish_at is None:
        return None
    fields = {
        "title": article.title,
        "subtitle": article.subtitle,
        "summary": article.summary,
        "body": article.text,
        "author": article.author,
        "tags": article.tags,
        "lang": article.lang,
        "status": article.status,
        "kind": article.kind,
        "path": article.path,
        "url": article.url,
        "cover": article.cover,
        "publish_at": article.publish_at.isoformat().replace("+00:00", "Z"),
    }
    return {name: value for name, value in fields.items() if value}
