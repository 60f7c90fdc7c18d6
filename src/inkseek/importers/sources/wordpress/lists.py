"""The addresses of WordPress's lists and feeds."""

import re
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import unquote

from inkseek.importers.model import Listing
from inkseek.importers.sources.wordpress.wxr import WxrNode

Lists = Iterator[tuple[str, Listing]]  # addresses below the site's folder

FEEDS = (
    "feed/atom",
    "feed/rss",
    "feed/rss2",
    "feed/rdf",
    "rss",
    "comments/feed",
    "wp-rss2.php",
    "index.php/feed",
)
FEED_QUERIES = ("?feed=rss2", "?feed=atom", "?feed=rss", "?feed=rdf")
FRONT = re.compile(r"(?:/index\.php)?(?:/(?:archives|blog|posts?|articles?)(?=/.))?")
SITEMAPS = ("wp-sitemap.xml", "sitemap_index.xml")


class TermArchives:
    def __init__(self) -> None:
        self._known: dict[tuple[str, str], WxrNode] = {}  # by "category" or "tag", and slug

    def add(self, term: WxrNode) -> None:
        self._known[term.name, unquote(term["category_nicename"] or term["tag_slug"])] = term

    def site_lists(self) -> Lists:
        yield from _with_feed("", Listing("home"))
        yield "index.php", Listing("home")
        yield from ((path, Listing("feed")) for path in (*FEEDS, *FEED_QUERIES))
        yield from ((path, Listing("sitemap")) for path in SITEMAPS)
        for kind, slug in self._known:  # a parent category may have no posts of its own
            yield from self.lists(
                kind, slug, Listing("tags", taxonomy="categories" if kind == "category" else "tags")
            )

    def lists(self, kind: str, slug: str, listing: Listing, front: str = "") -> Lists:
        lineage, term = [slug], self._known.get((kind, slug))
        if kind == "tag" or term:
            yield f"?cat={term['term_id']}" if term and kind == "category" else f"?tag={slug}", listing
        while term and (parent := unquote(term["category_parent"])) and parent not in lineage:
            lineage.insert(0, parent)
            term = self._known.get((kind, parent))
        for prefix in dict.fromkeys(("", listing.lang, front)):
            yield from _with_feed(f"{prefix}/{kind}/{slug}", listing)
            yield from _with_feed(f"{prefix}/{kind}/{'/'.join(lineage)}", listing)


def front_of(path: str) -> str:
    """The fixed start of a permalink, which WordPress puts before its lists' addresses too."""
    return front[0].strip("/") if (front := FRONT.match(path)) else ""


def lists_of_post(date: datetime, login: str, author: str, lang: str, front: str) -> Lists:
    yield f"?m={date:%Y%m}", Listing("archive", year=date.year)
    for prefix, shown in {front: lang, "": "", lang: lang}.items():
        yield from _with_feed(prefix, Listing("home", shown))
        yield from _with_feed(f"{prefix}/author/{login}", Listing("tag", shown, author, taxonomy="authors"))
        for period in (f"{date:%Y}", f"{date:%Y/%m}", f"{date:%Y/%m/%d}"):
            yield f"{prefix}/{period}", Listing("archive", shown, year=date.year)


def _with_feed(path: str, listing: Listing) -> Lists:
    yield path, listing
    yield f"{path}/feed", Listing("feed", listing.lang)
