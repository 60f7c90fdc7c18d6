"""What the site holds before an import starts."""

from typing import NamedTuple

from sqlalchemy import select

from inkseek.importers.services import Services
from inkseek.store.tables.articles import articles, origins


class Imported(NamedTuple):
    origin: str
    fingerprint: str
    version: int


class History:
    def __init__(self, app: Services) -> None:
        self.ids: dict[str, str] = {}  # by origin
        self.imported: dict[str, Imported] = {}  # the latest import of each article, by id
        self.versions: dict[str, int] = {}  # by id
        self.titles: dict[str, str] = {}  # by id
        self.paths: dict[str, str] = {}  # path key -> id
        with app.store.snapshot() as connection:
            for row in connection.execute(select(origins).order_by(origins.c.version)):
                self.ids[row.origin] = row.article_id
                self.imported[row.article_id] = Imported(row.origin, row.fingerprint, row.version)
            for id, version, title, key in connection.execute(
                select(*articles.c["id", "version", "title", "path_key"])
            ):
                self.versions[id], self.titles[id] = version, title
                if key:
                    self.paths[key] = id
        self.redirects = {redirect.source: redirect for redirect in app.redirects.all()}

    def is_edited(self, id: str) -> bool:
        """Whether the article was written, changed or deleted by anything but an import."""
        earlier = self.imported.get(id)
        return self.versions.get(id) != (earlier and earlier.version)
