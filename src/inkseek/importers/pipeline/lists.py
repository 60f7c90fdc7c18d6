"""Which of our lists is nearest to each of the old site's."""

from collections import Counter, defaultdict

from inkseek.articles import urls
from inkseek.importers.records import Listing, Post


class Lists:
    """The lists that the imported posts will fill."""

    def __init__(self) -> None:
        self.languages: Counter[str] = Counter()
        self._tags: dict[str, Counter[str]] = defaultdict(Counter)
        self._years: dict[int, Counter[str]] = defaultdict(Counter)

    def add(self, post: Post) -> None:
        if post.state != "published":
            return
        self.languages[post.lang] += 1
        if post.kind == "post":
            for tag in post.tags:
                self._tags[urls.tag_key(tag)][post.lang] += 1
            if post.date:
                self._years[post.date.year][post.lang] += 1

    def has_tag(self, lang: str, tag: str) -> bool:
        return lang in self._tags.get(urls.tag_key(tag), ())

    def length(self, listing: Listing) -> int:
        """The most posts that the old list can have had."""
        if listing.kind == "tag":
            return self._tags.get(urls.tag_key(listing.tag), Counter()).total()
        return (
            self._years.get(listing.year, self.languages).total()
            if listing.kind in ("home", "archive")
            else 0
        )

    def nearest(self, listing: Listing, lang: str, default: str) -> str:
        own = lang if lang in self.languages and lang != default else None
        match listing.kind:
            case "tag" if found := _best(self._tags.get(urls.tag_key(listing.tag)), lang):
                return urls.tag_url(found, listing.tag)
            case "archive" if found := _best(self._years.get(listing.year), lang):
                return urls.archive_url(found, listing.year)
            case "tag" | "tags":
                return urls.tags_url(own or default)
            case "archive":
                return urls.archive_url(own or default)
            case "feed":
                return urls.feed_url(own)
            case "sitemap":
                return "/sitemap.xml"
            case "search":
                return "/search"
        return urls.home_url(own)


def _best(languages: Counter[str] | None, wanted: str) -> str | None:
    return None if not languages else wanted if wanted in languages else languages.most_common(1)[0][0]
