"""Article pages, lists and the server itself, beside nginx, WordPress and two designs on Redis."""

import gzip
import statistics
import time
from collections.abc import Iterator
from urllib.parse import quote

import psutil
import redis
import requests

from benchmarks.harness import Bench, Load, Row
from benchmarks.harness.bench import Setup
from benchmarks.harness.folder import Folder
from benchmarks.harness.load import HEADERS
from benchmarks.harness.processes import Server
from benchmarks.peers import nginx, redis_designs, wordpress
from inkseek.app import Inkseek
from inkseek.articles import urls
from inkseek.articles.model import ArticleInput
from inkseek.comments.addresses import comments_url
from inkseek.comments.model import Comment
from inkseek.comments.transfer import made_safe, merge

RECOMMENDED = b'id="recommended"'
WORDPRESS = "WordPress"
COMMENT_CHARS = 120
SEARCH_PAGES = 576  # a second: the target
IDLE_PERCENT = 15  # of one core


def run(bench: Bench) -> Iterator[Row]:
    size = bench.scale(1000) if bench.quick else 1000
    site = _site_with_comments(bench, size, "embedded")
    with site.serve() as server:
        pages = Load(server.url, site.paths, expect=RECOMMENDED)
        yield Row("Uncached article page, median", bench.once(pages).p50, "ms", under=5)
        warm(bench, pages)
        yield from _cached_pages(bench, site, pages)
        yield from _other_pages(bench, site, server, pages)
        yield from _on_services(bench, _site_with_comments(bench, size, "services"), pages)
        yield from _comments(bench, size, site, pages)
    yield from _large_site(bench)


def _site_with_comments(bench: Bench, size: int, setup: Setup) -> Folder:
    """Every page has the form, and from none to six approved comments, cut from other articles."""
    site = bench.fill(bench.folder(setup), size)
    with site.open() as app:
        app.site.update(comments="moderated")
        for number, article in enumerate(site.articles):
            _add_comments(app, article.id, site.articles, number % 7, start=number)
    return site


def _add_comments(app: Inkseek, id: str, articles: list, count: int, start: int = 0) -> None:
    comments = []
    for number in range(1, count + 1):
        source = articles[(start + 31 * number) % len(articles)]
        text, answered = source.text[-COMMENT_CHARS:] or source.title, number - 1 if number % 3 == 0 else None
        written = {"author": source.title[:12], "written_at": source.publish_at, "body": text, "html": ""}
        comments.append(made_safe(Comment(number=number, reply_to=answered, **written)))
    with app.store.write() as transaction:
        merge(transaction, id, comments, None)


def _comments(bench: Bench, size: int, site: Folder, pages: Load) -> Iterator[Row]:
    plain = bench.site(size)
    with plain.serve() as server:
        without = Load(server.url, plain.paths, expect=RECOMMENDED)
        warm(bench, without)
        ours, theirs = bench.throughput(pages, without)
        yield Row("Article page", ours, "req/s", peer="Inkseek, comments off", theirs=theirs, times=0.9)
    with site.open() as app:
        busy = app.articles.save(ArticleInput(title="Busy", body=site.articles[0].body, status="published"))
        _add_comments(app, busy.id, site.articles, 2000)
        time.sleep(1)  # for the server to hear of it
        page = Load(pages.url, [busy.url], expect=b"2000 ")
        yield Row("A post with 2,000 comments: its page, uncached", bench.once(page).p50, "ms", under=50)
        yield Row("A post with 2,000 comments: its page", bench.throughput(page)[0], "req/s")
        later = Load(pages.url, [f"{comments_url(busy.id)}?page={n}" for n in range(2, 41)], expect=b"2000 ")
        yield Row("A post with 2,000 comments: later pages, median", bench.once(later).p50, "ms", under=50)


def warm(bench: Bench, pages: Load) -> None:
    """Until the related articles of every page have been found, which happens in the background."""
    for round in range(1, 2 if bench.quick else 30):
        pages.wrk(1, 16)
        if sum(psutil.cpu_percent(2, percpu=True)) < IDLE_PERCENT and round >= 3:
            return


def _cached_pages(bench: Bench, site: Folder, pages: Load) -> Iterator[Row]:
    with nginx.mirror(bench, pages) as files:
        ours, theirs = bench.throughput(pages, files)
        yield Row(
            "Article page",
            ours,
            "req/s",
            peer="nginx, static files",
            theirs=theirs,
            times=1 / 3,
            headline=True,
        )
    for name, design in (("batch", redis_designs.batch), ("naive", redis_designs.naive)):
        with design(bench, site) as load:
            ours, theirs = bench.throughput(pages, load)
            peer = f"The {name} design on Redis"
            yield Row("Article page", ours, "req/s", peer=peer, theirs=theirs, times=10)
    yield Row("Article page, p99 at one connection", bench.latency(pages).p99, "ms", under=1)
    yield Row("Article page, size over the whole page gzipped", _extra_size(pages), "%", under=15)


def _extra_size(pages: Load) -> float:
    with requests.Session() as session:
        bodies = [
            session.get(pages.url + path, headers=HEADERS, stream=True).raw.read() for path in pages.requests
        ]
    return (
        statistics.median(len(body) / len(gzip.compress(gzip.decompress(body))) - 1 for body in bodies) * 100
    )


def _other_pages(bench: Bench, site: Folder, server: Server, pages: Load) -> Iterator[Row]:
    peer = wordpress.site(bench)
    tags = sorted({urls.tag_url(article.lang, tag) for article in site.articles for tag in article.tags})
    never_seen = [f"/missing/{number}/nothing/" for number in range(100_000)]
    typed = [" ".join(article.title.split()[:2])[:20] for article in site.articles]
    searches = Load(server.url, [f"/search?q={quote(text)}" for text in typed], expect=b"<article")
    for name, load, other in (
        ("Article page", pages, peer.pages),
        ("Home page", Load(server.url, ["/"], expect=b"<article"), peer.home),
        ("Tag pages", Load(server.url, tags, expect=b"<article"), peer.tags),
        ("Feed", Load(server.url, ["/feed.xml"], expect=b"<entry"), peer.feed),
        ("Sitemap", Load(server.url, ["/sitemap.xml"], expect=b"<loc>"), peer.sitemap),
        ("Search page", searches, peer.search(typed)),
        ("404, each at a new address", Load(server.url, never_seen, status=404), peer.missing),
    ):
        ours, theirs = bench.throughput(load, other)
        least, is_headline = (SEARCH_PAGES, True) if load is searches else (None, load is pages)
        yield Row(
            name, ours, "req/s", peer=WORDPRESS, theirs=theirs, times=2, at_least=least, headline=is_headline
        )
        if load is pages:
            yield Row(
                "Memory for a site of 1,000 articles",
                server.memory_mb(),
                "MB",
                peer=WORDPRESS,
                theirs=peer.memory_mb(),
                under=150,
                headline=True,
            )


def _on_services(bench: Bench, site: Folder, embedded: Load) -> Iterator[Row]:
    with redis.from_url(site.settings["redis_url"]) as cache:  # another module may have served this site
        for key in cache.scan_iter(f"{site.settings['namespace']}:cache:*"):
            cache.delete(key)
    with site.serve() as first:
        pages = Load(first.url, site.paths, expect=RECOMMENDED)
        yield Row("On services: page in no cache, median", bench.once(pages).p50, "ms", under=10)
        warm(bench, pages)
        ours, theirs = bench.throughput(pages, embedded)
        yield Row(
            "On services: article page", ours, "req/s", peer="Inkseek, embedded", theirs=theirs, times=0.9
        )
    with site.serve() as second:
        pages = Load(second.url, site.paths, expect=RECOMMENDED)
        yield Row("On services: page only in Redis, median", bench.once(pages).p50, "ms", under=10)
    yield Row("On services: a change shows on another node, slowest", _delay(bench), "ms", under=1000)


def _delay(bench: Bench) -> float:
    folder, delays = bench.folder("services"), []
    with folder.open() as app, folder.serve() as server, requests.Session() as session:
        article = app.articles.save(ArticleInput(title="Draft", status="published"))
        for number in range(20):
            title = f"Edition {number}"
            app.articles.save(ArticleInput(title=title, status="published"), article.id)
            saved = time.perf_counter()
            while title not in session.get(server.url + article.url).text:
                time.sleep(0.002)
            delays.append(time.perf_counter() - saved)
    return max(delays) * 1000


def _large_site(bench: Bench) -> Iterator[Row]:
    """Short articles, except in a large run: start-up reads no bodies, and filling the site takes long."""
    size = 1000 if bench.quick else 100_000
    site = bench.site(size, body_chars=8000 if bench.large else 300)
    starts = []
    for _ in range(3):
        with site.serve() as server:
            starts.append(server.start_seconds)
    yield Row(f"{size:,} articles: start-up", statistics.median(starts), "s", under=2)
    with site.serve() as server:
        pages = Load(server.url, site.paths, expect=RECOMMENDED)
        yield Row(f"{size:,} articles: pages at random addresses", bench.throughput(pages)[0], "req/s")
        pages.wrk(1 if bench.quick else 10, 16)
        yield Row(f"{size:,} articles: memory with the cache full", server.memory_mb(), "MB")
