"""Takes back the files that an earlier import published, and that the old site did not."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec
from sqlalchemy import select

from inkseek.articles.model import PUBLIC
from inkseek.articles.urls import path_key
from inkseek.importers.app_protocol import AppProtocol
from inkseek.importers.pipeline.assets import SMALLER_COPY, SourceAssets
from inkseek.importers.pipeline.existing import ExistingSite
from inkseek.importers.report import Remark
from inkseek.importers.sources.source import Source
from inkseek.media.files import ID, URL, safe_name
from inkseek.messages import Message
from inkseek.store.tables.articles import article_texts, articles
from inkseek.store.tables.editing import working_drafts

MEDIA_LINK = re.compile(f"/media/({ID})")


class WithheldFiles:
    """An import published a file by storing it and redirecting its old address.

    Nothing records which import that was. So a file counts as this source's only while the source has it.
    """

    def __init__(
        self, app: AppProtocol, source: Source, existing: ExistingSite, assets: SourceAssets
    ) -> None:
        """Call it before the posts' links are followed, so that none is led to a withheld file."""
        self._app = app
        self._report = source.report
        self._assets = assets
        self._site = source.site
        self._doubtful: dict[str, str] = {}  # old address -> media id; these stay if a public page needs them
        self._withheld: dict[str, str] = {}
        self._stored_names: dict[str, str] = {}  # media id -> the withheld file that it is a copy of
        if source.is_whole and not source.native and existing.imported:
            self._find_addresses(source, existing)
            self._find_stored()

    def carry_out(self, redirected: set[str]) -> None:
        """`redirected` has the addresses that this import's public posts have asked for."""
        doubtful = {key: id for key, id in self._doubtful.items() if key not in redirected}
        if not (doubtful or self._withheld or self._stored_names):
            return
        used, public = self._assets.stored.copy(), set[str]()
        for text, is_public in self._texts():
            used.update(ids := MEDIA_LINK.findall(text))
            public.update(ids if is_public else ())
        addresses = {key: id for key, id in doubtful.items() if id not in public} | self._withheld
        names = self._stored_names | {id: key for key, id in addresses.items()}
        deleted = names.keys() - used
        for key, id in addresses.items():
            if id not in deleted:
                self._report.unpublished.append(
                    Remark(key, Message("this address no longer leads to the file"))
                )
        for id in sorted(deleted, key=names.__getitem__):
            self._report.unpublished.append(Remark(names[id], Message("the file has left the media library")))
        if not self._report.dry_run:
            for id in deleted:  # first, since only its redirect would lead the next import to it
                self._app.media.delete(id)
            for key in addresses:
                self._app.redirects.remove(key)

    def _find_addresses(self, source: Source, existing: ExistingSite) -> None:
        published = set(map(path_key, (*self._site.files, *self._site.uploads)))
        suspects = {
            key: link[1]
            for key, redirect in existing.redirects.items()
            if key not in published and (link := URL.match(redirect.target or ""))
        }
        by_last_part = defaultdict(list)
        for name in source.file_names() if suspects else ():
            by_last_part[posixpath.basename(path_key(name))].append(name)
        for key, id in suspects.items():
            original = SMALLER_COPY.sub("", key).removeprefix(self._site.folder)
            names = [
                name
                for name in by_last_part[posixpath.basename(key)] + by_last_part[posixpath.basename(original)]
                if path_key(f"/{name}").endswith(original) or self._assets.id_of(name) == id
            ]
            if names and self._site.withheld.issuperset(names):
                self._withheld[key] = id
                del existing.redirects[key]
            elif names:
                self._doubtful[key] = id

    def _find_stored(self) -> None:
        """A file that a post linked by its place in the source was stored, but got no redirect."""
        stored = self._app.media.all() if self._site.withheld else []
        ids, names = {file.id for file in stored}, {file.name for file in stored}
        for name in self._site.withheld:
            if safe_name(name) in names and (id := self._assets.id_of(name)) in ids:
                self._stored_names[id] = name

    def _texts(self) -> Iterator[tuple[str, bool]]:
        """Each text that may link to a file, and whether readers see it."""
        yield msgspec.json.encode(self._app.site.stored()).decode(), True
        going = self._doubtful.keys() | self._withheld.keys()
        yield from (
            (each.target or "", False) for each in self._app.redirects.all() if each.source not in going
        )
        texts = select(articles.c.state, articles.c.cover, article_texts.c.body).join(article_texts)
        with self._app.store.snapshot() as connection:
            for state, cover, body in connection.execute(texts.execution_options(yield_per=100)):
                yield f"{cover} {body}", state in PUBLIC
            for content in connection.scalars(select(working_drafts.c.content)):
                yield str(content), False
