"""The steps of an import, in order."""

import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import IO

from inkseek import limits
from inkseek.articles import urls
from inkseek.errors import BadInput
from inkseek.importers.pipeline import language
from inkseek.importers.pipeline.addresses import Addresses
from inkseek.importers.pipeline.assets import Assets
from inkseek.importers.pipeline.entries import Entry, identify, pair_translations
from inkseek.importers.pipeline.history import History
from inkseek.importers.pipeline.lists import Lists
from inkseek.importers.pipeline.saving import Saver
from inkseek.importers.pipeline.site_settings import Proposal
from inkseek.importers.pipeline.targets import Targets
from inkseek.importers.records import Listing, Post
from inkseek.importers.services import Services
from inkseek.importers.sources.source import Source

Progress = Callable[[int, int], None]  # posts saved, and posts found so far

COMPARED_POSTS = 50  # with the language of their site, which is often a default that nobody changed
THEME_FILE = re.compile(r"\.(?:s?css|sass|less|m?js|map|woff2?|[to]tf|eot)$", re.I)


class Pipeline:
    def __init__(self, app: Services, source: Source, spool: IO[bytes], progress: Progress) -> None:
        self._app = app
        self._source = source
        self._site = source.site
        self._options = source.options
        self._report = source.report
        self._spool = spool
        self._progress = progress
        self._lists = Lists()
        self._codes = language.codes_for(list(source.site.titles))
        self._proposal = Proposal(source.site, self._code)
        self._compared = self._unlike_the_site = 0

    def read(self) -> list[Entry]:
        entries: dict[str, Entry] = {}
        for post in self._source.posts():
            if post.key in entries:
                self._report.skip(post.name, f"it has the same id as {entries[post.key].name}")
                continue
            post.lang = self._language(post)
            self._trim_tags(post)
            self._lists.add(post)
            entries[post.key] = Entry.of(post)
            self._proposal.add(post, entries[post.key])
            pickle.dump(post, self._spool)
            self._progress(0, len(entries))
        if not (entries or self._report.skipped or self._source.native):
            raise BadInput(f"The source was read as {self._source.format}, but no posts were found in it.")
        if self._unlike_the_site > self._compared / 2:
            detail = "most posts seem to be in another; if so, import again with --lang"
            self._report.note(f"the site's language, {self._site.lang}", detail)
        return list(entries.values())

    def save(self, entries: list[Entry]) -> None:
        assets = Assets(self._source, self._app.media)
        self._source.restore(self._app)
        history = History(self._app)
        first_import = not (history.versions or self._source.native)
        languages = self._site_languages(first_import)
        # Readers' needs come first: public posts before drafts, then the default language.
        ranked = sorted(entries, key=lambda entry: (not entry.public, entry.lang != languages[0]))
        identify(ranked, self._source.format, self._source.identity, history)
        pair_translations(sorted(ranked, key=lambda entry: entry.lang != languages[0]))
        addresses = Addresses(
            history, self._lists, {*languages, *(entry.lang for entry in entries)}, self._report
        )
        addresses.assign(ranked, self._site.folder)
        if not (self._options.dry_run or self._source.native):
            self._update_site(languages, first_import)
        self._redirect_lists(addresses, languages[0])
        self._redirect_files(addresses, assets)
        targets = Targets(ranked, addresses, assets, self._site)
        with closing(Saver(self._app, history, assets, self._report)) as saver:
            for done, (entry, post) in enumerate(zip(entries, self._spooled(len(entries)), strict=True), 1):
                with self._report.skipping(post.name):
                    if not self._source.native:
                        targets.rewrite(post, self._report)
                    saver.add(post, entry)
                saver.flush(when_full=True)
                self._progress(done, len(entries))
            saver.flush()
        self._name_articles(entries)
        self._report.redirects += len(addresses.redirects)
        if not self._options.dry_run:
            self._app.redirects.add_many(to_urls=addresses.redirects)

    def _name_articles(self, entries: list[Entry]) -> None:
        """Give each remark about a post the title and the address of its article."""
        named = {entry.name: entry for entry in entries}
        for remark in chain(*self._report.remarks().values()):
            if entry := named.get(remark.source):
                remark.title, remark.id, remark.url = entry.title, entry.id, entry.url

    def _trim_tags(self, post: Post) -> None:
        """A sentence under `keywords` is no reason to lose the post."""
        kept = [tag for tag in post.tags if len(tag) <= limits.TAG_CHARS][: limits.TAG_COUNT]
        if surplus := len(post.tags) - len(kept):
            self._report.unconverted(
                post.name, f"tags that are too long or too many ({surplus}) are left out"
            )
        post.tags = kept

    def _spooled(self, count: int) -> Iterator[Post]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(count))

    def _code(self, tag: str) -> str:
        return tag if self._source.native else self._codes.get(tag) or language.short_code(tag)

    def _language(self, post: Post) -> str:
        if named := self._options.lang or self._code(post.lang):
            return named
        usual = self._code(self._site.lang)
        if usual and self._compared >= COMPARED_POSTS:
            return usual
        found = language.detect(post.title, post.body)
        self._compared += 1
        self._unlike_the_site += bool(usual and found) and found != usual[:2]
        return usual or found or self._app.site.current.default_language

    def _site_languages(self, first_import: bool) -> list[str]:
        """The default one first."""
        found = [lang for lang, _ in self._lists.languages.most_common()]
        found.sort(key=lambda lang: lang != self._code(self._site.lang))
        known = () if first_import and found else self._app.site.current.languages
        return list(dict.fromkeys((*known, *found)))

    def _update_site(self, languages: list[str], first_import: bool) -> None:
        chosen, proposed = self._app.site.stored(), self._proposal.settings(languages, first_import)
        changes = {name: value for name, value in proposed.items() if not chosen.get(name)}
        try:
            self._app.site.update(languages=languages, **changes)
        except BadInput as error:
            self._report.note("site settings", str(error))

    def _redirect_lists(self, addresses: Addresses, default: str) -> None:
        own = {"/": Listing("home"), "/sitemap.xml": Listing("sitemap"), "/feed.xml": Listing("feed")}
        listings = {self._site.folder + path: listing for path, listing in own.items()} | self._site.listings
        bare = {path.removeprefix(self._site.folder): listing for path, listing in listings.items()}
        for path, listing in (listings | bare).items():
            lang = self._code(listing.lang) or (default if self._site.separate_languages else "")
            addresses.redirect(path, url := self._lists.nearest(listing, lang, default))
            # The site follows /page/2/ by itself, but no other word for it.
            if self._site.paging != "page" and (length := self._lists.length(listing)):
                for number in range(1, length // self._site.page_size + 2):
                    addresses.redirect(f"{path}/{self._site.paging}/{number}", url)

    def _redirect_files(self, addresses: Addresses, assets: Assets) -> None:
        for name in self._site.unlinked:
            assets.named(name)
        theme = [name for name in self._site.files.values() if THEME_FILE.search(name)]
        if theme:
            self._report.note(
                theme[0], f"style sheets, scripts and fonts ({len(theme)}) stay with the old theme"
            )
        for path, name in self._site.files.items():
            if not THEME_FILE.search(name) and (url := assets.named(name)):
                addresses.redirect(urls.encode(path), url)
        for path in self._site.uploads:
            if url := assets.served_at(path):
                addresses.redirect(urls.encode(path), url)
