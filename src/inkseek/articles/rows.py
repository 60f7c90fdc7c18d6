"""Articles and cards to and from their SQL rows."""

from collections.abc import Iterable
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Select, bindparam, select

from inkseek.articles import urls
from inkseek.articles.model import Article, Card
from inkseek.articles.taxonomies import TAXONOMIES
from inkseek.markup import Heading
from inkseek.store import Transaction
from inkseek.store.database import batched, record
from inkseek.store.tables.articles import article_terms, article_texts, articles

HAS_ID = articles.c.id.in_(bindparam("ids", expanding=True))
COLUMNS = {column.name: column for column in (*articles.c, *article_texts.c)}
ARTICLES = select(*(COLUMNS[name] for name in Article.__struct_fields__)).join_from(articles, article_texts)
ARTICLES_BY_ID = ARTICLES.where(HAS_ID)
# The state is checked afterwards: as a condition, it would make SQLite choose a slower index than the id's.
CARDS_BY_ID = select(
    *articles.c["id", "title", "path", "publish_at", "views", "picture", "intro", "lang", "tags"],
    *articles.c["categories", "pinned", "state"],
).where(HAS_ID)
OUTLINES_BY_ID = CARDS_BY_ID.add_columns(article_texts.c.toc).join(article_texts)


def to_card(row: Row[*tuple[Any, ...]]) -> Card:
    id, title, path, publish_at, views, picture, intro, lang, tags, categories, pinned, *_ = row
    url = urls.article_url(id, path)
    return Card(
        id, title, url, publish_at, views, picture, intro, lang, tuple(tags), tuple(categories), pinned
    )


def read_articles(connection: Connection, ids: Iterable[str]) -> dict[str, Article]:
    return {
        row.id: record(row, Article)
        for batch in batched(ids)
        for row in connection.execute(ARTICLES_BY_ID, {"ids": batch})
    }


def read_cards(connection: Connection, ids: Iterable[str]) -> list[Card]:
    return list(map(to_card, _published(connection, CARDS_BY_ID, ids)))


def read_outlines(connection: Connection, ids: Iterable[str]) -> list[tuple[Card, list[Heading]]]:
    rows = _published(connection, OUTLINES_BY_ID, ids)
    return [(to_card(row), msgspec.convert(row.toc, list[Heading])) for row in rows]


def _published(
    connection: Connection, query: Select[*tuple[Any, ...]], ids: Iterable[str]
) -> list[Row[*tuple[Any, ...]]]:
    """The published ones among `ids`, in that order."""
    wanted = list(ids)
    found = {
        row.id: row
        for batch in batched(wanted)
        for row in connection.execute(query, {"ids": batch})
        if row.state == "published"
    }
    return [found[id] for id in wanted if id in found]


def write_articles(transaction: Transaction, written: list[Article]) -> None:
    values = [
        msgspec.structs.asdict(article)
        | {"article_id": article.id, "path_key": urls.path_key(article.path) if article.path else None}
        for article in written
    ]
    # Workers add to `views` at any time, so only a new row takes the given count.
    for table, keep in ((articles, ["views"]), (article_texts, [])):
        names = table.c.keys()
        transaction.upsert(table, [{name: row[name] for name in names} for row in values], keep=keep)
    for batch in batched(article.id for article in written):
        transaction.execute(article_terms.delete().where(article_terms.c.article_id.in_(batch)))
    transaction.insert(
        article_terms,
        [
            {
                "article_id": article.id,
                "taxonomy": name,
                "key": key,
                "name": term,
                "lang": article.lang,
                "publish_at": article.publish_at,
            }
            for article in written
            if article.state == "published" and article.kind == "post"
            for name, taxonomy in TAXONOMIES.items()
            for key, term in {urls.tag_key(each): each for each in taxonomy.terms_of(article)}.items()
        ],
    )
