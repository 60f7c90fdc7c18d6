"""The steps of an import, in order."""

import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import IO

from inkseek import limits
from inkseek.articles import urls
from inkseek.articles.validation import WEB_ADDRESS
from inkseek.errors import BadInput
from inkseek.importers.app_protocol import AppProtocol
from inkseek.importers.model import Listing, Post
from inkseek.importers.pipeline import language_detection
from inkseek.importers.pipeline.assets import SourceAssets
from inkseek.importers.pipeline.existing import ExistingSite
from inkseek.importers.pipeline.identity import Identities, PostStub, pair_translations
from inkseek.importers.pipeline.link_resolver import LinkResolver
from inkseek.importers.pipeline.list_redirects import TERM_FIELDS, ListRedirects
from inkseek.importers.pipeline.old_addresses import Addresses
from inkseek.importers.pipeline.removed_posts import settle_departures
from inkseek.importers.pipeline.saving import Saver
from inkseek.importers.pipeline.site_settings import ProposedSettings, apply_settings
from inkseek.importers.pipeline.withheld_files import WithheldFiles
from inkseek.importers.sources.source import Source
from inkseek.messages import Message

Progress = Callable[[int, int], None]  # posts saved, and posts found so far

DEFAULT_LANGUAGES = ("en", "zh")  # those of generators and themes, which a site may never have changed
COMPARED_POSTS = 50  # with such a language
THEME_FILE = re.compile(r"\.(?:s?css|sass|less|m?js|map|woff2?|[to]tf|eot)$", re.I)


class Pipeline:
    def __init__(self, app: AppProtocol, source: Source, spool: IO[bytes], progress: Progress) -> None:
        self._app = app
        self._source = source
        self._site = source.site
        self._options = source.options
        self._report = source.report
        self._spool = spool
        self._progress = progress
        self._lists = ListRedirects()
        self._codes = language_detection.codes_for(list(source.site.titles))
        self._proposal = ProposedSettings(source, self._code)
        self._compared = self._unlike_the_site = 0

    def read(self) -> list[PostStub]:
        stubs: dict[str, PostStub] = {}
        detector = language_detection.Detector()
        feed_ids: set[str] = set()
        for post in self._source.posts():
            if post.key in stubs:
                self._report.skip(
                    post.name, Message("it has the same id as {other}", other=stubs[post.key].name)
                )
                continue
            post.lang = self._language(post, detector)
            if post.feed_id in feed_ids:  # as after a plugin has copied a post; feed readers would show one
                post.feed_id = ""
            feed_ids.add(post.feed_id)
            if not self._source.native:
                self._tidy(post)
            self._lists.add(post)
            stubs[post.key] = PostStub.of(post)
            self._proposal.add(post, stubs[post.key])
            pickle.dump(post, self._spool)
            self._progress(0, len(stubs))
        if not (stubs or self._report.skipped or self._source.native):
            raise BadInput(
                Message(
                    "The source was read as {format}, but no posts were found in it.",
                    format=self._source.format,
                )
            )
        if self._unlike_the_site > self._compared / 2:
            detail = Message(
                "the old site's is {lang}, but most posts seem to be in another; "
                "if so, import again and name it (--lang)",
                lang=self._site.lang,
            )
            self._report.note("languages", detail)
        return list(stubs.values())

    def save(self, stubs: list[PostStub]) -> None:
        assets = SourceAssets(self._source, self._app.media)
        self._source.restore(self._app)
        existing = ExistingSite(self._app)
        first_import = not existing.imported
        languages = self._site_languages(is_empty=not existing.articles)
        # Readers' needs come first: public posts before drafts, then the default language.
        ranked = sorted(stubs, key=lambda stub: (not stub.public, stub.lang != languages[0]))
        identities = Identities(self._source.format, self._source.identity, existing)
        identities.assign(ranked)
        pair_translations(sorted(ranked, key=lambda stub: stub.lang != languages[0]))
        settle_departures(self._app, self._source, existing, identities)
        withdrawals = WithheldFiles(self._app, self._source, existing, assets)
        addresses = Addresses(
            existing, self._lists, {*languages, *(stub.lang for stub in stubs)}, self._report
        )
        addresses.assign(ranked, self._site.folder)
        self._redirect_lists(addresses, languages[0])
        self._redirect_files(addresses, assets)
        links = LinkResolver(ranked, addresses, assets, self._site)
        settings = self._site.settings
        if not self._source.native:
            settings = {"languages": languages} | self._proposal.settings(languages, links, first_import)
        assets.flush()
        apply_settings(self._app.site, settings, self._report, first_import=first_import)
        with closing(Saver(self._app, existing, assets, self._report)) as saver:
            for done, (stub, post) in enumerate(zip(stubs, self._spooled(len(stubs)), strict=True), 1):
                with self._report.skipping(post.name):
                    if not self._source.native:
                        links.rewrite(post, self._report)
                    saver.add(post, stub)
                saver.flush(when_full=True)
                self._progress(done, len(stubs))
            saver.flush()
        self._name_articles(stubs)
        self._report.redirects += len(addresses.redirects)
        if not self._options.dry_run:
            self._app.redirects.add_many(to_urls=addresses.redirects)
        withdrawals.carry_out(addresses.asked)

    def _name_articles(self, stubs: list[PostStub]) -> None:
        """Give each remark about a post the title and the address of its article."""
        named = {stub.name: stub for stub in stubs}
        for remark in chain(*self._report.remarks().values()):
            if stub := named.get(remark.source):
                remark.title, remark.id, remark.url = stub.title, stub.id, stub.url

    def _tidy(self, post: Post) -> None:
        """A sentence under `keywords`, or a word under `canonical`, is no reason to lose the post."""
        for taxonomy in TERM_FIELDS:
            terms = getattr(post, taxonomy)
            kept = [term for term in terms if len(term) <= limits.TAG_CHARS][: limits.TAG_COUNT]
            if surplus := len(terms) - len(kept):
                detail = Message("tags that are too long or too many ({count}) are left out", count=surplus)
                self._report.unconverted(post.name, detail)
            setattr(post, taxonomy, kept)
        if post.canonical and not WEB_ADDRESS.fullmatch(post.canonical):
            self._report.unconverted(post.name, Message("{url} is not a valid address", url=post.canonical))
            post.canonical = ""
        if post.updated and post.date and post.updated > post.date:
            post.revised_at = post.updated

    def _spooled(self, count: int) -> Iterator[Post]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(count))

    def _code(self, tag: str) -> str:
        return tag if self._source.native else self._codes.get(tag) or language_detection.short_code(tag)

    def _language(self, post: Post, detector: language_detection.Detector) -> str:
        if named := self._options.lang or self._code(post.lang):
            return named
        usual = self._code(self._site.lang)
        if usual and (usual not in DEFAULT_LANGUAGES or self._compared >= COMPARED_POSTS):
            return usual
        found = detector.language_of(post.title, post.body)
        self._compared += 1
        self._unlike_the_site += bool(usual and found) and found != usual[:2]
        return usual or found or self._app.site.current.default_language

    def _site_languages(self, is_empty: bool) -> list[str]:
        """The default one first."""
        found = [lang for lang, _ in self._lists.languages.most_common()]
        found.sort(key=lambda lang: lang != self._code(self._site.lang))
        unchosen = is_empty and found and "languages" not in self._app.site.stored()
        return list(dict.fromkeys((*(() if unchosen else self._app.site.current.languages), *found)))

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

    def _redirect_files(self, addresses: Addresses, assets: SourceAssets) -> None:
        for name in self._site.unlinked:
            assets.named(name)
        theme = [name for name in self._site.files.values() if THEME_FILE.search(name)]
        if theme:
            self._report.note(
                theme[0],
                Message(
                    "style sheets, scripts and fonts ({count}) stay with the old theme", count=len(theme)
                ),
            )
        for path, name in self._site.files.items():
            if not THEME_FILE.search(name) and (url := assets.named(name)):
                addresses.redirect(urls.encode(path), url)
        for path in self._site.uploads:
            if url := assets.served_at(path, True):
                addresses.redirect(urls.encode(path), url)
