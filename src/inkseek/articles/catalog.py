"""What each process knows by heart: every public article's address and version.

Whatever comes from an index or a cache is checked against it, so neither can bring back a withdrawn article.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import select

from inkseek.articles import urls
from inkseek.articles.model import PUBLIC
from inkseek.articles.rows import HAS_ID
from inkseek.schema.definition import ARTICLES
from inkseek.store import Follower, Store
from inkseek.store.database import batched
from inkseek.store.tables.articles import articles

ENTRIES = select(*articles.c["id", "version", "lang", "path", "path_key", "state", "kind", "family"])


class Entry(Struct, frozen=True, gc=False):
    id: str
    version: int
    lang: str
    path: str  # decoded; empty when it lives at /result/{id}
    listed: bool  # otherwise it answers at its address and appears nowhere else
    is_post: bool
    family: str

    @property
    def url(self) -> str:
        return urls.article_url(self.id, self.path)


class Catalog:
    def __init__(self, store: Store, follower: Follower) -> None:
        self.entries: dict[str, Entry] = {}  # changes in the background: iterate over a copy
        self.version = 0  # counts the changes that readers can see
        self._store = store
        self._by_path: dict[str, Entry] = {}
        self._translations: dict[str, tuple[str, ...]] = {}  # by the original's id, which is not among them
        self._pools: dict[str, Sequence[str]] = {}
        self._listeners: list[Callable[[list[str]], object]] = []
        with follower.lock, store.read() as connection:
            self._add(connection.execute(ENTRIES))
            self._fill_pools()
            follower.subscribe(ARTICLES, self._refresh)

    def resolve(self, path: str) -> Entry | None:
        """The article that a decoded path names. Unless `entry.url` is that path, it deserves a redirect."""
        key = urls.path_key(path)
        return self._by_path.get(key) or (self.entries.get(key[8:]) if key.startswith("/result/") else None)

    def at(self, path: str) -> Entry | None:
        """The article whose canonical address this decoded path is."""
        entry = self._by_path.get(path.rstrip("/")) or self.resolve(path)
        return entry if entry and path == (entry.path or "/result/" + entry.id) else None

    def pool(self, lang: str) -> Sequence[str]:
        """The ids that may be recommended in a language. A change makes a new sequence."""
        return self._pools.get(lang, ())

    def translations(self, id: str) -> list[Entry]:
        """The article's listed relatives in other languages, one for each."""
        if not (entry := self.entries.get(id)):
            return []
        relatives = map(self.entries.get, (*self._translations.get(entry.family, ()), entry.family))
        by_language = {
            other.lang: other
            for other in relatives
            if other and other.listed and other.lang != entry.lang and other.family == entry.family
        }
        return [by_language[lang] for lang in sorted(by_language)]

    def on_change(self, listener: Callable[[list[str]], object]) -> None:
        """Hear the ids whose pages changed, appeared or vanished, translations' pages included."""
        self._listeners.append(listener)

    def _refresh(self, ids: list[str]) -> None:
        with self._store.read() as connection:
            query = ENTRIES.where(HAS_ID)
            rows = [row for batch in batched(ids) for row in connection.execute(query, {"ids": batch})]
        before = {id: self.entries[id] for id in ids if id in self.entries}
        # Adding comes first, so that a reader never finds an edited article missing.
        self._add(rows)
        public = {row.id for row in rows if row.state in PUBLIC}
        for id, old in before.items():
            if id not in public:
                del self.entries[id]
            self._unlink(old)
        if changed := public | before.keys():
            after = {id: self.entries[id] for id in public}
            if _pooled(before.values()) != _pooled(after.values()):
                self._fill_pools()
            for family in {entry.family for entry in (*before.values(), *after.values())}:
                changed.update(
                    id for id in (family, *self._translations.get(family, ())) if id in self.entries
                )
            self.version += 1
            for listener in self._listeners:
                listener(list(changed))

    def _add(self, rows: Iterable[Sequence[Any]]) -> None:
        for id, version, lang, path, key, state, kind, family in rows:
            if state in PUBLIC:
                # Equal strings are shared, which counts at 100,000 articles.
                family = id if family == id else family
                entry = Entry(
                    id, version, sys.intern(lang), path, state == "published", kind == "post", family
                )
                self.entries[id] = entry
                if path:
                    self._by_path[path if key == path else key] = entry
                if family is not id and id not in (relatives := self._translations.get(family, ())):
                    self._translations[family] = tuple(sorted((*relatives, id)))

    def _unlink(self, old: Entry) -> None:
        """Forget what still leads to an entry that was replaced or withdrawn."""
        if self._by_path.get(key := urls.path_key(old.path)) is old:
            del self._by_path[key]
        new = self.entries.get(old.id)
        if not new or new.family != old.family:
            if relatives := tuple(id for id in self._translations.get(old.family, ()) if id != old.id):
                self._translations[old.family] = relatives
            else:
                self._translations.pop(old.family, None)

    def _fill_pools(self) -> None:
        pools: dict[str, list[str]] = {}
        for entry in self.entries.values():
            if entry.listed and entry.is_post:
                pools.setdefault(entry.lang, []).append(entry.id)
        self._pools = dict(pools)


def _pooled(entries: Iterable[Entry]) -> set[tuple[str, str]]:
    return {(entry.id, entry.lang) for entry in entries if entry.listed and entry.is_post}
