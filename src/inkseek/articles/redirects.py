"""Old addresses, and where each leads now. A live article's own path always wins over one."""

from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from msgspec import Struct
from sqlalchemy import Connection, bindparam, func, or_, select

from inkseek.articles import urls
from inkseek.store import Store, Transaction
from inkseek.store.tables.articles import redirects

TOPIC = "addresses"
WILDCARD = "/*"
MOST_PARAMETERS = 20
BY_KEY = select(redirects).where(redirects.c.key.in_(bindparam("keys", expanding=True)))


class Redirect(Struct, frozen=True):
    source: str
    article_id: str | None
    target: str | None

    @property
    def leads_to(self) -> str:
        return self.target or urls.article_url(self.article_id or "")


def source_key(source: str) -> str:
    """A decoded path, or a path and parameters such as `/?p=4`, in its one spelling."""
    path, mark, parameter = source.partition("?")
    if "=" not in parameter:
        return urls.path_key(source)
    return query_path(path) + mark + parameter


def query_path(path: str) -> str:
    """Before a query, `/index.php` is `/`."""
    return urls.path_key(path.removesuffix("index.php"))


def find_by_query(connection: Connection, path: str, query: str) -> Redirect | None:
    """The redirect that names most of a raw query's parameters and no others, in any order."""
    parameters = {
        spelling
        for each in unquote(query).split("&")[:MOST_PARAMETERS]
        for spelling in (each, each.replace("+", " "), each.replace(" ", "+"))
    }
    firsts = [f"{query_path(path)}?{parameter}" for parameter in parameters]
    key = redirects.c.key
    # "'" sorts just after "&", so each range holds the keys that go on with a further parameter.
    candidates = or_(key.in_(firsts), *((key > f"{first}&") & (key < f"{first}'") for first in firsts))
    rows = connection.execute(select(redirects).where(candidates).order_by(key))
    matches = [Redirect(*row) for row in rows if parameters.issuperset(row.key.partition("?")[2].split("&"))]
    return max(matches, key=lambda each: each.source.count("&"), default=None)


def find_by_path(connection: Connection, path: str) -> Redirect | None:
    """The path's own redirect, or else that of the nearest folder above it that has a wildcard."""
    folders = urls.path_key(path).rstrip("/").split("/")
    wildcards = ["/".join(folders[:depth]) + WILDCARD for depth in range(len(folders), 0, -1)]
    return find_first(connection, [source_key(path), *wildcards])


def find_first(connection: Connection, keys: list[str]) -> Redirect | None:
    found = {row.key: Redirect(*row) for row in connection.execute(BY_KEY, {"keys": keys})}
    return next((found[key] for key in keys if key in found), None)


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

    def add_many(self, to_articles: Mapping[str, str] = {}, to_urls: Mapping[str, str] = {}) -> None:
        with self._store.write() as transaction:
            put_redirects(transaction, to_articles, to_urls)

    def remove(self, source: str) -> None:
        with self._store.write() as transaction:
            transaction.execute(redirects.delete().where(redirects.c.key == source_key(source)))
            transaction.log(TOPIC)

    def get(self, source: str) -> Redirect | None:
        with self._store.read() as connection:
            return find_first(connection, [source_key(source)])

    def find(self, path: str) -> Redirect | None:
        """The one that a reader of this path meets, which may be a wildcard."""
        with self._store.read() as connection:
            return find_by_path(connection, path)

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
