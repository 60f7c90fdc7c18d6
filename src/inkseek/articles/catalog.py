"""What each process keeps in memory: every public article's address and version.

Whatever comes from an index or a cache is checked against it, so neither can bring back a withdrawn article.
"""

import sys
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import BigInteger, Connection, Text, cast, select, type_coerce

from inkseek.articles import urls
from inkseek.articles.model import PUBLIC
from inkseek.articles.rows import HAS_ID
from inkseek.articles.taxonomies import TAXONOMIES
from inkseek.schema.definition import ARTICLES
from inkseek.store import Follower, Store
from inkseek.store.database import batched
from inkseek.store.tables.articles import article_terms, articles

# The last two are read as they are stored, which saves parsing a date and a list for every article.
ENTRIES = select(
    *articles.c["id", "version", "lang", "path", "path_key", "state", "kind", "family", "markup_version"],
    type_coerce(articles.c.publish_at, BigInteger),
    cast(articles.c.series, Text),
)
SERIES_REACH = 10  # a post's page lists this many parts of its series on either side

in_order = attrgetter("published", "id")


class CatalogEntry(Struct, frozen=True, gc=False):
    id: str
    version: int
    lang: str
    path: str  # decoded; empty when it lives at /result/{id}
    listed: bool  # otherwise it answers at its address and appears nowhere else
    is_post: bool
    family: str
    markup_version: int
    published: int  # microseconds since 1970
    series: tuple[str, ...]  # their keys

    @property
    def url(self) -> str:
        return urls.article_url(self.id, self.path)


# Listed posts, oldest first, by language and series. The series "" has all the posts of a language.
Timelines = dict[tuple[str, str], list[CatalogEntry]]


class SeriesPlace(Struct, frozen=True):
    number: int  # counted from 1
    total: int
    first_number: int  # that of `nearby[0]`
    nearby: list[CatalogEntry]


class Neighbours(Struct, frozen=True):
    """The other posts that a post's page links to. It must be rendered again when they change."""

    older: CatalogEntry | None = None
    newer: CatalogEntry | None = None
    series: list[SeriesPlace] = []


class Catalog:
    def __init__(self, store: Store, follower: Follower) -> None:
        self.entries: dict[str, CatalogEntry] = {}  # changes in the background: iterate over a copy
        self.version = 0  # counts the changes that readers can see
        self._store = store
        self._by_path: dict[str, CatalogEntry] = {}
        self._translations: dict[str, tuple[str, ...]] = {}  # by the original's id, which is not among them
        self._translations_into: dict[str, tuple[int | None, dict[str, str]]] = {}
        self._pools: dict[str, Sequence[str]] = {}
        self._timelines: Timelines = {}
        self._taxonomies: dict[str, tuple[str, ...]] = {}
        with follower.lock, store.read() as connection:
            self._add(connection.execute(ENTRIES))
            self._fill_pools()
            self._timelines = _timelines(self.entries.values())
            self._find_taxonomies(connection, self._pools)
            follower.subscribe(ARTICLES, self._refresh)

    def resolve(self, path: str) -> CatalogEntry | None:
        """The article that a decoded path names. Unless `entry.url` is that path, it deserves a redirect."""
        key = urls.path_key(path)
        return self._by_path.get(key) or (
            self.entries.get(key.removeprefix("/result/")) if key.startswith("/result/") else None
        )

    def at(self, path: str) -> CatalogEntry | None:
        """The article whose canonical address this decoded path is."""
        entry = self._by_path.get(path.rstrip("/")) or self.resolve(path)
        return entry if entry and path == (entry.path or "/result/" + entry.id) else None

    def pool(self, lang: str) -> Sequence[str]:
        """The ids that may be recommended in a language. A change makes a new sequence."""
        return self._pools.get(lang, ())

    def translations(self, id: str) -> list[CatalogEntry]:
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

    def translations_into(self, lang: str) -> dict[str, str]:
        """For each listed article in another language that has a listed translation in this one, its id."""
        version, found = self._translations_into.get(lang, (None, {}))
        if version != self.version:
            version, found = self.version, {}
            for family, others in list(self._translations.items()):
                listed = [each for each in map(self.entries.get, (family, *others)) if each and each.listed]
                if own := next((each for each in listed if each.lang == lang), None):
                    found |= {each.id: own.id for each in listed if each.lang != lang}
            self._translations_into[lang] = version, found
        return found

    def neighbours(self, id: str) -> Neighbours:
        if not (entry := self.entries.get(id)) or not (entry.listed and entry.is_post):
            return Neighbours()
        posts, place = self._place(entry, "")
        series = []
        for key in entry.series:
            parts, number = self._place(entry, key)
            start = max(number - SERIES_REACH, 0)
            series.append(
                SeriesPlace(number + 1, len(parts), start + 1, parts[start : number + SERIES_REACH + 1])
            )
        older = posts[place - 1] if place else None
        return Neighbours(older, posts[place + 1] if place + 1 < len(posts) else None, series)

    def taxonomies(self, lang: str) -> tuple[str, ...]:
        """Those that have a term in a language."""
        return self._taxonomies.get(lang, ())

    def first_language(self, languages: Sequence[str]) -> str:
        """The first that has posts, or else the very first."""
        return next(filter(self._pools.get, languages), languages[0])

    def _place(self, entry: CatalogEntry, series: str) -> tuple[list[CatalogEntry], int]:
        timeline = self._timelines.get((entry.lang, series), [])
        return timeline, bisect_left(timeline, in_order(entry), key=in_order)

    def _refresh(self, ids: list[str]) -> None:
        with self._store.read() as connection:
            query = ENTRIES.where(HAS_ID)
            rows = [row for batch in batched(ids) for row in connection.execute(query, {"ids": batch})]
            known = (self.entries[id].lang for id in ids if id in self.entries)
            self._find_taxonomies(connection, {*known, *(row.lang for row in rows)})
        before = {id: self.entries[id] for id in ids if id in self.entries}
        # Adding comes first, so that a reader never finds an edited article missing.
        self._add(rows)
        public = {row.id for row in rows if row.state in PUBLIC}
        for id, old in before.items():
            if id not in public:
                del self.entries[id]
            self._unlink(old)
        if public or before:
            after = {id: self.entries[id] for id in public}
            if _pooled(before.values()) != _pooled(after.values()):
                self._fill_pools()
            self._update_timelines(_timelines(before.values()), _timelines(after.values()))
            self.version += 1

    def _update_timelines(self, gone: Timelines, come: Timelines) -> None:
        for name in gone.keys() | come.keys():
            timeline = self._timelines.get(name, []).copy()  # readers may be using the old one
            for entry in gone.get(name, ()):
                del timeline[bisect_left(timeline, in_order(entry), key=in_order)]
            for entry in come.get(name, ()):
                insort(timeline, entry, key=in_order)
            self._timelines[name] = timeline

    def _add(self, rows: Iterable[Sequence[Any]]) -> None:
        for id, version, lang, path, key, state, kind, family, markup_version, published, series in rows:
            if state in PUBLIC:
                # Sharing equal strings saves memory, which matters at 100,000 articles.
                family = id if family == id else family
                keys = () if series == "[]" else tuple(map(urls.tag_key, msgspec.json.decode(series)))
                listed, is_post = state == "published", kind == "post"
                entry = CatalogEntry(
                    id,
                    version,
                    sys.intern(lang),
                    path,
                    listed,
                    is_post,
                    family,
                    markup_version,
                    published,
                    keys,
                )
                self.entries[id] = entry
                if path:
                    self._by_path[path if key == path else key] = entry
                if family is not id and id not in (relatives := self._translations.get(family, ())):
                    self._translations[family] = tuple(sorted((*relatives, id)))

    def _unlink(self, old: CatalogEntry) -> None:
        """Forget what still leads to an entry that was replaced or withdrawn."""
        if self._by_path.get(key := urls.path_key(old.path)) is old:
            del self._by_path[key]
        new = self.entries.get(old.id)
        if not new or new.family != old.family:
            if relatives := tuple(id for id in self._translations.get(old.family, ()) if id != old.id):
                self._translations[old.family] = relatives
            else:
                self._translations.pop(old.family, None)

    def _find_taxonomies(self, connection: Connection, languages: Iterable[str]) -> None:
        for lang in languages:
            terms = select(article_terms.c.key).filter_by(lang=lang).limit(1)
            used = (name for name in TAXONOMIES if connection.scalar(terms.filter_by(taxonomy=name)))
            self._taxonomies[lang] = tuple(used)

    def _fill_pools(self) -> None:
        pools: dict[str, list[str]] = {}
        for entry in self.entries.values():
            if entry.listed and entry.is_post:
                pools.setdefault(entry.lang, []).append(entry.id)
        self._pools = dict(pools)


def _timelines(entries: Iterable[CatalogEntry]) -> Timelines:
    timelines = defaultdict(list)
    for entry in sorted((each for each in entries if each.listed and each.is_post), key=in_order):
        for series in ("", *entry.series):
            timelines[entry.lang, series].append(entry)
    return dict(timelines)


def _pooled(entries: Iterable[CatalogEntry]) -> set[tuple[str, str]]:
    return {(entry.id, entry.lang) for entry in entries if entry.listed and entry.is_post}
