"""One data folder, opened."""

from collections.abc import Sequence
from functools import partial

from inkseek import search, suggest
from inkseek.accounts.keys import Keys
from inkseek.accounts.logins import Logins
from inkseek.accounts.submissions import Submissions
from inkseek.accounts.users import Users
from inkseek.app.collection import Collection
from inkseek.app.collection_reader import CollectionReader
from inkseek.app.jobs import build_index, run_embedder, start_job
from inkseek.app.services import Services, service
from inkseek.app.site_collection import SiteCollection
from inkseek.app.site_reader import SiteReader, WithdrawnArticles
from inkseek.articles.catalog import Catalog
from inkseek.articles.corpus import ArticleCorpus
from inkseek.articles.drafts import Drafts
from inkseek.articles.forwarding import Forwarding
from inkseek.articles.listings import Listings
from inkseek.articles.outlines import Outlines
from inkseek.articles.redirects import Redirects
from inkseek.articles.repository import Articles
from inkseek.articles.revisions import Revisions
from inkseek.articles.site import Site
from inkseek.articles.view_counts import ViewCounts
from inkseek.cache.limiter import Limiter
from inkseek.cache.shared import SharedCache
from inkseek.collections import Collections
from inkseek.collections.generations import remove_leftovers
from inkseek.collections.statistics import SearchStatistics
from inkseek.comments.discussions import Discussions
from inkseek.comments.notices import Notices
from inkseek.comments.outbox import Outbox
from inkseek.comments.signed_times import SignedTimes
from inkseek.comments.writer import Comments
from inkseek.indexing.indexer import Indexer
from inkseek.indexing.leases import Leases
from inkseek.indexing.periodic import PeriodicTask
from inkseek.indexing.sources import Sources
from inkseek.indexing.updater import IndexUpdater
from inkseek.media import Media
from inkseek.recommend.recommender import Recommender
from inkseek.recommend.related import Related
from inkseek.schema.definition import ARTICLES
from inkseek.search.sample import Samples
from inkseek.semantic.client import Semantic
from inkseek.semantic.similar import find_similar
from inkseek.settings import Settings
from inkseek.store import Follower
from inkseek.store.opening import opened_store
from inkseek.store.scratch import remove_abandoned


class Inkseek(Services):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.store = self.on_close.enter_context(opened_store(settings))

    def collection(self, name: str, *, root: str = "") -> Collection:
        return (SiteCollection if name == ARTICLES else Collection)(self, name, root=root)

    def reader(
        self,
        name: str,
        fixed: Sequence[str] = (),
        *,
        where: Sequence[str] = (),
        anonymous: bool = False,
        root: str = "",
    ) -> CollectionReader:
        """A collection without the right to write. An `anonymous` reader is refused a private one."""
        kind = SiteReader if name == ARTICLES else CollectionReader
        return kind(self, name, fixed, where=where, anonymous=anonymous, root=root)

    @service
    def follower(self) -> Follower:
        # One lock for both: a subscriber may use a service, and a service being made may subscribe.
        return Follower(self.store, self.lock)

    @service
    def site(self) -> Site:
        return Site(self.store, self.follower)

    @service
    def media(self) -> Media:
        return Media(self.store)

    @service
    def articles(self) -> Articles:
        return Articles(self.store, self.site, self.media)

    @service
    def drafts(self) -> Drafts:
        return Drafts(self.store, self.articles)

    @service
    def revisions(self) -> Revisions:
        return Revisions(self.store)

    @service
    def catalog(self) -> Catalog:
        return Catalog(self.store, self.follower)

    @service
    def outlines(self) -> Outlines:
        return Outlines(self.store, self.catalog)

    @service
    def listings(self) -> Listings:
        return Listings(self.store, self.site)

    @service
    def redirects(self) -> Redirects:
        return Redirects(self.store)

    @service
    def forwarding(self) -> Forwarding:
        return Forwarding(self.store, self.catalog, self.listings, self.site)

    @service
    def views(self) -> ViewCounts:
        return ViewCounts(self.store, self.site)

    @service
    def comments(self) -> Comments:
        return Comments(self.store, self.site, self.discussions, self.notices)

    @service
    def discussions(self) -> Discussions:
        return Discussions(self.store, self.follower, self.site)

    @service
    def signed_times(self) -> SignedTimes:
        return SignedTimes(self.store, self.follower)

    @service
    def notices(self) -> Notices:
        return Notices(self.store, self.site)

    @service
    def outbox(self) -> Outbox:
        return Outbox(self.store, self.site)

    @service
    def recommender(self) -> Recommender:
        related = Related(
            self.store,
            self.articles,
            lambda: (self.search_engine.index(ARTICLES), self.collections.get(ARTICLES)),
            lambda *question: find_similar(self.semantic, *question),
        )
        return Recommender(self.catalog, self.articles, self.views, self.cache, related)

    @service
    def collections(self) -> Collections:
        return Collections(self.store, self.follower)

    @service
    def statistics(self) -> SearchStatistics:
        return SearchStatistics(self.store)

    @service
    def search_engine(self) -> search.Engine:
        return search.open_engine(self.settings)

    @service
    def suggest_engine(self) -> suggest.Engine:
        return suggest.open_engine(self.settings)

    @service
    def samples(self) -> Samples:
        return Samples()

    @service
    def withdrawals(self) -> WithdrawnArticles:
        return WithdrawnArticles(self)

    @service
    def leases(self) -> Leases:
        return Leases(self.store, self.search_engine)

    @service
    def indexer(self) -> Indexer:
        sources = self._sources(ArticleCorpus(self.store))
        start = partial(start_job, self, build_index)
        updaters = [
            IndexUpdater("search", self.search_engine, sources, start),
            IndexUpdater("suggest", self.suggest_engine, sources, start),
        ]
        tasks = [
            PeriodicTask("publish on schedule", 0.5, self.articles.publish_due),
            PeriodicTask("render older articles again", 0.5, self.articles.render_outdated),
            PeriodicTask(
                "remove a killed command's files", 10, partial(remove_abandoned, self.settings.data)
            ),
            PeriodicTask("empty the outbox", 1, self.outbox.send_due),
            PeriodicTask("remove an unfinished load", 10, partial(remove_leftovers, self.store)),
            PeriodicTask("start the embedder", 1, self.semantic.problem),
        ]
        return Indexer(sources, updaters, self.leases, tasks)

    @service
    def semantic(self) -> Semantic:
        sources = self._sources(ArticleCorpus(self.store, with_sections=True))
        sources.is_indexed = lambda definition: definition.settings.semantic
        return Semantic(sources, partial(start_job, self, run_embedder))

    def _sources(self, site: ArticleCorpus) -> Sources:
        collections = self.collections
        return Sources(
            self.store, self.follower, collections, lambda each: site if each.uid == ARTICLES else collections
        )

    @service
    def cache(self) -> SharedCache:
        return SharedCache(self.settings)

    @service
    def limiter(self) -> Limiter:
        return Limiter(self.cache)

    @service
    def keys(self) -> Keys:
        return Keys(self.store, self.follower, self.collections)

    @service
    def users(self) -> Users:
        return Users(self.store)

    @service
    def logins(self) -> Logins:
        return Logins(self.store)

    @service
    def submissions(self) -> Submissions:
        return Submissions(self.store)
