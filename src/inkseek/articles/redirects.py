"""Old addresses, and where each leads now. A live article's own path always wins over one."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from msgspec import Struct
from sqlalchemy import bindparam, func, select

from inkseek.articles import urls
from inkseek.articles.validation import clean_path
from inkseek.errors import BadInput
from inkseek.messages import Message
from inkseek.store import Store, Transaction
from inkseek.store.tables.articles import redirects

TOPIC = "addresses"
BY_KEY = select(redirects).where(redirects.c.key.in_(bindparam("keys", expanding=True)))


class Redirect(Struct, frozen=True):
    source: str
    article_id: str | None
    target: str | None


def source_key(source: str) -> str:
    """A decoded path, or a path and one parameter such as `/?p=4`, in its one spelling."""
    path, mark, parameter = source.partition("?")
    if "=" not in parameter:
        return urls.path_key(source)
    return urls.path_key(path.removesuffix("index.php")) + mark + parameter


def put_redirects(
    transaction: Transaction, to_articles: Mapping[str, str] = {}, to_urls: Mapping[str, str] = {}
) -> None:
    rows = {source_key(source): (None, target) for source, target in to_urls.items()} | {
        source_key(source): (id, None) for source, id in to_articles.items()
    }
    if rows:
        transaction.upsert(
            redirects,
            [{"key": key, "article_id": id, "target": target} for key, (id, target) in rows.items()],
        )
        transaction.log(TOPIC)


class Redirects:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, source: str, target: str) -> None:
        """One redirect as a person types it: from a path, to a path or a whole URL."""
        target = target.strip()
        if not re.fullmatch(r"(https?://|/(?![/\\]))[^\x00-\x1f]*", target):
            raise BadInput(
                Message("A redirect leads to a path such as /notes/, or to a URL that starts with https://")
            )
        source = clean_path(source)
        if source_key(source) == source_key(unquote(target)):
            raise BadInput("A redirect cannot lead to itself")
        self.add_many(to_urls={source: target})

    def add_many(self, to_articles: Mapping[str, str] = {}, to_urls: Mapping[str, str] = {}) -> None:
        with self._store.write() as transaction:
            put_redirects(transaction, to_articles, to_urls)

    def remove(self, source: str) -> None:
        with self._store.write() as transaction:
            transaction.execute(redirects.delete().where(redirects.c.key == source_key(source)))
            transaction.log(TOPIC)

    def get(self, *sources: str) -> Redirect | None:
        """The redirect of the first of these that has one."""
        keys = [source_key(source) for source in sources]
        with self._store.read() as connection:
            found = {row.key: Redirect(*row) for row in connection.execute(BY_KEY, {"keys": keys})}
        return next((found[key] for key in keys if key in found), None)

    def page(self, containing: str = "", after: str = "", size: int = 100) -> list[Redirect]:
        query = select(redirects).where(redirects.c.key > after).order_by(redirects.c.key).limit(size)
        if containing:
            query = query.where(redirects.c.key.contains(containing, autoescape=True))
        with self._store.read() as connection:
            return [Redirect(*row) for row in connection.execute(query)]

    def all(self) -> Iterator[Redirect]:
        after = ""
        while page := self.page(after=after, size=1000):
            yield from page
            after = page[-1].source

    def count(self) -> int:
        with self._store.read() as connection:
            return connection.scalar(select(func.count()).select_from(redirects)) or 0
