"""Which of our lists is nearest to each of the old site's."""

from collections import Counter, defaultdict

from inkseek.articles import urls
from inkseek.articles.bylines import listed_names
from inkseek.importers.model import Listing, Post

TERM_FIELDS = ("tags", "categories", "series")  # of a post; each is a taxonomy of the same name


class ListRedirects:
    """The lists that the imported posts will fill. Each counts its posts by language."""

    def __init__(self) -> None:
        self.languages: Counter[str] = Counter()
        self._terms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)  # by taxonomy and key
        self._taxonomies: dict[str, Counter[str]] = defaultdict(Counter)
        self._years: dict[int, Counter[str]] = defaultdict(Counter)

    def add(self, post: Post) -> None:
        if post.state != "published":
            return
        self.languages[post.lang] += 1
        if post.kind == "post":
            terms = {name: getattr(post, name) for name in TERM_FIELDS} | {
                "authors": listed_names(post.author)
            }
            for taxonomy, names in terms.items():
                for term in names:
                    self._terms[taxonomy, urls.tag_key(term)][post.lang] += 1
                    self._taxonomies[taxonomy][post.lang] += 1
            if post.date:
                self._years[post.date.year][post.lang] += 1

    def has_term(self, lang: str, taxonomy: str, term: str) -> bool:
        return lang in self._terms.get((taxonomy, urls.tag_key(term)), ())

    def has_page(self, key: str) -> bool:
        """Whether this is the address of a taxonomy's page of terms."""
        lang, _, taxonomy = key.removeprefix("/").partition("/")
        return lang in self._taxonomies.get(taxonomy, ())

    def length(self, listing: Listing) -> int:
        """The most posts that the old list can have had."""
        if listing.kind == "tag":
            return self._term(listing)[1].total()
        if listing.kind in ("home", "archive"):
            return self._years.get(listing.year, self.languages).total()
        return 0

    def nearest(self, listing: Listing, lang: str, default: str) -> str:
        own = lang if lang in self.languages and lang != default else None
        taxonomy, term_languages = self._term(listing)
        match listing.kind:
            case "tag" if found := _best(term_languages, lang):
                return urls.term_url(found, taxonomy, listing.tag)
            case "archive" if found := _best(self._years.get(listing.year), lang):
                return urls.archive_url(found, listing.year)
            case "tag" | "tags" if taxonomy != "authors":
                in_use = (own or default) in self._taxonomies.get(taxonomy, ())
                return urls.terms_url(own or default, taxonomy if in_use else "tags")
            case "archive":
                return urls.archive_url(own or default)
            case "feed":
                return urls.feed_url(own)
            case "friends":
                return urls.friends_url(own or default)
            case "sitemap":
                return "/sitemap.xml"
            case "search":
                return "/search"
        return urls.home_url(own)

    def _term(self, listing: Listing) -> tuple[str, Counter[str]]:
        """Its own taxonomy if that has the term, or else the first that does."""
        for taxonomy in (listing.taxonomy, *(TERM_FIELDS if listing.taxonomy in TERM_FIELDS else ())):
            if languages := self._terms.get((taxonomy, urls.tag_key(listing.tag))):
                return taxonomy, languages
        return listing.taxonomy, Counter()


def _best(languages: Counter[str] | None, wanted: str) -> str | None:
    return None if not languages else wanted if wanted in languages else languages.most_common(1)[0][0]
