"""The site as the indexes see it: published articles only, with their plain text."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from sqlalchemy import Row, bindparam, func, select

from inkseek.articles.sections import section_starts
from inkseek.articles.urls import article_url
from inkseek.markup.headings import Heading
from inkseek.schema.definition import SECTIONS, Change, Definition, Document, Source
from inkseek.store import Store
from inkseek.store.database import batched
from inkseek.store.tables.articles import article_texts, articles

# The state is checked afterwards: as a condition, it would make SQLite choose a slower index than the id's.
ROWS = select(
    *articles.c["id", "state", "title", "subtitle", "author", "tags", "lang", "status", "kind", "path"],
    *articles.c["cover", "publish_at", "categories", "series"],
    *article_texts.c["summary", "text", "toc"],
).join_from(articles, article_texts)
BY_IDS = ROWS.where(articles.c.id.in_(bindparam("ids", expanding=True)))
NEXT = ROWS.where(articles.c.id > bindparam("after")).order_by(articles.c.id).limit(200)


class ArticleCorpus:
    def __init__(self, store: Store, *, with_sections: bool = False) -> None:
        self._store = store
        self._with_sections = with_sections

    def count(self, definition: Definition) -> int:
        with self._store.read() as connection:
            return connection.scalar(select(func.count()).where(articles.c.state == "published")) or 0

    def scan(self, definition: Definition) -> Iterator[Document]:
        """A page at a time, so that no read holds the database for long."""
        after = ""
        while True:
            with self._store.read() as connection:
                rows = connection.execute(NEXT, {"after": after}).all()
            if not rows:
                return
            yield from ((row.id, source) for row in rows if (source := self._source(row)))
            after = rows[-1].id

    def fetch(self, definition: Definition, ids: Sequence[str]) -> list[Change]:
        with self._store.read() as connection:
            found = {
                row.id: self._source(row)
                for batch in batched(ids)
                for row in connection.execute(BY_IDS, {"ids": batch})
            }
        return [(id, found.get(id)) for id in ids]

    def _source(self, article: Row[*tuple[Any, ...]]) -> Source | None:
        source = _indexed_fields(article)
        if source and self._with_sections:
            toc = msgspec.convert(article.toc, list[Heading])
            source[SECTIONS] = {"body": section_starts(article.text, toc)}
        return source


def _indexed_fields(article: Row[*tuple[Any, ...]]) -> Source | None:
    if article.state != "published" or article.publish_at is None:
        return None
    fields = {
        "title": article.title,
        "subtitle": article.subtitle,
        "summary": article.summary,
        "body": article.text,
        "author": article.author,
        "tags": article.tags,
        "categories": article.categories,
        "series": article.series,
        "lang": article.lang,
        "status": article.status,
        "kind": article.kind,
        "path": article.path,
        "url": article_url(article.id, article.path),
        "cover": article.cover,
        "publish_at": article.publish_at.isoformat().replace("+00:00", "Z"),
    }
    return {name: value for name, value in fields.items() if value}
